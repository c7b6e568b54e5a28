//! What a character is, what it wants, and where it has got to.

use super::bounds::Bounds;
use bevy::{math::DVec3, prelude::*};
use serde::{Deserialize, Serialize};

/// The size and the abilities of an upright box that moves among the blocks. Units are blocks and seconds.
///
/// It must be a root entity. It starts at its `Transform`, unless it is spawned with a [`CharacterState`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(CharacterInput, Transform)]
#[serde(default)]
#[non_exhaustive]
pub struct Character {
    /// Along both x and z. Default: 0.6.
    pub width: f64,
    /// Its height while it stands. Default: 1.8.
    pub height: f64,
    /// Its height while it crouches, if that is lower. Default: 1.5.
    pub crouch_height: f64,
    /// The highest ledge that it walks onto without a jump. Default: 0.6.
    pub step_height: f64,
    /// How high its feet get in a jump. Default: 1.25.
    pub jump_height: f64,
    /// Its full speed on foot. Default: 4.3.
    pub walk_speed: f64,
    /// Its full speed while it crouches. Default: 1.3.
    pub crouch_speed: f64,
    /// How fast it climbs. Default: 2.4.
    pub climb_speed: f64,
    /// How fast it swims. Default: 2.2.
    pub swim_speed: f64,
    /// How fast it flies. Default: 11.
    pub fly_speed: f64,
    /// How fast a flowing fluid carries it. Default: 1.4.
    pub drift_speed: f64,
    /// The fastest that it falls. Default: 60.
    pub fall_speed: f64,
    /// Its acceleration in a fall. Default: 28.
    pub gravity: f64,
    /// How quickly it starts and stops on ordinary ground. It is less on blocks with little friction. Default: 50.
    pub acceleration: f64,
    /// How quickly it steers in the air. Default: 20.
    pub air_acceleration: f64,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            width: 0.6,
            height: 1.8,
            crouch_height: 1.5,
            step_height: 0.6,
            jump_height: 1.25,
            walk_speed: 4.3,
            crouch_speed: 1.3,
            climb_speed: 2.4,
            swim_speed: 2.2,
            fly_speed: 11.0,
            drift_speed: 1.4,
            fall_speed: 60.0,
            gravity: 28.0,
            acceleration: 50.0,
            air_acceleration: 20.0,
        }
    }
}

impl Character {
    /// The least width or height.
    pub const MIN_SIZE: f64 = 1.0 / 16.0;
    /// The greatest width, height or step.
    pub const MAX_SIZE: f64 = 16.0;
    /// The greatest speed along an axis. A higher velocity is cut down to it.
    pub const MAX_SPEED: f64 = 1000.0;
    /// The greatest acceleration.
    pub const MAX_ACCELERATION: f64 = 1_000_000.0;

    /// Sets `width` and `height`, and `crouch_height` in proportion.
    pub fn with_size(self, width: f64, height: f64) -> Self {
        Self { width, height, crouch_height: self.crouch_height * height / self.height, ..self }
    }

    /// Sets `walk_speed`.
    pub fn with_walk_speed(self, walk_speed: f64) -> Self {
        Self { walk_speed, ..self }
    }

    /// Its height in this state.
    pub fn height_in(&self, state: &CharacterState) -> f64 {
        if state.is_crouching { self.crouch_height.min(self.height) } else { self.height }
    }

    pub(super) fn body(&self, state: &CharacterState) -> Bounds {
        Bounds::standing_at(state.position, self.width, self.height_in(state))
    }

