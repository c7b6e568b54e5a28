//! Exports into chunks that exist: what they keep, what they drop, and what they add.

use super::{
    ORIGIN, columns_box,
    dialects::FUTURE_VERSION,
    export::export,
    files::{Tags, chunk, compounds, container, inventory, nbt, plain_chunk, read_chunk, section, tags, text, with},
    import, open, world_of, world_with,
};
use crate::support::{Game, flat, samples, settings};
use bevy::math::UVec3;
use bevy_strata::{
    anvil::{AnvilErrorKind, AnvilExport, AnvilSection},
    coords::ColumnPos,
    prelude::*,
};
use fastnbt::Value;
use std::{fs, path::Path};
use tempfile::tempdir;

const SPONGE: &str = "minecraft:sponge";
const STONE: &str = "minecraft:stone";

fn sections(world: &Path, column: ColumnPos) -> Vec<AnvilSection> {
    open(world).with_unfinished(true).sections(column).unwrap().unwrap()
}

fn block_in(sections: &[AnvilSection], pos: impl Into<BlockPos>) -> &str {
    let pos: BlockPos = pos.into();
    let section = sections.iter().find(|section| i32::from(section.y()) == pos.y.div_euclid(16)).unwrap();
    section.block(pos.as_ivec3().as_uvec3())
}

fn sponge_chunk() -> Tags {
    chunk(ORIGIN, (0..3).map(|y| section(y, SPONGE)))
}

/// Exports `area` of a world of stone, and checks that the rest of the chunk is as it was.
fn assert_only_the_area_changes(world: &Path, column: ColumnPos, area: BlockBox) {
    let before = sections(world, column);
    export(&mut Game::new(settings(16), flat(128)), area, &AnvilExport::new(world)).unwrap();
    let after = sections(world, column);
    assert!(before.iter().map(AnvilSection::y).eq(after.iter().map(AnvilSection::y)));
    for section in &before {
        let corner = column.corner(i32::from(section.y()) * 16);
        for pos in BlockBox::new(corner, (corner.x + 15, corner.y + 15, corner.z + 15)).iter() {
            let expected = if area.contains(pos) { STONE } else { block_in(&before, pos) };
            assert_eq!(block_in(&after, pos), expected, "at {pos}");
        }
    }
}

#[test]
fn a_box_changes_only_its_own_blocks_in_the_targets_chunk() {
    let retrogen = Value::Compound(tags([("target_status", text("heightmaps"))]));
    let optimized = with(sponge_chunk(), [("Status", text("empty")), ("below_zero_retrogen", retrogen)]);
    let painted = with(sponge_chunk(), [("Status", text("liquid_carvers"))]);
    for before in [sponge_chunk(), optimized, painted] {
        for edge in [1, 2, 5, 13] {
            let world = world_with(&before);
            let area = BlockBox::new((3, 14, 2), (2 + edge, 13 + edge, 1 + edge));
            assert_only_the_area_changes(world.path(), ORIGIN, area);
            let after = read_chunk(world.path(), ORIGIN);
            assert!(before.iter().all(|(name, value)| name == "sections" || after[name] == *value));
        }
    }
}

#[test]
fn a_box_changes_only_its_own_blocks_in_the_jungle() {
    let Some(folder) = samples() else { return };
    let world = world_of(&[]);
    let region = fs::read(folder.join("1.21-jungle/region/r.0.0.mca")).unwrap();
    fs::write(world.path().join("region/r.0.0.mca"), region).unwrap();
    assert_only_the_area_changes(world.path(), ColumnPos::new(6, 4), BlockBox::new((100, 66, 70), (104, 70, 74)));
}

#[test]
fn land_that_the_import_left_out_is_kept_under_an_edit() {
    let bare = with(sponge_chunk(), [("Status", text("minecraft:carvers"))]);
    let world = world_of(&[(ORIGIN, nbt(&bare)), plain_chunk(ColumnPos::new(1, 0), STONE)]);
    let (source, area) = (open(world.path()), columns_box(ORIGIN, ORIGIN));
    let mut game = import(&source, 16);
    game.hold(area);
    game.place((1, 1, 1), STONE);
    export(&mut game, area, &AnvilExport::new(world.path()).with_original(source)).unwrap();
    let after = sections(world.path(), ORIGIN);
    assert_eq!([(1, 1, 1), (2, 1, 1), (9, 40, 9)].map(|pos| block_in(&after, pos)), [STONE, SPONGE, SPONGE]);
}

