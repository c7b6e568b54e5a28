//! The behaviours that a block file can set. Each is also an example of a handler.

mod door;
mod falling;
mod growth;
mod spreading;
mod support;

pub use door::open_or_close;
pub use falling::FallingBlocksPlugin;
pub use growth::GrowthPlugin;
pub use spreading::SpreadingPlugin;
pub use support::SupportPlugin;

use super::BlockTick;
use crate::{block::Block, coords::BlockPos};
use bevy::prelude::*;

/// Sent when a block loses its support, is washed away or is crushed, so that a game can leave an item there.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlockDropped {
    /// The world.
    pub world: Entity,
    /// Where it was.
    pub pos: BlockPos,
    /// What it was.
    pub block: Block,
}

impl BlockDropped {
    /// For a game's own behaviour to send.
    pub fn new(world: Entity, pos: impl Into<BlockPos>, block: Block) -> Self {
        Self { world, pos: pos.into(), block }
    }
}

impl BlockTick {
    /// The light that a random tick's block stands in, from the sky or from lamps.
    fn brightness(&self) -> u8 {
        self.light.map_or(0, |light| light.sky().max(light.block()))
    }
}
