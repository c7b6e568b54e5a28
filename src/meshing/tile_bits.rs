//! Names for how a tile's cells lie in a [`CellMask`](crate::storage::CellMask).
//!
//! A *row* is the 16 cells along x at one y and z. A *word* holds four rows, and a *y-layer* four words.

use crate::{
    coords::{CELL_SHIFTS, LAST_IN_TILE, TILE_EDGE},
    storage::{LayerMask, WORD_CELLS},
};

/// The axes, as indices into a vector.
pub(super) const X: usize = 0;
pub(super) const Y: usize = 1;
pub(super) const Z: usize = 2;

/// Cells along each edge of a tile, and so in a row.
pub(super) const ROW_CELLS: usize = TILE_EDGE;
/// The highest coordinate within a tile.
pub(super) const LAST: usize = LAST_IN_TILE;
pub(super) const WORD_ROWS: usize = WORD_CELLS / ROW_CELLS;
/// The bit at which the last row of a word starts.
pub(super) const LAST_ROW_SHIFT: usize = WORD_CELLS - ROW_CELLS;
pub(super) const Y_LAYER_WORDS: usize = ROW_CELLS / WORD_ROWS;
pub(super) const TILE_WORDS: usize = ROW_CELLS * Y_LAYER_WORDS;

/// A bit for each cell at one height.
pub(super) type YLayer = LayerMask;

/// The index of the cell at `bit` of `word`.
#[inline(always)]
pub(super) fn cell_at_bit(word: usize, bit: usize) -> usize {
    (word * WORD_CELLS) | bit
}

/// How far apart the indices of neighbouring cells along `axis` are.
#[inline(always)]
pub(super) fn stride(axis: usize) -> usize {
    1 << CELL_SHIFTS[axis]
}
