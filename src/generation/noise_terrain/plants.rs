//! Trees, cacti, grass and flowers. [`far_trees`](super::far_trees) repeats the draws for trees and cacti.

use super::{
    land::{HIGHEST_PEAK, Region},
    materials::Materials,
};
use crate::{
    block::{Biome, Block},
    coords::{BlockBox, BlockPos, TILE},
    generation::{FeatureArea, SourceContext},
};
use bevy::math::{IVec3, Vec3};
use core::ops::Range;

/// A column is cut into *plots* of this width, each with at most one tree or cactus.
pub(super) const PLOT_EDGE: i32 = 8;
pub(super) const PLOTS_PER_EDGE: i32 = TILE / PLOT_EDGE;
/// Trees stand at least this far under the world's ceiling and the highest peaks.
const TREE_HEADROOM: i32 = 24;
/// The places in each column at which a small plant may grow.
const SMALL_PLANT_TRIES: u32 = 36;

pub(super) const BROADLEAF_HEIGHTS: Range<i32> = 4..8;
/// The radii of crowns, in tenths of a block.
pub(super) const CROWN_TENTHS: Range<i32> = 24..35;
/// A crown's radius over its height above its middle.
pub(super) const CROWN_SQUASH_ABOVE: f32 = 1.2;
const CROWN_SQUASH_BELOW: f32 = 1.5;
pub(super) const PINE_HEIGHTS: Range<i32> = 8..12;
pub(super) const LOWEST_TIER: i32 = 2;
pub(super) const CACTUS_HEIGHTS: Range<i32> = 2..5;

pub(super) const BIRCH_CHANCE: f32 = 0.22;
pub(super) const CACTUS_CHANCE: f32 = 0.12;
const DEAD_BUSH_CHANCE: f32 = 0.03;
const MUSHROOM_CHANCE: f32 = 0.02;
const FERN_CHANCE: f32 = 0.3;
/// The chance that a column is a meadow, and then the chances of a flower in one and elsewhere.
const MEADOW_CHANCE: f32 = 0.35;
const MEADOW_FLOWER_CHANCE: f32 = 0.3;
const STRAY_FLOWER_CHANCE: f32 = 0.02;

/// The chance of a tree in each plot of grass.
pub(super) fn tree_chance(biome: Biome, materials: &Materials) -> f32 {
    if materials.is_region(biome, Region::Forest) {
        0.85
    } else if materials.is_region(biome, Region::Mountains) {
        0.45
    } else if materials.is_region(biome, Region::Plains) {
        0.035
    } else {
        0.0
    }
}

pub(super) fn is_desert_sand(block: Block, biome: Biome, materials: &Materials) -> bool {
    block == materials.sand && materials.is_region(biome, Region::Desert)
}

/// Nothing grows on ground at this height or above.
pub(super) fn tree_line(context: &SourceContext) -> i32 {
    context.y_range().end.min(HIGHEST_PEAK + 1) - TREE_HEADROOM
}

pub(super) fn decorate(area: &mut FeatureArea, materials: &Materials) {
    add_trees_and_cacti(area, materials);
    add_small_plants(area, materials);
}

fn add_trees_and_cacti(area: &mut FeatureArea, materials: &Materials) {
    let corner = area.pos().corner(0);
    let tree_line = tree_line(area.context());
    for plot in 0..PLOTS_PER_EDGE * PLOTS_PER_EDGE {
        // The last row of each plot stays free, so that no two trunks touch.
        let x = corner.x + plot % PLOTS_PER_EDGE * PLOT_EDGE + area.random(0..PLOT_EDGE - 1);
        let z = corner.z + plot / PLOTS_PER_EDGE * PLOT_EDGE + area.random(0..PLOT_EDGE - 1);
        let Some(ground) = area.surface(x, z) else { continue };
        if ground.y >= tree_line {
            continue;
        }
        let block = area.block(ground);
        let biome = area.biome(ground);
        let root = ground + IVec3::Y;
        if block == materials.grass && area.chance(tree_chance(biome, materials)) {
            area.set(ground, materials.dirt);
            if materials.is_region(biome, Region::Mountains) {
                pine(area, root, materials);
            } else {
                let log = if area.chance(BIRCH_CHANCE) { materials.birch_log } else { materials.log };
                broadleaf(area, root, log, materials.leaves);
            }
        } else if is_desert_sand(block, biome, materials) && area.chance(CACTUS_CHANCE) {
            let height = area.random(CACTUS_HEIGHTS);
            pillar(area, root, height, materials.cactus);
        }
    }
}

