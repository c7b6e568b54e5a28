//! What a view can see of one world.
//!
//! The view is brought into the world's own coordinates. There every box is upright and every face points along an
//! axis, however the world is turned, scaled or mirrored.

use super::{facing::Facing, slices::Bounds};
use bevy::{math::Affine3A, prelude::*};

/// A camera, or one of the views from which a light draws its shadow map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) struct Viewer {
    pub role: Role,
    pub global_from_view: Affine3A,
    pub clip_from_view: Mat4,
    pub clip_from_global: Mat4,
    pub inverts_culling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::render) enum Role {
    Camera,
    /// A cascade of a directional light.
    Sun,
    /// A spot light, or one side of a point light.
    Lamp {
        range: f32,
    },
}

impl Viewer {
    fn is_orthographic(&self) -> bool {
        self.clip_from_view.w_axis.w == 1.0
    }

    /// Grows with the distance of a point in global space. For equal cubes on a grid, their centres order them exactly.
    pub(super) fn depth_of(&self, point: Vec3A) -> f32 {
        let offset = point - self.global_from_view.translation;
        if self.is_orthographic() { -offset.dot(self.global_from_view.matrix3.z_axis) } else { offset.length_squared() }
    }

    /// Whether the GPU keeps the backs of faces, and drops their fronts.
    fn is_inside_out(&self) -> bool {
        let is_view_mirrored = self.global_from_view.matrix3.determinant() < 0.0;
        let is_lens_mirrored = self.clip_from_view.x_axis.xy().perp_dot(self.clip_from_view.y_axis.xy()) < 0.0;
        is_view_mirrored ^ is_lens_mirrored ^ self.inverts_culling
    }
}

/// Where a view's rays come from.
enum Eye {
    At(Vec3A),
    /// They are parallel, and this points against them.
    Toward(Vec3A),
    /// No face can be ruled out.
    Anywhere,
}

pub(super) struct Outlook {
    /// What is in view lies on the positive side of all of them.
    planes: [Vec4; 6],
    eye: Eye,
}

impl Outlook {
    pub fn new(viewer: &Viewer, global_from_local: Affine3A) -> Self {
        let clip_from_local = viewer.clip_from_global * Mat4::from(global_from_local);
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_local.row(row));
        // Depth is reversed: z is w at the near plane, and 0 at the far one.
        let [near, far] = match viewer.role {
            Role::Camera => [w - z, z],
            // What lies between the sun and a cascade casts shadows into it.
            Role::Sun => [Vec4::W, z],
            // Its projection has no far plane, and w is the distance ahead.
            Role::Lamp { range } => [w - z, Vec4::W * range - w],
        };

        let local_from_view = global_from_local.inverse() * viewer.global_from_view;
        // All rays meet where x, y and w are 0 in clip space. For parallel ones that is a direction.
        let meeting = viewer.clip_from_view.inverse().z_axis;
        let eye = if viewer.is_inside_out() {
            Eye::Anywhere
        } else if viewer.is_orthographic() {
            Eye::Toward(local_from_view.transform_vector3a(Vec3A::from_vec4(meeting)))
        } else {
            Eye::At(local_from_view.transform_point3a(Vec3A::from_vec4(meeting) / meeting.w))
        };
        Self { planes: [w + x, w - x, w + y, w - y, near, far], eye }
    }

    /// Whether some of the box may be in view.
    pub fn touches(&self, bounds: Bounds) -> bool {
        self.planes.iter().all(|&plane| farthest_along(plane, bounds) >= 0.0)
    }

    /// Whether all of the box is in view.
    pub fn contains(&self, bounds: Bounds) -> bool {
        self.planes.iter().all(|&plane| farthest_along(-plane, bounds) <= 0.0)
    }

    /// The quads in a box that may show their fronts.
    pub fn facing(&self, bounds: Bounds) -> Facing {
        match self.eye {
            Eye::At(eye) => Facing::new(eye.cmplt(bounds.max), eye.cmpgt(bounds.min)),
            Eye::Toward(eye) => Facing::new(eye.cmplt(Vec3A::ZERO), eye.cmpgt(Vec3A::ZERO)),
            Eye::Anywhere => Facing::ALL,
        }
    }
}

/// How far the box reaches to the positive side of a plane, in lengths of its normal.
fn farthest_along(plane: Vec4, bounds: Bounds) -> f32 {
    let normal = Vec3A::from_vec4(plane);
    normal.dot(Vec3A::select(normal.cmpgt(Vec3A::ZERO), bounds.max, bounds.min)) + plane.w
}
