//! How far a fluid's surface lies below the tops of its cells.

use super::{
    neighborhood::Neighborhood,
    shade::{CornerShade, Shade},
};
use crate::coords::{Face, TILE_EDGE};
use bevy::math::IVec3;

/// The drop of a cell without the fluid. It is more than any real one, so it never decides a corner.
const DRY: u8 = u8::MAX;
const UNREAD: u8 = DRY - 1;
/// Among 3×3 cells, the 2×2 that share a corner, counted from the first of them.
const CELLS_AT_CORNER: [usize; 4] = [0, 1, 3, 4];
/// A tile and one cell on either side.
const PADDED: usize = TILE_EDGE + 2;

/// One fluid in and around a tile. Up to nine cells ask for each drop, so it is read only once.
pub(super) struct Drops<'a> {
    neighborhood: &'a Neighborhood<'a>,
    fluid: u8,
    /// By y, z and x.
    cells: [[[u8; PADDED]; PADDED]; TILE_EDGE],
}

impl<'a> Drops<'a> {
    pub fn new(neighborhood: &'a Neighborhood<'a>, fluid: u8) -> Self {
        Self { neighborhood, fluid, cells: [[[UNREAD; PADDED]; PADDED]; TILE_EDGE] }
    }

    /// How far each corner of a face lies below the top of its cell, in place of occlusion.
    pub fn of_face(&mut self, at: IVec3, face: Face) -> Shade {
        if face == Face::NegY || self.is_submerged(at) {
            return Shade::default();
        }
        // The 3×3 cells around `at`, with x running fastest.
        let mut around = [DRY; 9];
        for (z, row) in (-1..=1).zip(around.chunks_exact_mut(3)) {
            for (x, drop) in (-1..=1).zip(row) {
                *drop = self.of_cell(at + IVec3::new(x, 0, z));
            }
        }
        let [u, v] = face.plane_axes();
        Shade::from_corners(core::array::from_fn(|corner| {
            // The corner's place in the cell: 0 or 1 along each axis.
            let mut vertex = face.normal().max(IVec3::ZERO);
            vertex[u] = (corner % 2) as i32;
            vertex[v] = (corner / 2) as i32;
            let first = (vertex.z * 3 + vertex.x) as usize;
            let least_drop = CELLS_AT_CORNER.iter().fold(DRY, |least, step| least.min(around[first + step]));
            // The lower corners of a side stay on the cell's floor.
            CornerShade { sky: 0, block: 0, occlusion: least_drop * vertex.y as u8 }
        }))
    }

    #[inline]
    fn of_cell(&mut self, cell: IVec3) -> u8 {
        let [x, y, z] = [cell.x + 1, cell.y, cell.z + 1].map(|index| index as usize);
        if self.cells[y][z][x] == UNREAD {
            self.cells[y][z][x] = self.read(cell);
        }
        self.cells[y][z][x]
    }

    fn read(&self, cell: IVec3) -> u8 {
        let traits = self.neighborhood.traits(cell);
        if traits.fluid != self.fluid {
            DRY
        } else if self.is_submerged(cell) {
            0
        } else {
            traits.fluid_drop
        }
    }

    fn is_submerged(&self, cell: IVec3) -> bool {
        self.neighborhood.traits(cell + IVec3::Y).fluid == self.fluid
    }
}
