//! The blocks and biomes that the built-in terrain uses.

use super::land::{Region, SEA_LEVEL, Site};
use crate::{
    block::{Biome, Block},
    generation::declare_materials,
};

/// In the order of [`Region`].
const BIOMES: [&str; 7] = ["ocean", "beach", "plains", "forest", "desert", "mountains", "snowy_peaks"];
/// The sea bed is gravel below this height, and sand above it.
const GRAVEL_BELOW: i32 = SEA_LEVEL - 14;

declare_materials! {
    biomes: BIOMES,
    blocks:
    stone bedrock dirt grass sand sandstone gravel snow water lava
    coal_ore iron_ore copper_ore gold_ore diamond_ore
    log birch_log leaves pine_leaves cactus
    tall_grass fern red_flower yellow_flower blue_flower dead_bush mushroom
}

impl Materials {
    pub fn biome(&self, site: &Site) -> Biome {
        self.biomes[site.region as usize]
    }

    pub fn is_region(&self, biome: Biome, region: Region) -> bool {
        self.biomes[region as usize] == biome
    }

    /// The top block, and the soil beneath it.
    pub fn ground(&self, site: &Site) -> (Block, Block) {
        match site.region {
            _ if site.is_cliff => (self.stone, self.stone),
            Region::Ocean if site.height < GRAVEL_BELOW => (self.gravel, self.gravel),
            Region::Ocean | Region::Beach => (self.sand, self.sand),
            Region::Desert => (self.sand, self.sandstone),
            Region::SnowyPeaks => (self.snow, self.snow),
            _ if site.height < SEA_LEVEL => (self.sand, self.sand),
            Region::Plains | Region::Forest | Region::Mountains => (self.grass, self.dirt),
        }
    }
}
