//! The slow, obvious mesher, and the tests that hold the real one to it.

use super::{layer_mesh::LayerMesh, mesher::Mesher, quad::NearQuad, quality::Quality};
use crate::{
    block::{BlockRegistry, FaceDef, Form, Inner, Tables},
    coords::{BlockBox, BlockPos, Face},
    light::reference::Scene,
    storage::{Channel, Light, TileGrid, TileLight},
};
use bevy::math::IVec3;
use std::collections::BTreeSet;

/// A cell, its face's index in the table, and its corners.
type UnitFace = (BlockPos, u32, [Corner; 4]);
/// Sky light and the brightest colour in half levels, occlusion or drop, and then red, green and blue in whole levels.
type Corner = [u8; 6];

fn even_corners(light: Light) -> [Corner; 4] {
    [[light.sky() * 2, light.block() * 2, 0, light.red(), light.green(), light.blue()]; 4]
}

fn corners_of(quad: &NearQuad) -> [Corner; 4] {
    [0, 1, 2, 3].map(|corner| {
        let [sky, block, occlusion] = quad.shade.corner(corner).to_array();
        let [red, green, blue] = quad.shade.rgb(corner);
        [sky, block, occlusion, red / 2, green / 2, blue / 2]
    })
}

const BEST: Quality = Quality { ambient_occlusion: true, smooth_lighting: true };

fn naive_faces(grid: &TileGrid, area: BlockBox, tables: &Tables, quality: Quality) -> BTreeSet<UnitFace> {
    let info = |pos| &**tables.info(grid.block(pos));
    let is_open = |pos| !info(pos).traits.opaque_cube;
    let shade = |front: BlockPos, face: Face| {
        [(-1, -1), (1, -1), (-1, 1), (1, 1)].map(|(s, t)| {
            let [u, v] = face.plane_axes().map(|axis| IVec3::AXES[axis]);
            let mut cells: Vec<_> =
                [front, front + u * s, front + v * t].into_iter().filter(|&pos| is_open(pos)).collect();
            cells.extend(Some(front + u * s + v * t).filter(|&pos| cells.len() > 1 && is_open(pos)));
            let occlusion = if quality.ambient_occlusion { 4 - cells.len() as u8 } else { 0 };
            cells.truncate(if quality.smooth_lighting { 4 } else { 1 });
            let sum = |channel: Channel| {
                cells.iter().map(|pos| f32::from(grid.tile(pos.tile()).light[channel].get(pos.cell()))).sum::<f32>()
            };
            let mean = |channel: Channel| (sum(channel) * 2.0 / cells.len() as f32).round() as u8;
            let [red, green, blue] = Channel::COLORS.map(mean);
            [mean(Channel::Sky), red.max(green).max(blue), occlusion, red / 2, green / 2, blue / 2]
        })
    };
    let mut faces = BTreeSet::new();
    for (pos, face) in area.iter().flat_map(|pos| Face::ALL.map(|face| (pos, face))) {
        let (own, front) = (info(pos), pos.neighbor(face));
        let is_covered = !is_open(front) || info(front).opaque_cover(face.opposite()).is_full();
        if let Form::Cube(ids) = own.form
            && !is_covered
        {
            let ids = own.variants_at(pos).next().and_then(|variant| variant.sides).unwrap_or(ids);
            let is_alike =
                (own.inner, own.layer, &own.form) == (info(front).inner, info(front).layer, &info(front).form);
            match if is_alike { own.inner } else { Inner::Both } {
                Inner::Both => _ = faces.insert((pos, ids[face as usize], shade(front, face))),
                Inner::Shared(ids) if face.is_positive() => {
                    let light = grid.tile(front.tile()).light_at(front.cell());
                    faces.insert((pos, ids[face.axis()], even_corners(light)));
                }
                Inner::Shared(_) | Inner::Hidden => {}
            }
        }
        let fluid = own.traits.fluid;
        let is_wet = |pos| info(pos).traits.fluid == fluid;
        if fluid > 0 && !is_wet(front) && (face == Face::PosY || !is_covered) && !own.opaque_cover(face).is_full() {
            let mut corners = shade(if is_open(front) { front } else { pos }, face);
            for (index, corner) in corners.iter_mut().enumerate() {
                let [u, v] = face.plane_axes().map(|axis| IVec3::AXES[axis]);
                let vertex = face.normal().max(IVec3::ZERO) + u * (index as i32 & 1) + v * (index as i32 / 2);
                let sharing = BlockBox::new(pos + vertex.with_y(0), pos + (vertex - 1).with_y(0))
                    .iter()
                    .filter(|&pos| is_wet(pos));
                let drop =
                    sharing.map(|pos| if is_wet(pos + IVec3::Y) { 0 } else { info(pos).traits.fluid_drop }).min();
                corner[2] = drop.unwrap() * vertex.y as u8;
            }
            let is_running = own.fluid_level() != Some(0);
            faces.insert((pos, tables.fluids[usize::from(fluid) - 1].face(face, is_running), corners));
        }
    }
    faces
}

