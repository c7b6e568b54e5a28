//! The biomes that tint a subchunk.

use crate::{
    block::Biome,
    coords::{BlockBox, BlockPos, TILE},
    storage::Tiles,
};
use bevy::math::IVec3;

/// The biomes at the corners of a subchunk's tiles. Tints blend between them, which keeps colours
/// smooth, and keeps biome borders from splitting quads.
pub(crate) struct CornerBiomes {
    /// Tiles along each edge of the subchunk, or 0 if all corners have one biome.
    pub(super) span: u32,
    /// Two biomes to a word, the first in the low half.
    pub(super) words: Vec<u32>,
}

impl CornerBiomes {
    /// Asks `biome_at` for each corner of the subchunk `area`, unless it lacks one. The last corners
    /// lie one block past `area`, so they may be above the world.
    pub fn gather(area: BlockBox, mut biome_at: impl FnMut(BlockPos) -> Option<Biome>) -> Option<Self> {
        let span = area.size().x as u32 / TILE as u32;
        let mut biomes = Vec::with_capacity((span as usize + 1).pow(3));
        for tile in BlockBox::new(area.min(), area.max() + IVec3::ONE).tiles() {
            biomes.push(biome_at(tile.origin())?.index() as u32);
        }
        let first = biomes[0];
        if biomes.iter().all(|&biome| biome == first) {
            biomes.truncate(1);
            return Some(Self { span: 0, words: biomes });
        }
        let pack = |pair: &[u32]| pair[0] | pair.get(1).map_or(0, |second| second << u16::BITS);
        Some(Self { span, words: biomes.chunks(2).map(pack).collect() })
    }

    /// Reads them from a grid that reaches one block past `area`.
    pub fn of(grid: &impl Tiles, area: BlockBox) -> Self {
        let biome_at = |pos: BlockPos| Some(grid.biomes(pos.tile()).get(pos.cell()));
        Self::gather(area, biome_at).expect("the grid has every corner")
    }
}
