//! Failed writes, damaged records, and files that must be refused.

use super::{GROUND, Slot, exit, hooked, leave, play_in, save, store_of, visit};
use crate::support::{record, recorded};
use bevy_strata::{
    prelude::*,
    save::{SaveErrorKind, SaveFile},
    store::{ChunkStore, MemoryStore, SaveFailed, StoreError, StoreKey, WorldSaved},
    streaming::ColumnFailed,
};
use std::{
    fs, io,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering},
    },
};

/// Each is in a column of its own.
const SPOTS: [BlockPos; 3] = [BlockPos::new(0, GROUND, 0), BlockPos::new(16, GROUND, 0), BlockPos::new(-1, GROUND, -1)];

fn full_disk_if(is_full: bool) -> io::Result<()> {
    if is_full { Err(io::Error::new(io::ErrorKind::StorageFull, "the disk is full")) } else { Ok(()) }
}

#[test]
fn each_write_fails_in_turn_and_is_retried_unasked() {
    for failing in 0..SPOTS.len() {
        let (slot, commits) = (Slot::new(), AtomicUsize::new(0));
        let file = SaveFile::open(&slot.path).unwrap();
        let mut game = play_in(hooked(file, move |_| full_disk_if(commits.fetch_add(1, Ordering::Relaxed) == failing)));
        for (round, pos) in SPOTS.into_iter().enumerate() {
            let hold = game.hold(pos.into());
            game.place(pos, "bricks");
            // The middle save writes a column that has unloaded, and the others a loaded one.
            if round == 1 {
                game.release(hold);
            }
            save(&mut game);
            let failures = recorded::<SaveFailed>(&mut game);
            assert_eq!(failures.len(), usize::from(round == failing));
            assert!(failures.iter().all(|failure| failure.error.to_string().contains("the disk is full")));
            assert_eq!(recorded::<WorldSaved>(&mut game).len(), 1);
            if round != 1 {
                game.release(hold);
            }
        }
        // Dropped without an exit, so only the confirmed saves count.
        drop(game);
        let mut game = slot.play(16);
        assert_eq!(SPOTS.map(|pos| visit(&mut game, pos)), ["bricks"; 3], "when write {failing} failed");
    }
}

#[test]
fn edits_stay_in_memory_for_as_long_as_the_disk_is_full() {
    let (records, is_full) = (MemoryStore::default(), Arc::new(AtomicBool::new(true)));
    let disk = is_full.clone();
    let mut game = play_in(hooked(records.clone(), move |_| full_disk_if(disk.load(Ordering::Relaxed))));
    for pos in SPOTS {
        let hold = game.hold(pos.into());
        game.place(pos, "bricks");
        store_of(&mut game).request_save();
        game.until("the save has failed", |game| !recorded::<SaveFailed>(game).is_empty());
        leave(&mut game, hold);
    }
    assert_eq!(SPOTS.map(|pos| visit(&mut game, pos)), ["bricks"; 3]);
    assert!(records.keys().unwrap().is_empty() && recorded::<WorldSaved>(&mut game).is_empty());

    // Even a despawned world's edits wait for room.
    let world = game.world_entity();
    game.release(world);
    is_full.store(false, Ordering::Relaxed);
    game.until("the save is announced", |game| !recorded::<WorldSaved>(game).is_empty());
    let mut game = play_in(WorldStore::new(records).unwrap());
    assert_eq!(SPOTS.map(|pos| visit(&mut game, pos)), ["bricks"; 3]);
}

#[test]
fn a_damaged_record_is_reported_and_never_generated_over() {
    let (slot, [spoiled, whole, _]) = (Slot::new(), SPOTS);
    let mut game = slot.play(16);
    game.hold(BlockBox::new(spoiled, whole));
    game.fill(BlockBox::new(spoiled, whole), "bricks");
    exit(game);

    let (file, key) = (SaveFile::open(&slot.path).unwrap(), StoreKey::Column(spoiled.column()));
    let mut damaged = file.read(key).unwrap().unwrap();
    damaged[20] ^= 1;
    file.commit(&[(key, damaged.clone())]).unwrap();
    drop(file);

    // At this width both columns are in one chunk.
    let mut game = slot.play(32);
    record::<ColumnFailed>(&mut game);
    assert_eq!(visit(&mut game, whole), "bricks");
    let failures = recorded::<ColumnFailed>(&mut game);
    assert_eq!(failures.iter().map(|failure| failure.pos).collect::<Vec<_>>(), [spoiled.column()]);
    assert!(failures[0].error.contains("damaged"), "{}", failures[0].error);
    assert_eq!(game.edit(|mut voxels| voxels.set(spoiled, Block::AIR)), Err(AccessError::Damaged(spoiled)));
    game.place(whole, "planks");
    exit(game);

    assert_eq!(SaveFile::open(&slot.path).unwrap().read(key).unwrap(), Some(damaged));
    assert_eq!(visit(&mut slot.play(16), whole), "planks");
}

/// The reason why a file with these bytes is refused, after checking that it was left alone.
fn refusal_of(bytes: &[u8]) -> SaveErrorKind {
    let slot = Slot::new();
    fs::write(&slot.path, bytes).unwrap();
    let Err(error) = WorldStore::open(&slot.path) else { panic!("the file was accepted") };
    assert!(error.to_string().contains("world.strata"), "{error}");
    assert!(fs::read(&slot.path).unwrap() == bytes, "the file was changed");
    assert_eq!(slot.folder.path().read_dir().unwrap().count(), 1);
    error.kind
}

/// A real save, with one number in its SQLite header replaced.
fn save_with_header_field(offset: usize, value: u32) -> Vec<u8> {
    let slot = Slot::new();
    exit(slot.play(16));
    let mut bytes = fs::read(&slot.path).unwrap();
    bytes[offset..offset + 4].copy_from_slice(&value.to_be_bytes());
    bytes
}

#[test]
fn a_newer_format_is_refused_untouched() {
    const USER_VERSION: usize = 60;
    let refusal = refusal_of(&save_with_header_field(USER_VERSION, 3));
    assert!(matches!(refusal, SaveErrorKind::Store(StoreError::NewerFormat(3))), "{refusal}");
}

#[test]
fn a_file_that_is_no_save_is_refused_untouched() {
    const APPLICATION_ID: usize = 68;
    let other_database = save_with_header_field(APPLICATION_ID, 0);
    for bytes in [b"x".to_vec(), b"a short note".to_vec(), b"a long letter\n".repeat(1000), other_database] {
        let refusal = refusal_of(&bytes);
        assert!(matches!(refusal, SaveErrorKind::NotASave), "{} bytes: {refusal}", bytes.len());
    }
}
