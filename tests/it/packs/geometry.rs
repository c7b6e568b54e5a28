//! Faces against positions that are worked out from the format's rules, in sixteenths.

use super::{Draft, made_of, quads};
use bevy::prelude::*;
use bevy_strata::{block::ModelQuad, prelude::*};
use serde_json::{Value, json};

const FROM: Vec3 = vec3(2.0, 3.0, 5.0);
const TO: Vec3 = vec3(9.0, 7.0, 15.0);
const CENTER: Vec3 = Vec3::splat(8.0);

fn default_uv(side: Face, Vec3 { x, y, z }: Vec3) -> Vec2 {
    match side.compass_name() {
        "down" => vec2(x, 16.0 - z),
        "up" => vec2(x, z),
        "north" => vec2(16.0 - x, 16.0 - y),
        "south" => vec2(x, 16.0 - y),
        "west" => vec2(z, 16.0 - y),
        _ => vec2(16.0 - z, 16.0 - y),
    }
}

/// Of the box from [`FROM`] to [`TO`].
fn corners_on(side: Face) -> Vec<Vec3> {
    let corners = (0..8).map(|bits| Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), TO, FROM));
    corners.filter(|corner| (*corner - FROM.midpoint(TO)).dot(side.normal().as_vec3()) > 0.0).collect()
}

fn boxed(rotation: Value) -> Value {
    let face = |side: Face| {
        let name = side.compass_name();
        (name.to_owned(), json!({"texture": "#all", "cullface": name}))
    };
    let faces = Value::Object(Face::ALL.map(face).into_iter().collect());
    made_of(json!([{"from": FROM.to_array(), "to": TO.to_array(), "rotation": rotation, "faces": faces}]))
}

/// The quad that looks this way, which must have these corners with these UVs.
#[track_caller]
fn face_with<'a>(quads: &'a [ModelQuad], normal: Vec3, corners: &[(Vec3, Vec2)], what: &str) -> &'a ModelQuad {
    let quad = quads.iter().find(|quad| quad.normal().abs_diff_eq(normal, 1e-3));
    let quad = quad.unwrap_or_else(|| panic!("{what}: no face looks along {normal}"));
    assert_eq!(corners.len(), 4);
    for &(corner, uv) in corners {
        let index = quad.corners.iter().position(|own| (*own * 16.0).abs_diff_eq(corner, 1e-2));
        let index = index.unwrap_or_else(|| panic!("{what}: no corner at {corner} in {quad:?}"));
        assert!((quad.uvs[index] * 16.0).abs_diff_eq(uv, 1e-2), "{what}: {corner} should show {uv} in {quad:?}");
    }
    quad
}

#[test]
fn an_element_rotates_anticlockwise_and_rescales() {
    let origin = vec3(7.0, 6.0, 9.0);
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        for angle in [-45.0_f32, -22.5, 0.0, 10.0, 22.5, 45.0] {
            for rescale in [false, true] {
                let rotation = json!({"origin": origin.to_array(), "axis": name, "angle": angle, "rescale": rescale});
                let what = rotation.to_string();
                let quads = quads(&Draft::new().block("box", boxed(rotation)).registry(), "test:box");
                let ((sin, cos), a, b) = (angle.to_radians().sin_cos(), (axis + 1) % 3, (axis + 2) % 3);
                let rotated = |from: Vec3, stretch: f32| {
                    let mut to = from;
                    to[a] = (from[a] * cos - from[b] * sin) * stretch;
                    to[b] = (from[a] * sin + from[b] * cos) * stretch;
                    to
                };
                let stretch = if rescale { 1.0 / cos } else { 1.0 };
                for side in Face::ALL {
                    let place = |corner: Vec3| (origin + rotated(corner - origin, stretch), default_uv(side, corner));
                    let corners: Vec<_> = corners_on(side).into_iter().map(place).collect();
                    face_with(&quads, rotated(side.normal().as_vec3(), 1.0), &corners, &what);
                }
            }
        }
    }
}

