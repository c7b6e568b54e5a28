//! Trees, shrubs and boulders: where they stand, and their shapes.
//!
//! The land is cut into *plots*, each with at most one. A plot decides from its own hash, so the horizon can ask too.

use super::{
    climate::Region,
    land::{Land, Sample},
    materials::Materials,
    noise::ramp,
};
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos},
    generation::FeatureArea,
    simd::floor,
    split_mix::{Random, hash},
};
use bevy::math::{IVec2, IVec3};
use core::ops::Range;
use smallvec::SmallVec;

pub(super) const PLOT: i32 = 8;
/// No crown reaches farther from its trunk.
pub(super) const WIDEST_CROWN: i32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Species {
    Oak,
    Birch,
    Maple,
    Cherry,
    Pine,
    Shrub,
    Boulder,
    Cactus,
}

impl Species {
    /// The chance of something in a plot where woods are thinnest and where thickest, and what it may be.
    fn of(region: Region) -> (f32, f32, &'static [Self]) {
        use Species::{Birch, Boulder, Cactus, Cherry, Maple, Oak, Pine, Shrub};
        match region {
            Region::Meadow => (0.035, 0.1, &[Oak, Oak, Birch, Shrub, Shrub, Boulder]),
            Region::Forest => (0.1, 0.85, &[Oak, Oak, Oak, Oak, Birch, Birch, Pine, Shrub]),
            Region::AutumnWood => (0.08, 0.8, &[Maple, Maple, Maple, Oak, Oak, Birch, Birch]),
            Region::BlossomGrove => (0.04, 0.55, &[Cherry, Cherry, Cherry, Cherry, Birch]),
            Region::Pinewood => (0.12, 0.95, &[Pine, Pine, Pine, Pine, Pine, Pine, Pine, Pine, Birch, Boulder]),
            Region::Moor => (0.06, 0.12, &[Boulder, Boulder, Shrub, Shrub, Pine]),
            Region::Alpine => (0.04, 0.14, &[Pine, Shrub, Boulder]),
            Region::Canyon => (0.05, 0.16, &[Cactus, Cactus, Shrub]),
            Region::Water | Region::Beach | Region::Snowfield => (0.0, 0.0, &[]),
        }
    }
}

pub(super) struct Plot {
    /// The x and z of the trunk.
    pub trunk: IVec2,
    random: Random,
}

impl Plot {
    pub fn new(land: &Land, plot: IVec2) -> Self {
        let mut random = Random(hash(!land.seed, plot.x, plot.y));
        // The last row of each plot stays free, so that no two trunks touch.
        let trunk = plot * PLOT + IVec2::new(random.range(0..PLOT - 1), random.range(0..PLOT - 1));
        Self { trunk, random }
    }

    /// What stands here, if the ground suits it. `height` is the first above the land.
    pub fn tree(mut self, land: &Land, sample: &Sample, height: i32, materials: &Materials) -> Option<Tree> {
        let jitter = self.random.range(-100..100) as f32 / 70.0;
        let region = land.climate(sample, height, jitter).region;
        let (.., choices) = Species::of(region);
        if choices.is_empty() || !self.random.chance(thickness(land, sample, region)) {
            return None;
        }
        let species = choices[self.random.range(0..choices.len() as i32) as usize];
        Some(Tree::new(species, self.random, materials))
    }
}

/// The chance of something in a plot.
pub(super) fn thickness(land: &Land, sample: &Sample, region: Region) -> f32 {
    let (thinnest, thickest, _) = Species::of(region);
    let woods = ramp(-0.08, 0.22, sample.woods + sample.wetness * 0.5);
    (thinnest + (thickest - thinnest) * woods) * land.settings.tree_percent as f32 / 100.0
}

/// A squashed ball of leaves.
#[derive(Clone, Copy)]
struct Lobe {
    middle: IVec3,
    radius: f32,
    /// Its height against its width.
    stretch: f32,
}

/// Positions count from the lowest block of the trunk.
pub(super) struct Tree {
    species: Species,
    pub wood: Block,
    pub leaves: Block,
    pub trunk_height: i32,
    /// The first height above the crown.
    pub height: i32,
    /// How far the crown reaches from the trunk.
    pub reach: i32,
    lobes: SmallVec<[Lobe; 4]>,
    /// Frays the crown.
    seed: u64,
}

