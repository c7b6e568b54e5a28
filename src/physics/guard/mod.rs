//! Keeps dynamic bodies out of the blocks, whatever rapier's contacts miss.
//!
//! The colliders are a hollow shell, parry has no sound contact for what is deep inside a voxel, and rapier skips
//! CCD for a move shorter than one. But the blocks are known exactly. So after each step a few points within every
//! body, its cores, are swept through them, and a body whose core went in is put back on the surface.

mod cores;
mod obstacle;
mod probes;
mod solids;

use super::ground::Ground;
use crate::{
    block::BlockRegistry,
    world::{InWorld, Terrain},
};
use bevy::{math::DVec3, platform::collections::HashMap, prelude::*};
use bevy_rapier3d::{
    parry::math::Pose,
    prelude::{
        RapierConfiguration, RapierContextColliders, RapierContextJoints, RapierRigidBodySet, TransformInterpolation,
    },
    rapier::{
        dynamics::{LockedAxes, RigidBody, RigidBodyHandle},
        geometry::{Collider, ColliderSet},
        pipeline::ActiveHooks,
    },
};
use cores::{Core, CoreCache};
use obstacle::Obstacle;
use probes::{Probe, Probes, Surface};

/// A spin that carries a core into a surface slower than this, in units a second, is rounding.
const NEGLIGIBLE_SPEED: f32 = 0.01;

#[derive(Resource, Default)]
pub(super) struct Guard {
    /// By context, the guarded bodies as they were before the step.
    starts: HashMap<Entity, Vec<Start>>,
    /// By body, the surface that stopped it in its last step.
    stops: HashMap<Entity, Surface>,
    cores: CoreCache,
}

struct Start {
    entity: Entity,
    handle: RigidBodyHandle,
    pose: Pose,
    velocity: Vec3,
    spin: Vec3,
}

/// What a body is given in place of the result of its step.
struct Correction {
    pose: Pose,
    velocity: Vec3,
    spin: Vec3,
    /// Where its interpolation begins.
    shown_from: Pose,
    /// Nothing touches a buried body, so nothing else would wake it when it is dug out.
    wakes: bool,
}

/// Runs once rapier has the game's changes, so that a teleport is not taken for a path.
pub(super) fn record(mut guard: ResMut<Guard>, contexts: Query<(Entity, &RapierRigidBodySet, &RapierContextJoints)>) {
    guard.starts.clear();
    for (context, set, joints) in &contexts {
        let mut starts = Vec::new();
        for (handle, body) in set.bodies.iter() {
            // Rapier places the later links of a multibody from their joints, whatever they are told.
            let follows_a_joint = joints.multibody_joints.rigid_body_link(handle).is_some_and(|link| link.id != 0);
            let is_pinned = follows_a_joint || body.locked_axes().contains(LockedAxes::TRANSLATION_LOCKED);
            if body.is_dynamic()
                && body.is_enabled()
                && !is_pinned
                && let Some(entity) = set.rigid_body_entity(handle)
            {
                let (pose, velocity, spin) = (*body.position(), body.linvel(), body.angvel());
                starts.push(Start { entity, handle, pose, velocity, spin });
            }
        }
        guard.starts.insert(context, starts);
    }
}

/// Runs before rapier writes the step's result to the entities, so that no system sees a body inside a block.
pub(super) fn correct(
    mut guard: ResMut<Guard>,
    mut contexts: Query<(Entity, &mut RapierRigidBodySet, &mut RapierContextColliders, &RapierConfiguration)>,
    (worlds, terrain, registry): (Query<(Entity, &Ground)>, Terrain, Res<BlockRegistry>),
    (in_worlds, mut interpolations): (Query<&InWorld>, Query<&mut TransformInterpolation>),
) {
    let Guard { starts, stops, cores } = &mut *guard;
    let last_stops = core::mem::take(stops);
    let tables = registry.tables();
    for (context, mut set, mut colliders, configuration) in &mut contexts {
        if !configuration.physics_pipeline_active {
            continue;
        }
        let obstacles: Vec<_> = worlds
            .iter()
            // A path is followed through blocks that stand still, so carriers are left to rapier.
            .filter(|(_, ground)| ground.context == Some(context) && ground.mount.body().is_none())
            .filter_map(|(world, ground)| Obstacle::new(world, terrain.view(world)?, &tables, &ground.tiles))
            .collect();
        let down = configuration.gravity.as_dvec3().normalize_or_zero();

        let mut has_corrected = false;
        for start in starts.get(&context).into_iter().flatten() {
            let Some(body) = set.bodies.get(start.handle) else { continue };
            let own_world = in_worlds.get(start.entity).ok().map(|in_world| in_world.0);
            let obstacles = obstacles.iter().map(|obstacle| obstacle.for_body_in(own_world));
            let probes = probes_of(start, body, &colliders.colliders, obstacles, cores);
            let last_stop = last_stops.get(&start.entity);

            let correction = if probes.is_buried() {
                dig_out(start, &probes, down)
            } else if let Some((correction, surface)) = stop(start, body, &probes, last_stop) {
                stops.insert(start.entity, surface);
                correction
            } else {
                // A frame need not have a step, and then the last one still counts.
                if let Some(&surface) = last_stop
                    && *body.position() == start.pose
                {
                    stops.insert(start.entity, surface);
                }
                if let Ok(mut interpolation) = interpolations.get_mut(start.entity) {
                    mend_interpolation(&mut interpolation, start, &probes);
                }
                continue;
            };

            let body = set.bodies.get_mut(start.handle).expect("it was just read");
            correction.apply(body);
            if let Ok(mut interpolation) = interpolations.get_mut(start.entity) {
                interpolation.start = Some(correction.shown_from);
                interpolation.end = None;
            }
            has_corrected = true;
        }
        if has_corrected {
            set.propagate_modified_body_positions_to_colliders(&mut colliders);
        }
    }
    cores.forget_unused();
}

