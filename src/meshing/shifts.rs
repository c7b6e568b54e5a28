//! Moves the bits of a y-layer by one cell.

use super::tile_bits::{LAST, LAST_ROW_SHIFT, ROW_CELLS, X, Y, YLayer, Z};
use crate::{simd::each, storage::CellMask};

/// For each cell, the bit of the next cell along x or z. It means nothing at the tile's far side.
#[inline(always)]
pub(super) fn next_in_y_layer(here @ [_, b, c, d]: YLayer, axis: usize) -> YLayer {
    match axis {
        X => each(|word| here[word] >> 1),
        _ => each(|word| here[word] >> ROW_CELLS | [b, c, d, 0][word] << LAST_ROW_SHIFT),
    }
}

/// [`next_in_y_layer`] along any axis.
#[inline(always)]
pub(super) fn next_along(mask: &CellMask, y: usize, axis: usize) -> YLayer {
    match axis {
        Y => mask.layers()[(y + 1) % ROW_CELLS],
        // Reading one row further on costs less than shifts from word to word. The last y-layer has no row after it.
        Z if y < LAST => {
            let rows: &[u16; ROW_CELLS] = mask.rows()[y * ROW_CELLS + 1..].first_chunk().expect("a y-layer follows");
            bytemuck::cast(*rows)
        }
        _ => next_in_y_layer(mask.layers()[y], axis),
    }
}

/// For each cell, the bit of the previous cell along x or z. No bit may be set at the tile's far side.
#[inline(always)]
pub(super) fn previous_in_y_layer(here @ [a, b, c, _]: YLayer, axis: usize) -> YLayer {
    match axis {
        X => each(|word| here[word] << 1),
        _ => each(|word| here[word] << ROW_CELLS | [0, a, b, c][word] >> LAST_ROW_SHIFT),
    }
}
