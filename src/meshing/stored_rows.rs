//! Turns stored light into the samples that shading adds up.

use super::{
    face_shade::{WHITE, channels_of},
    neighborhood::Neighborhood,
    shade::{LEVEL_BITS, LEVEL_MASK},
    tile_bits::ROW_CELLS,
};
use crate::coords::{cell_index, cell_y, cell_z};
use bevy::math::IVec3;

/// A sample has three fields, each wide enough for a sum of four: the two channels of a pair, and a count.
pub(super) const BLOCK_SHIFT: usize = 6;
pub(super) const COUNT_SHIFT: usize = 12;
pub(super) const FIELD_MASK: usize = (1 << BLOCK_SHIFT) - 1;
/// The count of one open cell.
const OPEN: u16 = 1 << COUNT_SHIFT;
/// The bytes of one channel of a row's stored light.
const ROW_BYTES: usize = ROW_CELLS / 2;

/// One channel of sixteen rows.
type Rows = [[u8; ROW_BYTES]; ROW_CELLS];

const DARK: &Rows = &[[0; ROW_BYTES]; ROW_CELLS];

/// The samples of sixteen rows, two cells to an item.
pub(super) struct Sheet<const PAIRS: usize>([[u32; PAIRS]; ROW_CELLS * ROW_BYTES]);

impl<const PAIRS: usize> Sheet<PAIRS> {
    pub const EMPTY: Self = Self([[0; PAIRS]; ROW_CELLS * ROW_BYTES]);

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[[u16; PAIRS]] {
        bytemuck::cast_slice::<u32, u16>(self.0[row * ROW_BYTES..][..ROW_BYTES].as_flattened()).as_chunks().0
    }
}

/// The rows of a tile at one z, by y, for each pair of channels.
pub(super) struct Wall<const PAIRS: usize>([[Rows; 2]; PAIRS]);

impl<const PAIRS: usize> Wall<PAIRS> {
    /// The wall that holds the cell `at`.
    #[inline(always)]
    pub fn new(neighborhood: &Neighborhood, at: IVec3) -> Self {
        let light = &neighborhood.tile_of(at).light;
        let z = cell_z(cell_index(at));
        let mut pairs = [[*DARK; 2]; PAIRS];
        for (pair, walls) in pairs.iter_mut().enumerate() {
            for (wall, channel) in walls.iter_mut().zip(channels_of::<PAIRS>(pair)) {
                let nibbles = light[channel].nibbles();
                for (y, row) in wall.iter_mut().enumerate() {
                    *row = nibbles.layer(y).as_chunks::<ROW_BYTES>().0[z];
                }
            }
        }
        Self(pairs)
    }

    #[inline(always)]
    pub fn rows(&self) -> StoredRows<'_, PAIRS> {
        StoredRows(self.0.each_ref().map(|[low, high]| [low, high]))
    }
}

/// One y-layer of a tile or one [`Wall`], for each pair of channels.
pub(super) struct StoredRows<'a, const PAIRS: usize>([[&'a Rows; 2]; PAIRS]);

impl<'a, const PAIRS: usize> StoredRows<'a, PAIRS> {
    /// The layer that holds the cell `at`.
    #[inline(always)]
    pub fn new(neighborhood: &Neighborhood<'a>, at: IVec3) -> Self {
        let light = &neighborhood.tile_of(at).light;
        let y = cell_y(cell_index(at));
        let mut pairs = [[DARK; 2]; PAIRS];
        for (pair, [low, high]) in pairs.iter_mut().enumerate() {
            let channels = channels_of::<PAIRS>(pair);
            *low = bytemuck::cast_ref(light[channels[0]].nibbles().layer(y));
            *high = bytemuck::cast_ref(light[channels[1]].nibbles().layer(y));
        }
        Self(pairs)
    }

    /// The samples of all its cells. `opaque` has a bit for each.
    ///
    /// The loop is long and flat, which is what gets it vectors. A row at a time, the compiler takes it apart.
    #[inline(always)]
    pub fn unpack(&self, opaque: &[u16; ROW_CELLS], out: &mut Sheet<PAIRS>) {
        let mut open = [0_u64; ROW_CELLS];
        for (nibbles, &opaque_cells) in open.iter_mut().zip(opaque) {
            *nibbles = bits_as_nibbles(!opaque_cells);
        }
        let open: &[u8; ROW_CELLS * ROW_BYTES] = bytemuck::cast_ref(&open);
        for (byte, words) in out.0.iter_mut().enumerate() {
            let levels = |pair: usize, channel: usize| u32::from(self.0[pair][channel].as_flattened()[byte]);
            let open = u32::from(open[byte]);
            // A byte holds two cells. They share a word in white light, and in colour each has its own.
            if PAIRS == WHITE {
                let cells = |byte: u32| byte | byte << (u16::BITS - LEVEL_BITS);
                words[0] = two_samples(cells(levels(0, 0)), cells(levels(0, 1)), cells(open));
            } else {
                let pairs = |channel: usize| levels(0, channel) | levels(PAIRS - 1, channel) << u16::BITS;
                let (low, high, open) = (pairs(0), pairs(1), open | open << u16::BITS);
                words[0] = two_samples(low, high, open);
                words[PAIRS - 1] = two_samples(low >> LEVEL_BITS, high >> LEVEL_BITS, open >> LEVEL_BITS);
            }
        }
    }

    #[inline(always)]
    pub fn cell(&self, x: usize, z: usize, is_open: bool) -> [u16; PAIRS] {
        let level = |rows: &Rows| u16::from(rows[z][x / 2] >> (x % 2 * LEVEL_BITS as usize) & LEVEL_MASK);
        let mut samples = [0; PAIRS];
        for (sample, &[low, high]) in samples.iter_mut().zip(&self.0) {
            // A product, where a branch would often be mispredicted.
            *sample = (level(low) | (level(high) << BLOCK_SHIFT) | OPEN) * u16::from(is_open);
        }
        samples
    }
}

/// A sample in each half of a word, from the lowest nibble of that half in each argument. `open` has 15 or 0 there.
#[inline(always)]
fn two_samples(low: u32, high: u32, open: u32) -> u32 {
    const BOTH_HALVES: u32 = 0x0001_0001;
    let kept = open & (u32::from(LEVEL_MASK) * BOTH_HALVES);
    (low & kept) | (high & kept) << BLOCK_SHIFT | (open & BOTH_HALVES) << COUNT_SHIFT
}

/// Makes a nibble of ones of each bit that is set.
#[inline(always)]
fn bits_as_nibbles(bits: u16) -> u64 {
    let mut word = u64::from(bits);
    // Each step splits every group of bits in two.
    for (gap, groups) in [
        (24, 0x0000_00ff_0000_00ff),
        (12, 0x000f_000f_000f_000f),
        (6, 0x0303_0303_0303_0303),
        (3, 0x1111_1111_1111_1111),
    ] {
        word = (word | word << gap) & groups;
    }
    word * u64::from(LEVEL_MASK)
}
