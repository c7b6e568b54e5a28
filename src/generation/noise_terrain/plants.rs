//! Trees, cacti, grass and flowers.

use super::{land::Region, materials::Materials};
use crate::{
    block::{Biome, Block},
    coords::{BlockBox, BlockPos},
    generation::{FeatureArea, Surface, random::hash},
};
use bevy::math::{IVec2, IVec3, Vec3};

/// The chance of a tree in each 8×8 patch of grass.
fn tree_chance(biome: Biome, materials: &Materials) -> f32 {
    let chances = [(Region::Forest, 0.85), (Region::Mountains, 0.45), (Region::Plains, 0.035)];
    chances.into_iter().find(|&(region, _)| materials.is_region(biome, region)).map_or(0.0, |(_, chance)| chance)
}

pub(super) fn decorate(area: &mut FeatureArea, materials: &Materials) {
    let corner = area.pos().corner(0);
    let headroom = area.context().y_range().end.min(190) - 24;
    for patch in 0..4 {
        let (x, z) = (corner.x + patch % 2 * 8 + area.random(0..7), corner.z + patch / 2 * 8 + area.random(0..7));
        let Some(ground) = area.surface(x, z).filter(|ground| ground.y < headroom) else { continue };
        let (block, biome, root) = (area.block(ground), area.biome(ground), ground + IVec3::Y);
        if block == materials.grass && area.chance(tree_chance(biome, materials)) {
            area.set(ground, materials.dirt);
            if materials.is_region(biome, Region::Mountains) {
                pine(area, root, materials);
            } else {
                let log = if area.chance(0.22) { materials.birch_log } else { materials.log };
                broadleaf(area, root, log, materials.leaves);
            }
        } else if block == materials.sand && materials.is_region(biome, Region::Desert) && area.chance(0.12) {
            (0..area.random(2..5)).for_each(|up| area.set(root + IVec3::Y * up, materials.cactus));
        }
    }
    let flower = [materials.red_flower, materials.yellow_flower, materials.blue_flower][area.random(0..3) as usize];
    let flower_chance = if area.chance(0.35) { 0.3 } else { 0.02 };
    for _ in 0..36 {
        let (x, z) = (corner.x + area.random(0..16), corner.z + area.random(0..16));
        let Some(ground) = area.surface(x, z) else { continue };
        let (block, biome) = (area.block(ground), area.biome(ground));
        let plant = match block {
            _ if block == materials.sand && materials.is_region(biome, Region::Desert) && area.chance(0.03) => {
                materials.dead_bush
            }
            _ if block != materials.grass => continue,
            _ if area.chance(flower_chance) => flower,
            _ if materials.is_region(biome, Region::Plains) => materials.tall_grass,
            _ if area.chance(0.02) => materials.mushroom,
            _ if area.chance(0.3) => materials.fern,
            _ => materials.tall_grass,
        };
        area.set_if_air(ground + IVec3::Y, plant);
    }
}

fn broadleaf(area: &mut FeatureArea, root: BlockPos, log: Block, leaves: Block) {
    let (trunk, radius) = (area.random(4..8), area.random(24..35) as f32 / 10.0);
    let crown = root + IVec3::Y * trunk;
    for offset in BlockBox::new((-3, -2, -3), (3, 2, 3)).iter().map(BlockPos::as_ivec3) {
        let squash = Vec3::new(1.0, if offset.y < 0 { 1.5 } else { 1.2 }, 1.0);
        let distance = (offset.as_vec3() * squash).length();
        if distance < radius - 0.4 || (distance < radius + 0.15 && area.chance(0.55)) {
            area.set_if_air(crown + offset, leaves);
        }
    }
    (0..trunk).for_each(|up| area.set(root + IVec3::Y * up, log));
}

fn pine(area: &mut FeatureArea, root: BlockPos, materials: &Materials) {
    let height = area.random(8..12);
    for up in 2..=height {
        let from_top = height - up;
        let radius = ((from_top + 2) / 3 - (from_top + 1) % 2).clamp(0, 3);
        let tier = BlockBox::new((-radius, up, -radius), (radius, up, radius));
        for offset in tier.iter().filter(|at| at.x * at.x + at.z * at.z <= radius * radius + radius / 2) {
            area.set_if_air(root + offset.as_ivec3(), materials.pine_leaves);
        }
    }
    (0..height - 2).for_each(|up| area.set(root + IVec3::Y * up, materials.log));
}

/// `ground`, or a treetop above it, about as often as real trees cover such ground.
pub(super) fn canopy(ground: Surface, materials: &Materials, seed: u64, at: IVec2, cell_size: u32) -> Surface {
    let is_pine = materials.is_region(ground.biome, Region::Mountains);
    let bits = hash(seed, at.x >> 2, at.y >> 2);
    let mut cover = tree_chance(ground.biome, materials) * if is_pine { 0.5 } else { 0.75 };
    // Lone trees would swell into boulders, and from far away a forest's gaps do not show.
    if cell_size > 4 {
        cover = (cover - 0.04) * 1.4;
    }
    if ground.block != materials.grass || (bits & 255) as f32 >= cover * 256.0 {
        return ground;
    }
    let height = if cell_size > 8 { 6 } else { 5 + (bits >> 8 & 3) as i32 };
    Surface { y: ground.y + height, block: if is_pine { materials.pine_leaves } else { materials.leaves }, ..ground }
}
