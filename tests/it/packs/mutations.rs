//! Seeded damage to every kind of file, as a quick twin of the fuzz target.

use super::{Draft, WHITE, cube_of, png, states_of};
use bevy_strata::{
    pack::{Pack, ResourcePacks},
    prelude::*,
};
use fastrand::Rng;
use serde_json::{Value, json};

const ROUNDS: u64 = 600;

fn whole() -> Draft {
    let face = json!({"texture": "#all", "uv": [0, 2, 16, 9], "rotation": 90, "cullface": "up", "tintindex": 0});
    let rotation = json!({"origin": [8, 8, 8], "axis": "x", "angle": 22.5, "rescale": true});
    let element = json!({"from": [1, 2, 3], "to": [9, 16, 12], "rotation": rotation, "faces": {"up": face}});
    let apply = json!([{"model": "test:block/x", "x": 90, "uvlock": true, "weight": 2}, {"model": "test:block/x"}]);
    let frames = json!({"frametime": 2, "interpolate": true, "height": 4, "frames": [1, {"index": 0, "time": 3}]});
    let strip = png(4, 8, |x, y| [x as u8 * 60, y as u8 * 30, 200, 255 - x as u8 * 80]);
    Draft::default()
        .file("textures/block/strip.png", strip.clone())
        .file("textures/block/strip_n.png", strip.clone())
        .file("textures/block/strip_s.png", strip)
        .file("textures/block/strip.png.mcmeta", json!({"animation": frames}).to_string())
        .model("base", json!({"elements": [element]}))
        .model("x", json!({"parent": "test:block/base", "textures": {"all": "#skin", "skin": "test:block/strip"}}))
        .blockstate("x", json!({"multipart": [{"when": {"OR": [{"a": "1|2"}, {"b": true}]}, "apply": apply}]}))
}

fn damage_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    match rng.u8(..4) {
        0 => bytes[at] = rng.u8(..),
        1 => bytes[at] ^= 1 << rng.u8(..8),
        2 => bytes.truncate(at),
        _ => bytes.insert(at, b"{}[]\",:/*-0e"[rng.usize(..12)]),
    }
}

/// Keeps it JSON, so that the damage gets past the parser.
fn damage_value(value: &mut Value, rng: &mut Rng) {
    let inner = match value {
        Value::Array(items) if !items.is_empty() => rng.choice(items.iter_mut()),
        Value::Object(fields) if !fields.is_empty() => rng.choice(fields.values_mut()),
        _ => None,
    };
    if let Some(inner) = inner.filter(|_| rng.u8(..8) > 0) {
        return damage_value(inner, rng);
    }
    let odd =
        json!([null, 0, -1, 1, 90, 89.99, 1e-30, 3e38, -3e38, 1e300, 999_999, "", "#all", "test:block/x", [], {}]);
    *value = odd[rng.usize(..16)].clone();
}

/// Returns whether the block survived. One that does not must be blamed on a file.
fn survives(registry: &BlockRegistry, pack: Pack, seed: u64) -> bool {
    let contents = ResourcePacks::new([pack]).load();
    contents.define(registry).unwrap();
    let has_block = contents.blocks().contains(&"test:x");
    for state in states_of(&contents, "test:x").iter().filter(|_| has_block) {
        let quads = registry.get(state).map(|block| registry.quads(block)).unwrap_or_default();
        assert!(quads.iter().flat_map(|quad| quad.corners).all(|corner| corner.is_finite()), "seed {seed}");
    }
    has_block
}

#[test]
fn damage_never_panics_and_never_spreads() {
    let bystander = Draft::default().texture("white", |_, _| WHITE).block("good", cube_of("white")).pack();
    let (registry, whole, mut survivors) = (BlockRegistry::default(), whole(), 0);
    for seed in 0..ROUNDS {
        let (mut rng, mut draft) = (Rng::with_seed(seed), whole.clone());
        let bytes = rng.choice(draft.0.values_mut()).unwrap();
        match serde_json::from_slice::<Value>(bytes).ok().filter(|_| rng.bool()) {
            Some(mut value) => {
                damage_value(&mut value, &mut rng);
                *bytes = value.to_string().into_bytes();
            }
            None => damage_bytes(bytes, &mut rng),
        }
        let contents = ResourcePacks::new([bystander.clone(), draft.pack()]).load();
        let is_blamed = contents.problems().iter().any(|problem| problem.blocks == ["test:x"]);
        assert!(contents.blocks().contains(&"test:good"), "seed {seed}");
        assert_eq!(survives(&registry, draft.pack(), seed), !is_blamed, "seed {seed}");
        survivors += u64::from(!is_blamed);
    }
    assert!((ROUNDS / 10..ROUNDS * 9 / 10).contains(&survivors), "{survivors} survived");
}

#[test]
fn a_damaged_archive_never_panics() {
    let (registry, whole) = (BlockRegistry::default(), whole().zipped(str::to_owned));
    let survived = |seed: &u64| {
        let mut bytes = whole.clone();
        damage_bytes(&mut bytes, &mut Rng::with_seed(*seed));
        survives(&registry, Pack::from_zip("damaged.zip", bytes), *seed)
    };
    assert!((1..500).contains(&(0..500).filter(survived).count()));
}
