//! Works out which tiles must be remeshed after a change.

use crate::{
    block::Tables,
    coords::{BlockBox, BlockPos, ChunkPos, Face, SubchunkPos, TilePos},
    light::ChangedCells,
    storage::CellMask,
    world::WorldView,
};
use bevy::math::IVec3;
use bitvec::BitArr;
use std::collections::BTreeMap;

/// Past this many changed cells along a border, checking each costs more than remeshing.
const MOST_CELLS_CHECKED: usize = 24;

/// A bit for each slot of the widest subchunk.
pub(super) type TileSlots = BitArr!(for 64);

/// Tiles that need a new mesh, by subchunk.
#[derive(Default)]
pub(super) struct DirtyTiles(BTreeMap<SubchunkPos, TileSlots>);

impl DirtyTiles {
    pub fn insert(&mut self, subchunk: SubchunkPos, slot: usize) {
        self.0.entry(subchunk).or_default().set(slot, true);
    }

    pub fn merge(&mut self, other: Self) {
        for (subchunk, slots) in other.0 {
            *self.0.entry(subchunk).or_default() |= slots;
        }
    }

    pub fn pop(&mut self) -> Option<(SubchunkPos, TileSlots)> {
        self.0.pop_first()
    }

    pub fn subchunks(&self) -> impl Iterator<Item = SubchunkPos> {
        self.0.keys().copied()
    }

    /// The number of subchunks.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_at_most(&self, tiles: usize) -> bool {
        self.len() <= tiles && self.0.values().map(|slots| slots.count_ones()).sum::<usize>() <= tiles
    }

    pub fn has_subchunk(&self, subchunk: SubchunkPos) -> bool {
        self.0.contains_key(&subchunk)
    }

    pub fn has_chunk(&self, chunk: ChunkPos) -> bool {
        self.0.range(SubchunkPos { chunk, level: 0 }..=SubchunkPos { chunk, level: u32::MAX }).next().is_some()
    }
}

/// Calls `mark` for the changed tile, and for each neighbour whose faces can show the change.
pub(super) fn for_each_affected(
    change: &ChangedCells,
    view: WorldView,
    tables: &Tables,
    mut mark: impl FnMut(TilePos),
) {
    for offset in BlockBox::around((0, 0, 0), 1).iter().map(BlockPos::as_ivec3) {
        let (tile, touching) = (change.tile.offset(offset), change.cells & CellMask::bordering(offset));
        let has_blocks = || view.blocks(tile).is_some_and(|blocks| blocks.holds(|block| !tables.traits(block).air));
        let shows = |cell| shows_in(tile, change.tile.block(cell), view, tables);
        let is_affected = || {
            !touching.is_empty()
                && has_blocks()
                && (touching.count() > MOST_CELLS_CHECKED || touching.cells().any(shows))
        };
        if offset == IVec3::ZERO || is_affected() {
            mark(tile);
        }
    }
}

/// Whether a block of `tile` has a face that the cell `changed` can hide, shade or light.
fn shows_in(tile: TilePos, changed: BlockPos, view: WorldView, tables: &Tables) -> bool {
    let traits = |pos| tables.traits(view.block_or_air(pos));
    let near = BlockBox::around(changed, 1).intersection(BlockBox::of_tile(tile));
    near.into_iter().flat_map(BlockBox::iter).any(|pos| {
        let (own, toward) = (traits(pos), changed.as_ivec3() - pos.as_ivec3());
        let sees_it = |face: Face| {
            toward.dot(face.normal()) == 1 && (toward == face.normal() || !traits(pos.neighbor(face)).opaque_cube)
        };
        own.model || own.fluid > 0 || (!own.air && Face::ALL.into_iter().any(sees_it))
    })
}
