//! Lets bodies float and drift in fluids.

mod sea;

use super::ground::Ground;
use crate::{
    access::{ReadVoxels, Voxels},
    block::BlockTable,
    motion::{Float, Holds, Hull},
    world::InWorld,
};
use bevy::prelude::*;
use bevy_rapier3d::{
    parry::math::Pose,
    prelude::{
        RapierConfiguration, RapierContextColliders, RapierContextEntityLink, RapierRigidBodyHandle,
        RapierRigidBodySet, TimestepMode,
    },
    rapier::{
        dynamics::{RigidBody, RigidBodyHandle},
        geometry::ColliderSet,
    },
};
use sea::Sea;

/// A sleeping body wakes when its immersion changes by this much.
const NOTICEABLE: f32 = 1e-3;

/// Makes a dynamic body float, slow down and drift in fluids. It floats if it is less dense than they are.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Immersion)]
#[non_exhaustive]
pub struct Buoyant {
    /// The density of fluids, in the units of its colliders. Default: 1, which is also rapier's for a collider.
    pub fluid_density: f32,
    /// How quickly a floating body takes on the fluid's velocity, per second. Default: 2.
    pub drag: f32,
    /// How fast a flowing fluid moves. Default: 1.4.
    pub drift_speed: f32,
}

impl Default for Buoyant {
    fn default() -> Self {
        Self { fluid_density: 1.0, drag: 2.0, drift_speed: 1.4 }
    }
}

impl Buoyant {
    /// Sets `fluid_density`.
    pub fn with_fluid_density(self, fluid_density: f32) -> Self {
        Self { fluid_density, ..self }
    }

    /// Sets `drag`.
    pub fn with_drag(self, drag: f32) -> Self {
        Self { drag, ..self }
    }

    /// Sets `drift_speed`.
    pub fn with_drift_speed(self, drift_speed: f32) -> Self {
        Self { drift_speed, ..self }
    }

    fn is_valid(&self) -> bool {
        [self.fluid_density, self.drag, self.drift_speed].iter().all(|value| value.is_finite() && *value >= 0.0)
    }
}

/// The share of a [`Buoyant`] body's volume that displaces fluid, from 0 to 1.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct Immersion(pub f32);

/// What the game itself had applied to each body that fluids push in this step, by context.
#[derive(Resource, Default)]
pub(super) struct OwnLoads(Vec<(Entity, RigidBodyHandle, Load)>);

/// A force through a body's centre of mass, and a torque.
#[derive(Clone, Copy, Default)]
struct Load {
    force: Vec3,
    torque: Vec3,
}

impl Load {
    fn add(&mut self, force: Vec3, arm: Vec3) {
        self.force += force;
        self.torque += arm.cross(force);
    }

    fn apply(self, body: &mut RigidBody, share: f32) {
        body.add_force(self.force * share, false);
        body.add_torque(self.torque * share, false);
    }
}

/// A body at the start of a step.
struct Swimmer<'a> {
    body: &'a RigidBody,
    buoyant: &'a Buoyant,
    gravity: Vec3,
    seconds: f32,
}

/// What the fluids around a body do to it.
#[derive(Default)]
struct Effect {
    volume: f32,
    displaced: f32,
    lift: Load,
    drag: Load,
    is_in_current: bool,
}

