//! Smooth light and ambient occlusion.
//!
//! A corner averages the open cells among the four that touch it in front of the face. The
//! diagonal one counts only if it can be reached, so light never leaks between two walls that meet
//! along an edge.

use super::{
    Quality,
    neighborhood::{Neighborhood, PaddedMask},
    quad::Shade,
};
use crate::{
    coords::{Face, cell_index},
    storage::{CellMask, Light, set_bits},
};
use bevy::math::IVec3;

const SIDE: usize = 18;
/// The distance between neighbours in [`Samples::cells`], along x, y and z.
const STRIDES: [usize; 3] = [1, SIDE * SIDE, SIDE];
const OPEN: u16 = 1 << 12;
/// A power of two, so that a mask stands in for bounds checks.
const CAPACITY: usize = 8192;
/// The parts of a row: its cell in the rim on each side, and the sixteen between.
const WEST: usize = 0;
const MIDDLE: usize = 1;
const EAST: usize = 2;

/// The tile and a rim of one cell. An opaque cell is 0; any other is `sky | block << 6 | OPEN`,
/// so that one addition sums all three.
pub(super) struct Samples {
    cells: Box<[u16; CAPACITY + 1024]>,
    /// Per part of a row and per y, a bit for each z that is filled in. Only what a face needs is unpacked.
    filled: [[u32; SIDE]; 3],
}

/// For each sum of up to four samples, their mean light in half levels: sky | block << 5.
static MEAN_LIGHT: [u16; 8 << 12] = {
    let (mut table, mut sum) = ([0; 8 << 12], 1 << 12);
    while sum < 5 << 12 {
        let count = sum >> 12;
        let (sky, block) = (((sum & 63) * 4 + count) / (count * 2), ((sum >> 6 & 63) * 4 + count) / (count * 2));
        table[sum] = (sky | block << 5) as u16;
        sum += 1;
    }
    table
};

/// Moves four nibbles into four 16-bit lanes.
#[inline(always)]
fn lanes(nibbles: u64) -> u64 {
    let pairs = (nibbles & 0xff) | (nibbles & 0xff00) << 24;
    (pairs | pairs << 12) & 0x000f_000f_000f_000f
}

impl Samples {
    pub fn new() -> Self {
        Self { cells: Box::new([0; _]), filled: [[0; SIDE]; 3] }
    }

    pub fn reset(&mut self) {
        self.filled = [[0; SIDE]; 3];
    }

    /// Unpacks what is needed to shade any face of `cells`.
    #[inline(always)]
    pub fn cover(&mut self, cells: &CellMask, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        for (part, columns) in [(WEST, 1), (MIDDLE, u16::MAX), (EAST, 1 << 15)] {
            let mut needed = [0_u32; SIDE];
            for (y, rows) in cells.rows().as_chunks::<16>().0.iter().enumerate() {
                let used = (0..16).fold(0, |used, z| used | u32::from(rows[z] & columns != 0) << z);
                needed[y..y + 3].iter_mut().for_each(|needed| *needed |= used | used << 1 | used << 2);
            }
            for (y, rows) in needed.into_iter().enumerate() {
                self.fill(part, y, rows, neighborhood, opaque);
            }
        }
    }

    /// [`Self::cover`] for one cell.
    pub fn cover_cell(&mut self, at: IVec3, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        for (part, _) in [(WEST, at.x == 0), (MIDDLE, true), (EAST, at.x == 15)].into_iter().filter(|part| part.1) {
            (0..3).for_each(|step| self.fill(part, at.y as usize + step, 0b111 << at.z, neighborhood, opaque));
        }
    }

    #[inline(always)]
    fn fill(&mut self, part: usize, y: usize, rows: u32, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        for z in set_bits((rows & !self.filled[part][y]).into()) {
            match part {
                MIDDLE => self.unpack_row(y as i32 - 1, z as i32 - 1, neighborhood, opaque),
                _ => self.unpack_end(
                    IVec3::new(if part == WEST { -1 } else { 16 }, y as i32 - 1, z as i32 - 1),
                    neighborhood,
                    opaque,
                ),
            }
        }
        self.filled[part][y] |= rows;
    }

