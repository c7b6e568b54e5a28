//! What the benchmarks hold the built-in terrain against: the `noise` crate taking the same samples.

use super::{
    cave_fields::CaveNoise,
    caves::is_hollow,
    land::Land,
    lattice::{Lattice, STEP},
};
use crate::{
    coords::{BlockPos, ColumnPos, TILE_EDGE, cell_at},
    generation::SourceContext,
};
use bevy::math::IVec3;
use core::hint::black_box;

/// Below this depth a cave is carved wherever the noise has one. Above it, a roof may be left.
const DEEP: i32 = 8;

/// The noise of the built-in terrain, without interpolation, blocks, ores or plants.
pub struct NoiseAlone {
    land: Land<noise::Perlin>,
    caves: CaveNoise,
    floor: i32,
}

impl NoiseAlone {
    pub(crate) fn new(context: &SourceContext) -> Self {
        let land = Land::with_noise(context, noise::Perlin::new);
        Self { land, caves: CaveNoise::new(context.seed()), floor: context.y_range().start }
    }

    /// The first height above all of a column's land, which decides how many samples its caves take.
    pub fn highest_ground(&self, pos: ColumnPos) -> i32 {
        self.land.column(pos).iter().map(|site| site.height).fold(self.floor, i32::max)
    }

    /// Takes every sample of one column, and discards them.
    pub fn sample(&self, pos: ColumnPos, highest_ground: i32) {
        let corner = pos.corner(0).as_ivec3();
        black_box(Lattice::sample(|x, z| self.land.sample(corner.x + x, corner.z + z)));
        for y in (self.floor..highest_ground + STEP as i32).step_by(STEP) {
            black_box(Lattice::sample(|x, z| self.caves.at(corner + IVec3::new(x, y, z))));
        }
    }

    /// The sampled cells that lie deep in a column, each with whether the noise makes it a cave.
    pub fn deep_samples(&self, pos: ColumnPos) -> Vec<(BlockPos, bool)> {
        let sites = self.land.column(pos);
        let mut samples = Vec::new();
        for z in (0..TILE_EDGE).step_by(STEP) {
            for x in (0..TILE_EDGE).step_by(STEP) {
                let ground = sites[cell_at(x, 0, z)].height;
                // The floor itself is bedrock.
                for y in (self.floor..ground - DEEP).step_by(STEP).skip(1) {
                    let cell = pos.corner(y) + IVec3::new(x as i32, 0, z as i32);
                    samples.push((cell, is_hollow(self.caves.at(cell.as_ivec3()))));
                }
            }
        }
        samples
    }
}
