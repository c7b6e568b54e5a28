//! The points of a shape that must stay out of the blocks.

use crate::coords::Face;
use bevy::{math::Vec3, platform::collections::HashMap};
use bevy_rapier3d::parry::{math::Pose, query::Ray, shape::SharedShape};
use std::sync::Arc;

/// An open shape's outermost points are moved this part of the way to its middle, because rapier lets a resting
/// surface sink in a little.
const RIM_INSET: f32 = 0.1;
/// Keeps a ray along an axis off the edges between a symmetric mesh's triangles.
const RAY_SKEW: Vec3 = Vec3::new(0.011, 0.017, 0.029);

/// A point within a body's material.
#[derive(Clone)]
pub(super) struct Core {
    pub point: Vec3,
    /// The solid part that it is the centre of. A point on the rim of an open shape has none.
    part: Option<(Pose, SharedShape)>,
}

impl Core {
    pub fn moved(&self, by: &Pose) -> Self {
        let part = self.part.as_ref().map(|(pose, shape)| (*by * *pose, shape.clone()));
        Self { point: by.transform_point(self.point), part }
    }

    /// A core at `point`, if that lies within the same convex part.
    pub fn sibling_at(&self, point: Vec3) -> Option<Self> {
        let (pose, shape) = self.part.as_ref()?;
        let is_within = is_convex(shape) && shape.contains_local_point(pose.inverse_transform_point(point));
        is_within.then(|| Self { point, part: self.part.clone() })
    }

    /// How far its part reaches from it along the unit vector `direction`.
    pub fn reach(&self, direction: Vec3) -> f32 {
        let Some((pose, shape)) = &self.part else { return 0.0 };
        let direction = pose.inverse_transform_vector(direction);
        let farthest = if let Some(convex) = shape.as_support_map() {
            convex.local_support_point(direction).dot(direction)
        } else if let Some(mesh) = shape.as_trimesh() {
            mesh.vertices().iter().map(|vertex| vertex.dot(direction)).fold(f32::MIN, f32::max)
        } else {
            let bounds = shape.compute_local_aabb();
            bounds.center().dot(direction) + bounds.half_extents().dot(direction.abs())
        };
        farthest - pose.inverse_transform_point(self.point).dot(direction)
    }
}

/// The cores of the shapes in use, because finding those of a hull or a mesh visits every face.
#[derive(Default)]
pub(super) struct CoreCache(HashMap<usize, Known>);

struct Known {
    /// Keeps the address that is its key from passing to another shape.
    _shape: SharedShape,
    cores: Vec<Core>,
    is_used: bool,
}

impl CoreCache {
    pub fn cores(&mut self, shape: &SharedShape) -> &[Core] {
        let find = || Known { _shape: shape.clone(), cores: cores_of(shape), is_used: true };
        let known = self.0.entry(Arc::as_ptr(&shape.0).addr()).or_insert_with(find);
        known.is_used = true;
        &known.cores
    }

    /// Forgets the shapes that were not asked for since the last call.
    pub fn forget_unused(&mut self) {
        self.0.retain(|_, known| core::mem::take(&mut known.is_used));
    }
}

/// The centre of each solid part. A ring or a bowl may have a block at its centre, and gets points on its rim.
fn cores_of(shape: &SharedShape) -> Vec<Core> {
    if let Some(compound) = shape.as_compound() {
        let mut cores: Vec<Core> = Vec::new();
        for (pose, part) in compound.shapes() {
            cores.extend(cores_of(part).iter().map(|core| core.moved(pose)));
        }
        return cores;
    }
    if shape.as_halfspace().is_some() {
        return Vec::new();
    }
    let (mass, bounds) = (shape.mass_properties(1.0), shape.compute_local_aabb());
    let center = if mass.mass() > 0.0 && mass.local_com.is_finite() {
        mass.local_com
    } else if is_convex(shape) {
        // A triangle has no mass, and need not pass through the middle of its bounds.
        shape.project_local_point(bounds.center(), true).point
    } else {
        bounds.center()
    };
    if is_convex(shape) || encloses(shape, center) {
        return vec![Core { point: center, part: Some((Pose::identity(), shape.clone())) }];
    }
    let rim = |corner: Vec3| shape.project_local_point(corner, true).point.lerp(center, RIM_INSET);
    bounds.vertices().into_iter().map(|corner| Core { point: rim(corner), part: None }).collect()
}

fn is_convex(shape: &SharedShape) -> bool {
    shape.as_support_map().is_some()
}

/// Whether the shape lies on all six sides of `point`.
fn encloses(shape: &SharedShape, point: Vec3) -> bool {
    let rays = Face::ALL.map(|face| Ray::new(point, face.normal().as_vec3() + RAY_SKEW));
    rays.iter().all(|ray| shape.intersects_local_ray(ray, f32::MAX))
}
