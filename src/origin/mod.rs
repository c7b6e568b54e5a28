//! A floating origin, which keeps `f32` transforms fine wherever the player goes.
//!
//! Add [`VoxelOriginPlugin`], and give the player or the camera an [`OriginFocus`].
//! The [manual](crate::manual::origin) has the rules and examples.

mod block_entities;
mod position;
mod shift;

pub use position::AbsolutePosition;

use crate::{
    schedule::{VoxelSystems, VoxelUpdate},
    world::Remainder,
};
use bevy::{math::DVec3, prelude::*};

/// Moves every root entity back towards the origin of global space when the [`OriginFocus`] strays from it.
///
/// Add it after [`VoxelPlugins`](crate::VoxelPlugins).
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelOriginPlugin;

/// Shifts the origin, in `RunFixedMainLoop`: after `PreUpdate`, and before the fixed steps and `Update`.
///
/// In `PostUpdate`, once transforms have propagated, it puts block entities in their exact places.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct OriginSystems;

/// The origin follows this entity. With several, it follows the middle of the box around them.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(Transform)]
pub struct OriginFocus;

/// Keeps a root entity and its descendants where they are in global space, as for an overlay with its own camera.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
pub struct IgnoresOrigin;

/// Triggered when everything has been shifted. Add `offset` to the points in global space that you have kept.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginShifted {
    /// What was added to each translation.
    pub offset: Vec3,
}

/// Where the origin of global space is in *absolute* space, which is what global space would be with no shifts.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default, Debug)]
pub struct FloatingOrigin {
    /// How far the focus may get from the origin along x or z. It is at least [`Self::STEP`]. Default: 1,024.
    pub focus_range: f32,
    /// Rapier's bodies are held while they are farther than this from the origin along x or z. Default: 131,072.
    pub body_range: f32,
    position: DVec3,
    /// Where the next shift takes it.
    destination: DVec3,
}

impl Default for FloatingOrigin {
    fn default() -> Self {
        Self { focus_range: 1024.0, body_range: 131_072.0, position: DVec3::ZERO, destination: DVec3::ZERO }
    }
}

impl FloatingOrigin {
    /// Its x and z are multiples of this, so that an `f32` holds every shift exactly. Its y is always 0.
    pub const STEP: f32 = 256.0;
    /// Its greatest x or z, which is past the edge of every world.
    const FARTHEST: f64 = (1_u32 << 31) as f64;

    /// Where it is.
    pub fn position(&self) -> DVec3 {
        self.position
    }

    /// A point in global space, such as a `Transform` has, in absolute space.
    pub fn to_absolute(&self, global: Vec3) -> DVec3 {
        self.position + global.as_dvec3()
    }

    /// A point in absolute space, in global space.
    pub fn to_global(&self, absolute: DVec3) -> Vec3 {
        (absolute - self.position).as_vec3()
    }

    /// Has the next [`OriginSystems`] bring it as near to `absolute` as it can be, unless that leaves the focus out of
    /// range. It stays within 2³¹ along x and z. A point that is not finite is ignored.
    pub fn move_to(&mut self, absolute: DVec3) {
        if absolute.is_finite() {
            let (step, farthest) = (f64::from(Self::STEP), DVec3::new(Self::FARTHEST, 0.0, Self::FARTHEST));
            self.destination = ((absolute / step).round() * step).clamp(-farthest, farthest);
        }
    }
}

impl Plugin for VoxelOriginPlugin {
    fn build(&self, app: &mut App) {
        // By now Bevy has noted where cameras and meshes were in the last frame. Those notes agree with each other, as
        // the new transforms will, so the motion vectors between them show no shift.
        let timing = OriginSystems.before(RunFixedMainLoopSystems::BeforeFixedMainLoop);
        let shifting = (position::exchange, shift::follow_focus, shift::shift).chain();
        let mending = block_entities::place_exactly.after(TransformSystems::Propagate);
        #[cfg(feature = "render")]
        let mending = mending.before(bevy::camera::visibility::VisibilitySystems::CheckVisibility);
        app.init_resource::<FloatingOrigin>()
            .register_type::<FloatingOrigin>()
            .register_type::<OriginFocus>()
            .register_type::<IgnoresOrigin>()
            .register_type::<AbsolutePosition>()
            .register_type::<Remainder>()
            .configure_sets(RunFixedMainLoop, timing)
            .add_systems(RunFixedMainLoop, shifting.in_set(OriginSystems))
            .add_systems(VoxelUpdate, position::exchange.in_set(VoxelSystems::Begin))
            .add_systems(PostUpdate, mending.in_set(OriginSystems));
    }
}
