//! Tiles in bulk: what tasks are given, and what they give back.

use super::{BiomeTile, BlockTile, Light, LightTile, MAX_LIGHT, TileLight};
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos, TilePos},
};
use bevy::math::IVec3;

/// Everything stored for 16³ blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tile {
    pub blocks: BlockTile,
    pub light: TileLight,
    pub biomes: BiomeTile,
}

impl Tile {
    /// What lies above and below a world.
    pub fn outside(has_sky: bool) -> Self {
        let sky = LightTile::Uniform(if has_sky { MAX_LIGHT } else { 0 });
        Self { light: TileLight::new(sky, LightTile::default()), ..Self::default() }
    }

    #[inline]
    pub fn light_at(&self, cell: usize) -> Light {
        self.light.get(cell)
    }
}

/// The tiles of one column, from the world's floor to its ceiling.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    pub tiles: Vec<Tile>,
    /// The source supplied the light, so first light leaves it as it is.
    pub keeps_light: bool,
}

/// A snapshot in which tiles can be looked up.
pub(crate) trait Tiles {
    /// # Panics
    /// If it does not reach `pos`.
    fn tile(&self, pos: TilePos) -> &Tile;

    /// Above and below a world, those of the nearest tile in it.
    fn biomes(&self, pos: TilePos) -> &BiomeTile {
        &self.tile(pos).biomes
    }
}

/// A box of tiles.
#[derive(Clone, Debug)]
pub(crate) struct TileGrid {
    min: IVec3,
    size: IVec3,
    /// In y-z-x order.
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

impl Tiles for TileGrid {
    #[inline]
    fn tile(&self, pos: TilePos) -> &Tile {
        self.tile(pos)
    }
}
