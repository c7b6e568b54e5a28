//! Finds out where bodies need ground, and holds those that lack it.

use super::{BodyHeld, BodyReleased, NeedsGround, WaitingForGround, contexts::Contexts};
use crate::{
    coords::{BlockBox, Placement},
    motion::{Carrier, Hull, middle_and_half_size},
    origin::FloatingOrigin,
    store::{EntityIndex, SavedWithChunk},
    world::InWorld,
};
use bevy::{prelude::*, transform::helper::TransformHelper};
use bevy_rapier3d::prelude::*;

/// Ground must be there for this many seconds of travel, which is several physics steps.
const STEP_SECONDS: f32 = 0.07;
const LOOKAHEAD_SECONDS: f32 = 1.0;
/// A character gives its move for one step, and is taken to repeat it this often.
const STRIDES_PER_SECOND: f32 = 60.0;
/// These are in blocks.
const MAX_REACH: f32 = 128.0;
const IMMINENT_MARGIN: f32 = 1.0;
const UPCOMING_MARGIN: f32 = 7.0;
const PIECE_LENGTH: f32 = 16.0;

#[derive(Resource, Default)]
pub(super) struct Bodies(pub Vec<Body>);

pub(super) struct Body {
    pub entity: Entity,
    /// Without one, it needs the ground of every world.
    world: Option<Entity>,
    /// The rapier context that simulates it. What only asks for ground has none, and gets ground in every context.
    pub context: Option<Entity>,
    center: Vec3,
    radius: f32,
    velocity: Vec3,
    /// How far a character is about to move.
    stride: Vec3,
    /// False for one that unloads with its chunk. It only uses the ground that is loaded for others.
    pub loads_chunks: bool,
    /// False for one that the floating origin has left so far behind that its position is too coarse to simulate.
    pub is_in_range: bool,
    pub is_carrier: bool,
    pub lacks_ground: bool,
}

/// Marks a `RigidBodyDisabled` as ours, so that the game's own is never removed.
#[derive(Component)]
pub(super) struct DisabledByHold;

impl Body {
    /// Whether it needs the ground of `world`, whose colliders are in `context`.
    pub fn needs(&self, world: Entity, context: Entity) -> bool {
        self.world.is_none_or(|own| own == world) && self.is_in(context)
    }

    pub fn is_in(&self, context: Entity) -> bool {
        self.context.is_none_or(|own| own == context)
    }

    /// The blocks it can touch in the next few steps.
    pub fn imminent(&self, placement: &Placement) -> impl Iterator<Item = BlockBox> + use<> {
        self.sweep(placement, self.velocity * STEP_SECONDS + self.stride, IMMINENT_MARGIN)
    }

    /// The blocks it is heading for.
    pub fn upcoming(&self, placement: &Placement) -> impl Iterator<Item = BlockBox> + use<> {
        let velocity = self.velocity + self.stride * STRIDES_PER_SECOND;
        self.sweep(placement, velocity * LOOKAHEAD_SECONDS, UPCOMING_MARGIN)
    }

    /// Short boxes along the path, since one box around a diagonal would be huge.
    fn sweep(&self, placement: &Placement, travel: Vec3, margin: f32) -> impl Iterator<Item = BlockBox> + use<> {
        let start = placement.to_local(self.center);
        let travel = placement.vector_to_local(travel).clamp_length_max(MAX_REACH.into());
        let reach = (placement.blocks_per_unit().as_vec3() * self.radius).min(Vec3::splat(MAX_REACH)) + margin;
        let reach = reach.as_dvec3();
        let pieces = (travel.length() / f64::from(PIECE_LENGTH)) as u32 + 1;
        (0..pieces).filter(move |_| (start + travel + reach).is_finite()).map(move |piece| {
            let [from, to] = [piece, piece + 1].map(|step| start + travel * (f64::from(step) / f64::from(pieces)));
            BlockBox::new((from.min(to) - reach).floor().as_ivec3(), (from.max(to) + reach).floor().as_ivec3())
        })
    }
}

