//! Outlines and cracks lie on the real shape of a block.

use super::{
    capture::{parallel_lens, view},
    picture::{Hue, Picture, Pixel},
    props::{HOLE, image},
    studio::Studio,
};
use bevy::prelude::*;
use bevy_strata::render::{BlockCracks, BlockOutline, CrackTexture, OnBlock, VoxelWind};

const CELL: (i32, i32, i32) = (8, 20, 8);
const CORNER: Vec3 = Vec3::new(8.0, 20.0, 8.0);

/// It looks north at [`CELL`], and has three pixels for a texel.
fn camera_in_front(studio: &mut Studio) -> Entity {
    let camera = studio.camera(view(CORNER + vec3(0.5, 0.5, 5.0), CORNER + 0.5));
    studio.insert(camera, parallel_lens(2.0));
    camera
}

/// How many pixels have lost most of their light: on the block, and on the sky around it.
fn darkened(before: &Picture, after: &Picture) -> (usize, usize) {
    let is_darker = |(before, after): &(Pixel, Pixel)| after.brightness() < before.brightness() / 2.0;
    let (sky, block): (Vec<_>, Vec<_>) =
        before.pixels().zip(after.pixels()).filter(is_darker).partition(|(before, _)| *before == Pixel::SKY);
    (block.len(), sky.len())
}

#[test]
fn an_outline_follows_the_shape_the_neighbours_and_the_world() {
    let Some(mut studio) = Studio::empty() else { return };
    let camera = camera_in_front(&mut studio);
    let outline = studio.spawn((BlockOutline::new(Color::srgb(1.0, 0.0, 1.0), 0.06), OnBlock::at(CELL)));
    let expect = |studio: &mut Studio, what: &str, on_lines: &[[f32; 2]], off_lines: &[[f32; 2]]| {
        let picture = studio.picture(camera, &format!("the outline of {what}"));
        let is_line = |&[x, y]: &[f32; 2]| picture.at(CORNER + vec3(x, y, 0.0)).hue() == Hue::Magenta;
        assert!(on_lines.iter().all(is_line), "{what} lacks a line");
        assert!(!off_lines.iter().any(is_line), "{what} has a line too many");
    };
    studio.place(CELL, "slab");
    expect(&mut studio, "a slab", &[[0.5, 0.5], [0.0, 0.25], [0.5, 0.0]], &[[0.5, 1.0], [0.5, 0.25]]);
    studio.place(CELL, "stairs[facing=east]");
    expect(&mut studio, "stairs", &[[0.25, 0.5], [0.5, 0.75], [0.75, 1.0]], &[[0.75, 0.5], [0.25, 1.0]]);
    studio.place(CELL, "fence");
    expect(&mut studio, "a post", &[[0.375, 0.2]], &[[0.85, 0.375]]);
    studio.place((9, 20, 8), "fence");
    expect(&mut studio, "a fence", &[[0.375, 0.2], [0.85, 0.375]], &[[0.15, 0.375]]);
    studio.place(CELL, "tall_grass");
    expect(&mut studio, "a plant", &[[0.15, 0.5], [0.85, 0.5]], &[[0.0, 0.5]]);
    studio.define(r#"(blocks: [(name: "tall_grass", texture: "green")])"#);
    expect(&mut studio, "a redefined plant", &[[0.0, 0.5]], &[[0.15, 0.5]]);

    let world = studio.world_entity();
    studio.insert(world, Transform::from_xyz(-0.5, 0.0, 0.0));
    expect(&mut studio, "a block that has moved", &[[-0.5, 0.5]], &[[0.0, 0.5]]);
    studio.insert(outline, OnBlock(None));
    assert_eq!(studio.picture(camera, "an outline of nothing").count(Hue::Magenta), 0);
}

#[test]
fn cracks_grow_with_their_progress_and_take_a_games_texture() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.place(CELL, "white");
    let camera = camera_in_front(&mut studio);
    let whole = studio.picture(camera, "a whole block");
    let cracks = studio.spawn((BlockCracks(0.0), OnBlock::at(CELL)));
    assert_eq!(studio.picture(camera, "no cracks yet").differences(&whole, 0), 0);
    let mut so_far = 0;
    for stage in 0..8_u8 {
        studio.insert(cracks, BlockCracks((f32::from(stage) + 0.5) / 8.0));
        let (on_block, on_sky) = darkened(&whole, &studio.picture(camera, &format!("cracks at stage {stage}")));
        assert!(on_block > so_far && on_sky == 0, "stage {stage}: {on_block} after {so_far}, and {on_sky} beside it");
        so_far = on_block;
    }

    // Its second stage keeps only red in the upper left quarter.
    let mut stages = image((2, 4), |x, y| if (x, y) == (0, 2) { [128, 0, 0, 255] } else { HOLE });
    stages.asset_usage = default();
    let stages = studio.add(stages);
    studio.insert_resource(CrackTexture(stages));
    let picture = studio.picture(camera, "a game's own cracks");
    let quarters = [[0.25, 0.75], [0.75, 0.75], [0.25, 0.25]].map(|[x, y]| picture.at(CORNER + vec3(x, y, 1.0)).hue());
    assert_eq!(quarters, [Hue::Red, Hue::White, Hue::White]);
}

#[test]
fn cracks_stay_on_what_is_drawn_also_in_the_wind() {
    let Some(mut studio) = Studio::empty() else { return };
    let mut wind = VoxelWind::default();
    wind.sway = Vec2::new(0.5, 0.0);
    studio.insert_resource(wind);
    studio.define(r#"(blocks: [(name: "sheaf", model: "cross", texture: "grille", layer: Cutout)])"#);
    let camera = camera_in_front(&mut studio);
    let cracks = studio.spawn((BlockCracks(0.0), OnBlock::at(CELL)));
    for (index, state) in ["slab", "fence", "grille", "sheaf", "sheaf", "sheaf"].into_iter().enumerate() {
        studio.pass_time(0.7);
        studio.place(CELL, state);
        studio.insert(cracks, BlockCracks(0.0));
        let whole = studio.picture(camera, &format!("{index} whole {state}"));
        studio.insert(cracks, BlockCracks(1.0));
        let (on_block, on_sky) = darkened(&whole, &studio.picture(camera, &format!("{index} cracked {state}")));
        // Rounding may put a pixel of an edge on either side.
        assert!(on_block > 40 && on_sky <= 4, "{state} has {on_block} cracked pixels, and the sky {on_sky}");
    }
}
