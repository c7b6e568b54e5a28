//! The player's body. The crate walks, jumps, swims and flies it, and this only passes on the keys.

use crate::{Step, has_fallen, held, key_axis, mobs::Leader, view};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    motion::{Character, CharacterInput, CharacterState, CharacterWorlds, MotionSystems, PushesBodies},
    origin::OriginFocus,
    prelude::*,
};

#[derive(Component)]
pub struct Player;

/// On a player who waits for a place to stand.
#[derive(Component)]
pub struct Lost;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn)
        .add_systems(Update, (find_ground, catch_fall, toggle_flight).in_set(Step::Act))
        .add_systems(FixedUpdate, steer.before(MotionSystems::Step));
}

fn spawn(mut commands: Commands) {
    let body = (Character::default(), CharacterState::at(DVec3::new(0.5, 100.0, 0.5)), PushesBodies::default());
    commands.spawn((Player, Lost, Leader, body, OriginFocus, Visibility::default(), children![view::eye()]));
}

/// Waits for the land around the player, and picks the nearest spot that is neither water nor a treetop.
fn find_ground(player: Single<(Entity, &mut CharacterState), With<Lost>>, voxels: Voxels, mut commands: Commands) {
    let (player, mut state) = player.into_inner();
    let middle = BlockPos::containing_exactly(state.position);
    let area = BlockBox::new(middle + IVec3::new(-8, 0, -8), middle + IVec3::new(8, 0, 8));
    let top = |pos: BlockPos| voxels.surface_height(pos.x, pos.z).map(|y| BlockPos { y: y.unwrap_or(100), ..pos });
    let Ok(tops) = area.iter().map(top).collect::<Result<Vec<_>, _>>() else { return };
    let is_ground = |pos: BlockPos| {
        let info = voxels.registry().info(voxels.block(pos).unwrap_or(Block::AIR));
        info.is_cube() && info.layer() == Layer::Opaque
    };
    let rank = |&top: &BlockPos| (!is_ground(top), (top.x - middle.x).pow(2) + (top.z - middle.z).pow(2));
    *state = standing_on(tops.into_iter().min_by_key(rank).unwrap_or(middle));
    commands.entity(player).remove::<Lost>();
}

pub fn standing_on(block: BlockPos) -> CharacterState {
    CharacterState::at(block.as_ivec3().as_dvec3() + DVec3::new(0.5, 1.0, 0.5))
}

fn catch_fall(player: Single<(Entity, &Transform), With<Player>>, voxels: Voxels, mut commands: Commands) {
    if has_fallen(player.1, &voxels) {
        commands.entity(player.0).insert(Lost);
    }
}

fn toggle_flight(mut input: Single<&mut CharacterInput, With<Player>>, keys: Res<ButtonInput<KeyCode>>) {
    input.fly ^= keys.just_pressed(KeyCode::KeyF);
}

fn steer(
    player: Single<(Entity, &Transform, &mut CharacterInput), With<Player>>,
    keys: Res<ButtonInput<KeyCode>>,
    worlds: CharacterWorlds,
    voxels: Voxels,
) {
    let (player, transform, mut input) = player.into_inner();
    let Some(world) = worlds.of(player) else { return };
    let along = transform.right() * key_axis(&keys, KeyCode::KeyA, KeyCode::KeyD)
        + transform.forward() * key_axis(&keys, KeyCode::KeyS, KeyCode::KeyW);
    input.movement = voxels.in_world(world).placement().vector_to_local(along).with_y(0.0);
    input.jump = held(&keys, KeyCode::Space);
    input.crouch = held(&keys, KeyCode::ShiftLeft);
}
