//! One step of one character in one world.

use super::{
    BlockShapes, Character, CharacterInput, CharacterState, Halt, Stance,
    bounds::{Bounds, is_in_range},
    propulsion::{Intent, Propulsion, limited},
    solids::Solids,
    sweep::Gait,
};
use crate::{
    access::{ReadVoxels, VoxelView},
    coords::BlockBox,
};
use bevy::math::DVec3;
use core::fmt;

/// Steps characters through one world. Make one, and use it for as many steps and characters as there are.
///
/// ```
/// # use {bevy::{math::DVec3, prelude::*}, bevy_strata::{motion::*, prelude::*}};
/// fn look_ahead(voxels: Voxels, mut shapes: Local<BlockShapes>) -> Result {
///     let mut mover = Mover::new(voxels.view(), &mut shapes);
///     let mut state = CharacterState::at(DVec3::new(0.5, 80.0, 0.5));
///     for _ in 0..64 {
///         mover.step(&Character::default(), &mut state, CharacterInput::toward(DVec3::X), 1.0 / 64.0)?;
///     }
///     info!("in a second, it is at {}", state.position);
///     Ok(())
/// }
/// ```
pub struct Mover<'a> {
    pub(super) solids: Solids<'a>,
}

impl fmt::Debug for Mover<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mover").finish_non_exhaustive()
    }
}

impl<'a> Mover<'a> {
    /// The longest step, in seconds.
    pub const LONGEST_STEP: f64 = 1.0;

    /// A mover for the world of `voxels`. It brings `shapes` up to date.
    pub fn new(voxels: VoxelView<'a>, shapes: &'a mut BlockShapes) -> Self {
        shapes.refresh(voxels.registry());
        Self::sharing(voxels, shapes, None)
    }

    /// `shapes` must be up to date. Outside `extent`, the world counts as air.
    pub(super) fn sharing(voxels: VoxelView<'a>, shapes: &'a BlockShapes, extent: Option<BlockBox>) -> Self {
        Self { solids: Solids::new(voxels, shapes, extent) }
    }

    /// Advances `state` by `seconds`, or on an error leaves it as it is.
    ///
    /// The result depends on nothing but the arguments and the blocks, so a client can replay its inputs.
    pub fn step(
        &mut self,
        character: &Character,
        state: &mut CharacterState,
        input: CharacterInput,
        seconds: f64,
    ) -> Result<(), Halt> {
        character.check()?;
        check_step(state, input, seconds)?;
        let mut before = *state;
        before.velocity = limited(state.velocity);
        let body = self.take_posture(character, &mut before, input.crouch && !input.fly)?;
        let (medium, floor) = (self.solids.medium(body), self.solids.floor(body));
        let intent = Propulsion { character, state: &before, input, medium, floor, seconds }.intent();
        *state = self.carry_out(intent, character, &before, body);
        Ok(())
    }

    /// Crouches or stands up as far as there is room, and gets out of any block that has been put on it.
    fn take_posture(
        &mut self,
        character: &Character,
        state: &mut CharacterState,
        wants_to_crouch: bool,
    ) -> Result<Bounds, Halt> {
        state.is_crouching |= wants_to_crouch;
        let body = character.body(state);
        if !self.solids.is_loaded(body) {
            return Err(Halt::Unloaded);
        }
        state.position = self.solids.way_out(body).ok_or(Halt::Buried)?.feet();
        if state.is_crouching && !wants_to_crouch {
            let upright = character.body(&CharacterState { is_crouching: false, ..*state });
            state.is_crouching = !self.solids.is_free(upright);
        }
        Ok(character.body(state))
    }

    fn carry_out(
        &mut self,
        intent: Intent,
        character: &Character,
        before: &CharacterState,
        body: Bounds,
    ) -> CharacterState {
        let is_on_foot = intent.stance == Stance::Airborne;
        let gait = Gait {
            step_height: character.step_height,
            steps_anywhere: matches!(intent.stance, Stance::Climbing | Stance::Swimming),
            keeps_to_edges: before.is_crouching && is_on_foot && intent.offset.y <= 0.0,
        };
        let travel = self.solids.travel(body, intent.offset, gait);
        let velocity = DVec3::select(travel.stopped, DVec3::ZERO, intent.velocity);
        let can_stand = velocity.y <= 0.0 && (is_on_foot || intent.stance == Stance::Climbing);
        let is_standing = can_stand && self.solids.floor(travel.body).is_some();
        let has_landed = is_standing && before.stance == Stance::Airborne;
        CharacterState {
            position: travel.body.feet(),
            velocity: if is_standing { velocity.with_y(0.0) } else { velocity },
            stance: if is_standing { Stance::Standing } else { intent.stance },
            is_crouching: before.is_crouching,
            is_blocked: travel.hit_wall,
            landing_speed: if has_landed { (-intent.velocity.y).max(0.0) } else { 0.0 },
        }
    }

    /// Moves a character that has just stepped by `offset`, or as much of it as the blocks allow.
    pub(super) fn shove(&mut self, character: &Character, state: &mut CharacterState, offset: DVec3) {
        let body = character.body(state);
        if self.solids.is_free(body) {
            state.position = self.solids.travel(body, offset, Gait::default()).body.feet();
        }
    }
}

fn check_step(state: &CharacterState, input: CharacterInput, seconds: f64) -> Result<(), Halt> {
    if !is_in_range(state.position) {
        Err(Halt::NotFinite("position"))
    } else if !state.velocity.is_finite() {
        Err(Halt::NotFinite("velocity"))
    } else if !input.movement.is_finite() {
        Err(Halt::NotFinite("movement"))
    } else if !(0.0..=Mover::LONGEST_STEP).contains(&seconds) {
        Err(Halt::OutOfRange { field: "seconds", min: 0.0, max: Mover::LONGEST_STEP })
    } else {
        Ok(())
    }
}