#[test]
fn a_rescaled_sheet_reaches_from_corner_to_corner() {
    let rotation = json!({"origin": [8, 8, 8], "axis": "y", "angle": 45, "rescale": true});
    let sheet =
        json!({"from": [0, 0, 8], "to": [16, 16, 8], "rotation": rotation, "faces": {"south": {"texture": "#all"}}});
    let quads = quads(&Draft::new().block("sheet", made_of(json!([sheet]))).registry(), "test:sheet");
    let corners = [
        (vec3(0.0, 16.0, 16.0), vec2(0.0, 0.0)),
        (vec3(0.0, 0.0, 16.0), vec2(0.0, 16.0)),
        (vec3(16.0, 0.0, 0.0), vec2(16.0, 16.0)),
        (vec3(16.0, 16.0, 0.0), vec2(16.0, 0.0)),
    ];
    assert_eq!(quads.len(), 1);
    face_with(&quads, vec3(1.0, 0.0, 1.0).normalize(), &corners, "the sheet");
}

#[test]
fn a_blockstate_turns_faces_and_their_culling_and_can_lock_their_textures() {
    let angles = [-270, -90, 0, 90, 180, 270, 450_i32];
    let cases = angles.into_iter().flat_map(|x| angles.into_iter().flat_map(move |y| [(x, y, false), (x, y, true)]));
    let key = |(x, y, lock): (i32, i32, bool)| format!("lock={lock},x={x},y={y}");
    let variant = |(x, y, lock): (i32, i32, bool)| {
        (key((x, y, lock)), json!({"model": "test:block/box", "x": x, "y": y, "uvlock": lock}))
    };
    let variants = Value::Object(cases.clone().map(variant).collect());
    let registry =
        Draft::new().model("box", boxed(Value::Null)).blockstate("box", json!({"variants": variants})).registry();

    for (x, y, lock) in cases {
        let turned = |offset: Vec3| {
            let up_to_north = (0..x.rem_euclid(360) / 90).fold(offset, |p: Vec3, _| vec3(p.x, p.z, -p.y));
            (0..y.rem_euclid(360) / 90).fold(up_to_north, |p: Vec3, _| vec3(-p.z, p.y, p.x))
        };
        let state = format!("test:box[{}]", key((x, y, lock)));
        let quads = quads(&registry, &state);
        for side in Face::ALL {
            let normal = turned(side.normal().as_vec3());
            let new_side = Face::ALL.into_iter().find(|face| face.normal().as_vec3() == normal).unwrap();
            let place = |corner: Vec3| {
                let moved = CENTER + turned(corner - CENTER);
                (moved, if lock { default_uv(new_side, moved) } else { default_uv(side, corner) })
            };
            let corners: Vec<_> = corners_on(side).into_iter().map(place).collect();
            assert_eq!(face_with(&quads, normal, &corners, &state).cull, Some(new_side), "{state}");
        }
    }
}

#[test]
fn a_face_shows_its_piece_of_the_texture_mirrored_and_turned_clockwise() {
    // Both lists run clockwise from the top left.
    let corners = [vec3(2.0, 7.0, 15.0), vec3(9.0, 7.0, 15.0), vec3(9.0, 3.0, 15.0), vec3(2.0, 3.0, 15.0)];
    for [u1, v1, u2, v2] in [[1.0_f32, 2.0, 5.0, 11.0], [5.0, 2.0, 1.0, 11.0], [1.0, 11.0, 5.0, 2.0]] {
        let uvs = [vec2(u1, v1), vec2(u2, v1), vec2(u2, v2), vec2(u1, v2)];
        for turns in 0..4_usize {
            let face = json!({"texture": "#all", "uv": [u1, v1, u2, v2], "rotation": 90 * turns});
            let model = made_of(json!([{"from": FROM.to_array(), "to": TO.to_array(), "faces": {"south": face}}]));
            let quads = quads(&Draft::new().block("box", model).registry(), "test:box");
            let wanted = [0, 1, 2, 3].map(|index: usize| (corners[(index + turns) % 4], uvs[index]));
            assert_eq!(face_with(&quads, Vec3::Z, &wanted, &face.to_string()).cull, None);
        }
    }
}

#[test]
fn a_box_from_above_to_below_is_inside_out() {
    let element = json!({"from": [14, 14, 14], "to": [2, 2, 2], "faces": {"up": {"texture": "#all"}}});
    let quads = quads(&Draft::new().block("hollow", made_of(json!([element]))).registry(), "test:hollow");
    let corners = [[2.0, 2.0], [2.0, 14.0], [14.0, 2.0], [14.0, 14.0]].map(|[x, z]| (vec3(x, 2.0, z), vec2(x, z)));
    face_with(&quads, Vec3::Y, &corners, "the floor");
}
