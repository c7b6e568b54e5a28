//! The part of a position that a `Transform` has no digits for.

use bevy::{math::DVec3, prelude::*};

/// What rounding took from a root entity's translation. With it, an entity that the floating origin leaves far behind
/// is saved where it stood, and is back there when the origin returns.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Debug)]
#[component(storage = "SparseSet")]
pub(crate) struct Remainder {
    pub rounded: Vec3,
    rest: DVec3,
}

impl Remainder {
    pub fn of(exact: DVec3) -> Self {
        let rounded = exact.as_vec3();
        Self { rounded, rest: exact - rounded.as_dvec3() }
    }

    pub fn is_zero(&self) -> bool {
        self.rest == DVec3::ZERO
    }

    /// What `translation` lacks. Nothing is known about an axis along which the entity has moved since.
    pub fn missing_from(remainder: Option<&Self>, translation: Vec3) -> DVec3 {
        remainder.map_or(DVec3::ZERO, |known| DVec3::select(known.rounded.cmpeq(translation), known.rest, DVec3::ZERO))
    }

    /// `translation` with what it lacks.
    pub fn restore(remainder: Option<&Self>, translation: Vec3) -> DVec3 {
        translation.as_dvec3() + Self::missing_from(remainder, translation)
    }
}
