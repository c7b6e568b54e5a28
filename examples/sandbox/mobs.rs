//! A few small creatures that follow the player wherever they can get to.

use crate::player::{Player, standing_on};
use bevy::{prelude::*, time::common_conditions::on_timer};
use bevy_strata::{
    motion::{Character, CharacterState, CharacterWorlds, Halt, PushesBodies},
    navigation::{NavigationSystems, PathFollower, VoxelNavigationPlugin, Walker},
    prelude::*,
};
use std::time::Duration;

const HERD: usize = 4;
const SIZE: Vec3 = Vec3::new(0.6, 0.8, 0.6);
const SPAWN_DISTANCE: f32 = 10.0;
/// One that falls this far behind makes room for a new one.
const LOST_DISTANCE: f32 = 64.0;
const TURN_RATE: f32 = 10.0;

/// Its number in the herd. Each keeps another distance, so that they do not pile up.
#[derive(Component)]
struct Mob(usize);

/// What every mob looks like.
#[derive(Resource)]
struct MobLook {
    body: (Mesh3d, MeshMaterial3d<StandardMaterial>),
    eye: (Mesh3d, MeshMaterial3d<StandardMaterial>),
}

pub fn plugin(app: &mut App) {
    let upkeep = (remove_lost, fill_herd).run_if(on_timer(Duration::from_secs(1)));
    app.add_plugins(VoxelNavigationPlugin::default())
        .add_systems(Startup, make_mob_look)
        .add_systems(Update, (upkeep, follow_player.before(NavigationSystems::Plan)));
}

fn make_mob_look(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut part = |size: Vec3, base_color: Color| {
        let paint = StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() };
        (Mesh3d(meshes.add(Cuboid::from_size(size))), MeshMaterial3d(materials.add(paint)))
    };
    let (body, eye) = (part(SIZE, Color::srgb(0.95, 0.85, 0.45)), part(Vec3::splat(0.1), Color::BLACK));
    commands.insert_resource(MobLook { body, eye });
}

fn fill_herd(
    player: Single<&Transform, With<Player>>,
    mobs: Query<&Mob>,
    look: Res<MobLook>,
    voxels: Voxels,
    time: Res<Time>,
    mut commands: Commands,
) {
    let Some(number) = (0..HERD).find(|&number| mobs.iter().all(|mob| mob.0 != number)) else { return };
    let around = Quat::from_rotation_y(time.elapsed_secs()) * Vec3::X * SPAWN_DISTANCE;
    let BlockPos { x, z, .. } = voxels.block_pos_at(player.translation + around);
    let Ok(Some(top)) = voxels.surface_height(x, z) else { return };

    let character = Character::default().with_size(SIZE.x.into(), SIZE.y.into()).with_walk_speed(3.8);
    let eye_at = |x: f32| (look.eye.clone(), VoxelLit, Transform::from_xyz(x, SIZE.y * 0.75, -SIZE.z / 2.0));
    commands.spawn((
        Mob(number),
        character,
        standing_on(BlockPos::new(x, top, z)),
        PathFollower::new(Walker::from(&character)).with_stop_distance(2.0 + number as f64),
        PushesBodies::default(),
        Visibility::default(),
        children![
            (look.body.clone(), VoxelLit, Transform::from_xyz(0.0, SIZE.y / 2.0, 0.0)),
            eye_at(-0.15),
            eye_at(0.15)
        ],
    ));
}

fn remove_lost(
    player: Single<&Transform, With<Player>>,
    mobs: Query<(Entity, &Transform, Option<&Halt>), With<Mob>>,
    mut commands: Commands,
) {
    for (mob, transform, halt) in &mobs {
        if halt == Some(&Halt::Buried) || transform.translation.xz().distance(player.translation.xz()) > LOST_DISTANCE {
            commands.entity(mob).despawn();
        }
    }
}

fn follow_player(
    player: Single<&Transform, With<Player>>,
    mut mobs: Query<(Entity, &mut PathFollower, &CharacterState, &mut Transform), Without<Player>>,
    worlds: CharacterWorlds,
    voxels: Voxels,
    time: Res<Time>,
) {
    for (mob, mut follower, state, mut transform) in &mut mobs {
        let Some(placement) = worlds.of(mob).map(|world| voxels.in_world(world).placement()) else { continue };
        follower.go_to(placement.to_local(player.translation));
        let level = placement.vector_to_global(state.velocity).as_vec3().with_y(0.0);
        if level.length() > 0.5 {
            let ahead = Transform::IDENTITY.looking_to(level, Vec3::Y).rotation;
            transform.rotation.smooth_nudge(&ahead, TURN_RATE, time.delta_secs());
        }
    }
}