#[test]
fn a_chunk_without_land_is_marked_full_and_keeps_its_structures() {
    let structures = Value::Compound(tags([("starts", text("a village"))]));
    let unshaped = [("Status", text("minecraft:structure_starts")), ("structures", structures.clone())];
    let world = world_with(&with(chunk(ORIGIN, [section(0, "minecraft:air")]), unshaped));
    assert_eq!(open(world.path()).landmark(), None);
    export(&mut Game::new(settings(16), flat(8)), ORIGIN.corner(0).into(), &AnvilExport::new(world.path())).unwrap();
    let after = read_chunk(world.path(), ORIGIN);
    assert_eq!((&after["Status"], &after["structures"]), (&text("minecraft:full"), &structures));
}

#[test]
fn a_chunk_that_cannot_be_kept_is_replaced_only_on_request() {
    let level = Value::Compound(tags([("Status", text("full")), ("Sections", Value::List(Vec::new()))]));
    let old = nbt(&tags([("DataVersion", Value::Int(2730)), ("Level", level)]));
    let (mut game, area) = (Game::new(settings(16), flat(8)), BlockBox::from(ORIGIN.corner(0)));
    for stored in [old, vec![1, 2, 3]] {
        let world = world_of(&[(ORIGIN, stored)]);
        let (before, target) = (inventory(world.path()), AnvilExport::new(world.path()));
        let error = export(&mut game, area, &target).unwrap_err();
        assert!(matches!(error.kind, AnvilErrorKind::TooOldToExport(_) | AnvilErrorKind::Damaged(_)), "{error}");
        assert!(inventory(world.path()) == before);
        export(&mut game, area, &target.with_overwrite(true)).unwrap();
        assert_eq!(block_in(&sections(world.path(), ORIGIN), (0, 0, 0)), STONE);
    }
}

#[test]
fn what_was_derived_from_the_old_blocks_is_dropped() {
    let tick = |x: i32| Value::Compound(tags([("x", Value::Int(x)), ("y", Value::Int(0)), ("z", Value::Int(0))]));
    let lit = (0..3).map(|y| with(section(y, SPONGE), [("starlight.skylight_state", Value::Int(2))]));
    let derived = [("starlight.light_version", Value::Int(9)), ("block_ticks", Value::List(vec![tick(0), tick(1)]))];
    let world = world_with(&with(chunk(ORIGIN, lit), derived));
    export(&mut Game::new(settings(16), flat(8)), ORIGIN.corner(0).into(), &AnvilExport::new(world.path())).unwrap();
    let after = read_chunk(world.path(), ORIGIN);
    assert_eq!(after["block_ticks"], Value::List(vec![tick(1)]));
    for kept in compounds(&after, "sections").iter().chain([&after]) {
        assert!(!kept.keys().any(|name| name.starts_with("starlight.") || name == "SkyLight"), "{:?}", kept.keys());
    }
}

#[test]
fn fences_and_panes_are_joined_as_they_are_shown() {
    let sides = [("north", (0, -1)), ("south", (0, 1)), ("west", (-1, 0)), ("east", (1, 0))];
    let area = BlockBox::new((0, 16, 0), (31, 31, 15));
    let mut game = Game::new(settings(16), flat(8));
    game.hold(area);
    for (block, neighbor) in [("fence", "fence"), ("glass_pane", "glass_pane"), ("fence", "stone")] {
        for choice in 0..16_u32 {
            let has_side = |index: usize| (choice >> index) & 1 == 1;
            // On the border of two chunks.
            game.place((15, 20, 8), block);
            for (index, (_, (x, z))) in sides.into_iter().enumerate() {
                game.place((15 + x, 20, 8 + z), if has_side(index) { neighbor } else { "air" });
            }
            let world = tempdir().unwrap();
            export(&mut game, area, &AnvilExport::new(world.path())).unwrap();
            let written = sections(world.path(), ORIGIN);
            let state = block_in(&written, (15, 20, 8));
            for (index, (side, _)) in sides.into_iter().enumerate() {
                assert!(state.contains(&format!("{side}={}", has_side(index))), "{state} for choice {choice}");
            }
        }
    }
}

#[test]
fn a_stored_fence_joins_only_new_neighbours() {
    const POST: &str = "minecraft:oak_fence[east=false,north=false,south=false,west=false]";
    let next_door = ColumnPos::new(1, 0);
    let world = world_of(&[plain_chunk(ORIGIN, POST), plain_chunk(next_door, POST)]);
    let (mut game, area) = (import(&open(world.path()), 16), columns_box(ORIGIN, next_door));
    game.hold(area);
    game.place((16, 5, 5), STONE);
    export(&mut game, area, &AnvilExport::new(world.path())).unwrap();
    let after = sections(world.path(), ORIGIN);
    assert_eq!(block_in(&after, (15, 5, 5)), POST.replace("east=false", "east=true"));
    assert_eq!(block_in(&after, (15, 6, 5)), POST);
}

