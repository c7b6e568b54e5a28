//! The blocks and biomes that Highlands uses.

use super::{
    climate::{Cover, Region},
    land::SEA_LEVEL,
    shaft::{Shaft, Span},
    strata::{Bed, bed_at},
};
use crate::{
    block::{Biome, Block},
    generation::declare_materials,
};

/// In the order of [`Region`].
const BIOMES: [(Region, &str); 11] = [
    (Region::Water, "ocean"),
    (Region::Beach, "beach"),
    (Region::Meadow, "plains"),
    (Region::Forest, "forest"),
    (Region::AutumnWood, "autumn_wood"),
    (Region::BlossomGrove, "blossom_grove"),
    (Region::Pinewood, "pinewood"),
    (Region::Moor, "moor"),
    (Region::Canyon, "canyon"),
    (Region::Alpine, "mountains"),
    (Region::Snowfield, "snowy_peaks"),
];

/// The red rock of canyons ends here, on the way down.
pub(super) const LOWEST_RED_ROCK: i32 = SEA_LEVEL - 16;

declare_materials! {
    biomes: BIOMES.map(|(_, name)| name),
    blocks:
    stone limestone granite shale red_rock sandstone ochre_rock rust_rock bedrock
    dirt grass snowy_grass forest_floor sand red_sand gravel snow moss mossy_cobblestone water lava
    coal_ore iron_ore copper_ore gold_ore diamond_ore violet_crystal azure_crystal jade_crystal amber_crystal
    log birch_log dark_log leaves birch_leaves maple_leaves blossom pine_leaves cactus
    tall_grass fern heather reeds red_flower yellow_flower blue_flower white_flower dead_bush mushroom
}

impl Materials {
    pub fn biome(&self, region: Region) -> Biome {
        self.biomes[region as usize]
    }

    pub fn region(&self, biome: Biome) -> Option<Region> {
        self.biomes.iter().position(|&listed| listed == biome).map(|index| BIOMES[index].0)
    }

    pub fn rock(&self, bed: Bed, is_red: bool) -> Block {
        match (bed, is_red) {
            (Bed::Common, false) => self.stone,
            (Bed::Pale, false) => self.limestone,
            (Bed::Warm, false) => self.granite,
            (Bed::Dark, false) => self.shale,
            (Bed::Common, true) => self.red_rock,
            (Bed::Pale, true) => self.sandstone,
            (Bed::Warm, true) => self.ochre_rock,
            (Bed::Dark, true) => self.rust_rock,
        }
    }

    pub fn rock_at(&self, shaft: &Shaft, y: i32) -> Block {
        self.rock(bed_at(y, shaft.uplift), shaft.is_arid && y >= LOWEST_RED_ROCK)
    }

    /// The top block, and the soil beneath it. None for bare rock.
    #[inline]
    pub fn cover(&self, cover: Cover) -> Option<(Block, Block)> {
        Some(match cover {
            Cover::Bare => return None,
            Cover::Grass => (self.grass, self.dirt),
            Cover::SnowyGrass => (self.snowy_grass, self.dirt),
            Cover::Needles => (self.forest_floor, self.dirt),
            Cover::Sand => (self.sand, self.sand),
            Cover::RedSand => (self.red_sand, self.red_rock),
            Cover::Gravel => (self.gravel, self.stone),
            Cover::Snow => (self.snow, self.snow),
        })
    }

    /// The highest block of one of the spans of `shaft`.
    pub fn top_of(&self, span: Span, shaft: &Shaft) -> Block {
        self.cover(span.cover).map_or_else(|| self.rock_at(shaft, span.top - 1), |(top, _)| top)
    }
}
