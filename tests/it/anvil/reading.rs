//! Made-up worlds with the layouts, names and faults that no real sample has.

use super::{
    ORIGIN, biome_at,
    files::{chunk, inventory, nbt, plain_chunk, section, tags, text, write_regions},
    first_block, import, open, world_of,
};
use crate::support::{Game, WIDTHS, logged, record, recorded, settings};
use bevy::app::AppExit;
use bevy_strata::{
    anvil::{AnvilErrorKind, AnvilSource, Dimension},
    block::BlockSet,
    coords::ColumnPos,
    prelude::*,
    streaming::ColumnFailed,
};
use fastnbt::Value;
use std::fs;
use tempfile::tempdir;

#[test]
fn every_dimension_is_found_in_either_layout_and_the_newer_wins() {
    let world = tempdir().unwrap();
    for (index, (dimension, folder)) in [
        (Dimension::Overworld, "region"),
        (Dimension::Nether, "DIM-1/region"),
        (Dimension::End, "DIM1/region"),
        (Dimension::Custom("pack:moon".to_owned()), "dimensions/pack/moon/region"),
        (Dimension::Overworld, "dimensions/minecraft/overworld/region"),
        (Dimension::Nether, "dimensions/minecraft/the_nether/region"),
        (Dimension::End, "dimensions/minecraft/the_end/region"),
    ]
    .into_iter()
    .enumerate()
    {
        let marker = format!("pack:marker_{index}");
        write_regions(&world.path().join(folder), &[plain_chunk(ORIGIN, &marker)]);
        let source = AnvilSource::open_dimension(world.path(), dimension.clone()).unwrap();
        assert_eq!(first_block(&source), marker, "in {folder}");
        assert_eq!(source.settings().has_sky, !matches!(dimension, Dimension::Nether | Dimension::End), "in {folder}");
    }
    assert_eq!(first_block(&open(world.path())), "pack:marker_4");
}

#[test]
fn a_path_that_holds_no_world_is_refused_by_name() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("notes.txt"), "no terrain").unwrap();
    for path in [folder.path().to_owned(), folder.path().join("notes.txt"), folder.path().join("missing")] {
        let error = AnvilSource::open(&path).unwrap_err();
        assert!(error.to_string().contains(path.to_str().unwrap()), "{error}");
        assert_eq!(matches!(error.kind, AnvilErrorKind::NotAWorld), path.exists(), "{error}");
    }
}

#[test]
fn a_world_from_before_1_13_is_refused_with_its_version_and_the_cure() {
    let level = || ("Level", Value::Compound(tags([("xPos", Value::Int(0)), ("zPos", Value::Int(0))])));
    for (root, version) in [(tags([level(), ("DataVersion", Value::Int(922))]), "1.11"), (tags([level()]), "1.8")] {
        let world = world_of(&[(ORIGIN, nbt(&root))]);
        let message = AnvilSource::open(world.path()).unwrap_err().to_string();
        assert!(message.contains(version) && message.contains("upgrade it in the game"), "{message}");
    }
}

#[test]
fn proto_chunks_empty_files_and_missing_regions_are_absent() {
    let unfinished = ColumnPos::new(1, 0);
    let mut proto = chunk(unfinished, [section(0, "minecraft:stone")]);
    proto.insert("Status".to_owned(), text("minecraft:carvers"));
    let world = world_of(&[plain_chunk(ORIGIN, "minecraft:stone"), (unfinished, nbt(&proto))]);
    fs::write(world.path().join("region/r.-1.0.mca"), b"").unwrap();

    let mut game = import(&open(world.path()), 16);
    game.hold(BlockBox::around((0, 0, 0), 16));
    assert_eq!(game.state_at((0, 0, 0)), "minecraft:stone");
    for pos in [(16, 0, 0), (-1, 0, 0), (0, 0, -1), (0, 0, 16)] {
        assert_eq!(game.read(|voxels| voxels.block(pos)), Ok(Block::AIR));
    }
    assert_eq!(game.status(|status| status.stats().blocks), 16 * 16 * 384);
}

