//! A save in format version 1, frozen in `tests/data`, must open in every release.

use super::{GROUND, Slot, chest_at, exit, place_chest, play, play_in, store_of};
use crate::support::{Game, WIDTHS, settings};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    save::SaveFile,
    store::{ChunkStore, MemoryStore, StoreKey},
};
use std::{env, fs, path::Path};

const SEED: u64 = 20_260_101;
const CHEST: BlockPos = BlockPos::new(-5, GROUND, -20);
/// At the edge of a chunk of any width, beside a column that is not modified.
const LAMP: BlockPos = BlockPos::new(63, 20, 8);
const SINGLE_BLOCKS: [(BlockPos, &str); 5] = [
    (BlockPos::new(-1, 20, -1), "log[axis=x]"),
    (BlockPos::new(0, 0, 0), "air"),
    (BlockPos::new(0, 127, 0), "stairs[facing=east,half=top,shape=straight,waterlogged=true]"),
    (BlockPos::new(3, GROUND, 3), "marble"),
    (LAMP, "lamp"),
];

/// Flat ground in two biomes, which the game that opens the save does not have.
struct Moon;

fn biome_at(pos: BlockPos) -> &'static str {
    if pos.y < GROUND { "game:crust" } else { "game:moon" }
}

impl Generator for Moon {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let registry = column.context().registry().clone();
        column.fill_layers(0..GROUND, registry.get("stone")?);
        column.fill_biomes(|pos| registry.biome(biome_at(pos)).unwrap());
        Ok(())
    }
}

fn built_area() -> BlockBox {
    BlockBox::new((-16, 0, -32), (64, 127, 15))
}

/// Crosses borders on every axis, and needs several bits per cell.
fn mosaic() -> impl Iterator<Item = (BlockPos, &'static str)> {
    const STATES: [&str; 7] = ["bricks", "planks", "glass", "sand", "water", "log[axis=z]", "air"];
    let state = |pos: BlockPos| STATES[(pos.x + 3 * pos.y + 5 * pos.z).rem_euclid(7) as usize];
    BlockBox::new((12, 28, -4), (19, 35, 3)).iter().map(move |pos| (pos, state(pos)))
}

/// What the frozen save holds. A change here needs a new file beside it, never a new copy of it.
fn write_version_1(slot: &Slot) {
    let mut game = play(settings(16).with_seed(SEED), WorldSource::generator(Moon), slot.store());
    game.world().resource::<BlockRegistry>().define(BlockDefinition::new("marble")).unwrap();
    game.hold(built_area());
    mosaic().chain(SINGLE_BLOCKS).for_each(|(pos, state)| game.place(pos, state));
    place_chest(&mut game, CHEST, 42);
    exit(game);
}

pub(super) fn assert_holds_version_1(game: &mut Game) {
    game.hold(built_area());
    assert_eq!(game.status(|status| status.settings().unwrap().seed), SEED);
    for (pos, state) in mosaic().chain(SINGLE_BLOCKS) {
        assert_eq!(game.state_at(pos), state, "at {pos}");
        let biome = game.read(|voxels| voxels.registry().biome_name(voxels.biome(pos).unwrap()));
        assert_eq!(&*biome, biome_at(pos), "at {pos}");
    }
    assert_eq!(game.state_at(CHEST), "chest");
    assert_eq!(chest_at(game, CHEST).coins, 42);
    assert_eq!(game.state_at((1, GROUND - 1, 1)), "stone");
    assert_eq!(game.read(|voxels| voxels.light(LAMP + IVec3::X)).unwrap().block(), 14);
}

/// With `FREEZE_SAVE_TO` set, it also copies the save there.
#[test]
fn a_fresh_save_opens_at_every_width() {
    let slot = Slot::new();
    write_version_1(&slot);
    for width in WIDTHS {
        assert_holds_version_1(&mut slot.play(width));
    }
    if let Some(target) = env::var_os("FREEZE_SAVE_TO") {
        fs::create_dir_all(Path::new(&target).parent().unwrap()).unwrap();
        fs::copy(&slot.path, target).unwrap();
    }
}

pub(super) fn frozen_version_1() -> Slot {
    let (slot, frozen) = (Slot::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/version_1.strata"));
    fs::write(&slot.path, fs::read(frozen).unwrap()).unwrap();
    slot
}

#[test]
fn the_frozen_version_1_save_opens_at_every_width() {
    let slot = frozen_version_1();
    for width in WIDTHS {
        assert_holds_version_1(&mut slot.play(width));
    }
}

#[test]
fn a_version_1_file_is_upgraded_by_the_first_change_and_not_before() {
    let slot = frozen_version_1();
    let before = fs::read(&slot.path).unwrap();
    assert_holds_version_1(&mut slot.play(16));
    let info = SaveFile::peek(&slot.path).unwrap();
    assert_eq!((info.version, info.seed, info.terrain), (1, Some(SEED), None));
    assert!(fs::read(&slot.path).unwrap() == before, "the file was changed");

    slot.store().set_data("day", &3).unwrap();
    let info = SaveFile::peek(&slot.path).unwrap();
    assert_eq!((info.version, info.data("day")), (2, Ok(Some(3))));
    assert_holds_version_1(&mut slot.play(16));
}

#[test]
fn version_1_records_in_another_store_open_whole_before_and_after_the_upgrade() {
    let (slot, records) = (frozen_version_1(), MemoryStore::default());
    let file = SaveFile::open(&slot.path).unwrap();
    for key in file.keys().unwrap() {
        records.commit(&[(key, file.read(key).unwrap().unwrap())]).unwrap();
    }
    for version in [1, 2] {
        assert_eq!(records.read(StoreKey::Header).unwrap().unwrap()[0], version);
        let mut game = play_in(WorldStore::new(records.clone()).unwrap());
        assert_holds_version_1(&mut game);
        store_of(&mut game).set_data("day", &version).unwrap();
        exit(game);
    }
}

#[test]
fn keys_keep_their_numbers() {
    let column = CHEST.column();
    let cases = [
        (StoreKey::Header, [0, 0, 0]),
        (StoreKey::Column(column), [1, -1, -2]),
        (StoreKey::Data(0xffff_fffe_0000_0003), [2, -2, 3]),
        (StoreKey::Data(0x0000_0003_ffff_fffe), [2, 3, -2]),
        (StoreKey::Entities(column, 0), [-1, -1, -2]),
        (StoreKey::Entities(column, u32::MAX / 2), [i32::MIN, -1, -2]),
    ];
    for (key, numbers) in cases {
        assert_eq!((key.to_numbers(), StoreKey::from_numbers(numbers)), (numbers, Some(key)));
    }
}