    pub(super) fn check(&self) -> Result<(), Halt> {
        let within = |field, value: f64, min: f64, max: f64| {
            if (min..=max).contains(&value) { Ok(()) } else { Err(Halt::OutOfRange { field, min, max }) }
        };
        let size = |field, value| within(field, value, Self::MIN_SIZE, Self::MAX_SIZE);
        let speed = |field, value| within(field, value, 0.0, Self::MAX_SPEED);
        let acceleration = |field, value| within(field, value, 0.0, Self::MAX_ACCELERATION);
        size("width", self.width)?;
        size("height", self.height)?;
        size("crouch_height", self.crouch_height.min(self.height))?;
        within("step_height", self.step_height, 0.0, Self::MAX_SIZE)?;
        within("jump_height", self.jump_height, 0.0, Self::MAX_SPEED)?;
        speed("walk_speed", self.walk_speed)?;
        speed("crouch_speed", self.crouch_speed)?;
        speed("climb_speed", self.climb_speed)?;
        speed("swim_speed", self.swim_speed)?;
        speed("fly_speed", self.fly_speed)?;
        speed("drift_speed", self.drift_speed)?;
        speed("fall_speed", self.fall_speed)?;
        acceleration("gravity", self.gravity)?;
        acceleration("acceleration", self.acceleration)?;
        acceleration("air_acceleration", self.air_acceleration)
    }
}

/// What a character tries to do. It holds until it is changed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterInput {
    /// The way to go, in its world's own axes. A length of 1 or more is full speed.
    /// The `y` counts on a ladder, in a fluid and in flight.
    pub movement: DVec3,
    /// Jumps from the ground, and otherwise climbs, swims or flies up.
    pub jump: bool,
    /// Ducks and keeps from falling off edges. It also holds on to a ladder, and swims or flies down.
    pub crouch: bool,
    /// Ignores gravity, ladders and fluids. Blocks still stop it.
    pub fly: bool,
}

impl CharacterInput {
    /// Sets `movement`, and nothing else.
    pub fn toward(movement: DVec3) -> Self {
        Self { movement, ..default() }
    }

    /// Sets `jump`.
    pub fn with_jump(self, jump: bool) -> Self {
        Self { jump, ..self }
    }

    /// Sets `crouch`.
    pub fn with_crouch(self, crouch: bool) -> Self {
        Self { crouch, ..self }
    }

    /// Sets `fly`.
    pub fn with_fly(self, fly: bool) -> Self {
        Self { fly, ..self }
    }
}

/// All that one step hands to the next. Write `position` to teleport, and `velocity` to knock back.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// The middle of its feet, in its world's own coordinates. See [`CharacterWorlds`](super::CharacterWorlds).
    pub position: DVec3,
    /// Relative to that world.
    pub velocity: DVec3,
    /// What holds it up.
    pub stance: Stance,
    /// It stays true under a ceiling that is too low to stand up.
    pub is_crouching: bool,
    /// Whether a wall stopped it in the last step.
    pub is_blocked: bool,
    /// How fast it hit the ground in the last step, as for fall damage. It is 0 if it did not land.
    pub landing_speed: f64,
}

impl CharacterState {
    /// At rest, with its feet at `position`.
    pub fn at(position: DVec3) -> Self {
        Self { position, ..default() }
    }

    /// Sets `velocity`.
    pub fn with_velocity(self, velocity: DVec3) -> Self {
        Self { velocity, ..self }
    }
}

/// What holds a character up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Stance {
    /// Nothing: it is jumping or falling.
    #[default]
    Airborne,
    /// The ground.
    Standing,
    /// A block with the tag [`CLIMBABLE`](super::CLIMBABLE).
    Climbing,
    /// A fluid that covers more than half of it.
    Swimming,
    /// See [`CharacterInput::fly`].
    Flying,
}

/// Why a character cannot take a step. Its state stays as it was, and it has this component until it can.
#[derive(Component, Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Halt {
    /// It waits for the blocks around it.
    #[error("the character is where nothing is loaded; wait, or bring it in with a ChunkLoader or KeepLoaded")]
    Unloaded,
    /// It is inside blocks, with no way out nearby.
    #[error("the character is inside the ground; move it, or remove the blocks")]
    Buried,
    /// Its position, its velocity or its movement is NaN or infinite, or it is beyond every world.
    #[error("the character's `{0}` must be finite, and within the range of a world")]
    NotFinite(&'static str),
    /// A field of [`Character`], or the length of the step, is NaN or past its limits.
    #[error("the character's `{field}` must be from {min} to {max}")]
    #[non_exhaustive]
    OutOfRange {
        /// Its name.
        field: &'static str,
        /// The least that it may be.
        min: f64,
        /// The most.
        max: f64,
    },
}
