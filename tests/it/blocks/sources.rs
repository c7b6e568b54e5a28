//! Models from code.

use super::{define, info};
use crate::{
    meshes::quads,
    support::{Game, flat, install_log, logged, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    block::{ModelQuad, ModelSource, ModelState, ModelVariant, StateModel},
    prelude::*,
};

fn box_of(height: f32, texture: &str) -> [ModelQuad; 6] {
    Face::ALL.map(|face| ModelQuad::side(face, Vec3::ZERO, vec3(1.0, height, 1.0)).with_texture(texture))
}

/// Gives each block in `pack:` a box of one texture, as high as its property `height` says.
struct Boxes(&'static str);

impl ModelSource for Boxes {
    fn for_state(&self, state: ModelState) -> Option<StateModel> {
        let height = state.property("height").map_or(1.0, |height| height.parse().unwrap());
        state.name().starts_with("pack:").then(|| StateModel::new(box_of(height, self.0)))
    }

    fn named(&self, name: &str, _: ModelState) -> Option<StateModel> {
        (name == "pack:half").then(|| StateModel::new(box_of(0.5, self.0)))
    }
}

fn texture_of(registry: &BlockRegistry, state: &str) -> String {
    registry.quads(registry.get(state).unwrap())[0].texture.as_deref().unwrap().to_owned()
}

#[test]
fn a_source_gives_models_to_old_and_new_states_and_can_be_replaced() {
    let registry = BlockRegistry::default();
    define(&registry, r#"(fallback: true, rules: [(names: ["pack:old"], texture: "dirt", emission: 5)])"#).unwrap();
    define(&registry, r#"(blocks: [(name: "pack:own", texture: "clay"), (name: "step", model: "pack:half")])"#)
        .unwrap();
    let old = registry.get("pack:old").unwrap();
    assert!(registry.get("pack:new").is_err() && info(&registry, "step").is_placeholder());

    for texture in ["sand", "snow"] {
        registry.set_model_source("pack", Boxes(texture)).unwrap();
        for state in ["pack:old", "pack:new", "step"] {
            assert_eq!(texture_of(&registry, state), texture, "{state}");
        }
    }
    assert_eq!((texture_of(&registry, "pack:own").as_str(), registry.info(old).emission()), ("clay", 5));
    assert!(info(&registry, "pack:new").is_cube() && !info(&registry, "step").is_placeholder());
    let wet = info(&registry, "pack:new[height=0.25,waterlogged=true]");
    assert_eq!((wet.outline_boxes().next().unwrap().max.y, wet.fluid()), (0.25, Some("water")));

    registry.remove_model_source("pack").unwrap();
    assert_eq!(texture_of(&registry, "pack:old"), "dirt");
    assert!(info(&registry, "pack:new").is_placeholder());
}

#[test]
fn a_bad_model_costs_only_its_own_state() {
    install_log();
    let registry = BlockRegistry::default();
    registry.set_model_source("pack", Boxes("sand")).unwrap();
    for height in ["2.5", "NaN", "-2"] {
        assert!(info(&registry, &format!("pack:too_tall[height={height}]")).is_placeholder(), "{height}");
    }
    assert!(!info(&registry, "pack:too_tall[height=2]").is_placeholder());
    assert!(logged("pack:too_tall").iter().any(|line| line.contains("-1 to 2")));

    let weightless = StateModel::default().with_part([ModelVariant::new(0, box_of(1.0, "sand"))]);
    assert!(registry.define_model("m", weightless).unwrap_err().to_string().contains("`weight`"));
    assert!(registry.define(BlockDefinition::new("thing").model("m")).is_err());
}

#[test]
fn a_quad_of_any_shape_is_meshed_with_its_area_its_uvs_and_smooth_light() {
    let mut game = Game::new(settings(16), flat(8));
    let registry = game.world().resource::<BlockRegistry>().clone();
    // A sloping trapezoid that hangs over the next cell, with its texture laid on from above.
    let corners = [vec3(0.25, 0.6, 0.0), vec3(-0.5, 0.2, 1.0), vec3(1.0, 0.2, 1.0), vec3(0.75, 0.6, 0.0)];
    let quad = ModelQuad::new(corners, corners.map(|corner| corner.xz())).with_texture("sand");
    registry.define_model("ramp", StateModel::new([quad.clone()])).unwrap();
    registry.define(BlockDefinition::new("ramp").model("ramp")).unwrap();
    game.loader(Vec3::ZERO, 32);
    game.settle();
    game.place((0, 8, 0), "ramp");
    game.place((3, 8, 0), "lamp");
    game.settle();

    let mut drawn = quads(&mut game, |mesh| !mesh.is_horizon());
    drawn.retain(|(_, piece)| &*piece.texture == "sand");
    let mut area = Vec3::ZERO;
    for (origin, piece) in &drawn {
        let [a, b, c, d] = piece.corners.map(|corner| corner + (origin.as_ivec3() - IVec3::Y * 8).as_vec3());
        assert!(c == d && piece.normal.abs_diff_eq(quad.normal(), 1e-4));
        assert!([a, b, c].into_iter().zip(piece.uvs).all(|(corner, uv)| corner.xz().abs_diff_eq(uv, 1e-4)));
        area += (b - a).cross(c - a) / 2.0;
    }
    assert!(area.abs_diff_eq(vec3(0.0, 1.0, 0.4), 1e-4), "{area}");
    // One triangle has the edge that runs toward the lamp.
    assert!(drawn.iter().any(|(_, piece)| piece.block_light[1] < piece.block_light[2]), "{drawn:?}");
}
