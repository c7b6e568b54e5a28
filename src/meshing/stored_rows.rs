//! Turns stored light into the samples that shading adds up.

use super::{
    face_shade::channels_of,
    neighborhood::Neighborhood,
    shade::{LEVEL_BITS, LEVEL_MASK},
    tile_bits::ROW_CELLS,
};
use crate::coords::{cell_index, cell_y};
use bevy::math::IVec3;

/// A sample has three fields, each wide enough for a sum of four: the two channels of a pair, and a count.
pub(super) const BLOCK_SHIFT: usize = 6;
pub(super) const COUNT_SHIFT: usize = 12;
pub(super) const FIELD_MASK: usize = (1 << BLOCK_SHIFT) - 1;
/// The count of one open cell.
const OPEN: u16 = 1 << COUNT_SHIFT;
/// The bytes of one channel of a row's stored light.
const ROW_BYTES: usize = ROW_CELLS / 2;

/// One channel of a y-layer, by z.
type Rows = [[u8; ROW_BYTES]; ROW_CELLS];

/// One y-layer of a tile, for each pair of channels.
pub(super) struct StoredRows<'a, const PAIRS: usize>([[&'a Rows; 2]; PAIRS]);

impl<'a, const PAIRS: usize> StoredRows<'a, PAIRS> {
    /// The layer that holds the cell `at`.
    #[inline(always)]
    pub fn new(neighborhood: &Neighborhood<'a>, at: IVec3) -> Self {
        const DARK: &Rows = &[[0; ROW_BYTES]; ROW_CELLS];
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

    #[inline(always)]
    pub fn row(&self, z: usize, opaque_cells: u16) -> [[u16; PAIRS]; ROW_CELLS] {
        let mut cells = [[0; PAIRS]; ROW_CELLS];
        for (pair, [low, high]) in self.0.iter().enumerate() {
            let samples = row_samples(low[z], high[z], opaque_cells);
            for (cell, &sample) in cells.iter_mut().zip(&samples) {
                cell[pair] = sample;
            }
        }
        cells
    }

    #[inline(always)]
    pub fn cell(&self, x: usize, z: usize, is_open: bool) -> [u16; PAIRS] {
        let level = |rows: &Rows| {
            let shifted = u64::from_le_bytes(rows[z]) >> (x * LEVEL_BITS as usize);
            u16::from(shifted as u8 & LEVEL_MASK)
        };
        let mut samples = [0; PAIRS];
        for (sample, &[low, high]) in samples.iter_mut().zip(&self.0) {
            // A product, where a branch would often be mispredicted.
            *sample = (level(low) | (level(high) << BLOCK_SHIFT) | OPEN) * u16::from(is_open);
        }
        samples
    }
}

/// The samples of one pair in a row. Both loops become a few vector instructions.
#[inline(always)]
fn row_samples(low: [u8; ROW_BYTES], high: [u8; ROW_BYTES], opaque_cells: u16) -> [u16; ROW_CELLS] {
    const LOW_NIBBLE_OF_EACH_HALF: u32 = 0x000f_000f;
    // A byte holds two cells. Its high nibble moves to the upper half of a word, and its low one stays.
    let spread = |byte: u8| (u32::from(byte) | u32::from(byte) << (u16::BITS - LEVEL_BITS)) & LOW_NIBBLE_OF_EACH_HALF;
    let mut pairs = [0_u32; ROW_BYTES];
    for (index, pair) in pairs.iter_mut().enumerate() {
        *pair = spread(low[index]) | spread(high[index]) << BLOCK_SHIFT;
    }
    let mut samples: [u16; ROW_CELLS] = bytemuck::cast(pairs);
    for (x, sample) in samples.iter_mut().enumerate() {
        *sample = if opaque_cells & 1 << x == 0 { *sample | OPEN } else { 0 };
    }
    samples
}
