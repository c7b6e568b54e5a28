//! Icons and map colours, which are drawn without a camera.

use super::{
    picture::{Hue, Pixel},
    props::{HOLE, QUARTERS, image},
    studio::Studio,
};
use bevy::prelude::*;
use bevy_strata::{
    block::Biome,
    prelude::*,
    render::{BlockIcons, Icon, MapColors, TextureSet, VoxelTextures},
};

/// Where an icon of a cube has the middles of its top, its south side and its east side, as shares of its size.
const SIDES: [[f32; 2]; 3] = [[0.5, 0.23], [0.28, 0.61], [0.72, 0.61]];

fn await_textures(studio: &mut Studio) {
    studio.until("the textures load", |game| game.world().resource::<VoxelTextures>().is_loaded());
}

fn ask_for(studio: &mut Studio, icon: impl Into<Icon>) -> Handle<Image> {
    studio.world_mut().resource_mut::<BlockIcons>().get(icon)
}

fn drawn(studio: &mut Studio, handle: &Handle<Image>) -> Image {
    await_textures(studio);
    studio.until("the icons are drawn", |game| game.world().resource::<BlockIcons>().is_drawn());
    studio.world().resource::<Assets<Image>>().get(handle).unwrap().clone()
}

fn icon_of(studio: &mut Studio, state: &str) -> Image {
    let block = studio.block(state);
    let handle = ask_for(studio, block);
    drawn(studio, &handle)
}

fn color_at(icon: &Image, place: [f32; 2]) -> Srgba {
    let pixel = (Vec2::from(place) * icon.size_f32()).as_uvec2();
    icon.get_color_at(pixel.x, pixel.y).unwrap().to_srgba()
}

/// None where it is transparent.
fn hue_at(icon: &Image, place: [f32; 2]) -> Option<Hue> {
    let color = color_at(icon, place);
    (color.alpha > 0.0).then(|| Pixel(color.to_u8_array_no_alpha()).hue())
}

#[test]
fn an_icon_shows_three_sides_at_any_size_and_needs_no_camera() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.define(r#"(blocks: [(name: "die", texture: (all: "white", top: "red", south: "green", east: "blue"))])"#);
    let die = studio.block("die");
    for size in [16, 33, 64, 200] {
        let handle = ask_for(&mut studio, Icon::new(die).with_size(size));
        let icon = drawn(&mut studio, &handle);
        assert_eq!(icon.size(), UVec2::splat(size));
        assert_eq!(SIDES.map(|side| hue_at(&icon, side)), [Hue::Red, Hue::Green, Hue::Blue].map(Some), "at {size}");
        assert_eq!([[0.05, 0.05], [0.95, 0.95]].map(|corner| hue_at(&icon, corner)), [None; 2], "at {size}");
    }
    let white = icon_of(&mut studio, "white");
    let [top, left, right] = SIDES.map(|side| color_at(&white, side).red);
    assert!(top > left && left > right, "the sides cannot be told apart: {top}, {left}, {right}");
    assert_eq!(studio.count::<Camera>(), 0);
}

#[test]
fn an_icon_ignores_the_time_of_day() {
    let Some(mut studio) = Studio::empty() else { return };
    let white = studio.block("white");
    let handle = ask_for(&mut studio, white);
    let noon = drawn(&mut studio, &handle);
    assert_eq!(color_at(&noon, SIDES[0]), Srgba::WHITE);
    studio.world_mut().resource_mut::<BlockIcons>().clear();
    studio.lighting().sky_brightness = 0.0;
    studio.update();
    assert!(!studio.world().resource::<Assets<Image>>().contains(&handle), "the icon is not freed");
    assert_eq!(icon_of(&mut studio, "white").data, noon.data);
}

