//! The order of translucent quads within a subchunk.
//!
//! Along any ray from the eye, the Manhattan distance from the eye's cell only grows. So single
//! faces sorted by their cell's distance are exactly back to front, and the order can only change
//! when the eye enters another cell.

use super::{
    buffer::QuadBuffer,
    layer_mesh::LayerMesh,
    quad::{LONG_WORDS, NearQuad, Place, WIDE_WORDS, cell_of, face_id_of},
};
use crate::{
    block::{FaceDef, Tables},
    coords::{BlockPos, Face},
};
use bevy::math::{IVec3, Vec2};
use core::cmp::Reverse;

/// The steps per block in which the faces of one cell are told apart by depth.
const DEPTH_STEPS: f32 = 64.0;

/// Whether translucent quads look different in different orders.
pub(super) fn order_matters(quads: &QuadBuffer, tables: &Tables) -> bool {
    let wide_ids = quads.wide.iter().map(|quad| face_id_of(quad));
    let long_ids = quads.long.iter().map(|quad| face_id_of(quad));
    let short_ids = quads.short.iter().map(|quad| face_id_of(quad));
    let mut faces = wide_ids.chain(long_ids).chain(short_ids).map(|id| &tables.faces[id as usize]);
    let Some(first) = faces.next() else { return false };
    // One fluid over itself blends to nearly the same colour either way, and oceans stay cheap.
    let is_one_fluid =
        first.has(FaceDef::FLUID) && faces.all(|face| face.has(FaceDef::FLUID) && face.texture == first.texture);
    !is_one_fluid
}

/// Adds the single faces of `quads` to `out`. All are long or all are wide, so that sorting moves items of one size.
pub(super) fn split<const WORDS: usize, const OUT: usize>(
    quads: &[[u32; WORDS]],
    tables: &Tables,
    out: &mut Vec<[u32; OUT]>,
) {
    let shortened = |wide: [u32; WIDE_WORDS]| *wide.first_chunk::<OUT>().expect("no quad is longer");
    for words in quads {
        let quad = NearQuad::unpack(words);
        let face = Face::nearest(tables.faces[quad.face_id as usize].normal());
        let [u, v] = face.plane_axes().map(|axis| IVec3::AXES[axis]);
        for t in 0..quad.size.y as i32 {
            let row = (0..quad.size.x as i32).map(|s| quad.cell + u * s + v * t);
            out.extend(row.map(|cell| shortened(Place::of(cell).wide(quad.face_id, quad.shade))));
        }
    }
}

impl LayerMesh {
    /// The cell, relative to the mesh's `origin`, that decides the order for an eye in the block `eye`.
    /// It is the same for all eyes that need the same order.
    pub fn viewpoint(&self, origin: BlockPos, eye: BlockPos) -> IVec3 {
        let [min, max] = self.bounds.map(|corner| corner.floor().as_ivec3());
        eye.as_ivec3().saturating_sub(origin.as_ivec3()).clamp(min - 1, max + 1)
    }

    /// A copy with its quads back to front. It is for drawing only: remeshing needs them in tile order.
    pub fn sorted(&self, viewpoint: IVec3, tables: &Tables) -> Self {
        let mut words = self.words.to_vec();
        let quads = &mut words[Self::HEADER_WORDS..];
        if self.wide_quads().is_empty() {
            sort_back_to_front::<LONG_WORDS>(quads, self.len(), viewpoint, tables);
        } else {
            sort_back_to_front::<WIDE_WORDS>(quads, self.len(), viewpoint, tables);
        }
        Self { words: words.into(), unsplit: None, ..*self }
    }
}

/// Sorts the `count` quads at the start of `words`.
fn sort_back_to_front<const WORDS: usize>(words: &mut [u32], count: usize, viewpoint: IVec3, tables: &Tables) {
    let (quads, _) = words.as_chunks_mut::<WORDS>();
    quads[..count].sort_by_cached_key(|quad| {
        let to_eye = viewpoint - cell_of(quad);
        let cell_distance = to_eye.abs().element_sum();
        let face_center = tables.faces[face_id_of(quad) as usize].point(Vec2::splat(0.5));
        let depth_in_cell = (0.5 - face_center).dot(to_eye.signum().as_vec3());
        Reverse((cell_distance, (depth_in_cell * DEPTH_STEPS) as i32))
    });
}
