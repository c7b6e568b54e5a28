//! Normal, roughness, metallic and emission maps.

use super::{
    capture::{view, view_down},
    light::{DARK, sealed_room},
    picture::{Hue, Picture},
    props::sun,
    studio::Studio,
};
use crate::support::logged;
use bevy::prelude::*;
use bevy_strata::{prelude::*, render::VoxelSkyColors};

const BLOCK: (i32, i32, i32) = (8, 20, 8);
const MIDDLE: Vec3 = Vec3::new(8.5, 20.5, 8.5);
/// On its top, close to either side of the line between the halves of a texture.
const LEFT: Vec3 = Vec3::new(8.4, 21.0, 8.5);
const RIGHT: Vec3 = Vec3::new(8.6, 21.0, 8.5);
/// From the middle of a face to that of a texel halfway to its edge.
const FLANK: f32 = 4.5 / 16.0;

/// Defines white blocks with a dome on each face. Its normals lean away from the middle, by twice their distance from
/// it, so its flanks must be lit alike however the texture is turned.
fn define_domes(studio: &Studio) {
    let byte = |lean: f32| (127.5 + 127.5 * lean).round() as u8;
    studio.paint("dome", (16, 16), |_, _| Hue::White.texel());
    studio
        .paint("dome_normal", (16, 16), |x, y| [byte((x as f32 - 7.5) / 8.0), byte((7.5 - y as f32) / 8.0), 255, 255]);
    studio.define(
        r#"(
            textures: {"dome": (normal: "dome_normal")},
            blocks: [(name: "dome", properties: {"axis": ["y", "x"]}, model: "pillar")],
        )"#,
    );
}

fn put_out_the_sky(studio: &mut Studio) {
    studio.lighting().sky_brightness = 0.0;
    studio.lighting().minimum_brightness = 0.0;
}

fn paint_halves(studio: &Studio, name: &str, left: [u8; 4], right: [u8; 4]) {
    studio.paint(name, (16, 16), |x, _| if x < 8 { left } else { right });
}

fn top_of(studio: &mut Studio, camera: Entity, block: &str) -> Picture {
    studio.insert(camera, view_down(MIDDLE + Vec3::Y * 2.5));
    studio.place(BLOCK, block);
    studio.picture(camera, block)
}

#[test]
fn a_normal_map_is_lit_as_its_shape_would_be_on_every_face() {
    let Some(mut studio) = Studio::empty() else { return };
    define_domes(&studio);
    put_out_the_sky(&mut studio);
    let (camera, light) = (studio.camera(default()), studio.spawn(sun(Vec3::NEG_Y, false)));
    for state in ["dome[axis=y]", "dome[axis=x]"] {
        studio.place(BLOCK, state);
        for face in Face::ALL {
            let out = face.normal().as_vec3();
            let eye = view(MIDDLE + out * 2.5, MIDDLE);
            let (right, up) = (eye.right().as_vec3(), eye.up().as_vec3());
            let towards_sun = (out + 0.8 * right + 0.4 * up).normalize();
            studio.insert(camera, eye);
            studio.insert(light, sun(-towards_sun, false));
            let picture = studio.picture(camera, &format!("{state} from {face:?}"));

            let seen = |way: Vec3| picture.at(MIDDLE + out * 0.5 + way * FLANK).brightness();
            let lean = 2.0 * FLANK;
            let lambert = |way: Vec3| (way * lean + out * (1.0 - lean * lean).sqrt()).dot(towards_sun);
            assert!(seen(right) > 0.3, "the sunny flank of {state} has {} on {face}", seen(right));
            for way in [-right, up, -up] {
                let (share, expected) = (seen(way) / seen(right), lambert(way) / lambert(right));
                assert!((share - expected).abs() < 0.15, "{state} has {share} and not {expected} at {way} on {face}");
            }
        }
    }
}

#[test]
fn bumps_face_the_lamp_that_lights_them() {
    let Some(mut studio) = Studio::empty() else { return };
    define_domes(&studio);
    let camera = sealed_room(&mut studio);
    let middle = vec3(8.5, 12.0, 8.5);
    studio.insert(camera, view_down(middle + Vec3::Y * 2.0));
    for side in Face::SIDES {
        let lamp = BlockPos::new(8, 12, 8) + side.normal() * 4;
        studio.place(lamp, "lamp");
        let [flat, domed] = ["white", "dome"].map(|floor| {
            studio.place((8, 11, 8), floor);
            let picture = studio.picture(camera, &format!("{floor} with a lamp at {side:?}"));
            let flank = side.normal().as_vec3() * FLANK;
            picture.at(middle + flank).brightness() / picture.at(middle - flank).brightness()
        });
        assert!(flat < 1.3 && domed > 1.7, "towards {side}, a dome is {domed} times as bright and a floor {flat}");
        studio.place(lamp, "air");
    }
}

