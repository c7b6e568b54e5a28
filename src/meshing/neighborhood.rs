//! A tile with its 26 neighbours.

use crate::{
    block::{Block, BlockInfo, Tables, Traits},
    coords::{BlockPos, TILE_SHIFT, TilePos, cell_index},
    storage::{Light, Tile, Tiles},
};
use bevy::math::IVec3;

/// How far apart neighbours along z and along y are in [`Neighborhood::tiles`]. Along x it is 1.
const Z_STRIDE: usize = 3;
const Y_STRIDE: usize = 9;
const MIDDLE: usize = Y_STRIDE + Z_STRIDE + 1;
/// The middle tile, and the six that share a face with it.
const NEARBY: [usize; 7] =
    [MIDDLE, MIDDLE - 1, MIDDLE + 1, MIDDLE - Y_STRIDE, MIDDLE + Y_STRIDE, MIDDLE - Z_STRIDE, MIDDLE + Z_STRIDE];

/// Positions count from the middle tile's lowest corner, and may lie in any of the neighbours.
pub(super) struct Neighborhood<'a> {
    /// In y-z-x order.
    tiles: [&'a Tile; 27],
    pub tables: &'a Tables,
    /// Of the middle tile.
    pos: TilePos,
}

impl<'a> Neighborhood<'a> {
    pub fn new(grid: &'a impl Tiles, pos: TilePos, tables: &'a Tables) -> Self {
        let mut tiles = [grid.tile(pos); 27];
        for (y, layer) in (-1..).zip(tiles.as_chunks_mut::<Y_STRIDE>().0) {
            for (z, row) in (-1..).zip(layer.as_chunks_mut::<Z_STRIDE>().0) {
                for (x, tile) in (-1..).zip(row) {
                    *tile = grid.tile(pos.offset(IVec3::new(x, y, z)));
                }
            }
        }
        Self { tiles, tables, pos }
    }

    /// Where the cell `at` is in its world.
    pub fn block_pos(&self, at: IVec3) -> BlockPos {
        self.pos.origin() + at
    }

    pub fn middle(&self) -> &'a Tile {
        self.tiles[MIDDLE]
    }

    /// The tile that is `offset` tiles from the middle one.
    #[inline(always)]
    pub fn tile(&self, offset: IVec3) -> &'a Tile {
        self.tiles[(MIDDLE as i32 + offset.y * Y_STRIDE as i32 + offset.z * Z_STRIDE as i32 + offset.x) as usize]
    }

    /// The tile that holds the cell `at`.
    #[inline(always)]
    pub fn tile_of(&self, at: IVec3) -> &'a Tile {
        self.tile(at >> TILE_SHIFT)
    }

    #[inline(always)]
    pub fn block(&self, at: IVec3) -> Block {
        self.tile_of(at).blocks.get(cell_index(at))
    }

    #[inline(always)]
    pub fn traits(&self, at: IVec3) -> &'a Traits {
        self.tables.traits(self.block(at))
    }

    pub fn info(&self, at: IVec3) -> &'a BlockInfo {
        self.tables.info(self.block(at))
    }

    #[inline(always)]
    pub fn light(&self, at: IVec3) -> Light {
        self.tile_of(at).light_at(cell_index(at))
    }

    /// Whether any of the 27 tiles has coloured light.
    pub fn has_colored_light(&self) -> bool {
        self.tiles.iter().any(|tile| tile.light.is_colored())
    }

    /// Whether the middle tile or one that shares a face with it holds a block that passes `test`.
    #[inline(always)]
    pub fn any_nearby(&self, test: impl Fn(&Traits) -> bool) -> bool {
        NEARBY.iter().any(|&index| self.tiles[index].blocks.holds(|block| test(self.tables.traits(block))))
    }
}
