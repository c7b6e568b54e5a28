//! The cells of a mask as a list, so that a loop over them needs no branch for each word.

use super::tile_bits::{TILE_WORDS, cell_at_bit};
use crate::{
    coords::TILE_CELLS,
    storage::{CellMask, WORD_CELLS, set_bits},
};

/// The cells of one byte of a mask. All are written whether they are set or not, which needs no branch.
const GROUP: usize = u8::BITS as usize;

/// For each byte, the places of its ones.
static PLACES: [[u16; GROUP]; 256] = {
    let mut table = [[0; GROUP]; 256];
    let mut byte = 0;
    while byte < table.len() {
        let (mut bits, mut count) = (byte, 0);
        while bits != 0 {
            table[byte][count] = bits.trailing_zeros() as u16;
            bits &= bits - 1;
            count += 1;
        }
        byte += 1;
    }
    table
};

pub(super) struct CellList {
    /// Room for every cell of a tile, and for the surplus of the last group.
    cells: [u16; TILE_CELLS + GROUP],
    /// For each word of the mask that has a cell, where its first one is in the list.
    word_starts: [u16; TILE_WORDS],
}

impl CellList {
    pub const EMPTY: Self = Self { cells: [0; TILE_CELLS + GROUP], word_starts: [0; TILE_WORDS] };

    /// The cells in some `words` of `mask`, lowest first.
    #[inline(always)]
    pub fn fill(&mut self, mask: &CellMask, words: u64) -> &[u16] {
        let mut len = 0;
        for word in set_bits(words) {
            self.word_starts[word] = len as u16;
            for (number, byte) in mask.0[word].to_le_bytes().into_iter().enumerate() {
                let first = cell_at_bit(word, number * GROUP) as u16;
                let places = PLACES[usize::from(byte)];
                // The remainder stands in for a bounds check.
                let group = &mut self.cells[len % TILE_CELLS..][..GROUP];
                group.iter_mut().zip(places).for_each(|(cell, place)| *cell = first | place);
                len += byte.count_ones() as usize;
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
            assert!(list.fill(&mask, mask.occupied_words()).iter().map(|&cell| usize::from(cell)).eq(mask.cells()));
            assert!(mask.cells().map(|cell| list.position(&mask, cell)).eq(0..mask.count()));
        }
    }
}