/// The real mesher's quads as single faces, and how many quads there were.
fn unit_faces(grid: &TileGrid, area: BlockBox, tables: &Tables, quality: Quality) -> (Vec<UnitFace>, usize) {
    let (layers, mut faces) = (Mesher::default().mesh(grid, area, tables, quality), Vec::new());
    for layer_mesh in layers.iter().flatten() {
        for quad in layer_mesh.packed_quads().map(NearQuad::unpack) {
            let [u, v] =
                Face::nearest(tables.faces[quad.face_id as usize].normal()).plane_axes().map(|axis| IVec3::AXES[axis]);
            for (s, t) in (0..quad.size.x as i32).flat_map(|s| (0..quad.size.y as i32).map(move |t| (s, t))) {
                let cell = quad.cell + u * s + v * t;
                assert!(
                    cell.as_vec3().cmpge(layer_mesh.bounds[0]).all()
                        && (cell + 1).as_vec3().cmple(layer_mesh.bounds[1]).all()
                );
                faces.push((area.min() + cell, quad.face_id, corners_of(&quad)));
            }
            let corners = corners_of(&quad);
            assert!(
                quad.size.x == 1 || (corners[0], corners[2]) == (corners[1], corners[3]),
                "a gradient was stretched"
            );
            assert!(
                quad.size.y == 1 || (corners[0], corners[1]) == (corners[2], corners[3]),
                "a gradient was stretched"
            );
        }
    }
    (faces, layers.iter().flatten().map(LayerMesh::len).sum())
}

fn scene_with(registry: &BlockRegistry, boxes: &[((i32, i32, i32), (i32, i32, i32), &str)]) -> Scene {
    let mut scene = Scene::empty(registry, false);
    for &(from, to, name) in boxes {
        for pos in BlockBox::new(from, to).iter() {
            scene.tile_mut(pos).blocks.set(pos.cell(), registry.get(name).unwrap());
        }
    }
    scene.light_in_chunks(1);
    scene
}

#[test]
fn quads_expand_to_the_naive_faces() {
    let registry = Scene::registry();
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut scene = Scene::random(&registry, &mut rng, true);
        if seed >= 8 {
            scene.add_colors(&registry, &mut rng);
        }
        scene.light_in_chunks(2);
        let (grid, tables) = (scene.grid(), &scene.tables);
        let quality = Quality { ambient_occlusion: seed & 1 == 0, smooth_lighting: seed & 2 == 0 };
        let area = BlockBox::new((16, 0, 16), if (4..8).contains(&seed) { (31, 15, 31) } else { (47, 31, 47) });
        let (mut faces, quads) = unit_faces(&grid, area, tables, quality);
        assert!(quads < faces.len(), "nothing was merged");
        let is_colored = |face: &UnitFace| face.2.iter().any(|corner| corner[3] != corner[5]);
        assert_eq!(faces.iter().any(is_colored), seed >= 8, "seed {seed}");
        let is_model_face = |(pos, id, _): &UnitFace| {
            let form = &tables.info(grid.block(*pos)).form;
            matches!(form, Form::Model(faces) if faces.iter().any(|face| face.id == *id))
        };
        faces.retain(|face| !is_model_face(face));
        faces.sort();
        let expected: Vec<_> = naive_faces(&grid, area, tables, quality).into_iter().collect();
        assert_eq!(faces.iter().zip(&expected).find(|(a, b)| a != b), None, "seed {seed}");
        assert_eq!(faces.len(), expected.len(), "seed {seed}");
    }
}

