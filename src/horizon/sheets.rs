//! Merges the pieces that face one way into rectangles.

use super::{
    cells::{CELLS, ROW, cells_in, place_of},
    faces::{Piece, Shaded},
};
use crate::{
    coords::Face,
    meshing::LongQuad,
    simd::{Simd, vectorized},
};
use bevy::math::IVec2;

/// The most cells that a far quad can span along x or z.
const MAX_RUN: usize = 16;
/// The cells that are compared at once.
const TWO_ROWS: usize = 2 * ROW;

/// A number for each cell, and a spare row for the last one to be compared with.
type Plane = [u32; CELLS + ROW];

/// Indexed by [`Layer`](crate::block::Layer).
pub(super) type QuadsByLayer = [Vec<LongQuad>; 3];

/// At most one piece in each cell.
pub(super) struct Sheet {
    /// A bit for each cell that has one, by z and then x. The others hold anything.
    filled: [u32; ROW],
    /// The three words of the pieces and their occlusion. They lie apart, so that whole rows are compared at once.
    planes: Box<[Plane; 4]>,
}

impl Default for Sheet {
    fn default() -> Self {
        Self { filled: [0; ROW], planes: Box::new([[0; CELLS + ROW]; 4]) }
    }
}

impl Sheet {
    #[inline(always)]
    pub fn put(&mut self, cell: usize, (Piece(words), occlusion): Shaded) {
        self.filled[cell / ROW] |= 1 << (cell % ROW);
        let [first, second, third, occlusions] = &mut *self.planes;
        [first[cell], second[cell], third[cell]] = words;
        occlusions[cell] = occlusion;
    }

    #[inline(always)]
    fn get(&self, cell: usize) -> Shaded {
        let [first, second, third, occlusions] = &*self.planes;
        (Piece([first[cell], second[cell], third[cell]]), occlusions[cell])
    }

    #[inline(always)]
    fn is_filled(&self, cell: usize) -> bool {
        self.filled[cell / ROW] >> (cell % ROW) & 1 == 1
    }

    #[inline(always)]
    fn has(&self, cell: usize, Piece(words): Piece) -> bool {
        let (Piece(own), _) = self.get(cell);
        self.is_filled(cell) & (own[0] == words[0]) & (own[1] == words[1]) & (own[2] == words[2])
    }

    /// Merges equal pieces in the plane of `face`, and leaves the sheet empty.
    pub fn drain(&mut self, face: Face, quads: &mut QuadsByLayer) {
        if self.filled != [0; ROW] {
            vectorized(
                #[inline(always)]
                |simd| self.merge(simd, face, quads),
            );
        }
    }

    #[inline(always)]
    fn merge(&mut self, simd: Simd, face: Face, quads: &mut QuadsByLayer) {
        let across = face.normal();
        let like_east = if across.x == 0 { self.likes(simd, |z| self.filled[z] >> 1, 1) } else { [0; ROW] };
        let filled_south = |z: usize| self.filled.get(z + 1).copied().unwrap_or(0);
        let like_south = if across.z == 0 { self.likes(simd, filled_south, ROW) } else { [0; ROW] };
        let [.., occlusions] = &*self.planes;
        for z in 0..ROW {
            let like_any = like_east[z] | (like_east[z] << 1) | like_south[z];
            // Most stay alone, and take no branch.
            for cell in cells_in(z, self.filled[z] & !like_any) {
                let (piece, occlusion) = self.get(cell);
                quads[piece.layer()].push(piece.quad(place_of(cell), IVec2::ONE, occlusion));
            }
            self.filled[z] &= like_any;
            while self.filled[z] != 0 {
                let x = self.filled[z].trailing_zeros() as usize;
                let goes_east = like_east[z] & (self.filled[z] >> 1);
                let width = MAX_RUN.min(1 + (goes_east >> x).trailing_ones() as usize);
                let run: u32 = ((1 << width) - 1) << x;
                let (mut depth, mut occlusion) = (0, 0);
                loop {
                    let row = z + depth;
                    self.filled[row] &= !run;
                    occlusion += occlusions[row * ROW + x..][..width].iter().sum::<u32>();
                    depth += 1;
                    if depth == MAX_RUN || like_south[row] & run != run || self.filled[row + 1] & run != run {
                        break;
                    }
                }
                let (piece, _) = self.get(z * ROW + x);
                let (corner, size) = (IVec2::new(x as i32, z as i32), IVec2::new(width as i32, depth as i32));
                quads[piece.layer()].push(piece.quad(corner, size, occlusion / (width * depth) as u32));
            }
        }
    }

    /// A bit for each piece that equals the one `step` cells on. `has_next` says where in a row there is such a one.
    #[inline(always)]
    fn likes(&self, simd: Simd, has_next: impl Fn(usize) -> u32, step: usize) -> [u32; ROW] {
        let mut likes = [0; ROW];
        for z in (0..ROW).step_by(2) {
            let (north, south) = (self.filled[z] & has_next(z), self.filled[z + 1] & has_next(z + 1));
            if north | south != 0 {
                let equal = self.equal_pieces(simd, z * ROW, z * ROW + step);
                likes[z] = north & equal as u32;
                likes[z + 1] = south & (equal >> ROW) as u32;
            }
        }
        likes
    }

    /// A bit for each of two rows' cells from `own` on that holds the same as its counterpart from `other` on.
    #[inline(always)]
    fn equal_pieces(&self, simd: Simd, own: usize, other: usize) -> u64 {
        let [first, second, third, _] = &*self.planes;
        let differences =
            |plane: &Plane, index: usize| plane[own..][..TWO_ROWS][index] ^ plane[other..][..TWO_ROWS][index];
        let mut differs = [0; TWO_ROWS];
        for (index, differs) in differs.iter_mut().enumerate() {
            *differs =
                u8::from(differences(first, index) | differences(second, index) | differences(third, index) != 0);
        }
        simd.equal_bytes(&differs, &[0; TWO_ROWS])
    }
}

/// As many sheets as the fullest cell needs.
#[derive(Default)]
pub(super) struct Sheets(Vec<Sheet>);

impl Sheets {
    /// A piece joins its like to the west or the north where it can.
    pub fn add(&mut self, cell: usize, piece: Shaded) {
        let mut free = None;
        for (index, sheet) in self.0.iter_mut().enumerate() {
            if sheet.is_filled(cell) {
                continue;
            }
            let has_like = |step: usize| cell >= step && sheet.has(cell - step, piece.0);
            if has_like(1) | has_like(ROW) {
                sheet.put(cell, piece);
                return;
            }
            free = free.or(Some(index));
        }
        let index = free.unwrap_or_else(|| {
            self.0.push(Sheet::default());
            self.0.len() - 1
        });
        self.0[index].put(cell, piece);
    }

    pub fn drain(&mut self, face: Face, quads: &mut QuadsByLayer) {
        self.0.iter_mut().for_each(|sheet| sheet.drain(face, quads));
    }
}
