//! The players: glowing balls. Each player steers one, and the host rolls them all.

use bevy::prelude::*;
use bevy_replicon::{prelude::*, shared::backend::connected_client::NetworkId};
use bevy_strata::{
    bevy_rapier3d::prelude::{Collider, NoUserData, RapierPhysicsPlugin, RigidBody, Velocity},
    replication::{ClientAccess, RemoteClient},
};
use serde::{Deserialize, Serialize};

use crate::{connection::Me, terrain::SHORE};

pub const START: Vec3 = Vec3::new(0.5, SHORE as f32 + 3.0, 2.5);
/// Large enough to roll up a slab.
pub const RADIUS: f32 = 0.8;
/// In blocks a second.
const SPEED: f32 = 8.0;

#[derive(Component, Serialize, Deserialize)]
pub struct Ember {
    pub player: u64,
    pub berries: u64,
}

/// The ember of the player at this keyboard.
#[derive(Component)]
pub struct Mine;

/// Who steers an ember, and which way. Only the host has it.
#[derive(Component)]
struct Steering(ClientId, Vec3);

#[derive(Event, Serialize, Deserialize)]
struct Steer {
    east: i8,
    south: i8,
}

pub fn plugin(app: &mut App) {
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default())
        .replicate::<Ember>()
        .add_client_event::<Steer>(Channel::Unreliable)
        .add_systems(OnEnter(ServerState::Running), |mut commands: Commands| {
            commands.spawn(ember(0, ClientId::Server, START));
        })
        .add_systems(Update, (read_keys, roll))
        .add_observer(welcome)
        .add_observer(see_off)
        .add_observer(mark_mine)
        .add_observer(steer);
}

fn ember(player: u64, client: ClientId, start: Vec3) -> impl Bundle {
    // No need to wait for the terrain: a body is held until the ground under it is ready.
    let body = (RigidBody::Dynamic, Collider::ball(RADIUS), Velocity::zero());
    (Ember { player, berries: 0 }, Steering(client, Vec3::ZERO), Replicated, body, Transform::from_translation(start))
}

fn welcome(guest: On<Add, RemoteClient>, ids: Query<&NetworkId>, mut commands: Commands) -> Result {
    let ember = commands.spawn(ember(ids.get(guest.entity)?.get(), guest.entity.into(), START + 2.0 * Vec3::X)).id();
    commands.entity(guest.entity).insert(ClientAccess::around(ember).with_reach(6.0));
    Ok(())
}

fn see_off(guest: On<Remove, RemoteClient>, embers: Query<(Entity, &Steering)>, mut commands: Commands) {
    if let Some((ember, _)) = embers.iter().find(|(_, steering)| steering.0 == ClientId::Client(guest.entity)) {
        commands.entity(ember).despawn();
    }
}

fn mark_mine(add: On<Add, Ember>, embers: Query<&Ember>, me: Res<Me>, mut commands: Commands) {
    if embers.get(add.entity).is_ok_and(|ember| ember.player == me.0) {
        commands.entity(add.entity).insert(Mine);
    }
}

fn read_keys(_playing: Single<&Mine>, keys: Res<ButtonInput<KeyCode>>, mut commands: Commands) {
    let held = |letter, arrow| i8::from(keys.any_pressed([letter, arrow]));
    let east = held(KeyCode::KeyD, KeyCode::ArrowRight) - held(KeyCode::KeyA, KeyCode::ArrowLeft);
    let south = held(KeyCode::KeyS, KeyCode::ArrowDown) - held(KeyCode::KeyW, KeyCode::ArrowUp);
    // On the host this goes straight to `steer`.
    commands.client_trigger(Steer { east, south });
}

fn steer(steer: On<FromClient<Steer>>, mut embers: Query<&mut Steering>) {
    if let Some(mut steering) = embers.iter_mut().find(|steering| steering.0 == steer.client_id) {
        steering.1 = Vec3::new(steer.east.into(), 0.0, steer.south.into()).normalize_or_zero();
    }
}

fn roll(mut embers: Query<(&Steering, &mut Velocity)>, time: Res<Time>) {
    for (steering, mut velocity) in &mut embers {
        // Up and down are left to gravity.
        let wish = (steering.1 * SPEED).with_y(velocity.linear.y);
        velocity.linear.smooth_nudge(&wish, 4.0, time.delta_secs());
    }
}
