//! Reads palette indices out of bit planes.

use super::CellMask;

/// A palette's bit planes, padded so that the first four are read without a loop.
pub(crate) struct Planes<'a> {
    pub first: [&'a CellMask; 4],
    pub rest: &'a [CellMask],
}

impl<'a> Planes<'a> {
    #[inline(always)]
    pub fn new(planes: &'a [CellMask]) -> Self {
        let plane = |bit: usize| planes.get(bit).unwrap_or(&CellMask::EMPTY);
        Self { first: [plane(0), plane(1), plane(2), plane(3)], rest: planes.get(4..).unwrap_or_default() }
    }

    #[inline(always)]
    pub fn index(&self, cell: usize) -> usize {
        let append = |index: usize, plane: &CellMask| index * 2 + usize::from(plane.get(cell));
        let [a, b, c, d] = self.first;
        let low = (append(usize::from(d.get(cell)), c) << 2) + append(usize::from(b.get(cell)), a);
        match self.rest {
            [] => low,
            [only] => usize::from(only.get(cell)) << 4 | low,
            rest => rest.iter().rev().fold(0, append) << 4 | low,
        }
    }
}
