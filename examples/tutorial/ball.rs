//! The player: a rigid ball, and a camera that follows it.

use bevy::prelude::*;
use bevy_strata::{
    bevy_rapier3d::prelude::{Collider, Damping, NoUserData, RapierPhysicsPlugin, RigidBody, Velocity},
    prelude::*,
};

const RADIUS: f32 = 0.8;
const ACCELERATION: f32 = 18.0;
const JUMP_SPEED: f32 = 7.0;

pub fn plugin(app: &mut App) {
    app.add_plugins(RapierPhysicsPlugin::<NoUserData>::default())
        .add_systems(Startup, spawn)
        .add_systems(Update, (steer, follow));
}

#[derive(Component)]
struct Ball;

fn spawn(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<StandardMaterial>>) {
    commands.spawn((Camera3d::default(), ChunkLoader::default()));
    commands.spawn((
        Ball,
        Transform::from_xyz(0.0, 44.0, 0.0),
        (RigidBody::Dynamic, Collider::ball(RADIUS), Velocity::zero()),
        Damping { linear_damping: 0.6, angular_damping: 1.0 },
        (Mesh3d(meshes.add(Sphere::new(RADIUS))), MeshMaterial3d(materials.add(Color::WHITE)), VoxelLit),
    ));
}

fn steer(
    ball: Single<(&Transform, &mut Velocity), With<Ball>>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    voxels: Voxels,
) {
    let (transform, mut velocity) = ball.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let push = Vec3::new(axis(KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(KeyCode::KeyW, KeyCode::KeyS));
    velocity.linear += push.normalize_or_zero() * ACCELERATION * time.delta_secs();

    let down = Ray3d::new(transform.translation, Dir3::NEG_Y);
    if keys.just_pressed(KeyCode::Space) && voxels.raycast(down, RADIUS + 0.4).hit().is_some() {
        velocity.linear.y = JUMP_SPEED;
    }
}

fn follow(ball: Single<&Transform, With<Ball>>, mut camera: Single<&mut Transform, (With<Camera3d>, Without<Ball>)>) {
    let eye = ball.translation + Vec3::new(0.0, 7.0, 14.0);
    **camera = Transform::from_translation(eye).looking_at(ball.translation, Vec3::Y);
}
