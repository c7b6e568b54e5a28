//! The scratch space of the passes over one tile, and their order.

use super::{
    buffer::QuadBuffer, cell_list::CellList, cubes::CubeScratch, even_light::EvenLight, face_shade::FaceShade,
    greedy::MergeScratch, neighborhood::Neighborhood, padded_mask::PaddedMask, quality::Quality,
    shade_batch::ShadedFaces, shading::Samples, staging::Staging, tile_mesher::TileMesher,
};
use crate::{coords::TILE_CELLS, simd::vectorized};
use bevy::math::IVec3;

/// The part of one tile's scratch space that depends on whether its light is coloured.
pub(super) struct LightScratch<const PAIRS: usize> {
    shades: Box<[FaceShade<PAIRS>; TILE_CELLS]>,
    samples: Samples<PAIRS>,
}

/// The rest of it.
pub(super) struct TileScratch {
    cell_list: Box<CellList>,
    cubes: Box<CubeScratch>,
    even_light: EvenLight,
    merges: Box<MergeScratch>,
    shaded: Box<ShadedFaces>,
    staging: Staging,
}

impl<const PAIRS: usize> Default for LightScratch<PAIRS> {
    fn default() -> Self {
        Self { shades: Box::new([FaceShade::default(); TILE_CELLS]), samples: Samples::new() }
    }
}

impl Default for TileScratch {
    fn default() -> Self {
        Self {
            cell_list: Box::new(CellList::EMPTY),
            cubes: Box::new(CubeScratch::EMPTY),
            even_light: EvenLight::new(),
            merges: Box::new(MergeScratch::EMPTY),
            shaded: Box::new(ShadedFaces::EMPTY),
            staging: Staging::new(),
        }
    }
}

impl TileScratch {
    /// Adds the quads of the middle tile, whose lowest corner is at `origin` in its subchunk, to `out`.
    pub fn run_passes<const PAIRS: usize>(
        &mut self,
        light: &mut LightScratch<PAIRS>,
        neighborhood: &Neighborhood,
        origin: IVec3,
        quality: Quality,
        has_models: bool,
        out: &mut [QuadBuffer; 3],
    ) {
        light.samples.reset();
        self.even_light.reset();
        vectorized(
            #[inline(always)]
            |_| {
                let opaque = &PaddedMask::new(neighborhood, |block| neighborhood.tables.traits(block).opaque_cube);
                let mut mesher = TileMesher {
                    neighborhood,
                    opaque,
                    quality,
                    origin,
                    shades: &mut light.shades,
                    cell_list: &mut self.cell_list,
                    shaded: &mut self.shaded,
                    samples: &mut light.samples,
                    even_light: &mut self.even_light,
                    merge_scratch: &mut self.merges,
                    staging: &mut self.staging,
                    out,
                };
                mesher.cubes(&mut self.cubes, has_models);
                mesher.fluids();
                if has_models {
                    mesher.models();
                }
            },
        );
    }
}
