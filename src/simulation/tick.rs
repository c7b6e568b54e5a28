//! What a handler is told.

use super::dice::Dice;
use crate::{
    access::{EditVoxels, VoxelViewMut},
    block::Block,
    coords::BlockPos,
    journal::Cause,
    storage::Light,
};
use bevy::prelude::*;

/// Why a block ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TickKind {
    /// It, or one of its six neighbours, has changed since the tick before.
    Neighbor,
    /// [`Ticks::schedule`](super::Ticks::schedule) asked for it.
    Scheduled,
    /// [`Ticks::schedule_on`](super::Ticks::schedule_on) asked for it on this channel.
    Channel(&'static str),
    /// It was drawn by chance.
    Random,
}

/// One block's turn to act. See [`TickAppExt`](super::TickAppExt).
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BlockTick {
    /// The world.
    pub world: Entity,
    /// The block's position.
    pub pos: BlockPos,
    /// The block.
    pub block: Block,
    /// Why it ticks.
    pub kind: TickKind,
    /// [`Simulation::now`](super::Simulation::now).
    pub now: u64,
    /// For a random tick, the light when the tick began: in the block's cell, or above a block that stops light.
    ///
    /// Light follows edits by a varying number of frames. A rule that reads this one gives the same result every time.
    pub light: Option<Light>,
    pub(super) dice: Dice,
    /// What the observer of one handler watches.
    #[event_target]
    pub(super) listener: Entity,
}

impl BlockTick {
    /// A view of its world, whose edits are recorded as a tick's, so that undo leaves them out.
    pub fn voxels<'a>(&self, voxels: &'a mut impl EditVoxels) -> VoxelViewMut<'a> {
        voxels.in_world_mut(self.world).caused_by(Cause::Tick)
    }

    /// Random numbers from 0 up to 1. They depend only on the world's seed, the position and the tick.
    pub fn rolls(&self) -> impl FnMut() -> f32 + use<> {
        /// An `f32` holds every whole number up to this exactly.
        const OUTCOMES: u64 = 1 << f32::MANTISSA_DIGITS;
        let mut dice = self.dice.branch_at(self.pos.x, self.pos.z).branch_at(self.pos.y, 0);
        move || dice.below(OUTCOMES) as f32 / OUTCOMES as f32
    }
}
