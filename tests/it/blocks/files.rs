//! Mistakes and encodings.

use super::{define, info};
use crate::support::{Game, flat, install_log, logged, settings};
use bevy::prelude::*;
use bevy_strata::{
    block::{BlockError, BlockSet},
    prelude::*,
};
use std::fs;

const STOVE: &str = r#"blocks: [(name: "stove", properties: {"lit": ["false", "true"]})]"#;

/// Defines a file in a new registry, and returns that with the warnings that name the file.
fn load(contents: impl AsRef<[u8]>) -> Result<(BlockRegistry, Vec<String>), BlockError> {
    install_log();
    let (folder, registry) = (tempfile::tempdir().unwrap(), BlockRegistry::default());
    let path = folder.path().join("game.blocks.ron");
    fs::write(&path, contents).unwrap();
    registry.define(BlockSet::from_file(&path)?)?;
    Ok((registry, logged(path.to_str().unwrap())))
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| u8::try_from(letter).unwrap()).collect()
}

fn assert_one_warning(warnings: &[String], words: &[&str]) {
    let is_expected = matches!(warnings, [only] if words.iter().all(|word| only.contains(*word)));
    assert!(is_expected, "expected {words:?} in {warnings:#?}");
}

#[test]
fn a_rule_can_name_a_state() {
    let rule = r#"(names: ["stove[lit=true]", "log[axis=x|z]"], emission: 13)"#;
    let (registry, warnings) = load(format!("({STOVE}, rules: [{rule}])")).unwrap();
    let emissions = ["stove", "stove[lit=true]", "log", "log[axis=z]"].map(|state| info(&registry, state).emission());
    assert_eq!(emissions, [0, 13, 0, 13]);
    assert!(warnings.is_empty(), "{warnings:#?}");
}

