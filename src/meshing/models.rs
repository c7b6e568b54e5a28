//! Blocks that are not cubes, face by face.

use super::{
    face_shade::{FaceShade, WHITE},
    quad::Place,
    shade::{CornerShade, LEVEL_BITS, Shade},
    tile_bits::cell_at_bit,
    tile_mesher::TileMesher,
};
use crate::{
    block::{Block, BlockInfo, Form, ModelFace},
    coords::{Face, cell_offset},
    storage::{Light, set_bits},
};
use bevy::math::{IVec3, Vec2, Vec3};
use smallvec::SmallVec;

/// The opacity of a block that no light enters.
const FULL_OPACITY: u8 = 15;
/// The spots of a face that spans the whole side of its cell.
const WHOLE_SIDE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];

/// What the cells that hold one model share.
struct ModelLook<'a> {
    info: &'a BlockInfo,
    faces: &'a [ModelFace],
    /// Whether every face is always shown, in the block's layer and with the light of its own cell.
    is_plant: bool,
}

impl<'a> ModelLook<'a> {
    fn of(info: &'a BlockInfo) -> Self {
        let faces: &[ModelFace] = if let Form::Model(faces) = &info.form { faces.as_slice() } else { &[] };
        let is_plain = |face: &ModelFace| {
            face.facing.is_none() && face.toward.is_none() && face.cull.is_none() && face.layer == info.layer
        };
        Self { info, faces, is_plant: info.choices.is_empty() && faces.iter().all(is_plain) }
    }
}

impl<const PAIRS: usize> TileMesher<'_, PAIRS> {
    #[inline(always)]
    pub fn models(&mut self) {
        let tables = self.neighborhood.tables;
        let tile = self.neighborhood.middle();
        let models = tile.blocks.select(|block| tables.traits(block).model);
        // By palette index. Only models need their info, which is far slower to reach than their traits.
        let look_of = |block: Block| tables.traits(block).model.then(|| ModelLook::of(tables.info(block)));
        let looks: SmallVec<[Option<ModelLook>; 32]> = tile.blocks.palette().map(|(block, _)| look_of(block)).collect();
        for word in set_bits(models.occupied_words()) {
            for cell in set_bits(models.0[word]).map(|bit| cell_at_bit(word, bit)) {
                let look = looks[tile.blocks.index(cell)].as_ref().expect("the cell holds a model");
                if look.is_plant {
                    self.plant(cell, tile.light_at(cell), look);
                } else {
                    self.model(cell_offset(cell), look);
                }
            }
        }
    }

    #[inline(always)]
    fn plant(&mut self, cell: usize, light: Light, look: &ModelLook) {
        let place = Place::of(self.origin + cell_offset(cell));
        let out = &mut self.out[look.info.layer as usize];
        if PAIRS == WHITE {
            let light_byte = light.sky() | light.red() << LEVEL_BITS;
            out.short.extend(look.faces.iter().map(|face| place.evenly_lit(face.id, light_byte)));
        } else {
            look.faces.iter().for_each(|face| out.push(place, face.id, FaceShade::<PAIRS>::even(light)));
        }
    }

    fn model(&mut self, at: IVec3, &ModelLook { info, faces, .. }: &ModelLook) {
        self.model_faces(at, info, faces);
        for variant in info.variants_at(self.neighborhood.block_pos(at)) {
            self.model_faces(at, info, &variant.faces);
        }
    }

    fn model_faces(&mut self, at: IVec3, info: &BlockInfo, faces: &[ModelFace]) {
        let mut has_samples = false;
        for face in faces {
            if !self.is_shown(at, info, face) {
                continue;
            }
            // Faces that look no way need no samples.
            if !has_samples && face.facing.is_some() {
                self.samples.prepare_cell(at, self.neighborhood, self.opaque);
                has_samples = true;
            }
            let shade = self.model_shade(at, info, face);
            self.out[face.layer as usize].push(Place::of(self.origin + at), face.id, shade);
        }
    }

    fn is_shown(&self, at: IVec3, info: &BlockInfo, face: &ModelFace) -> bool {
        let neighbor = |side: Face| self.neighborhood.info(at + side.normal());
        // An arm, such as a fence's rail, exists only toward a neighbour that it joins.
        if face.toward.is_some_and(|side| !info.joins(neighbor(side))) {
            return false;
        }
        let Some((side, area)) = face.cull else { return true };
        let beyond = neighbor(side);
        let meets_same_arm = face.toward == Some(side) && beyond.name() == info.name();
        let is_hidden =
            beyond.traits.opaque_cube || meets_same_arm || beyond.opaque_cover(side.opposite()).includes(area);
        !is_hidden
    }

    /// Blends the shade of the whole side of the cell down to the face's own corners.
    fn model_shade(&self, at: IVec3, info: &BlockInfo, face: &ModelFace) -> FaceShade<PAIRS> {
        let Some(facing) = face.facing else { return FaceShade::even(self.neighborhood.light(at)) };
        let front = at + facing.normal();
        // A face inside its cell is lit by that cell, unless the cell holds no light.
        let looks_out = (face.looks_out || info.opacity() == FULL_OPACITY) && self.samples.is_open(front);
        let lit_from = if looks_out { front } else { at };
        if !face.is_smooth {
            return FaceShade::even(self.neighborhood.light(lit_from));
        }
        let whole_side = self.samples.shade(lit_from, facing, self.quality);
        // Where all corners are alike, or the face spans the whole side, blending changes nothing.
        if whole_side.can_stretch() == [true; 2] || face.spots == WHOLE_SIDE {
            return whole_side;
        }
        FaceShade::from_fn(|pair| blended(whole_side.0[pair], face))
    }
}

/// The shade at the corners of `face`, which is a part of `whole_side`.
fn blended(whole_side: Shade, face: &ModelFace) -> Shade {
    let [a, b, c, d] = [0, 1, 2, 3].map(|corner| Vec3::from(whole_side.corner(corner).to_array().map(f32::from)));
    Shade::from_corners(core::array::from_fn(|corner| {
        let [s, t] = face.spots[corner].to_array();
        let blended = a.lerp(b, s).lerp(c.lerp(d, s), t);
        let rounded = (blended + 0.5).to_array().map(|value| value as u8);
        CornerShade::from_array(rounded)
    }))
}
