//! Where the sun is at each hour, and the colours and light that go with that.

use super::{Sky, SkyPalette, ramp};
use crate::sky::TimeOfDay;
use bevy::prelude::*;
use core::f32::consts::TAU;

/// The light turns only this often, which keeps the edges of shadows from crawling.
const STEPS_PER_HOUR: f32 = 120.0;
/// How much brighter the sun's disc is than the colour of its light.
const SUN_GLARE: f32 = 14.0;

/// The [`Sky`] at the current [`TimeOfDay`].
#[derive(Resource, Clone, PartialEq)]
pub(super) struct Daylight {
    pub palette: SkyPalette,
    /// The moon is opposite.
    pub towards_sun: Dir3,
    /// The way that the light of the sun or the moon travels.
    pub beam_direction: Dir3,
    pub beam_lux: f32,
    /// From 0 by day to 1 at night.
    pub darkness: f32,
}

impl Default for Daylight {
    fn default() -> Self {
        Self::at(TimeOfDay::default().hour(), &Sky::default())
    }
}

impl Daylight {
    fn at(hour: f32, sky: &Sky) -> Self {
        let towards_sun = sun_at(hour, sky);
        let height = towards_sun.y;
        let darkness = 1.0 - ramp(-0.22, 0.0, height);
        let stepped_hour = (hour * STEPS_PER_HOUR).round() / STEPS_PER_HOUR;
        Self {
            palette: sky.dusk.mix(&sky.night, darkness).mix(&sky.day, ramp(0.02, 0.32, height)),
            towards_sun,
            beam_direction: -upper(sun_at(stepped_hour, sky)),
            // Both fade out at the horizon, so that the light can pass from one to the other unseen.
            beam_lux: sky.sun_lux * ramp(0.0, 0.2, height) + sky.moon_lux * ramp(0.0, 0.2, -height),
            darkness,
        }
    }

    pub fn sun_color(&self) -> LinearRgba {
        (self.palette.beam * SUN_GLARE).with_alpha(1.0)
    }

    /// The way to whichever of the sun and the moon is up, and its colour.
    pub fn risen_disc(&self, sky: &Sky) -> (Dir3, LinearRgba) {
        let color = if self.towards_sun.y > 0.0 { self.sun_color() } else { sky.moon_color };
        (upper(self.towards_sun), color)
    }
}

fn sun_at(hour: f32, sky: &Sky) -> Dir3 {
    let direction = sky.path * Quat::from_rotation_z((hour - 12.0) / 24.0 * TAU) * Vec3::Y;
    // A game may have given the path no length.
    Dir3::new(direction).unwrap_or(Dir3::Y)
}

/// `direction` or its opposite, whichever points up.
fn upper(direction: Dir3) -> Dir3 {
    if direction.y > 0.0 { direction } else { -direction }
}

pub(super) fn update(time: Res<TimeOfDay>, sky: Res<Sky>, mut daylight: ResMut<Daylight>) {
    daylight.set_if_neq(Daylight::at(time.hour(), &sky));
}
