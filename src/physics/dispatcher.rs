//! Adds two rules to the way a rapier context finds contacts: meshes collide with voxels, and nothing collides
//! with the boxes for casts. Queries and character controllers do not go through it.

use super::casts::{boxes_for_casts, is_for_casts};
use bevy::{platform::collections::HashSet, prelude::*};
use bevy_rapier3d::{
    parry::{
        math::Pose,
        query::{
            ClosestPoints, Contact, ContactManifoldsWorkspace, NonlinearRigidMotion, PersistentQueryDispatcher,
            QueryDispatcher, ShapeCastHit, ShapeCastOptions, Unsupported,
            details::{NormalConstraints, contact_manifolds_voxels_composite_shape_shapes},
        },
        shape::{Ball, Shape, ShapeType, TriMesh},
    },
    prelude::{Collider, RapierContextSimulation},
    rapier::geometry::{ContactData, ContactManifold, ContactManifoldData, NarrowPhase},
};
use std::sync::LazyLock;

/// Wraps the dispatcher of every context that lacks the rules, whether it is rapier's or the game's own.
pub(super) fn install(
    mut contexts: Query<(Entity, &mut RapierContextSimulation)>,
    mut reported: Local<HashSet<Entity>>,
) {
    for (context, mut simulation) in &mut contexts {
        let phase = &simulation.narrow_phase;
        if has_the_rules(phase) {
            continue;
        }
        // A dispatcher comes only with a new narrow phase, which would never hear of the old one's pairs.
        let is_unused = phase.contact_pairs().next().is_none() && phase.intersection_pairs().next().is_none();
        if is_unused {
            let original = core::mem::replace(&mut simulation.narrow_phase, NarrowPhase::new());
            simulation.narrow_phase = NarrowPhase::with_query_dispatcher(TerrainDispatcher { original });
        } else if reported.insert(context) {
            warn!(
                "rapier context {context} was given a narrow phase that already has contacts, so triangle meshes sink \
                 into the terrain there, and bodies report extra collisions with it: start from an empty `NarrowPhase`"
            );
        }
    }
}

/// A dispatcher cannot be downcast, but only ours denies that the boxes for casts touch a ball inside them.
fn has_the_rules(phase: &NarrowPhase) -> bool {
    static SAMPLE: LazyLock<Collider> = LazyLock::new(|| {
        boxes_for_casts(vec![(Vec3::ZERO, Quat::IDENTITY, Collider::cuboid(1.0, 1.0, 1.0))]).expect("it has a box")
    });
    matches!(phase.query_dispatcher().intersection_test(&Pose::identity(), &*SAMPLE.raw, &Ball::new(1.0)), Ok(false))
}

struct TerrainDispatcher {
    /// Kept only for its dispatcher, which cannot be taken out.
    original: NarrowPhase,
}

impl TerrainDispatcher {
    fn inner(&self) -> &dyn PersistentQueryDispatcher<ContactManifoldData, ContactData> {
        self.original.query_dispatcher()
    }
}

fn is_hidden(a: &dyn Shape, b: &dyn Shape) -> bool {
    is_for_casts(a) || is_for_casts(b)
}

/// The type of the shape that is paired with voxels, if either is voxels.
fn type_against_voxels(a: &dyn Shape, b: &dyn Shape) -> Option<ShapeType> {
    match (a.shape_type(), b.shape_type()) {
        (ShapeType::Voxels, other) | (other, ShapeType::Voxels) => Some(other),
        _ => None,
    }
}

fn heightfield_as_mesh(shape: &dyn Shape) -> Option<TriMesh> {
    let (vertices, triangles) = shape.as_heightfield()?.to_trimesh();
    TriMesh::new(vertices, triangles).ok()
}

impl PersistentQueryDispatcher<ContactManifoldData, ContactData> for TerrainDispatcher {
    fn contact_manifolds(
        &self,
        pos12: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        prediction: f32,
        manifolds: &mut Vec<ContactManifold>,
        workspace: &mut Option<ContactManifoldsWorkspace>,
    ) -> Result<(), Unsupported> {
        let against_voxels = type_against_voxels(a, b);
        // Parry panics on a half-space against voxels.
        if is_hidden(a, b) || matches!(against_voxels, Some(ShapeType::HalfSpace)) {
            manifolds.clear();
            *workspace = None;
            return Ok(());
        }
        if !matches!(against_voxels, Some(ShapeType::TriMesh | ShapeType::HeightField)) {
            return self.inner().contact_manifolds(pos12, a, b, prediction, manifolds, workspace);
        }
        // Parry would treat the voxels as one convex shape, and find nothing.
        let (mesh_a, mesh_b) = (heightfield_as_mesh(a), heightfield_as_mesh(b));
        let a = mesh_a.as_ref().map_or(a, |mesh| mesh as &dyn Shape);
        let b = mesh_b.as_ref().map_or(b, |mesh| mesh as &dyn Shape);
        contact_manifolds_voxels_composite_shape_shapes(self.inner(), pos12, a, b, prediction, manifolds, workspace);
        Ok(())
    }

    fn contact_manifold_convex_convex(
        &self,
        pos12: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        normals_a: Option<&dyn NormalConstraints>,
        normals_b: Option<&dyn NormalConstraints>,
        prediction: f32,
        manifold: &mut ContactManifold,
    ) -> Result<(), Unsupported> {
        self.inner().contact_manifold_convex_convex(pos12, a, b, normals_a, normals_b, prediction, manifold)
    }
}

impl QueryDispatcher for TerrainDispatcher {
    fn intersection_test(&self, pos12: &Pose, a: &dyn Shape, b: &dyn Shape) -> Result<bool, Unsupported> {
        if is_hidden(a, b) { Ok(false) } else { self.inner().intersection_test(pos12, a, b) }
    }

    fn distance(&self, pos12: &Pose, a: &dyn Shape, b: &dyn Shape) -> Result<f32, Unsupported> {
        self.inner().distance(pos12, a, b)
    }

    fn contact(
        &self,
        pos12: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        prediction: f32,
    ) -> Result<Option<Contact>, Unsupported> {
        self.inner().contact(pos12, a, b, prediction)
    }

    fn closest_points(
        &self,
        pos12: &Pose,
        a: &dyn Shape,
        b: &dyn Shape,
        max_distance: f32,
    ) -> Result<ClosestPoints, Unsupported> {
        self.inner().closest_points(pos12, a, b, max_distance)
    }

    fn cast_shapes(
        &self,
        pos12: &Pose,
        velocity: Vec3,
        a: &dyn Shape,
        b: &dyn Shape,
        options: ShapeCastOptions,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        self.inner().cast_shapes(pos12, velocity, a, b, options)
    }

    fn cast_shapes_nonlinear(
        &self,
        motion_a: &NonlinearRigidMotion,
        a: &dyn Shape,
        motion_b: &NonlinearRigidMotion,
        b: &dyn Shape,
        start_time: f32,
        end_time: f32,
        stop_at_penetration: bool,
    ) -> Result<Option<ShapeCastHit>, Unsupported> {
        if is_hidden(a, b) {
            return Ok(None);
        }
        self.inner().cast_shapes_nonlinear(motion_a, a, motion_b, b, start_time, end_time, stop_at_penetration)
    }
}
