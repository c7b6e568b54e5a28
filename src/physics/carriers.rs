//! Puts a carrier's colliders on a rigid body, so that rapier knows how they move.

use super::{TerrainCollider, tiles::GroundOf};
use crate::motion::Hull;
use bevy::prelude::*;
use bevy_rapier3d::{parry, prelude::*};

/// Farther than this in one step, a carrier has been teleported, and must not fling what is on it.
const LONGEST_MOVE: f32 = 32.0;

/// What a world's colliders are attached to.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Mount {
    /// Nothing, for a world that is no carrier.
    #[default]
    Loose,
    /// The carrier itself, which the game has made a rigid body.
    Own(Entity),
    /// A kinematic body that follows the carrier. Rapier would otherwise write to a `Transform` that is the game's.
    StandIn(Entity),
}

/// A world as physics finds it at the start of a step.
pub(super) struct Placed {
    pub world: Entity,
    pub context: Entity,
    pub transform: GlobalTransform,
    pub is_carrier: bool,
    pub is_body: bool,
}

impl Mount {
    pub fn body(self) -> Option<Entity> {
        match self {
            Self::Loose => None,
            Self::Own(body) | Self::StandIn(body) => Some(body),
        }
    }

    pub fn suits(self, placed: &Placed) -> bool {
        match self {
            Self::Loose => !placed.is_carrier,
            Self::Own(_) => placed.is_carrier && placed.is_body,
            Self::StandIn(_) => placed.is_carrier && !placed.is_body,
        }
    }

    pub fn new(placed: &Placed, commands: &mut Commands) -> Self {
        if !placed.is_carrier {
            Self::Loose
        } else if placed.is_body {
            Self::Own(placed.world)
        } else {
            let links = (GroundOf(placed.world), RapierContextEntityLink(placed.context));
            let pose = (placed.transform.compute_transform(), placed.transform);
            Self::StandIn(commands.spawn((links, RigidBody::KinematicPositionBased, pose)).id())
        }
    }

    pub fn release(&mut self, commands: &mut Commands) {
        if let Self::StandIn(body) = core::mem::take(self) {
            commands.entity(body).try_despawn();
        }
    }

    /// Shows rapier where the world is now. Its own propagation passes over a root whose children have not changed.
    pub fn follow(self, placed: &Placed, bodies: &Query<(&GlobalTransform, &RigidBody)>, commands: &mut Commands) {
        let Some(body) = self.body() else { return };
        let Ok((&known, &kind)) = bodies.get(body) else { return };
        let mut commands = commands.entity(body);
        if known != placed.transform {
            commands.try_insert(placed.transform);
        }
        if let Self::StandIn(_) = self {
            commands.try_insert(placed.transform.compute_transform());
            let has_jumped = known.translation().distance(placed.transform.translation()) > LONGEST_MOVE;
            let wanted = if has_jumped { RigidBody::Fixed } else { RigidBody::KinematicPositionBased };
            if kind != wanted {
                commands.try_insert(wanted);
            }
        }
    }
}

/// Gives a carrier that is a rigid body the mass of its blocks. Its colliders weigh nothing, because they are hollow.
pub(super) fn weigh(
    hulls: Query<(Entity, &Hull, &Transform), (With<RigidBody>, Or<(Changed<Hull>, Added<RigidBody>)>)>,
    mut commands: Commands,
) {
    for (entity, hull, transform) in &hulls {
        let scale = transform.scale.abs().max_element();
        let mass = hull.mass() * scale.powi(3);
        let properties = if mass > 0.0 {
            let (center, inertia) = (hull.center_of_mass() * transform.scale, hull.inertia * scale.powi(5));
            let exact = parry::mass_properties::MassProperties::with_inertia_matrix(center, mass, inertia);
            MassProperties::from_rapier(exact)
        } else {
            MassProperties::default()
        };
        commands.entity(entity).try_insert(AdditionalMassProperties::MassProperties(properties));
    }
}

/// Rapier disables a body's colliders with it, but not those that are attached while it is disabled.
pub(super) fn disable_with_body(
    parts: Query<(&RapierColliderHandle, &RapierContextEntityLink), (With<TerrainCollider>, With<ChildOf>)>,
    mut contexts: Query<(&RapierRigidBodySet, &mut RapierContextColliders)>,
) {
    for (handle, link) in &parts {
        let Ok((set, mut colliders)) = contexts.get_mut(link.0) else { continue };
        let Some(collider) = colliders.colliders.get(handle.0) else { continue };
        let Some(body) = collider.parent().and_then(|parent| set.bodies.get(parent)) else { continue };
        if collider.is_enabled() != body.is_enabled() {
            colliders.colliders.get_mut(handle.0).expect("it was just read").set_enabled(body.is_enabled());
        }
    }
}
