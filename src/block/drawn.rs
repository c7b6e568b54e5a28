//! Reads back what a state is drawn with, for showing a block outside its world.

use super::{Block, BlockInfo, BlockRegistry, FaceDef, Form, Layer, ModelFace, ModelQuad, Tables};
use crate::coords::{BlockPos, Face};
use bevy::{
    color::{ColorToComponents, LinearRgba},
    math::Vec2,
};

/// One face of a state, be it a cube or a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DrawnFace {
    /// Index into the face table.
    pub id: u32,
    pub layer: Layer,
    pub toward: Option<Face>,
    pub cull: Option<Face>,
    pub is_smooth: bool,
}

impl BlockRegistry {
    /// All that a state is drawn with but its fluid, in its first variant.
    ///
    /// Each quad names its texture and its layer, and has the block's colour and glow and its texture's tint. The
    /// placeholder's texture has an empty name. Arms are among them, with `toward` set.
    ///
    /// # Panics
    /// If `block` came from another registry.
    pub fn quads(&self, block: Block) -> Vec<ModelQuad> {
        self.tables().quads(block, None)
    }

    /// [`Self::quads`], in the variants that a block at `pos` has.
    pub fn quads_at(&self, block: Block, pos: impl Into<BlockPos>) -> Vec<ModelQuad> {
        self.tables().quads(block, Some(pos.into()))
    }
}

impl BlockInfo {
    /// The faces of the variants at `pos`, or of the first ones.
    pub(crate) fn drawn_faces(&self, pos: Option<BlockPos>) -> Vec<DrawnFace> {
        let variants: Vec<_> = match pos {
            Some(pos) => self.variants_at(pos).collect(),
            None => self.choices.iter().map(|choice| &choice.variants[0]).collect(),
        };
        let sides = match self.form {
            Form::Cube(sides) => variants.first().and_then(|variant| variant.sides).or(Some(sides)),
            _ => None,
        };
        let fixed: &[ModelFace] = if let Form::Model(faces) = &self.form { faces.as_slice() } else { &[] };
        let of_cube = sides.into_iter().flatten().zip(Face::ALL).map(|(id, side)| DrawnFace {
            id,
            layer: self.layer,
            toward: None,
            cull: Some(side),
            is_smooth: true,
        });
        let of_model = fixed.iter().chain(variants.iter().flat_map(|variant| &variant.faces)).map(|face| DrawnFace {
            id: face.id,
            layer: face.layer,
            toward: face.toward,
            cull: face.cull.map(|(side, _)| side),
            is_smooth: face.is_smooth,
        });
        of_cube.chain(of_model).collect()
    }
}

impl Tables {
    pub fn quads(&self, block: Block, pos: Option<BlockPos>) -> Vec<ModelQuad> {
        self.info(block).drawn_faces(pos).into_iter().map(|face| self.quad(face)).collect()
    }

    fn quad(&self, DrawnFace { id, layer, toward, cull, is_smooth }: DrawnFace) -> ModelQuad {
        let face = &self.faces[id as usize];
        let texture = &self.textures[face.texture as usize];
        let steps = face.corner_steps();
        let [along_u, along_v] = face.uv_edges.map(Vec2::from);
        let uvs = steps.map(|step| Vec2::from(face.uv_origin) + along_u * step.x + along_v * step.y);
        ModelQuad {
            texture: Some(texture.name.clone()),
            tint: face.tint().or(texture.options.tint),
            color: LinearRgba::from_f32_array(face.color),
            cull,
            toward,
            layer: Some(layer),
            shade: !face.has(FaceDef::UNSHADED),
            ambient_occlusion: is_smooth,
            emission: (face.emission * 15.0).round() as u8,
            two_sided: face.has(FaceDef::TWO_SIDED),
            plant: face.has(FaceDef::PLANT),
            ..ModelQuad::new(steps.map(|step| face.point(step)), uvs)
        }
    }
}
