//! Perlin noise in three dimensions, for the same lattice at one height after another.
//!
//! Many heights lie in one cell of the noise's grid. They share its hashes and all that depends on x and z alone, which
//! leaves a loop of plain arithmetic that becomes vector instructions.

use super::{
    lattice::{SAMPLES, SAMPLES_PER_EDGE},
    perlin::{Perlin, Place, weigh},
};

/// Stretches the values to reach from -1 to 1. It is 2 / √3.
const SCALE: f64 = 1.154_700_538_379_251_5;

/// By the low bits of a corner's hash. Each has two parts of ±1, so a dot product rounds once, in whatever order.
const GRADIENTS: [[f64; 3]; 16] = [
    [1.0, 1.0, 0.0],
    [-1.0, 1.0, 0.0],
    [1.0, -1.0, 0.0],
    [-1.0, -1.0, 0.0],
    [1.0, 0.0, 1.0],
    [-1.0, 0.0, 1.0],
    [1.0, 0.0, -1.0],
    [-1.0, 0.0, -1.0],
    [0.0, 1.0, 1.0],
    [0.0, -1.0, 1.0],
    [0.0, 1.0, -1.0],
    [0.0, -1.0, -1.0],
    [1.0, 1.0, 0.0],
    [-1.0, 1.0, 0.0],
    [0.0, -1.0, 1.0],
    [0.0, -1.0, -1.0],
];

/// What one corner of each sample's cell gives that sample, as a straight line over height.
#[derive(Clone, Copy)]
struct Corner {
    /// The value at the corner's own height.
    level: [f64; SAMPLES],
    slope: [f64; SAMPLES],
}

impl Corner {
    const ZERO: Self = Self { level: [0.0; SAMPLES], slope: [0.0; SAMPLES] };

    #[inline(always)]
    fn at(&self, sample: usize, rise: f64) -> f64 {
        self.level[sample] + self.slope[sample] * rise
    }
}

/// The four corners at one height of the grid, by their side along x and then along z.
type Plane = [[Corner; 2]; 2];

pub(super) struct PerlinStack {
    perlin: Perlin,
    xs: [Place; SAMPLES_PER_EDGE],
    zs: [Place; SAMPLES_PER_EDGE],
    /// The weights of `xs` and `zs`, repeated for each sample.
    x_weights: [f64; SAMPLES],
    z_weights: [f64; SAMPLES],
    /// The cell along y that `lower` and `upper` enclose.
    cell: Option<u8>,
    lower: Plane,
    upper: Plane,
}

impl PerlinStack {
    /// For the lattice that has a sample at each pair of `xs` and `zs`.
    pub fn new(perlin: &Perlin, xs: [f64; SAMPLES_PER_EDGE], zs: [f64; SAMPLES_PER_EDGE]) -> Self {
        let xs = xs.map(Place::of);
        let zs = zs.map(Place::of);
        Self {
            perlin: perlin.clone(),
            xs,
            zs,
            x_weights: core::array::from_fn(|sample| xs[sample % SAMPLES_PER_EDGE].weight),
            z_weights: core::array::from_fn(|sample| zs[sample / SAMPLES_PER_EDGE].weight),
            cell: None,
            lower: [[Corner::ZERO; 2]; 2],
            upper: [[Corner::ZERO; 2]; 2],
        }
    }

    /// The samples at height `y`, x running fastest. It is quickest when the heights rise in small steps.
    pub fn at(&mut self, y: f64) -> [f64; SAMPLES] {
        let y = Place::of(y);
        if self.cell != Some(y.cell) {
            self.enter(y.cell);
        }
        let mut values = [0.0; SAMPLES];
        for (sample, value) in values.iter_mut().enumerate() {
            let west = self.on_side(0, sample, y);
            let east = self.on_side(1, sample, y);
            *value = (weigh(west, east, self.x_weights[sample]) * SCALE).clamp(-1.0, 1.0);
        }
        values
    }

    /// Blends the four corners on one side along x.
    #[inline(always)]
    fn on_side(&self, x_side: usize, sample: usize, y: Place) -> f64 {
        let lower = self.along_z(&self.lower[x_side], sample, y.distance);
        let upper = self.along_z(&self.upper[x_side], sample, y.distance - 1.0);
        weigh(lower, upper, y.weight)
    }

    #[inline(always)]
    fn along_z(&self, [north, south]: &[Corner; 2], sample: usize, rise: f64) -> f64 {
        weigh(north.at(sample, rise), south.at(sample, rise), self.z_weights[sample])
    }

    fn enter(&mut self, cell: u8) {
        let is_next_up = self.cell == Some(cell.wrapping_sub(1));
        self.lower = if is_next_up { self.upper } else { self.plane(cell) };
        self.upper = self.plane(cell.wrapping_add(1));
        self.cell = Some(cell);
    }

    fn plane(&self, y: u8) -> Plane {
        [[self.corner(0, y, 0), self.corner(0, y, 1)], [self.corner(1, y, 0), self.corner(1, y, 1)]]
    }

    fn corner(&self, x_side: u8, y: u8, z_side: u8) -> Corner {
        let mut corner = Corner::ZERO;
        for (across, place) in self.xs.iter().enumerate() {
            let (x, dx) = place.side(x_side);
            let hash = self.perlin.mix(self.perlin.mix(0, x), y);
            for (along, place) in self.zs.iter().enumerate() {
                let (z, dz) = place.side(z_side);
                let [per_x, per_y, per_z] = GRADIENTS[usize::from(self.perlin.mix(hash, z)) % GRADIENTS.len()];
                let sample = along * SAMPLES_PER_EDGE + across;
                corner.level[sample] = per_x * dx + per_z * dz;
                corner.slope[sample] = per_y;
            }
        }
        corner
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use noise::NoiseFn;

    #[test]
    fn every_sample_equals_that_of_the_noise_crate() {
        let mut rng = fastrand::Rng::with_seed(33);
        for reach in [2.0, 300.0, 1e8].repeat(20) {
            let seed = rng.u32(..);
            let mut coordinate = |_: usize| {
                let anywhere: f64 = (rng.f64() * 2.0 - 1.0) * reach;
                if rng.u8(..4) == 0 { anywhere.round() } else { anywhere }
            };
            let xs: [f64; SAMPLES_PER_EDGE] = core::array::from_fn(&mut coordinate);
            let zs: [f64; SAMPLES_PER_EDGE] = core::array::from_fn(&mut coordinate);
            let rising = (-12..12).map(|step| f64::from(step) / 4.0);
            let mut stack = PerlinStack::new(&Perlin::new(seed), xs, zs);
            let expected = noise::Perlin::new(seed);
            for y in rising.chain((0..20).map(coordinate)) {
                for (sample, value) in stack.at(y).into_iter().enumerate() {
                    let point = [xs[sample % SAMPLES_PER_EDGE], y, zs[sample / SAMPLES_PER_EDGE]];
                    assert_eq!(value, expected.get(point), "at {point:?} with seed {seed}");
                }
            }
        }
    }
}
