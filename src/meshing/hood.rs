//! A tile with its 26 neighbours, and masks that reach one cell into them.

use crate::{
    block::{Block, BlockInfo, Tables, Traits},
    coords::{Face, TilePos, cell_index},
    storage::{CellMask, Light, Tile, TileGrid},
};
use bevy::math::IVec3;

/// Positions count from the middle tile's lowest corner, and may lie in any of the neighbours.
pub(super) struct Hood<'a> {
    /// In y-z-x order.
    pub tiles: [&'a Tile; 27],
    pub tables: &'a Tables,
}

impl<'a> Hood<'a> {
    pub fn new(grid: &'a TileGrid, pos: TilePos, tables: &'a Tables) -> Self {
        let offset = |index: i32| IVec3::new(index % 3, index / 9, index / 3 % 3) - 1;
        Self { tiles: core::array::from_fn(|index| grid.tile(pos.offset(offset(index as i32)))), tables }
    }

    pub fn middle(&self) -> &'a Tile {
        self.tiles[13]
    }

    #[inline]
    pub fn tile(&self, offset: IVec3) -> &'a Tile {
        self.tiles[(13 + offset.y * 9 + offset.z * 3 + offset.x) as usize]
    }

    #[inline]
    pub fn block(&self, at: IVec3) -> Block {
        self.tile(at >> 4).blocks.get(cell_index(at))
    }

    #[inline]
    pub fn traits(&self, at: IVec3) -> &'a Traits {
        self.tables.traits(self.block(at))
    }

    pub fn info(&self, at: IVec3) -> &'a BlockInfo {
        self.tables.info(self.block(at))
    }

    #[inline]
    pub fn light(&self, at: IVec3) -> Light {
        self.tile(at >> 4).light_at(cell_index(at))
    }

    /// Whether the middle tile or one that shares a face with it holds a block that passes `test`.
    pub fn any_nearby(&self, test: impl Fn(&Traits) -> bool) -> bool {
        [13, 12, 14, 4, 22, 10, 16]
            .iter()
            .any(|&index| self.tiles[index].blocks.blocks().any(|block| test(self.tables.traits(block))))
    }
}

/// A [`CellMask`] with what lies just past each of its faces.
pub(super) struct Bordered {
    pub inner: CellMask,
    /// The whole neighbours along x: their border is one bit of every row.
    beside: [CellMask; 2],
    /// The layers below and above.
    layers: [[u64; 4]; 2],
    /// For each y, the word of the north and the south neighbour that holds the touching row.
    words: [[u64; 16]; 2],
}

const WEST_EDGE: u64 = 0x0001_0001_0001_0001;
const EAST_EDGE: u64 = WEST_EDGE << 15;

impl Bordered {
    #[inline]
    pub fn new(hood: &Hood, test: impl Fn(Block) -> bool + Copy) -> Self {
        let blocks = |face: Face| &hood.tile(face.normal()).blocks;
        Self {
            inner: hood.middle().blocks.select(test),
            beside: [blocks(Face::NegX).select(test), blocks(Face::PosX).select(test)],
            layers: [(Face::NegY, 15), (Face::PosY, 0)]
                .map(|(face, y)| blocks(face).select_words(test, |plane| plane.layers()[y])),
            words: [(Face::NegZ, 3), (Face::PosZ, 0)]
                .map(|(face, word)| blocks(face).select_words(test, |plane| plane.layers().map(|layer| layer[word]))),
        }
    }

    /// The cells whose neighbour on `face` is set.
    #[inline]
    pub fn toward(&self, face: Face) -> CellMask {
        let (inner, mut out) = (&self.inner, CellMask::EMPTY);
        match face {
            Face::NegX => {
                out.0 =
                    core::array::from_fn(|i| (inner.0[i] & !EAST_EDGE) << 1 | (self.beside[0].0[i] & EAST_EDGE) >> 15)
            }
            Face::PosX => {
                out.0 =
                    core::array::from_fn(|i| (inner.0[i] & !WEST_EDGE) >> 1 | (self.beside[1].0[i] & WEST_EDGE) << 15)
            }
            Face::NegY => {
                out.0[4..].copy_from_slice(&inner.0[..60]);
                out.layers_mut()[0] = self.layers[0];
            }
            Face::PosY => {
                out.0[..60].copy_from_slice(&inner.0[4..]);
                out.layers_mut()[15] = self.layers[1];
            }
            Face::NegZ => {
                out.rows_mut()[1..].copy_from_slice(&inner.rows()[..255]);
                (0..16).for_each(|y| out.rows_mut()[y * 16] = (self.words[0][y] >> 48) as u16);
            }
            Face::PosZ => {
                out.rows_mut()[..255].copy_from_slice(&inner.rows()[1..]);
                (0..16).for_each(|y| out.rows_mut()[y * 16 + 15] = self.words[1][y] as u16);
            }
        }
        out
    }

    /// The 16 cells at `y` and `z`, if at most one of the two is outside the tile.
    #[inline]
    pub fn row(&self, y: i32, z: i32) -> Option<u16> {
        Some(match (y, z) {
            (0..16, 0..16) => self.inner.rows()[(y * 16 + z) as usize],
            (_, 0..16) => (self.layers[usize::from(y > 0)][z as usize / 4] >> (z % 4 * 16)) as u16,
            (0..16, -1) => (self.words[0][y as usize] >> 48) as u16,
            (0..16, _) => self.words[1][y as usize] as u16,
            _ => return None,
        })
    }

    /// Whether the cell west or east of row `y`, `z` is set, if that row is inside the tile.
    #[inline]
    pub fn end(&self, y: i32, z: i32, east: bool) -> Option<bool> {
        ((y | z) & !15 == 0)
            .then(|| self.beside[usize::from(east)].rows()[(y * 16 + z) as usize] >> if east { 0 } else { 15 } & 1 == 1)
    }
}
