//! Which cells of a patch have full-detail chunks in their place.

use super::cells::{SIDE, SIDES};
use crate::{coords::Face, storage::set_bits};
use bevy::math::IVec2;

/// The cells of the patch itself, in one of its rows.
const INSIDE: u64 = ((1 << SIDE) - 1) << 1;

/// A bit for each cell, and for the ring of cells around the patch. Bit `x + 1` of row `z + 1` is the cell `(x, z)`.
#[derive(PartialEq)]
pub(super) struct Coverage([u64; SIDE as usize + 2]);

impl Coverage {
    /// `chunk_of` gives the chunk that holds a cell's middle, on each axis by itself. Each chunk is asked about once.
    pub fn new(chunk_of: impl Fn(IVec2) -> IVec2, is_shown: impl Fn(IVec2) -> bool) -> Self {
        let chunks: [IVec2; SIDE as usize + 2] = core::array::from_fn(|index| chunk_of(IVec2::splat(index as i32 - 1)));
        let mut rows = [0; SIDE as usize + 2];
        let mut unfilled = rows.as_mut_slice();
        for along_z in chunks.chunk_by(|a, b| a.y == b.y) {
            let mut row = 0;
            for along_x in chunks.chunk_by(|a, b| a.x == b.x).rev() {
                let cells = if is_shown(IVec2::new(along_x[0].x, along_z[0].y)) { ones(along_x.len()) } else { 0 };
                row = (row << along_x.len()) | cells;
            }
            unfilled.split_off_mut(..along_z.len()).expect("there is a row for each chunk").fill(row);
        }
        Self(rows)
    }

    pub fn has_none_inside(&self) -> bool {
        (0..SIDE).all(|z| self.row(z) & INSIDE == 0)
    }

    /// Whether near terrain ends within the patch, or at its edge on the inside.
    pub fn has_seam(&self) -> bool {
        !self.has_none_inside() && SIDES.into_iter().any(|side| self.borders(side).next().is_some())
    }

    pub fn contains(&self, cell: IVec2) -> bool {
        self.row(cell.y) >> (cell.x + 1) & 1 == 1
    }

    /// Whether none of a rectangle's cells is covered, and whether all are.
    #[inline]
    pub fn has_none_and_all(&self, corner: IVec2, size: IVec2) -> (bool, bool) {
        let cells = ones(size.x as usize) << (corner.x + 1);
        let last_z = corner.y + size.y - 1;
        // Few rectangles have rows between their first and their last, so the processor can foresee the loop's end.
        let [first, last] = [self.row(corner.y), self.row(last_z)];
        let between = (corner.y + 1..last_z).map(|z| self.row(z));
        let (in_any, in_every) =
            between.fold((first | last, first & last), |(any, every), row| (any | row, every & row));
        (in_any & cells == 0, in_every & cells == cells)
    }

    /// The cells of the patch that are covered while the next one toward `face` is not, or the other way round.
    pub fn borders(&self, face: Face) -> impl Iterator<Item = IVec2> {
        let step = face.normal();
        (0..SIDE).flat_map(move |z| {
            let beside = (self.row(z + step.z) << 1) >> (1 + step.x);
            set_bits((self.row(z) ^ beside) & INSIDE).map(move |bit| IVec2::new(bit as i32 - 1, z))
        })
    }

    fn row(&self, z: i32) -> u64 {
        self.0[(z + 1) as usize]
    }
}

fn ones(count: usize) -> u64 {
    (1 << count) - 1
}