pub(super) fn survey(
    mut bodies: ResMut<Bodies>,
    candidates: Query<
        (
            Entity,
            AnyOf<(&RigidBody, &KinematicCharacterController, &NeedsGround, &WaitingForGround)>,
            Option<&Velocity>,
            Option<&InWorld>,
            Has<SavedWithChunk>,
            (Has<Carrier>, Option<&Hull>),
        ),
        (With<Transform>, Or<(Without<RigidBodyDisabled>, With<DisabledByHold>)>),
    >,
    (colliders, children): (Query<(&Collider, Has<RapierColliderHandle>)>, Query<&Children>),
    simulations: Query<&RapierRigidBodySet>,
    saved: Res<EntityIndex>,
    origin: Option<Res<FloatingOrigin>>,
    contexts: Contexts,
    transforms: TransformHelper,
) {
    bodies.0.clear();
    for (entity, (body, character, needs, held), velocity, in_world, is_saved, (is_carrier, hull)) in &candidates {
        let is_simulated = body == Some(&RigidBody::Dynamic) || character.is_some();
        // One that is held must be released, whatever the game has made of it since.
        if !is_simulated && needs.is_none() && held.is_none() {
            continue;
        }
        let placement = |entity| transforms.compute_global_transform(entity).unwrap_or_default();
        let extent = |collider: &Collider| {
            let bounds = collider.raw.compute_local_aabb();
            bounds.mins.abs().max(bounds.maxs.abs()).length()
        };
        let center = placement(entity).translation();
        let reach = |part| {
            let ((collider, is_scaled), placement) = (colliders.get(part).ok()?, placement(part));
            Some(
                placement.translation().distance(center)
                    + extent(collider) * if is_scaled { 1.0 } else { placement.scale().abs().max_element() },
            )
        };
        let custom = character
            .and_then(|character| character.custom_shape.as_ref())
            .map(|(shape, offset, _)| offset.length() + extent(shape));
        let reaches = children
            .iter_descendants(entity)
            .chain([entity])
            .filter_map(reach)
            .chain(custom)
            .chain(needs.map(|needs| needs.0));
        let simulated =
            || simulations.iter().find_map(|set| Some(set.bodies.get(*set.entity2body().get(&entity)?)?.linvel()));
        // The colliders of a carrier count from the corners of whole tiles, and would overstate its size.
        let radius = match hull.and_then(Hull::bounds).map(middle_and_half_size) {
            Some((middle, half)) => {
                (middle.abs() + half).length() as f32 * placement(entity).scale().abs().max_element()
            }
            None => reaches.fold(0.0, f32::max),
        };
        let is_far = origin.as_ref().is_some_and(|origin| center.xz().abs().max_element() > origin.body_range);
        bodies.0.push(Body {
            entity,
            // One that loads nothing would wait for ever for another world.
            world: in_world.map(|in_world| in_world.0).or_else(|| saved.world_of(entity)),
            context: if is_simulated { contexts.of(entity) } else { None },
            center,
            radius,
            // A kinematic body that was just teleported has a meaningless velocity.
            velocity: velocity
                .map(|velocity| velocity.linear)
                .or_else(simulated)
                .filter(|_| character.is_none())
                .unwrap_or_default(),
            stride: character.and_then(|character| character.translation).unwrap_or_default(),
            loads_chunks: !is_saved,
            is_in_range: !is_far,
            is_carrier,
            lacks_ground: is_far || (is_carrier && hull.is_none()),
        });
    }
}

pub(super) fn hold(
    bodies: Res<Bodies>,
    mut states: Query<(
        Option<&RigidBody>,
        Option<&mut KinematicCharacterController>,
        Has<WaitingForGround>,
        Has<DisabledByHold>,
    )>,
    mut commands: Commands,
) {
    for &Body { entity, lacks_ground, .. } in &bodies.0 {
        let Ok((body, character, was_held, was_disabled)) = states.get_mut(entity) else { continue };
        let is_dynamic = body == Some(&RigidBody::Dynamic);
        let is_held = lacks_ground && (is_dynamic || character.is_some());
        if let Some(mut character) = character.filter(|_| is_held) {
            character.translation = None;
        }
        let mut commands = commands.entity(entity);
        if is_held && is_dynamic {
            // Every step, because rapier re-enables a body whenever it sees an old removal.
            commands.try_insert((RigidBodyDisabled, DisabledByHold));
        } else if was_disabled {
            commands.try_remove::<(RigidBodyDisabled, DisabledByHold)>();
        }
        if is_held && !was_held {
            commands.try_insert(WaitingForGround).trigger(|entity| BodyHeld { entity });
        } else if was_held && !is_held {
            commands.try_remove::<WaitingForGround>().trigger(|entity| BodyReleased { entity });
        }
    }
}
