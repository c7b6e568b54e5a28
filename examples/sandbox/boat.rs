//! A boat to build on. It is a world of its own, with a save of its own, and the crate shares it with guests.

use crate::{
    Step,
    hud::Notice,
    platform::BoatSave,
    player::Player,
    requests::{Pose, Request},
    view::Eye,
};
use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::{RigidBody, Velocity},
    motion::{Carrier, Hull},
    origin::{AbsolutePosition, FloatingOrigin},
    physics::Buoyant,
    prelude::*,
    replication::{ReplicaWorld, SharedWorld},
};

const LAUNCH_RANGE: f32 = 48.0;

#[derive(Component)]
#[require(Carrier = Carrier(BlockBox::new((-16, 0, -16), (15, 15, 15))))]
pub struct Boat;

pub fn plugin(app: &mut App) {
    app.add_observer(load)
        .add_systems(Update, (adopt_replica, ask_to_launch.run_if(input_just_pressed(KeyCode::KeyV))).in_set(Step::Act))
        .add_systems(Update, (launch, rebuild_wreck).in_set(Step::Simulate));
}

/// A floor of 5 by 9 with sides one block high, and a ladder at the stern.
fn plan(BlockPos { x, y, z }: BlockPos) -> &'static str {
    match (x, y, z) {
        (-2..=2, 0, -4..=4) | (-2 | 2, 1, -4..=4) | (-1..=1, 1, -4 | 4) => "planks",
        (0, 0 | 1, 5) => "ladder[facing=south]",
        _ => "air",
    }
}

pub fn spawn(save: &mut BoatSave, pose: Pose, commands: &mut Commands) -> Result {
    let settings = VoxelSettings::default().with_chunk_size(16, 16).with_view_distance(32);
    let blocks = (VoxelWorld::new(settings), WorldSource::from_fn(plan), save.open()?);
    let body = (RigidBody::Dynamic, Buoyant::default(), at_rest(pose));
    commands.spawn((Boat, blocks, body, SharedWorld, Name::new("boat")));
    Ok(())
}

fn at_rest(pose: Pose) -> impl Bundle {
    (AbsolutePosition::new(pose.position), Transform::from_rotation(pose.rotation), Velocity::zero())
}

/// The boat is the only other world that a host shares.
fn adopt_replica(boat: Single<Entity, (Added<ReplicaWorld>, Without<DefaultWorld>)>, mut commands: Commands) {
    commands.entity(*boat).insert(Boat);
}

fn load(boat: On<Add, Boat>, mut commands: Commands) {
    commands.spawn((ChunkLoader::default().with_distance(32), InWorld(boat.entity), ChildOf(boat.entity)));
}

/// Asks for the boat on the water that the player looks at.
fn ask_to_launch(
    (player, eye): (Single<&Transform, With<Player>>, Single<&GlobalTransform, With<Eye>>),
    origin: Res<FloatingOrigin>,
    voxels: Voxels,
    mut requests: MessageWriter<Request>,
    mut notices: MessageWriter<Notice>,
) {
    let sight = Ray3d::new(eye.translation(), eye.forward());
    if let Some(water) = voxels.raycast_where(sight, LAUNCH_RANGE, |_, info| info.fluid().is_some()).hit() {
        requests.write(Request::Launch(Pose::of(&player.with_translation(water.point), &origin)));
    } else {
        notices.write(Notice("look at water nearby to launch the boat".to_owned()));
    }
}

fn launch(
    mut requests: MessageReader<Request>,
    boat: Option<Single<Entity, With<Boat>>>,
    mut save: ResMut<BoatSave>,
    mut commands: Commands,
) {
    let launches = requests.read().filter(|request| matches!(request, Request::Launch(_)));
    let Some(&Request::Launch(pose)) = launches.last() else { return };
    if let Some(boat) = boat {
        commands.entity(*boat).try_insert(at_rest(pose));
    } else if let Err(error) = spawn(&mut save, pose, &mut commands) {
        warn!("cannot launch the boat: {error}");
    }
}

/// With its last block gone there would be nothing to build on, in this game or any later one.
fn rebuild_wreck(boat: Single<(Entity, &Hull), (With<Boat>, Changed<Hull>)>, mut voxels: VoxelsMut) {
    let (boat, hull) = *boat;
    if hull.mass() == 0.0
        && let Err(error) = build(&mut voxels.in_world_mut(boat))
    {
        warn!("cannot rebuild the boat: {error}");
    }
}

fn build(voxels: &mut impl EditVoxels) -> Result {
    for pos in BlockBox::new((-2, 0, -4), (2, 1, 5)).iter() {
        let block = voxels.registry().get(plan(pos))?;
        voxels.set(pos, block)?;
    }
    Ok(())
}
