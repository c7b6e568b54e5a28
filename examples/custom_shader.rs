//! Extends the terrain material with waving leaves and rippling water. The shader is `assets/shaders/wind.wgsl`.

#[path = "common/fly.rs"]
mod fly;

use bevy::{pbr::MaterialExtension, prelude::*, render::render_resource::AsBindGroup, shader::ShaderRef};
use bevy_strata::{prelude::*, render::VoxelMaterialPlugin, sky::TimeOfDay};

const SHADER: &str = "shaders/wind.wgsl";

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Wind {
    #[uniform(100)]
    sway: Vec4,
}

impl MaterialExtension for Wind {
    fn vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    /// Shadows and prepasses must see the leaves where the main pass does.
    fn prepass_vertex_shader() -> ShaderRef {
        SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }
}

fn main() {
    let wind = Wind { sway: Vec4::new(0.14, 0.0, 0.08, 0.0) };
    App::new()
        .add_plugins((
            DefaultPlugins.set(task_pools_for_terrain()),
            VoxelPlugins,
            VoxelSkyPlugins,
            fly::FlyCameraPlugin,
        ))
        .add_plugins(VoxelMaterialPlugin::new(wind).for_layers([Layer::Cutout, Layer::Translucent]))
        .insert_resource(VoxelSettings::default().with_view_distance(128))
        // A low sun, whose long shadows wave with the leaves.
        .insert_resource(TimeOfDay::at(9.0).paused())
        .add_systems(Startup, spawn_scene)
        .run();
}

fn spawn_scene(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 84.0, 0.0).looking_at(Vec3::new(40.0, 64.0, 40.0), Vec3::Y);
    commands.spawn((Camera3d::default(), ChunkLoader::default(), fly::FlyCamera::default(), eye));
}
