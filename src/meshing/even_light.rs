//! Light for faces that take it from the cell in front of them alone.

use super::{
    greedy::MergeMasks,
    neighborhood::Neighborhood,
    shade::{LEVEL_BITS, LEVEL_MASK},
    tile_bits::{LAST, LAST_ROW_SHIFT, TILE_WORDS, Y_LAYER_WORDS, stride},
};
use crate::{
    coords::{Face, LAYER_CELLS, TILE_CELLS},
    simd::Simd,
    storage::{CellMask, Channel, EAST_EDGE, Tile, WEST_EDGE, set_bits},
};
use core::ops::Range;

/// Bytes before and after the tile's, which reading the neighbours of a whole word of cells may reach into.
const MARGIN: usize = 512;
const PADDED: usize = TILE_CELLS + 2 * MARGIN;

/// A light byte for each cell of a tile.
pub(super) struct EvenLight {
    /// Two cells to an item, as a byte of stored light has, and with a margin at both ends.
    pairs: Box<[u16; PADDED / 2]>,
    /// A bit for each y-layer.
    unpacked: u32,
}

impl EvenLight {
    pub fn new() -> Self {
        Self { pairs: Box::new([0; PADDED / 2]), unpacked: 0 }
    }

    /// Forgets the tile. The next is unpacked only where a face needs it.
    pub fn reset(&mut self) {
        self.unpacked = 0;
    }

    /// Keeps only the merges between faces of equal light. Returns what gives the light byte of a cell's face.
    #[inline(always)]
    pub fn retain_equal_light<'a>(
        &'a mut self,
        merges: &mut MergeMasks,
        face: Face,
        neighborhood: &Neighborhood<'a>,
        simd: Simd,
    ) -> impl Fn(usize) -> u8 + use<'a> {
        let own = neighborhood.middle();
        let beyond = neighborhood.tile(face.normal());
        self.unpack(own, merges.heights());
        let step = stride(face.axis());
        // The bits of a cell's index that count along the face's normal, and their value at the tile's border.
        let depth_bits = LAST * step;
        let border_depth = if face.is_positive() { depth_bits } else { 0 };

        // Moved by one cell, so that a cell's index finds the light in front of it.
        let first_front = if face.is_positive() { MARGIN + step } else { MARGIN - step };
        let inside = &bytemuck::cast_slice::<_, u8>(&self.pairs[..])[first_front..];
        let sky = beyond.light[Channel::Sky].nibbles();
        let block = beyond.light[Channel::Block].nibbles();
        let outside = move |cell: usize| {
            // Setting the bits, instead of flipping them, lets the compiler drop the shift for faces along x.
            let front = (cell & !depth_bits | (depth_bits ^ border_depth)) % TILE_CELLS;
            let pair = front / 2;
            let shift = front % 2 * LEVEL_BITS as usize;
            sky[pair] >> shift & LEVEL_MASK | block[pair] >> shift << LEVEL_BITS
        };

        // Merged faces lie in one plane, so they look into the same tile.
        let [inner_cells, border_cells] = &INNER_AND_BORDER[face as usize];
        if light_varies(own) {
            let word_from = |cell: usize| inside[cell..].first_chunk().expect("the margin is wide enough");
            merges.retain_words_among(
                inner_cells,
                #[inline(always)]
                |first, next| simd.equal_bytes(word_from(first), word_from(next)),
            );
        }
        if light_varies(beyond) {
            merges.retain_among(border_cells, |cell, next, _| outside(cell) == outside(next));
        }
        let inside: &[u8; TILE_CELLS] = inside.first_chunk().expect("the margin is wide enough");
        move |cell| if cell & depth_bits == border_depth { outside(cell) } else { inside[cell] }
    }

    /// Unpacks the y-layers that the faces at `heights` can look into.
    #[inline(always)]
    fn unpack(&mut self, tile: &Tile, heights: Range<usize>) {
        let with_faces: u32 = u32::MAX << heights.start & !(u32::MAX << heights.end);
        let needed = (with_faces << 1 | with_faces | with_faces >> 1) & u32::from(u16::MAX);
        let missing = needed & !self.unpacked;
        self.unpacked |= needed;
        let sky = tile.light[Channel::Sky].nibbles();
        let block = tile.light[Channel::Block].nibbles();
        for y in set_bits(missing.into()) {
            let pairs = &mut self.pairs[(MARGIN + y * LAYER_CELLS) / 2..][..LAYER_CELLS / 2];
            for (pair, (&sky, &block)) in pairs.iter_mut().zip(sky.layer(y).iter().zip(block.layer(y))) {
                *pair = nibbles_as_bytes(sky) | nibbles_as_bytes(block) << LEVEL_BITS;
            }
        }
    }
}

/// Gives each of a byte's two cells the low half of a byte of its own.
#[inline(always)]
fn nibbles_as_bytes(cells: u8) -> u16 {
    (u16::from(cells) | u16::from(cells) << LEVEL_BITS) & u16::from_le_bytes([LEVEL_MASK; 2])
}

#[inline(always)]
fn light_varies(tile: &Tile) -> bool {
    !tile.light.is_uniform()
}

/// For each face, the cells whose neighbour on it is in the same tile, and the others.
static INNER_AND_BORDER: [[CellMask; 2]; 6] = {
    const FIRST_ROW: u64 = u16::MAX as u64;
    let mut masks = [[CellMask::EMPTY; 2]; 6];
    let mut word = 0;
    while word < TILE_WORDS {
        let y = word / Y_LAYER_WORDS;
        let word_in_y_layer = word % Y_LAYER_WORDS;
        let border = [
            WEST_EDGE,
            EAST_EDGE,
            if y == 0 { u64::MAX } else { 0 },
            if y == LAST { u64::MAX } else { 0 },
            if word_in_y_layer == 0 { FIRST_ROW } else { 0 },
            if word_in_y_layer == Y_LAYER_WORDS - 1 { FIRST_ROW << LAST_ROW_SHIFT } else { 0 },
        ];
        let mut face = 0;
        while face < border.len() {
            masks[face][0].0[word] = !border[face];
            masks[face][1].0[word] = border[face];
            face += 1;
        }
        word += 1;
    }
    masks
};
