//! A slice, as it lies in the pool. `find_quad` in `shaders/quads.wgsl` reads it.
//!
//! | Words | Contents |
//! |---|---|
//! | 3 | The x, y and z of its origin in its world |
//! | the rest | Its [`LayerMesh`] |

use super::{
    facing::{FaceGroups, Sections},
    slices::SliceId,
};
use crate::{block::Layer, meshing::LayerMesh};

pub(in crate::render) const ORIGIN_WORDS: usize = 3;

/// Adds the words of a slice to `out`.
pub(in crate::render) fn write_slice(
    id: &SliceId,
    mesh: &LayerMesh,
    groups: &FaceGroups,
    out: &mut Vec<u32>,
) -> Sections {
    out.extend(id.origin.as_ivec3().to_array().map(i32::cast_unsigned));
    // The order of translucent quads is that of blending.
    if id.layer == Layer::Translucent {
        out.extend_from_slice(&mesh.words);
        return Sections::undivided(mesh.len());
    }
    groups.arrange(mesh, out)
}
