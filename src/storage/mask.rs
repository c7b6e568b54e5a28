use crate::coords::{BlockBox, Face, TilePos};
use bevy::math::IVec3;
use bytemuck::{Pod, Zeroable};
use core::ops::{BitAnd, BitOr, Not, Range};

const _: () = assert!(cfg!(target_endian = "little"), "masks are read both as rows and as words");

/// One bit for each cell of a tile. Row `y * 16 + z` holds x in its bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct CellMask(pub [u64; 64]);

/// The cells of a word at x = 0.
pub(crate) const WEST_EDGE: u64 = 0x0001_0001_0001_0001;
/// The cells of a word at x = 15.
pub(crate) const EAST_EDGE: u64 = WEST_EDGE << 15;

/// The positions of the ones in `word`, lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The layers from the lowest to the highest of [`CellMask::occupied_words`].
#[inline(always)]
pub(crate) fn layers_of(words: u64) -> Range<usize> {
    words.trailing_zeros() as usize / 4..16 - words.leading_zeros() as usize / 4
}

impl CellMask {
    pub const EMPTY: Self = Self([0; 64]);
    pub const FULL: Self = Self([u64::MAX; 64]);

    /// The cells of `tile` that are inside `area`.
    pub fn of_box(tile: TilePos, area: BlockBox) -> Self {
        let origin = tile.origin().as_ivec3();
        area.intersection(BlockBox::of_tile(tile))
            .map_or(Self::EMPTY, |part| Self::between(part.min().as_ivec3() - origin, part.max().as_ivec3() - origin))
    }

    /// The cells that touch the neighbouring tile at `offset`, by a face, an edge or a corner.
    pub fn bordering(offset: IVec3) -> Self {
        Self::between(offset.max(IVec3::ZERO) * 15, 15 + offset.min(IVec3::ZERO) * 15)
    }

    pub fn side(face: Face) -> Self {
        Self::bordering(face.normal())
    }

    fn between(min: IVec3, max: IVec3) -> Self {
        let mut mask = Self::EMPTY;
        let row = (u16::MAX >> (15 - max.x)) & (u16::MAX << min.x);
        for y in min.y..=max.y {
            mask.rows_mut()[(y * 16 + min.z) as usize..=(y * 16 + max.z) as usize].fill(row);
        }
        mask
    }

    #[inline(always)]
    pub fn rows(&self) -> &[u16; 256] {
        bytemuck::cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [u16; 256] {
        bytemuck::cast_mut(&mut self.0)
    }

    /// The sixteen horizontal layers, bottom first.
    #[inline(always)]
    pub fn layers(&self) -> &[[u64; 4]; 16] {
        bytemuck::cast_ref(&self.0)
    }

    #[inline(always)]
    pub fn layers_mut(&mut self) -> &mut [[u64; 4]; 16] {
        bytemuck::cast_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> bool {
        self.0[cell >> 6 & 63] >> (cell & 63) & 1 == 1
    }

    #[inline(always)]
    pub fn set(&mut self, cell: usize, value: bool) {
        let word = &mut self.0[cell >> 6 & 63];
        *word = *word & !(1 << (cell & 63)) | u64::from(value) << (cell & 63);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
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
        (0..64).fold(0, |words, word| words | u64::from(self.0[word] & other.0[word] != 0) << word)
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The cells that are set, lowest first.
    #[inline(always)]
    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| set_bits(word).map(move |bit| index << 6 | bit))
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
