//! A save of version 2 over Highlands, with every kind of record, opens whole and goes on from where it was.

use super::{frozen_or_made, whole_height};
use crate::{
    released::checksums,
    simulation::ticks::{heard, listen, schedule},
    structures::nearest,
    support::{Game, WIDTHS, settings},
};
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_strata::{
    coords::ColumnPos,
    prelude::*,
    save::SaveFile,
    settings::Terrain,
    simulation::{Simulation, TickKind, Ticks, VoxelSimulationPlugins},
    structure::Loot,
};
use serde::{Deserialize, Serialize};
use std::{fs, path::Path};

const NAME: &str = "version_2_over_highlands.strata";
/// What [`digest`] gives.
const SAVE_CHECKSUMS: [u32; 5] = [0x9c43_deec, 0xd4e4_b53d, 0x3ef1_8401, 0x2dac_50fb, 0xd446_9326];

const SEED: u64 = 7;
const TICKS_AT_SAVE: u64 = 18;
/// The height of the ditch, and of the foot of each shaft.
const FLOOR: i32 = 101;
const SPRING: BlockPos = BlockPos::new(-2, FLOOR, 0);
const FENCE: BlockPos = BlockPos::new(0, FLOOR, 0);
/// The tops of two shafts. The sand in the first is falling, and that in the second has had no tick yet.
const SHAFTS: [BlockPos; 2] = [BlockPos::new(8, 111, 3), BlockPos::new(18, 111, -2)];
/// It waits for a tick of every kind that is saved.
const LAMP: BlockPos = BlockPos::new(15, 105, 3);
const FUSE: &str = "game/fuse";
const SHELF: BlockPos = BlockPos::new(-1, 113, -1);
/// Entities enter its column before and after that unloads, so they lie on separate pages.
const DEPOT: BlockPos = BlockPos::new(-800, 120, 3);
/// In a column that is edited, and in one that is not.
const COLUMN_DATA: [(ColumnPos, &str, &[u8]); 3] = [
    (ColumnPos::new(0, 0), "game/claim", b"alice"),
    (ColumnPos::new(-2, 1), "game/claim", b"bob"),
    (ColumnPos::new(-2, 1), "game/visits", &[0, 255, 7]),
];

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "game"]
struct Shelf {
    label: String,
    shows: Block,
    user: Option<Entity>,
}

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "game"]
struct Wagon {
    number: usize,
    cargo: Block,
}

#[derive(Serialize, Deserialize, Debug, PartialEq)]
struct Player {
    name: String,
    home: BlockPos,
    health: Option<f32>,
}

fn player() -> Player {
    Player { name: "Zoë \"n° 1\"".to_owned(), home: SHELF, health: Some(0.75) }
}

fn shelf(game: &Game, user: Option<Entity>) -> Shelf {
    Shelf { label: "bûches".to_owned(), shows: game.block("log[axis=x]"), user }
}

/// Wagon 1 is a child of its world, and 2 and 3 are at the depot.
fn wagon(game: &Game, number: usize) -> (Wagon, Transform) {
    let place = [SHELF, LAMP, DEPOT, DEPOT][number].center() + Vec3::Y * number as f32;
    let transform = Transform::from_translation(place)
        .with_rotation(Quat::from_xyzw(0.5, 0.5, -0.5, 0.5))
        .with_scale(Vec3::new(1.0, 2.0, 0.5));
    (Wagon { number, cargo: game.block("gravel") }, transform)
}

fn spawn_wagon(game: &mut Game, number: usize) -> Entity {
    let parts = wagon(game, number);
    game.world_mut().spawn((parts, SavedWithChunk)).id()
}

/// The edited columns at the origin, and a ring of untouched ones.
fn surroundings() -> BlockBox {
    BlockBox::new((-32, 0, -32), (47, 127, 31))
}

fn store(game: &mut Game) -> Mut<'_, WorldStore> {
    let world = game.world_entity();
    game.world_mut().get_mut::<WorldStore>(world).unwrap()
}

/// Returns the paused game, and the area of its nearest village, which is loaded too.
fn open(path: &Path, settings: VoxelSettings) -> (Game, BlockBox) {
    let mut game =
        Game::with_plugins((VoxelPlugins, VoxelSimulationPlugins), settings, WorldSource::default(), |app| {
            app.register_type::<Shelf>().register_type::<Wagon>();
            app.insert_on_default_world(WorldStore::open(path).unwrap());
            app.insert_on_default_world(Simulation::paused().with_random_tick_speed(0));
            for kind in [TickKind::Neighbor, TickKind::Scheduled, TickKind::Channel(FUSE)] {
                listen(app, kind, "lamp");
            }
        });
    game.simulate(surroundings());
    let village = whole_height(nearest(&mut game, "village").bounds());
    game.hold(village);
    (game, village)
}

