//! The smallest program: endless terrain under a sky, out to the horizon.

use bevy::prelude::*;
use bevy_strata::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VoxelPlugins, VoxelLookPlugins))
        .insert_resource(VoxelSettings::default().with_horizon_distance(4096))
        .add_systems(Startup, spawn_scene)
        .run();
}

fn spawn_scene(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 100.0, 0.0).looking_at(Vec3::new(60.0, 70.0, 60.0), Vec3::Y);
    commands.spawn((Camera3d::default(), ChunkLoader::default(), eye));
}