    #[inline(always)]
    fn unpack_row(&mut self, y: i32, z: i32, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        let (tile, row) = (neighborhood.tile(IVec3::new(0, y >> 4, z >> 4)), cell_index(IVec3::new(0, y, z)) >> 4);
        let open = !opaque.row(y, z).unwrap_or_else(|| {
            let is_opaque = |block| neighborhood.tables.traits(block).opaque_cube;
            let [word] = tile.blocks.select_words(is_opaque, |plane, _| plane.rows()[row].into());
            word as u16
        });
        let (sky, block, mut samples) = (tile.light[0].row(row), tile.light[1].row(row), [0; 4]);
        for (index, quartet) in samples.iter_mut().enumerate() {
            *quartet = lanes(sky >> (index * 16)) | lanes(block >> (index * 16)) << 6;
        }
        let out = &mut self.cells[Self::index(IVec3::new(0, y, z)) % CAPACITY..][..16];
        for (x, (out, sample)) in out.iter_mut().zip(bytemuck::cast::<_, [u16; 16]>(samples)).enumerate() {
            *out = if open & 1 << x == 0 { 0 } else { sample | OPEN };
        }
    }

    #[inline(always)]
    fn unpack_end(&mut self, at: IVec3, neighborhood: &Neighborhood, opaque: &PaddedMask) {
        let is_closed = opaque.end(at.y, at.z, at.x > 0).unwrap_or_else(|| neighborhood.traits(at).opaque_cube);
        let sample = |light: Light| u16::from(light.sky()) | u16::from(light.block()) << 6 | OPEN;
        self.cells[Self::index(at) % CAPACITY] = if is_closed { 0 } else { sample(neighborhood.light(at)) };
    }

    #[inline(always)]
    fn index(at: IVec3) -> usize {
        ((at.y + 1) * (SIDE * SIDE) as i32 + (at.z + 1) * SIDE as i32 + at.x + 1) as usize
    }

    #[inline(always)]
    pub fn is_open(&self, at: IVec3) -> bool {
        self.cells[Self::index(at) % CAPACITY] != 0
    }

    /// The shade of a face that looks toward `face`, into the open cell `front`.
    #[inline(always)]
    pub fn shade(&self, front: IVec3, face: Face, quality: Quality) -> Shade {
        let [u, v] = face.plane_axes();
        let (u, v) = (STRIDES[u], STRIDES[v]);
        let around = &self.cells[(Self::index(front) - u - v) % CAPACITY..][..=2 * (u + v)];
        let own = around[u + v];
        let sum = |s: usize, t: usize| {
            let sides = around[s * u + v] + around[u + t * v];
            usize::from(own + sides + around[s * u + t * v] * u16::from(sides != 0)) & 0x7fff
        };
        let [a, b, c, d] = [sum(0, 0), sum(2, 0), sum(0, 2), sum(2, 2)];
        let mean = |sum: usize| u64::from(MEAN_LIGHT[sum]);
        // A corner's occlusion is the number of its four cells that are not counted.
        let counts = (a >> 12 | b >> 12 << 3 | c >> 12 << 6 | d >> 12 << 9) as u64;
        let smooth =
            Shade(mean(a) | mean(b) << 10 | mean(c) << 20 | mean(d) << 30 | ((0o4444 - counts) & 0o3333) << 40);
        let light = if quality.smooth_lighting { smooth } else { Shade::even(own as u8 & 15, (own >> 6) as u8 & 15) };
        light.with_occlusion_of(if quality.ambient_occlusion { smooth } else { Shade::default() })
    }
}

/// The light of a cell on its own, at every corner.
#[inline(always)]
pub(super) fn even_shade(neighborhood: &Neighborhood, at: IVec3) -> Shade {
    let light = neighborhood.light(at);
    Shade::even(light.sky(), light.block())
}
