//! Merges visible faces with equal keys into rectangles.

use super::quad::Shade;
use crate::{
    coords::{Face, TILE_CELLS},
    storage::CellMask,
};
use bevy::math::UVec2;

/// For each visible cell, a [`Shade`] with the block's palette index above it.
pub(super) type Keys = [u64; TILE_CELLS];

#[inline]
pub(super) fn key(palette_index: usize, shade: Shade) -> u64 {
    (palette_index as u64) << Shade::BITS | shade.0
}

/// Calls `emit(cell, size, palette index, shade)` for each rectangle. `visible` ends up empty.
#[inline(always)]
pub(super) fn merge(face: Face, visible: &mut CellMask, keys: &Keys, mut emit: impl FnMut(usize, UVec2, usize, Shade)) {
    let [u, v] = face.plane_axes().map(|axis| [0, 8, 4][axis]);
    for word in 0..64 {
        while visible.0[word] != 0 {
            let cell = word << 6 | visible.0[word].trailing_zeros() as usize;
            let key = keys[cell % TILE_CELLS];
            let shade = Shade(key & ((1 << Shade::BITS) - 1));
            let [along_u, along_v] = shade.can_stretch();
            let fits = |visible: &CellMask, cell: usize| visible.get(cell) & (keys[cell % TILE_CELLS] == key);
            let room = |shift: usize, can: bool| if can { 16 - (cell >> shift & 15) } else { 1 };
            let (mut width, mut height) = (1, 1);
            while width < room(u, along_u) && fits(visible, cell + (width << u)) {
                width += 1;
            }
            let clear = |visible: &mut CellMask, start: usize| match u {
                0 => visible.0[start >> 6 & 63] &= !(((1 << width) - 1) << (start & 63)),
                _ => (0..width).for_each(|step| visible.set(start + (step << u), false)),
            };
            clear(visible, cell);
            while height < room(v, along_v) && (0..width).all(|step| fits(visible, cell + (height << v) + (step << u)))
            {
                clear(visible, cell + (height << v));
                height += 1;
            }
            emit(cell, UVec2::new(width as u32, height as u32), (key >> Shade::BITS) as usize, shade);
        }
    }
}
