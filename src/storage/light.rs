use super::{ARC_HEADER, CellMask};
use bevy::prelude::*;
use std::sync::Arc;

/// The light in one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(opaque, Debug, PartialEq, Default)]
pub struct Light {
    sky: u8,
    block: u8,
}

impl Light {
    /// Levels above 15 count as 15.
    #[inline]
    pub fn new(sky: u8, block: u8) -> Self {
        Self { sky: sky.min(15), block: block.min(15) }
    }

    /// From the two channels of a tile.
    #[inline]
    pub(crate) fn of_cell([sky, block]: &[LightTile; 2], cell: usize) -> Self {
        Self { sky: sky.get(cell), block: block.get(cell) }
    }

    /// How much of the sky reaches the cell, from 0 to 15, whatever the time of day.
    pub fn sky(self) -> u8 {
        self.sky
    }

    /// The light from torches, lava and the like, from 0 to 15.
    pub fn block(self) -> u8 {
        self.block
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Channel {
    Sky,
    Block,
}

impl Channel {
    /// The channels that a world has.
    pub fn of_world(has_sky: bool) -> &'static [Self] {
        if has_sky { &[Self::Sky, Self::Block] } else { &[Self::Block] }
    }
}

/// Row `y * 16 + z` holds sixteen 4-bit levels, x = 0 lowest.
pub(crate) type LightRows = [u64; 256];

/// One channel of light for a tile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum LightTile {
    Uniform(u8),
    Varied(Arc<LightRows>),
}

const EVERY_NIBBLE: u64 = 0x1111_1111_1111_1111;

impl Default for LightTile {
    fn default() -> Self {
        Self::Uniform(0)
    }
}

impl LightTile {
    pub fn from_rows(rows: &LightRows) -> Self {
        let first = rows[0] & 15;
        if rows.iter().all(|&row| row == first * EVERY_NIBBLE) {
            Self::Uniform(first as u8)
        } else {
            Self::Varied(Arc::new(*rows))
        }
    }

    /// Two cells to a byte, the even one in the low half.
    #[inline(always)]
    pub fn nibbles(&self) -> &[u8; 2048] {
        static UNIFORM: [[u8; 2048]; 16] = {
            let (mut tiles, mut level) = ([[0; 2048]; 16], 0);
            while level < 16 {
                tiles[level] = [level as u8 * 0x11; 2048];
                level += 1;
            }
            tiles
        };
        match self {
            Self::Uniform(level) => &UNIFORM[usize::from(level & 15)],
            Self::Varied(rows) => bytemuck::cast_ref(&**rows),
        }
    }

    #[inline]
    pub fn row(&self, row: usize) -> u64 {
        match self {
            Self::Uniform(level) => u64::from(*level) * EVERY_NIBBLE,
            Self::Varied(rows) => rows[row & 255],
        }
    }

    #[inline]
    pub fn get(&self, cell: usize) -> u8 {
        (self.row(cell >> 4) >> (cell % 16 * 4) & 15) as u8
    }

    /// The brighter of two tiles, cell by cell.
    pub fn brightest(&self, other: &Self) -> Self {
        const LOW: u64 = 0x0f0f_0f0f_0f0f_0f0f;
        let max_of_low_nibbles = |a: u64, b: u64| {
            let (a, b) = (a & LOW, b & LOW);
            // A byte keeps its guard bit after the subtraction exactly when a >= b.
            let a_wins = (((a | 0x1010_1010_1010_1010) - b) >> 4 & 0x0101_0101_0101_0101) * 15;
            a & a_wins | b & !a_wins
        };
        Self::from_rows(&core::array::from_fn(|row| {
            let (a, b) = (self.row(row), other.row(row));
            max_of_low_nibbles(a, b) | max_of_low_nibbles(a >> 4, b >> 4) << 4
        }))
    }

    /// The cells at which two tiles differ.
    pub fn difference(&self, other: &Self) -> CellMask {
        let mut mask = CellMask::EMPTY;
        for (index, row) in mask.rows_mut().iter_mut().enumerate() {
            let unequal = self.row(index) ^ other.row(index);
            if unequal != 0 {
                *row = (0..16).fold(0, |row, x| row | u16::from(unequal >> (x * 4) & 15 != 0) << x);
            }
        }
        mask
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Varied(_) => ARC_HEADER + size_of::<LightRows>(),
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