#[test]
fn cubes_with_variants_give_the_naive_faces() {
    let registry = Scene::registry();
    let varied = r#"(
        models: {"varied": (parts: [()], variants: [(weight: 2), (y: 90), (x: 180)])},
        rules: [(names: ["stone", "glass", "leaves"], model: "varied")],
    )"#;
    registry.define(crate::block::BlockSet::from_ron(varied).unwrap()).unwrap();
    for seed in 0..4 {
        let mut scene = Scene::random(&registry, &mut fastrand::Rng::with_seed(seed), true);
        scene.light_in_chunks(2);
        let (grid, tables, area) = (scene.grid(), &scene.tables, BlockBox::new((16, 0, 16), (47, 31, 47)));
        let quality = Quality { ambient_occlusion: seed & 1 == 0, smooth_lighting: seed & 2 == 0 };
        let is_varied = |face: &UnitFace| tables.traits(grid.block(face.0)).varied_cube;
        let (mut faces, _) = unit_faces(&grid, area, tables, quality);
        faces.retain(is_varied);
        faces.sort();
        let expected: Vec<_> = naive_faces(&grid, area, tables, quality).into_iter().filter(is_varied).collect();
        assert!(!expected.is_empty() && faces == expected, "seed {seed}");
    }
}

#[test]
fn plants_take_the_light_of_their_own_cell() {
    let registry = BlockRegistry::default();
    let patch = ((12, 16, 12), (19, 16, 19));
    let torch = (14, 17, 14);
    let scene = scene_with(&registry, &[(patch.0, patch.1, "tall_grass"), (torch, torch, "torch")]);
    let grid = scene.grid();
    let (mut faces, _) = unit_faces(&grid, BlockBox::new((0, 0, 0), (31, 31, 31)), &scene.tables, BEST);
    faces.retain(|face| face.0.y == 16);
    assert_eq!(faces.len(), 2 * 8 * 8);
    for (pos, _, corners) in faces {
        let light = grid.tile(pos.tile()).light_at(pos.cell());
        assert!(light.block() > 0);
        assert_eq!(corners, even_corners(light), "at {pos}");
    }
}

#[test]
fn models_take_each_colour_as_they_would_take_white() {
    let registry = BlockRegistry::default();
    let faces_by = |lamp: &str| {
        let row = |z: i32, name: &'static str| ((12, 16, z), (19, 16, z), name);
        let boxes = [row(13, "slab"), row(15, "fence"), row(17, "tall_grass"), ((14, 19, 14), (14, 19, 14), lamp)];
        let scene = scene_with(&registry, &boxes);
        let (mut faces, _) = unit_faces(&scene.grid(), BlockBox::new((0, 0, 0), (31, 31, 31)), &scene.tables, BEST);
        faces.retain(|face| face.0.y == 16);
        faces.sort();
        faces
    };
    let white = faces_by("lamp");
    assert!(white.iter().any(|face| face.2[0][1] > 10));
    for (color, lamp) in ["red_lamp", "green_lamp", "blue_lamp"].into_iter().enumerate() {
        let mut expected = white.clone();
        for corner in expected.iter_mut().flat_map(|face| &mut face.2) {
            (0..3).filter(|&other| other != color).for_each(|other| corner[3 + other] = 0);
        }
        assert_eq!(faces_by(lamp), expected, "{lamp}");
    }
}

#[test]
fn colour_that_a_tile_does_not_show_leaves_its_quads_alone() {
    let registry = Scene::registry();
    let mut scene = Scene::random(&registry, &mut fastrand::Rng::with_seed(1), true);
    scene.light_in_chunks(4);
    let white = scene.grid();
    // The far corner of a diagonal neighbour.
    let corner = &mut scene.tile_mut(BlockPos::new(0, 0, 0)).light;
    let before = corner.clone();
    *corner = TileLight::from_fn(|cell| if cell == 0 { Light::colored(0, [9, 0, 0]) } else { before.get(cell) });
    let colored = scene.grid();
    for (ambient_occlusion, smooth_lighting) in [(true, true), (true, false), (false, true), (false, false)] {
        let quality = Quality { ambient_occlusion, smooth_lighting };
        let mesh =
            |grid| Mesher::default().mesh(grid, BlockBox::new((16, 16, 16), (31, 31, 31)), &scene.tables, quality);
        assert!(mesh(&white).iter().any(Option::is_some));
        assert_eq!(mesh(&white), mesh(&colored), "{quality:?}");
    }
}

