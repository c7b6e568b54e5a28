//! What joining and meshing a chunk work from.

use crate::{
    coords::{ChunkLayout, ColumnPos, TilePos},
    storage::{BiomeTile, Column, Tile, Tiles},
};
use std::sync::Arc;

/// A snapshot of a chunk's columns and of the ring around them. Taking it copies no tile.
pub(crate) struct Surroundings {
    pub layout: ChunkLayout,
    pub has_sky: bool,
    /// In the order of [`ChunkLayout::padded_columns`].
    pub columns: Vec<(ColumnPos, Arc<Column>)>,
    /// Those of them that lie in ready chunks.
    pub ready: Vec<ColumnPos>,
    /// What lies above and below the world.
    pub(super) outside: Tile,
}

impl Surroundings {
    #[inline]
    fn tiles_of(&self, pos: ColumnPos) -> &[Tile] {
        let (first, _) = self.columns[0];
        let row_length = self.layout.span() + 2;
        let (found, column) = &self.columns[((pos.z - first.z) * row_length + pos.x - first.x) as usize];
        debug_assert_eq!(*found, pos);
        &column.tiles
    }
}

impl Tiles for Surroundings {
    #[inline]
    fn tile(&self, pos: TilePos) -> &Tile {
        let level = usize::try_from(pos.0.y - self.layout.tile_range().start).ok();
        level.and_then(|level| self.tiles_of(pos.column()).get(level)).unwrap_or(&self.outside)
    }

    fn biomes(&self, pos: TilePos) -> &BiomeTile {
        let heights = self.layout.tile_range();
        &self.tile(pos.column().tile(pos.0.y.clamp(heights.start, heights.end - 1))).biomes
    }
}
