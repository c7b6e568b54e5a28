//! Smooth light and ambient occlusion.
//!
//! A corner averages the open cells among the four that touch it in front of the face. The
//! diagonal one counts only if it can be reached, so light never leaks between two walls that meet
//! along an edge.

use super::{
    face_shade::FaceShade,
    neighborhood::Neighborhood,
    padded_mask::PaddedMask,
    quality::Quality,
    shade::{CHANNEL_BITS, CORNER_LIGHT_BITS, CORNER_OCCLUSION_BITS, LEVEL_MASK, Shade},
    stored_rows::{BLOCK_SHIFT, COUNT_SHIFT, FIELD_MASK, Sheet, StoredRows, Wall},
    tile_bits::{LAST, LAST_ROW_SHIFT, ROW_CELLS, WORD_ROWS, YLayer},
};
use crate::{
    coords::{Face, TILE, cell_index},
    storage::{CellMask, WEST_EDGE, set_bits},
};
use bevy::math::IVec3;

/// Cells along each edge of a tile with its rim.
const PADDED: usize = ROW_CELLS + 2;
/// The distance between neighbours in [`Samples::cells`], along x, y and z.
const STRIDES: [usize; 3] = [1, PADDED * PADDED, PADDED];
/// A power of two, so that a remainder stands in for bounds checks.
const CAPACITY: usize = 8192;
/// Room past [`CAPACITY`] for the cells around any index, which saves their bounds check too.
const SLACK: usize = 1024;

/// The two rows of a y-layer that lie in the rim, among bits for each z counted from there.
const RIM_ROWS: u32 = 1 | 1 << (PADDED - 1);
/// The sixteen rows between them.
const INNER_ROWS: u32 = (u16::MAX as u32) << 1;

/// More than any sum of four samples, and a power of two.
const SUM_LIMIT: usize = 8 << COUNT_SHIFT;

/// For each sum of one to four open samples, their mean as one corner's light.
static MEAN_LIGHT: [u16; SUM_LIMIT] = {
    let mut table = [0; SUM_LIMIT];
    let mut sum: usize = 1 << COUNT_SHIFT;
    while sum < 5 << COUNT_SHIFT {
        let count = sum >> COUNT_SHIFT;
        let sky = mean_in_half_levels(sum & FIELD_MASK, count);
        let block = mean_in_half_levels(sum >> BLOCK_SHIFT & FIELD_MASK, count);
        table[sum] = (sky | block << CHANNEL_BITS) as u16;
        sum += 1;
    }
    table
};

/// `2 * total / count`, rounded to the nearest.
const fn mean_in_half_levels(total: usize, count: usize) -> usize {
    (total * 4 + count) / (count * 2)
}

/// The parts of a row that are unpacked on their own: its cell in the rim on each side, and the sixteen between.
#[derive(Clone, Copy, PartialEq)]
enum Segment {
    West,
    Middle,
    East,
}

impl Segment {
    /// A bit for each z at which some of `cells` need it. The inner rows of the middle are unpacked all at once, so
    /// one of them stands for the rest.
    #[inline(always)]
    fn rows_read_by(self, cells @ [a, b, c, d]: YLayer) -> u32 {
        match self {
            Self::West => rows_with_cell_at(0, cells),
            Self::East => rows_with_cell_at(LAST, cells),
            Self::Middle => {
                let (first_row, last_row) = (a << LAST_ROW_SHIFT, d >> LAST_ROW_SHIFT);
                u32::from(first_row != 0) | u32::from(a | b | c | d != 0) << 1 | u32::from(last_row != 0) << LAST
            }
        }
    }
}

/// A bit for each z at which `cells` has the one at `x`.
#[inline(always)]
fn rows_with_cell_at(x: usize, cells: YLayer) -> u32 {
    // Row `r` of word `w` goes to bit `16 r + 4 w`, and from there to `r + 4 w`.
    let spread = (0..cells.len()).fold(0, |bits, word| bits | (cells[word] >> x & WEST_EDGE) << (word * WORD_ROWS));
    u32::from((0..WORD_ROWS).fold(0, |bits, row| bits | spread >> (row * LAST)) as u16)
}

