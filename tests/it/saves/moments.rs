//! When a world is saved, and what each save holds.

use super::{
    GROUND, Slot, await_save, chest_at, exit, hooked, leave, place_chest, play, play_in, save, store_of, visit,
};
use crate::support::{WIDTHS, flat, recorded, settings};
use bevy::prelude::*;
use bevy_strata::{
    access::EditBatch,
    prelude::*,
    store::{ChunkStore, MemoryStore, StoreKey, WorldSaved},
};
use std::{
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};

const SPOT: BlockPos = BlockPos::new(-1, GROUND, 17);

#[test]
fn edits_survive_leaving_and_returning_with_or_without_a_save() {
    for width in WIDTHS {
        let slot = Slot::new();
        for store in [WorldStore::default(), slot.store()] {
            let mut game = play(settings(width), flat(GROUND), store);
            let hold = game.hold(SPOT.into());
            game.place(SPOT, "bricks");
            leave(&mut game, hold);
            assert_eq!(visit(&mut game, SPOT), "bricks");
        }
    }
}

#[test]
fn edits_survive_returning_before_the_write_ends() {
    for width in WIDTHS {
        let (records, gate, (began, beginnings)) = (MemoryStore::default(), Arc::new(Mutex::new(())), mpsc::channel());
        let their_gate = gate.clone();
        let slow_store = hooked(records.clone(), move |_| {
            _ = began.send(());
            drop(their_gate.lock());
            Ok(())
        });
        let mut game = play(settings(width), flat(GROUND), slow_store);
        let (hold, above) = (game.hold(SPOT.into()), SPOT + IVec3::Y);
        game.place(SPOT, "bricks");
        leave(&mut game, hold);

        let closed = gate.lock().unwrap();
        store_of(&mut game).request_save();
        game.until("the write has begun", |_| beginnings.try_recv().is_ok());
        let hold = game.hold(SPOT.into());
        assert_eq!(game.state_at(SPOT), "bricks");
        // The write under way must not count for an edit made during it.
        game.place(above, "planks");
        leave(&mut game, hold);
        assert!(store_of(&mut game).is_saving() && recorded::<WorldSaved>(&mut game).is_empty());
        drop(closed);
        await_save(&mut game);
        save(&mut game);

        let mut game = play_in(WorldStore::new(records).unwrap());
        assert_eq!([SPOT, above].map(|pos| visit(&mut game, pos)), ["bricks", "planks"]);
    }
}

#[test]
fn an_edit_in_the_frame_of_the_exit_is_saved() {
    for width in WIDTHS {
        let slot = Slot::new();
        let mut game = slot.play(width);
        game.hold(SPOT.into());
        let bricks = game.block("bricks");
        game.add_systems(Last, move |mut voxels: VoxelsMut, mut exits: MessageWriter<AppExit>| {
            voxels.set(SPOT, bricks).unwrap();
            exits.write(AppExit::Success);
        });
        game.update();
        drop(game);
        assert_eq!(visit(&mut slot.play(width), SPOT), "bricks");
    }
}

#[test]
fn a_change_to_attached_data_alone_is_kept() {
    for width in WIDTHS {
        let slot = Slot::new();
        let mut game = slot.play(width);
        let hold = game.hold(SPOT.into());
        place_chest(&mut game, SPOT, 1);
        save(&mut game);

        chest_at(&mut game, SPOT).coins = 2;
        leave(&mut game, hold);
        game.hold(SPOT.into());
        assert_eq!(chest_at(&mut game, SPOT).coins, 2);
        save(&mut game);

        chest_at(&mut game, SPOT).coins = 3;
        exit(game);
        let mut game = slot.play(width);
        game.hold(SPOT.into());
        assert_eq!(chest_at(&mut game, SPOT).coins, 3);
    }
}