#[test]
fn smooth_texels_gleam_metal_ones_mirror_the_sky_and_mapped_ones_glow() {
    let Some(mut studio) = Studio::empty() else { return };
    let (black, white) = (Hue::Black.texel(), Hue::White.texel());
    for (name, color) in [("half_polished", black), ("half_metal", white), ("half_glowing", white)] {
        studio.paint(name, (16, 16), |_, _| color);
    }
    // Each map has the opposite in the channels that must not be read.
    paint_halves(&studio, "polish", [255, 77, 255, 255], [77, 255, 77, 255]);
    paint_halves(&studio, "plating", Hue::Blue.texel(), Hue::Yellow.texel());
    paint_halves(&studio, "runes", Hue::Blue.texel(), black);
    studio.define(
        r#"(
            textures: {
                "half_polished": (roughness: "polish"),
                "half_metal": (roughness: 0.2, metallic: "plating"),
                "half_glowing": (emission: "runes"),
            },
            blocks: [(name: "half_polished"), (name: "half_metal"), (name: "half_glowing", emission: 1)],
        )"#,
    );
    put_out_the_sky(&mut studio);
    let camera = studio.camera(default());

    let glowing = top_of(&mut studio, camera, "half_glowing");
    glowing.assert_hue(LEFT, Hue::Blue, "a texel of the emission map");
    glowing.assert_hue(RIGHT, Hue::Black, "a lamp's texel that its map leaves out");

    let light = studio.spawn(sun(Vec3::NEG_Y, false));
    let polished = top_of(&mut studio, camera, "half_polished");
    let [smooth, rough] = [LEFT, RIGHT].map(|point| polished.at(point).brightness());
    assert!(smooth > 0.15 && rough < DARK, "the sun's highlight is {smooth} where smooth, and {rough} where rough");

    studio.insert(light, sun(vec3(0.0, -1.0, 1.0), false));
    studio.world_mut().resource_mut::<VoxelSkyColors>().zenith = LinearRgba::GREEN;
    let plated = top_of(&mut studio, camera, "half_metal");
    plated.assert_hue(LEFT, Hue::Green, "metal under a green sky");
    plated.assert_hue(RIGHT, Hue::White, "plastic under it");
}

#[test]
fn a_bad_map_is_named_and_costs_only_itself() {
    let Some(mut studio) = Studio::empty() else { return };
    for name in ["sound_gem", "flawed_gem"] {
        studio.paint(name, (16, 16), |_, _| Hue::Red.texel());
    }
    studio.paint("lopsided_map", (16, 24), |_, _| Hue::White.texel());
    paint_halves(&studio, "gem_glow", Hue::Blue.texel(), Hue::Black.texel());
    studio.define(
        r#"(
            textures: {
                "sound_gem": (emission: "gem_glow"),
                "flawed_gem": (normal: "absent_map", metallic: "lopsided_map", emission: "gem_glow"),
            },
            blocks: [(name: "sound_gem"), (name: "flawed_gem")],
        )"#,
    );
    let camera = studio.camera(default());
    let sound = top_of(&mut studio, camera, "sound_gem");
    sound.assert_hue(LEFT, Hue::Magenta, "red that glows blue");
    sound.assert_hue(RIGHT, Hue::Red, "red that does not glow");
    assert_eq!(top_of(&mut studio, camera, "flawed_gem").differences(&sound, 0), 0, "the bad maps cost more");
    for (file, kind) in [("textures/absent_map.png", "normal map"), ("textures/lopsided_map.png", "metallic map")] {
        let messages = logged(file);
        let ours = messages.iter().filter(|message| message.contains("`flawed_gem`") && message.contains(kind));
        assert_eq!(ours.count(), 1, "{messages:#?}");
    }

    studio.paint("absent_map", (16, 16), |_, _| [230, 128, 200, 255]);
    studio.world().resource::<AssetServer>().reload("textures/absent_map.png");
    studio.picture_showing(camera, "the mended map", |picture| picture.at(RIGHT) != sound.at(RIGHT));
}

#[test]
fn maps_leave_other_blocks_as_they_were() {
    let Some(mut studio) = Studio::empty() else { return };
    for (x, block) in (5..).zip(["grass", "stone", "leaves", "glass", "water", "lamp", "fern"]) {
        studio.build((x, 20, 6), (x, 20, 10), block);
    }
    studio.spawn(sun(vec3(0.3, -1.0, 0.2), true));
    let camera = studio.camera(view(vec3(8.5, 25.0, 14.0), MIDDLE));
    let before = studio.picture(camera, "blocks in a game without maps");
    assert!(before.count(Hue::Sky) < 10_000, "the blocks are not drawn");
    define_domes(&studio);
    assert_eq!(studio.picture(camera, "blocks in a game with maps").differences(&before, 1), 0);
}
