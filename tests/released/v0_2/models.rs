//! Models from files, from code and from a source.

use bevy::{
    math::{Affine3A, bounding::Aabb3d},
    prelude::*,
};
use bevy_strata::{
    block::{BlockSet, ModelError, ModelQuad, ModelSource, ModelState, ModelVariant, StateModel, Tint},
    prelude::*,
};
use std::sync::Arc;

const MODELS: &str = r##"(
    blocks: [
        (name: "desk", properties: {"tall": ["false", "true"]}, model: "desk", texture: "planks"),
        (name: "paving", model: "paving"),
        (name: "urn", model: "urn", texture: "bricks"),
        (name: "unseen_wall", model: "invisible"),
    ],
    models: {
        "desk": (
            parts: [
                (
                    from: (6, 0, 6), to: (10, 13, 10), texture: "log_side", uv: (0, 0, 16, 16),
                    faces: (top: (visible: false), north: (uv: (0, 0, 8, 8), rotation: 90), bottom: (), south: (), west: (), east: ()),
                    color: "#ff8080", tint: Foliage, layer: Cutout, emission: 3, shade: false, ambient_occlusion: false, two_sided: true,
                ),
                (from: (0, 12, 2), to: (16, 14, 14), rotation: (origin: (8, 13, 8), x: -22.5, y: 0, z: 0)),
                (from: (0, 0, 0), to: (1, 1, 1), visible: false),
            ],
            outline: [(from: (0, 0, 0), to: (16, 12, 16)), (toward: North, from: (6, 0, 0), to: (10, 4, 2))],
            collision: [(when: "tall=false", from: (4, 0, 4), to: (12, 16, 12)), (when: "tall=true", from: (4, 0, 4), to: (12, 24, 12))],
        ),
        "paving": (variants: [
            (weight: 3, parts: [(texture: "cobblestone")]),
            (weight: 2, parts: [(texture: "bricks")], x: 0, y: 180, z: 0, offset: (0, 0, 0)),
        ]),
        "urn": (parts: [(mesh: "models/urn.gltf#Mesh0/Primitive0", scale: 0.5, from: (2, 0, 2), to: (14, 8, 14))]),
    },
)"##;

fn shows(quad: &ModelQuad, texture: &str) -> bool {
    quad.texture.as_deref() == Some(texture)
}

fn height_of(quads: &[ModelQuad]) -> f32 {
    quads.iter().flat_map(|quad| quad.corners).map(|corner| corner.y).fold(0.0, f32::max)
}

fn sides_up_to(height: f32) -> [ModelQuad; 6] {
    Face::ALL.map(|face| ModelQuad::side(face, Vec3::ZERO, Vec3::new(1.0, height, 1.0)).with_texture("sand"))
}

fn box_up_to(height: f32) -> Aabb3d {
    Aabb3d { min: Vec3::ZERO.into(), max: Vec3::new(1.0, height, 1.0).into() }
}

pub fn from_files() {
    let r = BlockRegistry::default();
    r.define(BlockSet::from_ron(MODELS).unwrap()).unwrap();
    let info = |state: &str| r.info(r.get(state).unwrap());
    let desk: Vec<ModelQuad> = r.quads(r.get("desk").unwrap());
    let leg = desk.iter().find(|quad| shows(quad, "log_side")).unwrap();
    assert_eq!((leg.tint, leg.layer, leg.emission), (Some(Tint::Foliage), Some(Layer::Cutout), 3_u8));
    assert!(leg.two_sided && !leg.shade && leg.color.red > leg.color.green && desk.iter().any(|quad| shows(quad, "planks")));

    assert_eq!(info("desk").outline_boxes().collect::<Vec<Aabb3d>>(), [box_up_to(0.75)]);
    let tops = ["desk", "desk[tall=true]", "urn"].map(|state| info(state).collision_bounds().unwrap().max.y);
    assert_eq!(tops, [1.0, 1.5, 0.5]);
    assert_eq!((info("slab").fixed_collision_boxes(), info("fence").fixed_collision_boxes()), (Some(vec![box_up_to(0.5)]), None));
    assert!(info("slab").closes(Face::NegY) && !info("slab").closes(Face::PosY));
    assert!(info("unseen_wall").is_solid() && r.quads(r.get("unseen_wall").unwrap()).is_empty());

    let paving = r.get("paving").unwrap();
    assert!(r.info(paving).is_cube());
    for texture in ["cobblestone", "bricks"] {
        assert!((0..100).any(|x| r.quads_at(paving, (x, 0, 0)).iter().all(|quad| shows(quad, texture))));
    }
}

