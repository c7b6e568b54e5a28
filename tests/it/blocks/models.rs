//! Parts with textures and turns of their own, variants, and shapes that differ from the look.

use super::{define, info};
use crate::{
    meshes::quads,
    support::{Game, WIDTHS, flat, settings},
};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{block::ModelQuad, prelude::*};

/// Defines the block `thing` with this model.
fn define_thing(registry: &BlockRegistry, model: &str) -> Block {
    define(registry, &format!(r#"(blocks: [(name: "thing", model: "m")], models: {{"m": {model}}})"#)).unwrap();
    registry.get("thing").unwrap()
}

fn quads_of(model: &str) -> Vec<ModelQuad> {
    let registry = BlockRegistry::default();
    registry.quads(define_thing(&registry, model))
}

fn facing(quads: &[ModelQuad], normal: Vec3) -> &ModelQuad {
    quads.iter().find(|quad| quad.normal().abs_diff_eq(normal, 1e-4)).unwrap_or_else(|| panic!("none faces {normal}"))
}

fn uv_at(quad: &ModelQuad, corner: Vec3) -> Vec2 {
    let index = quad.corners.iter().position(|own| own.abs_diff_eq(corner, 1e-4));
    quad.uvs[index.unwrap_or_else(|| panic!("{corner} is not among {:?}", quad.corners))]
}

/// A loaded world of stone below y = 8.
fn game_with(width: u32, model: &str) -> (Game, BlockRegistry) {
    let mut game = Game::new(settings(width), flat(8));
    let registry = game.world().resource::<BlockRegistry>().clone();
    define_thing(&registry, model);
    game.loader(Vec3::ZERO, 32);
    game.settle();
    (game, registry)
}

#[test]
fn a_part_has_its_own_textures_and_uvs() {
    let top_corners = [vec3(0.0, 0.5, 0.0), vec3(1.0, 0.5, 0.0), vec3(1.0, 0.5, 1.0), vec3(0.0, 0.5, 1.0)];
    for quarters in 0..4 {
        let quads = quads_of(&format!(
            r#"(parts: [(
                to: (16, 8, 16), texture: (top: "sand"),
                faces: (top: (uv: (4, 2, 12, 6), rotation: {}), bottom: (visible: false)),
            )])"#,
            quarters * 90
        ));
        let (top, side) = (facing(&quads, Vec3::Y), facing(&quads, Vec3::Z));
        assert_eq!((quads.len(), top.texture.as_deref(), side.texture.as_deref()), (5, Some("sand"), Some("thing")));
        // The texture's top left corner goes round clockwise.
        assert_eq!(uv_at(top, top_corners[quarters]), vec2(4.0, 2.0) / 16.0);
        assert_eq!(uv_at(top, top_corners[(quarters + 1) % 4]), vec2(12.0, 2.0) / 16.0);
        assert_eq!(uv_at(side, vec3(0.0, 0.5, 1.0)), vec2(0.0, 0.5));
    }
}

#[test]
fn a_part_turns_by_any_angle_about_its_origin() {
    for degrees in (-170..=170).step_by(17) {
        let part = format!("(from: (7, 0, -4), to: (9, 2, 8), rotation: (origin: (8, 0, 8), y: {degrees}))");
        let quads = quads_of(&format!("(parts: [{part}])"));
        // Clockwise from above takes north toward east.
        let (sin, cos) = (degrees as f32).to_radians().sin_cos();
        let ahead = vec3(sin, 0.0, -cos);
        let middle = facing(&quads, ahead).corners.into_iter().sum::<Vec3>() / 4.0;
        assert!(middle.abs_diff_eq(vec3(0.5, 1.0 / 16.0, 0.5) + ahead * 0.75, 1e-4), "{degrees}: {middle}");
        assert_eq!(quads.len(), 6);
    }
}

