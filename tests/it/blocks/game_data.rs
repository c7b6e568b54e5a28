//! Tags, a game's own fields, typed properties, aliases, behaviours and searches.

use super::{define, info};
use crate::support::{Game, WIDTHS, flat, settings};
use bevy::prelude::*;
use bevy_strata::{
    access::BlockCursor,
    block::{BlockFilter, BlockSet, BlockTable},
    prelude::*,
};
use serde::Deserialize;

#[derive(Debug, Deserialize, PartialEq)]
enum Tool {
    Pick(u8),
    Hand,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Mining {
    hardness: f32,
    tool: Tool,
}

const RUBY: &str = r#"(
    blocks: [(name: "ruby", properties: {"cut": ["false", "true"]}, tags: ["ore"], data: (hardness: 3.0, tool: Pick(2), price: 9))],
    rules: [(names: ["ruby[cut=true]"], tags: ["gem"], data: (tool: Hand))],
)"#;

#[test]
fn rules_add_to_tags_and_data() {
    let registry = BlockRegistry::default();
    define(&registry, RUBY).unwrap();
    let [rough, cut] = ["ruby", "ruby[cut=true]"].map(|state| info(&registry, state));
    assert!(rough.tags().eq(["ore"]) && cut.tags().eq(["gem", "ore"]));
    assert_eq!(rough.data::<Mining>().unwrap(), Mining { hardness: 3.0, tool: Tool::Pick(2) });
    assert_eq!(cut.data::<Mining>().unwrap(), Mining { hardness: 3.0, tool: Tool::Hand });
    let passes = |filter: &str| [&rough, &cut].map(|info| BlockFilter::from(filter).matches(info));
    assert_eq!(
        ["ruby", "ru*", "#gem", "ruby[cut=false]", "#ruby"].map(passes),
        [[true; 2], [true; 2], [false, true], [true, false], [false; 2]]
    );
}

#[test]
fn properties_are_typed() {
    let registry = BlockRegistry::default();
    let sown = registry.with_value(registry.get("wheat").unwrap(), "age", 5).unwrap();
    let later = std::iter::successors(Some(sown), |&block| registry.with_next(block, "age"));
    assert!(later.map(|block| registry.info(block).property_as::<u8>("age")).eq([5, 6, 7].map(Some)));
    let stairs = info(&registry, "stairs[facing=east]");
    assert_eq!((stairs.facing(), stairs.property_as("waterlogged")), (Some(Face::PosX), Some(false)));
    assert_eq!(stairs.property_as::<u8>("facing"), None);
}

