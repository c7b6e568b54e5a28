//! Where a tile's block repeats from one cell to the next.

use super::{
    shifts::next_along,
    tile_bits::{LAST, ROW_CELLS, TILE_WORDS, Y_LAYER_WORDS, YLayer},
};
use crate::{
    simd::each,
    storage::{CellMask, EAST_EDGE},
};
use core::ops::Range;

/// Per axis, the cells that hold the same block as the next cell of the tile along it.
pub(super) struct Repeats([CellMask; 3]);

impl Repeats {
    /// As in a tile of one block: every cell but those at the far side, which have no next cell.
    pub const EVERYWHERE: Self = {
        let along_x = CellMask([!EAST_EDGE; TILE_WORDS]);
        let mut along_y = CellMask::FULL;
        let mut along_z = CellMask::FULL;
        let mut word = 0;
        while word < TILE_WORDS {
            if word / Y_LAYER_WORDS == LAST {
                along_y.0[word] = 0;
            }
            if word % Y_LAYER_WORDS == Y_LAYER_WORDS - 1 {
                along_z.0[word] = u64::MAX >> ROW_CELLS;
            }
            word += 1;
        }
        Self([along_x, along_y, along_z])
    };

    #[inline(always)]
    pub fn y_layer(&self, axis: usize, y: usize) -> YLayer {
        self.0[axis].layers()[y]
    }

    /// Replaces the y-layers at `heights` with those of the tile whose palette indices have these bit planes.
    #[inline(always)]
    pub fn read(&mut self, planes: &[CellMask], heights: Range<usize>) {
        for y in heights {
            // Two cells hold different blocks if their indices differ in any plane.
            let mut changes = [[0; Y_LAYER_WORDS]; 3];
            for plane in planes {
                for (axis, changes) in changes.iter_mut().enumerate() {
                    let here = plane.layers()[y];
                    let next = next_along(plane, y, axis);
                    *changes = each(|word| changes[word] | (here[word] ^ next[word]));
                }
            }
            for (axis, same) in self.0.iter_mut().enumerate() {
                same.layers_mut()[y] = each(|word| Self::EVERYWHERE.0[axis].layers()[y][word] & !changes[axis][word]);
            }
        }
    }
}
