//! Textures: their way up, size, number, animation, tint and reloading, and how they hold up at a distance.

use super::{
    capture::{lens, view, view_down},
    picture::{Hue, Picture, Pixel},
    props::{HOLE, PLAIN_COLORS, columns},
    studio::{Setup, Studio},
};
use crate::support::logged;
use bevy::prelude::*;
use bevy_strata::prelude::*;
use std::time::Duration;

#[test]
fn textures_are_upright_at_any_size_and_number() {
    let Some(mut studio) = Studio::empty() else { return };
    let middle = Vec3::new(8.5, 20.5, 8.5);
    let camera = studio.camera(default());

    let quarters = [Hue::Red, Hue::Green, Hue::Blue, Hue::Yellow];
    studio.paint("quarters", (16, 16), |x, y| quarters[(y / 8 * 2 + x / 8) as usize].texel());
    studio.define(r#"(blocks: [(name: "quarters")])"#);
    studio.place((8, 20, 8), "quarters");
    for face in Face::ALL {
        let normal = face.normal().as_vec3();
        let eye = view(middle + normal * 2.5, middle);
        studio.insert(camera, eye);
        let picture = studio.picture(camera, &format!("upright {face:?}"));
        for (hue, (right, up)) in quarters.into_iter().zip([(-0.25, 0.25), (0.25, 0.25), (-0.25, -0.25), (0.25, -0.25)])
        {
            let point = middle + normal * 0.5 + eye.right() * right + eye.up() * up;
            picture.assert_hue(point, hue, &format!("face {face} is turned or mirrored"));
        }
    }

    let stripe = |x: u32| [Hue::Red, Hue::Blue][x as usize % 2];
    studio.paint("stripes", (32, 32), |x, _| stripe(x).texel());
    studio.define(r#"(blocks: [(name: "stripes")])"#);
    studio.place((8, 20, 8), "stripes");
    studio.insert(camera, view(middle + Vec3::Z * 1.6, middle));
    let picture = studio.picture(camera, "32 stripes");
    for x in 0..32 {
        picture.assert_hue(vec3(8.0 + (x as f32 + 0.5) / 32.0, 20.5, 9.0), stripe(x), "a 32-pixel texture lost detail");
    }

    // Five colours in turn: an index that wrapped or stuck at 256 would show the wrong one.
    let tiles = || (0..300).map(|index| (format!("tile{index}"), PLAIN_COLORS[index as usize % 5].1, index));
    let cell = |index: i32| (index % 20, 40, index / 20);
    tiles().for_each(|(name, hue, _)| studio.paint(&name, (16, 16), |_, _| hue.texel()));
    let blocks: Vec<_> = tiles().map(|(name, ..)| format!("(name: {name:?})")).collect();
    studio.define(&format!("(blocks: [{}])", blocks.join(",")));
    tiles().for_each(|(name, _, index)| studio.place(cell(index), &name));
    studio.insert(camera, view_down(vec3(10.0, 61.0, 7.5)));
    let picture = studio.picture(camera, "300 textures");
    for (name, hue, index) in tiles() {
        picture.assert_hue(BlockPos::from(cell(index)).center() + Vec3::Y * 0.5, hue, &name);
    }
}

#[test]
fn textures_animate_take_biome_colours_reload_and_fall_back_loudly() {
    let source = columns(|column| {
        let registry = column.context().registry();
        let (west, east) = (registry.biome("ruby")?, registry.biome("sapphire")?);
        column.fill_biomes(|pos| if pos.x < 8 { west } else { east });
        Ok(())
    });
    let Some(mut studio) = Studio::open(Setup { source, ..default() }) else { return };
    let frames = [Hue::Red, Hue::Green, Hue::Blue];
    studio.paint("signal", (16, 48), |_, y| frames[y as usize / 16].texel());
    studio.paint("lawn", (16, 16), |_, _| [220, 220, 220, 255]);
    studio.paint("misshapen", (16, 24), |_, _| Hue::Green.texel());
    studio.define(
        r##"(
            textures: {"signal": (frame_seconds: 1.0), "lawn": (tint: Grass)},
            biomes: {"ruby": (grass: "#ff0000"), "sapphire": (grass: "#0000ff")},
            blocks: [
                (name: "signal"), (name: "lawn"),
                (name: "lost_relic", texture: "never_painted"), (name: "bent_relic", texture: "misshapen"),
            ],
        )"##,
    );
    studio.build((0, 15, 4), (15, 15, 5), "lawn");
    studio.build((0, 15, 7), (15, 15, 8), "white");
    studio.build((0, 15, 10), (15, 15, 11), "signal");
    let camera = studio.camera(view_down(vec3(8.0, 31.0, 8.0)));
    let (white, signal) = (vec3(2.0, 16.0, 8.0), vec3(2.0, 16.0, 11.0));

    let picture = studio.picture(camera, "biome colours");
    picture.assert_hue(vec3(1.0, 16.0, 5.0), Hue::Red, "the western biome's grass");
    picture.assert_hue(vec3(15.0, 16.0, 5.0), Hue::Blue, "the eastern biome's grass");
    picture.assert_hue(white, Hue::White, "a texture without a tint");

    for (second, hue) in frames.into_iter().cycle().take(4).enumerate() {
        let step = Duration::from_millis(if second == 0 { 50 } else { 1000 });
        studio.world_mut().resource_mut::<Time<Virtual>>().advance_by(step);
        studio.frame(camera, &format!("animation {second}")).assert_hue(signal, hue, &format!("second {second}"));
    }

    studio.paint("white", (16, 16), |_, _| Hue::Yellow.texel());
    studio.world().resource::<AssetServer>().reload("textures/white.png");
    studio.picture_showing(camera, "the reloaded texture", |picture| picture.at(white).hue() == Hue::Yellow);
    studio.define(r#"(blocks: [(name: "white", texture: "green")])"#);
    studio.picture_showing(camera, "the redefined block", |picture| picture.at(white).hue() == Hue::Green);

    studio.insert(camera, view_down(vec3(8.5, 22.0, 8.5)));
    for (block, file) in [("lost_relic", "never_painted.png"), ("bent_relic", "misshapen.png")] {
        studio.build((7, 20, 7), (9, 20, 9), block);
        let picture = studio.picture(camera, block);
        let (magenta, black) = (picture.count(Hue::Magenta), picture.count(Hue::Black));
        assert!(
            magenta > 3000 && black > 3000,
            "{block} is no placeholder: {magenta} magenta and {black} black pixels"
        );
        let messages = logged(file);
        assert!(messages.iter().any(|message| message.contains(block)), "{block} and {file} are not in {messages:?}");
    }
}

#[test]
fn distant_and_slanted_ground_has_no_bleeding_sparkles_or_thin_leaves() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = studio.camera(default());
    leaves_keep_their_cover(&mut studio, camera);
    merged_quads_leave_no_gaps(&mut studio, camera);
    red_floor_stays_pure(&mut studio, camera);
}

fn leaves_keep_their_cover(studio: &mut Studio, camera: Entity) {
    const DISTANCE: f32 = 400.0;
    // Under half solid, so that plainly averaged mipmaps would make it vanish.
    let mut rng = fastrand::Rng::with_seed(1);
    studio.paint("sparse", (16, 16), |_, _| if rng.f32() < 0.4 { Hue::Green.texel() } else { HOLE });
    studio.define(r#"(blocks: [(name: "sparse", layer: Cutout)])"#);
    let middle = vec3(8.0, 40.0, 9.0);
    studio.insert(camera, view(middle + Vec3::Z * DISTANCE, middle));
    for (block, pixels_per_block) in [("sparse", 4.0), ("leaves", 1.0)] {
        studio.build((0, 32, 8), (15, 47, 8), block);
        let [near, far] = [16.0, pixels_per_block].map(|scale: f32| {
            studio.insert(camera, lens(96.0 / scale / DISTANCE));
            let picture = studio.picture(camera, &format!("{block} at {scale} pixels a block"));
            let offset = |index: i32| (vec3((index % 64) as f32, (index / 64) as f32, 31.5) - 31.5) / 16.0;
            (0..4096).filter(|&index| picture.at(middle + offset(index)) != Pixel::SKY).count()
        });
        assert!((1000..4096).contains(&near), "near {block} should be part leaf, part hole: {near} of 4096");
        assert!(far * 4 >= near * 3, "{block} thins out from {near} to {far} of 4096");
    }
    studio.build((0, 32, 8), (15, 47, 8), "air");
    studio.insert(camera, Projection::default());
}

fn merged_quads_leave_no_gaps(studio: &mut Studio, camera: Entity) {
    let mut rng = fastrand::Rng::with_seed(2);
    studio.build((-16, 15, -16), (31, 15, 31), "red");
    for _ in 0..200 {
        studio.place((rng.i32(-16..32), 15, rng.i32(-16..32)), "yellow");
    }
    studio.insert(camera, view_down(vec3(8.0, 26.0, 8.0)));
    assert!(studio.picture(camera, "patchwork").count(Hue::Yellow) > 0, "the patchwork is not drawn");
    let frames = studio.film(camera, 40, |studio, _| {
        let eye = vec3(7.0, 25.0, 7.0) + vec3(rng.f32(), rng.f32(), rng.f32());
        let ahead = Vec2::from_angle(rng.f32() * std::f32::consts::TAU) * 7.0;
        studio.insert(camera, view(eye, eye + vec3(ahead.x, -10.0, ahead.y)));
    });
    let sparkles: Vec<_> = frames.iter().map(|frame| frame.count(Hue::Sky)).collect();
    assert!(sparkles.iter().all(|&count| count == 0), "sky shows between quads, by frame: {sparkles:?}");
}

fn red_floor_stays_pure(studio: &mut Studio, camera: Entity) {
    studio.build((-16, 15, -16), (31, 15, 31), "red");
    studio.build((0, 14, 0), (15, 14, 15), "green");
    studio.insert(camera, Msaa::Sample4);
    let impure = |picture: &Picture| {
        let floor = BlockBox::new((-6, 15, -6), (21, 15, 21)).iter();
        floor.map(|pos| picture.at(pos.center() + Vec3::Y * 0.5)).find(|&Pixel([r, g, b])| r < 100 || g > 24 || b > 24)
    };
    for eye in [vec3(30.0, 30.0, 60.0), vec3(60.0, 90.0, 130.0)] {
        studio.insert(camera, view(eye, vec3(8.0, 16.0, 8.0)));
        let picture = studio.picture(camera, &format!("red floor from {}", eye.z));
        assert_eq!(impure(&picture), None, "green or sky bleeds into the floor, seen from {eye}");
    }
}
