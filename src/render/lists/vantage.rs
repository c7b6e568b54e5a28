//! A world's coordinates, counted from a block near the viewer, so that an `f32` holds them at any distance.

use super::{outlook::Viewer, slices::Bounds};
use bevy::{
    math::{Affine3A, DAffine3},
    prelude::*,
};

pub(super) struct Vantage {
    base: IVec3,
    pub global_from_near: Affine3A,
}

impl Vantage {
    pub fn new(viewer: &Viewer, global_from_local: Affine3A) -> Self {
        let exact = global_from_local.as_daffine3();
        let base = exact.inverse().transform_point3(viewer.global_from_view.translation.as_dvec3()).as_ivec3();
        Self { base, global_from_near: (exact * DAffine3::from_translation(base.as_dvec3())).as_affine3a() }
    }

    pub fn point(&self, block: IVec3) -> Vec3A {
        block.saturating_sub(self.base).as_vec3a()
    }

    /// For `bounds` that count from `corner`.
    pub fn bounds(&self, corner: IVec3, bounds: Bounds) -> Bounds {
        bounds.moved(self.point(corner))
    }

    /// [`Viewer::depth_of`] a point in these coordinates.
    pub fn depth_of(&self, viewer: &Viewer, point: Vec3A) -> f32 {
        viewer.depth_of(self.global_from_near.transform_point3a(point))
    }
}
