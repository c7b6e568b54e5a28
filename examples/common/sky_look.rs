//! The colours of the sky, and the light that it gives, at each hour.

use bevy::prelude::*;
use bevy_strata::prelude::*;
use std::f32::consts::TAU;

/// Radians by which the sun's path leans from the zenith, so that at noon each side of a block has its own shade.
const LEAN: f32 = 0.66;
/// Radians by which its path is turned from the block grid.
const TURN: f32 = 0.55;
const NOON_LUX: f32 = 5000.0;
const MOON_LUX: f32 = 220.0;
/// A world without a sky would otherwise be black wherever nothing glows.
const SKYLESS_BRIGHTNESS: f32 = 140.0;
const SHORTEST_REACH: f32 = 8.0;
const UNDERWATER_REACH: f32 = 40.0;

/// Everything that the dome, the fog and the lights are made from.
#[derive(Resource, Clone, PartialEq)]
pub struct Look {
    /// Towards the sun. The moon is opposite.
    pub sun: Vec3,
    /// Whether the heavens can be seen. If not, the dome is all fog.
    pub is_open: bool,
    pub zenith: LinearRgba,
    /// Also the colour of the fog.
    pub horizon: LinearRgba,
    /// Added to the sky around the sun.
    pub glow: LinearRgba,
    pub cloud: LinearRgba,
    /// From 0 by day to 1 at night.
    pub darkness: f32,
    pub beam_color: LinearRgba,
    pub beam_lux: f32,
    pub ambient_color: LinearRgba,
    pub ambient_brightness: f32,
    pub minimum_brightness: f32,
    /// How many blocks away the dome is.
    pub reach: f32,
    /// The part of `reach` that is free of fog.
    pub clear_share: f32,
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    EaseFunction::SmoothStep.sample_clamped(f32::inverse_lerp(from, to, value))
}

impl Look {
    /// The view through air.
    pub fn at(hour: f32, settings: &VoxelSettings) -> Self {
        let path = Quat::from_rotation_y(TURN) * Quat::from_rotation_x(LEAN);
        let sun = path * Quat::from_rotation_z((hour - 12.0) / 24.0 * TAU) * Vec3::Y;
        let (darkness, daylight) = (1.0 - ramp(-0.22, 0.0, sun.y), ramp(0.02, 0.32, sun.y));
        let blend = |[night, dusk, day]: [[f32; 3]; 3]| {
            let [night, dusk, day] = [night, dusk, day].map(LinearRgba::from_f32_array_no_alpha);
            dusk.mix(&night, darkness).mix(&day, daylight)
        };
        let has_horizon = settings.horizon_distance > settings.view_distance;
        let lighting = VoxelLighting::default();
        let open = Self {
            sun,
            is_open: true,
            zenith: blend([[0.002, 0.004, 0.016], [0.05, 0.09, 0.30], [0.03, 0.26, 1.2]]),
            horizon: blend([[0.012, 0.02, 0.05], [0.85, 0.40, 0.22], [0.72, 1.2, 2.0]]),
            glow: blend([[0.0, 0.0, 0.0], [2.4, 0.75, 0.12], [0.9, 0.8, 0.55]]),
            cloud: blend([[0.02, 0.026, 0.05], [1.3, 0.52, 0.38], [4.0, 4.0, 4.0]]),
            darkness,
            beam_color: blend([[0.55, 0.68, 1.0], [1.0, 0.48, 0.2], [1.0, 0.94, 0.82]]),
            beam_lux: NOON_LUX * ramp(0.0, 0.2, sun.y) + MOON_LUX * ramp(0.0, 0.2, -sun.y),
            ambient_color: blend([[0.42, 0.55, 1.0], [1.0, 0.72, 0.66], [0.86, 0.93, 1.0]]),
            ambient_brightness: lighting.sky_brightness * (0.12 + 0.33 * (1.0 - darkness) + 0.3 * daylight),
            minimum_brightness: lighting.minimum_brightness,
            reach: (settings.horizon_distance.max(settings.view_distance) as f32).max(SHORTEST_REACH),
            // A short view cannot spare much of itself for haze.
            clear_share: if has_horizon { 0.08 } else { 0.55 },
        };
        if settings.has_sky { open } else { open.without_sky() }
    }

    fn without_sky(self) -> Self {
        Self {
            is_open: false,
            horizon: LinearRgba::rgb(0.035, 0.012, 0.01),
            beam_lux: 0.0,
            minimum_brightness: SKYLESS_BRIGHTNESS,
            clear_share: 0.15,
            ..self
        }
    }

    /// The same hour, seen from inside water.
    pub fn under_water(self) -> Self {
        let blue = LinearRgba::rgb(0.015, 0.11, 0.3) * self.horizon.luminance().clamp(0.06, 1.0);
        Self {
            is_open: false,
            horizon: blue.with_alpha(1.0),
            reach: self.reach.min(UNDERWATER_REACH),
            // Negative, so that even what is near is tinted.
            clear_share: -0.3,
            ..self
        }
    }

    /// The colour of the bare sky along a unit vector. At and below the horizon it is exactly that of the fog.
    pub fn color_towards(&self, direction: Vec3) -> LinearRgba {
        if !self.is_open || direction.y <= 0.0 {
            return self.horizon;
        }
        let nearness = direction.dot(self.sun).max(0.0);
        let glow = (0.3 * nearness.powi(6) + 0.7 * nearness.powi(64)) * ramp(0.0, 0.08, direction.y);
        let height = (1.0 - (1.0 - direction.y).powi(6)) * ramp(-0.1, 0.1, direction.y);
        (self.horizon.mix(&self.zenith, height) + self.glow * glow).with_alpha(1.0)
    }
}
