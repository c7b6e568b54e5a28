//! Blocks that are not cubes, face by face.

use super::{
    quad::Place,
    shade::{CornerShade, Shade},
    shading::even_shade,
    tile_mesher::TileMesher,
};
use crate::{
    block::{BlockInfo, Form, ModelFace},
    coords::{Face, cell_offset},
};
use bevy::math::{IVec3, Vec3};

/// The opacity of a block that no light enters.
const FULL_OPACITY: u8 = 15;

impl TileMesher<'_> {
    pub fn models(&mut self) {
        let neighborhood = self.neighborhood;
        let models = neighborhood.middle().blocks.select(|block| neighborhood.tables.traits(block).model);
        for cell in models.cells() {
            let at = cell_offset(cell);
            let info = neighborhood.info(at);
            let Form::Model(faces) = &info.form else { continue };
            // Plants face no way, and need no samples.
            if faces.iter().any(|face| face.facing.is_some()) {
                self.samples.prepare_cell(at, neighborhood, self.opaque);
            }
            for face in faces {
                if self.is_shown(at, info, face) {
                    let shade = self.model_shade(at, info, face);
                    self.out[info.layer as usize].push(Place::of(self.origin + at), face.id, shade);
                }
            }
        }
    }

    fn is_shown(&self, at: IVec3, info: &BlockInfo, face: &ModelFace) -> bool {
        let neighbor = |side: Face| self.neighborhood.info(at + side.normal());
        // An arm, such as a fence's rail, exists only toward a neighbour that it joins.
        if face.toward.is_some_and(|side| !info.joins(neighbor(side))) {
            return false;
        }
        // Only a face on a side of its cell can be hidden.
        let (Some(side), Some(area)) = (face.facing, face.on_side) else { return true };
        let beyond = neighbor(side);
        let meets_same_arm = face.toward == Some(side) && beyond.name() == info.name();
        let is_hidden =
            beyond.traits.opaque_cube || meets_same_arm || beyond.opaque_cover(side.opposite()).includes(area);
        !is_hidden
    }

    /// Blends the shade of the whole side of the cell down to the face's own corners.
    fn model_shade(&self, at: IVec3, info: &BlockInfo, face: &ModelFace) -> Shade {
        let Some(facing) = face.facing else { return even_shade(self.neighborhood, at) };
        let front = at + facing.normal();
        // A face inside its cell is lit by that cell, unless the cell holds no light.
        let looks_out = face.on_side.is_some() || (info.opacity() == FULL_OPACITY && self.samples.is_open(front));
        let lit_from = if looks_out { front } else { at };
        let whole_side = self.samples.shade(lit_from, facing, self.quality);
        let [a, b, c, d] = [0, 1, 2, 3].map(|corner| Vec3::from(whole_side.corner(corner).to_array().map(f32::from)));
        Shade::from_corners(core::array::from_fn(|corner| {
            let s = face.span[corner % 2].x;
            let t = face.span[corner / 2].y;
            let blended = a.lerp(b, s).lerp(c.lerp(d, s), t);
            let rounded = (blended + 0.5).to_array().map(|value| value as u8);
            CornerShade::from_array(rounded)
        }))
    }
}
