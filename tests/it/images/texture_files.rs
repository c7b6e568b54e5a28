//! Texture files that are missing, stood in for, or in an unusual format.

use super::{
    capture::view_down,
    picture::{Hue, Picture},
    studio::{Setup, Studio, webgpu},
};
use crate::support::logged;
use bevy::prelude::*;
use bevy_strata::render::VoxelTextures;
use std::fs;

const WEB_PAGE: &str = "<!DOCTYPE html>\n<html><body>My game</body></html>";
/// Its colour is [`ORANGE`], at 16 bits a channel.
const SIXTEEN_BITS: &[u8] = include_bytes!("../../data/sixteen_bits.png");
const ORANGE: [u8; 4] = [200, 100, 50, 255];

/// A camera that sees nothing but what [`look_at`] builds.
fn close_camera(studio: &mut Studio) -> Entity {
    studio.camera(view_down(vec3(8.5, 22.0, 8.5)))
}

fn look_at(studio: &mut Studio, camera: Entity, block: &str) -> Picture {
    studio.build((7, 20, 7), (9, 20, 9), block);
    let picture = studio.picture(camera, block);
    assert_eq!(picture.count(Hue::Sky), 0, "{block} is not drawn");
    picture
}

fn write_texture(studio: &Studio, file: &str, content: impl AsRef<[u8]>) {
    fs::write(studio.assets.path().join("textures").join(file), content).unwrap();
}

#[track_caller]
fn assert_logged(file: &str, cause: &str) {
    let messages = logged(file);
    let explains = |message: &String| message.contains("bevy_strata") && message.contains(cause);
    assert!(messages.iter().any(explains), "nothing says `{cause}` of {file}: {messages:#?}");
}

#[test]
fn stand_ins_for_missing_files_leave_the_built_in_textures() {
    let Some(mut studio) = Studio::empty() else { return };
    // These two are built in, and no default block uses them.
    write_texture(&studio, "hay.png", WEB_PAGE);
    write_texture(&studio, "melon.png", "Not Found");
    write_texture(&studio, "served_page.png", WEB_PAGE);
    studio.paint("served_meta", (16, 16), |_, _| Hue::Green.texel());
    write_texture(&studio, "served_meta.png.meta", WEB_PAGE);
    studio.define(r#"(blocks: [(name: "hay"), (name: "melon"), (name: "served_page"), (name: "served_meta")])"#);
    let camera = close_camera(&mut studio);

    for block in ["hay", "melon"] {
        assert_eq!(look_at(&mut studio, camera, block).count(Hue::Magenta), 0, "{block} lost its built-in texture");
    }
    assert_eq!(logged("textures/hay.png"), Vec::<String>::new(), "a file that need not exist is complained of");
    assert_logged("textures/melon.png", "holds text");
    assert!(look_at(&mut studio, camera, "served_page").count(Hue::Magenta) > 0, "a web page is no placeholder");
    assert_logged("textures/served_page.png", "web page");
    assert_logged("textures/served_meta.png", "AssetMetaCheck::Never");
}

#[test]
fn a_folder_that_bevy_forbids_is_reported() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.paint("forbidden", (16, 16), |_, _| Hue::Green.texel());
    studio.define(r#"(blocks: [(name: "forbidden")])"#);
    let folder = studio.assets.path().file_name().unwrap().to_str().unwrap().to_owned();
    studio.insert_resource(VoxelTextures::in_folder(format!("../{folder}/textures")));
    let camera = close_camera(&mut studio);
    assert!(look_at(&mut studio, camera, "forbidden").count(Hue::Magenta) > 0, "it is no placeholder");
    assert_logged("textures/forbidden.png", "outside the asset folder");
}

#[test]
fn files_that_webgpu_cannot_hold_are_drawn() {
    /// 129 frames, and taller than the 8,192 pixels that WebGPU guarantees.
    const STRIP: (u32, u32) = (64, 8256);
    let Some(mut studio) = Studio::open(Setup { gpu: webgpu, ..default() }) else { return };
    studio.paint("eight_bits", (16, 16), |_, _| ORANGE);
    write_texture(&studio, "sixteen_bits.png", SIXTEEN_BITS);
    studio.paint("long_strip", STRIP, |_, _| ORANGE);
    studio.define(r#"(blocks: [(name: "eight_bits"), (name: "sixteen_bits"), (name: "long_strip")])"#);
    let camera = close_camera(&mut studio);

    let expected = look_at(&mut studio, camera, "eight_bits");
    assert_eq!(expected.count(Hue::Magenta), 0, "the plain texture is a placeholder");
    for block in ["sixteen_bits", "long_strip"] {
        let picture = look_at(&mut studio, camera, block);
        assert_eq!(picture.differences(&expected, 1), 0, "{block} is {:?}", picture.center());
    }
}
