//! A game's own shaders on terrain, including the one that the `custom_shader` example ships.

use super::{
    capture::view_down,
    picture::{Hue, Pixel},
    props::{add_shader, sun},
    studio::{Setup, Studio},
};
use bevy::{
    asset::uuid_handle, core_pipeline::prepass::DepthPrepass, pbr::MaterialExtension, prelude::*,
    render::render_resource::AsBindGroup, shader::ShaderRef,
};
use bevy_strata::{
    block::Layer,
    render::{VoxelMaterialExtension, VoxelMaterialPlugin},
};
use std::time::Duration;

const WIND_SHADER: Handle<Shader> = uuid_handle!("8e2f6b19-47ac-4d03-b5e8-1a9c70d4f362");
const DYE_SHADER: Handle<Shader> = uuid_handle!("b71d94c0-2e35-4a6f-8c17-5f03e9a2d84b");
const DYE_WGSL: &str = "
#import bevy_strata::terrain
#import bevy_strata::terrain::Varyings

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> dye: vec4<f32>;

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    var surface = terrain::sample_surface(in);
    surface.color *= dye;
    return terrain::shade_surface(in, surface);
}
";

const UNLIT_SHADER: Handle<Shader> = uuid_handle!("3c5a1e72-90bd-4f18-a6e4-d27b08c9f531");
/// Names the bindings and helpers that the module had in release 0.1, beside its documented steps.
const UNLIT_WGSL: &str = "
#import bevy_strata::terrain::{Varyings, blend_corners, is_orthographic, texture_sampler, textures, voxel_lighting}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let texel = textureSample(textures, texture_sampler, in.uv, in.ids.x);
    let is_lit = voxel_lighting.sky.x > 0.0 && blend_corners(0xffffffffu, in.within_quad) > 0.5 && !is_orthographic();
    return vec4(texel.rgb * in.paint.rgb * f32(is_lit), 1.0);
}
";

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Unlit {}

impl MaterialExtension for Unlit {
    fn fragment_shader() -> ShaderRef {
        UNLIT_SHADER.into()
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Dye {
    #[uniform(100)]
    color: LinearRgba,
}

impl MaterialExtension for Dye {
    fn fragment_shader() -> ShaderRef {
        DYE_SHADER.into()
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Wind {
    #[uniform(100)]
    sway: Vec4,
}

impl MaterialExtension for Wind {
    fn vertex_shader() -> ShaderRef {
        WIND_SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        WIND_SHADER.into()
    }

    fn fragment_shader() -> ShaderRef {
        WIND_SHADER.into()
    }
}

fn extend_terrain(app: &mut App) {
    app.add_plugins((
        VoxelMaterialPlugin::new(Dye { color: LinearRgba::RED }).for_layers([Layer::Opaque]),
        VoxelMaterialPlugin::new(Wind { sway: Vec4::X }).for_layers([Layer::Cutout, Layer::Translucent]),
    ));
    add_shader(app, &DYE_SHADER, "dye.wgsl", DYE_WGSL);
    add_shader(app, &WIND_SHADER, "wind.wgsl", include_str!("../../../assets/shaders/wind.wgsl"));
}

#[test]
fn extensions_recolour_and_move_their_own_layers() {
    let Some(mut studio) = Studio::open(Setup { plugins: extend_terrain, ..default() }) else { return };
    studio.build((0, 15, 0), (15, 15, 15), "white");
    studio.build((5, 17, 7), (6, 17, 8), "leaves");
    studio.place((8, 16, 10), "grille");
    studio.place((11, 16, 8), "water");
    studio.spawn(sun(Vec3::NEG_Y, true));
    let camera = studio.camera(view_down(vec3(8.0, 26.0, 8.0)));
    studio.insert(camera, DepthPrepass);
    let (floor, grille, water) = (vec3(8.0, 16.0, 5.0), vec3(8.25, 17.0, 10.5), vec3(11.5, 17.0, 8.5));

    let calm = studio.picture(camera, "custom materials");
    calm.assert_hue(floor, Hue::Red, "the dyed layer");
    calm.assert_hue(grille, Hue::Green, "a layer with another extension");
    assert!(calm.at(water).0[2] > 60, "extended water is not drawn: {:?}", calm.at(water));

    studio.world_mut().resource_mut::<Time<Virtual>>().advance_by(Duration::from_secs(1));
    let blown = studio.picture(camera, "custom materials a second later");
    let by_leaves = |index: i32| vec3(4.5 + (index % 24) as f32 / 8.0, 18.0, 7.0 + (index / 24) as f32 / 8.0);
    let moved = (0..24 * 16).map(by_leaves).filter(|&point| blown.at(point).hue() != calm.at(point).hue()).count();
    assert!(moved > 20, "the leaves do not wave: {moved} samples changed");
    assert_eq!(blown.at(floor), calm.at(floor), "the wind moves the ground");
    // Where a prepass had left the leaves behind, nothing would be drawn at all.
    assert!(blown.pixels().all(|pixel| pixel != Pixel::SKY), "the prepass and the main pass disagree");

    studio.insert_resource(VoxelMaterialExtension(Dye { color: LinearRgba::BLUE }));
    studio.picture(camera, "changed extension").assert_hue(floor, Hue::Blue, "the dye after a change");
}

#[test]
fn a_shader_for_the_first_release_samples_the_textures_itself() {
    let plugins = |app: &mut App| {
        app.add_plugins(VoxelMaterialPlugin::new(Unlit {}).for_layers([Layer::Opaque]));
        add_shader(app, &UNLIT_SHADER, "unlit.wgsl", UNLIT_WGSL);
    };
    let Some(mut studio) = Studio::open(Setup { plugins, ..default() }) else { return };
    studio.build((0, 15, 0), (7, 15, 15), "red");
    studio.build((8, 15, 0), (15, 15, 15), "blue");
    let camera = studio.camera(view_down(vec3(8.0, 26.0, 8.0)));
    let picture = studio.picture(camera, "a shader that samples by itself");
    picture.assert_hue(vec3(6.0, 16.0, 8.0), Hue::Red, "one block");
    picture.assert_hue(vec3(10.0, 16.0, 8.0), Hue::Blue, "another");
}
