//! Perlin hills with caves: one terrain function that any engine can run, and that is alike everywhere.
//!
//! Heights are sampled once per column and caves at every fourth block, so that a comparison
//! measures the engines more than the noise.

use bevy::prelude::*;
use bevy_strata::{generation::ChunkSource, prelude::*};
use noise::{NoiseFn, Perlin};
use std::sync::LazyLock;

/// No block is this high.
pub const HEIGHT: i32 = 128;
const CAVE_THRESHOLD: f32 = 0.45;

static NOISE: LazyLock<Perlin> = LazyLock::new(|| Perlin::new(7));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    Stone,
    Dirt,
    Grass,
}

/// The noise that the blocks of one box need.
pub struct Patch {
    min: IVec3,
    width: i32,
    heights: Vec<i32>,
    lattice_min: IVec3,
    lattice_size: IVec3,
    lattice: Vec<f32>,
}

impl Patch {
    pub fn new(area: BlockBox) -> Self {
        let (min, max) = (area.min().as_ivec3(), area.max().as_ivec3());
        let height = |pos: BlockPos| {
            let octave = |size: f64| NOISE.get([f64::from(pos.x) / size + 0.3, f64::from(pos.z) / size + 0.7]);
            (64.0 + 20.0 * octave(97.0) + 8.0 * octave(41.0) + 3.0 * octave(17.0)) as i32
        };
        let heights: Vec<_> = BlockBox::new(min, max.with_y(min.y)).iter().map(height).collect();
        let top = heights.iter().copied().fold(min.y, i32::max).min(max.y);
        let (lattice_min, lattice_max) = (min >> 2_i32, (max.with_y(top) >> 2_i32) + 1);
        let cave = |point: BlockPos| NOISE.get((point.as_ivec3().as_dvec3() / 7.3 + 0.5).to_array()) as f32;
        let lattice = BlockBox::new(lattice_min, lattice_max).iter().map(cave).collect();
        Self {
            min,
            width: max.x - min.x + 1,
            heights,
            lattice_min,
            lattice_size: lattice_max - lattice_min + 1,
            lattice,
        }
    }

    /// The first height above the ground.
    #[inline]
    fn height(&self, x: i32, z: i32) -> i32 {
        self.heights[((z - self.min.z) * self.width + x - self.min.x) as usize]
    }

    #[inline]
    fn is_cave(&self, pos: IVec3) -> bool {
        let (at, size) = ((pos >> 2_i32) - self.lattice_min, self.lattice_size);
        let (first, share) = ((at.y * size.z + at.z) * size.x + at.x, (pos & 3_i32).as_vec3() / 4.0);
        let blend = |from: f32, to: f32, share: f32| from + (to - from) * share;
        let row = |index: i32| blend(self.lattice[index as usize], self.lattice[index as usize + 1], share.x);
        let layer = |index: i32| blend(row(index), row(index + size.x), share.z);
        blend(layer(first), layer(first + size.x * size.z), share.y) > CAVE_THRESHOLD
    }

    /// None for air. Everything from y = 0 down is stone.
    #[inline]
    pub fn ground(&self, pos: IVec3) -> Option<Ground> {
        match self.height(pos.x, pos.z) - pos.y {
            ..=0 => None,
            _ if pos.y > 0 && self.is_cave(pos) => None,
            1 => Some(Ground::Grass),
            2..=4 => Some(Ground::Dirt),
            _ => Some(Ground::Stone),
        }
    }
}

/// The hills as a source for a world that starts at y = 0.
pub struct Hills;

impl ChunkSource for Hills {
    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let (patch, registry) = (Patch::new(column.bounds()), column.context().registry());
        let blocks = [registry.get("stone")?, registry.get("dirt")?, registry.get("grass")?];
        column.fill_to_heights(blocks[Ground::Stone as usize], |x, z| patch.height(x, z));
        for (x, z) in column.footprint() {
            for pos in (0..patch.height(x, z)).map(|y| IVec3::new(x, y, z)) {
                let ground = patch.ground(pos);
                if ground != Some(Ground::Stone) {
                    column.set(pos, ground.map_or(Block::AIR, |ground| blocks[ground as usize]));
                }
            }
        }
        Ok(())
    }
}

pub fn settings(width: u32, view_distance: u32) -> VoxelSettings {
    VoxelSettings::default().with_chunk_size(width, HEIGHT as u32).with_view_distance(view_distance)
}
