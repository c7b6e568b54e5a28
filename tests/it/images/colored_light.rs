//! Coloured lamps and stained glass, on terrain, on meshes and in a game's own shaders.

use super::{
    light::{DARK, sealed_room},
    picture::Hue,
    props::add_shader,
    studio::{Setup, Studio},
};
use bevy::{
    asset::uuid_handle, pbr::MaterialExtension, prelude::*, render::render_resource::AsBindGroup, shader::ShaderRef,
};
use bevy_strata::{prelude::*, render::VoxelMaterialPlugin};

const WEST_LAMP: (i32, i32, i32) = (4, 12, 7);
const EAST_LAMP: (i32, i32, i32) = (11, 12, 7);
/// On the floor, as far from one lamp as from the other.
const BETWEEN: Vec3 = Vec3::new(8.0, 12.0, 7.5);

const LEVELS_SHADER: Handle<Shader> = uuid_handle!("3c5a0e72-91d4-4b68-a7f3-6e2b8d41c905");
const LEVELS_WGSL: &str = "
#import bevy_strata::terrain
#import bevy_strata::terrain::Varyings

@group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> gain: vec4<f32>;

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    return vec4(terrain::block_light_rgb(in), 1.0) * gain;
}
";

/// Draws the levels of block light in place of the terrain.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
struct Levels {
    #[uniform(100)]
    gain: Vec4,
}

impl MaterialExtension for Levels {
    fn fragment_shader() -> ShaderRef {
        LEVELS_SHADER.into()
    }
}

#[test]
fn two_lamps_mix_between_them_on_terrain_and_on_meshes() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = sealed_room(&mut studio);
    let crate_top = vec3(8.0, 12.8, 9.0);
    let cube = studio.cuboid(crate_top - Vec3::Y * 0.4, Vec3::splat(0.8), Color::WHITE);
    studio.insert(cube, VoxelLit);
    for (west, east, hues) in [
        ("red_lamp", "green_lamp", [Hue::Red, Hue::Yellow, Hue::Green]),
        ("red_lamp", "blue_lamp", [Hue::Red, Hue::Magenta, Hue::Blue]),
        // `Sky` is cyan.
        ("green_lamp", "blue_lamp", [Hue::Green, Hue::Sky, Hue::Blue]),
    ] {
        studio.place(WEST_LAMP, west);
        studio.place(EAST_LAMP, east);
        let picture = studio.picture(camera, &format!("{west} and {east}"));
        picture.assert_hue(vec3(3.3, 12.0, 7.5), hues[0], "the floor behind the western lamp");
        picture.assert_hue(BETWEEN, hues[1], "the floor between the lamps");
        picture.assert_hue(crate_top, hues[1], "a VoxelLit mesh between the lamps");
        picture.assert_hue(vec3(12.7, 12.0, 7.5), hues[2], "the floor behind the eastern lamp");
        let missing = picture.at(BETWEEN).linear().min_element();
        assert!(missing < DARK, "{west} and {east} give {missing} of the third colour");
    }
}

#[test]
fn three_colours_at_one_distance_look_like_a_white_lamp() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = sealed_room(&mut studio);
    // Without it, the middle of a face has exactly the light of the cell above.
    studio.world_mut().resource_mut::<VoxelSettings>().smooth_lighting = false;
    let middle = vec3(8.5, 12.0, 8.5);
    studio.place((5, 12, 8), "lamp");
    let white = studio.picture(camera, "one white lamp").at(middle);
    assert!(white.linear().x > white.linear().z * 2.0, "white block light is not warm: {white:?}");
    for (pos, lamp) in [((5, 12, 8), "red_lamp"), ((11, 12, 8), "green_lamp"), ((8, 12, 5), "blue_lamp")] {
        studio.place(pos, lamp);
    }
    let picture = studio.picture(camera, "three coloured lamps");
    picture.assert_hue(vec3(3.5, 12.0, 8.5), Hue::Red, "the floor behind the red lamp");
    assert_eq!(picture.at(middle), white);
}

#[test]
fn stained_glass_colours_the_light_behind_it() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = sealed_room(&mut studio);
    studio.lighting().block_color = Color::WHITE;
    studio.place((6, 12, 7), "lamp");
    let (before, behind) = (vec3(4.5, 12.0, 7.5), vec3(10.5, 12.0, 7.5));
    for (glass, hue) in [
        ("red_stained_glass", Hue::Red),
        ("blue_stained_glass", Hue::Blue),
        ("yellow_stained_glass", Hue::Yellow),
        ("red_glass", Hue::White),
    ] {
        // Light that went over this wall would have none left.
        studio.build((8, 12, 2), (8, 19, 13), glass);
        let picture = studio.picture(camera, &format!("a lamp behind {glass}"));
        picture.assert_hue(before, Hue::White, "the floor on the lamp's side");
        picture.assert_hue(behind, hue, &format!("the floor behind {glass}"));
    }
}

#[test]
fn a_custom_shader_reads_each_level() {
    let plugins = |app: &mut App| {
        app.add_plugins(VoxelMaterialPlugin::new(Levels { gain: Vec4::ONE }));
        add_shader(app, &LEVELS_SHADER, "levels.wgsl", LEVELS_WGSL);
    };
    let Some(mut studio) = Studio::open(Setup { plugins, ..default() }) else { return };
    let camera = sealed_room(&mut studio);
    studio.place(WEST_LAMP, "red_lamp");
    studio.place(EAST_LAMP, "blue_lamp");
    let picture = studio.picture(camera, "levels of block light");
    for x in 6..10 {
        let stored = studio.read(|voxels| voxels.light((x, 12, 9))).unwrap().rgb();
        let shown = picture.at(vec3(x as f32 + 0.5, 12.0, 9.5)).linear() * 15.0;
        assert!(shown.abs_diff_eq(Vec3::from(stored.map(f32::from)), 0.75), "{shown} for {stored:?} at x = {x}");
    }
}