pub fn quads() {
    let mut quad = ModelQuad::new([Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y], [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
    assert_eq!((quad.normal(), quad.corners[1], quad.uvs[1], quad.cull, quad.toward), (Vec3::Z, Vec3::X, Vec2::ONE, None, None));
    assert!(quad.shade && quad.ambient_occlusion && !quad.two_sided && !quad.plant);
    (quad.tint, quad.plant, quad.toward) = (Some(Tint::Grass), true, Some(Face::NegZ));
    quad.tint = Some(Tint::Water);
    let turned = quad.with_color(LinearRgba::RED).transformed(Affine3A::from_rotation_y(std::f32::consts::PI));
    assert!(turned.normal().abs_diff_eq(Vec3::NEG_Z, 1e-4));
    assert_eq!((turned.toward, turned.color, turned.tint), (Some(Face::PosZ), LinearRgba::RED, Some(Tint::Water)));

    let triangle = ModelQuad::triangle([Vec3::ZERO, Vec3::X, Vec3::Y], [Vec2::ZERO, Vec2::X, Vec2::Y]);
    assert_eq!(triangle.corners[2], triangle.corners[3]);
    assert_eq!(ModelQuad::side(Face::PosY, Vec3::ZERO, Vec3::ONE).cull, Some(Face::PosY));
    let of_mesh: Vec<ModelQuad> = ModelQuad::from_mesh(&Mesh::from(Cuboid::new(1.0, 0.5, 1.0))).unwrap();
    assert_eq!(height_of(&of_mesh), 0.25);
}

pub fn from_code() {
    let tuft = ModelVariant::new(3, vec![ModelQuad::side(Face::PosZ, Vec3::ZERO, Vec3::splat(0.5))]);
    let (weight, quads): (u32, &Arc<[ModelQuad]>) = (tuft.weight, &tuft.quads);
    assert_eq!((weight, quads.len()), (3, 1));
    let mut model = StateModel::new(sides_up_to(0.25))
        .with_part([tuft])
        .with_outline([box_up_to(0.5)])
        .with_collision([box_up_to(0.25)])
        .with_layer(Layer::Cutout);
    model.blocks_light = true;
    assert_eq!((model.parts.len(), model.layer), (2, Some(Layer::Cutout)));
    assert_eq!((&model.outline, &model.collision), (&Some(vec![box_up_to(0.5)]), &Some(vec![box_up_to(0.25)])));
    assert!(model.check().is_ok());

    let r = BlockRegistry::default();
    r.define_model("mat", model).unwrap();
    r.define(BlockDefinition::new("doormat").model("mat")).unwrap();
    let mat = r.get("doormat").unwrap();
    assert_eq!((r.info(mat).layer(), r.info(mat).collision_bounds()), (Layer::Cutout, Some(box_up_to(0.25))));
    assert_eq!(height_of(&r.quads(mat)), 0.5);

    let endless = StateModel::new(sides_up_to(f32::NAN));
    let error: ModelError = endless.check().unwrap_err();
    assert!(!error.to_string().is_empty() && r.define_model("mat", endless).is_err());
}

struct Dunes;

impl ModelSource for Dunes {
    fn for_state(&self, state: ModelState) -> Option<StateModel> {
        let depth: f32 = state.property("depth")?.parse().ok()?;
        (state.name() == "dune").then(|| StateModel::new(sides_up_to(depth / 16.0)))
    }

    fn named(&self, name: &str, state: ModelState) -> Option<StateModel> {
        let is_thick = state.properties().any(|property| property == ("thick", "true"));
        (name == "game:rug").then(|| StateModel::new(sides_up_to(if is_thick { 0.25 } else { 0.125 })))
    }
}

pub fn from_a_source() {
    struct Silent;
    impl ModelSource for Silent {}

    let r = BlockRegistry::default();
    r.define(BlockDefinition::new("rug").property("thick", ["false", "true"]).model("game:rug")).unwrap();
    let rug = r.get("rug[thick=true]").unwrap();
    assert!(r.info(rug).is_placeholder());
    r.set_model_source("dunes", Dunes).unwrap();
    r.set_model_source("silent", Silent).unwrap();
    assert_eq!([rug, r.get("dune[depth=8]").unwrap()].map(|block| height_of(&r.quads(block))), [0.25, 0.5]);
    r.remove_model_source("dunes").unwrap();
    assert!(r.info(rug).is_placeholder());
}
