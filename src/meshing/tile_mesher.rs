//! What the passes over one tile share. Each pass has a file of its own, which adds it to [`TileMesher`].

use super::{
    buffer::QuadBuffer, cell_list::CellList, even_light::EvenLight, face_shade::FaceShade, greedy::MergeScratch,
    neighborhood::Neighborhood, padded_mask::PaddedMask, quality::Quality, shade_batch::ShadedFaces, shading::Samples,
    staging::Staging,
};
use crate::{
    coords::{Face, TILE_CELLS, cell_offset},
    simd::vectorized,
    storage::CellMask,
};
use bevy::math::IVec3;

/// What meshing one tile works with. Its light has `PAIRS` [pairs of channels](super::face_shade).
pub(super) struct TileMesher<'a, const PAIRS: usize> {
    pub neighborhood: &'a Neighborhood<'a>,
    /// The opaque cubes.
    pub opaque: &'a PaddedMask,
    pub quality: Quality,
    /// The tile's lowest corner, within the subchunk.
    pub origin: IVec3,
    /// Of the faces of a fluid that are being merged, by cell.
    pub shades: &'a mut [FaceShade<PAIRS>; TILE_CELLS],
    pub cell_list: &'a mut CellList,
    /// Of the faces of cubes in `cell_list`.
    pub shaded: &'a mut ShadedFaces,
    pub samples: &'a mut Samples<PAIRS>,
    pub even_light: &'a mut EvenLight,
    pub merge_scratch: &'a mut MergeScratch,
    pub staging: &'a mut Staging,
    /// Indexed by [`Layer`](crate::block::Layer).
    pub out: &'a mut [QuadBuffer; 3],
}

impl<const PAIRS: usize> TileMesher<'_, PAIRS> {
    /// Hides the faces that an opaque model covers whole, as a slab does the block beneath it.
    pub fn hide_covered(&self, visible: &mut [CellMask; 6]) {
        if self.neighborhood.any_nearby(|traits| traits.covers_a_side) {
            vectorized(
                #[inline(always)]
                |_| self.hide_behind_models(visible),
            );
        }
    }

    #[inline(always)]
    fn hide_behind_models(&self, visible: &mut [CellMask; 6]) {
        let neighborhood = self.neighborhood;
        let covering_models = PaddedMask::new(neighborhood, |block| neighborhood.tables.traits(block).covers_a_side);
        let mut clear_of_models = *visible;
        covering_models.hide_faces(&CellMask::FULL, &mut clear_of_models);
        for (face, visible) in Face::ALL.into_iter().zip(visible) {
            let against_models = *visible & !clear_of_models[face as usize];
            if against_models.is_empty() {
                continue;
            }
            for cell in against_models.cells() {
                let cover = neighborhood.info(cell_offset(cell) + face.normal()).opaque_cover(face.opposite());
                visible.set(cell, !cover.is_full());
            }
        }
    }
}