/// The light of a tile and of a rim of one cell, unpacked only where a face needs it.
///
/// An opaque cell's sample is 0. So adding samples sums both channels and counts the open cells at once.
pub(super) struct Samples<const PAIRS: usize> {
    /// The samples of a cell lie side by side, so one read gathers them all.
    cells: Box<[[u16; PAIRS]; CAPACITY + SLACK]>,
    /// Per [`Segment`] and y, a bit for each z that is unpacked. Both count from the rim.
    unpacked: [[u32; PADDED]; 3],
    sheet: Box<Sheet<PAIRS>>,
}

impl<const PAIRS: usize> Samples<PAIRS> {
    pub fn new() -> Self {
        Self {
            cells: Box::new([[0; PAIRS]; CAPACITY + SLACK]),
            unpacked: [[0; PADDED]; 3],
            sheet: Box::new(Sheet::EMPTY),
        }
    }

    /// Forgets the tile.
    pub fn reset(&mut self) {
        self.unpacked = [[0; PADDED]; 3];
    }

    /// Unpacks what is needed to shade any face of `cells`.
    #[inline(always)]
    pub fn prepare(&mut self, cells: &CellMask, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        for segment in [Segment::West, Segment::Middle, Segment::East] {
            let mut needed = [0_u32; PADDED];
            for (y, &layer) in cells.layers().iter().enumerate() {
                let used = segment.rows_read_by(layer);
                // A row reads the 3×3 rows around it, which start at its own y and z when counted from the rim.
                let around = with_next_two(used);
                needed[y..y + 3].iter_mut().for_each(|needed| *needed |= around);
            }
            for (y, rows) in needed.into_iter().enumerate() {
                self.unpack(segment, y, rows, neighborhood, opaque);
            }
        }
    }

    /// [`Self::prepare`] for one cell.
    pub fn prepare_cell(&mut self, at: IVec3, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        let rows = with_next_two(1) << at.z;
        for (segment, is_read) in
            [(Segment::West, at.x == 0), (Segment::Middle, true), (Segment::East, at.x == TILE - 1)]
        {
            if is_read {
                for step in 0..3 {
                    self.unpack(segment, at.y as usize + step, rows, neighborhood, opaque);
                }
            }
        }
    }

    /// Unpacks one segment of those of `rows` that lack it. `rows` has a bit for each z, counted from the rim.
    #[inline(always)]
    fn unpack(
        &mut self,
        segment: Segment,
        padded_y: usize,
        rows: u32,
        neighborhood: &Neighborhood,
        opaque: &PaddedMask,
    ) {
        let mut missing = rows & !self.unpacked[segment as usize][padded_y];
        let y = padded_y as i32 - 1;
        // Most rows lie in one tile and within the opaque mask, so what they share is looked up once.
        let inner_rows = (missing >> 1) as u16;
        if inner_rows != 0 && (segment == Segment::Middle || (0..TILE).contains(&y)) {
            match segment {
                Segment::Middle => self.unpack_layer(padded_y, neighborhood, opaque),
                _ => self.unpack_inner_row_ends(y, inner_rows, segment == Segment::East, neighborhood, opaque),
            }
            missing &= RIM_ROWS;
        }
        for padded_z in set_bits(missing.into()) {
            let z = padded_z as i32 - 1;
            if segment == Segment::Middle && (0..TILE).contains(&y) {
                self.unpack_wall(padded_z, neighborhood, opaque);
            } else if segment == Segment::Middle {
                self.unpack_edge_row(y, z, neighborhood);
            } else {
                let x = if segment == Segment::West { -1 } else { TILE };
                self.unpack_row_end(IVec3::new(x, y, z), neighborhood, opaque);
            }
        }
        self.unpacked[segment as usize][padded_y] |= rows;
    }

