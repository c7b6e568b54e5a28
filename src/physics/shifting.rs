//! Takes rapier's own state along when the floating origin shifts.
//!
//! Left to find out from the transforms, rapier would give kinematic bodies the speed of the shift, restart every
//! interpolation, and answer queries from the old places until its next step.

use super::TerrainCollider;
use crate::{
    coords::Placement,
    origin::{IgnoresOrigin, OriginShifted},
};
use bevy::prelude::*;
use bevy_rapier3d::{parry::math::Pose, prelude::*};

/// A body that is this near to where a shift left it has not been teleported since.
const SAME_PLACE: f32 = 1e-3;

/// The bodies that were shown between two steps when the origin shifted.
#[derive(Resource, Default)]
pub(super) struct Interrupted(Vec<Interruption>);

struct Interruption {
    entity: Entity,
    shown_at: Vec3,
    pose: Pose,
    interpolation: TransformInterpolation,
}

pub(super) fn shift(
    shifted: On<OriginShifted>,
    mut contexts: Query<(&mut RapierContextSimulation, &mut RapierRigidBodySet, &mut RapierContextColliders)>,
    mut bodies: Query<(Entity, &RapierRigidBodyHandle, &RapierContextEntityLink, Option<&mut TransformInterpolation>)>,
    colliders: Query<(Entity, &RapierColliderHandle, &RapierContextEntityLink)>,
    (mut markers, transforms): (Query<&mut TerrainCollider>, Query<&GlobalTransform>),
    (parents, ignoring): (Query<&ChildOf>, Query<(), With<IgnoresOrigin>>),
    mut interrupted: ResMut<Interrupted>,
) {
    let offset = shifted.offset;
    let has_moved = |entity: Entity| !ignoring.contains(parents.root_ancestor::<ChildOf>(entity));
    interrupted.0.clear();
    for (entity, handle, link, interpolation) in bodies.iter_mut().filter(|body| has_moved(body.0)) {
        let Ok((_, mut set, _)) = contexts.get_mut(link.0) else { continue };
        let Some(body) = set.bodies.get_mut(handle.0) else { continue };
        body.set_translation(body.translation() + offset, false);
        let (Some(mut interpolation), Ok(shown)) = (interpolation, transforms.get(entity)) else { continue };
        let moved = |pose: Pose| Pose::from_parts(pose.translation + offset, pose.rotation);
        *interpolation =
            TransformInterpolation { start: interpolation.start.map(moved), end: interpolation.end.map(moved) };
        if body.is_dynamic() && body.is_enabled() {
            let (shown_at, pose) = (shown.translation(), *body.position());
            interrupted.0.push(Interruption { entity, shown_at, pose, interpolation: *interpolation });
        }
    }
    for (_, handle, link) in colliders.iter().filter(|collider| has_moved(collider.0)) {
        let Ok((simulation, set, mut all)) = contexts.get_mut(link.0) else { continue };
        let Some(collider) = all.colliders.get_mut(handle.0) else { continue };
        collider.set_translation(collider.translation() + offset);
        if collider.is_enabled() {
            let RapierContextSimulation { broad_phase, integration_parameters, .. } = simulation.into_inner();
            let bounds = collider.compute_broad_phase_aabb(integration_parameters, &set.bodies);
            broad_phase.set_aabb(integration_parameters, handle.0, bounds);
        }
    }
    for mut marker in &mut markers {
        if let Ok(transform) = transforms.get(marker.world) {
            marker.placement = Placement::new(transform);
        }
    }
}

/// Rapier has taken the shifted `Transform` for a teleport, and put each such body back to where it was shown.
pub(super) fn resume(
    mut interrupted: ResMut<Interrupted>,
    mut contexts: Query<&mut RapierRigidBodySet>,
    mut bodies: Query<(&RapierRigidBodyHandle, &RapierContextEntityLink, &mut TransformInterpolation)>,
) {
    for Interruption { entity, shown_at, pose, interpolation } in interrupted.0.drain(..) {
        let Ok((handle, link, mut current)) = bodies.get_mut(entity) else { continue };
        let Ok(mut set) = contexts.get_mut(link.0) else { continue };
        let Some(body) = set.bodies.get_mut(handle.0) else { continue };
        if body.translation().abs_diff_eq(shown_at, SAME_PLACE) {
            body.set_position(pose, false);
            *current = interpolation;
        }
    }
}
