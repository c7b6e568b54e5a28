//! The smallest program: endless terrain under a camera.

use bevy::prelude::*;
use bevy_strata::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VoxelPlugins))
        .insert_resource(ClearColor(Color::srgb(0.6, 0.78, 1.0)))
        .add_systems(Startup, spawn_camera)
        .run();
}

fn spawn_camera(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 100.0, 0.0).looking_at(Vec3::new(60.0, 70.0, 60.0), Vec3::Y);
    commands.spawn((Camera3d::default(), ChunkLoader::default(), eye));
}
