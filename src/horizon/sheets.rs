//! Merges the pieces that face one way into rectangles.

use super::{
    cells::{CELLS, ROW, cells_in, place_of},
    faces::{Piece, Shaded},
};
use crate::{coords::Face, meshing::LongQuad};
use bevy::math::IVec2;

/// The most cells that a far quad can span along x or z.
const MAX_RUN: usize = 16;

/// Indexed by [`Layer`](crate::block::Layer).
pub(super) type QuadsByLayer = [Vec<LongQuad>; 3];

/// At most one piece in each cell.
pub(super) struct Sheet {
    /// A bit for each cell that has one, by z and then x. The others hold anything.
    filled: [u32; ROW],
    pieces: Box<[Shaded; CELLS]>,
}

impl Default for Sheet {
    fn default() -> Self {
        Self { filled: [0; ROW], pieces: Box::new([Shaded::default(); CELLS]) }
    }
}

impl Sheet {
    #[inline(always)]
    pub fn put(&mut self, cell: usize, piece: Shaded) {
        self.filled[cell / ROW] |= 1 << (cell % ROW);
        self.pieces[cell] = piece;
    }

    #[inline(always)]
    fn is_filled(&self, cell: usize) -> bool {
        self.filled[cell / ROW] >> (cell % ROW) & 1 == 1
    }

    #[inline(always)]
    fn has(&self, cell: usize, piece: Piece) -> bool {
        self.is_filled(cell) & (self.pieces[cell].0 == piece)
    }

    /// Merges equal pieces in the plane of `face`, and leaves the sheet empty.
    pub fn drain(&mut self, face: Face, quads: &mut QuadsByLayer) {
        let across = face.normal();
        let like_east = if across.x == 0 { self.likes(|z| self.filled[z] >> 1, 1) } else { [0; ROW] };
        let filled_south = |z: usize| self.filled.get(z + 1).copied().unwrap_or(0);
        let like_south = if across.z == 0 { self.likes(filled_south, ROW) } else { [0; ROW] };
        for z in 0..ROW {
            let like_any = like_east[z] | (like_east[z] << 1) | like_south[z];
            // Most stay alone, and take no branch.
            for cell in cells_in(z, self.filled[z] & !like_any) {
                let (piece, occlusion) = self.pieces[cell];
                quads[piece.layer as usize].push(piece.quad(place_of(cell), IVec2::ONE, occlusion));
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
                    occlusion += self.pieces[row * ROW + x..][..width].iter().map(|(_, share)| share).sum::<u32>();
                    depth += 1;
                    if depth == MAX_RUN || like_south[row] & run != run || self.filled[row + 1] & run != run {
                        break;
                    }
                }
                let (piece, _) = self.pieces[z * ROW + x];
                let (corner, size) = (IVec2::new(x as i32, z as i32), IVec2::new(width as i32, depth as i32));
                quads[piece.layer as usize].push(piece.quad(corner, size, occlusion / (width * depth) as u32));
            }
        }
    }

    /// A bit for each piece that equals the one `step` cells on. `has_next` says where in a row there is such a one.
    #[inline(always)]
    fn likes(&self, has_next: impl Fn(usize) -> u32, step: usize) -> [u32; ROW] {
        core::array::from_fn(|z| {
            let bit = |cell: usize| u32::from(self.pieces[cell].0 == self.pieces[cell + step].0) << (cell % ROW);
            cells_in(z, self.filled[z] & has_next(z)).fold(0, |likes, cell| likes | bit(cell))
        })
    }
}

/// As many sheets as the fullest cell needs.
#[derive(Default)]
pub(super) struct Sheets(Vec<Sheet>);

impl Sheets {
    /// A piece joins its like to the west or the north where it can.
    pub fn add(&mut self, cell: usize, piece: Shaded) {
        let earlier = [cell.checked_sub(1), cell.checked_sub(ROW)];
        let has_like = |sheet: &Sheet| earlier.iter().flatten().any(|&other| sheet.has(other, piece.0));
        let beside_like = self.0.iter().position(|sheet| !sheet.is_filled(cell) && has_like(sheet));
        let free = beside_like.or_else(|| self.0.iter().position(|sheet| !sheet.is_filled(cell)));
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
