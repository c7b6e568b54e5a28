//! Tunnels, caverns, lava and ores.

use super::{SEA_LEVEL, land::Site, materials::Materials};
use crate::{
    block::Block,
    generation::{
        ColumnBuilder,
        random::{Random, hash},
    },
};
use bevy::math::{DVec3, IVec3, Vec3A};
use noise::{NoiseFn, Perlin};

const TUNNEL_RADIUS: f32 = 0.075;
const CAVERN_THRESHOLD: f32 = 0.5;
/// Rock left under the sea and its shores, so that no water hangs over a cave.
const ROOF: i32 = 6;

pub(super) struct CaveNoise(Perlin);

impl CaveNoise {
    pub fn new(seed: u64) -> Self {
        Self(Perlin::new(hash(seed, 1, 0) as u32))
    }

    /// Two fields whose shared zeros are tunnels, and one whose peaks are caverns.
    pub fn at(&self, pos: IVec3) -> Vec3A {
        let field = |size: DVec3, offset: f64| self.0.get((pos.as_dvec3() / size + offset).to_array()) as f32;
        let (tunnels, caverns) = (DVec3::new(71.0, 43.0, 71.0), DVec3::new(59.0, 27.0, 59.0));
        let too_shallow = (pos.y - 34).max(0) as f32 * 0.02;
        Vec3A::new(field(tunnels, 17.31), field(tunnels, 113.77), field(caverns, 61.53) - too_shallow)
    }
}

#[inline]
pub(super) fn is_hollow(fields: Vec3A) -> bool {
    fields.x * fields.x + fields.y * fields.y < TUNNEL_RADIUS * TUNNEL_RADIUS || fields.z > CAVERN_THRESHOLD
}

/// Samples the noise at every fourth block, and interpolates only where a cave is possible.
pub(super) fn carve(column: &mut ColumnBuilder, sites: &[Site; 256], materials: &Materials) {
    let noise = CaveNoise::new(column.context().seed());
    let (floor, corner) = (column.context().y_range().start, column.pos().corner(0).as_ivec3());
    let lava_level = (floor + 10).min(10);
    let layer = |y: i32| -> [Vec3A; 25] {
        core::array::from_fn(|at| noise.at(corner + IVec3::new(at as i32 % 5 * 4, y, at as i32 / 5 * 4)))
    };
    let mut below = layer(floor);
    for bottom in (floor..sites.iter().map(|site| site.height).max().unwrap_or(floor)).step_by(4) {
        let above = layer(bottom + 4);
        for (x, z) in (0..16).map(|patch| (patch % 4, patch / 4)) {
            let corners = [&below, &above].map(|layer| [0, 1, 5, 6].map(|step| layer[z * 5 + x + step]));
            let bound =
                |pick: fn(Vec3A, Vec3A) -> Vec3A| corners.as_flattened().iter().copied().fold(corners[0][0], pick);
            let (low, high) = (bound(Vec3A::min), bound(Vec3A::max));
            if !is_hollow(Vec3A::ZERO.max(low).min(high).with_z(high.z)) {
                continue;
            }
            for (dx, dz) in (0..16).map(|shaft| (shaft % 4, shaft / 4)) {
                let (along_x, along_z) = (dx as f32 / 4.0, dz as f32 / 4.0);
                let [start, end] =
                    corners.map(|[a, b, c, d]| blend(blend(a, b, along_x), blend(c, d, along_x), along_z));
                let (x, z) = (x * 4 + dx, z * 4 + dz);
                let height = sites[z * 16 + x].height;
                for y in (bottom..bottom + 4).filter(|&y| y < height - ROOF || (y > SEA_LEVEL + 2 && y < height)) {
                    if is_hollow(blend(start, end, (y - bottom) as f32 / 4.0)) {
                        column.set(
                            corner + IVec3::new(x as i32, y, z as i32),
                            if y < lava_level { materials.lava } else { Block::AIR },
                        );
                    }
                }
            }
        }
        below = above;
    }
}

#[inline]
fn blend(from: Vec3A, to: Vec3A, share: f32) -> Vec3A {
    from + (to - from) * share
}

pub(super) fn add_ores(column: &mut ColumnBuilder, materials: &Materials) {
    let (pos, seed, heights) = (column.pos(), column.context().seed(), column.context().y_range());
    // The ore, the height it stays under, the chance of a vein in each tile, and its length.
    let kinds = [
        (materials.coal_ore, 176, 0.9, 12),
        (materials.copper_ore, 80, 0.6, 9),
        (materials.iron_ore, 64, 0.9, 7),
        (materials.gold_ore, 32, 0.6, 6),
        (materials.diamond_ore, 16, 0.5, 4),
    ];
    for bottom in (heights.start..heights.end.min(176)).step_by(16) {
        let mut random = Random(hash(seed ^ hash(0, bottom, 2), pos.x, pos.z));
        for (ore, _, chance, length) in kinds.into_iter().filter(|kind| bottom < kind.1) {
            if !random.chance(chance) {
                continue;
            }
            let mut at = pos.corner(bottom) + IVec3::new(random.range(1..15), random.range(1..15), random.range(1..15));
            for _ in 0..length {
                if column.get(at) == materials.stone {
                    column.set(at, ore);
                }
                at = at.neighbor(crate::coords::Face::ALL[random.range(0..6) as usize]);
            }
        }
    }
}
