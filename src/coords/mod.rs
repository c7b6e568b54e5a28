//! Positions, boxes and faces, and every conversion between them.
//!
//! A block spans `[n, n + 1)` on each axis. Whatever must not depend on chunk width works on a
//! fixed grid of 16×16 *columns*, each a stack of 16³ *tiles*.

mod block_box;
mod cell;
mod face;
mod layout;
mod placement;
mod position;

pub use block_box::BlockBox;
pub use face::Face;
pub use layout::ChunkLayout;
pub use placement::Placement;
pub use position::{BlockPos, ChunkPos, ColumnPos, SubchunkPos, TilePos};

pub(crate) use cell::{
    CELL_SHIFTS, LAST_IN_TILE, LAYER_CELLS, TILE, TILE_CELLS, TILE_EDGE, TILE_ROWS, TILE_SHIFT, cell_at, cell_in_shaft,
    cell_index, cell_offset, cell_x, cell_y, cell_z, row_of, shaft_of,
};
