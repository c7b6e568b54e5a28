//! Any number of cameras, render layers, and pipelined rendering.

use super::{
    capture::view_down,
    picture::Hue,
    props::columns,
    studio::{Setup, Studio},
};
use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    prelude::*,
    render::pipelined_rendering::RenderAppChannels,
};
use bevy_strata::prelude::*;

const HOME: Vec3 = Vec3::new(8.0, 24.0, 8.0);
const ABROAD: Vec3 = Vec3::new(5000.0, 24.0, 8.0);

/// Flat ground that is red at home and green abroad.
fn two_lands() -> WorldSource {
    columns(|column| {
        let block = column.context().registry().get(if column.pos().x < 100 { "red" } else { "green" })?;
        column.fill_layers(0..16, block);
        Ok(())
    })
}

#[test]
fn cameras_come_and_go_and_keep_to_their_layers() {
    let Some(mut studio) = Studio::open(Setup { source: two_lands(), ..default() }) else { return };
    let loader = studio.first_loader;
    studio.release(loader);
    let [home, abroad] = [HOME, ABROAD].map(|eye| {
        let camera = studio.camera(view_down(eye));
        studio.insert(camera, ChunkLoader::default());
        camera
    });
    assert!(studio.picture(home, "first loader").is_all(Hue::Red), "the first loader has no terrain");
    assert!(studio.picture(abroad, "second loader").is_all(Hue::Green), "the distant loader has no terrain");

    let target = studio.world().get::<RenderTarget>(home).unwrap().clone();
    let overlay = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    let ui = studio.spawn((Camera2d, overlay, target, Msaa::Off));
    let panel = Node { width: px(16), height: px(16), ..default() };
    studio.spawn((panel, BackgroundColor(Color::srgb(0.0, 0.0, 1.0)), UiTargetCamera(ui)));
    let picture = studio.picture(home, "with a UI camera");
    assert_eq!((picture.pixel(8, 8).hue(), picture.center().hue()), (Hue::Blue, Hue::Red), "UI over terrain");

    studio.loader(HOME, 32);
    studio.release(home);
    studio.release(abroad);
    studio.release(ui);
    let [plain, layered] = [0, 1].map(|_| studio.camera(view_down(HOME)));
    studio.insert(layered, RenderLayers::layer(1));
    assert!(studio.picture(plain, "late camera").is_all(Hue::Red), "a camera spawned later sees no terrain");
    assert!(studio.picture(layered, "other layer").is_all(Hue::Sky), "terrain shows on a layer that it is not on");

    let world = studio.world_entity();
    studio.insert(world, RenderLayers::layer(1));
    assert!(studio.picture(layered, "new layer").is_all(Hue::Red), "terrain does not follow its world's layers");
    assert!(studio.picture(plain, "old layer").is_all(Hue::Sky), "terrain stays on its old layer");
    studio.insert(world, Visibility::Hidden);
    assert!(studio.picture(layered, "hidden world").is_all(Hue::Sky), "a hidden world is drawn");
}

#[test]
fn pipelined_rendering_shows_each_frames_edit() {
    let Some(mut studio) = Studio::open(Setup { source: two_lands(), pipelined: true, ..default() }) else { return };
    assert!(studio.world().contains_resource::<RenderAppChannels>(), "rendering is not pipelined");
    let camera = studio.camera(view_down(HOME));
    assert!(studio.picture(camera, "pipelined").is_all(Hue::Red), "the ground is not drawn");

    let colors = [("green", Hue::Green), ("blue", Hue::Blue), ("air", Hue::Red)];
    let frames = studio.film(camera, 12, |studio, frame| studio.build((7, 16, 7), (8, 16, 8), colors[frame % 3].0));
    for (frame, picture) in frames.iter().enumerate() {
        assert_eq!(picture.center().hue(), colors[frame % 3].1, "frame {frame} does not show its own edit");
        assert_eq!(picture.count(Hue::Sky), 0, "frame {frame} has a hole");
    }
}
