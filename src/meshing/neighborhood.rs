//! A tile with its 26 neighbours, and masks that reach one cell into them.

use crate::{
    block::{Block, BlockInfo, Tables, Traits},
    coords::{Face, TilePos, cell_index},
    storage::{CellMask, EAST_EDGE, Light, Tile, TileGrid, WEST_EDGE},
};
use bevy::math::IVec3;

/// Positions count from the middle tile's lowest corner, and may lie in any of the neighbours.
pub(super) struct Neighborhood<'a> {
    /// In y-z-x order.
    pub tiles: [&'a Tile; 27],
    pub tables: &'a Tables,
}

impl<'a> Neighborhood<'a> {
    pub fn new(grid: &'a TileGrid, pos: TilePos, tables: &'a Tables) -> Self {
        let offset = |index: i32| IVec3::new(index % 3, index / 9, index / 3 % 3) - 1;
        Self { tiles: core::array::from_fn(|index| grid.tile(pos.offset(offset(index as i32)))), tables }
    }

    pub fn middle(&self) -> &'a Tile {
        self.tiles[13]
    }

    #[inline(always)]
    pub fn tile(&self, offset: IVec3) -> &'a Tile {
        self.tiles[(13 + offset.y * 9 + offset.z * 3 + offset.x) as usize]
    }

    #[inline(always)]
    pub fn block(&self, at: IVec3) -> Block {
        self.tile(at >> 4).blocks.get(cell_index(at))
    }

    #[inline(always)]
    pub fn traits(&self, at: IVec3) -> &'a Traits {
        self.tables.traits(self.block(at))
    }

    pub fn info(&self, at: IVec3) -> &'a BlockInfo {
        self.tables.info(self.block(at))
    }

    #[inline(always)]
    pub fn light(&self, at: IVec3) -> Light {
        self.tile(at >> 4).light_at(cell_index(at))
    }

    /// Whether the middle tile or one that shares a face with it holds a block that passes `test`.
    #[inline(always)]
    pub fn any_nearby(&self, test: impl Fn(&Traits) -> bool) -> bool {
        [13, 12, 14, 4, 22, 10, 16]
            .iter()
            .any(|&index| self.tiles[index].blocks.holds(|block| test(self.tables.traits(block))))
    }
}

/// A [`CellMask`] with what lies just past each of its faces.
pub(super) struct PaddedMask {
    pub inner: CellMask,
    /// The whole neighbours along x: their border is one bit of every row.
    beside: [CellMask; 2],
    /// The layers below and above.
    layers: [[u64; 4]; 2],
    /// For each y, the word of the north and the south neighbour that holds the touching row.
    words: [[u64; 16]; 2],
}

impl PaddedMask {
    #[inline(always)]
    pub fn new(neighborhood: &Neighborhood, test: impl Fn(Block) -> bool + Copy) -> Self {
        let blocks = |face: Face| &neighborhood.tile(face.normal()).blocks;
        Self {
            inner: neighborhood.middle().blocks.select(test),
            beside: [blocks(Face::NegX).select(test), blocks(Face::PosX).select(test)],
            layers: [
                blocks(Face::NegY).select_words(test, |plane, word| plane.layers()[15][word]),
                blocks(Face::PosY).select_words(test, |plane, word| plane.layers()[0][word]),
            ],
            words: [
                blocks(Face::NegZ).select_words(test, |plane, y| plane.layers()[y][3]),
                blocks(Face::PosZ).select_words(test, |plane, y| plane.layers()[y][0]),
            ],
        }
    }

    /// Takes out of each face's mask those of `cells` whose neighbour on that face is set.
    #[inline(always)]
    pub fn hide_faces(&self, cells: &CellMask, [west, east, down, up, north, south]: &mut [CellMask; 6]) {
        let (inner, [to_west, to_east]) = (&self.inner, &self.beside);
        for word in 0..64 {
            west.0[word] &=
                !(cells.0[word] & ((inner.0[word] & !EAST_EDGE) << 1 | (to_west.0[word] & EAST_EDGE) >> 15));
            east.0[word] &=
                !(cells.0[word] & ((inner.0[word] & !WEST_EDGE) >> 1 | (to_east.0[word] & WEST_EDGE) << 15));
        }
        for (y, here @ [a, b, c, d]) in inner.layers().iter().copied().enumerate() {
            let below = if y == 0 { self.layers[0] } else { inner.layers()[y - 1] };
            let above = if y == 15 { self.layers[1] } else { inner.layers()[y + 1] };
            let (before, after) = ([self.words[0][y], a, b, c], [b, c, d, self.words[1][y]]);
            for (word, &cells) in cells.layers()[y].iter().enumerate() {
                down.layers_mut()[y][word] &= !(cells & below[word]);
                up.layers_mut()[y][word] &= !(cells & above[word]);
                north.layers_mut()[y][word] &= !(cells & (here[word] << 16 | before[word] >> 48));
                south.layers_mut()[y][word] &= !(cells & (here[word] >> 16 | after[word] << 48));
            }
        }
    }

    /// The 16 cells at `y` and `z`, if at most one of the two is outside the tile.
    #[inline(always)]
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
    #[inline(always)]
    pub fn end(&self, y: i32, z: i32, east: bool) -> Option<bool> {
        ((y | z) & !15 == 0)
            .then(|| self.beside[usize::from(east)].rows()[(y * 16 + z) as usize] >> if east { 0 } else { 15 } & 1 == 1)
    }
}
