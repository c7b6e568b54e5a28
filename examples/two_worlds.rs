//! Two worlds at once: the default one, and a small island that turns above it. One ray edits either.

#[path = "common/fly.rs"]
mod fly;

use bevy::prelude::*;
use bevy_strata::prelude::*;
use fly::{FlyCamera, FlyCameraPlugin};

const ISLAND_CENTER: Vec3 = Vec3::new(0.0, 95.0, -22.0);
const ISLAND_RADIUS: f32 = 14.0;

#[derive(Component)]
struct Island;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins.set(task_pools_for_terrain()), VoxelPlugins, VoxelSkyPlugins, FlyCameraPlugin))
        .add_systems(Startup, (spawn_island, spawn_camera))
        .add_systems(Update, (turn_island, edit))
        .run();
}

/// A cone of rock under a lawn, with a pond and a tree, around the island's own origin.
fn island_block(pos: BlockPos) -> &'static str {
    let point = pos.center();
    let inland = ISLAND_RADIUS - point.xz().length();
    match pos.y {
        y if (pos.x, pos.z) == (-5, 0) && (0..6).contains(&y) => "log",
        _ if point.distance(Vec3::new(-4.5, 6.0, 0.5)) < 3.6 => "leaves",
        y if y >= 0 => "air",
        _ if inland < -point.y - 1.0 => "air",
        -2 | -1 if point.xz().distance(Vec2::new(4.0, 2.0)) < 4.0 => "water",
        -1 => "grass",
        -3 | -2 => "dirt",
        _ => "stone",
    }
}

fn spawn_island(mut commands: Commands) {
    let settings = VoxelSettings::default().with_chunk_size(16, 48).with_min_y(-16).with_view_distance(32);
    let place = Transform::from_translation(ISLAND_CENTER).with_scale(Vec3::splat(0.5));
    let island = commands.spawn((Island, VoxelWorld::new(settings), WorldSource::from_fn(island_block), place)).id();
    // A loader of its own keeps the island there, wherever the camera goes.
    commands.spawn((ChunkLoader::default(), InWorld(island), place));
}

fn spawn_camera(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 102.0, 0.0).looking_at(ISLAND_CENTER, Vec3::Y);
    commands.spawn((Camera3d::default(), FlyCamera::default(), ChunkLoader::default(), eye));
    commands.spawn(Text::new("X digs and C builds at the cross, in either world"));
    commands.spawn((Text::new("+"), Node { margin: UiRect::all(Val::Auto), ..default() }));
}

fn turn_island(mut island: Single<&mut Transform, With<Island>>, time: Res<Time>) {
    island.rotate_y(0.2 * time.delta_secs());
}

fn edit(
    eye: Single<&GlobalTransform, With<Camera3d>>,
    worlds: Query<Entity, With<VoxelWorld>>,
    keys: Res<ButtonInput<KeyCode>>,
    mut voxels: VoxelsMut,
) -> Result {
    if !keys.any_just_pressed([KeyCode::KeyX, KeyCode::KeyC]) {
        return Ok(());
    }
    // The ray and its distances are in global space, so hits compare across worlds of any scale.
    let ray = Ray3d::new(eye.translation(), eye.forward());
    let hits = worlds.iter().filter_map(|world| Some((world, voxels.in_world(world).raycast(ray, 200.0).hit()?)));
    let Some((world, hit)) = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance)) else { return Ok(()) };
    let (pos, block) = match hit.adjacent() {
        Some(pos) if keys.just_pressed(KeyCode::KeyC) => (pos, voxels.registry().get("bricks")?),
        _ => (hit.pos, Block::AIR),
    };
    if let Err(error) = voxels.in_world_mut(world).set(pos, block) {
        warn!("cannot build there: {error}");
    }
    Ok(())
}
