//! The tiles of one subchunk, and sets of them.

use crate::coords::TILE;
use bevy::math::IVec3;
use bitvec::array::BitArray;

/// Tiles along each edge of the widest subchunk.
const MAX_SPAN: i32 = 4;
const MAX_TILES: usize = MAX_SPAN.pow(3) as usize;

/// A tile within its subchunk. They are ordered by y, then z, then x, which is the order of meshing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LocalTile(usize);

impl LocalTile {
    /// The tile of a cell that is counted from the subchunk's lowest corner.
    pub fn containing(cell: IVec3) -> Self {
        let tile = cell / TILE;
        Self(((tile.y * MAX_SPAN + tile.z) * MAX_SPAN + tile.x) as usize)
    }

    /// Its lowest corner, counted from the subchunk's.
    pub fn origin(self) -> IVec3 {
        let index = self.0 as i32;
        IVec3::new(index % MAX_SPAN, index / MAX_SPAN / MAX_SPAN, index / MAX_SPAN % MAX_SPAN) * TILE
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct TileSet(BitArray<[usize; MAX_TILES / usize::BITS as usize]>);

impl TileSet {
    pub fn contains(&self, tile: LocalTile) -> bool {
        self.0[tile.0]
    }

    pub fn set(&mut self, tile: LocalTile, is_member: bool) {
        self.0.set(tile.0, is_member);
    }

    /// The members, in order.
    pub fn iter(&self) -> impl Iterator<Item = LocalTile> {
        self.0.iter_ones().map(LocalTile)
    }
}