#[test]
fn a_damaged_chunk_is_reported_with_its_file_and_position_and_the_rest_loads() {
    let (spoiled, mut cut_short) = plain_chunk(ColumnPos::new(1, 0), "minecraft:stone");
    cut_short.truncate(100);
    let world = world_of(&[plain_chunk(ORIGIN, "minecraft:stone"), (spoiled, cut_short)]);
    for width in WIDTHS {
        let mut game = import(&open(world.path()), width);
        record::<ColumnFailed>(&mut game);
        game.hold(BlockBox::new((0, 0, 0), (31, 0, 0)));
        let failures = recorded::<ColumnFailed>(&mut game);
        assert_eq!(failures.iter().map(|failure| failure.pos).collect::<Vec<_>>(), [spoiled]);
        let message = &failures[0].error;
        assert!(["r.0.0.mca", "chunk (1, 0)", "damaged"].iter().all(|part| message.contains(part)), "{message}");
        assert_eq!(game.state_at((15, 0, 0)), "minecraft:stone");
        assert!(matches!(game.read(|voxels| voxels.block((16, 0, 0))), Err(AccessError::Damaged(_))));
    }
}

#[test]
fn blocks_outside_the_height_are_reported() {
    let sections = [(-4, "minecraft:deepslate"), (0, "minecraft:stone"), (8, "minecraft:air"), (9, "minecraft:ice")];
    let world = world_of(&[(ORIGIN, nbt(&chunk(ORIGIN, sections.map(|(y, block)| section(y, block)))))]);
    let source = open(world.path());
    let mut game = Game::new(settings(16), WorldSource::new(source.clone()));
    game.hold(ORIGIN.corner(0).into());
    assert_eq!(game.state_at((0, 0, 0)), "minecraft:stone");
    assert_eq!(source.clipped_sections(), 2);
    let warnings = logged(world.path().to_str().unwrap());
    assert!(matches!(&warnings[..], [only] if only.contains("y = -64") && only.contains("min_y")), "{warnings:?}");
}

#[test]
fn modded_names_are_kept_and_a_game_can_give_them_rules() {
    let mut casing = section(0, "create:brass_casing[axis=x,waxed=true]");
    casing.insert("biomes".to_owned(), Value::Compound(tags([("palette", Value::List(vec![text("space:moon")]))])));
    let world = world_of(&[(ORIGIN, nbt(&chunk(ORIGIN, [casing, section(2, "create:rose_lamp")])))]);
    let mut game = import(&open(world.path()), 16);
    let rules = BlockSet::from_ron(r#"(rules: [(names: ["create:*_lamp"], emission: 9)])"#).unwrap();
    game.world().resource::<BlockRegistry>().define(rules).unwrap();
    game.hold(ORIGIN.corner(0).into());
    assert_eq!(game.state_at((3, 3, 3)), "create:brass_casing[axis=x,waxed=true]");
    assert_eq!(biome_at(&mut game, BlockPos::new(3, 3, 3)), "space:moon");
    assert_eq!(game.read(|voxels| voxels.light((8, 31, 8))).unwrap().block(), 8);

    for unseen in ["minecraft:oak_log[axis=z]", "other_mod:pipe[open=false]"] {
        game.place((3, 20, 3), unseen);
        assert_eq!(game.state_at((3, 20, 3)), unseen);
    }
}

#[test]
fn playing_in_a_world_never_writes_to_it() {
    let world = world_of(&[plain_chunk(ORIGIN, "minecraft:stone")]);
    let before = inventory(world.path());
    let mut game = import(&open(world.path()), 16);
    let hold = game.hold(ORIGIN.corner(0).into());
    game.place((1, 1, 1), "minecraft:gold_block");
    game.release(hold);
    game.hold(ORIGIN.corner(0).into());
    assert_eq!(game.state_at((1, 1, 1)), "minecraft:gold_block");
    game.world_mut().write_message(AppExit::Success);
    game.update();
    assert!(inventory(world.path()) == before);
}
