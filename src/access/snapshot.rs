use super::error::AccessError;
use crate::{
    block::{Biome, Block, BlockInfo, Tables},
    coords::{BlockBox, BlockPos, ColumnPos, TILE_CELLS, TilePos},
    storage::{Light, Tile, TileGrid},
};
use bevy::math::bounding::Aabb3d;
use core::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

/// Part of a world as it was at one moment. It can be sent to a task, and later edits do not show in it.
///
/// Positions are those of the world that it came from.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) area: BlockBox,
    /// Reaches one block past `area`.
    pub(crate) grid: TileGrid,
    pub(crate) tables: Arc<Tables>,
    /// The columns that the source has nothing for.
    pub(crate) absent: Vec<ColumnPos>,
    pub(crate) has_sky: bool,
}

// Release 0.1 promises these, and a panic cannot leave it half changed.
impl UnwindSafe for Snapshot {}
impl RefUnwindSafe for Snapshot {}

impl Snapshot {
    /// What it covers.
    pub fn area(&self) -> BlockBox {
        self.area
    }

    #[inline]
    fn read<T>(&self, pos: BlockPos, read: impl Fn(&Tile, usize) -> T) -> Result<T, AccessError> {
        if !self.area.contains(pos) {
            return Err(AccessError::OutOfBounds { pos, bounds: self.area });
        }
        Ok(read(self.grid.tile(pos.tile()), pos.cell()))
    }

    /// The block at `pos`.
    #[inline]
    pub fn block(&self, pos: impl Into<BlockPos>) -> Result<Block, AccessError> {
        self.read(pos.into(), |tile, cell| tile.blocks.get(cell))
    }

    /// The 4,096 blocks of a tile that lies wholly inside it, in y-z-x order. It is far quicker than reading each.
    pub fn tile_blocks(&self, tile: TilePos) -> Result<[Block; TILE_CELLS], AccessError> {
        let cube = BlockBox::of_tile(tile);
        match [cube.min(), cube.max()].into_iter().find(|&pos| !self.area.contains(pos)) {
            Some(pos) => Err(AccessError::OutOfBounds { pos, bounds: self.area }),
            None => Ok(self.grid.tile(tile).blocks.to_dense()),
        }
    }

    /// Everything about the block at `pos`. Unlike the registry, this takes no lock.
    pub fn info(&self, pos: impl Into<BlockPos>) -> Result<&BlockInfo, AccessError> {
        Ok(self.tables.info(self.block(pos)?))
    }

    /// The light at `pos`.
    pub fn light(&self, pos: impl Into<BlockPos>) -> Result<Light, AccessError> {
        self.read(pos.into(), Tile::light_at)
    }

    /// The biome at `pos`.
    pub fn biome(&self, pos: impl Into<BlockPos>) -> Result<Biome, AccessError> {
        self.read(pos.into(), |tile, cell| tile.biomes.get(cell))
    }

    /// See [`ReadVoxels::collision_boxes`](super::ReadVoxels::collision_boxes).
    pub fn collision_boxes(&self, pos: impl Into<BlockPos>) -> Result<Vec<Aabb3d>, AccessError> {
        let pos = pos.into();
        self.read(pos, |_, _| self.tables.collision_boxes(pos, |pos| self.grid.block(pos)))
    }
}