    /// The sixteen rows at one height. With vectors they cost no more than a few would alone.
    #[inline(always)]
    fn unpack_layer(&mut self, padded_y: usize, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        let start = IVec3::new(0, padded_y as i32 - 1, 0);
        self.unpack_sheet(StoredRows::new(neighborhood, start), opaque.rows_at(start.y), start, PADDED);
        self.unpacked[Segment::Middle as usize][padded_y] |= INNER_ROWS;
    }

    /// The sixteen rows of the rim to the north or to the south.
    #[inline(always)]
    fn unpack_wall(&mut self, padded_z: usize, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        let start = IVec3::new(0, 0, padded_z as i32 - 1);
        let wall = Wall::new(neighborhood, start);
        self.unpack_sheet(wall.rows(), &opaque.wall(start.z > 0), start, PADDED * PADDED);
        self.unpacked[Segment::Middle as usize][1..=ROW_CELLS].iter_mut().for_each(|rows| *rows |= 1 << padded_z);
    }

    /// The first row begins at `start`, and each next one `stride` cells later.
    #[inline(always)]
    fn unpack_sheet(&mut self, stored: StoredRows<PAIRS>, opaque: &[u16; ROW_CELLS], start: IVec3, stride: usize) {
        stored.unpack(opaque, &mut self.sheet);
        let (sheet, cells) = (&*self.sheet, &mut *self.cells);
        let first = Self::index(start) % CAPACITY;
        let rows = &mut cells[first..][..LAST * stride + ROW_CELLS];
        for row in 0..ROW_CELLS {
            rows[row * stride..][..ROW_CELLS].copy_from_slice(sheet.row(row));
        }
    }

    /// `y` is within the tile, and `rows` has a bit for each z there.
    #[inline(always)]
    fn unpack_inner_row_ends(
        &mut self,
        y: i32,
        rows: u16,
        is_east: bool,
        neighborhood: &Neighborhood,
        opaque: &PaddedMask,
    ) {
        let start = IVec3::new(if is_east { TILE } else { -1 }, y, 0);
        let touching_x = if is_east { 0 } else { LAST };
        let stored = StoredRows::<PAIRS>::new(neighborhood, start);
        let opaque_rows = opaque.rows_beside(y as usize, is_east);
        let first = Self::index(start);
        for z in set_bits(rows.into()).map(|z| z % ROW_CELLS) {
            let is_open = opaque_rows[z] >> touching_x & 1 == 0;
            self.cells[(first + z * PADDED) % CAPACITY] = stored.cell(touching_x, z, is_open);
        }
    }

    /// A row whose `y` and `z` are both outside the tile, where the opaque mask does not reach.
    #[inline(always)]
    fn unpack_edge_row(&mut self, y: i32, z: i32, neighborhood: &Neighborhood) {
        let start = IVec3::new(0, y, z);
        let row = cell_index(start) / ROW_CELLS;
        let is_opaque = |block| neighborhood.tables.traits(block).opaque_cube;
        let [opaque] = neighborhood.tile_of(start).blocks.select_words(is_opaque, |plane, _| plane.rows()[row].into());
        let stored = StoredRows::<PAIRS>::new(neighborhood, start);
        for (x, cell) in self.cells[Self::index(start) % CAPACITY..][..ROW_CELLS].iter_mut().enumerate() {
            *cell = stored.cell(x, row % ROW_CELLS, opaque >> x & 1 == 0);
        }
    }

    #[inline(always)]
    fn unpack_row_end(&mut self, at: IVec3, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        let is_opaque =
            opaque.past_row_end(at.y, at.z, at.x > 0).unwrap_or_else(|| neighborhood.traits(at).opaque_cube);
        self.cells[Self::index(at) % CAPACITY] = if is_opaque {
            [0; PAIRS]
        } else {
            let in_tile = at.rem_euclid(IVec3::splat(TILE));
            StoredRows::<PAIRS>::new(neighborhood, at).cell(in_tile.x as usize, in_tile.z as usize, true)
        };
    }

