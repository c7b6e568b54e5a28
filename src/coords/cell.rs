//! How the cells of a tile are numbered.
//!
//! A *cell* is the place of one block in a tile, and has the index `y * 256 + z * 16 + x`. A *row* is the 16 cells
//! along x, a *layer* is the 256 cells at one y, and a *shaft* is the cells at one x and z.

use bevy::math::IVec3;

/// Blocks along one edge of a tile.
pub(crate) const TILE: i32 = 16;
/// [`TILE`], for indexing.
pub(crate) const TILE_EDGE: usize = TILE as usize;
/// Shifting a block's coordinate right by this gives its tile's, rounded down.
pub(crate) const TILE_SHIFT: u32 = TILE.ilog2();
/// The highest x, y or z within a tile.
pub(crate) const LAST_IN_TILE: usize = TILE_EDGE - 1;
/// Cells in one layer, which is also the number of shafts.
pub(crate) const LAYER_CELLS: usize = TILE_EDGE * TILE_EDGE;
/// Rows in one tile. They are numbered `y * 16 + z`.
pub(crate) const TILE_ROWS: usize = TILE_EDGE * TILE_EDGE;
/// Blocks in one tile.
pub(crate) const TILE_CELLS: usize = LAYER_CELLS * TILE_EDGE;

const Z_SHIFT: usize = TILE_SHIFT as usize;
const Y_SHIFT: usize = 2 * Z_SHIFT;
/// Per axis, the shift of its coordinate within a cell's index.
pub(crate) const CELL_SHIFTS: [usize; 3] = [0, Y_SHIFT, Z_SHIFT];

/// The cell at coordinates that lie within the tile.
#[inline(always)]
pub(crate) const fn cell_at(x: usize, y: usize, z: usize) -> usize {
    (y << Y_SHIFT) | (z << Z_SHIFT) | x
}

/// The cell of `shaft` that lies in layer `y`.
#[inline(always)]
pub(crate) const fn cell_in_shaft(shaft: usize, y: usize) -> usize {
    (y << Y_SHIFT) | shaft
}

#[inline(always)]
pub(crate) const fn cell_x(cell: usize) -> usize {
    cell % TILE_EDGE
}

#[inline(always)]
pub(crate) const fn cell_y(cell: usize) -> usize {
    (cell >> Y_SHIFT) % TILE_EDGE
}

#[inline(always)]
pub(crate) const fn cell_z(cell: usize) -> usize {
    (cell >> Z_SHIFT) % TILE_EDGE
}

/// The row that holds a cell: `y * 16 + z`.
#[inline(always)]
pub(crate) const fn row_of(cell: usize) -> usize {
    (cell >> Z_SHIFT) % TILE_ROWS
}

/// The shaft that holds a cell: `z * 16 + x`.
#[inline(always)]
pub(crate) const fn shaft_of(cell: usize) -> usize {
    cell % LAYER_CELLS
}

/// The index, in y-z-x order, of the cell at `offset` modulo 16.
#[inline]
pub(crate) const fn cell_index(offset: IVec3) -> usize {
    cell_at(within_tile(offset.x), within_tile(offset.y), within_tile(offset.z))
}

/// The inverse of [`cell_index`].
#[inline]
pub(crate) const fn cell_offset(cell: usize) -> IVec3 {
    IVec3::new(cell_x(cell) as i32, cell_y(cell) as i32, cell_z(cell) as i32)
}

/// A coordinate modulo 16. The mask gives the right answer below zero too, where `%` does not.
#[inline(always)]
const fn within_tile(coordinate: i32) -> usize {
    (coordinate & (TILE - 1)) as usize
}
