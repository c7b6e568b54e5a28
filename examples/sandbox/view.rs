//! The camera: the player's child, turned by the mouse or the arrow keys.

use crate::{Step, key_axis, player::Player};
use bevy::{
    input::mouse::AccumulatedMouseMotion,
    prelude::*,
    window::{CursorGrabMode, CursorOptions},
};
use bevy_strata::{
    motion::{Character, CharacterState},
    prelude::*,
};

/// Below the top of the player's head.
const FOREHEAD: f32 = 0.2;
const RADIANS_PER_PIXEL: f32 = 0.0025;
const RADIANS_PER_SECOND: f32 = 1.5;
const STEEPEST_PITCH: f32 = 1.55;

/// Marks the camera.
#[derive(Component)]
pub struct Eye;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, look.in_set(Step::Look));
}

pub fn eye() -> impl Bundle {
    let lens = PerspectiveProjection { fov: 70_f32.to_radians(), ..default() };
    (Eye, Camera3d::default(), Projection::Perspective(lens), ChunkLoader::default())
}

pub fn has_mouse(cursor: &CursorOptions) -> bool {
    cursor.grab_mode != CursorGrabMode::None
}

fn look(
    player: Single<(&mut Transform, &Character, &CharacterState), With<Player>>,
    mut eye: Single<&mut Transform, (With<Eye>, Without<Player>)>,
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
    // The body takes the turn to the side, so that a boat turns the view with it.
    let (mut body, character, state) = player.into_inner();
    body.rotation = (Quat::from_rotation_y(-angles.x) * body.rotation).normalize();
    let pitch = eye.rotation.to_euler(EulerRot::YXZ).1 - angles.y;
    eye.rotation = Quat::from_rotation_x(pitch.clamp(-STEEPEST_PITCH, STEEPEST_PITCH));
    eye.translation.y = character.height_in(state) as f32 - FOREHEAD;
}
