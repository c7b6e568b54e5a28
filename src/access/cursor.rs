//! Fast access to many blocks that lie close together.

use super::{AccessError, EditVoxels, ReadVoxels};
use crate::{
    block::Block,
    coords::{BlockPos, TilePos},
    storage::BlockTile,
};

/// Two tiles along each axis never share a slot.
const SLOTS: usize = 8;

/// Remembers the last few tiles that it read, which makes reading nearby blocks several times as fast.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::{access::BlockCursor, prelude::*}};
/// fn depth_of_air(voxels: Voxels) {
///     let mut cursor = BlockCursor::new(voxels.view());
///     let depth = (0..100).take_while(|down| cursor.block((0, 100 - down, 0)) == Some(Block::AIR)).count();
///     info!("{depth} blocks of air");
/// }
/// ```
pub struct BlockCursor<V> {
    voxels: V,
    slots: [Option<Remembered>; SLOTS],
}

struct Remembered {
    pos: TilePos,
    /// None if the tile cannot be read.
    blocks: Option<BlockTile>,
}

#[inline]
fn slot_of(tile: TilePos) -> usize {
    let parity = tile.0 & 1;
    (parity.x + 2 * parity.y + 4 * parity.z) as usize
}

impl<V: ReadVoxels> BlockCursor<V> {
    /// A cursor on a view of a world.
    pub fn new(voxels: V) -> Self {
        Self { voxels, slots: Default::default() }
    }

    /// The block at `pos`, or none wherever [`ReadVoxels::block`] gives an error.
    #[inline]
    pub fn block(&mut self, pos: impl Into<BlockPos>) -> Option<Block> {
        let pos = pos.into();
        let remembered = match &mut self.slots[slot_of(pos.tile())] {
            Some(remembered) if remembered.pos == pos.tile() => remembered,
            slot => slot.insert(look_up(&self.voxels, pos.tile())),
        };
        remembered.blocks.as_ref().map(|blocks| blocks.get(pos.cell()))
    }

    /// The view, for every other kind of read.
    pub fn voxels(&self) -> &V {
        &self.voxels
    }
}

#[inline(never)]
fn look_up(voxels: &impl ReadVoxels, pos: TilePos) -> Remembered {
    Remembered { pos, blocks: voxels.view().tile(pos).ok().cloned() }
}

impl<V: EditVoxels> BlockCursor<V> {
    /// [`EditVoxels::set`].
    pub fn set(&mut self, pos: impl Into<BlockPos>, block: Block) -> Result<Block, AccessError> {
        let pos = pos.into();
        // While a slot shares the tile, writing would duplicate it. An edit may also bring the rest of its column
        // up to date with the source.
        for slot in &mut self.slots {
            slot.take_if(|remembered| remembered.pos.column() == pos.column());
        }
        self.voxels.set(pos, block)
    }
}
