//! The time of day, and the sky, daylight and fog that follow it.
//!
//! [`TimeOfDay`] needs no renderer, so a server can keep it. The rest comes with the feature `render`.
#![cfg_attr(feature = "render", doc = "See [the manual](crate::manual::sky).")]

mod clock;
#[cfg(feature = "render")]
mod look;

pub use clock::{TimeOfDay, TimeOfDayPlugin};
#[cfg(feature = "render")]
pub use look::{
    Haze, NoSky, Sky, SkyDomePlugin, SkyFogPlugin, SkyLightPlugin, SkyPalette, SkyView, SkyViewPlugin, Sun,
    VoxelSkyPlugins,
};

use bevy::prelude::*;

/// The steps of the sky, in order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SkySystems {
    /// Advances the [`TimeOfDay`], in `PreUpdate`.
    Clock,
    /// Works out the light of the hour and what each camera is in, in [`VoxelUpdate`](crate::schedule::VoxelUpdate).
    Observe,
    /// Sets the lights, the fog and the dome from that, in the same schedule.
    Apply,
}