impl Tree {
    fn new(species: Species, mut random: Random, materials: &Materials) -> Self {
        // The heights of the trunk, the radius and stretch of the crown, and the lobes around it.
        let (wood, leaves, trunks, radius, stretch, side_lobes): (_, _, _, f32, f32, u32) = match species {
            Species::Oak => (materials.log, materials.leaves, 6..10, 3.2, 0.8, 3),
            Species::Birch => (materials.birch_log, materials.birch_leaves, 8..12, 2.4, 1.7, 0),
            Species::Maple => (materials.dark_log, materials.maple_leaves, 6..10, 3.1, 1.05, 2),
            Species::Cherry => (materials.dark_log, materials.blossom, 5..8, 3.3, 0.55, 3),
            Species::Pine => (materials.dark_log, materials.pine_leaves, 9..17, 0.0, 0.0, 0),
            Species::Shrub => (materials.log, materials.leaves, 1..2, 1.7, 0.8, 0),
            Species::Boulder => (materials.stone, materials.mossy_cobblestone, 0..2, 1.9, 0.85, 0),
            Species::Cactus => (materials.cactus, materials.cactus, 2..5, 0.0, 0.0, 0),
        };
        let trunk_height = random.range(trunks);
        let mut lobes: SmallVec<[Lobe; 4]> = SmallVec::new();
        if radius > 0.0 {
            let radius = radius + random.range(0..8) as f32 / 10.0;
            lobes.push(Lobe { middle: IVec3::Y * (trunk_height - 1), radius, stretch });
            let mut side = IVec2::new(random.range(2..4), random.range(-2..3));
            for _ in 0..side_lobes {
                let middle = IVec3::new(side.x, trunk_height - random.range(2..4), side.y);
                lobes.push(Lobe { middle, radius: radius * 0.72, stretch });
                side = side.perp();
            }
        }
        let (height, reach) = match lobes.first() {
            Some(main) => {
                let reach_of = |lobe: &Lobe| lobe.middle.x.abs().max(lobe.middle.z.abs()) + floor(lobe.radius);
                (trunk_height + 1 + floor(main.radius * stretch), lobes.iter().map(reach_of).fold(0, i32::max))
            }
            None if species == Species::Pine => (trunk_height + 3, 2 + trunk_height / 7),
            None => (trunk_height, 0),
        };
        Self { species, wood, leaves, trunk_height, height, reach, lobes, seed: random.0 }
    }

    pub fn bounds(&self, root: BlockPos) -> BlockBox {
        BlockBox::new(
            root + IVec3::new(-self.reach, 0, -self.reach),
            root + IVec3::new(self.reach, self.height, self.reach),
        )
    }

    /// From the lowest leaves to the highest, at an offset from the trunk.
    pub fn crown(&self, offset: IVec2) -> Option<Range<i32>> {
        if self.species == Species::Pine {
            let lowest = 2 + self.trunk_height / 6;
            let tier = (lowest..self.height).rev().find(|&y| self.is_in_tier(offset, y))?;
            return Some(lowest..tier + 1);
        }
        let fray = f32::from(hash(self.seed, offset.x, offset.y) as u8) / 255.0;
        let through = |lobe: &Lobe| {
            let from_middle = (offset - IVec2::new(lobe.middle.x, lobe.middle.z)).length_squared() as f32;
            let left = lobe.radius * lobe.radius - from_middle - fray * lobe.radius;
            // Crowns are flatter below than above.
            let half = (left > 0.0).then(|| left.sqrt() * lobe.stretch)?;
            Some(lobe.middle.y - floor(half * 0.7)..lobe.middle.y + 1 + floor(half + fray * 0.4))
        };
        self.lobes.iter().filter_map(through).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// A pine is a cone in which every other layer is drawn in.
    fn is_in_tier(&self, offset: IVec2, y: i32) -> bool {
        let from_top = self.height - 1 - y;
        let cone = (self.reach as f32 + 0.7) * from_top as f32 / (self.height - 3) as f32 + 0.6;
        let radius = if from_top % 2 == 1 { cone * 0.55 } else { cone };
        offset.length_squared() as f32 <= radius * radius
    }

    pub fn grow(&self, area: &mut FeatureArea, root: BlockPos) {
        for z in -self.reach..=self.reach {
            for x in -self.reach..=self.reach {
                let offset = IVec2::new(x, z);
                for y in self.crown(offset).unwrap_or_default() {
                    if self.species != Species::Pine || self.is_in_tier(offset, y) {
                        area.set_if_air(root + IVec3::new(x, y, z), self.leaves);
                    }
                }
            }
        }
        for up in 0..self.trunk_height {
            area.set(root + IVec3::Y * up, self.wood);
        }
        // A bough leads out and up to each side lobe.
        for lobe in self.lobes.iter().skip(1) {
            area.set(root + IVec3::new(lobe.middle.x.signum(), lobe.middle.y - 1, lobe.middle.z / 2), self.wood);
        }
    }
}
