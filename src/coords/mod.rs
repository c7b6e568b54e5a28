//! Positions, boxes and faces, and every conversion between them.
//!
//! A block spans `[n, n + 1)` on each axis. Whatever must not depend on chunk width works on a
//! fixed grid of 16×16 *columns*, each a stack of 16³ *tiles*.

mod block_box;
mod face;
mod layout;
mod position;

pub use block_box::BlockBox;
pub use face::Face;
pub use layout::ChunkLayout;
pub use position::{BlockPos, ChunkPos, ColumnPos, SubchunkPos};
pub(crate) use position::{TilePos, cell_index, cell_offset};

/// Blocks along one edge of a tile.
pub(crate) const TILE: i32 = 16;
/// Blocks in one tile.
pub(crate) const TILE_CELLS: usize = 4096;
/// Per axis, the shift of its coordinate within a cell's index.
pub(crate) const CELL_SHIFTS: [usize; 3] = [0, 8, 4];
