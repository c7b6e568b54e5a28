//! Textures from code and from other asset sources, and more of them than a GPU has layers.

use super::{
    capture::{parallel_lens, view_down},
    picture::Hue,
    props::{PLAIN_COLORS, QUARTERS, image, quarter_at},
    studio::{Setup, Studio, webgpu},
};
use bevy::{asset::io::embedded::EmbeddedAssetRegistry, prelude::*, render::renderer::RenderDevice};
use bevy_strata::{
    block::BlockSet,
    prelude::*,
    render::{TextureSet, VoxelTextures},
};
use std::{fs, path::Path, time::Duration};

fn plain(hue: Hue) -> Image {
    image((16, 16), |_, _| hue.texel())
}

fn supply(studio: &mut Studio, name: &str, texture: TextureSet) {
    studio.world_mut().resource_mut::<VoxelTextures>().insert(name, texture);
}

/// Sets out the blocks along x, under a new camera. Returns that, and the middle of each one's top.
fn line_up<const N: usize>(studio: &mut Studio, blocks: [&str; N]) -> (Entity, [Vec3; N]) {
    for (x, block) in (6..).zip(blocks) {
        studio.place((x, 20, 8), block);
    }
    let camera = studio.camera(view_down(vec3(8.0, 27.0, 8.5)));
    (camera, std::array::from_fn(|index| vec3(6.5 + index as f32, 21.0, 8.5)))
}

#[test]
fn code_supplies_images_assets_frames_and_maps() {
    let Some(mut studio) = Studio::empty() else { return };
    let asset = studio.add(plain(Hue::Green));
    let blinking = TextureSet::new(vec![plain(Hue::Red), plain(Hue::Yellow)]);
    supply(&mut studio, "from_asset", TextureSet::new(asset.clone()));
    supply(&mut studio, "from_frames", blinking.with_frame_duration(Duration::from_secs(2)));
    supply(&mut studio, "with_map", TextureSet::new("red").with_emission(plain(Hue::Blue)));
    supply(&mut studio, "white", TextureSet::new(plain(Hue::Blue)));
    studio.define(r#"(blocks: [(name: "from_asset"), (name: "from_frames"), (name: "with_map")])"#);
    let (camera, tops) = line_up(&mut studio, ["from_asset", "from_frames", "with_map", "white"]);

    studio.pass_time(1.95);
    let picture = studio.picture(camera, "supplied textures");
    assert_eq!(tops.map(|top| picture.at(top).hue()), [Hue::Green, Hue::Red, Hue::Magenta, Hue::Blue]);

    studio.pass_time(0.1);
    studio.world_mut().resource_mut::<Assets<Image>>().insert(&asset, plain(Hue::Blue)).unwrap();
    assert!(studio.world_mut().resource_mut::<VoxelTextures>().remove("white").is_some());
    let changed = [Hue::Blue, Hue::Yellow, Hue::Magenta, Hue::White];
    studio.picture_showing(camera, "changed textures", |picture| tops.map(|top| picture.at(top).hue()) == changed);
}

#[test]
fn a_name_may_have_a_namespace_or_an_asset_source() {
    let Some(mut studio) = Studio::empty() else { return };
    let folder = studio.assets.path().join("textures");
    fs::create_dir(folder.join("gems")).unwrap();
    studio.paint("gems/ruby", (16, 16), |_, _| Hue::Red.texel());
    let (green, jade) = (fs::read(folder.join("green.png")).unwrap(), Path::new("gems/jade.png"));
    studio.world().resource::<EmbeddedAssetRegistry>().insert_asset(jade.to_owned(), jade, green);
    // Where a file may have a colon in its name, that one is found too.
    studio.paint(if cfg!(windows) { "gems/topaz" } else { "gems:topaz" }, (16, 16), |_, _| Hue::Yellow.texel());
    studio.define(
        r#"(blocks: [(name: "gems:ruby"), (name: "jade", texture: "embedded://gems/jade"), (name: "gems:topaz")])"#,
    );
    let (camera, tops) = line_up(&mut studio, ["gems:ruby", "jade", "gems:topaz"]);
    let picture = studio.picture(camera, "textures by name");
    assert_eq!(tops.map(|top| picture.at(top).hue()), [Hue::Red, Hue::Green, Hue::Yellow]);
}

#[test]
fn thousands_of_frames_fit_in_256_layers() {
    /// They cover the loaded land, with two frames each.
    const TILES: i32 = 48 * 48;
    let Some(mut studio) = Studio::open(Setup { gpu: webgpu, ..default() }) else { return };
    assert_eq!(studio.world().resource::<RenderDevice>().limits().max_texture_array_layers, 256);
    let name_of = |tile: i32| format!("tile{tile}");
    let place_of = |tile: i32| BlockPos::new(tile % 48 - 16, 20, tile / 48 - 16);
    let mut rng = fastrand::Rng::with_seed(9);
    let hues: Vec<[Hue; 2]> = (0..TILES).map(|_| [0; 2].map(|_| PLAIN_COLORS[rng.usize(..5)].1)).collect();
    for (tile, frames) in (0..TILES).zip(&hues) {
        let texture = TextureSet::new(Vec::from(frames.map(plain))).with_frame_duration(Duration::from_secs(1));
        supply(&mut studio, &name_of(tile), texture);
    }
    let blocks: BlockSet = (0..TILES).map(|tile| BlockDefinition::new(name_of(tile))).collect();
    studio.world().resource::<BlockRegistry>().define(blocks).unwrap();
    let placed: Vec<_> = (0..TILES).map(|tile| (place_of(tile), studio.block(&name_of(tile)))).collect();
    studio.edit(|mut voxels| placed.iter().for_each(|&(pos, block)| _ = voxels.set(pos, block).unwrap()));

    // At two pixels a block the smallest mipmaps are read, into which a neighbouring cell would bleed most.
    let camera = studio.camera(view_down(vec3(8.0, 40.0, 8.0)));
    studio.insert(camera, parallel_lens(48.0));
    for frame in 0..2 {
        studio.pass_time(0.75);
        let picture = studio.picture(camera, &format!("frame {frame} of thousands"));
        for (tile, frames) in (0..TILES).zip(&hues) {
            let seen = picture.at(place_of(tile).center() + vec3(0.25, 0.5, 0.25)).0;
            let is_pure = seen.into_iter().zip(frames[frame].texel()).all(|(seen, own)| match own {
                0 => seen < 8,
                _ => seen > 150,
            });
            assert!(is_pure, "frame {frame} of tile {tile} is {seen:?}, and not {:?}", frames[frame]);
        }
    }
    a_wider_texture_repeats_upright_with_its_map(&mut studio, camera);
}

fn a_wider_texture_repeats_upright_with_its_map(studio: &mut Studio, camera: Entity) {
    let glow = image((64, 64), |x, y| QUARTERS[(y / 32 * 2 + x / 32) as usize].texel());
    supply(studio, "wide", TextureSet::new(plain(Hue::Black)).with_emission(glow));
    studio.define(r#"(blocks: [(name: "wide")])"#);
    studio.build((6, 21, 6), (9, 21, 9), "wide");
    studio.insert(camera, parallel_lens(4.5));
    let picture = studio.picture(camera, "a wide texture among thousands");
    for index in 0..16 * 16 {
        let at = 6.125 + vec2((index % 16) as f32, (index / 16) as f32) / 4.0;
        picture.assert_hue(vec3(at.x, 22.0, at.y), quarter_at(at), "a packed texture that repeats");
    }
}
