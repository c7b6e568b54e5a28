//! Light for faces that take it from one cell alone.

use super::{greedy::Joins, hood::Hood};
use crate::{
    coords::{CELL_SHIFTS, Face, TILE_CELLS},
    storage::{CellMask, EAST_EDGE, LightTile, Tile, WEST_EDGE, set_bits},
};

/// Light as sky | block << 4: of each cell of a tile, and then, at the index of a cell on the tile's side, of the
/// one beyond it.
pub(super) struct EvenLight {
    pairs: Box<[u16; TILE_CELLS]>,
    is_unpacked: bool,
}

impl EvenLight {
    pub fn new() -> Self {
        Self { pairs: Box::new([0; TILE_CELLS]), is_unpacked: false }
    }

    pub fn reset(&mut self) {
        self.is_unpacked = false;
    }

    /// Parts the joins between `faces` of unequal light, and gives the light in front of any of them.
    #[inline(always)]
    pub fn part(
        &mut self,
        joins: &mut Joins,
        faces: &CellMask,
        face: Face,
        hood: &Hood,
    ) -> impl Fn(usize) -> u8 + use<'_> {
        let (own, beyond) = (hood.middle(), hood.tile(face.normal()));
        if !core::mem::replace(&mut self.is_unpacked, true) {
            self.unpack(own);
        }
        let (along, step) = (15 << CELL_SHIFTS[face.axis()], 1 << CELL_SHIFTS[face.axis()]);
        let (bytes, [sky, block]) = (bytemuck::cast_slice_mut::<_, u8>(&mut self.pairs[..]), &beyond.light);
        let (words, bits) = match face {
            Face::NegX => (u64::MAX, WEST_EDGE),
            Face::PosX => (u64::MAX, EAST_EDGE),
            Face::NegY => (0xf, u64::MAX),
            Face::PosY => (0xf << 60, u64::MAX),
            Face::NegZ => (0x1111_1111_1111_1111, 0xffff),
            Face::PosZ => (0x8888_8888_8888_8888, 0xffff << 48),
        };
        for word in set_bits((*faces & CellMask([bits; 64])).occupied_words() & words) {
            for cell in set_bits(faces.0[word] & bits).map(|bit| word << 6 | bit) {
                bytes[TILE_CELLS + cell % TILE_CELLS] = sky.get(cell ^ along) | block.get(cell ^ along) << 4;
            }
        }
        let (bytes, side, step) = if face.is_positive() { (&*bytes, along, step) } else { (&*bytes, 0, -step) };
        let light = move |cell: usize| {
            bytes[cell.wrapping_add_signed(if cell & along == side { TILE_CELLS as isize } else { step })
                % (2 * TILE_CELLS)]
        };
        let is_uniform = |tile: &Tile| tile.light.iter().all(|channel| matches!(channel, LightTile::Uniform(_)));
        // Joined faces lie in one plane, so they look into the same tile.
        if !(is_uniform(own) && is_uniform(beyond)) {
            joins.retain(|cell, next, _| light(cell) == light(next));
        }
        light
    }

    #[inline(always)]
    fn unpack(&mut self, tile: &Tile) {
        let (sky, block) = (tile.light[0].nibbles(), tile.light[1].nibbles());
        for (pair, (&sky, &block)) in self.pairs.iter_mut().zip(sky.iter().zip(block)) {
            let (sky, block) = (u16::from(sky), u16::from(block));
            *pair = (sky | sky << 4) & 0x0f0f | (block << 4 | block << 8) & 0xf0f0;
        }
    }
}