#[test]
fn light_does_not_leak_between_walls_that_meet_along_an_edge() {
    let registry = BlockRegistry::default();
    let scene = scene_with(
        &registry,
        &[
            ((0, 15, 0), (63, 15, 63), "stone"),
            ((32, 0, 0), (32, 47, 31), "stone"),
            ((0, 0, 32), (31, 47, 32), "stone"),
            ((33, 16, 33), (33, 16, 33), "lamp"),
        ],
    );
    let (faces, _) = unit_faces(&scene.grid(), BlockBox::new((16, 0, 16), (47, 31, 47)), &scene.tables, BEST);
    let front = |face: &UnitFace| face.0.neighbor(Face::nearest(scene.tables.faces[face.1 as usize].normal()));
    let (behind, beside): (Vec<_>, Vec<_>) =
        faces.into_iter().partition(|face| front(face).x < 32 && front(face).z < 32);
    assert!(behind.len() > 256 && behind.iter().all(|face| face.2.iter().all(|corner| corner[1] == 0)));
    assert!(beside.iter().any(|face| face.2[0][1] > 20));
}

#[test]
fn cubes_that_look_the_same_hide_or_share_their_inner_faces() {
    let registry = BlockRegistry::default();
    let blocks = r#"(blocks: [
        (name: "both", texture: "leaves", layer: Cutout),
        (name: "hidden", texture: "leaves", layer: Cutout, inner_faces: Hidden),
        (name: "shared", texture: "leaves", layer: Cutout, inner_faces: Shared, properties: {"age": ["0", "1"]}),
        (name: "solid", texture: "leaves", inner_faces: Shared),
    ])"#;
    registry.define(crate::block::BlockSet::from_ron(blocks).unwrap()).unwrap();
    for (west, east, expected) in [
        ("both", "both", (12, 0)),
        ("hidden", "hidden", (10, 0)),
        ("shared", "shared[age=1]", (10, 1)),
        ("shared", "hidden", (12, 0)),
        ("shared", "pine_leaves", (12, 0)),
        ("solid", "solid", (10, 0)),
    ] {
        // The two lie in different tiles.
        let scene = scene_with(&registry, &[((15, 8, 8), (15, 8, 8), west), ((16, 8, 8), (16, 8, 8), east)]);
        let (faces, _) = unit_faces(&scene.grid(), BlockBox::new((0, 0, 0), (31, 31, 31)), &scene.tables, BEST);
        let two_sided = faces.iter().filter(|face| scene.tables.faces[face.1 as usize].has(FaceDef::TWO_SIDED)).count();
        assert_eq!((faces.len() - two_sided, two_sided), expected, "{west} beside {east}");
    }
}

#[test]
fn models_cull_against_neighbours_and_join_them() {
    let registry = BlockRegistry::default();
    let faces_at = |boxes: &[_], pos: (i32, i32, i32)| {
        let scene = scene_with(&registry, boxes);
        let (faces, _) = unit_faces(&scene.grid(), BlockBox::new((0, 0, 0), (31, 31, 31)), &scene.tables, BEST);
        faces.iter().filter(|face| face.0 == pos.into()).count()
    };
    let (here, east, below) = ((15, 16, 15), (16, 16, 15), (15, 15, 15));
    assert_eq!(faces_at(&[(here, here, "slab")], here), 6);
    assert_eq!(faces_at(&[(here, east, "slab")], here), 5);
    assert_eq!(faces_at(&[(here, here, "slab"), (east, east, "slab[type=top]")], here), 6);
    assert_eq!(faces_at(&[(here, here, "slab"), (below, below, "stone")], here), 5);
    assert_eq!(faces_at(&[(here, here, "slab"), (below, below, "stone")], below), 5);
    assert_eq!(faces_at(&[(here, here, "tall_grass")], here), 2);
    assert_eq!(faces_at(&[(here, here, "fence"), (east, east, "glass_pane")], here), 6);
    assert_eq!(faces_at(&[(here, east, "fence")], here), 6 + 2 * 4);
}
