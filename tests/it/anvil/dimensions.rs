//! Where dimensions are kept, and which of them have a sky.

use super::{
    ORIGIN,
    export::export,
    files::{Tags, chunk, nbt, plain_chunk, section, tags, text, with, write_regions},
    first_block, import, open, world_with,
};
use crate::support::{Game, flat, settings};
use bevy_strata::{
    anvil::{AnvilExport, Dimension},
    prelude::*,
};
use fastnbt::Value;
use tempfile::tempdir;

const END_STONE: &str = "minecraft:end_stone";

/// A lit slab of land in one biome, with no sky light stored.
fn sunless_chunk(biome: &str) -> Tags {
    let biomes = Value::Compound(tags([("palette", Value::List(vec![text(biome)]))]));
    let mut land = with(section(4, END_STONE), [("biomes", biomes)]);
    land.remove("SkyLight");
    with(chunk(ORIGIN, [land]), [("isLightOn", Value::Byte(1))])
}

#[test]
fn a_world_that_holds_one_dimension_opens_as_that() {
    for (folder, has_sky) in [
        ("DIM1/region", false),
        ("DIM-1/region", false),
        ("dimensions/minecraft/the_end/region", false),
        ("dimensions/minecraft/the_nether/region", false),
        ("dimensions/pack/moon/region", true),
    ] {
        let world = tempdir().unwrap();
        let regions = world.path().join(folder);
        write_regions(&regions, &[plain_chunk(ORIGIN, END_STONE)]);
        for path in [world.path(), regions.parent().unwrap(), regions.as_path(), regions.join("r.0.0.mca").as_path()] {
            let source = open(path);
            assert_eq!(first_block(&source), END_STONE, "{}", path.display());
            assert_eq!(source.settings().has_sky, has_sky, "{}", path.display());
        }
    }
}

#[test]
fn sky_light_that_is_not_stored_is_the_same_before_and_after_an_edit() {
    let ends = ["the_end", "small_end_islands", "end_midlands", "end_highlands", "end_barrens", "nether_wastes"];
    for (biome, has_sky) in ends.into_iter().map(|biome| (biome, false)).chain([("plains", true)]) {
        let world = world_with(&sunless_chunk(&format!("minecraft:{biome}")));
        let source = open(world.path());
        assert_eq!(source.settings().has_sky, has_sky, "{biome}");
        let mut game = import(&source, 16);
        game.hold(BlockBox::new((0, 0, 0), (15, 127, 15)));
        let sky = |game: &mut Game| [63, 70, 80].map(|y| game.read(|voxels| voxels.light((8, y, 8))).unwrap().sky());
        let before = sky(&mut game);
        assert_eq!(before[1..], [0, if has_sky { 15 } else { 0 }], "{biome}");
        for block in [END_STONE, "minecraft:air"] {
            game.place((8, 90, 8), block);
            game.settle();
        }
        assert_eq!(sky(&mut game), before, "{biome}");
    }
}

#[test]
fn an_end_that_stores_sky_light_has_a_sky() {
    let world = tempdir().unwrap();
    let lit = with(chunk(ORIGIN, [section(0, END_STONE)]), [("isLightOn", Value::Byte(1))]);
    write_regions(&world.path().join("DIM1/region"), &[(ORIGIN, nbt(&lit))]);
    assert!(open(world.path()).settings().has_sky);
}

#[test]
fn a_dimensions_first_export_follows_the_layout_of_its_world() {
    let mut game = Game::new(settings(16), flat(8));
    for (existing, dimension, expected) in [
        ("region", Dimension::Nether, "DIM-1"),
        ("region", Dimension::End, "DIM1"),
        ("dimensions/pack/moon/region", Dimension::Nether, "DIM-1"),
        ("dimensions/minecraft/overworld/region", Dimension::Nether, "dimensions/minecraft/the_nether"),
        ("dimensions/minecraft/overworld/region", Dimension::End, "dimensions/minecraft/the_end"),
        ("dimensions/minecraft/the_end/region", Dimension::Overworld, "dimensions/minecraft/overworld"),
    ] {
        let world = tempdir().unwrap();
        write_regions(&world.path().join(existing), &[plain_chunk(ORIGIN, END_STONE)]);
        let target = AnvilExport::new(world.path()).with_dimension(dimension);
        export(&mut game, BlockBox::new((0, 0, 0), (15, 15, 15)), &target).unwrap();
        assert!(world.path().join(expected).join("region/r.0.0.mca").is_file(), "{expected} beside {existing}");
    }
}