#[test]
fn a_request_is_answered_once_its_edits_are_in_the_store() {
    let records = MemoryStore::default();
    let mut game = play_in(WorldStore::new(records.clone()).unwrap().with_autosave(None));
    game.hold(BlockBox::around(SPOT, 32));
    game.place(SPOT, "lamp");
    game.settle();
    assert!(records.keys().unwrap().is_empty());

    store_of(&mut game).request_save();
    let world = game.world_entity();
    game.until("the save is announced", |game| recorded::<WorldSaved>(game).iter().any(|saved| saved.world == world));
    let mut keys = records.keys().unwrap();
    keys.sort_by_key(|key| key.to_numbers());
    // The lamp lit three more columns, but modified only its own.
    assert_eq!(keys, [StoreKey::Header, StoreKey::Column(SPOT.column())]);

    save(&mut game);
    assert_eq!(recorded::<WorldSaved>(&mut game).len(), 1, "a request with nothing to write is answered too");
}

#[test]
fn an_older_save_does_not_answer_a_newer_request() {
    let (records, (allow, turns)) = (MemoryStore::default(), mpsc::channel());
    let turns = Mutex::new(turns);
    let mut game =
        play_in(hooked(records.clone(), move |_| turns.lock().unwrap().recv().map_err(std::io::Error::other)));
    game.hold(SPOT.into());
    store_of(&mut game).request_save();
    game.update();
    game.place(SPOT, "bricks");
    store_of(&mut game).request_save();

    allow.send(()).unwrap();
    game.until("the older save is written", |_| !records.keys().unwrap().is_empty());
    (0..100).for_each(|_| game.update());
    assert!(recorded::<WorldSaved>(&mut game).is_empty());
    allow.send(()).unwrap();
    game.until("the request is answered", |game| !recorded::<WorldSaved>(game).is_empty());
    assert!(records.read(StoreKey::Column(SPOT.column())).unwrap().is_some());
}

#[test]
fn the_timer_saves_unasked() {
    let records = MemoryStore::default();
    let mut game = play_in(WorldStore::new(records.clone()).unwrap().with_autosave(Some(Duration::from_millis(20))));
    game.hold(SPOT.into());
    game.place(SPOT, "bricks");
    game.until("the timer has saved", |_| records.read(StoreKey::Column(SPOT.column())).unwrap().is_some());
    assert_eq!(visit(&mut play_in(WorldStore::new(records).unwrap()), SPOT), "bricks");
}

#[test]
fn despawning_a_world_saves_it_and_frees_its_file() {
    let slot = Slot::new();
    let mut game = slot.play(16);
    game.hold(SPOT.into());
    place_chest(&mut game, SPOT, 5);
    let world = game.world_entity();
    game.world_mut().despawn(world);

    // Within the same frame, as a button that reloads the world would.
    let mut next = slot.play(16);
    game.until("the save is announced", |game| !recorded::<WorldSaved>(game).is_empty());
    assert_eq!(visit(&mut next, SPOT), "chest");
    assert_eq!(chest_at(&mut next, SPOT).coins, 5);
}

#[test]
fn a_bulk_edit_is_one_commit_even_when_half_of_it_has_unloaded() {
    let (committed, commits) = mpsc::channel();
    let mut game = play_in(hooked(MemoryStore::default(), move |records| {
        _ = committed.send(records.iter().map(|(key, _)| *key).collect::<Vec<_>>());
        Ok(())
    }));
    let (ends, mut batch) = ([SPOT, SPOT + IVec3::X * 500], EditBatch::default());
    let holds = ends.map(|pos| game.hold(pos.into()));
    ends.into_iter().for_each(|pos| batch.set(pos, game.block("bricks")));
    game.edit(|mut voxels| voxels.apply(&batch)).unwrap();
    leave(&mut game, holds[0]);
    save(&mut game);

    let commits: Vec<_> = commits.try_iter().collect();
    assert_eq!(commits.len(), 1);
    assert!(ends.iter().all(|pos| commits[0].contains(&StoreKey::Column(pos.column()))));
}