#[test]
fn mistakes_name_the_model_and_the_field() {
    for (model, words) in [
        ("(parts: [(), (to: (32, 32, 32), rotation: (y: 45))])", ["part 2", "-16 to 32"]),
        ("(parts: [(faces: (top: (rotation: 45)))])", ["part 1", "multiple of 90"]),
        ("(parts: [(scale: 2)])", ["`scale`", "`mesh`"]),
        ("(parts: [()], variants: [(), (weight: 0)])", ["variant 2", "`weight`"]),
        ("(parts: [()], variants: [(offset: (0, 17, 0))])", ["variant 1", "-16 to 32"]),
        ("(collision: [(to: (16, 33, 16))])", ["`collision`", "box 1"]),
    ] {
        let ron = format!(r#"(models: {{"m": {model}}})"#);
        let message = define(&BlockRegistry::default(), &ron).unwrap_err().to_string();
        assert!(message.contains("`m`") && words.iter().all(|word| message.contains(word)), "{message}");
    }
}

#[test]
fn variants_are_picked_by_weight_and_meshed_the_same_at_every_chunk_width() {
    let variant =
        |weight: u32, texture: &str| format!(r#"(weight: {weight}, parts: [(to: (16, 4, 16), texture: "{texture}")])"#);
    let model = format!("(variants: [{}, {}])", variant(3, "sand"), variant(1, "dirt"));
    for width in WIDTHS {
        let (mut game, registry) = game_with(width, &model);
        let (thing, area) = (game.block("thing"), BlockBox::new((-12, 8, -12), (11, 8, 11)));
        game.fill(area, "thing");
        game.settle();
        let mut tops = quads(&mut game, |mesh| !mesh.is_horizon());
        tops.retain(|(_, quad)| quad.normal.y > 0.5 && &*quad.texture != "stone");
        assert_eq!(tops.len(), 24 * 24);
        for (origin, quad) in &tops {
            let pos = *origin + quad.corners[0].midpoint(quad.corners[2]).floor().as_ivec3();
            assert_eq!(registry.quads_at(thing, pos)[0].texture.as_ref(), Some(&quad.texture), "at {pos}");
        }
        let rare = tops.iter().filter(|(_, quad)| &*quad.texture == "dirt").count();
        assert!((100..190).contains(&rare), "{rare} of 576, where a quarter is 144");
    }
}

#[test]
fn a_cube_with_an_overlay_stays_a_merged_opaque_cube() {
    let (mut game, registry) = game_with(16, r#"(parts: [(), (texture: "vine", layer: Cutout)])"#);
    assert!(info(&registry, "thing").is_cube() && info(&registry, "thing").opacity() == 15);
    game.fill(BlockBox::new((2, 20, 2), (5, 20, 5)), "thing");
    game.settle();
    let all = quads(&mut game, |mesh| !mesh.is_horizon());
    let tops_of = |texture: &str| -> Vec<(Layer, f32)> {
        let tops = all.iter().filter(|(_, quad)| &*quad.texture == texture && quad.normal.y > 0.5);
        tops.map(|(origin, quad)| (quad.layer, origin.y as f32 + quad.corners[0].y)).collect()
    };
    assert_eq!(tops_of("thing"), [(Layer::Opaque, 21.0)]);
    assert_eq!(tops_of("vine").len(), 16);
    assert!(tops_of("vine").iter().all(|&(layer, y)| layer == Layer::Cutout && y > 21.0 && y < 21.01));
    // Those between two of the cubes are hidden.
    assert_eq!(all.iter().filter(|(_, quad)| &*quad.texture == "vine").count(), 2 * 16 + 4 * 4);
}

#[test]
fn a_tall_fence_is_higher_to_bodies_than_to_rays() {
    let (mut game, _) = game_with(16, "()");
    game.fill(BlockBox::new((0, 8, 0), (1, 8, 0)), "tall_fence");
    game.place((5, 8, 0), "fence");
    game.read(|voxels| {
        let heights: Vec<f32> = voxels.collision_boxes((0, 8, 0)).unwrap().iter().map(|part| part.max.y).collect();
        assert_eq!(heights, [1.5, 1.5], "a post and one arm");
        assert_eq!(voxels.collision_boxes((5, 8, 0)).unwrap()[0].max.y, 1.0);
        assert_eq!(voxels.shape_boxes((0, 8, 0)).unwrap().len(), 3, "a post and two rails");
        assert_eq!(voxels.quads((0, 8, 0)).unwrap().iter().filter(|quad| quad.toward.is_some()).count(), 2 * 5);
        let hit = voxels.raycast(Ray3d::new(vec3(0.5, 12.0, 0.5), Dir3::NEG_Y), 10.0).hit().unwrap();
        assert_eq!(hit.distance, 3.0);
    });
}

#[test]
fn rays_hit_the_nearest_outline_however_far_it_reaches() {
    let (mut game, _) = game_with(16, "(parts: [(to: (4, 4, 4))], outline: [(from: (-12, 5, 3), to: (9, 28, 21))])");
    let (mut rng, area) = (fastrand::Rng::with_seed(20), BlockBox::new((-3, 20, -3), (3, 26, 3)));
    for pos in area.iter() {
        match rng.u8(..24) {
            0 => game.place(pos, "thing"),
            1 => game.place(pos, "slab"),
            _ => {}
        }
    }
    game.read(|voxels| {
        let mut boxes = Vec::new();
        for pos in area.iter() {
            let corner = pos.as_ivec3().as_dvec3();
            let placed = voxels.shape_boxes(pos).unwrap().into_iter();
            boxes.extend(placed.map(|part| (corner + part.min.as_dvec3(), corner + part.max.as_dvec3())));
        }
        let mut hits = 0;
        for _ in 0..500 {
            let mut random = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
            let direction = random().normalize();
            let origin = DVec3::Y * 23.5 + random() * 4.0 - direction * 12.0;
            let entry = |&(min, max): &(DVec3, DVec3)| {
                let (a, b) = ((min - origin) / direction, (max - origin) / direction);
                Some(a.min(b).max_element()).filter(|&enter| enter <= a.max(b).min_element())
            };
            let expected = boxes.iter().filter_map(entry).reduce(f64::min);
            let found = voxels.raycast_local(origin, direction, 30.0, |_, info| info.has_shape() && !info.is_cube());
            let distances = found.hit().map(|hit| f64::from(hit.distance)).zip(expected);
            assert_eq!(found.hit().is_some(), expected.is_some(), "from {origin} along {direction}");
            assert!(distances.is_none_or(|(found, expected)| (found - expected).abs() < 1e-4), "{distances:?}");
            hits += usize::from(expected.is_some());
        }
        assert!(hits > 50, "{hits}");
    });
}

#[test]
fn a_part_reads_back_whether_it_has_ambient_occlusion() {
    for has_it in [false, true] {
        let quads = quads_of(&format!("(parts: [(from: (2, 2, 2), to: (9, 9, 9), ambient_occlusion: {has_it})])"));
        assert_eq!(quads.iter().map(|quad| quad.ambient_occlusion).collect::<Vec<_>>(), [has_it; 6]);
    }
}
