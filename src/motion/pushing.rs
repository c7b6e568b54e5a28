//! Characters against rapier's dynamic bodies.

use super::{
    BlockShapes, Carrier, Character, CharacterState, CharacterWorlds, Halt, MotionSystems, Mover, Stance,
    systems::{Trail, placement_of, step_characters},
};
use crate::{
    access::{ReadVoxels, Voxels},
    world::VoxelWorld,
};
use bevy::{math::DVec3, prelude::*, transform::helper::TransformHelper};
use bevy_rapier3d::{
    parry::{self, math::Pose},
    prelude::{ExternalImpulse, PhysicsSet, QueryFilter, RapierContext, ReadRapierContext},
};

/// A character stands on a surface whose normal points up by at least this much.
const STEEPEST_FLOOR: f64 = 0.7;

/// Lets a character push the dynamic bodies of rapier's default context, be stopped by them and stand on them.
///
/// This comes after its step, and is not part of what a [`Mover`] predicts.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Character)]
#[non_exhaustive]
pub struct PushesBodies {
    /// The most force that it pushes with. Default: 50, which moves a unit box of density 1 with ease.
    pub force: f32,
}

impl Default for PushesBodies {
    fn default() -> Self {
        Self { force: 50.0 }
    }
}

impl PushesBodies {
    /// Sets `force`.
    pub fn with_force(mut self, force: f32) -> Self {
        self.force = force;
        self
    }
}

/// A body that a character has walked into, in global space.
struct Touch {
    body: Entity,
    /// Out of the body.
    normal: Vec3,
    depth: f32,
    mass: f32,
    velocity: Vec3,
}

pub(super) fn plugin(app: &mut App) {
    let pushing = push_bodies.run_if(any_with_component::<PushesBodies>).after(step_characters);
    // A carrier that rapier moves must be in its new place before its riders are.
    app.register_type::<PushesBodies>()
        .configure_sets(PostUpdate, MotionSystems::Place.after(PhysicsSet::Writeback))
        .configure_sets(FixedUpdate, MotionSystems::Step.before(PhysicsSet::SyncBackend))
        .add_systems(FixedUpdate, pushing.in_set(MotionSystems::Step));
}

fn push_bodies(
    mut characters: Query<(Entity, &Character, &PushesBodies, &mut CharacterState, &mut Trail), Without<Halt>>,
    mut bodies: Query<Option<&mut ExternalImpulse>, Without<VoxelWorld>>,
    carriers: Query<&Carrier>,
    rapier: ReadRapierContext,
    worlds: CharacterWorlds,
    transforms: TransformHelper,
    voxels: Voxels,
    time: Res<Time>,
    mut shapes: Local<BlockShapes>,
    mut commands: Commands,
) {
    let Ok(context) = rapier.single() else { return };
    shapes.refresh(voxels.registry());
    for (entity, character, pushes, mut state, mut trail) in &mut characters {
        let Some(world) = worlds.of(entity) else { continue };
        let placement = placement_of(world, &transforms);
        let size = DVec3::new(character.width, character.height_in(&state), character.width);
        let center = placement.to_global(state.position + DVec3::Y * size.y / 2.0);
        let half_size = size / 2.0 * placement.vector_to_global(DVec3::Y).length();
        for touch in touches(&context, entity, center.as_vec3(), half_size.as_vec3()) {
            let Ok(pending) = bodies.get_mut(touch.body) else { continue };
            let impulse = touch.push(placement.vector_to_global(state.velocity).as_vec3());
            let impulse = impulse.clamp_length_max(pushes.force.max(0.0) * time.delta_secs());
            if let Some(mut pending) = pending {
                pending.impulse += impulse;
            } else {
                commands.entity(touch.body).try_insert(ExternalImpulse { impulse, ..default() });
            }

            let extent = carriers.get(world).ok().map(|carrier| carrier.0);
            let way_out = placement.vector_to_local(touch.normal * touch.depth).clamp_length_max(Character::MAX_SIZE);
            Mover::sharing(voxels.in_world(world), &shapes, extent).shove(character, &mut state, way_out);
            trail.to = state.position;
            if way_out.normalize_or_zero().y >= STEEPEST_FLOOR && state.velocity.y <= 0.0 {
                state.velocity.y = 0.0;
                state.stance = Stance::Standing;
            }
        }
    }
}

fn touches(context: &RapierContext, character: Entity, center: Vec3, half_size: Vec3) -> Vec<Touch> {
    let shape = parry::shape::Cuboid::new(half_size);
    let touch = |entity: Entity| {
        let collider = context.colliders.colliders.get(*context.colliders.entity2collider().get(&entity)?)?;
        let handle = collider.parent()?;
        let body = context.rigidbody_set.bodies.get(handle)?;
        let pose = Pose::from_translation(center);
        let contact = parry::query::contact(&pose, &shape, collider.position(), collider.shape(), 0.0).ok()??;
        Some(Touch {
            body: context.rigidbody_set.rigid_body_entity(handle)?,
            normal: -contact.normal1,
            depth: (-contact.dist).max(0.0),
            mass: body.mass(),
            velocity: body.linvel(),
        })
    };
    let mut touches = Vec::new();
    let filter = QueryFilter::only_dynamic().exclude_sensors().exclude_rigid_body(character);
    context.intersect_shape(center, Quat::IDENTITY, &shape, filter, |entity| {
        touches.extend(touch(entity).filter(|touch| touch.normal.is_finite()));
        true
    });
    touches
}

impl Touch {
    /// The level impulse after which the body gives way as fast as the character comes on.
    fn push(&self, character_velocity: Vec3) -> Vec3 {
        let inward = -self.normal.with_y(0.0);
        inward * (character_velocity - self.velocity).dot(inward).max(0.0) * self.mass
    }
}
