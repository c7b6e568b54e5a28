//! Values that are blended across a quad.

use super::{
    capture::view,
    picture::{Hue, Pixel},
    props::{add_shader, columns},
    studio::{Setup, Studio},
};
use bevy::{
    asset::uuid_handle, camera::ScalingMode, pbr::MaterialExtension, prelude::*, render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_strata::render::VoxelMaterialPlugin;

const GAUGE_SHADER: Handle<Shader> = uuid_handle!("5a1e7c93-08d4-4f6b-a2c5-93b6e41d7f08");
const GAUGE_WGSL: &str = "
#import bevy_strata::terrain::Varyings

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    let overshoot = abs(in.tint - saturate(in.tint));
    return select(vec4(0.0, 1.0, 0.0, 1.0), vec4(1.0, 0.0, 0.0, 1.0), any(overshoot > vec3(0.002)));
}
";

/// Red where the tint is beyond any colour, and green elsewhere.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct TintGauge {}

impl MaterialExtension for TintGauge {
    fn fragment_shader() -> ShaderRef {
        GAUGE_SHADER.into()
    }
}

fn add_gauge(app: &mut App) {
    app.add_plugins(VoxelMaterialPlugin::new(TintGauge {}));
    add_shader(app, &GAUGE_SHADER, "tint_gauge.wgsl", GAUGE_WGSL);
}

#[test]
fn msaa_keeps_a_tint_between_those_of_its_biomes() {
    let source = columns(|column| {
        let registry = column.context().registry();
        let (west, east) = (registry.biome("ruby")?, registry.biome("sapphire")?);
        column.fill_biomes(|pos| if pos.x < 8 { west } else { east });
        Ok(())
    });
    let Some(mut studio) = Studio::open(Setup { source, plugins: add_gauge, ..default() }) else { return };
    studio.paint("lawn", (16, 16), |_, _| Hue::White.texel());
    studio.define(
        r##"(
            textures: {"lawn": (tint: Grass)},
            biomes: {"ruby": (grass: "#ff0000"), "sapphire": (grass: "#0000ff")},
            blocks: [(name: "lawn")],
        )"##,
    );
    studio.build((0, 15, 0), (15, 15, 15), "lawn");
    // Slanted edges cover some samples of many pixels whose centres they miss.
    let camera = studio.camera(view(vec3(30.0, 70.0, 50.0), vec3(8.0, 16.0, 8.0)));
    // Mesa's software driver corrects for perspective at a pixel's centre even so, and is then off by half a percent.
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 50.0 };
    let parallel_rays =
        Projection::from(OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() });
    studio.insert(camera, (Msaa::Sample4, parallel_rays));
    let picture = studio.picture(camera, "tint under MSAA");
    assert!(picture.count(Hue::Green) > 100, "the lawn is not drawn");
    let overshot = picture.pixels().filter(|&Pixel([red, ..])| red > 0).count();
    assert_eq!(overshot, 0, "pixels have a tint from beyond the edge of their quad");
}
