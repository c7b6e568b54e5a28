//! What the time of day looks like.
//!
//! `daylight` and `view` work that out, for the app and for each camera. `light`, `fog` and `dome` each show a part of
//! it, and know nothing of each other.

mod daylight;
mod dome;
mod dome_mesh;
mod fog;
mod light;
mod style;
mod view;

pub use dome::SkyDomePlugin;
pub use fog::SkyFogPlugin;
pub use light::{SkyLightPlugin, Sun};
pub use style::{Haze, Sky, SkyPalette};
pub use view::{NoSky, SkyView, SkyViewPlugin};

use super::TimeOfDayPlugin;
use bevy::{app::PluginGroupBuilder, prelude::*};

/// Day and night: a sky with a sun, a moon, stars and clouds, their light, fog, and the look inside fluids.
///
/// Add it after [`VoxelPlugins`](crate::VoxelPlugins). Any of its plugins can be disabled but [`SkyViewPlugin`].
#[derive(Debug, Default)]
pub struct VoxelSkyPlugins;

impl PluginGroup for VoxelSkyPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>()
            .add(TimeOfDayPlugin)
            .add(SkyViewPlugin)
            .add(SkyLightPlugin)
            .add(SkyFogPlugin)
            .add(SkyDomePlugin)
    }
}

/// The parts of [`SkySystems::Apply`](super::SkySystems::Apply), in order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Showing {
    Light,
    Fog,
    Dome,
}

/// The share of a view's reach at which its fog is complete. No part of the dome is nearer.
const FOG_END: f32 = 0.95;

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn ramp(from: f32, to: f32, value: f32) -> f32 {
    EaseFunction::SmoothStep.sample_clamped(f32::inverse_lerp(from, to, value))
}
