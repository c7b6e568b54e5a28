//! The three fields of noise that shape caves.
//!
//! A sample has in x and y two fields whose shared zeros are tunnels, and in z one whose peaks are caverns.

use super::{
    lattice::{Lattice, SAMPLES, STEP},
    perlin::Perlin,
    perlin_stack::PerlinStack,
};
use crate::{coords::ColumnPos, split_mix::hash};
use bevy::math::{DVec3, Vec3A};

struct Field {
    /// In blocks.
    wavelengths: DVec3,
    /// Where it starts in the one noise. The offsets are far apart, so that the fields are unrelated.
    offset: f64,
}

const TUNNEL_WAVELENGTHS: DVec3 = DVec3::new(71.0, 43.0, 71.0);
const FIRST_TUNNEL: Field = Field { wavelengths: TUNNEL_WAVELENGTHS, offset: 17.31 };
const SECOND_TUNNEL: Field = Field { wavelengths: TUNNEL_WAVELENGTHS, offset: 113.77 };
const CAVERN: Field = Field { wavelengths: DVec3::new(59.0, 27.0, 59.0), offset: 61.53 };
/// Above this height, caverns get rarer with every block.
const CAVERNS_FADE_FROM: i32 = 34;
const CAVERN_FADE_PER_BLOCK: f32 = 0.02;

fn noise_seed(seed: u64) -> u32 {
    hash(seed, 1, 0) as u32
}

#[inline(always)]
fn sample_of(first_tunnel: f64, second_tunnel: f64, cavern: f64, y: i32) -> Vec3A {
    let too_shallow = (y - CAVERNS_FADE_FROM).max(0) as f32 * CAVERN_FADE_PER_BLOCK;
    Vec3A::new(first_tunnel as f32, second_tunnel as f32, cavern as f32 - too_shallow)
}

/// The fields on the lattice of one column.
pub(super) struct CaveFields {
    first_tunnel: ColumnField,
    second_tunnel: ColumnField,
    cavern: ColumnField,
}

impl CaveFields {
    pub fn new(seed: u64, pos: ColumnPos) -> Self {
        let perlin = Perlin::new(noise_seed(seed));
        Self {
            first_tunnel: ColumnField::new(FIRST_TUNNEL, &perlin, pos),
            second_tunnel: ColumnField::new(SECOND_TUNNEL, &perlin, pos),
            cavern: ColumnField::new(CAVERN, &perlin, pos),
        }
    }

    pub fn at(&mut self, y: i32) -> Lattice<Vec3A> {
        let first_tunnel = self.first_tunnel.at(y);
        let second_tunnel = self.second_tunnel.at(y);
        let cavern = self.cavern.at(y);
        Lattice::from_fn(|index| sample_of(first_tunnel[index], second_tunnel[index], cavern[index], y))
    }
}

struct ColumnField {
    field: Field,
    stack: PerlinStack,
}

impl ColumnField {
    fn new(field: Field, perlin: &Perlin, pos: ColumnPos) -> Self {
        let corner = pos.corner(0);
        let edge = |first: i32, wavelength: f64| {
            core::array::from_fn(|index| f64::from(first + (index * STEP) as i32) / wavelength + field.offset)
        };
        let stack = PerlinStack::new(perlin, edge(corner.x, field.wavelengths.x), edge(corner.z, field.wavelengths.z));
        Self { field, stack }
    }

    fn at(&mut self, y: i32) -> [f64; SAMPLES] {
        self.stack.at(f64::from(y) / self.field.wavelengths.y + self.field.offset)
    }
}

/// The same fields from the `noise` crate, a block at a time, for tests and benchmarks to compare with.
#[cfg(any(test, feature = "internals"))]
pub(super) struct CaveNoise(noise::Perlin);

#[cfg(any(test, feature = "internals"))]
impl CaveNoise {
    pub fn new(seed: u64) -> Self {
        Self(noise::Perlin::new(noise_seed(seed)))
    }

    pub fn at(&self, pos: bevy::math::IVec3) -> Vec3A {
        use noise::NoiseFn;

        let value = |field: Field| self.0.get((pos.as_dvec3() / field.wavelengths + field.offset).to_array());
        sample_of(value(FIRST_TUNNEL), value(SECOND_TUNNEL), value(CAVERN), pos.y)
    }
}
