//! Exports of generated and imported terrain, read back by this crate and by an independent decoder.

use super::{
    ORIGIN, columns_box,
    files::{chunk, inventory, nbt, plain_chunk, read_chunk, section, tags, text, write_regions},
    import, open,
    samples::{Expected, assert_reads_as_expected},
};
use crate::{
    network::contents::Contents,
    support::{Game, flat, samples, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    anvil::{AnvilError, AnvilErrorKind, AnvilExport, AnvilSection, AnvilSource, Dimension},
    coords::ColumnPos,
    prelude::*,
};
use fastnbt::Value;
use std::{
    collections::HashMap,
    io::{self, Write},
    path::Path,
    process::{Command, Stdio},
};
use tempfile::tempdir;

pub fn export(game: &mut Game, area: BlockBox, target: &AnvilExport) -> Result<usize, AnvilError> {
    target.write(&Contents::of(game, area).snapshot)
}

/// Has the decoder beside the samples describe `world`, and checks this crate's reader against it.
/// None if it cannot run here.
fn decode(world: &Path) -> Option<Expected> {
    let decoder = samples()?.join("../decode.py");
    let has_numpy = Command::new("python3").args(["-c", "import numpy"]).stderr(Stdio::null()).status();
    if !decoder.exists() || !has_numpy.is_ok_and(|status| status.success()) {
        _ = writeln!(io::stderr(), "skipped the independent decoder: it needs decode.py, python3 and numpy");
        return None;
    }
    assert!(Command::new("python3").arg(decoder).arg(world).status().unwrap().success());
    assert_reads_as_expected(world);
    Some(Expected::of(world))
}

#[test]
fn generated_terrain_and_every_built_in_block_read_back_under_minecraft_names() {
    let (world, area) = (tempdir().unwrap(), BlockBox::new((-16, 0, -16), (15, 127, 15)));
    let mut game = Game::new(settings(32), WorldSource::default());
    game.hold(area);
    let blocks = game.world().resource::<BlockRegistry>().blocks();
    for (pos, block) in BlockBox::new((-16, 120, -16), (15, 127, 15)).iter().zip(blocks) {
        game.edit(|mut voxels| voxels.set(pos, block)).unwrap();
    }
    let ours = Contents::of(&mut game, area).snapshot;
    assert_eq!(AnvilExport::new(world.path()).write(&ours).unwrap(), 4);
    assert_eq!(inventory(world.path()).len(), 5, "four regions and `level.dat`");

    let theirs = Contents::of(&mut import(&open(world.path()), 16), area).snapshot;
    let mut names = HashMap::new();
    for pos in area.iter() {
        let (before, after) = (ours.info(pos).unwrap(), theirs.info(pos).unwrap());
        assert_eq!(*names.entry(before.state()).or_insert(after.state()), after.state(), "at {pos}");
        assert!(after.name().starts_with("minecraft:") && after.is_air() == before.is_air(), "{}", after.state());
    }
    assert_eq!(names["stone"], "minecraft:stone");
    assert_eq!(names["log[axis=x]"], "minecraft:oak_log[axis=x]");
    assert_eq!(names["slab[type=top,waterlogged=true]"], "minecraft:oak_slab[type=top,waterlogged=true]");

    if let Some(decoded) = decode(world.path()) {
        assert_eq!(decoded.block_histogram.values().sum::<u64>(), area.volume());
    }
}

#[test]
fn an_unedited_import_is_exported_tag_for_tag() {
    let Some(folder) = samples() else { return };
    for (sample, first, last) in [
        ("1.18.1-village", ColumnPos::new(19, -47), ColumnPos::new(19, -47)),
        ("1.20.4-savanna", ColumnPos::new(-95, -87), ColumnPos::new(-91, -85)),
    ] {
        let (original, world, area) = (folder.join(sample), tempdir().unwrap(), columns_box(first, last));
        let (source, expected) = (open(&original), Expected::of(&original));
        let target = AnvilExport::new(world.path()).with_original(source.clone());
        assert_eq!(export(&mut import(&source, 32), area, &target).unwrap(), expected.full_chunks);
        for column in area.columns().filter(|&column| source.sections(column).unwrap().is_some()) {
            assert!(read_chunk(world.path(), column) == read_chunk(&original, column), "{sample}: chunk {column}");
        }
        if let Some(decoded) = decode(world.path()) {
            assert_eq!(decoded.block_histogram, expected.block_histogram);
            assert_eq!(decoded.biome_histogram, expected.biome_histogram);
        }
    }
}

#[test]
fn an_edited_import_reads_back_with_its_edits() {
    let Some(folder) = samples() else { return };
    let (source, world) = (open(&folder.join("1.21-jungle")), tempdir().unwrap());
    let (mut game, area) = (import(&source, 16), columns_box(ColumnPos::new(5, 4), ColumnPos::new(6, 4)));
    game.hold(area);
    game.fill(BlockBox::new((90, -20, 70), (100, 120, 72)), "minecraft:oak_log[axis=z]");
    let edited = Contents::of(&mut game, area).snapshot;
    AnvilExport::new(world.path()).with_original(source).write(&edited).unwrap();

    let read = Contents::of(&mut import(&open(world.path()), 16), area).snapshot;
    for pos in area.iter() {
        assert_eq!(read.info(pos).unwrap().state(), edited.info(pos).unwrap().state(), "at {pos}");
    }
    if let Some(decoded) = decode(world.path()) {
        assert_eq!(decoded.full_chunks, 2);
    }
}

#[test]
fn an_edited_chunk_keeps_its_version_its_unknown_tags_and_its_remaining_block_entities() {
    let barrel = |x: i32| {
        let [x, y, z] = [("x", x), ("y", 0), ("z", 0)].map(|(axis, at)| (axis, Value::Int(at)));
        Value::Compound(tags([x, y, z, ("id", text("minecraft:barrel")), ("CustomName", text("Apples"))]))
    };
    let mut barrels = section(0, "minecraft:barrel[facing=up,open=false]");
    barrels.insert("mod:pollution".to_owned(), Value::Short(3));
    let mut before = chunk(ORIGIN, [barrels]);
    before.extend(tags([
        ("mod:claim", Value::Compound(tags([("owner", text("Alex"))]))),
        ("block_entities", Value::List(vec![barrel(0), barrel(1)])),
        ("Heightmaps", Value::Compound(tags([]))),
        ("isLightOn", Value::Byte(1)),
    ]));
    let (original, world) = (tempdir().unwrap(), tempdir().unwrap());
    write_regions(&original.path().join("region"), &[(ORIGIN, nbt(&before))]);

    let (source, area) = (open(original.path()), columns_box(ORIGIN, ORIGIN));
    let mut game = import(&source, 16);
    game.hold(area);
    game.place((1, 0, 0), "minecraft:stone");
    export(&mut game, area, &AnvilExport::new(world.path()).with_original(source)).unwrap();

    let after = read_chunk(world.path(), ORIGIN);
    assert_eq!((&after["DataVersion"], &after["mod:claim"]), (&Value::Int(3700), &before["mod:claim"]));
    assert_eq!(after["block_entities"], Value::List(vec![barrel(0)]));
    assert!(after["isLightOn"] == Value::Byte(0) && !after.contains_key("Heightmaps"), "the game must redo both");
    let Value::List(sections) = &after["sections"] else { panic!("the sections are a list") };
    assert!(matches!(&sections[..], [Value::Compound(only)] if only["mod:pollution"] == Value::Short(3)));
    let read = open(world.path()).sections(ORIGIN).unwrap().unwrap();
    assert_eq!(read[0].block(UVec3::X), "minecraft:stone");
}

#[test]
fn a_chunk_from_before_1_18_is_refused_with_the_reason() {
    let level = Value::Compound(tags([("Status", text("full")), ("Sections", Value::List(Vec::new()))]));
    let (original, world) = (tempdir().unwrap(), tempdir().unwrap());
    let old = tags([("DataVersion", Value::Int(2730)), ("Level", level)]);
    let newer = ColumnPos::new(-1, 0);
    write_regions(original.path(), &[plain_chunk(newer, "minecraft:stone"), (ORIGIN, nbt(&old))]);

    let source = open(original.path());
    let target = AnvilExport::new(world.path()).with_original(source.clone());
    let error = export(&mut import(&source, 16), columns_box(newer, ORIGIN), &target).unwrap_err();
    assert!(matches!(error.kind, AnvilErrorKind::TooOldToExport(2730)), "{error}");
    assert!(error.chunk == Some(ORIGIN) && error.to_string().contains("before 1.18"), "{error}");
    assert!(inventory(world.path()).is_empty());
}

#[test]
fn an_export_keeps_the_chunks_outside_its_area() {
    let (world, outside) = (tempdir().unwrap(), ColumnPos::new(1, 0));
    let old_chunks = [ORIGIN, outside].map(|column| plain_chunk(column, "minecraft:sponge"));
    write_regions(&world.path().join("region"), &old_chunks);
    let kept = open(world.path()).sections(outside).unwrap();

    let area = BlockBox::new((0, 0, 0), (15, 127, 15));
    assert_eq!(export(&mut Game::new(settings(64), flat(16)), area, &AnvilExport::new(world.path())).unwrap(), 1);
    let source = open(world.path());
    assert_eq!(source.sections(ORIGIN).unwrap().unwrap()[0].block_palette(), ["minecraft:stone"]);
    assert!(kept.is_some() && source.sections(outside).unwrap() == kept);
    assert_eq!(inventory(world.path()).len(), 2, "no temporary file is left beside the region and `level.dat`");
}

#[test]
fn a_games_own_block_needs_a_minecraft_name() {
    let (world, area) = (tempdir().unwrap(), BlockBox::new((0, 0, 0), (15, 15, 15)));
    let mut game = Game::new(settings(16), flat(16));
    game.world().resource::<BlockRegistry>().define(BlockDefinition::new("marble")).unwrap();
    game.hold(area);
    game.place((0, 0, 0), "marble");

    let error = export(&mut game, area, &AnvilExport::new(world.path())).unwrap_err();
    assert!(matches!(&error.kind, AnvilErrorKind::Unmapped(name) if name == "marble"), "{error}");
    assert!(inventory(world.path()).is_empty());

    export(&mut game, area, &AnvilExport::new(world.path()).map_block("marble", "minecraft:calcite")).unwrap();
    assert_eq!(open(world.path()).sections(ORIGIN).unwrap().unwrap()[0].block(UVec3::ZERO), "minecraft:calcite");
}

#[test]
fn a_games_own_biome_goes_into_another_dimension_as_the_section_it_was() {
    struct Moon;

    impl Generator for Moon {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            AnvilSection::from_heights(0, "mod:dust", |x, _| x as i32, true).write_to(column)?;
            let moon = column.context().registry().biome("moon")?;
            column.fill_biomes(|_| moon);
            Ok(())
        }
    }

    let (world, area) = (tempdir().unwrap(), BlockBox::new((0, 0, 0), (15, 15, 15)));
    let snapshot = Contents::of(&mut Game::new(settings(16), WorldSource::generator(Moon)), area).snapshot;
    let target = AnvilExport::new(world.path()).with_dimension(Dimension::End);
    target.map_biome("moon", "minecraft:the_end").write(&snapshot).unwrap();

    let source = AnvilSource::open_dimension(world.path(), Dimension::End).unwrap();
    let (read, ours) = (
        source.sections(ORIGIN).unwrap().unwrap().remove(0),
        AnvilSection::from_snapshot(&snapshot, (3, 3, 3)).unwrap(),
    );
    assert_eq!((read.biome(UVec3::ZERO), ours.biome(UVec3::ZERO)), ("minecraft:the_end", "moon"));
    assert_eq!(
        (read.block(UVec3::X), read.block_indices(), read.sky_light()),
        ("mod:dust", ours.block_indices(), ours.sky_light())
    );
    assert!(AnvilSection::from_snapshot(&snapshot, (16, 0, 0)).is_none());
}
