//! What the passes over one tile share. `cubes`, `fluids` and `models` each add theirs to [`TileMesher`].

use super::{
    buffer::QuadBuffer,
    even_light::EvenLight,
    greedy::MergeScratch,
    neighborhood::{Neighborhood, PaddedMask},
    quad::Shade,
    quality::Quality,
    shading::Samples,
    staging::Staging,
};
use crate::coords::TILE_CELLS;
use bevy::math::IVec3;

/// What meshing one tile works with.
pub(super) struct TileMesher<'a> {
    pub neighborhood: &'a Neighborhood<'a>,
    /// The opaque cubes.
    pub opaque: &'a PaddedMask,
    pub quality: Quality,
    /// The tile's lowest corner, within the subchunk.
    pub origin: IVec3,
    /// Of the faces that are being merged.
    pub shades: &'a mut [Shade; TILE_CELLS],
    pub samples: &'a mut Samples,
    pub even_light: &'a mut EvenLight,
    pub merge_scratch: &'a mut MergeScratch,
    pub staging: &'a mut Staging,
    /// Indexed by [`Layer`](crate::block::Layer).
    pub out: &'a mut [QuadBuffer; 3],
}
