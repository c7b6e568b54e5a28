//! The Perlin noise of the `noise` crate, without its branches.
//!
//! Every value equals the crate's, because every operation that rounds is the same. Only a zero may differ, in its sign.

use noise::permutationtable::{NoiseHasher, PermutationTable};

/// The noise repeats after this many cells, so a cell's number is a byte.
const PERIOD: usize = 256;

/// The shuffled bytes that give each corner of the noise's grid its gradient.
#[derive(Clone)]
pub(super) struct Perlin([u8; PERIOD]);

impl Perlin {
    pub fn new(seed: u32) -> Self {
        let table = PermutationTable::new(seed);
        // The table is private, but the hash of a single coordinate is its entry.
        Self(core::array::from_fn(|index| table.hash(&[index as isize]) as u8))
    }

    /// Adds one coordinate of a corner to the hash of those before it, which starts as zero.
    #[inline(always)]
    pub fn mix(&self, hash: u8, coordinate: u8) -> u8 {
        self.0[usize::from(hash ^ coordinate)]
    }
}

/// Where one coordinate lies in the noise's grid.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub cell: u8,
    /// From the cell's lower side: 0 to 1.
    pub distance: f64,
    /// The upper side's share in a blend.
    pub weight: f64,
}

impl Place {
    #[inline(always)]
    pub fn of(coordinate: f64) -> Self {
        // As in the crate, a whole number up to zero counts as the upper side of the cell below.
        let cell = coordinate as i64 - i64::from(coordinate <= 0.0);
        let distance = coordinate - cell as f64;
        Self { cell: cell as u8, distance, weight: smootherstep(distance) }
    }

    /// The number of the cell's lower (0) or upper (1) side, and the signed distance from it.
    #[inline(always)]
    pub fn side(self, side: u8) -> (u8, f64) {
        (self.cell.wrapping_add(side), self.distance - f64::from(side))
    }
}

#[inline(always)]
fn smootherstep(t: f64) -> f64 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

/// Blends the values at a cell's two sides.
#[inline(always)]
pub(super) fn weigh(lower: f64, upper: f64, weight: f64) -> f64 {
    upper * weight + lower * (1.0 - weight)
}
