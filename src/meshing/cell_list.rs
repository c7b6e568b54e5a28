//! The cells of a mask as a list, so that a loop over them needs no branch for each word.

use super::tile_bits::{TILE_WORDS, cell_at_bit};
use crate::{
    coords::TILE_CELLS,
    storage::{CellMask, WORD_CELLS, set_bits},
};

/// Cells are written this many at a time, whether a word has so many or not. Most words then take one round,
/// and the processor can foresee the loop's end.
const GROUP: usize = 8;

pub(super) struct CellList {
    /// Room for every cell of a tile, and for the surplus of the last group.
    cells: [u16; TILE_CELLS + GROUP],
    /// For each word of the mask that has a cell, where its first one is in the list.
    word_starts: [u16; TILE_WORDS],
}

impl CellList {
    pub const EMPTY: Self = Self { cells: [0; TILE_CELLS + GROUP], word_starts: [0; TILE_WORDS] };

    /// The cells of `mask`, lowest first.
    #[inline(always)]
    pub fn fill(&mut self, mask: &CellMask) -> &[u16] {
        let mut len = 0;
        for word in set_bits(mask.occupied_words()) {
            let mut bits = mask.0[word];
            let mut next = len;
            self.word_starts[word] = len as u16;
            len += bits.count_ones() as usize;
            while next < len {
                // The remainder stands in for a bounds check.
                for cell in &mut self.cells[next % TILE_CELLS..][..GROUP] {
                    *cell = cell_at_bit(word, bits.trailing_zeros() as usize) as u16;
                    // Clears the lowest one.
                    bits &= bits.wrapping_sub(1);
                }
                next += GROUP;
            }
        }
        &self.cells[..len]
    }

    /// Where `cell` is in the list. It must be in `mask`, which the list was filled from.
    #[inline(always)]
    pub fn position(&self, mask: &CellMask, cell: usize) -> usize {
        let word = cell / WORD_CELLS % TILE_WORDS;
        let earlier = mask.0[word] & !(u64::MAX << (cell % WORD_CELLS));
        usize::from(self.word_starts[word]) + earlier.count_ones() as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_hold_the_cells_of_their_masks() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut list = CellList::EMPTY;
        for share in [1.0, 0.99, 0.5, 0.1, 0.01, 0.0] {
            let mut mask = CellMask::EMPTY;
            (0..TILE_CELLS).for_each(|cell| mask.set(cell, rng.f32() < share));
            assert!(list.fill(&mask).iter().map(|&cell| usize::from(cell)).eq(mask.cells()));
            assert!(mask.cells().map(|cell| list.position(&mask, cell)).eq(0..mask.count()));
        }
    }
}
