//! The smallest program: endless terrain under a camera.

use bevy::prelude::*;
use bevy_strata::prelude::*;

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, VoxelPlugins))
        .insert_resource(ClearColor(Color::srgb(0.6, 0.78, 1.0)))
        .add_systems(Startup, spawn_scene)
        .run();
}

fn spawn_scene(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 100.0, 0.0).looking_at(Vec3::new(60.0, 70.0, 60.0), Vec3::Y);
    commands.spawn((Camera3d::default(), ChunkLoader::default(), eye));
    let sun = DirectionalLight { illuminance: 3500.0, ..default() };
    commands.spawn((sun, Transform::default().looking_to(Vec3::new(1.0, -2.0, 0.4), Vec3::Y)));
}
