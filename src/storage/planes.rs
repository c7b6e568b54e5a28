//! Palette indices as bit planes: plane `k` holds bit `k` of every cell's index.

use super::CellMask;
use crate::coords::{TILE_CELLS, TILE_EDGE, TILE_ROWS, cell_x, row_of};
use core::ops::Range;

/// The planes that are read without a loop. They are enough for a palette of 16, which few tiles outgrow.
pub(super) const LOW_PLANES: usize = 4;

/// A word holds four 16-bit *lanes*, so that one multiplication works on four values.
const LANES: usize = 4;
const LOW_BIT_OF_EACH_LANE: u64 = 0x0001_0001_0001_0001;

/// Every cell's index in a lane of its own, row by row.
type IndexLanes = [[u64; TILE_EDGE / LANES]; TILE_ROWS];

/// A palette's bit planes, padded so that the low ones are always there.
pub(super) struct Planes<'a> {
    pub low: [&'a CellMask; LOW_PLANES],
    pub high: &'a [CellMask],
}

impl<'a> Planes<'a> {
    #[inline(always)]
    pub fn new(planes: &'a [CellMask]) -> Self {
        let plane = |bit: usize| planes.get(bit).unwrap_or(&CellMask::EMPTY);
        Self { low: [plane(0), plane(1), plane(2), plane(3)], high: planes.get(LOW_PLANES..).unwrap_or_default() }
    }

    #[inline(always)]
    pub fn index(&self, cell: usize) -> usize {
        let [plane_0, plane_1, plane_2, plane_3] = self.low;
        // Two pairs, so that the processor can work on both at once.
        let upper_pair = append_bit(usize::from(plane_3.get(cell)), plane_2, cell);
        let lower_pair = append_bit(usize::from(plane_1.get(cell)), plane_0, cell);
        (upper_pair << 2) + lower_pair + high_bits(self.high, cell)
    }
}

/// `index` with the cell's bit of `plane` as its new lowest bit.
#[inline(always)]
fn append_bit(index: usize, plane: &CellMask, cell: usize) -> usize {
    index * 2 + usize::from(plane.get(cell))
}

/// What the planes after the low ones add to a cell's index.
#[inline(always)]
fn high_bits(high: &[CellMask], cell: usize) -> usize {
    #[cold]
    fn of_many(high: &[CellMask], cell: usize) -> usize {
        high.iter().rev().fold(0, |index, plane| append_bit(index, plane, cell)) << LOW_PLANES
    }

    match high {
        [] => 0,
        [only] => usize::from(only.get(cell)) << LOW_PLANES,
        many => of_many(many, cell),
    }
}

/// Each row of the low planes, side by side.
pub(crate) type IndexRows = [[u16; LOW_PLANES]; TILE_ROWS];

/// The same planes, rearranged for reading many cells.
#[derive(Clone, Copy)]
pub(crate) struct Indices<'a> {
    rows: &'a IndexRows,
    high: &'a [CellMask],
}

impl<'a> Indices<'a> {
    /// Only the cells of `layers` may be read.
    #[inline(always)]
    pub fn new(planes: &'a [CellMask], layers: Range<usize>, rows: &'a mut IndexRows) -> Self {
        let Planes { low: [plane_0, plane_1, plane_2, plane_3], high } = Planes::new(planes);
        let wanted = layers.start * TILE_EDGE..layers.end * TILE_EDGE;
        for (row, out) in wanted.clone().zip(&mut rows[wanted]) {
            *out = [plane_0.rows()[row], plane_1.rows()[row], plane_2.rows()[row], plane_3.rows()[row]];
        }
        Self { rows, high }
    }

    #[inline(always)]
    pub fn get(&self, cell: usize) -> usize {
        let lane_per_plane: u64 = bytemuck::cast(self.rows[row_of(cell)]);
        let low_bits = gather_from_lanes(lane_per_plane >> cell_x(cell));
        usize::from(low_bits) + high_bits(self.high, cell)
    }
}

/// The plane that holds `bit` of each of `indices`.
#[inline(always)]
pub(super) fn pack_plane(indices: &[u16; TILE_CELLS], bit: usize) -> CellMask {
    let mut plane = CellMask::EMPTY;
    let lanes: IndexLanes = bytemuck::cast(*indices);
    for (row, words) in plane.rows_mut().iter_mut().zip(&lanes) {
        let quarter = |word: usize| gather_from_lanes(words[word] >> bit) << (word * LANES);
        *row = quarter(0) | quarter(1) | quarter(2) | quarter(3);
    }
    plane
}

/// Every cell's index.
#[inline(always)]
pub(super) fn unpack_planes(planes: &[CellMask]) -> [u16; TILE_CELLS] {
    let mut lanes: IndexLanes = [[0; TILE_EDGE / LANES]; TILE_ROWS];
    for (bit, plane) in planes.iter().enumerate() {
        for (words, &row) in lanes.iter_mut().zip(plane.rows()) {
            for (quarter, word) in words.iter_mut().enumerate() {
                *word |= scatter_to_lanes(row >> (quarter * LANES)) << bit;
            }
        }
    }
    bytemuck::cast(lanes)
}

/// Makes four bits of the lowest bit of each lane.
#[inline(always)]
fn gather_from_lanes(lanes: u64) -> u16 {
    /// Multiplying by it moves the lowest bit of lane `n` to bit `n` of the top four.
    const GATHER: u64 = 0x1000_2000_4000_8000;
    const TOP_FOUR_SHIFT: usize = u64::BITS as usize - LANES;
    ((lanes & LOW_BIT_OF_EACH_LANE).wrapping_mul(GATHER) >> TOP_FOUR_SHIFT) as u16
}

/// The inverse of [`gather_from_lanes`], for the lowest four of `bits`.
#[inline(always)]
fn scatter_to_lanes(bits: u16) -> u64 {
    /// Multiplying by it puts a copy of bit `n` at the bottom of lane `n`.
    const SCATTER: u64 = 0x0000_2000_4000_8001;
    const LOWEST_FOUR: u16 = 0b1111;
    (u64::from(bits & LOWEST_FOUR) * SCATTER) & LOW_BIT_OF_EACH_LANE
}
