//! A model as one state shows it, whether it comes from a block file or from code.

use super::{ModelQuad, ModelVariant, StateModel, shape::ShapeBox};
use crate::coords::Face;
use bevy::math::{Vec3, bounding::Aabb3d};

#[derive(Default)]
pub(super) struct Pose {
    /// Its boxes are not read. The two lists below stand for them.
    pub model: StateModel,
    pub outline: Vec<ShapeBox>,
    pub collision: Vec<ShapeBox>,
    /// Whether six whole sides make it a cube.
    pub may_be_cube: bool,
}

impl From<StateModel> for Pose {
    fn from(model: StateModel) -> Self {
        let listed = |boxes: &Vec<Aabb3d>| boxes.iter().copied().map(ShapeBox::from).collect::<Vec<_>>();
        let around_parts = || model.parts.iter().flat_map(|part| boxes_around(part)).collect::<Vec<_>>();
        let outline = model.outline.as_ref().map_or_else(around_parts, listed);
        let collision = model.collision.as_ref().map_or_else(|| outline.clone(), listed);
        Self { model, outline, collision, may_be_cube: true }
    }
}

/// One box around all variants of a part, and one around each of its arms.
fn boxes_around(part: &[ModelVariant]) -> Vec<ShapeBox> {
    let around = |toward: Option<Face>| {
        let quads = || part.iter().flat_map(|variant| variant.quads.iter()).filter(|quad| quad.toward == toward);
        let join = |[min, max]: [Vec3; 2], [low, high]: [Vec3; 2]| [min.min(low), max.max(high)];
        let [min, max] = quads().map(ModelQuad::bounds).reduce(join)?;
        Some(ShapeBox { min, max, toward, solid: quads().any(|quad| !quad.plant) }.within_cell())
    };
    [None].into_iter().chain(Face::ALL.map(Some)).filter_map(around).collect()
}
