//! What a block gets from its blockstate, its models and its textures.

use super::{Draft, WHITE, child_of, cube_of, load, made_of, quads, textures};
use bevy::prelude::*;
use bevy_strata::{
    block::{BlockSet, Tint},
    pack::{PackTint, ResourcePacks},
    prelude::*,
};
use serde_json::{Value, json};

/// Adds a small model for each name, with a texture of that name.
fn with_markers(draft: Draft, names: &[&str]) -> Draft {
    names.iter().fold(draft, |draft, name| {
        draft.texture(name, |_, _| WHITE).model(name, child_of("block/fence_post", "texture", name))
    })
}

fn apply(name: &str) -> Value {
    json!({"model": format!("test:block/{name}")})
}

#[test]
fn a_variant_matches_whatever_the_order_and_the_other_properties() {
    let variants =
        json!({"lit=true,facing=east": apply("a"), "facing=east,lit=false": apply("b"), "facing=north": apply("c")});
    let registry =
        with_markers(Draft::new(), &["a", "b", "c"]).blockstate("x", json!({"variants": variants})).registry();
    for (state, marker) in [
        ("test:x[facing=east,lit=true]", "a"),
        ("test:x[age=3,facing=east,lit=false]", "b"),
        ("test:x[facing=north,lit=true]", "c"),
        ("test:x[facing=east]", "b"),
        ("test:x", "c"),
    ] {
        assert_eq!(textures(&registry, state), [marker], "{state}");
    }
    assert!(registry.get("test:x[facing=up]").is_err());
}

#[test]
fn every_part_whose_condition_holds_is_drawn() {
    let parts = json!([
        {"apply": apply("a")},
        {"when": {"AND": [{"lit": true}, {"OR": [{"mode": "p|q"}, {"age": 2}]}]}, "apply": apply("b")},
        {"when": {"mode": "!p|r", "lit": "false"}, "apply": [apply("c")]},
    ]);
    let registry = with_markers(Draft::new(), &["a", "b", "c"]).blockstate("x", json!({"multipart": parts})).registry();
    for (lit, age) in [(false, 1), (false, 2), (true, 1), (true, 2)] {
        for mode in ["p", "q", "r"] {
            let shown = [("a", true), ("b", lit && (mode != "r" || age == 2)), ("c", mode == "q" && !lit)];
            let wanted: Vec<&str> = shown.into_iter().filter(|part| part.1).map(|part| part.0).collect();
            let state = format!("test:x[age={age},lit={lit},mode={mode}]");
            assert_eq!(textures(&registry, &state), wanted, "{state}");
        }
    }
}

#[test]
fn positions_pick_from_a_list_by_weight() {
    let list = json!([apply("a"), {"model": "test:block/b", "weight": 3}]);
    let registry = with_markers(Draft::new(), &["a", "b"]).blockstate("x", json!({"variants": {"": list}})).registry();
    let block = registry.get("test:x").unwrap();
    let shows_b = |pos: &BlockPos| registry.quads_at(block, *pos)[0].texture.as_deref() == Some("test:block/b");
    let count = BlockBox::new((0, 0, 0), (39, 0, 49)).iter().filter(shows_b).count();
    assert!((1400..1600).contains(&count), "{count} of 2,000");
}

#[test]
fn slots_merge_before_they_resolve_and_elements_do_not_merge() {
    let sheet = json!([{"from": [0, 4, 0], "to": [16, 4, 16], "faces": {"up": {"texture": "#face"}}}]);
    let registry = with_markers(Draft::new(), &["a", "b"])
        .model("base", json!({"parent": "block/cube_all", "elements": sheet}))
        .model("middle", json!({"parent": "test:block/base", "textures": {"face": "#skin", "skin": "test:block/a"}}))
        .block("x", child_of("test:block/middle", "skin", "b"))
        .block("empty", json!({}))
        .registry();
    assert_eq!((quads(&registry, "test:x").len(), textures(&registry, "test:x")), (1, vec!["b".to_owned()]));
    assert!(quads(&registry, "test:empty").is_empty());
}

#[test]
fn the_top_pack_wins_file_by_file_and_replaces_a_stand_in() {
    let lower = with_markers(Draft::new(), &["a", "b"]).block("x", cube_of("a")).block("y", cube_of("a"));
    let upper = Draft::default().model("y", cube_of("b"));
    let (registry, _) = load([lower.pack(), upper.pack()]);
    assert_eq!([textures(&registry, "test:x"), textures(&registry, "test:y")], [["a"], ["b"]]);
    assert_eq!(textures(&load([upper.pack(), lower.pack()]).0, "test:y"), ["a"]);

    let lid = json!({"elements": [{"from": [0, 0, 0], "to": [16, 9, 16], "faces": {"up": {"texture": "#all"}}}]});
    let parents = Draft::default().file("minecraft:models/block/cube_all.json", lid.to_string());
    assert_eq!(quads(&load([parents.pack(), lower.pack()]).0, "test:x").len(), 1);
}

