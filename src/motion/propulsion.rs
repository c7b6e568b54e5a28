//! How a character's velocity changes in one step, before anything gets in its way.
//!
//! It uses only arithmetic and square roots, whose results are the same on every platform.

use super::{Character, CharacterInput, CharacterState, Stance, solids::Medium};
use bevy::math::DVec3;

/// The friction of a block that sets none. It gives full grip.
const ORDINARY_FRICTION: f64 = 0.6;
/// Lets a character get off even a floor without friction.
const LEAST_GRIP: f64 = 0.06;
/// The share of its height that must be covered for it to swim, and that is covered when it floats.
const SWIMMING_DEPTH: f64 = 0.5;
const FLOATING_DEPTH: f64 = 0.6;
const SINKING_SPEED: f64 = 0.5;
/// How far above the surface its feet get when it heaves itself onto a bank.
const BANK_HEIGHT: f64 = 0.5;
/// How quickly it takes on the velocity that it wants, per second.
const FLUID_DRAG: f64 = 6.0;
const FLIGHT_DRAG: f64 = 10.0;

/// Everything that the next velocity depends on.
pub(super) struct Propulsion<'a> {
    pub character: &'a Character,
    pub state: &'a CharacterState,
    pub input: CharacterInput,
    pub medium: Medium,
    /// The friction of the blocks under it.
    pub floor: Option<f32>,
    pub seconds: f64,
}

/// What a character does in one step if nothing is in its way.
pub(super) struct Intent {
    /// What holds it up, apart from the ground.
    pub stance: Stance,
    pub velocity: DVec3,
    pub offset: DVec3,
}

impl Propulsion<'_> {
    pub fn intent(&self) -> Intent {
        if self.input.fly {
            self.steady(Stance::Flying, self.flying())
        } else if self.medium.is_climbable {
            self.steady(Stance::Climbing, self.climbing())
        } else if self.medium.depth > self.character.height * SWIMMING_DEPTH {
            self.steady(Stance::Swimming, self.swimming())
        } else {
            self.under_gravity()
        }
    }

    fn steady(&self, stance: Stance, velocity: DVec3) -> Intent {
        let velocity = limited(velocity);
        Intent { stance, velocity, offset: velocity * self.seconds }
    }

    fn under_gravity(&self) -> Intent {
        let (character, state) = (self.character, self.state);
        let is_standing = state.stance == Stance::Standing;
        let acceleration = if is_standing { character.acceleration * self.grip() } else { character.air_acceleration };
        let level = self.level_velocity(self.speed_on_foot(), acceleration);
        let takeoff = if is_standing && self.input.jump { self.speed_to_rise(character.jump_height) } else { f64::MIN };
        let rise_before = state.velocity.y.max(takeoff).min(Character::MAX_SPEED);
        let rise_after = (rise_before - character.gravity * self.seconds).max(-character.fall_speed);
        let velocity = limited(level.with_y(rise_after));
        // The mean makes a jump as high at any length of step.
        let mean = velocity.with_y((rise_before + rise_after) / 2.0);
        Intent { stance: Stance::Airborne, velocity, offset: mean * self.seconds }
    }

    fn climbing(&self) -> DVec3 {
        let (character, input) = (self.character, self.input);
        let up = if input.movement.y != 0.0 {
            input.movement.y.clamp(-1.0, 1.0)
        } else if input.jump || self.presses_on_wall() {
            1.0
        } else if input.crouch {
            0.0
        } else {
            -1.0
        };
        let speed = if self.state.stance == Stance::Standing { self.speed_on_foot() } else { character.climb_speed };
        self.level_velocity(speed, character.acceleration).with_y(up * character.climb_speed)
    }

    fn swimming(&self) -> DVec3 {
        let (character, depth) = (self.character, self.medium.depth);
        let up = self.upward_effort();
        let stroke = if up == 0.0 { -SINKING_SPEED } else { up * character.swim_speed };
        let mut wanted = (self.heading() * character.swim_speed).with_y(stroke) + self.current();
        let is_at_surface = depth < character.height;
        if is_at_surface {
            // Slows down in time to float, instead of bobbing in and out.
            wanted.y = wanted.y.min((depth - character.height * FLOATING_DEPTH) * FLUID_DRAG / 2.0);
        }
        let velocity = self.dragged_toward(wanted, FLUID_DRAG);
        let climbs_out = is_at_surface && self.input.jump && self.presses_on_wall();
        if climbs_out { velocity.with_y(self.speed_to_rise(depth + BANK_HEIGHT)) } else { velocity }
    }

    fn flying(&self) -> DVec3 {
        self.dragged_toward(self.heading().with_y(self.upward_effort()) * self.character.fly_speed, FLIGHT_DRAG)
    }

    fn level_velocity(&self, speed: f64, acceleration: f64) -> DVec3 {
        let wanted = self.heading() * speed + self.current().with_y(0.0);
        let velocity = self.state.velocity.with_y(0.0);
        velocity + (wanted - velocity).clamp_length_max(acceleration * self.seconds)
    }

    fn dragged_toward(&self, wanted: DVec3, drag: f64) -> DVec3 {
        self.state.velocity + (wanted - self.state.velocity) * (drag * self.seconds).min(1.0)
    }

    fn heading(&self) -> DVec3 {
        self.input.movement.with_y(0.0).clamp_length_max(1.0)
    }

    fn upward_effort(&self) -> f64 {
        (self.input.movement.y + f64::from(self.input.jump) - f64::from(self.input.crouch)).clamp(-1.0, 1.0)
    }

    fn current(&self) -> DVec3 {
        self.medium.flow * self.character.drift_speed
    }

    fn presses_on_wall(&self) -> bool {
        self.state.is_blocked && self.heading() != DVec3::ZERO
    }

    fn speed_on_foot(&self) -> f64 {
        if self.state.is_crouching { self.character.crouch_speed } else { self.character.walk_speed }
    }

    fn speed_to_rise(&self, height: f64) -> f64 {
        (2.0 * self.character.gravity * height).sqrt()
    }

    /// What stands on something other than blocks has full grip.
    fn grip(&self) -> f64 {
        self.floor.map_or(1.0, |friction| (f64::from(friction) / ORDINARY_FRICTION).clamp(LEAST_GRIP, 1.0))
    }
}

pub(super) fn limited(velocity: DVec3) -> DVec3 {
    velocity.clamp(DVec3::splat(-Character::MAX_SPEED), DVec3::splat(Character::MAX_SPEED))
}
