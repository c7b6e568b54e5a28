//! A mask of a tile that reaches one cell into its neighbours.

use super::{
    neighborhood::Neighborhood,
    tile_bits::{LAST, LAST_ROW_SHIFT, ROW_CELLS, TILE_WORDS, Y_LAYER_WORDS, YLayer},
};
use crate::{
    block::Block,
    coords::{Face, TILE},
    storage::{CellMask, EAST_EDGE, WEST_EDGE},
};

/// Indices into the pairs of [`PaddedMask`]: the neighbour with the lower coordinate, and the other.
const LOW: usize = 0;
const HIGH: usize = 1;

/// A [`CellMask`] with what lies just past each of its faces. It lacks the cells past edges and corners.
pub(super) struct PaddedMask {
    pub inner: CellMask,
    /// The whole neighbours to the west and east, since one bit of every row touches the tile.
    past_x: [CellMask; 2],
    /// The y-layers below and above.
    past_y: [YLayer; 2],
    /// For each y, the word of the north and of the south neighbour that holds the touching row.
    past_z: [[u64; ROW_CELLS]; 2],
}

impl PaddedMask {
    /// The cells whose block passes `test`.
    #[inline(always)]
    pub fn new(neighborhood: &Neighborhood, test: impl Fn(Block) -> bool + Copy) -> Self {
        let blocks = |face: Face| &neighborhood.tile(face.normal()).blocks;
        Self {
            inner: neighborhood.middle().blocks.select(test),
            past_x: [blocks(Face::NegX).select(test), blocks(Face::PosX).select(test)],
            past_y: [
                blocks(Face::NegY).select_words(test, |plane, word| plane.layers()[LAST][word]),
                blocks(Face::PosY).select_words(test, |plane, word| plane.layers()[0][word]),
            ],
            past_z: [
                blocks(Face::NegZ).select_words(test, |plane, y| plane.layers()[y][Y_LAYER_WORDS - 1]),
                blocks(Face::PosZ).select_words(test, |plane, y| plane.layers()[y][0]),
            ],
        }
    }

    /// Takes out of each face's mask those of `cells` whose neighbour on that face is set.
    #[inline(always)]
    pub fn hide_faces(&self, cells: &CellMask, [west, east, down, up, north, south]: &mut [CellMask; 6]) {
        let inner = &self.inner;
        let [past_west, past_east] = &self.past_x;
        for word in 0..TILE_WORDS {
            // Each row moves by one cell, and the neighbour's row fills the gap at its end.
            let to_west = (inner.0[word] & !EAST_EDGE) << 1 | (past_west.0[word] & EAST_EDGE) >> LAST;
            west.0[word] &= !(cells.0[word] & to_west);
            let to_east = (inner.0[word] & !WEST_EDGE) >> 1 | (past_east.0[word] & WEST_EDGE) << LAST;
            east.0[word] &= !(cells.0[word] & to_east);
        }
        for (y, here @ [a, b, c, d]) in inner.layers().iter().copied().enumerate() {
            let below = if y == 0 { self.past_y[LOW] } else { inner.layers()[y - 1] };
            let above = if y == LAST { self.past_y[HIGH] } else { inner.layers()[y + 1] };
            let words_before = [self.past_z[LOW][y], a, b, c];
            let words_after = [b, c, d, self.past_z[HIGH][y]];
            for (word, &cells) in cells.layers()[y].iter().enumerate() {
                // Each word moves by one row, and the next word fills the gap at its end.
                let to_north = here[word] << ROW_CELLS | words_before[word] >> LAST_ROW_SHIFT;
                let to_south = here[word] >> ROW_CELLS | words_after[word] << LAST_ROW_SHIFT;
                down.layers_mut()[y][word] &= !(cells & below[word]);
                up.layers_mut()[y][word] &= !(cells & above[word]);
                north.layers_mut()[y][word] &= !(cells & to_north);
                south.layers_mut()[y][word] &= !(cells & to_south);
            }
        }
    }

    /// The rows just north or south of the tile, by y.
    #[inline(always)]
    pub fn wall(&self, is_south: bool) -> [u16; ROW_CELLS] {
        let shift = if is_south { 0 } else { LAST_ROW_SHIFT };
        let mut rows = [0; ROW_CELLS];
        for (row, word) in rows.iter_mut().zip(&self.past_z[usize::from(is_south)]) {
            *row = (word >> shift) as u16;
        }
        rows
    }

    /// The rows of the tile's own z at `y`, which may be one past the tile.
    #[inline(always)]
    pub fn rows_at(&self, y: i32) -> &[u16; ROW_CELLS] {
        let y_layer: &YLayer = match y {
            0..TILE => &self.inner.layers()[y as usize],
            _ => &self.past_y[usize::from(y > 0)],
        };
        bytemuck::cast_ref(y_layer)
    }

    /// The rows at `y` of the neighbour to the west or east.
    #[inline(always)]
    pub fn rows_beside(&self, y: usize, is_east: bool) -> &[u16; ROW_CELLS] {
        bytemuck::cast_ref(&self.past_x[usize::from(is_east)].layers()[y])
    }

    /// Whether the cell past the west or east end of a row is set. None if the row is outside the tile.
    #[inline(always)]
    pub fn past_row_end(&self, y: i32, z: i32, is_east: bool) -> Option<bool> {
        // Both -1 and 16 have a bit that no coordinate inside has.
        let is_outside = (y | z) & !(TILE - 1) != 0;
        if is_outside {
            return None;
        }
        let row = self.past_x[usize::from(is_east)].rows()[(y * TILE + z) as usize];
        let touching_x = if is_east { 0 } else { LAST };
        Some(row >> touching_x & 1 == 1)
    }
}
