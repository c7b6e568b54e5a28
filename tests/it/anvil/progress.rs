//! Which chunks count as land, and what is said about a world that has none.

use super::{
    ORIGIN,
    files::{Tags, chunk, nbt, plain_chunk, section, tags, text, with},
    first_block, import, open, world_of, world_with,
};
use crate::support::logged;
use bevy_strata::{access::ReadVoxels, coords::ColumnPos};
use fastnbt::Value;
use std::path::Path;

const STONE: &str = "minecraft:stone";
const DECORATED: &str = "decorated lighted mobs_spawned finalized fullchunk postprocessed features initialize_light light spawn heightmaps full";
const BARE: &str = "base carved liquid_carved noise surface carvers liquid_carvers terrain";

fn at_status(column: ColumnPos, status: &str, block: &str) -> Tags {
    with(chunk(column, [section(0, block)]), [("Status", text(status))])
}

/// The status as the game writes it, and as Optimize World leaves it before 26.4 and from then on.
fn spellings(status: &str) -> [Tags; 3] {
    let retrogen = || Value::Compound(tags([("target_status", text(status))]));
    let mut newest =
        with(chunk(ORIGIN, [section(0, STONE)]), [("status", text("minecraft:empty")), ("retrogen", retrogen())]);
    newest.remove("Status");
    let optimized = with(at_status(ORIGIN, "empty", STONE), [("below_zero_retrogen", retrogen())]);
    [at_status(ORIGIN, status, STONE), optimized, newest]
}

fn warnings_on_loading(world: &Path) -> Vec<String> {
    import(&open(world), 16).hold(ORIGIN.corner(0).into());
    logged(world.to_str().unwrap())
}

#[test]
fn land_is_finished_from_when_it_is_decorated_and_bare_land_is_an_option() {
    for (statuses, is_finished) in [(DECORATED, true), (BARE, false)] {
        for status in statuses.split(' ').flat_map(|name| [name.to_owned(), format!("minecraft:{name}")]) {
            for (spelling, root) in spellings(&status).iter().enumerate() {
                let world = world_of(&[(ORIGIN, nbt(root)), plain_chunk(ColumnPos::new(1, 0), STONE)]);
                let source = open(world.path());
                assert!(!source.reads_unfinished());
                assert_eq!(source.sections(ORIGIN).unwrap().is_some(), is_finished, "{status}, spelling {spelling}");
                assert_eq!(first_block(&source.with_unfinished(true)), STONE, "{status}, spelling {spelling}");
            }
        }
    }
}

#[test]
fn a_chunk_that_is_not_full_is_lit_afresh() {
    for root in spellings("light") {
        // Its stored light knows nothing of the glowstone.
        let sections = chunk(ORIGIN, [section(0, "minecraft:glowstone")])["sections"].clone();
        let world = world_with(&with(root, [("sections", sections), ("isLightOn", Value::Byte(1))]));
        let mut game = import(&open(world.path()), 16);
        game.hold(ORIGIN.corner(0).into());
        assert_eq!(game.read(|voxels| voxels.light((8, 16, 8))).unwrap().block(), 14);
    }
}

#[test]
fn a_world_of_bare_land_is_shown_and_says_so() {
    let unshaped = ColumnPos::new(1, 0);
    let world = world_of(&[
        (ORIGIN, nbt(&at_status(ORIGIN, "liquid_carvers", STONE))),
        (unshaped, nbt(&at_status(unshaped, "structure_starts", "minecraft:air"))),
    ]);
    let source = open(world.path());
    assert!(source.reads_unfinished() && source.landmark() == Some(ORIGIN));
    assert_eq!(first_block(&source), STONE);
    assert!(source.sections(unshaped).unwrap().is_none());
    assert!(source.with_unfinished(false).sections(ORIGIN).unwrap().is_none());
    let warnings = warnings_on_loading(world.path());
    assert!(matches!(&warnings[..], [only] if only.contains("unfinished land")), "{warnings:?}");
}

#[test]
fn land_is_found_behind_any_number_of_regions_without_it() {
    for regions in [1, 7, 8, 9, 20] {
        let unshaped = (0..regions).map(|region| ColumnPos::new(region * 32, 0));
        let mut chunks: Vec<_> =
            unshaped.map(|column| (column, nbt(&at_status(column, "biomes", "minecraft:air")))).collect();
        let far = ColumnPos::new(regions * 32, 0);
        chunks.push(plain_chunk(far, STONE));
        assert_eq!(open(world_of(&chunks).path()).landmark(), Some(far));
    }
}

#[test]
fn an_empty_world_says_why() {
    let entities = tags([("DataVersion", Value::Int(3953)), ("Entities", Value::List(Vec::new()))]);
    for (world, reason) in [
        (world_of(&[]), "check the folder"),
        (world_with(&at_status(ORIGIN, "structure_starts", "minecraft:air")), "check the folder"),
        (world_of(&[(ORIGIN, vec![1, 2, 3])]), "r.0.0.mca"),
        (world_with(&entities), "terrain is in the folder `region`"),
    ] {
        let warnings = warnings_on_loading(world.path());
        let explains = |line: &String| line.contains("the world is empty") && line.contains(reason);
        assert!(warnings.iter().any(explains), "{warnings:?}");
    }
}
