//! Light for faces that take it from one cell alone.

use super::{greedy::MergeMasks, neighborhood::Neighborhood};
use crate::{
    coords::{CELL_SHIFTS, Face, TILE_CELLS},
    simd::Simd,
    storage::{CellMask, EAST_EDGE, LightTile, Tile, WEST_EDGE},
};

const MARGIN: usize = 512;
const PADDED: usize = TILE_CELLS + 2 * MARGIN;

/// The light of each cell of a tile, as sky | block << 4.
pub(super) struct EvenLight {
    /// With a margin at both ends, into which whole words of cells may reach.
    pairs: Box<[u16; PADDED / 2]>,
    is_unpacked: bool,
}

impl EvenLight {
    pub fn new() -> Self {
        Self { pairs: Box::new([0; PADDED / 2]), is_unpacked: false }
    }

    pub fn reset(&mut self) {
        self.is_unpacked = false;
    }

    /// Parts the joins between faces of unequal light, and gives the light in front of any face.
    #[inline(always)]
    pub fn part<'a>(
        &'a mut self,
        joins: &mut MergeMasks,
        face: Face,
        neighborhood: &Neighborhood<'a>,
        simd: Simd,
    ) -> impl Fn(usize) -> u8 + use<'a> {
        let (own, beyond) = (neighborhood.middle(), neighborhood.tile(face.normal()));
        if !core::mem::replace(&mut self.is_unpacked, true) {
            self.unpack(own);
        }
        let (along, step) = (15 << CELL_SHIFTS[face.axis()], 1 << CELL_SHIFTS[face.axis()]);
        let (side, step) = if face.is_positive() { (along, step) } else { (0, -step) };
        let bytes = bytemuck::cast_slice::<_, u8>(&self.pairs[..]);
        let (sky, block) = (beyond.light[0].nibbles(), beyond.light[1].nibbles());
        let inside = &bytes[MARGIN.wrapping_add_signed(step)..];
        let outside = move |cell: usize| {
            // Setting the bits, instead of flipping them, lets the compiler drop the shift for faces along x.
            let front = (cell & !along | along ^ side) % TILE_CELLS;
            let (pair, shift) = (front / 2, front % 2 * 4);
            sky[pair] >> shift & 15 | block[pair] >> shift << 4
        };
        let varies = |tile: &Tile| tile.light.iter().any(|channel| matches!(channel, LightTile::Varied(_)));
        // Joined faces lie in one plane, so they look into the same tile.
        let [inner, outer] = &SIDES[face as usize];
        if varies(own) {
            let from = |cell: usize| inside[cell..].first_chunk().expect("the margin is wide enough");
            joins.retain_words_among(
                inner,
                #[inline(always)]
                |first, next| simd.equal_bytes(from(first), from(next)),
            );
        }
        if varies(beyond) {
            joins.retain_among(outer, |cell, next, _| outside(cell) == outside(next));
        }
        move |cell| if cell & along == side { outside(cell) } else { inside[cell] }
    }

    #[inline(always)]
    fn unpack(&mut self, tile: &Tile) {
        if let [LightTile::Uniform(sky), LightTile::Uniform(block)] = tile.light {
            return self.pairs[MARGIN / 2..][..TILE_CELLS / 2].fill(u16::from_le_bytes([sky | block << 4; 2]));
        }
        let (sky, block) = (tile.light[0].nibbles(), tile.light[1].nibbles());
        for (pair, (&sky, &block)) in self.pairs[MARGIN / 2..].iter_mut().zip(sky.iter().zip(block)) {
            *pair = u16::from_le_bytes([sky & 0x0f | block << 4, sky >> 4 | block & 0xf0]);
        }
    }
}

/// For each face, the cells whose neighbour is in the same tile, and the others.
static SIDES: [[CellMask; 2]; 6] = {
    let (mut sides, mut word) = ([[CellMask::EMPTY; 2]; 6], 0);
    while word < 64 {
        let (y, quarter) = (word / 4, word % 4);
        let outer = [
            WEST_EDGE,
            EAST_EDGE,
            if y == 0 { u64::MAX } else { 0 },
            if y == 15 { u64::MAX } else { 0 },
            if quarter == 0 { 0xffff } else { 0 },
            if quarter == 3 { 0xffff << 48 } else { 0 },
        ];
        let mut face = 0;
        while face < 6 {
            (sides[face][0].0[word], sides[face][1].0[word]) = (!outer[face], outer[face]);
            face += 1;
        }
        word += 1;
    }
    sides
};