    #[inline(always)]
    fn index(at: IVec3) -> usize {
        ((at.y + 1) * (PADDED * PADDED) as i32 + (at.z + 1) * PADDED as i32 + at.x + 1) as usize
    }

    #[inline(always)]
    pub fn is_open(&self, at: IVec3) -> bool {
        self.cells[Self::index(at) % CAPACITY][0] != 0
    }

    /// The 3×3 samples around `front` in the plane of `face`, by steps along its second edge and then its first.
    #[inline(always)]
    pub fn around(&self, front: IVec3, face: Face) -> [[[u16; PAIRS]; 3]; 3] {
        let [u_axis, v_axis] = face.plane_axes();
        let u = STRIDES[u_axis];
        let v = STRIDES[v_axis];
        let cells = &self.cells[(Self::index(front) - u - v) % CAPACITY..][..=2 * (u + v)];
        [
            [cells[0], cells[u], cells[2 * u]],
            [cells[v], cells[v + u], cells[v + 2 * u]],
            [cells[2 * v], cells[2 * v + u], cells[2 * v + 2 * u]],
        ]
    }

    /// The shade of a face that looks toward `face`, into the open cell `front`.
    #[inline(always)]
    pub fn shade(&self, front: IVec3, face: Face, quality: Quality) -> FaceShade<PAIRS> {
        let around = self.around(front, face);
        FaceShade::from_fn(
            #[inline(always)]
            |pair| shade_of_pair(&around, pair, quality),
        )
    }
}

#[inline(always)]
fn shade_of_pair<const PAIRS: usize>(around: &[[[u16; PAIRS]; 3]; 3], pair: usize, quality: Quality) -> Shade {
    let own = around[1][1][pair];
    let corner_sum = |s: usize, t: usize| {
        let sides = around[1][s][pair] + around[t][1][pair];
        // A product, where a branch would often be mispredicted.
        let diagonal = around[t][s][pair] * u16::from(sides != 0);
        usize::from(own + sides + diagonal) % SUM_LIMIT
    };
    let smooth = smooth_shade([corner_sum(0, 0), corner_sum(2, 0), corner_sum(0, 2), corner_sum(2, 2)]);
    let light = if quality.smooth_lighting {
        smooth
    } else {
        Shade::even(own as u8 & LEVEL_MASK, (own >> BLOCK_SHIFT) as u8 & LEVEL_MASK)
    };
    let occlusion = if quality.ambient_occlusion { smooth } else { Shade::default() };
    light.with_occlusion_of(occlusion)
}

/// The shade whose four corners have these sums of samples.
#[inline(always)]
fn smooth_shade([a, b, c, d]: [usize; 4]) -> Shade {
    // Occlusion takes three bits, so each octal digit is one corner's.
    const FOUR_AT_EACH_CORNER: u64 = 0o4444;
    const MOST_AT_EACH_CORNER: u64 = 0o3333;
    let mean = |sum: usize, corner: usize| u64::from(MEAN_LIGHT[sum]) << (corner * CORNER_LIGHT_BITS);
    let count = |sum: usize, corner: usize| sum >> COUNT_SHIFT << (corner * CORNER_OCCLUSION_BITS);
    let counts = (count(a, 0) | count(b, 1) | count(c, 2) | count(d, 3)) as u64;
    // A corner's occlusion is the number of its four cells that are not counted.
    let occlusion = (FOUR_AT_EACH_CORNER - counts) & MOST_AT_EACH_CORNER;
    Shade::from_bits(mean(a, 0) | mean(b, 1) | mean(c, 2) | mean(d, 3), occlusion)
}

/// Sets the two bits above each bit that is set.
#[inline(always)]
fn with_next_two(bits: u32) -> u32 {
    bits | bits << 1 | bits << 2
}