fn add_small_plants(area: &mut FeatureArea, materials: &Materials) {
    let corner = area.pos().corner(0);
    let flowers = [materials.red_flower, materials.yellow_flower, materials.blue_flower];
    let flower = flowers[area.random(0..flowers.len() as i32) as usize];
    let flower_chance = if area.chance(MEADOW_CHANCE) { MEADOW_FLOWER_CHANCE } else { STRAY_FLOWER_CHANCE };
    for _ in 0..SMALL_PLANT_TRIES {
        let x = corner.x + area.random(0..TILE);
        let z = corner.z + area.random(0..TILE);
        let Some(ground) = area.surface(x, z) else { continue };
        let block = area.block(ground);
        let biome = area.biome(ground);
        let plant = if is_desert_sand(block, biome, materials) && area.chance(DEAD_BUSH_CHANCE) {
            materials.dead_bush
        } else if block != materials.grass {
            continue;
        } else if area.chance(flower_chance) {
            flower
        } else if materials.is_region(biome, Region::Plains) {
            materials.tall_grass
        } else if area.chance(MUSHROOM_CHANCE) {
            materials.mushroom
        } else if area.chance(FERN_CHANCE) {
            materials.fern
        } else {
            materials.tall_grass
        };
        area.set_if_air(ground + IVec3::Y, plant);
    }
}

fn pillar(area: &mut FeatureArea, root: BlockPos, height: i32, block: Block) {
    for up in 0..height {
        area.set(root + IVec3::Y * up, block);
    }
}

/// A trunk under a ball of leaves that is flatter below than above.
fn broadleaf(area: &mut FeatureArea, root: BlockPos, log: Block, leaves: Block) {
    /// The chance of leaves in the shell around the crown's radius, which makes its outline ragged.
    const FRINGE_CHANCE: f32 = 0.55;

    let trunk_height = area.random(BROADLEAF_HEIGHTS);
    let fringe = fringe_of(area.random(CROWN_TENTHS));
    let crown = root + IVec3::Y * trunk_height;
    for (offset, distance) in crown_blocks() {
        if distance < fringe.start || (distance < fringe.end && area.chance(FRINGE_CHANCE)) {
            area.set_if_air(crown + offset, leaves);
        }
    }
    pillar(area, root, trunk_height, log);
}

/// The distances from a crown's middle at which leaves are left to chance.
fn fringe_of(radius_tenths: i32) -> Range<f32> {
    let radius = radius_tenths as f32 / 10.0;
    radius - 0.4..radius + 0.15
}

pub(super) fn fringe_blocks(radius_tenths: i32) -> usize {
    crown_blocks().filter(|(_, distance)| fringe_of(radius_tenths).contains(distance)).count()
}

/// The offsets at which a crown may have leaves, each with its distance from the middle.
fn crown_blocks() -> impl Iterator<Item = (IVec3, f32)> {
    BlockBox::new((-3, -2, -3), (3, 2, 3)).iter().map(BlockPos::as_ivec3).map(|offset| {
        let squash = Vec3::new(1.0, if offset.y < 0 { CROWN_SQUASH_BELOW } else { CROWN_SQUASH_ABOVE }, 1.0);
        (offset, (offset.as_vec3() * squash).length())
    })
}

/// A trunk in a cone of round tiers.
fn pine(area: &mut FeatureArea, root: BlockPos, materials: &Materials) {
    const WIDEST_TIER: i32 = 3;

    let height = area.random(PINE_HEIGHTS);
    for up in LOWEST_TIER..=height {
        let from_top = height - up;
        // The cone widens by one every three tiers, and every other tier is drawn in by one.
        let cone = (from_top + 2) / 3;
        let drawn_in = (from_top + 1) % 2;
        let radius = (cone - drawn_in).clamp(0, WIDEST_TIER);
        let reach_squared = radius * radius + radius / 2;
        for offset in BlockBox::new((-radius, up, -radius), (radius, up, radius)).iter() {
            if offset.x * offset.x + offset.z * offset.z <= reach_squared {
                area.set_if_air(root + offset.as_ivec3(), materials.pine_leaves);
            }
        }
    }
    pillar(area, root, height - 2, materials.log);
}