#[test]
fn plants_stand_face_on_and_holes_and_fluids_show_the_ground() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.paint(
        "quarters",
        (16, 16),
        |x, y| if y < 2 { HOLE } else { QUARTERS[(y / 8 * 2 + x / 8) as usize].texel() },
    );
    studio.define(r#"(blocks: [(name: "herb", model: "cross", texture: "quarters", layer: Cutout)])"#);
    let herb = icon_of(&mut studio, "herb");
    let middles = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]];
    assert_eq!(middles.map(|middle| hue_at(&herb, middle)), QUARTERS.map(Some));
    assert_eq!(hue_at(&herb, [0.5, 0.05]), None);

    let water = color_at(&icon_of(&mut studio, "water"), SIDES[0]);
    assert!(water.blue > water.red && (0.1..0.99).contains(&water.alpha), "{water:?}");
    let air = icon_of(&mut studio, "air");
    assert!(air.data.unwrap().iter().all(|&byte| byte == 0));
}

#[test]
fn an_icon_follows_its_texture_and_its_definition_under_one_handle() {
    let Some(mut studio) = Studio::empty() else { return };
    let red = studio.block("red");
    let handle = ask_for(&mut studio, red);
    assert_eq!(hue_at(&drawn(&mut studio, &handle), SIDES[0]), Some(Hue::Red));
    let yellow = TextureSet::new(image((16, 16), |_, _| Hue::Yellow.texel()));
    studio.world_mut().resource_mut::<VoxelTextures>().insert("red", yellow);
    assert_eq!(hue_at(&drawn(&mut studio, &handle), SIDES[0]), Some(Hue::Yellow));
    studio.define(r#"(blocks: [(name: "red", model: "slab", texture: "blue")])"#);
    let slab = drawn(&mut studio, &handle);
    assert_eq!([[0.5, 0.5], [0.5, 0.08]].map(|place| hue_at(&slab, place)), [Some(Hue::Blue), None]);
    assert_eq!(ask_for(&mut studio, red), handle);
}

#[track_caller]
fn assert_map_color(studio: &mut Studio, state: &str, biome: Biome, expected: [f32; 4]) {
    await_textures(studio);
    let color = studio.world().resource::<MapColors>().get(studio.block(state), biome).to_linear();
    assert!(color.to_vec4().abs_diff_eq(expected.into(), 0.01), "{state} is {color:?}, and not {expected:?}");
}

#[test]
fn a_map_colour_is_the_mean_of_the_top_in_its_biome() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.paint("stripes", (16, 16), |x, _| if x < 4 { Hue::Red.texel() } else { Hue::Blue.texel() });
    studio.define(
        r##"(
            textures: {"white": (tint: Grass)},
            biomes: {"embers": (grass: "#ff0000"), "meadow": (grass: "#00ff00")},
            blocks: [
                (name: "striped", texture: (all: "green", top: "stripes")),
                (name: "sheaf", model: "cross", texture: "grille", layer: Cutout),
            ],
        )"##,
    );
    let registry = studio.world().resource::<BlockRegistry>();
    let [embers, meadow] = ["embers", "meadow"].map(|name| registry.biome(name).unwrap());
    for (state, biome, expected) in [
        ("striped", embers, [0.25, 0.0, 0.75, 1.0]),
        ("white", embers, [1.0, 0.0, 0.0, 1.0]),
        ("white", meadow, [0.0, 1.0, 0.0, 1.0]),
        ("grille", embers, [0.0, 1.0, 0.0, 0.5]),
        ("sheaf", embers, [0.0, 1.0, 0.0, 0.5]),
        ("air", embers, [0.0; 4]),
    ] {
        assert_map_color(&mut studio, state, biome, expected);
    }

    studio.world_mut().resource_mut::<VoxelTextures>().insert("stripes", TextureSet::new("yellow"));
    assert_map_color(&mut studio, "striped", embers, [1.0, 1.0, 0.0, 1.0]);
    studio.define(r#"(blocks: [(name: "striped", texture: "blue")])"#);
    assert_map_color(&mut studio, "striped", embers, [0.0, 0.0, 1.0, 1.0]);
}
