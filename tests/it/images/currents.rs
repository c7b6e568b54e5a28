//! The texture of a fluid runs down its slopes and its falls.

use super::{
    capture::{parallel_lens, view, view_down},
    props::{QUARTERS, quarter_at},
    studio::Studio,
};
use bevy::prelude::*;
use bevy_strata::prelude::*;

/// Down a slope, in blocks a second. A fall has three times as much.
const SPEED: f32 = 1.0;
/// Places across a block that stay clear of the edges between quarters, at each quarter of a second.
const STEPS: [f32; 4] = [0.125, 0.375, 0.625, 0.875];

fn studio_with_paint(layer: Layer) -> Option<(Studio, Entity)> {
    let mut studio = Studio::empty()?;
    studio.paint("paint", (16, 16), |x, y| QUARTERS[(y / 8 * 2 + x / 8) as usize].texel());
    studio.define(&format!(
        r#"(
            textures: {{"paint": (flow_speed: {SPEED})}},
            fluids: {{"paint": (layer: {layer:?})}},
            blocks: [
                (name: "paint", model: "none", fluid: "paint"),
                (name: "flowing_paint", properties: {{"level": ["1", "2", "3", "8"]}}, model: "none", fluid: "paint"),
            ],
        )"#
    ));
    let camera = studio.camera(default());
    studio.insert(camera, parallel_lens(5.0));
    Some((studio, camera))
}

fn places_in_a_block() -> impl Iterator<Item = Vec2> {
    STEPS.into_iter().flat_map(|u| STEPS.map(|v| vec2(u, v)))
}

#[test]
fn a_stream_carries_its_texture_downhill_in_one_piece() {
    let Some((mut studio, camera)) = studio_with_paint(Layer::Opaque) else { return };
    let source = BlockPos::new(8, 20, 8);
    let mut seconds = 0.25;
    studio.pass_time(seconds);
    for side in Face::SIDES {
        let cell = |level: i32| source + side.normal() * level;
        studio.build((4, 20, 4), (12, 20, 12), "air");
        studio.place(source, "paint");
        for level in 1..=3 {
            studio.place(cell(level), &format!("flowing_paint[level={level}]"));
        }
        let downhill = side.normal().as_vec3();
        studio.insert(camera, view_down(source.center() + downhill * 1.5 + Vec3::Y * 5.0));
        let picture = studio.picture(camera, &format!("a stream towards {side:?}"));
        for level in 0..=3 {
            let travelled = if level == 0 { Vec2::ZERO } else { downhill.xz() * SPEED * seconds };
            for within in places_in_a_block() {
                let point = cell(level).as_ivec3().as_vec3() + vec3(within.x, 0.5, within.y);
                picture.assert_hue(point, quarter_at(within - travelled), &format!("level {level} towards {side}"));
            }
        }
        studio.pass_time(0.5);
        seconds += 0.5;
    }
}

#[test]
fn a_fall_runs_down_its_sides_and_a_wall_of_sources_stands_still() {
    let Some((mut studio, camera)) = studio_with_paint(Layer::Translucent) else { return };
    // They touch, so a quad that spanned both would move both or neither.
    studio.build((7, 20, 8), (7, 23, 8), "flowing_paint[level=8]");
    studio.build((8, 20, 8), (8, 23, 8), "paint");
    let wall = vec3(8.0, 22.0, 9.0);
    studio.insert(camera, view(wall + Vec3::Z * 5.0, wall));
    for quarters in 1..=3 {
        studio.pass_time(0.25);
        let picture = studio.picture(camera, &format!("a fall after {quarters} quarters"));
        for (x, fallen) in [(7.0, 3.0 * SPEED * 0.25 * quarters as f32), (8.0, 0.0)] {
            for top in [21.0, 22.0, 23.0] {
                for within in places_in_a_block() {
                    let point = vec3(x + within.x, top - within.y, 9.0);
                    picture.assert_hue(point, quarter_at(within - Vec2::Y * fallen), "the side of a fluid");
                }
            }
        }
    }
}
