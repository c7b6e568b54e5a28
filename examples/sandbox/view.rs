//! The camera: turned by the mouse or the arrow keys, and carried by the player.

use crate::{Step, key_axis, player::Player};
use bevy::{
    input::mouse::AccumulatedMouseMotion,
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};
use bevy_strata::prelude::*;

/// Above the middle of the player's capsule.
const EYE_HEIGHT: f32 = 0.7;
const RADIANS_PER_PIXEL: f32 = 0.0025;
const RADIANS_PER_SECOND: f32 = 1.5;
const STEEPEST_PITCH: f32 = 1.55;

/// Marks the camera.
#[derive(Component)]
pub struct Eye;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn)
        .add_systems(Update, (turn, follow_player).in_set(Step::Look))
        // Late, so that the click that takes the mouse does not also break a block.
        .add_systems(Update, grab_mouse.after(Step::Act));
}

fn spawn(mut commands: Commands) {
    let lens = PerspectiveProjection { fov: 70_f32.to_radians(), ..default() };
    let start = Transform::from_xyz(0.0, 100.0, 0.0);
    commands.spawn((Eye, Camera3d::default(), Projection::Perspective(lens), ChunkLoader::default(), start));
}

pub fn has_mouse(cursor: &CursorOptions) -> bool {
    cursor.grab_mode != CursorGrabMode::None
}

fn grab_mouse(
    mut cursor: Single<&mut CursorOptions>,
    mouse: Res<ButtonInput<MouseButton>>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    if keys.just_pressed(KeyCode::Escape) {
        cursor.grab_mode = CursorGrabMode::None;
        cursor.visible = true;
    } else if mouse.just_pressed(MouseButton::Left) {
        cursor.grab_mode = CursorGrabMode::Locked;
        cursor.visible = false;
    }
}

fn turn(
    mut eye: Single<&mut Transform, With<Eye>>,
    cursor: Single<&CursorOptions>,
    motion: Res<AccumulatedMouseMotion>,
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
) {
    let arrows = Vec2::new(
        key_axis(&keys, KeyCode::ArrowLeft, KeyCode::ArrowRight),
        key_axis(&keys, KeyCode::ArrowUp, KeyCode::ArrowDown),
    );
    let mut angles = arrows * RADIANS_PER_SECOND * time.delta_secs();
    if has_mouse(&cursor) {
        angles += motion.delta * RADIANS_PER_PIXEL;
    }
    let (yaw, pitch, _) = eye.rotation.to_euler(EulerRot::YXZ);
    let pitch = (pitch - angles.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
    eye.rotation = Quat::from_euler(EulerRot::YXZ, yaw - angles.x, pitch, 0.0);
}

/// Blends the last two physics steps, since frames fall between them.
fn follow_player(
    mut eye: Single<&mut Transform, With<Eye>>,
    player: Single<(&Player, &Transform), Without<Eye>>,
    time: Res<Time<Fixed>>,
) {
    let (player, body) = *player;
    eye.translation = player.last_position.lerp(body.translation, time.overstep_fraction()) + Vec3::Y * EYE_HEIGHT;
}