#[test]
fn alpha_or_render_type_chooses_the_layer_and_elements_the_shape() {
    let registry = Draft::new()
        .texture("holes", |x, _| [9, 9, 9, if x < 8 { 0 } else { 255 }])
        .texture("sheer", |_, _| [9, 9, 9, 128])
        .block("solid", cube_of("white"))
        .block("holes", cube_of("holes"))
        .block("sheer", cube_of("sheer"))
        .block("told", json!({"parent": "test:block/solid", "render_type": "minecraft:translucent"}))
        .block("plant", child_of("block/cross", "cross", "holes"))
        .block("post", child_of("block/fence_post", "texture", "white"))
        .registry();
    for (name, layer, is_cube, is_solid, opacity) in [
        ("solid", Layer::Opaque, true, true, 15),
        ("holes", Layer::Cutout, true, true, 0),
        ("sheer", Layer::Translucent, true, true, 0),
        ("told", Layer::Translucent, true, true, 0),
        ("plant", Layer::Cutout, false, false, 0),
        ("post", Layer::Opaque, false, true, 0),
    ] {
        let info = registry.info(registry.get(&format!("test:{name}")).unwrap());
        let found = (info.layer(), info.is_cube(), info.is_solid(), info.opacity());
        assert_eq!(found, (layer, is_cube, is_solid, opacity), "{name}");
        assert!(info.has_shape(), "{name}");
    }
}

#[test]
fn a_tintindex_from_0_on_takes_the_colour_that_code_chooses() {
    let lid = |index: i32| {
        let face = json!({"texture": "#all", "tintindex": index});
        made_of(json!([{"from": [0, 0, 0], "to": [16, 9, 16], "faces": {"up": face}}]))
    };
    let draft = Draft::new().block("tinted", lid(0)).block("plain", lid(-1));
    let registry = draft.registry();
    assert_eq!(["test:tinted", "test:plain"].map(|state| quads(&registry, state)[0].tint), [Some(Tint::Grass), None]);

    let red = PackTint::Fixed(LinearRgba::RED.into());
    ResourcePacks::new([draft.pack()]).with_tint("test:block/white", red).load().define(&registry).unwrap();
    let colors = ["test:tinted", "test:plain"].map(|state| quads(&registry, state)[0].color);
    assert_eq!(colors, [LinearRgba::RED, LinearRgba::WHITE]);
}

#[test]
fn a_block_file_can_name_a_model_or_a_blockstate_and_add_to_a_pack_block() {
    let variants = json!({"lit=false": apply("a"), "lit=true": apply("b")});
    let registry = with_markers(Draft::new(), &["a", "b"]).blockstate("x", json!({"variants": variants})).registry();
    let ron = r#"(
        blocks: [
            (name: "pole", model: "test:block/b"),
            (name: "signal", properties: {"lit": ["false", "true"]}, model: "test:x"),
        ],
        rules: [(names: ["test:x[lit=true]"], emission: 9)],
    )"#;
    registry.define(BlockSet::from_ron(ron).unwrap()).unwrap();
    for (state, marker) in [("pole", "b"), ("signal", "a"), ("signal[lit=true]", "b"), ("test:x[lit=true]", "b")] {
        assert_eq!(textures(&registry, state), [marker], "{state}");
    }
    assert_eq!(registry.info(registry.get("test:x[lit=true]").unwrap()).emission(), 9);
}

#[cfg(feature = "anvil")]
#[test]
fn minecraft_blocks_take_a_look_from_textures_alone_and_keep_their_light_and_fluid() {
    let texture = |draft: Draft, name: &str| {
        draft.file(&format!("minecraft:textures/block/{name}.png"), super::png(16, 16, |_, _| WHITE))
    };
    let draft = ["glowstone", "oak_log", "oak_log_top"]
        .into_iter()
        .fold(Draft::default(), texture)
        .file("minecraft:models/block/chest.json", "{}")
        .file("minecraft:blockstates/chest.json", json!({"variants": {"": {"model": "block/chest"}}}).to_string());
    let registry = draft.registry();
    bevy_strata::anvil::define_minecraft_blocks(&registry);

    assert_eq!(textures(&registry, "minecraft:glowstone"), ["glowstone"]);
    assert_eq!(registry.info(registry.get("minecraft:glowstone").unwrap()).emission(), 15);
    for (axis, end) in [("x", Vec3::X), ("y", Vec3::Y), ("z", Vec3::Z)] {
        for quad in quads(&registry, &format!("minecraft:oak_log[axis={axis}]")) {
            let shows_rings = quad.texture.as_deref() == Some("minecraft:block/oak_log_top");
            assert_eq!(shows_rings, quad.normal().dot(end).abs() > 0.5, "{axis}");
        }
    }
    let chest = registry.info(registry.get("minecraft:chest[waterlogged=true]").unwrap());
    assert!(chest.is_solid() && chest.fluid() == Some("water"));
}
