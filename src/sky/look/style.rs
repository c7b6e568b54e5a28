//! The colours and sizes that a game can choose.

use bevy::prelude::*;
use std::collections::BTreeMap;

/// How the sky looks. A change shows in the same frame, so weather can blend it as it likes.
///
/// Colours are as they are drawn, before tonemapping, and may exceed 1.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// While the sun is high.
    pub day: SkyPalette,
    /// At sunrise and sunset.
    pub dusk: SkyPalette,
    /// While the sun is well below the horizon.
    pub night: SkyPalette,
    /// Turns the sun's path, which would otherwise lead from +x through the zenith to -x. The default leans and turns
    /// it, so that at noon each side of a block has its own shade.
    pub path: Quat,
    /// The radius of the sun in radians. Default: 0.04.
    pub sun_radius: f32,
    /// The radius of the moon in radians. Default: 0.028.
    pub moon_radius: f32,
    /// The colour of the moon's disc.
    pub moon_color: LinearRgba,
    /// The light of a high sun. Default: 5,000.
    pub sun_lux: f32,
    /// The light of a high moon. Default: 220.
    pub moon_lux: f32,
    /// Whether the sun and the moon cast shadows. Default: true.
    pub shadows: bool,
    /// What a place with no light at all gets, in a world with a sky. Default: 12.
    pub minimum_brightness: f32,
    /// The same in a world without one, which would otherwise be black wherever nothing glows. Default: 140.
    pub skyless_brightness: f32,
    /// The most blocks that can be seen through air, however far the terrain reaches. Default: infinite.
    pub visibility: f32,
    /// The share of the view that is free of fog. A short view cannot spare much of itself. Default: 0.55.
    pub clear_share: f32,
    /// The same in a world with a horizon. Default: 0.08.
    pub clear_share_with_horizon: f32,
    /// Multiplies a camera's saturation when it is given the sky. Bevy's default tonemapper is true to life, which is
    /// paler than block worlds like to be. Default: 1.1.
    pub saturation: f32,
    /// What fills a world whose `has_sky` is off.
    pub skyless: Haze,
    /// What is seen from inside each fluid, by its name. One that is not here is as clear as air. Default: `water` and
    /// `lava`.
    pub fluids: BTreeMap<String, Haze>,
}

/// The colours of one time of day.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Debug, PartialEq)]
#[non_exhaustive]
pub struct SkyPalette {
    /// The sky straight up.
    pub zenith: LinearRgba,
    /// The sky at the horizon, and the fog.
    pub horizon: LinearRgba,
    /// Added to the sky around the sun.
    pub glow: LinearRgba,
    /// The clouds. Alpha is their opacity, so with 0 there are none.
    pub cloud: LinearRgba,
    /// The light of the sun or the moon, and the hue of the sun's disc.
    pub beam: LinearRgba,
    /// The terrain's sky light.
    pub ambient: LinearRgba,
    /// The brightness of sky light at level 15.
    pub ambient_brightness: f32,
}

/// A fog that hides the sky.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Debug, PartialEq)]
#[non_exhaustive]
pub struct Haze {
    /// Its colour by day.
    pub color: LinearRgba,
    /// The most blocks that can be seen through it.
    pub visibility: f32,
    /// The share of that which is free of fog. Below zero, even what is near is tinted.
    pub clear_share: f32,
    /// Whether it keeps its colour in the dark.
    pub glows: bool,
}

impl Default for Sky {
    fn default() -> Self {
        let water = Haze::new(LinearRgba::rgb(0.015, 0.11, 0.3), 40.0);
        let lava = Haze::new(LinearRgba::rgb(1.6, 0.2, 0.01), 3.0).glowing();
        let skyless = Haze::new(LinearRgba::rgb(0.035, 0.012, 0.01), f32::INFINITY).glowing();
        Self {
            day: SkyPalette::DAY,
            dusk: SkyPalette::DUSK,
            night: SkyPalette::NIGHT,
            path: Quat::from_rotation_y(0.55) * Quat::from_rotation_x(0.66),
            sun_radius: 0.04,
            moon_radius: 0.028,
            moon_color: LinearRgba::rgb(1.3, 1.4, 1.7),
            sun_lux: 5000.0,
            moon_lux: 220.0,
            shadows: true,
            minimum_brightness: 12.0,
            skyless_brightness: 140.0,
            visibility: f32::INFINITY,
            clear_share: 0.55,
            clear_share_with_horizon: 0.08,
            saturation: 1.1,
            skyless: Haze { clear_share: 0.15, ..skyless },
            fluids: BTreeMap::from([("water".to_owned(), water), ("lava".to_owned(), lava)]),
        }
    }
}

impl SkyPalette {
    /// A clear blue day.
    pub const DAY: Self = Self {
        zenith: LinearRgba::rgb(0.03, 0.26, 1.2),
        horizon: LinearRgba::rgb(0.72, 1.2, 2.0),
        glow: LinearRgba::rgb(0.9, 0.8, 0.55),
        cloud: LinearRgba::new(4.0, 4.0, 4.0, 0.7),
        beam: LinearRgba::rgb(1.0, 0.94, 0.82),
        ambient: LinearRgba::rgb(0.86, 0.93, 1.0),
        ambient_brightness: 487.5,
    };

    /// An orange sunset.
    pub const DUSK: Self = Self {
        zenith: LinearRgba::rgb(0.05, 0.09, 0.3),
        horizon: LinearRgba::rgb(0.85, 0.4, 0.22),
        glow: LinearRgba::rgb(2.4, 0.75, 0.12),
        cloud: LinearRgba::new(1.3, 0.52, 0.38, 0.7),
        beam: LinearRgba::rgb(1.0, 0.48, 0.2),
        ambient: LinearRgba::rgb(1.0, 0.72, 0.66),
        ambient_brightness: 292.5,
    };

    /// A night with enough light to walk by.
    pub const NIGHT: Self = Self {
        zenith: LinearRgba::rgb(0.002, 0.004, 0.016),
        horizon: LinearRgba::rgb(0.012, 0.02, 0.05),
        glow: LinearRgba::BLACK,
        cloud: LinearRgba::new(0.02, 0.026, 0.05, 0.7),
        beam: LinearRgba::rgb(0.55, 0.68, 1.0),
        ambient: LinearRgba::rgb(0.42, 0.55, 1.0),
        ambient_brightness: 78.0,
    };
}

impl Mix for SkyPalette {
    fn mix(&self, other: &Self, factor: f32) -> Self {
        Self {
            zenith: self.zenith.mix(&other.zenith, factor),
            horizon: self.horizon.mix(&other.horizon, factor),
            glow: self.glow.mix(&other.glow, factor),
            cloud: self.cloud.mix(&other.cloud, factor),
            beam: self.beam.mix(&other.beam, factor),
            ambient: self.ambient.mix(&other.ambient, factor),
            ambient_brightness: FloatExt::lerp(self.ambient_brightness, other.ambient_brightness, factor),
        }
    }
}

impl Haze {
    /// One that tints even what is near, and darkens at night.
    pub fn new(color: impl Into<LinearRgba>, visibility: f32) -> Self {
        Self { color: color.into(), visibility, clear_share: -0.3, glows: false }
    }

    /// The same, keeping its colour in the dark.
    pub fn glowing(self) -> Self {
        Self { glows: true, ..self }
    }
}
