//! Drawing within the limits that WebGPU guarantees.

use super::{
    capture::view_down,
    picture::Hue,
    studio::{Setup, Studio, webgpu},
};
use bevy::{
    core_pipeline::oit::OrderIndependentTransparencySettings,
    light::{Atmosphere, atmosphere::ScatteringMedium},
    pbr::{AtmosphereSettings, MaterialExtension},
    prelude::*,
    render::{render_resource::AsBindGroup, renderer::RenderAdapterInfo, storage::ShaderBuffer},
};
use bevy_strata::{
    prelude::*,
    render::{VoxelMaterialPlugin, VoxelVariationPlugin, VoxelWaterPlugin, VoxelWindPlugin},
};
use std::io::{self, Write};

/// Takes the one storage buffer that an atmosphere would, on drivers that cannot draw one too.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct OneStorageBuffer {
    #[storage(100, read_only, visibility(fragment))]
    buffer: Handle<ShaderBuffer>,
}

impl MaterialExtension for OneStorageBuffer {}

fn take_a_storage_buffer(app: &mut App) {
    let buffer = ShaderBuffer::new(&[0; 16], default());
    let buffer = app.world_mut().resource_mut::<Assets<ShaderBuffer>>().add(buffer);
    app.add_plugins(VoxelMaterialPlugin::new(OneStorageBuffer { buffer }));
}

/// Draws terrain and a `VoxelLit` mesh with order-independent transparency and the camera's other `features`.
fn assert_draws(studio: &mut Studio, what: &str, features: impl Bundle) {
    studio.build((0, 15, 0), (15, 15, 15), "red");
    let mesh = studio.cuboid(vec3(6.5, 16.5, 8.5), Vec3::ONE, Color::srgb(0.0, 1.0, 0.0));
    studio.insert(mesh, VoxelLit);
    let camera = studio.camera(view_down(vec3(8.0, 26.0, 8.0)));
    studio.insert(camera, (OrderIndependentTransparencySettings::default(), features));
    let picture = studio.picture(camera, what);
    picture.assert_hue(vec3(10.5, 16.0, 8.5), Hue::Red, "terrain");
    picture.assert_hue(vec3(6.5, 17.0, 8.5), Hue::Green, "a VoxelLit mesh");
}

#[test]
fn order_independent_transparency_leaves_a_storage_buffer_free() {
    let Some(mut studio) = Studio::open(Setup { gpu: webgpu, plugins: take_a_storage_buffer, ..default() }) else {
        return;
    };
    assert_draws(&mut studio, "the eighth storage buffer", ());
}

#[test]
fn maps_wind_water_and_variation_leave_it_free_too() {
    let plugins = |app: &mut App| {
        take_a_storage_buffer(app);
        app.add_plugins((VoxelWindPlugin::default(), VoxelWaterPlugin::default(), VoxelVariationPlugin::default()));
    };
    let Some(mut studio) = Studio::open(Setup { gpu: webgpu, plugins, ..default() }) else { return };
    studio.define(r#"(textures: {"red": (normal: "bricks_normal", roughness: 0.8, metallic: 0, varies: true)})"#);
    studio.place((8, 16, 6), "fern");
    studio.place((8, 16, 10), "water");
    assert_draws(&mut studio, "the whole look within the limits of WebGPU", ());
}

#[test]
fn an_atmosphere_fits_beside_order_independent_transparency() {
    let Some(mut studio) = Studio::open(Setup { gpu: webgpu, ..default() }) else { return };
    if studio.world().resource::<RenderAdapterInfo>().driver_info.starts_with("Mesa 22.") {
        _ = writeln!(io::stderr(), "skipped the atmosphere: it crashes Mesa 22, with or without terrain");
        return;
    }
    let medium = studio.add(ScatteringMedium::earth(16, 16));
    studio.spawn(Atmosphere::earth(medium));
    assert_draws(&mut studio, "an atmosphere within the limits of WebGPU", AtmosphereSettings::default());
}
