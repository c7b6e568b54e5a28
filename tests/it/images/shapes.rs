//! Block models and fluids, judged by their outlines.

use super::{
    capture::view,
    picture::{HEIGHT, Hue, Picture, Pixel},
    studio::Studio,
};
use bevy::{camera::ScalingMode, prelude::*};

const CELL: (i32, i32, i32) = (8, 20, 8);
const MIDDLE: Vec3 = Vec3::new(8.5, 20.5, 8.5);

/// Left, bottom, right and top, in sixteenths of a block.
type Area = [u32; 4];

/// A state, the block east of it, and what it covers when seen from the south.
const OUTLINES: [(&str, &str, &[Area]); 15] = [
    ("red", "air", &[[0, 0, 16, 16]]),
    ("slab[type=bottom]", "air", &[[0, 0, 16, 8]]),
    ("slab[type=top]", "air", &[[0, 8, 16, 16]]),
    ("stairs[facing=east]", "air", &[[0, 0, 16, 8], [8, 8, 16, 16]]),
    ("stairs[facing=west,half=top]", "air", &[[0, 8, 16, 16], [0, 0, 8, 8]]),
    ("torch", "air", &[[7, 0, 9, 10]]),
    ("tall_grass", "air", &[[2, 0, 14, 16]]),
    ("fence", "air", &[[6, 0, 10, 16]]),
    ("fence", "fence", &[[6, 0, 10, 16], [10, 6, 16, 9], [10, 12, 16, 15]]),
    ("glass_pane", "air", &[[7, 0, 9, 16]]),
    ("glass_pane", "glass_pane", &[[7, 0, 16, 16]]),
    ("water", "air", &[[0, 0, 16, 14]]),
    ("flowing_water[level=4]", "air", &[[0, 0, 16, 6]]),
    ("slab[type=bottom,waterlogged=true]", "air", &[[0, 0, 16, 14]]),
    ("lava", "air", &[[0, 0, 16, 14]]),
];

/// The cell as text, so that a failure shows both shapes.
fn sketch(is_covered: impl Fn(u32, u32) -> bool) -> String {
    let row = |y: u32| (0..16).map(|x| if is_covered(x, y) { '#' } else { '.' }).collect::<String>();
    (0..16).rev().map(row).collect::<Vec<_>>().join("\n")
}

fn outline(picture: &Picture) -> String {
    sketch(|x, y| picture.at(MIDDLE + (vec3(x as f32, y as f32, 7.5) - 7.5) / 16.0) != Pixel::SKY)
}

#[test]
fn models_and_fluids_have_their_shapes() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.define(
        r#"(rules: [
            (names: ["slab", "stairs", "torch", "tall_grass", "fence", "glass_pane"], texture: "red"),
            (names: ["log"], texture: (all: "green", side: "red")),
        ])"#,
    );
    let sixteen_pixels_a_block = Projection::from(OrthographicProjection {
        scaling_mode: ScalingMode::FixedVertical { viewport_height: HEIGHT as f32 / 16.0 },
        ..OrthographicProjection::default_3d()
    });
    let [south, north] = [4.0, -4.0].map(|distance: f32| {
        let camera = studio.camera(view(MIDDLE + Vec3::Z * distance, MIDDLE));
        studio.insert(camera, sixteen_pixels_a_block.clone());
        camera
    });

    for (state, neighbor, areas) in OUTLINES {
        studio.place(CELL, state);
        studio.place((9, 20, 8), neighbor);
        let expected =
            sketch(|x, y| areas.iter().any(|&[x0, y0, x1, y1]| (x0..x1).contains(&x) && (y0..y1).contains(&y)));
        let front = studio.picture(south, &format!("{state} beside {neighbor}"));
        let back = studio.frame(north, &format!("{state} beside {neighbor} from behind"));
        for (side, seen) in [("south", outline(&front)), ("north", outline(&back))] {
            assert!(seen == expected, "{state} beside {neighbor}, from the {side}, is\n{seen}\ninstead of\n{expected}");
        }
    }

    for (state, hue) in [("log[axis=y]", Hue::Red), ("log[axis=x]", Hue::Red), ("log[axis=z]", Hue::Green)] {
        studio.place(CELL, state);
        studio.picture(south, state).assert_hue(MIDDLE, hue, &format!("{state} from the south, with green ends"));
    }
}

#[test]
fn a_shared_inner_face_is_seen_from_both_sides() {
    let Some(mut studio) = Studio::empty() else { return };
    studio.define(
        r#"(blocks: [
            (name: "shared", texture: "green", layer: Cutout, inner_faces: Shared),
            (name: "hidden", texture: "green", layer: Cutout, inner_faces: Hidden),
        ])"#,
    );
    let camera = studio.camera(default());
    for (block, hue) in [("shared", Hue::Green), ("hidden", Hue::Sky)] {
        // Each of its eight cubes is in another subchunk.
        studio.build((15, 15, 15), (16, 16, 16), block);
        for (eye, sign) in [(Vec3::splat(15.5), 1.0), (Vec3::splat(16.5), -1.0)] {
            for ahead in Vec3::AXES.map(|axis| axis * sign) {
                studio.insert(camera, view(eye, eye + ahead));
                let seen = studio.picture(camera, &format!("inside {block}")).center();
                assert_eq!(seen.hue(), hue, "{block}, looking along {ahead}: {seen:?}");
            }
        }
    }
}
