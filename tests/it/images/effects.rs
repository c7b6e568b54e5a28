//! Terrain under Bevy's camera features.

use super::{
    capture::view,
    picture::{Hue, Picture, Pixel},
    props::add_shader,
    studio::{Setup, Studio},
};
use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    asset::uuid_handle,
    camera::Hdr,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass},
    material::OpaqueRendererMethod,
    pbr::ScreenSpaceAmbientOcclusion,
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};

const EYE: Vec3 = Vec3::new(8.5, 24.0, 15.0);
const FLOOR: Vec3 = Vec3::new(6.0, 16.0, 8.5);
const WALL: Vec3 = Vec3::new(6.5, 17.0, 4.0);
const GRILLE: Vec3 = Vec3::new(8.25, 19.0, 8.5);
const HOLE: Vec3 = Vec3::new(8.75, 19.0, 8.5);

/// A red floor and wall against the sky, with a grille floating over them.
fn build_yard(studio: &mut Studio) {
    studio.build((5, 15, 3), (11, 15, 11), "red");
    studio.build((5, 16, 3), (11, 17, 3), "red");
    studio.place((8, 18, 8), "grille");
}

fn camera_with(studio: &mut Studio, features: impl Bundle) -> Entity {
    let camera = studio.camera(view(EYE, vec3(8.5, 18.0, 8.0)));
    studio.insert(camera, features);
    camera
}

/// Takes a picture with a new camera, and checks that it shows the yard.
fn yard_with(studio: &mut Studio, name: &str, features: impl Bundle) -> Picture {
    let camera = camera_with(studio, features);
    let picture = studio.picture(camera, name);
    studio.release(camera);
    assert_shows_yard(&picture, name);
    picture
}

fn assert_shows_yard(picture: &Picture, name: &str) {
    for (what, point, hue) in
        [("floor", FLOOR, Hue::Red), ("wall", WALL, Hue::Red), ("grille", GRILLE, Hue::Green), ("hole", HOLE, Hue::Red)]
    {
        picture.assert_hue(point, hue, &format!("the {what} with {name}"));
    }
}

/// Pixels that are part red terrain and part sky.
fn blended(picture: &Picture) -> usize {
    picture.pixels().filter(|&Pixel([red, _, blue])| red > 60 && blue > 60).count()
}

#[test]
fn antialiasing_bloom_and_fog_apply_to_terrain() {
    let Some(mut studio) = Studio::empty() else { return };
    build_yard(&mut studio);
    let plain = yard_with(&mut studio, "no effect", ());
    assert_eq!(blended(&plain), 0, "edges are blended without antialiasing");
    assert!(blended(&yard_with(&mut studio, "MSAA", Msaa::Sample4)) > 30, "MSAA leaves the edges hard");

    let falloff = FogFalloff::Linear { start: 9.0, end: 9.5 };
    let camera = camera_with(&mut studio, DistanceFog { color: Color::srgb(0.0, 0.0, 1.0), falloff, ..default() });
    let foggy = studio.picture(camera, "fog");
    foggy.assert_hue(GRILLE, Hue::Green, "terrain in front of the fog");
    foggy.assert_hue(WALL, Hue::Blue, "terrain deep in the fog");
    studio.release(camera);

    let camera = camera_with(&mut studio, TemporalAntiAliasing::default());
    let smoothed = studio.wait_for(camera, "edges smoothed by TAA", |frames| blended(&frames[2]) > 30);
    assert_shows_yard(&smoothed, "TAA");
    let panned = studio.film(camera, 8, |studio, frame| studio.teleport(camera, EYE + Vec3::X * 0.1 * frame as f32));
    assert_shows_yard(&panned[7], "TAA and a moving camera");
    studio.release(camera);

    let hdr = yard_with(&mut studio, "HDR", Hdr);
    assert_eq!(hdr.differences(&plain, 6), 0, "HDR changes the colours");
    // Only light above 1 is strong enough to glow this far.
    studio.lighting().sky_brightness = 8000.0;
    let camera = camera_with(&mut studio, (Hdr, Bloom { max_mip_dimension: 64, ..Bloom::NATURAL }));
    let glow = studio.picture(camera, "bloom").at(vec3(4.5, 16.0, 8.0));
    assert!(glow.0[0] > 90 && glow.0[2] > 90, "bright terrain does not glow into the sky beside it: {glow:?}");
}

const READOUT_SHADER: Handle<Shader> = uuid_handle!("3c5d0a84-6f1e-4b57-9a42-d07e51c8b9f3");
const READOUT_WGSL: &str = "
#import bevy_pbr::{forward_io::VertexOutput, prepass_utils, view_transformations::depth_ndc_to_view_z}

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    let depth = -depth_ndc_to_view_z(max(prepass_utils::prepass_depth(in.position, 0u), 1e-6));
    let normal = prepass_utils::prepass_normal(in.position, 0u);
    let motion = prepass_utils::prepass_motion_vector(in.position, 0u);
    return saturate(vec4(depth / 16.0, normal.y, length(motion) * 10.0, 1.0));
}
";

