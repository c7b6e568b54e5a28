//! Sets of cells, as one bit for each.

use crate::coords::{BlockBox, Face, LAYER_CELLS, TILE, TILE_CELLS, TILE_EDGE, TILE_ROWS, TilePos};
use bevy::math::IVec3;
use bytemuck::{Pod, Zeroable};
use core::ops::{BitAnd, BitOr, Not, Range};

const _: () = assert!(cfg!(target_endian = "little"), "masks are read both as rows and as words");

/// Cells in one word of a mask: four rows, side by side along z.
pub(crate) const WORD_CELLS: usize = u64::BITS as usize;
const LAYER_WORDS: usize = LAYER_CELLS / WORD_CELLS;
const TILE_WORDS: usize = TILE_CELLS / WORD_CELLS;

/// One bit for each cell of a tile. Row `y * 16 + z` holds x in its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct CellMask(pub [u64; TILE_WORDS]);

/// One bit for each cell of a layer, or for each shaft.
pub(crate) type LayerMask = [u64; LAYER_WORDS];

pub(crate) const EMPTY_LAYER: LayerMask = [0; LAYER_WORDS];
pub(crate) const FULL_LAYER: LayerMask = [u64::MAX; LAYER_WORDS];

/// The cells of a word at x = 0.
pub(crate) const WEST_EDGE: u64 = 0x0001_0001_0001_0001;
/// The cells of a word at x = 15.
pub(crate) const EAST_EDGE: u64 = WEST_EDGE << (TILE - 1);

/// A word of ones or a word of zeros, made without a branch.
#[inline(always)]
pub(crate) fn broadcast(bit: bool) -> u64 {
    0_u64.wrapping_sub(bit.into())
}

/// The positions of the ones in `word`, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        // Clears the lowest one.
        word &= word.wrapping_sub(1);
        lowest
    })
}

/// The layers from the lowest to the highest of [`CellMask::occupied_words`].
#[inline(always)]
pub(crate) fn layers_of(words: u64) -> Range<usize> {
    let empty_below = words.trailing_zeros() as usize / LAYER_WORDS;
    let empty_above = words.leading_zeros() as usize / LAYER_WORDS;
    empty_below..TILE_EDGE - empty_above
}

/// The word that holds a cell. The remainder spares a bounds check.
#[inline(always)]
fn word_of(cell: usize) -> usize {
    cell / WORD_CELLS % TILE_WORDS
}

impl CellMask {
    pub const EMPTY: Self = Self([0; TILE_WORDS]);
    pub const FULL: Self = Self([u64::MAX; TILE_WORDS]);

    /// The cells of `tile` that are inside `area`.
    pub fn of_box(tile: TilePos, area: BlockBox) -> Self {
        let origin = tile.origin().as_ivec3();
        match area.intersection(BlockBox::of_tile(tile)) {
            Some(part) => Self::between(part.min().as_ivec3() - origin, part.max().as_ivec3() - origin),
            None => Self::EMPTY,
        }
    }

    /// The cells that touch the neighbouring tile at `offset`, by a face, an edge or a corner.
    pub fn bordering(offset: IVec3) -> Self {
        let last = TILE - 1;
        // Along each axis, an offset of -1 keeps the first cell, 1 keeps the last, and 0 keeps them all.
        let min = offset.max(IVec3::ZERO) * last;
        let max = last + offset.min(IVec3::ZERO) * last;
        Self::between(min, max)
    }

    pub fn side(face: Face) -> Self {
        Self::bordering(face.normal())
    }

    /// The box of cells that includes both corners.
    fn between(min: IVec3, max: IVec3) -> Self {
        let from_min_x = u16::MAX << min.x;
        let up_to_max_x = u16::MAX >> (TILE - 1 - max.x);
        let mut mask = Self::EMPTY;
        for y in min.y..=max.y {
            let first_row = (y * TILE + min.z) as usize;
            let last_row = (y * TILE + max.z) as usize;
            mask.rows_mut()[first_row..=last_row].fill(from_min_x & up_to_max_x);
        }
        mask
    }

    #[inline(always)]
    pub fn rows(&self) -> &[u16; TILE_ROWS] {
        bytemuck::cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [u16; TILE_ROWS] {
        bytemuck::cast_mut(&mut self.0)
    }

    /// The sixteen horizontal layers, bottom first.
    #[inline(always)]
    pub fn layers(&self) -> &[LayerMask; TILE_EDGE] {
        bytemuck::cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn layers_mut(&mut self) -> &mut [LayerMask; TILE_EDGE] {
        bytemuck::cast_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> bool {
        let bit = cell % WORD_CELLS;
        (self.0[word_of(cell)] >> bit) & 1 == 1
    }

    #[inline(always)]
    pub fn set(&mut self, cell: usize, value: bool) {
        let bit = cell % WORD_CELLS;
        let word = &mut self.0[word_of(cell)];
        *word = (*word & !(1 << bit)) | (u64::from(value) << bit);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        // Without an early exit, the loop becomes vector instructions.
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// A bit for each word that has a cell set.
    #[inline(always)]
    pub fn occupied_words(&self) -> u64 {
        self.words_shared_with(&Self::FULL)
    }

    /// A bit for each word in which both have the same cell set.
    #[inline(always)]
    pub fn words_shared_with(&self, other: &Self) -> u64 {
        (0..TILE_WORDS).fold(0, |words, word| {
            let is_shared = self.0[word] & other.0[word] != 0;
            words | (u64::from(is_shared) << word)
        })
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The cells that are set, lowest first.
    #[inline(always)]
    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| set_bits(word).map(move |bit| (index * WORD_CELLS) | bit))
    }
}

impl BitAnd for CellMask {
    type Output = Self;

    #[inline(always)]
    fn bitand(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(a, b)| *a &= b);
        self
    }
}

impl BitOr for CellMask {
    type Output = Self;

    #[inline(always)]
    fn bitor(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(a, b)| *a |= b);
        self
    }
}

impl Not for CellMask {
    type Output = Self;

    #[inline(always)]
    fn not(mut self) -> Self {
        self.0.iter_mut().for_each(|word| *word = !*word);
        self
    }
}
