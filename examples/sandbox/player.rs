//! The player's body: a capsule that walks, jumps, swims and flies.

use crate::{held, key_axis, view::Eye};
use bevy::prelude::*;
use bevy_strata::{
    bevy_rapier3d::prelude::*,
    physics::{VoxelPhysicsSystems, WaitingForGround},
    prelude::*,
};
use serde::{Deserialize, Serialize};

/// Half the size of the box around the capsule.
pub const HALF_SIZE: Vec3 = Vec3::new(0.3, 0.9, 0.3);
const GRAVITY: f32 = 28.0;
/// Enough for one block, and not for two.
const JUMP_SPEED: f32 = 8.2;
const FASTEST_FALL: f32 = 50.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Walking,
    Swimming,
    Flying,
}

#[derive(Component, Default)]
pub struct Player {
    pub mode: Mode,
    /// Where it was before the latest physics step.
    pub last_position: Vec3,
    velocity: Vec3,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (spawn_on_ground.run_if(not(any_with_component::<Player>)), toggle_flight))
        .add_systems(FixedUpdate, steer.before(VoxelPhysicsSystems));
}

/// Waits for the land under the camera, and picks the nearest spot that is neither water nor a treetop.
fn spawn_on_ground(eye: Single<&Transform, With<Eye>>, status: WorldStatus, voxels: Voxels, mut commands: Commands) {
    let middle = BlockPos::containing(eye.translation);
    let area = BlockBox::new(middle + IVec3::new(-8, 0, -8), middle + IVec3::new(8, 0, 8));
    if !status.default_world().is_loaded(area) {
        return;
    }
    let is_ground = |pos: BlockPos| {
        let info = voxels.registry().info(voxels.block(pos).unwrap_or(Block::AIR));
        info.is_cube() && info.layer() == Layer::Opaque
    };
    let ground = area
        .iter()
        .filter_map(|pos| Some(BlockPos { y: voxels.surface_height(pos.x, pos.z).ok()??, ..pos }))
        .min_by_key(|&top| (!is_ground(top), (top.x - middle.x).pow(2) + (top.z - middle.z).pow(2)));
    let position = ground.unwrap_or(middle).center() + Vec3::Y * (0.55 + HALF_SIZE.y);
    commands.spawn(body(position, Mode::Walking));
}

/// It is held in the air until the ground under it has loaded.
pub fn body(position: Vec3, mode: Mode) -> impl Bundle {
    (
        Player { mode, last_position: position, ..default() },
        Transform::from_translation(position),
        RigidBody::KinematicPositionBased,
        // A capsule glides over the seams between blocks, where a box would catch.
        Collider::capsule_y(HALF_SIZE.y - HALF_SIZE.x, HALF_SIZE.x),
        KinematicCharacterController {
            offset: CharacterLength::Absolute(0.02),
            autostep: Some(CharacterAutostep {
                max_height: CharacterLength::Absolute(0.55),
                min_width: CharacterLength::Absolute(0.25),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: None,
            custom_mass: Some(5.0),
            ..default()
        },
        KinematicCharacterControllerOutput::default(),
    )
}

fn toggle_flight(mut player: Single<&mut Player>, keys: Res<ButtonInput<KeyCode>>) {
    if keys.just_pressed(KeyCode::KeyF) {
        player.mode = if player.mode == Mode::Flying { Mode::Walking } else { Mode::Flying };
    }
}

fn steer(
    body: Single<(
        &mut Player,
        &mut KinematicCharacterController,
        &KinematicCharacterControllerOutput,
        &Transform,
        Has<WaitingForGround>,
    )>,
    eye: Single<&Transform, With<Eye>>,
    keys: Res<ButtonInput<KeyCode>>,
    voxels: Voxels,
    time: Res<Time>,
) {
    let (mut player, mut controller, last_move, transform, is_held) = body.into_inner();
    player.last_position = transform.translation;
    if player.mode != Mode::Flying {
        let legs = voxels.block(BlockPos::containing(transform.translation - Vec3::Y * 0.3));
        let is_wet = legs.is_ok_and(|block| voxels.registry().info(block).fluid().is_some());
        player.mode = if is_wet { Mode::Swimming } else { Mode::Walking };
    }
    // While the plugin holds the player for want of ground, a fall must not gather speed.
    if !is_held {
        player.accelerate(&keys, eye.rotation, last_move, time.delta_secs());
    }
    controller.translation = Some(player.velocity * time.delta_secs());
}

impl Player {
    fn accelerate(
        &mut self,
        keys: &ButtonInput<KeyCode>,
        view: Quat,
        last_move: &KinematicCharacterControllerOutput,
        seconds: f32,
    ) {
        let heading = Quat::from_rotation_y(view.to_euler(EulerRot::YXZ).0);
        let (right, back) =
            (key_axis(keys, KeyCode::KeyA, KeyCode::KeyD), key_axis(keys, KeyCode::KeyW, KeyCode::KeyS));
        let along = heading * Vec3::new(right, 0.0, back).normalize_or_zero();
        let (up, jumps) = (key_axis(keys, KeyCode::ShiftLeft, KeyCode::Space), held(keys, KeyCode::Space));
        let climb = self.velocity.y;
        match self.mode {
            Mode::Flying => self.velocity.smooth_nudge(&(along * 20.0 + Vec3::Y * up * 12.0), 10.0, seconds),
            Mode::Swimming => {
                self.velocity.smooth_nudge(&(along * 3.0 + Vec3::Y * (up * 3.5 - 0.7)), 6.0, seconds);
                // Pushing against a bank gives the lift to climb out.
                let is_blocked = (last_move.desired_translation - last_move.effective_translation).xz().length() > 0.01;
                if jumps && is_blocked {
                    self.velocity.y = JUMP_SPEED;
                }
            }
            Mode::Walking => {
                self.velocity.smooth_nudge(&(along * 5.0), 20.0, seconds);
                let is_standing = last_move.grounded && climb <= 0.0;
                let hit_ceiling =
                    climb > 0.0 && last_move.effective_translation.y < last_move.desired_translation.y / 2.0;
                self.velocity.y = if is_standing && jumps {
                    JUMP_SPEED
                } else if is_standing || hit_ceiling {
                    -1.0
                } else {
                    (climb - GRAVITY * seconds).max(-FASTEST_FALL)
                };
            }
        }
    }
}