#[test]
fn a_mistyped_rule_loads_without_effect_and_warns() {
    for (selection, words) in [
        (r#"names: ["stvoe"]"#, ["`names`", "`stvoe`", "did you mean `stove`"]),
        (r#"names: ["kitchen_range"]"#, ["`names`", "`kitchen_range`", "define the block"]),
        (r#"names: ["kitchen_*"]"#, ["`names`", "`kitchen_*`", "define the block"]),
        (r#"names: ["*_slba"]"#, ["`names`", "`*_slba`", "did you mean `*_slab`"]),
        (r#"names: ["minecarft:stone"]"#, ["`names`", "minecarft", "did you mean `minecraft:stone`"]),
        (r#"names: ["stove[lit]"]"#, ["`names`", "stove[lit]", "name[key=value]"]),
        (r#"names: ["stove[lti=true]"]"#, ["`names`", "`lti`", "did you mean `lit`"]),
        (r#"names: ["stove"], when: "lti=true""#, ["`when`", "`lti`", "did you mean `lit`"]),
        (r#"names: ["stove"], when: "lit=ture""#, ["`when`", "`ture`", "did you mean `true`"]),
        (r#"names: ["stove"], when: "lit=on""#, ["`when`", "`on`", "false, true"]),
        (r#"names: ["*"], when: "waterloged=true""#, ["`when`", "`waterloged`", "did you mean `waterlogged`"]),
    ] {
        let (registry, warnings) = load(format!("({STOVE}, rules: [({selection}, emission: 13)])")).unwrap();
        assert_one_warning(&warnings, &words);
        assert_eq!(info(&registry, "stove[lit=true]").emission(), 0, "{selection}");
    }
}

#[test]
fn rules_for_blocks_that_come_later_do_not_warn() {
    let ron = r#"(rules: [
        (names: ["minecraft:furnace", "create:*_lamp", "*_lantern"], when: "powered=true", emission: 9),
        (names: ["parcel"], texture: "planks"),
        (names: ["parcel"], when: "open=true", emission: 1),
    ])"#;
    let (_, warnings) = load(ron).unwrap();
    assert!(warnings.is_empty(), "{warnings:#?}");
}

#[test]
fn a_rule_may_name_a_block_of_a_later_file() {
    let (folder, names) = (tempfile::tempdir().unwrap(), ["early_rules.blocks.ron", "late_stove.blocks.ron"]);
    fs::write(folder.path().join(names[0]), r#"(rules: [(names: ["stove", "lmap"], emission: 4)])"#).unwrap();
    fs::write(folder.path().join(names[1]), format!("({STOVE})")).unwrap();
    let assets = AssetPlugin {
        file_path: folder.path().to_str().unwrap().to_owned(),
        watch_for_changes_override: Some(false),
        ..default()
    };
    let mut game = Game::with_plugins((assets, VoxelPlugins), settings(16), flat(8), |app| {
        app.insert_resource(BlockFiles::new(names));
    });
    game.until("the files have loaded", |game| game.world().resource::<BlockFiles>().is_loaded());
    let warnings = logged(names[0]);
    assert!(!warnings.is_empty() && warnings.iter().all(|line| line.contains("did you mean `lamp`")), "{warnings:#?}");
    assert_eq!(info(game.world().resource::<BlockRegistry>(), "stove").emission(), 4);
}

#[test]
fn a_repeated_key_warns_and_the_last_counts() {
    for (section, field) in [
        (r#"textures: {"x": (tint: Grass), "x": (tint: Water)}"#, "`textures`: `x`"),
        (r##"biomes: {"x": (grass: "#000000"), "x": ()}"##, "`biomes`: `x`"),
        (r#"fluids: {"x": (opacity: 1), "x": (opacity: 2)}"#, "`fluids`: `x`"),
        (r#"models: {"x": (parts: []), "x": (parts: [(cross: true)])}"#, "`models`: `x`"),
        (r#"blocks: [(name: "x", texture: (all: "sand", all: "dirt"))]"#, "`x` > `texture`: `all`"),
    ] {
        assert_one_warning(&load(format!("({section})")).unwrap().1, &[field, "remove one"]);
    }
    let (registry, warnings) = load(r#"(blocks: [(name: "x", properties: {"age": ["0"], "age": ["1"]})])"#).unwrap();
    assert_one_warning(&warnings, &["`properties`: `age`", "remove one"]);
    assert_eq!(info(&registry, "x").state(), "x[age=1]");
}

#[test]
fn other_mistakes_without_effect_warn() {
    let misspelt = r#"(blocks: [(name: "beam", model: "pillar", properties: {"axsi": ["y", "x"]})])"#;
    assert_one_warning(&load(misspelt).unwrap().1, &["`beam`", "`axsi`", "`axis`"]);
    let overruled = format!(r#"(fallback: true, {STOVE}, rules: [(names: ["stove"], emission: 1)])"#);
    assert_one_warning(&load(overruled).unwrap().1, &["`stove`", "remove `fallback`"]);
    let swallowed = "(blocks: [\n// A note\r(name: \"lost\"),\n])";
    assert_one_warning(&load(swallowed).unwrap().1, &["line 2", "lone CR"]);
}

#[test]
fn cr_line_ends_read_like_any_other() {
    let (registry, warnings) = load("// Ours\r(blocks: [\r// Bright\r(name: \"gem\", emission: 7),\r])\r").unwrap();
    assert_eq!((info(&registry, "gem").emission(), warnings.len()), (7, 0));
    assert_eq!(VoxelSettings::from_ron("// Ours\r(\rseed: 5, // lucky\r)\r").unwrap().seed, 5);
}

#[test]
fn a_name_in_another_encoding_is_refused_but_a_comment_is_not() {
    for (section, field) in [
        (r#"blocks: [(name: "grès")]"#, "`name`"),
        (r#"blocks: [(name: "x", properties: {"côté": ["a"]})]"#, "`properties`"),
        (r#"blocks: [(name: "x", properties: {"side": ["arrière"]})]"#, "`side`"),
        (r#"blocks: [(name: "x", texture: (all: "grès"))]"#, "`texture`"),
        (r#"rules: [(names: ["grès"], emission: 1)]"#, "`names`"),
        (r#"biomes: {"forêt": ()}"#, "`biomes`"),
    ] {
        let ron = format!("({section})");
        assert!(load(&ron).is_ok(), "{ron}");
        let Err(error) = load(latin1(&ron)) else { panic!("{ron} loads as Latin-1") };
        let (message, words) = (error.to_string(), ["game.blocks.ron", field, "save the file as UTF-8"]);
        assert!(words.iter().all(|word| message.contains(*word)), "{message}");
    }
    let (registry, _) = load(latin1("// Grès\n(blocks: [(name: \"gres\")])")).unwrap();
    assert!(registry.get("gres").is_ok());
}

#[test]
fn a_damaged_name_from_a_world_can_still_be_used() {
    let registry = BlockRegistry::default();
    define(&registry, r#"(rules: [(names: ["old:*"], texture: "stone")])"#).unwrap();
    assert!(registry.get("old:gr\u{fffd}s").is_ok() && registry.biome("for\u{fffd}t").is_ok());
    registry.define(BlockDefinition::new("gr\u{fffd}s").texture("stone")).unwrap();
}

#[test]
fn utf16_needs_its_byte_order_mark() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let (registry, _) = load(utf16("\u{feff}(blocks: [(name: \"grès\")])")).unwrap();
    assert!(registry.get("grès").is_ok());
    let Err(error) = load(utf16("(blocks: [])")) else { panic!("UTF-16 loads without a mark") };
    let message = error.to_string();
    assert!(message.contains("game.blocks.ron") && message.contains("save the file as UTF-8"), "{message}");
}
