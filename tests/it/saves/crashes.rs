//! Another process writes a save, and is killed while it does.

use super::{
    Cart, Chest, GROUND, Slot, carts, exit,
    format::{assert_holds_version_1, frozen_version_1},
    place_chest, save, store_of,
    writer::{Writer, any_delay, last_confirmed, open_for_writer, report_confirmed, report_found, save_to_write},
};
use crate::{
    simulation::ticks::{heard, listen, schedule},
    support::{Game, flat, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    access::EditBatch,
    prelude::*,
    save::{SaveErrorKind, SaveFile},
    simulation::{Simulation, TickKind, VoxelTickPlugin},
};
use std::{fs, path::Path};

const WRITER_TEST: &str = "saves::crashes::a_writer_killed_200_times_loses_nothing_and_leaves_no_half_edit";
const COUNTER_BITS: usize = 16;

/// Above the bulk edits.
const CHEST: BlockPos = BlockPos::new(-8, GROUND + 5, 56);
const KEY: &str = "test/edit";

/// It reaches into four columns, none of which the frozen save has.
fn edited_area() -> BlockBox {
    BlockBox::new((-16, GROUND, 48), (15, GROUND + 3, 79))
}

/// What a game keeps beside its blocks. Each edit moves a coin from the chest to the player, and one to the cart.
#[derive(Debug, Default, PartialEq)]
struct Holdings {
    in_chest: Option<u32>,
    with_player: Option<u32>,
    carts: Vec<(u32, Vec3)>,
    column_data: Option<Vec<u8>>,
}

impl Holdings {
    fn after(edit: u64) -> Self {
        if edit == 0 {
            return Self::default();
        }
        let moved = edit as u32;
        // The cart changes its column every time.
        let column = edited_area().columns().nth(edit as usize % 4).unwrap();
        Self {
            in_chest: Some((2 << COUNTER_BITS) - 2 * moved),
            with_player: Some(moved),
            carts: vec![(moved, column.corner(GROUND).center())],
            column_data: Some(edit.to_le_bytes().to_vec()),
        }
    }

    fn of(game: &mut Game) -> Self {
        let chest = game.read(|voxels| voxels.block_entity(CHEST)).unwrap();
        Self {
            in_chest: chest.map(|chest| game.world().get::<Chest>(chest).unwrap().coins),
            with_player: store_of(game).data(KEY).unwrap(),
            carts: carts(game).into_iter().map(|(coins, at, _)| (coins, at)).collect(),
            column_data: game.read(|voxels| voxels.column_data(CHEST.column(), KEY).unwrap().map(<[u8]>::to_vec)),
        }
    }

    fn give_to(self, game: &mut Game) {
        place_chest(game, CHEST, self.in_chest.unwrap());
        store_of(game).set_data(KEY, &self.with_player.unwrap()).unwrap();
        let cart = carts(game).pop().map_or_else(|| game.world_mut().spawn(SavedWithChunk).id(), |(.., cart)| cart);
        let (coins, at) = self.carts[0];
        game.world_mut().entity_mut(cart).insert((Cart { coins }, Transform::from_translation(at)));
        let bytes = self.column_data.unwrap();
        game.edit(|mut voxels| voxels.set_column_data(CHEST.column(), KEY, &bytes)).unwrap();
    }
}

/// Every block that bulk edit number `edit` writes. The first few spell the number; edit 0 is the empty world.
fn blocks_of(game: &Game, edit: u64) -> Vec<Block> {
    let (palette, mut rng) =
        (["air", "bricks", "planks", "sand", "clay"].map(|name| game.block(name)), fastrand::Rng::with_seed(edit));
    let index = |cell: usize| match cell {
        _ if edit == 0 => 0,
        0..COUNTER_BITS => ((edit >> cell) & 1) as usize,
        _ => rng.usize(..palette.len()),
    };
    (0..edited_area().volume() as usize).map(index).map(|index| palette[index]).collect()
}

/// The number of the edit that the world holds, which must be there whole.
fn edit_in(game: &mut Game) -> u64 {
    let blocks: Vec<_> = game.read(|voxels| edited_area().iter().map(|pos| voxels.block(pos).unwrap()).collect());
    let edit = (0..COUNTER_BITS).map(|bit| u64::from(blocks[bit] != Block::AIR) << bit).sum();
    assert!(blocks == blocks_of(game, edit), "the save holds only part of edit {edit}");
    assert_eq!(Holdings::of(game), Holdings::after(edit), "the blocks are those of edit {edit}");
    edit
}

/// Reports which edit the save holds, waits for a line of input, then edits and saves until it is killed.
fn run_writer(path: &Path) {
    let store = open_for_writer(path);
    let plugins = (VoxelPlugins, VoxelTickPlugin::default());
    let mut game = Game::with_plugins(plugins, settings(16).with_chunk_size(16, 32), flat(GROUND), |app| {
        app.register_type::<Chest>().register_type::<Cart>().insert_on_default_world((store, Simulation::paused()));
        listen(app, TickKind::Scheduled, "chest");
    });
    game.hold(edited_area());
    game.simulate(CHEST.into());
    let found = edit_in(&mut game);
    assert_eq!(game.simulation().now(), found, "each edit has one tick");
    if !report_found(found) {
        return;
    }
    for edit in found + 1..1 << COUNTER_BITS {
        game.tick(1);
        assert_eq!(
            heard(&mut game),
            Vec::from_iter((edit > 1).then_some((CHEST, edit))),
            "each edit schedules the next"
        );
        let mut batch = EditBatch::default();
        edited_area().iter().zip(blocks_of(&game, edit)).for_each(|(pos, block)| batch.set(pos, block));
        game.edit(|mut voxels| voxels.apply(&batch)).unwrap();
        Holdings::after(edit).give_to(&mut game);
        schedule(&mut game, CHEST, 1).unwrap();
        save(&mut game);
        report_confirmed(edit);
    }
}

#[test]
fn a_writer_killed_200_times_loses_nothing_and_leaves_no_half_edit() {
    if let Some(path) = save_to_write() {
        return run_writer(&path);
    }
    let (slot, mut rng) = (Slot::new(), fastrand::Rng::with_seed(200));
    let (mut writer, mut found) = Writer::start(WRITER_TEST, &slot.path);
    let mut interrupted = 0;
    for kill in 0..200 {
        let delay = any_delay(&mut rng);
        let reports = writer.kill_after(rng.usize(1..=3), delay);
        let confirmed = last_confirmed(&reports).unwrap_or(found);
        (writer, found) = Writer::start(WRITER_TEST, &slot.path);
        assert!((confirmed..=confirmed + 1).contains(&found), "kill {kill}: confirmed {confirmed}, but found {found}");
        interrupted += u32::from(found == confirmed && reports.last().is_some_and(|last| last == "committing"));
    }
    println!("{found} edits were saved, and {interrupted} of 200 kills undid a commit that had begun");
    assert!(found > 0);
}

#[test]
fn a_writer_killed_while_it_upgrades_a_save_leaves_one_version_or_the_other_whole() {
    let mut rng = fastrand::Rng::with_seed(2);
    for kill in 0..20 {
        let slot = frozen_version_1();
        Writer::start(WRITER_TEST, &slot.path).0.kill_after(1, any_delay(&mut rng));
        // As a menu would, so this is what meets the journal.
        let info = SaveFile::peek(&slot.path).unwrap();
        let mut game = slot.play(16);
        assert_holds_version_1(&mut game);
        game.hold(edited_area());
        let found = edit_in(&mut game);
        assert_eq!(info.version, if found == 0 { 1 } else { 2 }, "kill {kill} left edit {found}");
        assert_eq!(info.data(KEY), Ok(Holdings::after(found).with_player), "kill {kill}");
    }
}

#[test]
fn a_save_that_another_process_has_open_is_refused_untouched() {
    let slot = Slot::new();
    exit(slot.play(16));
    let before = fs::read(&slot.path).unwrap();
    let (writer, _) = Writer::start(WRITER_TEST, &slot.path);
    let Err(error) = WorldStore::open(&slot.path) else { panic!("two processes have the save open") };
    assert!(matches!(error.kind, SaveErrorKind::InUse), "{error}");
    drop(writer);
    assert!(fs::read(&slot.path).unwrap() == before, "the file was changed");
    assert!(WorldStore::open(&slot.path).is_ok(), "the lock outlived its process");
}
