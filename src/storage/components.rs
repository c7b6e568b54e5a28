//! The components of a subchunk. Each is a cube of tiles, in y-z-x order.

use super::{BiomeTile, BlockTile, Light, TileLight};
use crate::{
    block::{Biome, Block},
    coords::{ChunkLayout, TILE, TILE_SHIFT, cell_index, cell_offset},
};
use bevy::prelude::*;
use smallvec::SmallVec;

/// At the narrowest chunk width a subchunk is one tile, which then needs no allocation.
type Tiles<T> = SmallVec<[T; 1]>;

/// The blocks of a subchunk: palettes with packed indices. A uniform tile allocates nothing.
///
/// Positions count from the subchunk's lowest corner. Edit a live world
/// with [`VoxelsMut`](crate::access::VoxelsMut), which also relights, remeshes and saves.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct BlockStorage(pub(crate) Tiles<BlockTile>);

/// The light of a subchunk: 4 bits of sky light and 4 of block light, or 4 for each colour in a tile that has
/// coloured light. A uniform tile of white light allocates nothing.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct LightStorage(pub(crate) Tiles<TileLight>);

/// The biomes of a subchunk: palettes on a grid of 4×4×4 blocks. A uniform tile allocates nothing.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct BiomeStorage(pub(crate) Tiles<BiomeTile>);

/// The tile and cell at `local`, in a cube of `tiles` tiles.
fn locate(tiles: usize, local: UVec3) -> (usize, usize) {
    // Log₂ of the tiles along one edge of the cube.
    let shift = tiles.ilog2() / 3;
    let width = (TILE as u32) << shift;
    assert!(local.max_element() < width, "{local} is outside the subchunk");
    let tile = local >> TILE_SHIFT;
    let row = (tile.y << shift) | tile.z;
    let slot = (row << shift) | tile.x;
    (slot as usize, cell_index(local.as_ivec3()))
}

impl BlockStorage {
    /// A subchunk of one block.
    pub fn filled(layout: ChunkLayout, block: Block) -> Self {
        Self(SmallVec::from_elem(BlockTile::Uniform(block), layout.span().pow(3) as usize))
    }

    /// A subchunk of air in which each `(x, z)` holds `height(x, z)` cells of `block`.
    pub fn from_heights(layout: ChunkLayout, block: Block, height: impl Fn(u32, u32) -> u32) -> Self {
        let span = layout.span();
        let tile = |slot: i32| {
            let origin = IVec3::new(slot % span, slot / (span * span), slot / span % span) * TILE;
            BlockTile::from_fn(|cell| {
                let at = (origin + cell_offset(cell)).as_uvec3();
                if at.y < height(at.x, at.z) { block } else { Block::AIR }
            })
        };
        Self((0..span.pow(3)).map(tile).collect())
    }

    /// The block at `local`.
    ///
    /// # Panics
    /// If `local` is outside the subchunk.
    pub fn get(&self, local: UVec3) -> Block {
        let (tile, cell) = locate(self.0.len(), local);
        self.0[tile].get(cell)
    }

    /// Sets the block at `local`, and returns the one that was there. A live world does not notice.
    ///
    /// # Panics
    /// If `local` is outside the subchunk.
    pub fn set(&mut self, local: UVec3, block: Block) -> Block {
        let (tile, cell) = locate(self.0.len(), local);
        self.0[tile].set(cell, block)
    }

    /// The number of cells whose block passes `test`. It reads only the palettes.
    pub fn count(&self, test: impl Fn(Block) -> bool) -> usize {
        self.0.iter().flat_map(BlockTile::palette).filter(|&(block, _)| test(block)).map(|(_, count)| count).sum()
    }
}

impl LightStorage {
    /// The light at `local`.
    ///
    /// # Panics
    /// If `local` is outside the subchunk.
    pub fn get(&self, local: UVec3) -> Light {
        let (tile, cell) = locate(self.0.len(), local);
        self.0[tile].get(cell)
    }
}

impl BiomeStorage {
    /// The biome at the block `local`.
    ///
    /// # Panics
    /// If `local` is outside the subchunk.
    pub fn get(&self, local: UVec3) -> Biome {
        let (tile, cell) = locate(self.0.len(), local);
        self.0[tile].get(cell)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storage_is_made_from_one_block_or_from_heights() {
        let stone = Block::from_index(1);
        for width in [16, 32, 64] {
            let layout = ChunkLayout::new(width, 128, 0);
            let mut filled = BlockStorage::filled(layout, stone);
            assert_eq!(filled.0.iter().map(BlockTile::heap_bytes).sum::<usize>(), 0);
            assert_eq!(filled.set(UVec3::splat(width - 1), Block::AIR), stone);
            assert_eq!(filled.count(|block| block == stone), width.pow(3) as usize - 1);

            let ramp = BlockStorage::from_heights(layout, stone, |x, _| x);
            assert_eq!(ramp.count(|block| block == stone), (width * width * (width - 1) / 2) as usize);
            assert_eq!(ramp.get(UVec3::new(width - 1, width - 2, 3)), stone);
            assert_eq!(ramp.get(UVec3::new(3, 3, width - 1)), Block::AIR);
        }
    }
}