#[test]
fn a_new_block_gets_its_block_entity() {
    let (world, area) = (world_with(&sponge_chunk()), columns_box(ORIGIN, ORIGIN));
    let mut game = import(&open(world.path()), 16);
    game.hold(area);
    let blocks = [
        ("chest", "chest"),
        ("minecraft:spawner", "mob_spawner"),
        ("minecraft:oak_wall_sign", "sign"),
        ("minecraft:oak_hanging_sign", "hanging_sign"),
        ("minecraft:red_shulker_box", "shulker_box"),
    ];
    game.place((9, 9, 9), "minecraft:piston_head");
    for (x, (block, _)) in (0..).zip(blocks) {
        game.place((x, 20, 3), block);
    }
    // The second export finds the block entities of the first.
    for _ in 0..2 {
        export(&mut game, area, &AnvilExport::new(world.path())).unwrap();
        let entities = compounds(&read_chunk(world.path(), ORIGIN), "block_entities");
        assert_eq!(entities.len(), blocks.len());
        for ((x, (_, id)), entity) in (0..).zip(blocks).zip(&entities) {
            assert_eq!(entity["id"], text(&format!("minecraft:{id}")));
            assert_eq!(["x", "y", "z"].map(|axis| entity[axis].clone()), [x, 20, 3].map(Value::Int));
        }
    }
}

#[test]
fn blocks_get_the_names_of_their_chunks_version_and_new_chunks_that_of_their_region() {
    let (next_door, area) = (ColumnPos::new(1, 0), BlockBox::new((15, 8, 0), (16, 8, 0)));
    let mut game = Game::new(settings(16), flat(8));
    game.hold(area);
    game.fill(area, "tall_grass");
    for version in [2860_i32, 3337, 3578, 3691, 3692, 3698, 3953, 4671] {
        let world = world_with(&with(sponge_chunk(), [("DataVersion", Value::Int(version))]));
        export(&mut game, area, &AnvilExport::new(world.path())).unwrap();
        let expected = if version < 3692 { "minecraft:grass" } else { "minecraft:short_grass" };
        assert_eq!(block_in(&sections(world.path(), ORIGIN), (15, 8, 0)), expected, "{version}");
        assert_eq!(block_in(&sections(world.path(), next_door), (16, 8, 0)), expected, "{version}");
        assert_eq!(read_chunk(world.path(), next_door)["DataVersion"], Value::Int(version.min(3953)));
    }
}

#[test]
fn biomes_change_only_in_whole_patches_and_keep_their_grid() {
    for (cells, version, longs) in [(64_usize, 3953, 2_usize), (4096, FUTURE_VERSION, 128)] {
        let palette = vec![text("minecraft:desert"), text("minecraft:swamp")];
        let biomes = container(palette, (0..cells).map(|cell| usize::from(cell >= cells / 2)), 1);
        let before = chunk(ORIGIN, [with(section(0, SPONGE), [("biomes", biomes)])]);
        let world = world_with(&with(before, [("DataVersion", Value::Int(version))]));
        let area = BlockBox::new((3, 3, 3), (8, 8, 8));
        export(&mut Game::new(settings(16), flat(16)), area, &AnvilExport::new(world.path())).unwrap();

        let after = sections(world.path(), ORIGIN).remove(0);
        let names = [3, 5, 8].map(|at| after.biome(UVec3::splat(at)));
        assert_eq!(names, ["minecraft:desert", "minecraft:plains", "minecraft:swamp"]);
        let stored = compounds(&read_chunk(world.path(), ORIGIN), "sections").remove(0);
        let Value::Compound(biomes) = &stored["biomes"] else { panic!("the biomes are a compound") };
        assert!(matches!(&biomes["data"], Value::LongArray(data) if data.len() == longs));
    }
}

#[test]
fn a_chunk_inside_a_level_tag_is_changed_there() {
    let mut level = sponge_chunk();
    level.remove("DataVersion");
    let world = world_with(&tags([("Level", Value::Compound(level))]));
    assert_only_the_area_changes(world.path(), ORIGIN, BlockBox::new((1, 1, 1), (5, 5, 5)));
    assert_eq!(read_chunk(world.path(), ORIGIN).len(), 1);
}