/// The position, the table and the seed of each chest with loot, in order.
fn loot_in(game: &mut Game, area: BlockBox) -> Vec<(BlockPos, String, u32)> {
    let entities = game.read(|voxels| voxels.block_entities_in(area)).unwrap();
    let describe = |(pos, entity): (BlockPos, Entity)| {
        game.world().get::<Loot>(entity).map(|loot| (pos, loot.table.clone(), loot.seed))
    };
    let mut loot: Vec<_> = entities.into_iter().filter_map(describe).collect();
    loot.sort();
    loot
}

/// Checksums of the blocks and biomes at the origin, of those of the village, and of the village's loot.
fn digest(game: &mut Game, village: BlockBox) -> [u32; 5] {
    let [blocks, biomes] = checksums(game, surroundings());
    let [village_blocks, village_biomes] = checksums(game, village);
    let mut loot = crc32fast::Hasher::new();
    for (BlockPos { x, y, z }, table, seed) in loot_in(game, village) {
        loot.update(format!("{x} {y} {z} {table} {seed}\n").as_bytes());
    }
    [blocks, biomes, village_blocks, village_biomes, loot.finalize()]
}

/// One chest is emptied, one is broken, one is saved with its loot, and the rest are left alone.
fn raid(game: &mut Game, village: BlockBox) {
    let loot = loot_in(game, village);
    assert!(loot.len() > 3, "{loot:?}");
    assert!(game.edit(|mut voxels| voxels.detach(loot[0].0)).unwrap());
    game.place(loot[1].0, "air");
    game.place(BlockPos { y: 127, ..loot[2].0 }, "glass");
}

fn leave_things(game: &mut Game) {
    let world = game.world_entity();
    game.place(SHELF, "chest");
    let contents = shelf(game, Some(world));
    game.edit(|mut voxels| voxels.attach(SHELF, contents)).unwrap();
    for (column, key, bytes) in COLUMN_DATA {
        game.edit(|mut voxels| voxels.set_column_data(column, key, bytes)).unwrap();
    }

    spawn_wagon(game, 0);
    let child = spawn_wagon(game, 1);
    game.world_mut().entity_mut(child).insert(ChildOf(world));
    let hold = game.hold(DEPOT.into());
    spawn_wagon(game, 2);
    game.settle();
    game.release(hold);

    store(game).set_data("game/player", &player()).unwrap();
    store(game).set_data("game/removed", &1).unwrap();
    store(game).request_save();
    game.until("it has saved", |game| !store(game).is_saving());
    store(game).remove_data("game/removed");
    spawn_wagon(game, 3);
    game.settle();
}

fn light_fuse_and_wake(mut ticks: Ticks) {
    ticks.schedule_on(FUSE, LAMP, 40).unwrap();
    ticks.wake(LAMP).unwrap();
}

/// All of it lies inside a block of stone, so that the land has no part in it.
fn set_things_going(game: &mut Game) {
    game.fill(BlockBox::new((-4, FLOOR - 1, -4), (20, 112, 6)), "stone");
    game.fill(BlockBox::new(SPRING, (12, FLOOR, 0)), "air");
    for top in SHAFTS {
        game.fill(BlockBox::new(top, BlockPos { y: FLOOR, ..top }), "air");
    }
    game.place(LAMP, "lamp");
    game.place(FENCE, "fence");
    game.place(SPRING, "water");
    game.tick(TICKS_AT_SAVE - 7);
    game.place(SHAFTS[0], "sand");
    game.tick(7);

    game.place(SHAFTS[1], "sand");
    schedule(game, LAMP, 30).unwrap();
    game.world_mut().run_system_once(light_fuse_and_wake).unwrap();
    game.settle();
}

/// Returns the file, and the [`digest`] of the world that was saved in it.
fn write_save() -> (Vec<u8>, [u32; 5]) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(NAME);
    let (mut game, village) = open(&path, settings(16).with_seed(SEED).with_terrain(Terrain::Highlands));
    raid(&mut game, village);
    leave_things(&mut game);
    set_things_going(&mut game);
    let saved = digest(&mut game, village);
    game.exit();
    (fs::read(&path).unwrap(), saved)
}

