//! The land around the buildings: a lake that opens to the sea, a headland, meadows and wooded hills.

use crate::plan::Placements;
use bevy::prelude::*;
use bevy_strata::{
    generation::{Surface, Survey},
    prelude::*,
};
use noise::{NoiseFn, Perlin};

/// The height of the top block of water, and of the beach.
const WATER: i32 = 31;
const MEADOW: i32 = 32;
const TREE_LINE: i32 = 62;
const SNOW_LINE: i32 = 76;

const LAKE_CENTER: Vec2 = vec2(-14.0, -2.0);
const LAKE_RADII: Vec2 = vec2(34.0, 20.0);
const HEADLAND_CENTER: Vec2 = vec2(-14.0, 13.0);
const HEADLAND_RADIUS: f32 = 11.0;
const LAKE_MOUTH: Vec2 = vec2(-20.0, 6.0);
/// The sea lies where the sun sets.
const SEAWARD: Vec2 = vec2(-0.81, 0.58);

/// No tree grows here by chance, where it could hide something.
const CLEARING: IRect = IRect { min: ivec2(-28, -24), max: ivec2(58, 36) };
/// No flower grows among the exhibits.
const LAWN: IRect = IRect { min: ivec2(29, -20), max: ivec2(51, 36) };
const COTTAGE_TREES: [(i32, i32, Tree); 4] =
    [(-6, 23, Tree::Birch), (-14, 23, Tree::Oak), (-1, 27, Tree::Pine), (-10, 30, Tree::Pine)];
const PLANTS: [&str; 8] =
    ["tall_grass", "tall_grass", "tall_grass", "tall_grass", "fern", "red_flower", "yellow_flower", "blue_flower"];

#[derive(Clone, Copy)]
enum Tree {
    Oak,
    Birch,
    Pine,
}

/// It ignores the seed, because the buildings and viewpoints are fitted to it.
pub struct Landscape {
    noise: Perlin,
    buildings: Placements,
}

fn ramp(from: f32, to: f32, value: f32) -> f32 {
    EaseFunction::SmoothStep.sample_clamped(f32::inverse_lerp(from, to, value))
}

impl Landscape {
    pub fn new(buildings: Placements) -> Self {
        Self { noise: Perlin::new(5), buildings }
    }

    fn wave(&self, at: Vec2, length: f32) -> f32 {
        self.noise.get((at / length + 0.37).as_dvec2().to_array()) as f32
    }

    /// Roughly how far it is to the water's edge; negative in the water.
    fn inland(&self, at: Vec2) -> f32 {
        let lake = (((at - LAKE_CENTER) / LAKE_RADII).length() - 1.0) * LAKE_RADII.y;
        let sea = SEAWARD.perp_dot(at - LAKE_MOUTH).abs() - 6.0 - 0.45 * SEAWARD.dot(at - LAKE_MOUTH);
        let headland = HEADLAND_RADIUS - at.distance(HEADLAND_CENTER);
        let bays = 18.0 * self.wave(at, 70.0) * ramp(60.0, 200.0, at.length());
        lake.min(sea).max(headland) + self.wave(at, 9.0) + bays
    }

    /// The height and name of the top block of the land.
    fn ground(&self, x: i32, z: i32) -> (i32, &'static str) {
        let at = ivec2(x, z).as_vec2();
        let inland = self.inland(at);
        if inland < 1.5 {
            return (WATER + inland.clamp(-7.0, 0.0).floor() as i32, "sand");
        }
        let hills = ramp(58.0, 120.0, at.length()) * (7.0 + 7.0 * self.wave(at, 45.0));
        let ridges = 62.0 * (1.0 - self.wave(at, 170.0).abs()).powi(2) + 7.0 * self.wave(at, 31.0);
        let mountains = ramp(110.0, 300.0, at.length()) * ramp(10.0, 110.0, inland) * ridges;
        let height = MEADOW + (hills * ramp(2.0, 25.0, inland) + mountains).max(0.0) as i32;
        match height + (4.0 * self.wave(at, 13.0)) as i32 {
            SNOW_LINE.. => (height, "snow"),
            TREE_LINE..SNOW_LINE => (height, "stone"),
            _ => (height, "grass"),
        }
    }
}

impl Generator for Landscape {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let registry = column.context().registry().clone();
        let (stone, dirt) = (registry.get("stone")?, registry.get("dirt")?);
        column.fill_layers(0..WATER + 1, registry.get("water")?);
        for (x, z) in column.footprint() {
            let (height, name) = self.ground(x, z);
            let top = registry.get(name)?;
            column.fill_run(x, z, 0..height - 2, stone);
            column.fill_run(x, z, height - 2..height, if name == "grass" { dirt } else { top });
            column.set((x, height, z), top);
        }
        for &(pos, block) in self.buildings.get(&column.pos()).into_iter().flatten() {
            column.set(pos, block);
        }
        Ok(())
    }

    fn decorate(&self, area: &mut FeatureArea) -> Result {
        let registry = area.context().registry();
        let (grass, corner) = (registry.get("grass")?, area.pos().corner(0));
        let grassy_spot = |area: &mut FeatureArea, avoid: IRect| {
            let (x, z) = (corner.x + area.random(0..16), corner.z + area.random(0..16));
            area.surface(x, z).filter(|&top| area.block(top) == grass && !avoid.contains(ivec2(x, z)))
        };
        for (x, z, tree) in COTTAGE_TREES {
            if let Some(root) = area.surface(x, z).filter(|root| root.column() == area.pos()) {
                tree.grow(area, root)?;
            }
        }
        for tree in [Tree::Oak, Tree::Birch, Tree::Pine] {
            if let Some(root) = grassy_spot(area, CLEARING).filter(|_| area.chance(0.6)) {
                tree.grow(area, root)?;
            }
        }
        for name in PLANTS.repeat(5) {
            if let Some(root) = grassy_spot(area, LAWN) {
                area.set_if_air(root + IVec3::Y, registry.get(name)?);
            }
        }
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let registry = survey.context().registry().clone();
        let water = registry.get("water")?;
        survey.answer(|x, z| {
            let (height, name) = self.ground(x, z);
            let land = Surface::new(height, registry.get(name).ok()?);
            Some(if height < WATER { land.under_fluid(WATER, water) } else { land })
        });
        Ok(())
    }
}

impl Tree {
    fn grow(self, area: &mut FeatureArea, root: BlockPos) -> Result {
        // The crown is a stack of discs with these radii, from the bottom up.
        let (wood, foliage, crown): (_, _, &[f32]) = match self {
            Self::Oak => ("log", "leaves", &[2.3, 3.2, 3.2, 2.3, 1.5]),
            Self::Birch => ("birch_log", "leaves", &[1.5, 2.3, 2.3, 1.5, 1.0]),
            Self::Pine => ("log", "pine_leaves", &[3.0, 1.5, 2.3, 1.5, 2.0, 1.0, 1.0, 0.0]),
        };
        let registry = area.context().registry();
        let (wood, foliage, bare) = (registry.get(wood)?, registry.get(foliage)?, area.random(3..6));
        for up in 1..bare + crown.len() as i32 - 2 {
            area.set(root + IVec3::Y * up, wood);
        }
        for (&radius, up) in crown.iter().zip(bare..) {
            for offset in BlockBox::new((-3, up, -3), (3, up, 3)).iter().map(BlockPos::as_ivec3) {
                if offset.xz().as_vec2().length() <= radius {
                    area.set_if_air(root + offset, foliage);
                }
            }
        }
        Ok(())
    }
}