/// Forces, and not impulses, because a frame can have any number of rapier's steps.
pub(super) fn push(
    mut bodies: Query<(
        (Entity, &Buoyant, &mut Immersion, &RapierRigidBodyHandle, &RapierContextEntityLink),
        (&Transform, Option<&Hull>, Option<&InWorld>),
    )>,
    mut contexts: Query<(&mut RapierRigidBodySet, &RapierContextColliders, &RapierConfiguration)>,
    (worlds, voxels, holds): (Query<(Entity, &Ground)>, Voxels, Holds),
    (mode, time): (Res<TimestepMode>, Res<Time>),
    mut own_loads: ResMut<OwnLoads>,
    mut has_fluid: Local<BlockTable<bool>>,
) {
    has_fluid.refresh(voxels.registry(), |_, info| info.fluid().is_some());
    let mut seas: Vec<_> = worlds
        .iter()
        .filter(|(_, ground)| ground.mount.body().is_none())
        .map(|(world, ground)| (world, ground.context, Sea::new(voxels.in_world(world), &has_fluid)))
        .collect();
    let seconds = seconds_ahead(*mode, &time);

    for ((entity, buoyant, mut immersion, handle, link), (transform, hull, in_world)) in &mut bodies {
        let Ok((mut set, colliders, configuration)) = contexts.get_mut(link.0) else { continue };
        let Some(body) = set.bodies.get(handle.0).filter(|body| body.is_dynamic() && body.is_enabled()) else {
            continue;
        };
        if !buoyant.is_valid() {
            warn_once!("body {entity} does not float, because a field of its Buoyant is negative or not finite");
            continue;
        }
        let floats = match hull {
            Some(hull) => hull.floats.iter().map(|float| (*body.position(), scaled(float, transform.scale))).collect(),
            None => floats_of_colliders(body, &colliders.colliders),
        };
        let mut effect = Effect { volume: floats.iter().map(|(_, float)| float.volume).sum(), ..default() };
        let swimmer = Swimmer { body, buoyant, gravity: configuration.gravity * body.gravity_scale(), seconds };
        for (world, context, sea) in &mut seas {
            let is_met = *context == Some(link.0) && in_world.is_none_or(|own| own.0 == *world);
            if is_met && (hull.is_some() || !holds.is_dry(sea.voxels(), body.center_of_mass())) {
                for (pose, float) in &floats {
                    effect.add(sea, pose, float, &swimmer);
                }
            }
        }

        let share = if effect.volume > 0.0 { (effect.displaced / effect.volume).min(1.0) } else { 0.0 };
        let is_disturbed = effect.is_in_current || (share - immersion.0).abs() > NOTICEABLE;
        if body.is_sleeping() && !is_disturbed {
            continue;
        }
        immersion.set_if_neq(Immersion(share));
        let body = set.bodies.get_mut(handle.0).expect("it was just read");
        if is_disturbed {
            body.wake_up(true);
        }
        if effect.displaced > 0.0 && body.mass() > 0.0 {
            own_loads.0.push((link.0, handle.0, Load { force: body.user_force(), torque: body.user_torque() }));
            // Undamped, the drag on a very light body would turn it around within a step.
            let braking = buoyant.drag * buoyant.fluid_density * effect.displaced / body.mass() * seconds;
            effect.lift.apply(body, 1.0);
            effect.drag.apply(body, 1.0 / (1.0 + braking));
        }
    }
}

/// Rapier keeps a force until it is reset.
pub(super) fn let_go(mut own_loads: ResMut<OwnLoads>, mut contexts: Query<&mut RapierRigidBodySet>) {
    for (context, handle, own) in own_loads.0.drain(..) {
        let Ok(mut set) = contexts.get_mut(context) else { continue };
        let Some(body) = set.bodies.get_mut(handle) else { continue };
        body.reset_forces(false);
        body.reset_torques(false);
        own.apply(body, 1.0);
    }
}

impl Effect {
    fn add(&mut self, sea: &mut Sea, pose: &Pose, float: &Float, swimmer: &Swimmer) {
        let &Swimmer { body, buoyant, gravity, seconds } = swimmer;
        let center = pose.transform_point(float.center);
        let velocity = body.velocity_at_point(center);
        // Lift that is measured where the step begins lags behind, and would make a light body bob for ever.
        let ahead = Pose::from_parts(pose.translation + velocity * seconds, pose.rotation);
        let Some(dip) = sea.dip(&ahead, float) else { return };
        let displaced = float.volume * dip.share;
        let (arm, mass) = (center - body.center_of_mass(), displaced * buoyant.fluid_density);
        self.displaced += displaced;
        self.lift.add(-gravity * mass, arm);
        self.drag.add((dip.flow * buoyant.drift_speed - velocity) * buoyant.drag * mass, arm);
        self.is_in_current |= dip.flow != Vec3::ZERO;
    }
}

/// The simulated time for which a force that is applied now will act.
fn seconds_ahead(mode: TimestepMode, time: &Time) -> f32 {
    match mode {
        TimestepMode::Fixed { dt, .. } => dt,
        TimestepMode::Variable { max_dt, time_scale, .. } => (time.delta_secs() * time_scale).min(max_dt),
        TimestepMode::Interpolated { dt, time_scale, .. } => time.delta_secs().max(dt) * time_scale,
    }
}

fn scaled(float: &Float, scale: Vec3) -> Float {
    Float {
        center: float.center * scale,
        half_size: float.half_size * scale.abs(),
        volume: float.volume * scale.element_product().abs(),
        rim: float.rim.map(|rim| rim * scale.y),
    }
}

/// Shares each collider's volume among the eighths of its box, so that a body rights itself.
fn floats_of_colliders(body: &RigidBody, colliders: &ColliderSet) -> Vec<(Pose, Float)> {
    let mut floats = Vec::new();
    let own = body.colliders().iter().filter_map(|&handle| colliders.get(handle));
    for collider in own.filter(|collider| collider.is_enabled() && !collider.is_sensor()) {
        let pose = *body.position() * collider.position_wrt_parent().copied().unwrap_or_default();
        let (bounds, volume) = (collider.shape().compute_local_aabb(), collider.volume() / 8.0);
        let half_size = (bounds.maxs - bounds.mins) / 4.0;
        for eighth in 0..8 {
            let is_high = BVec3::new(eighth & 1 != 0, eighth & 2 != 0, eighth & 4 != 0);
            let center = Vec3::select(is_high, bounds.maxs - half_size, bounds.mins + half_size);
            floats.push((pose, Float { center, half_size, volume, rim: None }));
        }
    }
    floats
}
