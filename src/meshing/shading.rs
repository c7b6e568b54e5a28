//! Smooth light and ambient occlusion.
//!
//! A corner averages the open cells among the four that touch it in front of the face. The
//! diagonal one counts only if it can be reached, so light never leaks between two walls that meet
//! along an edge.

use super::{
    Quality,
    hood::{Bordered, Hood},
    quad::Shade,
};
use crate::{
    coords::{Face, cell_index},
    storage::{CellMask, LightTile},
};
use bevy::math::IVec3;

const SIDE: usize = 18;
/// The distance between neighbours in [`Samples::cells`], along x, y and z.
const STRIDES: [usize; 3] = [1, SIDE * SIDE, SIDE];
const OPEN: u16 = 1 << 12;
/// A power of two, so that a mask stands in for bounds checks.
const CAPACITY: usize = 8192;

/// The tile and a rim of one cell. An opaque cell is 0; any other is `sky | block << 6 | OPEN`,
/// so that one addition sums all three.
pub(super) struct Samples {
    cells: Box<[u16; CAPACITY]>,
    /// Per y, a bit for each z whose row is filled in. Rows are only unpacked when a face needs them.
    filled: [u32; SIDE],
}

/// `HALF_LEVELS[count << 6 | sum]` is the mean of `count` levels, in half levels.
const HALF_LEVELS: [u8; 512] = {
    let mut table = [0; 512];
    let mut index = 64;
    while index < 5 * 64 {
        table[index] = (((index % 64) * 4 + index / 64) / (index / 64 * 2)) as u8;
        index += 1;
    }
    table
};

/// Moves four nibbles into four 16-bit lanes.
#[inline]
fn lanes(nibbles: u64) -> u64 {
    let pairs = (nibbles & 0xff) | (nibbles & 0xff00) << 24;
    (pairs | pairs << 12) & 0x000f_000f_000f_000f
}

impl Samples {
    pub fn new() -> Self {
        Self { cells: Box::new([0; CAPACITY]), filled: [0; SIDE] }
    }

    pub fn reset(&mut self) {
        self.filled = [0; SIDE];
    }

    /// Unpacks what is needed to shade any face of `cells`.
    pub fn cover(&mut self, cells: &CellMask, hood: &Hood, opaque: &Bordered) {
        let mut needed = [0_u32; SIDE];
        for (y, rows) in cells.rows().as_chunks::<16>().0.iter().enumerate() {
            let used = (0..16).fold(0, |used, z| used | u32::from(rows[z] != 0) << z);
            needed[y..y + 3].iter_mut().for_each(|needed| *needed |= used | used << 1 | used << 2);
        }
        needed.into_iter().enumerate().for_each(|(y, rows)| self.fill(y, rows, hood, opaque));
    }

    /// [`Self::cover`] for one cell.
    pub fn cover_cell(&mut self, at: IVec3, hood: &Hood, opaque: &Bordered) {
        (0..3).for_each(|step| self.fill(at.y as usize + step, 0b111 << at.z, hood, opaque));
    }

    fn fill(&mut self, y: usize, rows: u32, hood: &Hood, opaque: &Bordered) {
        for z in crate::storage::set_bits((rows & !self.filled[y]).into()) {
            self.unpack_row(y as i32 - 1, z as i32 - 1, hood, opaque);
        }
        self.filled[y] |= rows;
    }

    fn unpack_row(&mut self, y: i32, z: i32, hood: &Hood, opaque: &Bordered) {
        let (tile, row) = (IVec3::new(0, y >> 4, z >> 4), cell_index(IVec3::new(0, y, z)) >> 4);
        let is_opaque = |block| hood.tables.traits(block).opaque_cube;
        let open = !opaque.row(y, z).unwrap_or_else(|| {
            hood.tile(tile).blocks.select_words(is_opaque, |plane| [plane.rows()[row].into()])[0] as u16
        });
        let [sky, block] = hood.tile(tile).light.each_ref().map(|light| light.row(row));
        let quartets: [u64; 4] = core::array::from_fn(|index| {
            let open = (u64::from(open >> (index * 4) & 15) * 0x0000_2000_4000_8001) & 0x0001_0001_0001_0001;
            (lanes(sky >> (index * 16)) | lanes(block >> (index * 16)) << 6) & (open * 0xfff) | open << 12
        });
        let out = &mut self.cells[Self::index(IVec3::new(-1, y, z))..][..SIDE];
        out[1..17].copy_from_slice(bytemuck::cast_slice(&quartets));
        for (x, index) in [(-1, 0), (16, 17)] {
            let (tile, cell) = (hood.tile(tile.with_x(x >> 4)), row << 4 | (x & 15) as usize);
            let closed = opaque.end(y, z, x > 0).unwrap_or_else(|| is_opaque(tile.blocks.get(cell)));
            let light = tile.light_at(cell);
            out[index] = if closed { 0 } else { u16::from(light.sky()) | u16::from(light.block()) << 6 | OPEN };
        }
    }

    #[inline]
    fn index(at: IVec3) -> usize {
        ((at.y + 1) * (SIDE * SIDE) as i32 + (at.z + 1) * SIDE as i32 + at.x + 1) as usize
    }

    #[inline]
    pub fn is_open(&self, at: IVec3) -> bool {
        self.cells[Self::index(at) % CAPACITY] != 0
    }

    /// The shade of a face that looks toward `face`, into the open cell `front`.
    #[inline(always)]
    pub fn shade(&self, front: IVec3, face: Face, quality: Quality) -> Shade {
        let (middle, [u, v]) = (Self::index(front), face.plane_axes().map(|axis| STRIDES[axis]));
        let at = |index: usize| self.cells[index % CAPACITY];
        let own = at(middle);
        let corner = |corner: usize, beside: usize, above: usize| {
            let sides = at(beside) + at(above);
            let sum = usize::from(own + sides + if sides == 0 { 0 } else { at(beside + above - middle) });
            let count = sum >> 12 & 7;
            let mean = |sum: usize| HALF_LEVELS[count << 6 | sum & 63];
            Shade::of_corner(corner, [mean(sum), mean(sum >> 6), (4 - count as u8) & 3]).0
        };
        let smooth = Shade(
            corner(0, middle - u, middle - v)
                | corner(1, middle + u, middle - v)
                | corner(2, middle - u, middle + v)
                | corner(3, middle + u, middle + v),
        );
        let light = if quality.smooth_lighting { smooth } else { Shade::even(own as u8 & 15, (own >> 6) as u8 & 15) };
        light.with_occlusion_of(if quality.ambient_occlusion { smooth } else { Shade::default() })
    }
}

/// The light of a cell on its own, at every corner.
#[inline]
pub(super) fn even_shade(hood: &Hood, at: IVec3) -> Shade {
    let light = hood.light(at);
    Shade::even(light.sky(), light.block())
}

/// The shade that every face toward `face` has without smoothing, if they all have the same.
pub(super) fn constant_shade(hood: &Hood, face: Face) -> Option<Shade> {
    match &hood.middle().light {
        light @ [LightTile::Uniform(sky), LightTile::Uniform(block)] if *light == hood.tile(face.normal()).light => {
            Some(Shade::even(*sky, *block))
        }
        _ => None,
    }
}
