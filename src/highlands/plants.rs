//! Plants the trees of a column, and its grass and flowers.

use super::{
    climate::Region,
    land::{Land, SEA_LEVEL},
    materials::Materials,
    noise::{Dice, Field},
    trees::{PLOT, Plot},
};
use crate::{block::Block, coords::TILE, generation::FeatureArea};
use bevy::math::{IVec2, IVec3};

const PLOTS_PER_EDGE: i32 = TILE / PLOT;
/// The places in each column at which a small plant may grow.
const SMALL_PLANT_TRIES: u32 = 44;
/// Where flowers and heather crowd together.
const DRIFTS: Field = Field::new(30, 26.0, 1);

pub(super) fn decorate(area: &mut FeatureArea, land: &Land, materials: &Materials) {
    add_trees(area, land, materials);
    add_small_plants(area, land, materials);
}

/// Whether a tree can stand on this block.
pub(super) fn bears_trees(block: Block, materials: &Materials) -> bool {
    [materials.grass, materials.forest_floor, materials.snowy_grass, materials.red_sand].contains(&block)
}

fn add_trees(area: &mut FeatureArea, land: &Land, materials: &Materials) {
    let first = IVec2::new(area.pos().x, area.pos().z) * PLOTS_PER_EDGE;
    for index in 0..PLOTS_PER_EDGE * PLOTS_PER_EDGE {
        let plot = Plot::new(land, first + IVec2::new(index % PLOTS_PER_EDGE, index / PLOTS_PER_EDGE));
        let Some(ground) = area.surface(plot.trunk.x, plot.trunk.y) else { continue };
        if !bears_trees(area.block(ground), materials) {
            continue;
        }
        let root = ground + IVec3::Y;
        let Some(tree) = plot.tree(land, &land.sample(root.x, root.z), root.y, materials) else { continue };
        if root.y + tree.height < land.heights.end && area.is_free(tree.bounds(root)) {
            tree.grow(area, root);
        }
    }
}

fn add_small_plants(area: &mut FeatureArea, land: &Land, materials: &Materials) {
    let corner = area.pos().corner(0);
    let flowers = [materials.red_flower, materials.yellow_flower, materials.blue_flower, materials.white_flower];
    for _ in 0..SMALL_PLANT_TRIES {
        let (x, z) = (corner.x + area.random(0..TILE), corner.z + area.random(0..TILE));
        let Some(ground) = area.surface(x, z) else { continue };
        let (block, region) = (area.block(ground), materials.region(area.biome(ground)));
        let is_in_drift = || land.noise.fractal(DRIFTS, [x.into(), z.into()]) > 0.22;
        let is_shady = matches!(region, Some(Region::Forest | Region::AutumnWood | Region::Pinewood));
        let percent = area.random(0..100);
        let plant = if block == materials.red_sand && percent < 3 {
            materials.dead_bush
        } else if block == materials.forest_floor && percent < 40 {
            if percent < 4 { materials.mushroom } else { materials.fern }
        } else if block != materials.grass {
            continue;
        } else if ground.y < SEA_LEVEL {
            materials.reeds
        } else if region == Some(Region::Moor) && (percent < 35 || is_in_drift()) {
            materials.heather
        } else if is_shady && percent < 30 {
            materials.fern
        } else if !is_shady && (percent < 2 || (percent < 75 && is_in_drift())) {
            // A drift is mostly of one kind.
            let [kind, ..] = land.noise.roll(Dice::Flower, (x + percent / 8).div_euclid(32), z.div_euclid(32));
            flowers[usize::from(kind) % flowers.len()]
        } else {
            materials.tall_grass
        };
        area.set_if_air(ground + IVec3::Y, plant);
    }
}
