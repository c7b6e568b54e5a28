//! Finds cells by their block, a word of cells at a time.

use super::{BlockTile, Entry, Packed};
use crate::{
    block::Block,
    coords::{TILE_CELLS, TILE_EDGE},
    storage::{CellMask, EMPTY_LAYER, LayerMask, broadcast, planes::LOW_PLANES, set_bits},
};

/// The palette entries whose test results fit in one word. Any after them are tested one by one.
const HEAD_ENTRIES: usize = u64::BITS as usize;
/// Enough for a different block in every cell, and a free entry.
const MOST_PLANES: usize = TILE_CELLS.ilog2() as usize + 1;

impl BlockTile {
    /// The cells whose block passes `test`.
    #[inline(always)]
    pub fn select(&self, test: impl Fn(Block) -> bool) -> CellMask {
        CellMask(self.select_words(test, |plane, word| plane.0[word]))
    }

    /// [`Self::select`] for only the `N` words that `word_of` makes of each plane.
    #[inline(always)]
    pub fn select_words<const N: usize>(
        &self,
        test: impl Fn(Block) -> bool,
        word_of: impl Fn(&CellMask, usize) -> u64,
    ) -> [u64; N] {
        let Packed { palette, planes } = match self {
            Self::Uniform(block) => return [broadcast(test(*block)); N],
            Self::Packed(packed) => &**packed,
        };
        select_by_planes(palette, planes, &CellMask::EMPTY, test, word_of)
    }

    /// `slice(&self.select(test))`, where `slice` only moves bits. Slicing the planes first leaves few words to test.
    #[inline(always)]
    pub fn select_in_slice(&self, test: impl Fn(Block) -> bool, slice: impl Fn(&CellMask) -> LayerMask) -> LayerMask {
        let Packed { palette, planes } = match self {
            Self::Uniform(block) => return [broadcast(test(*block)); 4],
            Self::Packed(packed) => &**packed,
        };
        let mut slices = [EMPTY_LAYER; MOST_PLANES];
        for (sliced, plane) in slices.iter_mut().zip(planes) {
            *sliced = slice(plane);
        }
        select_by_planes(palette, &slices[..planes.len()], &EMPTY_LAYER, test, |sliced, word| sliced[word])
    }

    /// The cells at which two tiles hold different blocks.
    pub fn difference(&self, other: &Self) -> CellMask {
        match (self, other) {
            (Self::Uniform(block), tile) | (tile, Self::Uniform(block)) => tile.select(|other| other != *block),
            _ if self.is_shared_with(other) => CellMask::EMPTY,
            _ => {
                // The two palettes need not agree, so the planes cannot be compared.
                let ours = self.to_dense();
                let theirs = other.to_dense();
                let row_pairs = ours.chunks_exact(TILE_EDGE).zip(theirs.chunks_exact(TILE_EDGE));
                let mut mask = CellMask::EMPTY;
                for (row, (ours, theirs)) in mask.rows_mut().iter_mut().zip(row_pairs) {
                    *row = (0..TILE_EDGE).fold(0, |row, x| row | (u16::from(ours[x] != theirs[x]) << x));
                }
                mask
            }
        }
    }
}

/// The `N` words of cells whose entry passes `test`. `empty` stands in for the low planes that a short palette lacks.
#[inline(always)]
fn select_by_planes<Plane, const N: usize>(
    palette: &[Entry],
    planes: &[Plane],
    empty: &Plane,
    test: impl Fn(Block) -> bool,
    word_of: impl Fn(&Plane, usize) -> u64,
) -> [u64; N] {
    let (head, tail) = palette.split_at(palette.len().min(HEAD_ENTRIES));
    let passing = head.iter().rev().fold(0, |passing, entry| (passing << 1) | u64::from(test(entry.block)));
    // Each entry costs a pass over the words. So when most pass, start from every cell and remove those that fail.
    let is_inverted = tail.is_empty() && passing.count_ones() as usize * 2 > head.len();
    let toggled_in_head = if is_inverted {
        let whole_head = u64::MAX >> (HEAD_ENTRIES - head.len());
        passing ^ whole_head
    } else {
        passing
    };
    let toggled_in_tail = (HEAD_ENTRIES..palette.len()).filter(|&index| test(palette[index].block));

    let mut found = [broadcast(is_inverted); N];
    let plane = |bit: usize| planes.get(bit).unwrap_or(empty);
    let [plane_0, plane_1, plane_2, plane_3] = [plane(0), plane(1), plane(2), plane(3)];
    let high = planes.get(LOW_PLANES..).unwrap_or_default();
    for index in set_bits(toggled_in_head).chain(toggled_in_tail) {
        // XOR with this turns a plane into the cells that agree with `index` on that bit.
        let flip = |bit: usize| broadcast((index >> bit) & 1 == 0);
        let low_matches = |word: usize| {
            (word_of(plane_0, word) ^ flip(0))
                & (word_of(plane_1, word) ^ flip(1))
                & (word_of(plane_2, word) ^ flip(2))
                & (word_of(plane_3, word) ^ flip(3))
        };
        if high.is_empty() {
            found.iter_mut().enumerate().for_each(|(word, found)| *found ^= low_matches(word));
            continue;
        }
        if let [fifth] = high {
            let matches = |word: usize| low_matches(word) & (word_of(fifth, word) ^ flip(LOW_PLANES));
            found.iter_mut().enumerate().for_each(|(word, found)| *found ^= matches(word));
            continue;
        }
        let mut high_matches = [u64::MAX; N];
        for (bit, plane) in (LOW_PLANES..).zip(high) {
            high_matches.iter_mut().enumerate().for_each(|(word, cells)| *cells &= word_of(plane, word) ^ flip(bit));
        }
        found.iter_mut().enumerate().for_each(|(word, found)| *found ^= low_matches(word) & high_matches[word]);
    }
    found
}
