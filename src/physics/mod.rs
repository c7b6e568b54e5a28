//! Ground for rapier's bodies. See [the manual](crate::manual::physics).

mod bodies;
mod buoyancy;
mod carriers;
mod casts;
mod collider;
mod contexts;
mod dispatcher;
mod ground;
mod guard;
mod saving;
mod shapes;
mod shifting;
mod tiles;

pub use buoyancy::{Buoyant, Immersion};
pub use collider::{TerrainCollider, TerrainGroups};

#[cfg(feature = "internals")]
pub(crate) use shapes::build_shapes;

use crate::{
    block::BlockRegistry,
    motion::{HullPlugin, MotionSystems},
    schedule::FrameClock,
    store::{EntityIndex, TransientComponents},
    world::{RequireLate, VoxelWorld},
};
use bevy::prelude::*;
use bevy_rapier3d::plugin::PhysicsSet;

/// Builds colliders near every dynamic body and character controller, holds those whose ground
/// is not there yet, and keeps dynamic bodies from getting into the blocks.
///
/// It does nothing until the game adds `RapierPhysicsPlugin`, and then runs in the same schedule.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelPhysicsPlugin;

/// Updates terrain colliders and holds, just before rapier's `PhysicsSet::SyncBackend`.
/// Edit blocks and move character controllers before it.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct VoxelPhysicsSystems;

/// Asks for colliders within this many units of an entity that would not get them by itself,
/// such as a kinematic body or the origin of rapier's ray casts. It is at most 128.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Debug)]
#[require(Transform)]
pub struct NeedsGround(pub f32);

/// Present on a body or character while it is held: its ground is not ready, or the floating origin is far away.
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Debug)]
#[non_exhaustive]
pub struct WaitingForGround;

/// Triggered on a body or character when it is held.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BodyHeld {
    /// The body.
    pub entity: Entity,
}

/// Triggered on a held body or character when it is released. A body has the velocity it had.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BodyReleased {
    /// The body.
    pub entity: Entity,
}

impl Plugin for VoxelPhysicsPlugin {
    fn build(&self, app: &mut App) {
        app.require_late::<VoxelWorld, ground::Ground>()
            .register_type::<NeedsGround>()
            .register_type::<WaitingForGround>()
            .register_type::<TerrainCollider>()
            .register_type::<TerrainGroups>()
            .register_type::<Buoyant>()
            .register_type::<Immersion>()
            .init_resource::<BlockRegistry>()
            .init_resource::<FrameClock>()
            .init_resource::<bodies::Bodies>()
            .init_resource::<guard::Guard>()
            .init_resource::<buoyancy::OwnLoads>()
            .init_resource::<shifting::Interrupted>()
            .init_resource::<EntityIndex>()
            .init_resource::<TransientComponents>()
            .add_observer(saving::link_restored)
            .add_observer(shifting::shift);
        HullPlugin::add_to(app);
        app.world_mut().resource_mut::<TransientComponents>().0.push(saving::is_transient);
    }

    fn finish(&self, app: &mut App) {
        let schedules = app.world().resource::<Schedules>();
        let stepping = schedules
            .iter()
            .map(|(_, schedule)| schedule)
            .filter(|schedule| schedule.graph().system_sets.contains(PhysicsSet::StepSimulation));
        for label in stepping.map(Schedule::label).collect::<Vec<_>>() {
            let prepare = (
                dispatcher::install,
                carriers::weigh,
                bodies::survey,
                ground::update,
                contexts::report_mistakes,
                bodies::hold,
            );
            let floating = buoyancy::push.run_if(any_with_component::<Buoyant>);
            let before_step = (shifting::resume, carriers::disable_with_body, floating, guard::record).chain();
            let after_step = (buoyancy::let_go, guard::correct).chain();
            app.configure_sets(label, VoxelPhysicsSystems.after(MotionSystems::Step).before(PhysicsSet::SyncBackend))
                .add_systems(label, prepare.chain().in_set(VoxelPhysicsSystems))
                .add_systems(label, before_step.after(PhysicsSet::SyncBackend).before(PhysicsSet::StepSimulation))
                .add_systems(label, after_step.after(PhysicsSet::StepSimulation).before(PhysicsSet::Writeback));
        }
    }
}
