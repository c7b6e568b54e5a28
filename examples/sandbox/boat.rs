//! A boat to row and build on. It is a world of its own, with a save of its own.

use crate::{Step, held, platform::BoatSave, player::Player, view::Eye};
use bevy::{input::common_conditions::input_just_pressed, math::DVec3, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::{RigidBody, Velocity},
    motion::{Aboard, Carrier},
    origin::{AbsolutePosition, FloatingOrigin},
    physics::Buoyant,
    prelude::*,
};

const LAUNCH_RANGE: f32 = 48.0;
const ROWING_ACCELERATION: f32 = 10.0;
const RUDDER: f32 = 3.0;

#[derive(Component)]
pub struct Boat;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (launch.run_if(input_just_pressed(KeyCode::KeyV)), row).in_set(Step::Act));
}

/// A floor of 5 by 9 with sides one block high, and a ladder at the stern.
fn plan(BlockPos { x, y, z }: BlockPos) -> &'static str {
    match (x, y, z) {
        (-2..=2, 0, -4..=4) | (-2 | 2, 1, -4..=4) | (-1..=1, 1, -4 | 4) => "planks",
        (0, 0 | 1, 5) => "ladder[facing=south]",
        _ => "air",
    }
}

pub fn spawn(save: &mut BoatSave, position: DVec3, rotation: Quat, commands: &mut Commands) -> Result {
    let settings = VoxelSettings::default().with_chunk_size(16, 16).with_view_distance(32);
    let blocks = (VoxelWorld::new(settings), WorldSource::from_fn(plan), save.open()?);
    let body = (Carrier(BlockBox::new((-16, 0, -16), (15, 15, 15))), RigidBody::Dynamic, Buoyant::default());
    let boat = commands.spawn((Boat, blocks, body, at_rest(position, rotation))).id();
    commands.spawn((ChunkLoader::default(), InWorld(boat), ChildOf(boat)));
    Ok(())
}

fn at_rest(position: DVec3, rotation: Quat) -> impl Bundle {
    (AbsolutePosition::new(position), Transform::from_rotation(rotation), Velocity::zero())
}

/// Puts the boat on the water that the player looks at.
fn launch(
    (player, eye): (Single<&Transform, With<Player>>, Single<&GlobalTransform, With<Eye>>),
    boat: Option<Single<Entity, With<Boat>>>,
    (mut save, origin): (ResMut<BoatSave>, Res<FloatingOrigin>),
    voxels: Voxels,
    mut commands: Commands,
) {
    let sight = Ray3d::new(eye.translation(), eye.forward());
    let water = voxels.raycast_where(sight, LAUNCH_RANGE, |_, info| info.fluid().is_some());
    let Some(position) = water.hit().map(|hit| origin.to_absolute(hit.point)) else { return };
    if let Some(boat) = boat {
        commands.entity(*boat).insert(at_rest(position, player.rotation));
    } else if let Err(error) = spawn(&mut save, position, player.rotation, &mut commands) {
        warn!("cannot launch the boat: {error}");
    }
}

/// Drives the boat ahead, and turns it towards where the player looks.
fn row(
    player: Single<&Transform, (With<Player>, With<Aboard>)>,
    boat: Single<(&Transform, &mut Velocity), With<Boat>>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    let (boat, mut velocity) = boat.into_inner();
    if held(&keys, KeyCode::KeyR) {
        velocity.linear += boat.forward().with_y(0.0) * ROWING_ACCELERATION * time.delta_secs();
        velocity.angular.y += boat.forward().cross(*player.forward()).y * RUDDER * time.delta_secs();
    }
}
