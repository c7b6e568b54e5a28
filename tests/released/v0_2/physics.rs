//! Bodies that float, the terrain's groups, and the blocks that shapes and characters hit.

use crate::support::{app_with, flat, home, load, small, until, wait_for};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude as rapier,
    physics::{Buoyant, Immersion, NeedsGround, TerrainCollider, TerrainGroups, VoxelPhysicsSystems, WaitingForGround},
    prelude::*,
};

fn simulation(bundle: impl Bundle) -> App {
    let mut app = app_with(small(), bundle);
    app.add_plugins(rapier::RapierPhysicsPlugin::<rapier::NoUserData>::default())
        .insert_resource(rapier::TimestepMode::Fixed { dt: 1.0 / 60.0, substeps: 1 });
    app
}

pub fn buoyancy() {
    let mut app = simulation(WorldSource::from_fn(|pos| if pos.y < 1 { "stone" } else if pos.y < 9 { "water" } else { "air" }));
    load(&mut app, home());
    let buoyant = Buoyant::default().with_fluid_density(2.0).with_drag(3.0).with_drift_speed(1.0);
    assert_eq!([buoyant.fluid_density, buoyant.drag, buoyant.drift_speed], [2.0_f32, 3.0, 1.0]);
    let raft = (rapier::RigidBody::Dynamic, rapier::Collider::cuboid(1.0, 0.25, 1.0), buoyant);
    let raft = app.world_mut().spawn((raft, Transform::from_xyz(8.0, 9.2, 8.0))).id();
    let mut calm = 0;
    until(&mut app, |app| {
        let share: f32 = app.world().get::<Immersion>(raft).unwrap().0;
        calm = if (share - 0.5).abs() < 0.1 { calm + 1 } else { 0 };
        calm > 30
    });
    assert!((app.world().get::<Transform>(raft).unwrap().translation.y - 8.875).abs() < 0.15);
}

fn push_down(mut walkers: Query<&mut rapier::KinematicCharacterController, Without<WaitingForGround>>) {
    walkers.iter_mut().for_each(|mut walker| walker.translation = Some(Vec3::NEG_Y * 0.1));
}

/// The block that a small ball hits on its way down, if it meets the groups of `filter`.
fn cast_down(app: &mut App, from: Vec3, filter: rapier::Group) -> Option<BlockPos> {
    let mut state = SystemState::<(rapier::ReadRapierContext, Query<&TerrainCollider>)>::new(app.world_mut());
    let (context, terrain) = state.get(app.world()).unwrap();
    let (context, ball) = (context.single().unwrap(), rapier::Collider::ball(0.1));
    let options = rapier::ShapeCastOptions::with_max_time_of_impact(5.0);
    let filter = rapier::QueryFilter::default().groups(rapier::CollisionGroups::new(rapier::Group::ALL, filter));
    let (entity, hit) = context.cast_shape(from, Quat::IDENTITY, Vec3::NEG_Y, &*ball.raw, options, filter)?;
    terrain.get(entity).unwrap().block_hit_by_shape(from, Quat::IDENTITY, Vec3::NEG_Y, options, &hit)
}

pub fn hits() {
    let collision = rapier::CollisionGroups::new(rapier::Group::GROUP_3, rapier::Group::ALL);
    let solver = rapier::SolverGroups::new(rapier::Group::GROUP_4, rapier::Group::ALL);
    let groups = TerrainGroups::new(collision).with_solver(solver);
    assert_eq!((groups.collision, groups.solver), (collision, solver));
    let mut app = simulation((flat(), groups));
    app.add_systems(PostUpdate, push_down.before(VoxelPhysicsSystems));

    let walker = (rapier::RigidBody::KinematicPositionBased, rapier::Collider::capsule_y(0.6, 0.3), rapier::KinematicCharacterController::default());
    let walker = app.world_mut().spawn((walker, Transform::from_xyz(6.5, 12.0, 6.5))).id();
    let landed_on = wait_for(&mut app, |app| {
        let collision = app.world().get::<rapier::KinematicCharacterControllerOutput>(walker)?.collisions.first()?;
        app.world().get::<TerrainCollider>(collision.entity)?.block_hit_by_character(collision)
    });
    assert_eq!(landed_on, BlockPos::new(6, 9, 6));

    let above = Vec3::new(20.5, 13.0, 4.5);
    app.world_mut().spawn((NeedsGround(4.0), Transform::from_xyz(20.5, 10.0, 4.5)));
    assert_eq!(wait_for(&mut app, |app| cast_down(app, above, rapier::Group::GROUP_3)), BlockPos::new(20, 9, 4));
    assert_eq!(cast_down(&mut app, above, rapier::Group::GROUP_5), None);
}
