//! Names for how a tile's cells lie in a [`CellMask`](crate::storage::CellMask).
//!
//! A *row* is the 16 cells along x at one y and z. A *word* holds four rows, and a *y-layer* four words.

/// The axes, as indices into a vector.
pub(super) const X: usize = 0;
pub(super) const Y: usize = 1;
pub(super) const Z: usize = 2;

/// Cells along each edge of a tile, and so in a row.
pub(super) const ROW_CELLS: usize = 16;
/// The highest coordinate within a tile.
pub(super) const LAST: usize = ROW_CELLS - 1;
pub(super) const WORD_ROWS: usize = 4;
pub(super) const WORD_CELLS: usize = WORD_ROWS * ROW_CELLS;
/// The bit at which the last row of a word starts.
pub(super) const LAST_ROW_SHIFT: usize = WORD_CELLS - ROW_CELLS;
pub(super) const Y_LAYER_WORDS: usize = 4;
pub(super) const TILE_ROWS: usize = ROW_CELLS * ROW_CELLS;
pub(super) const TILE_WORDS: usize = ROW_CELLS * Y_LAYER_WORDS;
/// Turns a count of cells into one of tiles, rounding down.
pub(super) const TILE_SHIFT: i32 = 4;

/// A bit for each cell at one height.
pub(super) type YLayer = [u64; Y_LAYER_WORDS];

/// The index of the cell at `bit` of `word`.
#[inline(always)]
pub(super) fn cell_at(word: usize, bit: usize) -> usize {
    (word * WORD_CELLS) | bit
}

/// How far apart the indices of neighbouring cells along `axis` are.
#[inline(always)]
pub(super) fn stride(axis: usize) -> usize {
    1 << crate::coords::CELL_SHIFTS[axis]
}
