//! Reads palette indices out of bit planes.

use super::CellMask;
use core::ops::Range;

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
        low + high_bits(self.rest, cell)
    }
}

/// What the planes after the first four add to a cell's index.
#[inline(always)]
fn high_bits(rest: &[CellMask], cell: usize) -> usize {
    #[cold]
    fn of_many(rest: &[CellMask], cell: usize) -> usize {
        rest.iter().rev().fold(0, |index, plane| index * 2 + usize::from(plane.get(cell))) << 4
    }

    match rest {
        [] => 0,
        [only] => usize::from(only.get(cell)) << 4,
        many => of_many(many, cell),
    }
}

/// Each row of the first four planes, side by side.
pub(crate) type IndexRows = [[u16; 4]; 256];

/// The same planes, rearranged for reading many cells.
#[derive(Clone, Copy)]
pub(crate) struct Indices<'a> {
    rows: &'a IndexRows,
    rest: &'a [CellMask],
}

impl<'a> Indices<'a> {
    /// Only the cells of `layers` may be read.
    #[inline(always)]
    pub fn new(planes: &'a [CellMask], layers: Range<usize>, rows: &'a mut IndexRows) -> Self {
        let Planes { first: [a, b, c, d], rest } = Planes::new(planes);
        let wanted = layers.start * 16..layers.end * 16;
        for (row, out) in wanted.clone().zip(&mut rows[wanted]) {
            *out = [a.rows()[row], b.rows()[row], c.rows()[row], d.rows()[row]];
        }
        Self { rows, rest }
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> usize {
        let low = gather_low_bits(bytemuck::cast::<_, u64>(self.rows[cell >> 4 & 255]) >> (cell & 15)) as usize;
        low + high_bits(self.rest, cell)
    }
}

/// The lowest bit of each of four 16-bit lanes. The product gathers them in its top four bits.
#[inline(always)]
pub(super) fn gather_low_bits(lanes: u64) -> u16 {
    ((lanes & 0x0001_0001_0001_0001).wrapping_mul(0x1000_2000_4000_8000) >> 60) as u16
}