/// Pairs each core of a body with each world that stops the core's collider.
fn probes_of<'a>(
    start: &Start,
    body: &RigidBody,
    colliders: &ColliderSet,
    obstacles: impl Iterator<Item = Obstacle<'a>>,
    cache: &mut CoreCache,
) -> Probes<'a> {
    let center_of_mass = body.local_center_of_mass();
    let mut all = Vec::new();
    for obstacle in obstacles {
        let mut cores: Vec<Core> = Vec::new();
        for collider in body.colliders().iter().filter_map(|&handle| colliders.get(handle)) {
            if is_guarded(collider) && obstacle.stops(collider) {
                let offset = collider.position_wrt_parent().copied().unwrap_or_default();
                cores.extend(cache.cores(collider.shared_shape()).iter().map(|core| core.moved(&offset)));
            }
        }
        // A post could pass between the centres of two parts, and through the centre of the whole.
        if cores.len() > 1 {
            let whole = cores.iter().find_map(|core| core.sibling_at(center_of_mass));
            cores.extend(whole);
        }
        for core in cores {
            let (end, core) = (body.position().transform_point(core.point), core.moved(&start.pose));
            let travel = end.as_dvec3() - core.point.as_dvec3();
            all.push(Probe { core, travel, obstacle });
        }
    }
    let locks = [LockedAxes::TRANSLATION_LOCKED_X, LockedAxes::TRANSLATION_LOCKED_Y, LockedAxes::TRANSLATION_LOCKED_Z];
    let free_axes = DVec3::from(locks.map(|lock| f64::from(!body.locked_axes().contains(lock))));
    Probes { all, free_axes }
}

/// A hook may be letting the collider through the terrain, and only rapier can ask it.
fn is_guarded(collider: &Collider) -> bool {
    let contact_hooks = ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::MODIFY_SOLVER_CONTACTS;
    collider.is_enabled() && !collider.is_sensor() && !collider.active_hooks().intersects(contact_hooks)
}

/// Puts a body whose step led into a block on that block's surface.
///
/// It keeps its velocity, as under rapier's CCD, so that the next step's contact brings the bounce, the friction
/// and the events. Only when that contact has failed to stop it does it lose its speed here.
fn stop(start: &Start, body: &RigidBody, probes: &Probes, last: Option<&Surface>) -> Option<(Correction, Surface)> {
    let stop = probes.stop()?;
    let (mut shift, mut velocity, mut spin) = (stop.shift, body.linvel(), body.angvel());
    if last.is_some_and(|last| last.is_same_as(&stop.surface)) {
        shift = probes.slide(&stop);
        velocity = without_approach(velocity, stop.surface.normal * probes.free_axes);
        let arm = stop.core.as_vec3() - start.pose.transform_point(body.local_center_of_mass());
        if spin.cross(arm).dot(stop.surface.normal.as_vec3()) < -NEGLIGIBLE_SPEED {
            spin = Vec3::ZERO;
        }
    }
    let pose = shifted(start.pose, shift);
    Some((Correction { pose, velocity, spin, shown_from: start.pose, wakes: false }, stop.surface))
}

/// Brings a body that began its step inside a block out, or else keeps it still. Either way the step is undone,
/// because the contacts inside a block point anywhere.
fn dig_out(start: &Start, probes: &Probes, down: DVec3) -> Correction {
    let (pose, velocity, spin) = match probes.escape(down) {
        Some(way) => (shifted(start.pose, way.shift), without_approach(start.velocity, way.direction), start.spin),
        None => (start.pose, Vec3::ZERO, Vec3::ZERO),
    };
    Correction { pose, velocity, spin, shown_from: pose, wakes: true }
}

/// In a frame of several steps a body can dip into a block and bounce out again, and must not be shown in there.
fn mend_interpolation(interpolation: &mut TransformInterpolation, start: &Start, probes: &Probes) {
    let has_stepped = interpolation.end.is_none();
    if let Some(shown_from) = interpolation.start
        && has_stepped
        && shown_from != start.pose
        && probes.is_blocked(&(shown_from * start.pose.inverse()))
    {
        interpolation.start = Some(start.pose);
    }
}

fn shifted(pose: Pose, shift: DVec3) -> Pose {
    Pose::from_parts((pose.translation.as_dvec3() + shift).as_vec3(), pose.rotation)
}

fn without_approach(velocity: Vec3, outward: DVec3) -> Vec3 {
    let normal = outward.normalize_or_zero().as_vec3();
    velocity - normal * velocity.dot(normal).min(0.0)
}

impl Correction {
    fn apply(&self, body: &mut RigidBody) {
        body.set_position(self.pose, false);
        body.set_linvel(self.velocity, false);
        body.set_angvel(self.spin, false);
        if self.wakes {
            body.wake_up(true);
        }
    }
}
