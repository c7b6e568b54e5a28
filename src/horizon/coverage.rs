//! Which cells of a patch have full-detail chunks in their place.

use super::cells::{SIDE, overlap};
use crate::{coords::Face, storage::set_bits};
use bevy::math::IVec2;
use core::ops::Range;

/// The cells of the patch itself, in one of its rows.
const INSIDE: u64 = ((1 << SIDE) - 1) << 1;

/// A bit for each cell, and for the ring of cells around the patch. Bit `x + 1` of row `z + 1` is the cell `(x, z)`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Coverage([u64; SIDE as usize + 2]);

impl Coverage {
    pub const NONE: Self = Self([0; SIDE as usize + 2]);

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

    /// Sets a square of cells, as far as it lies in the patch or its ring. Only if it does is `is_covered` called.
    #[inline]
    pub fn set(&mut self, corner: IVec2, width: i32, is_covered: impl FnOnce() -> bool) {
        let [xs, zs] = [corner.x, corner.y].map(|start| overlap(start + 1..start + 1 + width, 0..SIDE + 2));
        if xs.is_empty() || zs.is_empty() {
            return;
        }
        let cells = ones(xs.len()) << xs.start;
        let covered = if is_covered() { cells } else { 0 };
        for row in &mut self.0[zs.start as usize..zs.end as usize] {
            *row = (*row & !cells) | covered;
        }
    }

    pub fn has_none_inside(&self) -> bool {
        (0..SIDE).all(|z| self.row(z) & INSIDE == 0)
    }

    pub fn has_all_inside(&self) -> bool {
        (0..SIDE).all(|z| self.row(z) & INSIDE == INSIDE)
    }

    /// Whether near terrain ends within the patch, or at its edge on the inside.
    pub fn has_seam(&self) -> bool {
        !self.has_none_inside() && Face::SIDES.into_iter().any(|side| (0..SIDE).any(|z| self.borders(z, side) != 0))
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

    /// The stretches of `xs` that are not covered in one row.
    pub fn uncovered_runs(&self, z: i32, xs: Range<i32>) -> impl Iterator<Item = Range<i32>> {
        let uncovered = !(self.row(z) >> 1) & (ones(xs.len()) << xs.start);
        let starts = set_bits(uncovered & !(uncovered << 1));
        starts.map(move |start| start as i32..start as i32 + (uncovered >> start).trailing_ones() as i32)
    }

    /// The cells of the patch that have a border toward `side`, and had none or the opposite one `before`.
    pub fn new_borders(&self, before: &Self, side: Face) -> impl Iterator<Item = IVec2> {
        (0..SIDE).flat_map(move |z| {
            let is_new = self.borders(z, side) & !self.lasting_borders(before, z, side);
            set_bits(is_new).map(move |bit| IVec2::new(bit as i32 - 1, z))
        })
    }

    /// Whether a cell has a border toward `side`, as it had `before`.
    #[inline]
    pub fn keeps_border(&self, before: &Self, cell: IVec2, side: Face) -> bool {
        self.lasting_borders(before, cell.y, side) >> (cell.x + 1) & 1 == 1
    }

    #[inline]
    fn lasting_borders(&self, before: &Self, z: i32, side: Face) -> u64 {
        self.borders(z, side) & before.borders(z, side) & !(self.row(z) ^ before.row(z))
    }

    /// The cells of a row that are covered while the next one toward `side` is not, or the other way round.
    #[inline]
    fn borders(&self, z: i32, side: Face) -> u64 {
        let step = side.normal();
        let beside = (self.row(z + step.z) << 1) >> (1 + step.x);
        (self.row(z) ^ beside) & INSIDE
    }

    #[inline]
    fn row(&self, z: i32) -> u64 {
        self.0[(z + 1) as usize]
    }
}

fn ones(count: usize) -> u64 {
    (1 << count) - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn setting_chunks_one_by_one_equals_asking_about_them_all() {
        let mut rng = fastrand::Rng::with_seed(7);
        for width in [1, 4, 32] {
            let (mut coverage, mut shown) = (Coverage::NONE, Vec::new());
            for _ in 0..100 {
                let chunk = IVec2::new(rng.i32(-2..SIDE / width + 2), rng.i32(-2..SIDE / width + 2));
                shown.retain(|&other| other != chunk);
                shown.extend(rng.bool().then_some(chunk));
                coverage.set(chunk * width, width, || shown.contains(&chunk));
                let chunk_of = |cell: IVec2| cell.div_euclid(IVec2::splat(width));
                assert_eq!(coverage, Coverage::new(chunk_of, |chunk| shown.contains(&chunk)));
            }
        }
    }
}
