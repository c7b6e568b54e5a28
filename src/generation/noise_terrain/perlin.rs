//! The Perlin noise of the `noise` crate, without its branches.
//!
//! Every operation that rounds is the same, so every value equals the crate's. Only a zero may differ, in its sign.

use core::f64::consts::SQRT_2;
use noise::{
    NoiseFn,
    permutationtable::{NoiseHasher, PermutationTable},
};

/// The noise repeats after this many cells, so a cell's number is a byte.
pub(super) const PERIOD: usize = 256;

/// The shuffled bytes that give each corner of the noise's grid its gradient.
#[derive(Clone, PartialEq)]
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

impl NoiseFn<f64, 2> for Perlin {
    #[inline]
    fn get(&self, [x, y]: [f64; 2]) -> f64 {
        /// Stretches the values to reach from -1 to 1. It is not `SQRT_2`, which differs in the last bit.
        const SCALE: f64 = 2.0 / SQRT_2;
        /// By the low bits of a corner's hash.
        const GRADIENTS: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];

        let x = Place::of(x);
        let y = Place::of(y);
        let from_corner = |x_side: u8, y_side: u8| {
            let (corner_x, dx) = x.side(x_side);
            let (corner_y, dy) = y.side(y_side);
            let hash = self.mix(self.mix(0, corner_x), corner_y);
            let [per_x, per_y] = GRADIENTS[usize::from(hash) % GRADIENTS.len()];
            per_x * dx + per_y * dy
        };
        let lower = weigh(from_corner(0, 0), from_corner(0, 1), y.weight);
        let upper = weigh(from_corner(1, 0), from_corner(1, 1), y.weight);
        (weigh(lower, upper, x.weight) * SCALE).clamp(-1.0, 1.0)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_equals_that_of_the_noise_crate() {
        let mut rng = fastrand::Rng::with_seed(34);
        for reach in [2.0, 300.0, 1e8].repeat(10) {
            let seed = rng.u32(..);
            let perlin = Perlin::new(seed);
            let expected = noise::Perlin::new(seed);
            let mut coordinate = || {
                let anywhere: f64 = (rng.f64() * 2.0 - 1.0) * reach;
                if rng.u8(..4) == 0 { anywhere.round() } else { anywhere }
            };
            for _ in 0..1000 {
                let point = [coordinate(), coordinate()];
                assert_eq!(perlin.get(point), expected.get(point), "at {point:?} with seed {seed}");
            }
        }
    }
}
