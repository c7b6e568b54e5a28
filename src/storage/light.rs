use super::{
    CellMask,
    light_layers::{LightLayers, Nibbles},
};
use crate::coords::{TILE_EDGE, TILE_ROWS, cell_x, row_of};
use bevy::prelude::*;
use std::sync::Arc;

/// The brightest light level. The darkest is 0.
pub(crate) const MAX_LIGHT: u8 = 15;
/// How many light levels there are.
pub(crate) const LIGHT_LEVELS: usize = MAX_LIGHT as usize + 1;
/// A level is stored in one nibble.
pub(crate) const LEVEL_BITS: usize = 4;

/// The light in one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(opaque, Debug, PartialEq, Default)]
pub struct Light {
    sky: u8,
    rgb: [u8; 3],
}

impl Light {
    /// With white block light. Levels above 15 count as 15.
    #[inline]
    pub fn new(sky: u8, block: u8) -> Self {
        Self::colored(sky, [block; 3])
    }

    /// With a level for each colour of block light. Levels above 15 count as 15.
    #[inline]
    pub fn colored(sky: u8, [red, green, blue]: [u8; 3]) -> Self {
        Self { sky: sky.min(MAX_LIGHT), rgb: [red.min(MAX_LIGHT), green.min(MAX_LIGHT), blue.min(MAX_LIGHT)] }
    }

    /// How much of the sky reaches the cell, from 0 to 15, whatever the time of day.
    pub fn sky(self) -> u8 {
        self.sky
    }

    /// The light from torches, lava and the like, from 0 to 15. It is the brightest of the three colours.
    #[inline]
    pub fn block(self) -> u8 {
        self.red().max(self.green()).max(self.blue())
    }

    /// The red, green and blue block light, each from 0 to 15.
    pub fn rgb(self) -> [u8; 3] {
        self.rgb
    }

    /// The red block light, from 0 to 15.
    pub fn red(self) -> u8 {
        self.rgb[0]
    }

    /// The green block light, from 0 to 15.
    pub fn green(self) -> u8 {
        self.rgb[1]
    }

    /// The blue block light, from 0 to 15.
    pub fn blue(self) -> u8 {
        self.rgb[2]
    }
}

/// Row `y * 16 + z` holds sixteen 4-bit levels, x = 0 lowest.
pub(crate) type LightRows = [u64; TILE_ROWS];

/// One channel of light for a tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LightTile {
    Uniform(u8),
    Varied(Arc<LightLayers>),
}

/// A row that has `level` in every cell.
#[inline(always)]
pub(super) const fn uniform_row(level: u8) -> u64 {
    const ONE_IN_EACH_NIBBLE: u64 = 0x1111_1111_1111_1111;
    level as u64 * ONE_IN_EACH_NIBBLE
}

#[inline(always)]
fn level_in_row(row: u64, x: usize) -> u8 {
    ((row >> (x * LEVEL_BITS)) & u64::from(MAX_LIGHT)) as u8
}

/// The brighter of two rows at each even x, and zero at each odd x.
#[inline(always)]
fn brighter_at_even_x(a: u64, b: u64) -> u64 {
    const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    const GUARD_BITS: u64 = 0x1010_1010_1010_1010;
    let a = a & LOW_NIBBLES;
    let b = b & LOW_NIBBLES;
    // A byte keeps its guard bit after the subtraction exactly when a >= b.
    let guards_left = ((a | GUARD_BITS) - b) & GUARD_BITS;
    let a_wins = (guards_left >> LEVEL_BITS) * u64::from(MAX_LIGHT);
    (a & a_wins) | (b & !a_wins)
}

/// A bit for each cell of a row whose level is not zero.
#[inline(always)]
pub(crate) fn nonzero_levels(row: u64) -> u16 {
    let in_pairs = row | row >> 2;
    let mut bits = (in_pairs | in_pairs >> 1) & uniform_row(1);
    // Each step closes the gaps between two neighbouring groups of bits.
    for (gap, groups) in
        [(3, 0x0303_0303_0303_0303), (6, 0x000f_000f_000f_000f), (12, 0x0000_00ff_0000_00ff), (24, 0xffff)]
    {
        bits = (bits | bits >> gap) & groups;
    }
    bits as u16
}

impl Default for LightTile {
    fn default() -> Self {
        Self::Uniform(0)
    }
}

impl LightTile {
    #[inline(always)]
    pub fn from_rows(rows: &LightRows) -> Self {
        let first = level_in_row(rows[0], 0);
        if rows.iter().all(|&row| row == uniform_row(first)) {
            Self::Uniform(first)
        } else {
            Self::Varied(Arc::new(LightLayers::new(rows)))
        }
    }

    #[inline(always)]
    pub fn to_rows(&self) -> LightRows {
        let nibbles = self.nibbles();
        bytemuck::cast(core::array::from_fn::<_, TILE_EDGE, _>(|y| *nibbles.rows_at(y)))
    }

    /// Two cells to a byte, the even one in the low half.
    #[inline(always)]
    pub fn nibbles(&self) -> Nibbles<'_> {
        match self {
            Self::Uniform(level) => Nibbles::uniform(*level),
            Self::Varied(layers) => layers.nibbles(),
        }
    }

    #[inline]
    pub fn row(&self, row: usize) -> u64 {
        match self {
            Self::Uniform(level) => uniform_row(*level),
            Self::Varied(layers) => layers.row(row),
        }
    }

    #[inline]
    pub fn get(&self, cell: usize) -> u8 {
        level_in_row(self.row(row_of(cell)), cell_x(cell))
    }

    /// The brighter of two tiles, cell by cell.
    pub fn brightest(&self, other: &Self) -> Self {
        Self::from_rows(&core::array::from_fn(|row| {
            let ours = self.row(row);
            let theirs = other.row(row);
            let even = brighter_at_even_x(ours, theirs);
            let odd = brighter_at_even_x(ours >> LEVEL_BITS, theirs >> LEVEL_BITS);
            even | (odd << LEVEL_BITS)
        }))
    }

    /// The cells at which two tiles differ.
    pub fn difference(&self, other: &Self) -> CellMask {
        let mut mask = CellMask::EMPTY;
        let (ours, theirs) = (self.nibbles(), other.nibbles());
        for (y, layer) in mask.rows_mut().as_chunks_mut::<TILE_EDGE>().0.iter_mut().enumerate() {
            let (ours, theirs) = (ours.rows_at(y), theirs.rows_at(y));
            if ours != theirs {
                (0..TILE_EDGE).for_each(|z| layer[z] = nonzero_levels(ours[z] ^ theirs[z]));
            }
        }
        mask
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Varied(layers) => layers.heap_bytes(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn word_wise_operations_equal_cell_wise_ones() {
        let mut rng = fastrand::Rng::with_seed(1);
        let [a, b] = [(); 2].map(|()| LightTile::from_rows(&core::array::from_fn(|_| rng.u64(..))));
        let (brightest, difference) = (a.brightest(&b), a.difference(&b));
        for cell in 0..4096 {
            assert_eq!(brightest.get(cell), a.get(cell).max(b.get(cell)));
            assert_eq!(difference.get(cell), a.get(cell) != b.get(cell));
        }
        assert_eq!(a.brightest(&LightTile::Uniform(15)).heap_bytes(), 0);
    }
}