/// Shows the prepasses: depth in red, the normal's y in green, and motion in blue.
#[derive(Asset, TypePath, AsBindGroup, Clone)]
struct Readout {}

impl Material for Readout {
    fn fragment_shader() -> ShaderRef {
        READOUT_SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Blend
    }
}

fn add_readout(app: &mut App) {
    app.add_plugins(MaterialPlugin::<Readout>::default());
    add_shader(app, &READOUT_SHADER, "readout.wgsl", READOUT_WGSL);
}

#[test]
fn prepasses_ssao_and_deferred_cameras_see_terrain() {
    let mut setup = Setup { plugins: add_readout, ..default() };
    // The terrain's own occlusion, or the bounces off a bright colour, would mask SSAO.
    setup.settings.ambient_occlusion = false;
    let Some(mut studio) = Studio::open(setup) else { return };
    studio.define(r##"(blocks: [(name: "red", color: "#900000")])"##);
    build_yard(&mut studio);
    prepasses_hold_depth_normals_and_motion(&mut studio);

    studio.insert_resource(GlobalAmbientLight { brightness: 200.0, ..default() });
    let plain = yard_with(&mut studio, "ambient light", ());
    let prepassed = yard_with(&mut studio, "prepasses", (DepthPrepass, NormalPrepass, MotionVectorPrepass));
    assert_eq!(prepassed.differences(&plain, 2), 0, "prepasses change the picture");

    let occluded = yard_with(&mut studio, "SSAO", ScreenSpaceAmbientOcclusion::default());
    let kept_along = |z: f32| {
        let beside_grille = [6.0, 6.5, 7.0, 10.0, 10.5, 11.0].map(|x| vec3(x, 16.0, z));
        let light = |picture: &Picture| beside_grille.iter().map(|&point| picture.at(point).brightness()).sum::<f32>();
        light(&occluded) / light(&plain)
    };
    let (corner, open) = (kept_along(4.15), kept_along(10.0));
    assert!(corner < open - 0.03 && open > 0.8, "SSAO leaves {corner} of the light in a corner and {open} in the open");

    let material = StandardMaterial {
        base_color: Color::srgb(0.0, 0.0, 1.0),
        unlit: true,
        opaque_render_method: OpaqueRendererMethod::Deferred,
        ..default()
    };
    let on_floor = vec3(10.5, 16.5, 8.5);
    studio.cuboid(on_floor, Vec3::ONE, material.clone());
    studio.cuboid(EYE.lerp(FLOOR, 1.3), Vec3::ONE, material);
    let deferred = yard_with(&mut studio, "a deferred camera", (DepthPrepass, DeferredPrepass));
    deferred.assert_hue(on_floor, Hue::Blue, "a deferred mesh in front of terrain");
    let change = deferred.at(FLOOR).brightness() - plain.at(FLOOR).brightness();
    assert!(change.abs() < 0.01, "a deferred camera changes the terrain's brightness by {change}");
}

fn prepasses_hold_depth_normals_and_motion(studio: &mut Studio) {
    let camera = camera_with(studio, (DepthPrepass, NormalPrepass, MotionVectorPrepass));
    let (screen, readout) = (studio.add(Mesh::from(Rectangle::new(4.0, 4.0))), studio.add(Readout {}));
    studio.spawn((Mesh3d(screen), MeshMaterial3d(readout), Transform::from_xyz(0.0, 0.0, -1.0), ChildOf(camera)));
    let forward = studio.world().get::<Transform>(camera).unwrap().forward();

    let still = studio.picture(camera, "prepass readout");
    let through_hole = EYE.lerp(HOLE, (EYE.y - FLOOR.y) / (EYE.y - HOLE.y));
    for (what, point, upward) in [
        ("floor", FLOOR, 1.0),
        ("wall", WALL, 0.0),
        ("grille", GRILLE, 1.0),
        ("floor behind the hole", through_hole, 1.0),
    ] {
        let (read, depth) = (still.at(point).linear(), forward.dot(point - EYE));
        assert!((read.x * 16.0 - depth).abs() < 0.4, "the {what} is at depth {}, not {depth}", read.x * 16.0);
        assert!((read.y - upward).abs() < 0.05, "the normal of the {what} has y = {}", read.y);
        assert!(read.z < 0.01, "the {what} moves under a still camera");
    }

    studio.teleport(camera, EYE + Vec3::X * 0.5);
    let moved = studio.frame(camera, "prepass readout in motion");
    for point in [FLOOR, WALL] {
        // The step, as a share of the width of the view at that depth.
        let expected = 0.5 / (forward.dot(point - EYE) * 2.0 * std::f32::consts::FRAC_PI_8.tan() * 4.0 / 3.0);
        let motion = moved.at(point).linear().z / 10.0;
        assert!((motion / expected - 1.0).abs() < 0.15, "the motion at {point} is {motion}, not {expected}");
    }
    studio.release(camera);
}
