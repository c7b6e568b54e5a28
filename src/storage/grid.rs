//! Tiles in bulk: what tasks are given, and what they give back.

use super::{BiomeTile, BlockTile, Light, LightTile, set_bits};
use crate::{
    block::{Block, Tables},
    coords::{BlockBox, BlockPos, TilePos},
};
use bevy::math::IVec3;

/// Everything stored for 16³ blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tile {
    pub blocks: BlockTile,
    /// Indexed by [`Channel`](super::Channel).
    pub light: [LightTile; 2],
    pub biomes: BiomeTile,
}

impl Tile {
    /// What lies above and below a world.
    pub fn outside(has_sky: bool) -> Self {
        Self { light: [LightTile::Uniform(if has_sky { 15 } else { 0 }), LightTile::default()], ..Self::default() }
    }

    #[inline]
    pub fn light_at(&self, cell: usize) -> Light {
        Light::of_cell(&self.light, cell)
    }
}

/// The tiles of one column, from the world's floor to its ceiling.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    pub tiles: Vec<Tile>,
    /// The source supplied the light, so first light leaves it as it is.
    pub keeps_light: bool,
}

/// For each x and z of a column, how many cells there are up to and including the highest that is not air.
#[derive(Clone, Debug)]
pub(crate) struct Heightmap(pub [u16; 256]);

impl Heightmap {
    /// Measures tiles that are listed from the floor up.
    pub fn of<'a>(tiles: impl DoubleEndedIterator<Item = &'a BlockTile> + ExactSizeIterator, tables: &Tables) -> Self {
        let (mut heights, mut unknown) = ([0; 256], [u64::MAX; 4]);
        let is_filled = |block| !tables.traits(block).air;
        for (level, tile) in tiles.enumerate().rev().filter(|(_, tile)| tile.holds(is_filled)) {
            for (y, layer) in tile.select(is_filled).layers().iter().enumerate().rev() {
                for (word, unknown) in unknown.iter_mut().enumerate() {
                    set_bits(layer[word] & *unknown)
                        .for_each(|bit| heights[word * 64 + bit] = (level * 16 + y + 1) as u16);
                    *unknown &= !layer[word];
                }
            }
            if unknown == [0; 4] {
                break;
            }
        }
        Self(heights)
    }
}

/// A box of tiles.
#[derive(Clone, Debug)]
pub(crate) struct TileGrid {
    min: IVec3,
    size: IVec3,
    tiles: Vec<Tile>,
}

impl TileGrid {
    /// Gathers every tile that `area` reaches into, unless `tile_at` lacks one.
    pub fn gather(area: BlockBox, tile_at: impl FnMut(TilePos) -> Option<Tile>) -> Option<Self> {
        let min = area.min().tile().0;
        let size = area.max().tile().0 - min + 1;
        let mut tiles = Vec::with_capacity(size.element_product() as usize);
        for tile in area.tiles().map(tile_at) {
            tiles.push(tile?);
        }
        Some(Self { min, size, tiles })
    }

    /// # Panics
    /// If `pos` is outside the grid.
    #[inline]
    pub fn tile(&self, pos: TilePos) -> &Tile {
        let at = pos.0 - self.min;
        debug_assert!(at.cmpge(IVec3::ZERO).all() && at.cmplt(self.size).all());
        &self.tiles[((at.y * self.size.z + at.z) * self.size.x + at.x) as usize]
    }

    #[inline]
    pub fn block(&self, pos: BlockPos) -> Block {
        self.tile(pos.tile()).blocks.get(pos.cell())
    }
}
