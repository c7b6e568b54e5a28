//! A camera that flies: click to look around, WASD to move, Space and Shift to rise and sink, Ctrl to hurry.

#[path = "mouse.rs"]
mod mouse;

use bevy::{
    input::mouse::AccumulatedMouseMotion,
    prelude::*,
    window::{CursorOptions, PrimaryWindow},
};

const RADIANS_PER_PIXEL: f32 = 0.0025;
/// Just short of straight up, where the heading would be lost.
const STEEPEST_PITCH: f32 = 1.55;
const BOOST: f32 = 6.0;

/// Steers every [`FlyCamera`]. It does nothing in an app without a window.
pub struct FlyCameraPlugin;

/// Lets the mouse and keyboard move this entity.
#[derive(Component)]
#[require(Transform)]
pub struct FlyCamera {
    /// Blocks per second, without the boost.
    pub speed: f32,
}

impl Default for FlyCamera {
    fn default() -> Self {
        Self { speed: 24.0 }
    }
}

impl Plugin for FlyCameraPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(Update, (mouse::grab, look, fly).chain());
    }
}

fn look(
    cursor: Single<&CursorOptions, With<PrimaryWindow>>,
    motion: Res<AccumulatedMouseMotion>,
    mut cameras: Query<&mut Transform, With<FlyCamera>>,
) {
    if cursor.visible || motion.delta == Vec2::ZERO {
        return;
    }
    let turn = motion.delta * RADIANS_PER_PIXEL;
    for mut transform in &mut cameras {
        let (yaw, pitch, _) = transform.rotation.to_euler(EulerRot::YXZ);
        let pitch = (pitch - turn.y).clamp(-STEEPEST_PITCH, STEEPEST_PITCH);
        transform.rotation = Quat::from_euler(EulerRot::YXZ, yaw - turn.x, pitch, 0.0);
    }
}

fn fly(keys: Res<ButtonInput<KeyCode>>, time: Res<Time>, mut cameras: Query<(&mut Transform, &FlyCamera)>) {
    let axis = |more: KeyCode, less: KeyCode| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let boost = if keys.pressed(KeyCode::ControlLeft) { BOOST } else { 1.0 };
    for (mut transform, camera) in &mut cameras {
        let wish = transform.forward() * axis(KeyCode::KeyW, KeyCode::KeyS)
            + transform.right() * axis(KeyCode::KeyD, KeyCode::KeyA)
            + Vec3::Y * axis(KeyCode::Space, KeyCode::ShiftLeft);
        if let Some(direction) = wish.try_normalize() {
            transform.translation += direction * camera.speed * boost * time.delta_secs();
        }
    }
}
