//! The order of translucent quads within a subchunk.
//!
//! Along any ray from the eye, the Manhattan distance from the eye's cell only grows. So single
//! faces sorted by their cell's distance are exactly back to front, and the order can only change
//! when the eye enters another cell.

use super::{
    LayerMesh,
    mesher::Output,
    quad::{NearQuad, Place},
};
use crate::{
    block::{FaceDef, Tables},
    coords::{BlockPos, Face},
};
use bevy::math::{IVec3, Vec2};

/// Splits the quads into single faces, unless any order of them looks the same.
pub(super) fn split_if_order_matters(out: &mut Output, tables: &Tables) -> bool {
    let records = out.long.iter().map(|words| &words[..]).chain(out.short.iter().map(|words| &words[..]));
    let quads: Vec<_> = records.map(NearQuad::unpack).collect();
    let face = |quad: &NearQuad| &tables.faces[quad.face as usize];
    // One fluid over itself blends to nearly the same colour either way, and oceans stay cheap.
    if quads.iter().all(|quad| face(quad).has(FaceDef::FLUID) && face(quad).texture == face(&quads[0]).texture) {
        return false;
    }
    out.short.clear();
    out.long.clear();
    for quad in &quads {
        let [u, v] = Face::nearest(face(quad).normal()).plane_axes().map(|axis| IVec3::AXES[axis]);
        let cells =
            (0..quad.size.y as i32).flat_map(|t| (0..quad.size.x as i32).map(move |s| quad.cell + u * s + v * t));
        out.long.extend(cells.map(|cell| Place::of(cell).long(quad.face, quad.shade)));
    }
    true
}

impl LayerMesh {
    /// The cell, relative to the mesh's `origin`, that decides the order for an eye in the block `eye`.
    /// It is the same for all eyes that need the same order.
    pub fn viewpoint(&self, origin: BlockPos, eye: BlockPos) -> IVec3 {
        let [min, max] = self.bounds.map(|corner| corner.floor().as_ivec3());
        eye.as_ivec3().saturating_sub(origin.as_ivec3()).clamp(min - 1, max + 1)
    }

    /// The layer mesh with its quads back to front.
    pub fn sorted(&self, viewpoint: IVec3, tables: &Tables) -> Self {
        let mut words = self.words.to_vec();
        let records = words[Self::HEADER_WORDS..][..self.len() * 3].as_chunks_mut::<3>().0;
        records.sort_by_cached_key(|record| {
            let quad = NearQuad::unpack(record);
            let (face, to_eye) = (&tables.faces[quad.face as usize], viewpoint - quad.cell);
            let within_cell = (0.5 - face.point(Vec2::splat(0.5))).dot(to_eye.signum().as_vec3());
            core::cmp::Reverse((to_eye.abs().element_sum(), (within_cell * 64.0) as i32))
        });
        Self { words: words.into(), ..*self }
    }
}
