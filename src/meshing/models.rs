//! Blocks that are not cubes, face by face.

use super::{
    quad::{Place, Shade},
    shading::even_shade,
    tile_mesher::TileMesher,
};
use crate::{
    block::{BlockInfo, Form, ModelFace},
    coords::cell_offset,
};
use bevy::math::{IVec3, Vec3};

impl TileMesher<'_> {
    pub fn models(&mut self) {
        let (neighborhood, tables) = (self.neighborhood, self.neighborhood.tables);
        for cell in neighborhood.middle().blocks.select(|block| tables.traits(block).model).cells() {
            let (at, info) = (cell_offset(cell), neighborhood.info(cell_offset(cell)));
            let Form::Model(faces) = &info.form else { continue };
            if faces.iter().any(|face| face.facing.is_some()) {
                self.samples.cover_cell(at, neighborhood, self.opaque);
            }
            for face in faces {
                if self.is_shown(at, info, face) {
                    let (place, shade) = (Place::of(self.origin + at), self.model_shade(at, info, face));
                    self.out[info.layer as usize].push(place, face.id, shade);
                }
            }
        }
    }

    fn is_shown(&self, at: IVec3, info: &BlockInfo, face: &ModelFace) -> bool {
        let neighbor = |side: crate::coords::Face| self.neighborhood.info(at + side.normal());
        if face.toward.is_some_and(|side| !info.joins(neighbor(side))) {
            return false;
        }
        let Some((side, area)) = face.facing.zip(face.on_side) else { return true };
        let beyond = neighbor(side);
        let meets_its_like = face.toward == Some(side) && beyond.name() == info.name();
        !(beyond.traits.opaque_cube || meets_its_like || beyond.opaque_cover(side.opposite()).includes(area))
    }

    /// Blends the shade of the whole side of the cell down to the face's own corners.
    fn model_shade(&self, at: IVec3, info: &BlockInfo, face: &ModelFace) -> Shade {
        let Some(facing) = face.facing else { return even_shade(self.neighborhood, at) };
        // A face inside its cell is lit by that cell, unless the cell holds no light.
        let looks_out = face.on_side.is_some() || (info.opacity() == 15 && self.samples.is_open(at + facing.normal()));
        let whole = self.samples.shade(if looks_out { at + facing.normal() } else { at }, facing, self.quality);
        let [a, b, c, d] = [0, 1, 2, 3].map(|corner| Vec3::from(whole.corner(corner).map(f32::from)));
        Shade::from_corners(core::array::from_fn(|corner| {
            let (s, t) = (face.span[corner & 1].x, face.span[corner >> 1].y);
            (a.lerp(b, s).lerp(c.lerp(d, s), t) + 0.5).to_array().map(|value| value as u8)
        }))
    }
}