fn assert_has_its_things(game: &mut Game) {
    let entity = game.read(|voxels| voxels.block_entity(SHELF)).unwrap().unwrap();
    assert_eq!(game.world().get::<Shelf>(entity), Some(&shelf(game, None)));
    for (column, key, bytes) in COLUMN_DATA {
        game.read(|voxels| assert_eq!(voxels.column_data(column, key).unwrap(), Some(bytes), "{key} of {column}"));
    }
    assert_eq!(store(game).data::<Player>("game/player").unwrap(), Some(player()));
    assert_eq!(store(game).data_keys("game/"), ["game/player"]);

    game.hold(DEPOT.into());
    let (world, ecs) = (game.world_entity(), game.world_mut());
    let mut wagons = ecs.query_filtered::<(&Wagon, &Transform, Option<&ChildOf>), With<SavedWithChunk>>();
    let mut numbers = Vec::new();
    for (found, transform, parent) in wagons.iter(game.world()) {
        let (expected, pose) = wagon(game, found.number);
        assert_eq!((found, transform), (&expected, &pose));
        assert_eq!(parent.map(ChildOf::parent), (found.number == 1).then_some(world));
        numbers.push(found.number);
    }
    numbers.sort_unstable();
    assert_eq!(numbers, [0, 1, 2, 3]);
}

/// The heights of the sand in a shaft.
fn sand_under(game: &mut Game, top: BlockPos) -> Vec<i32> {
    (FLOOR..=top.y).filter(|&y| game.state_at(BlockPos { y, ..top }) == "sand").collect()
}

/// The levels of the water in the six blocks past the fence.
fn levels(game: &mut Game) -> [Option<u8>; 6] {
    let level_at =
        |x: i32| game.read(|voxels| voxels.registry().info(voxels.block((x, FLOOR, 0)).unwrap()).fluid_level());
    [1, 2, 3, 4, 5, 6].map(level_at)
}

fn assert_goes_on(game: &mut Game) {
    assert_eq!(game.simulation().now(), TICKS_AT_SAVE);
    assert_eq!(game.state_at(FENCE), "fence[waterlogged=true]");
    assert_eq!(levels(game)[4], None, "the water is still on its way");
    let falling = sand_under(game, SHAFTS[0]);
    assert!(matches!(falling[..], [y] if FLOOR < y && y < SHAFTS[0].y), "{falling:?}");
    assert_eq!(sand_under(game, SHAFTS[1]), [SHAFTS[1].y]);

    game.tick(60);
    // A neighbour update still belongs to the tick whose edit caused it.
    assert_eq!(heard(game), [0, 30, 40].map(|delay: u64| (LAMP, TICKS_AT_SAVE + delay)));
    assert_eq!(levels(game), [Some(3), Some(4), Some(5), Some(6), Some(7), None]);
    for top in SHAFTS {
        assert_eq!(sand_under(game, top), [FLOOR]);
    }

    // A fence that had lost its level would be a source, and stay wet.
    game.place(SPRING, "air");
    game.tick(200);
    assert_eq!(levels(game), [None; 6]);
    assert_eq!(game.read(|voxels| voxels.block(FENCE)).unwrap(), game.block("fence"));
}

/// Opens a copy at each width, with settings that have another seed and another terrain. Returns the digests.
fn open_at_every_width(file: &[u8]) -> [[u32; 5]; 3] {
    WIDTHS.map(|width| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(NAME);
        fs::write(&path, file).unwrap();
        let info = SaveFile::peek(&path).unwrap();
        assert_eq!((info.seed, info.terrain.as_deref()), (Some(SEED), Some("bevy_strata:highlands")));

        let (mut game, village) = open(&path, settings(width));
        let found = digest(&mut game, village);
        assert_has_its_things(&mut game);
        assert_goes_on(&mut game);
        found
    })
}

#[test]
fn this_build_saves_a_world_that_opens_as_it_was() {
    let (file, saved) = write_save();
    assert_eq!(open_at_every_width(&file), [saved; 3]);
    assert!(saved == SAVE_CHECKSUMS, "this build gives SAVE_CHECKSUMS = {saved:?}");
}

#[test]
fn the_released_save_opens_whole_and_goes_on() {
    let found = open_at_every_width(&frozen_or_made(NAME, || write_save().0));
    assert!(found == [SAVE_CHECKSUMS; 3], "at each width, the file gives SAVE_CHECKSUMS = {found:?}");
}
