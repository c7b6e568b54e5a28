//! Models from code.

use super::{Layer, ModelQuad, StateName};
use bevy::math::{Vec3, bounding::Aabb3d};
use std::sync::Arc;

/// How far a model may reach past its cell, in blocks.
pub(super) const REACH: f32 = 1.0;
pub(super) const MAX_QUADS: usize = 16_384;
pub(super) const MAX_BOXES: usize = 256;

/// The look and the shapes of one block state. Make one, and then set its fields.
/// See [the manual](crate::manual::models).
///
/// Lengths are in blocks. The block's own cell runs from 0 to 1, and a model may reach from -1 to 2.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StateModel {
    /// Every part is drawn, each as the one of its variants that the block's position picks.
    pub parts: Vec<Vec<ModelVariant>>,
    /// The boxes that rays hit. With none, it is one box around each part, cut off at the cell.
    pub outline: Option<Vec<Aabb3d>>,
    /// The boxes that bodies collide with. With none, they are those of the outline.
    pub collision: Option<Vec<Aabb3d>>,
    /// The layer of a block that does not choose its own.
    pub layer: Option<Layer>,
    /// Whether light is stopped where its opaque quads and its neighbour's cover the whole side between them.
    pub blocks_light: bool,
}

/// One look of a part of a [`StateModel`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelVariant {
    /// How often it is picked, against the others of its part. It is at least 1.
    pub weight: u32,
    /// A later quad is drawn over an earlier one with the same corners.
    pub quads: Arc<[ModelQuad]>,
}

/// What is wrong with a [`StateModel`], and how to mend it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(String);

impl ModelVariant {
    /// A variant with these quads, which states can share.
    pub fn new(weight: u32, quads: impl Into<Arc<[ModelQuad]>>) -> Self {
        Self { weight, quads: quads.into() }
    }
}

impl StateModel {
    /// A model of one part that looks the same everywhere.
    pub fn new(quads: impl Into<Arc<[ModelQuad]>>) -> Self {
        Self::default().with_part([ModelVariant::new(1, quads)])
    }

    /// Adds a part with these variants.
    pub fn with_part(mut self, variants: impl IntoIterator<Item = ModelVariant>) -> Self {
        self.parts.push(variants.into_iter().collect());
        self
    }

    /// Sets the boxes that rays hit.
    pub fn with_outline(self, boxes: impl IntoIterator<Item = Aabb3d>) -> Self {
        Self { outline: Some(boxes.into_iter().collect()), ..self }
    }

    /// Sets the boxes that bodies collide with.
    pub fn with_collision(self, boxes: impl IntoIterator<Item = Aabb3d>) -> Self {
        Self { collision: Some(boxes.into_iter().collect()), ..self }
    }

    /// Sets the layer of a block that does not choose its own.
    pub fn with_layer(self, layer: Layer) -> Self {
        Self { layer: Some(layer), ..self }
    }

    /// Says what is wrong with it, if the registry would refuse it.
    pub fn check(&self) -> Result<(), ModelError> {
        self.check_limits().map_err(ModelError)
    }

    pub(super) fn check_limits(&self) -> Result<(), String> {
        let variants = || self.parts.iter().flatten();
        if variants().map(|variant| variant.quads.len().max(1)).sum::<usize>() > MAX_QUADS {
            return Err("it has more than the limit of 16,384 quads and triangles; simplify it".to_owned());
        }
        if variants().any(|variant| variant.weight == 0) {
            return Err("the `weight` of a variant must be at least 1".to_owned());
        }
        for quad in variants().flat_map(|variant| variant.quads.iter()) {
            if let Some(corner) = quad.corners.iter().find(|corner| !is_within_reach(**corner)) {
                return Err(format!("a corner is at {corner}, but must be within -1 to 2 blocks; move or shrink it"));
            }
            if !quad.uvs.iter().all(|uv| uv.is_finite()) || quad.emission > 15 {
                return Err("the `uvs` of a quad must be finite, and its `emission` from 0 to 15".to_owned());
            }
        }
        for (field, boxes) in [("outline", &self.outline), ("collision", &self.collision)] {
            let boxes = boxes.as_deref().unwrap_or_default();
            let fits = |part: &Aabb3d| {
                is_within_reach(part.min.into()) && is_within_reach(part.max.into()) && part.min.cmple(part.max).all()
            };
            if boxes.len() > MAX_BOXES || !boxes.iter().all(fits) {
                return Err(format!(
                    "`{field}` may have {MAX_BOXES} boxes, each within -1 to 2 blocks and with `min` not above `max`"
                ));
            }
        }
        Ok(())
    }
}

/// It allows for rounding, and is false for NaN.
pub(super) fn is_within_reach(point: Vec3) -> bool {
    (point - 0.5).abs().cmple(Vec3::splat(0.5 + REACH + 1e-3)).all()
}

/// Gives models to states as they are registered, as a resource pack does.
/// See [`BlockRegistry::set_model_source`](super::BlockRegistry::set_model_source).
///
/// It is asked on any thread, while the registry is locked. So it must not use the registry, should be quick, and
/// must give the same answer each time.
pub trait ModelSource: Send + Sync + 'static {
    /// The model of a state, if this source has one. That makes the state valid without a definition.
    ///
    /// It overrides the look that a `fallback` file gives, but not the `model` or `texture` of any other.
    fn for_state(&self, _state: ModelState) -> Option<StateModel> {
        None
    }

    /// The model that a block with `model: name` has in this state, if this source has one of that name.
    fn named(&self, _name: &str, _state: ModelState) -> Option<StateModel> {
        None
    }
}

/// The state that a [`ModelSource`] is asked about.
#[derive(Clone, Copy, Debug)]
pub struct ModelState<'a>(pub(super) &'a StateName<'a>);

impl<'a> ModelState<'a> {
    /// The block's name, without properties.
    pub fn name(self) -> &'a str {
        self.0.block
    }

    /// The value of one property.
    pub fn property(self, key: &str) -> Option<&'a str> {
        self.0.properties.get(key).copied()
    }

    /// Each key with its value, sorted.
    pub fn properties(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.properties.iter().map(|(key, value)| (*key, *value))
    }
}
