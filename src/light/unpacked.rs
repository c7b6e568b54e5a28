//! Light unpacked to one byte a cell: the level in the low nibble, and the cost of entering the cell in the high.
//!
//! With both in one byte, a step of light into a neighbour takes one read.

use crate::storage::{LEVEL_BITS, LightRows, LightTile, MAX_LIGHT};

/// In place of a cost: the cell's shape must be looked up. Every real cost is at least 1.
pub(super) const SHAPED: u8 = 0;

const LEVEL_MASK: u8 = MAX_LIGHT;
/// The cells whose bytes fill one word.
const HALF_ROW: usize = 8;

const LOW_HALF_OF_EACH_32: u64 = 0x0000_ffff_0000_ffff;
const LOW_HALF_OF_EACH_16: u64 = 0x00ff_00ff_00ff_00ff;
const LOW_HALF_OF_EACH_8: u64 = 0x0f0f_0f0f_0f0f_0f0f;

/// A cell without light that takes `cost` to enter.
#[inline(always)]
pub(super) fn dark_cell(cost: u8) -> u8 {
    cost << LEVEL_BITS
}

#[inline(always)]
pub(super) fn cost_of(cell: u8) -> u8 {
    cell >> LEVEL_BITS
}

#[inline(always)]
pub(super) fn level_of(cell: u8) -> u8 {
    cell & LEVEL_MASK
}

#[inline(always)]
pub(super) fn with_level(cell: u8, level: u8) -> u8 {
    (cell & !LEVEL_MASK) | level
}

/// Gives the dark `cells` of one tile the levels of `light`.
#[inline(always)]
pub(super) fn unpack_levels(light: &LightTile, cells: &mut [u8]) {
    let (half_rows, _) = cells.as_chunks_mut::<HALF_ROW>();
    for (index, bytes) in half_rows.iter_mut().enumerate() {
        let first_x = index % 2 * HALF_ROW;
        let nibbles = (light.row(index / 2) >> (first_x * LEVEL_BITS)) as u32;
        *bytes = (u64::from_le_bytes(*bytes) | widen(nibbles)).to_le_bytes();
    }
}

/// The levels of one tile's `cells`.
#[inline(always)]
pub(super) fn pack_levels(cells: &[u8]) -> LightRows {
    let (half_rows, _) = cells.as_chunks::<HALF_ROW>();
    let nibbles = |index: usize| u64::from(narrow(u64::from_le_bytes(half_rows[index])));
    core::array::from_fn(|row| nibbles(row * 2) | (nibbles(row * 2 + 1) << (HALF_ROW * LEVEL_BITS)))
}

/// Moves eight nibbles into the low halves of eight bytes, by splitting every group in two, three times.
fn widen(nibbles: u32) -> u64 {
    let mut word = u64::from(nibbles);
    word = (word | (word << 16)) & LOW_HALF_OF_EACH_32;
    word = (word | (word << 8)) & LOW_HALF_OF_EACH_16;
    (word | (word << 4)) & LOW_HALF_OF_EACH_8
}

/// The inverse of [`widen`], ignoring the high halves.
fn narrow(mut word: u64) -> u32 {
    word &= LOW_HALF_OF_EACH_8;
    word = (word | (word >> 4)) & LOW_HALF_OF_EACH_16;
    word = (word | (word >> 8)) & LOW_HALF_OF_EACH_32;
    (word | (word >> 16)) as u32
}
