//! What the tasks that join and mesh a chunk are given.

use crate::{
    coords::{ChunkLayout, ChunkPos, ColumnPos},
    storage::{Column, Tile, TileGrid},
};
use std::sync::Arc;

/// A snapshot of a chunk's columns and of the ring around them. Taking it copies no tile.
pub(crate) struct Surroundings {
    pub(super) chunk: ChunkPos,
    pub layout: ChunkLayout,
    pub has_sky: bool,
    /// In the order of [`ChunkLayout::padded_columns`].
    pub columns: Vec<(ColumnPos, Arc<Column>)>,
    /// Those of them that lie in ready chunks.
    pub ready: Vec<ColumnPos>,
}

impl Surroundings {
    /// The chunk's tiles and their neighbours, with open air above and below the world.
    pub fn grid(&self) -> TileGrid {
        let heights = self.layout.tile_range();
        // A grid visits its columns in this order at every height.
        let mut columns = self.columns.iter().cycle();
        let grid = TileGrid::gather(self.layout.chunk_box(self.chunk).grown(1), |pos| {
            let (column_pos, column) = columns.next()?;
            debug_assert_eq!(*column_pos, pos.column());
            let nearest_y = pos.0.y.clamp(heights.start, heights.end - 1);
            let nearest = &column.tiles[(nearest_y - heights.start) as usize];
            Some(if nearest_y == pos.0.y {
                nearest.clone()
            } else {
                Tile { biomes: nearest.biomes.clone(), ..Tile::outside(self.has_sky) }
            })
        });
        grid.expect("a chunk has columns")
    }
}
