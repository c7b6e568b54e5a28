//! The player: a glowing ball that rapier rolls over the blocks.

use bevy::prelude::*;
use bevy_strata::bevy_rapier3d::prelude::{Collider, RigidBody, Velocity};

use crate::terrain::SHORE;

pub const START: Vec3 = Vec3::new(0.5, SHORE as f32 + 2.0, 5.5);
/// Large enough to roll up a slab.
const RADIUS: f32 = 0.8;
/// In blocks a second.
const SPEED: f32 = 8.0;

#[derive(Component)]
pub struct Ember;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, steer);
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    let glow = StandardMaterial {
        emissive: LinearRgba::rgb(3.0, 2.0, 1.5),
        emissive_texture: Some(assets.load("textures/ember.png")),
        ..StandardMaterial::from(Color::BLACK)
    };
    commands.spawn((
        Ember,
        Transform::from_translation(START),
        // No need to wait for the terrain: a body is held until the ground under it is ready.
        (RigidBody::Dynamic, Collider::ball(RADIUS), Velocity::zero()),
        (Mesh3d(assets.add(Sphere::new(RADIUS).mesh().uv(32, 16))), MeshMaterial3d(assets.add(glow))),
        children![PointLight { color: Color::srgb(1.0, 0.6, 0.3), intensity: 60_000.0, ..default() }],
    ));
}

fn steer(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut velocity: Single<&mut Velocity, With<Ember>>) {
    let held = |letter, arrow| f32::from(keys.any_pressed([letter, arrow]));
    let east = held(KeyCode::KeyD, KeyCode::ArrowRight) - held(KeyCode::KeyA, KeyCode::ArrowLeft);
    let south = held(KeyCode::KeyS, KeyCode::ArrowDown) - held(KeyCode::KeyW, KeyCode::ArrowUp);
    // Up and down are left to gravity.
    let wish = (Vec3::new(east, 0.0, south).normalize_or_zero() * SPEED).with_y(velocity.linear.y);
    velocity.linear.smooth_nudge(&wish, 4.0, time.delta_secs());
}
