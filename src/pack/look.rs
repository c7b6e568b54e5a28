//! A model as one blockstate places it: its quads and its boxes.

use super::{
    PackProblem, PackTint,
    blockstate::Placement,
    geometry::Turn,
    lineage::{Fault, Lineage, Models},
    name::Kind,
    texture::Summary,
    vanilla,
    work::Allowance,
};
use crate::block::{Layer, ModelQuad, StateModel};
use bevy::{
    math::bounding::{Aabb3d, BoundingVolume},
    platform::collections::HashMap,
};
use std::sync::Arc;

const MAX_QUADS: u64 = 1 << 22;

pub(super) struct Look {
    /// Those that are in [`Self::layer`] name none, so that a block file can choose another.
    pub quads: Arc<[ModelQuad]>,
    /// The most solid among its quads.
    pub layer: Layer,
    /// One for each element that has a volume.
    pub solids: Vec<Aabb3d>,
    /// One around all the others.
    pub sheets: Option<Aabb3d>,
}

/// All that looks are made from.
pub(super) struct Workshop {
    pub models: Models,
    pub textures: HashMap<String, Result<Summary, PackProblem>>,
    tints: HashMap<String, PackTint>,
    quads: Allowance,
}

/// Orders layers from the most solid.
pub(super) fn clearness(layer: &Layer) -> u8 {
    *layer as u8
}

impl Workshop {
    pub fn new(
        models: Models,
        textures: HashMap<String, Result<Summary, PackProblem>>,
        tints: HashMap<String, PackTint>,
    ) -> Self {
        Self { models, textures, tints, quads: Allowance::new(MAX_QUADS, "faces") }
    }

    pub fn build(&self, placement: &Placement) -> Result<Look, Fault> {
        let in_model = |cause: String| Fault::InModel(placement.model.clone(), cause);
        let (lineage, turn) = (Lineage::of(&placement.model, &self.models)?, Turn::new(placement.quarter_turns));
        let (shape, elements) = lineage.elements();
        self.quads.take(elements.iter().map(|element| element.faces.len().max(1)).sum()).map_err(in_model)?;

        let (mut quads, mut solids, mut sheets) = (Vec::new(), Vec::new(), None::<Aabb3d>);
        for element in elements.iter().filter(|element| !element.faces.is_empty()) {
            let first = quads.len();
            for face in &element.faces {
                let (name, is_translucent) = lineage.texture(&face.texture)?;
                let texture = self.texture(&name)?;
                let mut quad = element.quad(face, turn, placement.locks_uvs);
                let chosen = is_translucent.then_some(Layer::Translucent).or(lineage.layer());
                quad.layer = Some(chosen.unwrap_or_else(|| texture.coverage.layer_within(quad.uvs)));
                quad.texture = Some(texture.name.clone());
                quad.shade = element.is_shaded;
                quad.ambient_occlusion = lineage.has_ambient_occlusion();
                quad.emission = element.glow;
                quad.plant = vanilla::sways(shape, &name);
                quads.push(if face.is_tinted { self.tinted(quad, texture) } else { quad });
            }
            if element.fills_cell() {
                share_one_layer(&mut quads[first..]);
            }
            match element.bounds(turn) {
                Some(bounds) if !element.is_sheet() && bounds.min.cmplt(bounds.max).all() => solids.push(bounds),
                Some(bounds) => sheets = Some(sheets.map_or(bounds, |others| others.merge(&bounds))),
                None => {}
            }
        }

        let layer = quads.iter().filter_map(|quad| quad.layer).min_by_key(clearness).unwrap_or_default();
        for quad in &mut quads {
            quad.layer = quad.layer.filter(|own| *own != layer);
        }
        let quads: Arc<[ModelQuad]> = quads.into();
        StateModel::new(quads.clone()).check().map_err(|error| in_model(error.to_string()))?;
        Ok(Look { quads, layer, solids, sheets })
    }

    fn texture(&self, name: &str) -> Result<&Summary, Fault> {
        let read = self.textures.get(name).ok_or_else(|| Fault::Missing(Kind::Texture, name.to_owned()))?;
        read.as_ref().map_err(|problem| Fault::Unreadable(problem.clone()))
    }

    fn tinted(&self, mut quad: ModelQuad, texture: &Summary) -> ModelQuad {
        let chosen = self.tints.get(&*texture.name).copied();
        match chosen.or_else(|| vanilla::tint(&texture.name, texture.coverage.is_grey)) {
            Some(PackTint::Biome(tint)) => quad.tint = Some(tint),
            Some(PackTint::Fixed(color)) => quad.color = color.to_linear(),
            None => {}
        }
        quad
    }
}

/// A cube with one clear side hides nothing. Glass is blended even if it only has holes, since then two blocks of it
/// show no faces between them.
fn share_one_layer(sides: &mut [ModelQuad]) {
    let is_glass = |side: &ModelQuad| side.texture.as_deref().is_some_and(vanilla::is_glass);
    let layer = match sides.iter().filter_map(|side| side.layer).max_by_key(clearness) {
        Some(Layer::Cutout) if sides.iter().all(is_glass) => Some(Layer::Translucent),
        clearest => clearest,
    };
    for side in sides {
        side.layer = layer;
    }
}