#[test]
fn a_table_follows_new_and_redefined_states() {
    let (registry, mut table) = (BlockRegistry::default(), BlockTable::default());
    for (ron, state) in [(RUBY, "ruby"), (r#"(rules: [(names: ["clay"], tags: ["ore"])])"#, "clay")] {
        table.refresh(&registry, |_, info| info.has_tag("ore"));
        define(&registry, ron).unwrap();
        table.refresh(&registry, |_, info| info.has_tag("ore"));
        assert!(table[registry.get(state).unwrap()] && !table[Block::AIR]);
    }
}

#[test]
fn a_wrong_rule_names_the_file_the_block_and_the_field() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.blocks.ron");
    let block = |fields: &str| format!(r#"(blocks: [(name: "ok"), (name: "reed", {fields})])"#);
    let fluid = |fields: &str| format!(r#"(fluids: {{"water": (flow: ({fields}))}})"#);
    for (ron, words) in [
        (block(r#"grows: (property: "age")"#), ["`reed`", "`grows`", "`properties`"]),
        (block(r#"properties: {"age": ["0"]}, grows: (property: "age", chance: 2)"#), ["`reed`", "`chance`", "0 to 1"]),
        (block(r#"grows: (proprety: "age")"#), ["`reed`", "`grows`", "proprety"]),
        (block(r#"falls: "yes""#), ["`reed`", "`falls`", "boolean"]),
        (block(r#"spreads: (onto: ["drit"])"#), ["`reed`", "`onto`", "drit"]),
        (block(r#"spreads: (onto: ["dirt"], light: 16)"#), ["`reed`", "`light`", "0 to 15"]),
        (block("needs: [(side: Behind)]"), ["`reed`", "`needs`", "`facing`"]),
        (block("needs: [(side: Under)]"), ["`reed`", "`needs`", "Below"]),
        (block("opens: true"), ["`reed`", "`opens`", "\"open\""]),
        (block(r##"tags: ["#ore"]"##), ["`reed`", "`tags`", "leave out the #"]),
        (block(r#"aliases: ["ok"]"#), ["`reed`", "`aliases`", "\"ok\""]),
        (fluid("reach: 8"), ["`water`", "`reach`", "1 to 7"]),
        (fluid("delay: 0"), ["`water`", "`delay`", "from 1"]),
        (fluid(r#"flowing: "stone""#), ["`water`", "`flowing`", "model"]),
        (fluid(r#"mixes: [(with: "milk")]"#), ["`water`", "`with`", "milk"]),
        (fluid(r#"mixes: [(with: "lava", below: "rock")]"#), ["`water`", "`below`", "rock"]),
    ] {
        std::fs::write(&path, &ron).unwrap();
        let error = BlockSet::from_file(&path).and_then(|set| BlockRegistry::default().define(set));
        let message = error.expect_err(&ron).to_string();
        assert!(words.iter().chain(&["rules.blocks.ron"]).all(|word| message.contains(word)), "{message}");
    }

    let registry = BlockRegistry::default();
    std::fs::write(&path, block(r#"data: (hardness: "very", tool: Hand)"#)).unwrap();
    registry.define(BlockSet::from_file(&path).unwrap()).unwrap();
    let message = info(&registry, "reed").data::<Mining>().unwrap_err().to_string();
    assert!(["rules.blocks.ron", "`reed`", "`hardness`"].iter().all(|word| message.contains(word)), "{message}");
}

#[cfg(feature = "save")]
#[test]
fn a_save_loads_a_renamed_block_by_its_alias() {
    let folder = tempfile::tempdir().unwrap();
    let open = |ron: &str| {
        let store = WorldStore::open(folder.path().join("world.strata")).unwrap();
        let mut game = Game::with(settings(16), flat(8), |app| _ = app.insert_on_default_world(store));
        define(game.world().resource::<BlockRegistry>(), ron).unwrap();
        game.hold(BlockPos::default().into());
        game
    };
    let mut game = open(RUBY);
    game.place((0, 9, 0), "ruby[cut=true]");
    game.exit();
    let mut game = open(r#"(blocks: [(name: "garnet", aliases: ["ruby"], properties: {"cut": ["false", "true"]})])"#);
    assert_eq!(game.state_at((0, 9, 0)), "garnet[cut=true]");
    assert_eq!(game.block("ruby"), game.block("garnet"));
}

#[test]
fn a_search_and_a_cursor_equal_reading_each_block() {
    for width in WIDTHS {
        let (mut game, mut rng) = (Game::new(settings(width), default()), fastrand::Rng::with_seed(width.into()));
        let loaded = BlockBox::new((-32, 0, -32), (31, 127, 31));
        game.hold(loaded);
        let gold = game.block("gold_ore");
        game.edit(|mut voxels| {
            let mut total = 0;
            for _ in 0..12 {
                let mut corner = || (rng.i32(-32..32), rng.i32(-8..70), rng.i32(-32..32));
                let Some(area) = BlockBox::new(corner(), corner()).intersection(loaded) else { continue };
                let mut found: Vec<_> = voxels.find(area, |info| info.has_tag("ore")).unwrap().collect();
                found.sort_by_key(|(pos, _)| (pos.y, pos.z, pos.x));
                let all = area.iter().map(|pos| (pos, voxels.block(pos).unwrap()));
                assert!(
                    all.filter(|&(_, block)| voxels.registry().info(block).has_tag("ore")).eq(found.iter().copied())
                );
                total += found.len();
            }
            assert!(total > 100);
            assert!(matches!(voxels.find(loaded.grown(200), |_| true), Err(AccessError::Unloaded(_))));

            let (mut cursor, mut pos) = (BlockCursor::new(voxels.view_mut()), BlockPos::new(0, 3, 0));
            for _ in 0..20_000 {
                pos = pos + IVec3::new(rng.i32(-4..=4), rng.i32(-4..=4), rng.i32(-4..=4));
                pos = pos.as_ivec3().clamp(IVec3::new(-70, -3, -20), IVec3::new(20, 20, 20)).into();
                if rng.u8(..10) == 0 {
                    _ = cursor.set(pos, gold);
                }
                assert_eq!(cursor.block(pos), cursor.voxels().block(pos).ok());
            }
        });
    }
}
