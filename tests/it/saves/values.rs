//! A game's keyed values.

use super::{GROUND, Slot, await_message, build, exit, hooked, place_chest, play_in, save, store_of, visit};
use bevy_strata::{
    prelude::*,
    store::{ChunkStore, DataErrorKind, MemoryStore, StoreKey, WorldCopied},
};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::mpsc};

const KEYS: [&str; 5] = ["player/alice", "player/bob", "player", "players", "époque"];
const SPOT: BlockPos = BlockPos::new(1, GROUND, 1);

fn open(records: &MemoryStore) -> WorldStore {
    WorldStore::new(records.clone()).unwrap().with_autosave(None)
}

#[test]
fn values_equal_a_plain_map_through_saves_and_reopening() {
    for seed in 0..4 {
        let (records, mut rng) = (MemoryStore::default(), fastrand::Rng::with_seed(seed));
        let mut game = play_in(open(&records));
        let mut expected = BTreeMap::new();
        for step in 0..80 {
            let key = KEYS[rng.usize(..KEYS.len())];
            match rng.u8(..10) {
                0..4 => {
                    let value = (rng.u64(..), rng.f64(), rng.char(..).to_string());
                    store_of(&mut game).set_data(key, &value).unwrap();
                    expected.insert(key, value);
                }
                4..6 => {
                    store_of(&mut game).remove_data(key);
                    expected.remove(key);
                }
                6 => store_of(&mut game).request_save(),
                7 => game.update(),
                ending => {
                    if ending == 8 {
                        exit(game);
                    } else {
                        drop(game);
                    }
                    game = play_in(open(&records));
                }
            }
            let store = store_of(&mut game);
            for key in KEYS {
                assert_eq!(store.data(key), Ok(expected.get(key).cloned()), "{key}, seed {seed}, step {step}");
                let listed: Vec<_> = expected.keys().copied().filter(|other| other.starts_with(key)).collect();
                assert_eq!(store.data_keys(key), listed, "{key}, seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn values_are_read_and_written_without_a_world() {
    let slot = Slot::new();
    for visits in 0..3_u32 {
        let mut store = slot.store();
        assert_eq!(store.data::<u32>("visits"), Ok(visits.checked_sub(1)));
        assert_eq!(store.seed(), None);
        store.set_data("visits", &visits).unwrap();
    }
}

#[test]
fn all_that_a_frame_has_changed_is_one_commit_and_an_unchanged_value_is_in_none() {
    let (committed, commits) = mpsc::channel();
    let mut game = play_in(hooked(MemoryStore::default(), move |records| {
        _ = committed.send(records.iter().map(|(key, _)| key.to_numbers()[0]).collect::<Vec<_>>());
        Ok(())
    }));
    game.hold(SPOT.into());
    place_chest(&mut game, SPOT, 1);
    game.world_mut().spawn(SavedWithChunk);
    for tick in 0..=1000_u64 {
        store_of(&mut game).set_data("tick", &tick).unwrap();
    }
    save(&mut game);
    store_of(&mut game).set_data("tick", &1000_u64).unwrap();
    store_of(&mut game).remove_data("never set");
    save(&mut game);

    let mut commits: Vec<_> = commits.try_iter().collect();
    commits.iter_mut().for_each(|kinds| kinds.sort_unstable());
    assert_eq!(commits, [[-1, 0, 1, 2]], "the kinds of entities, header, column and value");
}

#[test]
fn a_value_outlives_new_fields_and_names_a_wrong_type() {
    #[derive(Serialize)]
    struct Before {
        coins: u32,
    }

    #[derive(Deserialize, Debug, PartialEq)]
    struct After {
        #[serde(default)]
        gems: u32,
        coins: u64,
    }

    let mut store = WorldStore::default();
    store.set_data("purse", &Before { coins: 5 }).unwrap();
    assert_eq!(store.data("purse"), Ok(Some(After { gems: 0, coins: 5 })));
    let error = store.data::<bool>("purse").unwrap_err();
    assert!(matches!(error.kind, DataErrorKind::WrongType { wanted: "bool", .. }), "{error}");
    assert!(error.to_string().contains("\"purse\""), "{error}");
}

#[test]
fn a_key_or_a_value_past_its_limit_is_refused_and_changes_nothing() {
    const LIMIT: usize = 16 << 20;
    let mut store = WorldStore::default();
    for letters in [0, 1, 341, 342, 5000] {
        let key = "€".repeat(letters);
        let refusal = store.set_data(&key, &1).err().map(|error| error.kind);
        assert_eq!(refusal, (!(1..=1024).contains(&key.len())).then_some(DataErrorKind::BadKey), "{letters}");
    }
    store.set_data("book", "short").unwrap();
    assert_eq!(store.set_data("book", &"a".repeat(LIMIT)).unwrap_err().kind, DataErrorKind::TooLarge);
    assert_eq!(store.data::<String>("book").unwrap().unwrap(), "short");
}

#[test]
fn a_damaged_value_costs_only_itself_and_is_never_saved_over() {
    for spoiled in 0..KEYS.len() {
        let records = MemoryStore::default();
        open(&records).set_data(KEYS[spoiled], &1).unwrap();
        let key = records.keys().unwrap()[0];
        let mut game = play_in(open(&records));
        build(&mut game, SPOT, "bricks");
        KEYS.into_iter().for_each(|key| store_of(&mut game).set_data(key, &1).unwrap());
        exit(game);
        let mut damaged = records.read(key).unwrap().unwrap();
        damaged[6 + spoiled] ^= 1;
        records.commit(&[(key, damaged.clone())]).unwrap();

        let mut game = play_in(open(&records));
        assert_eq!(visit(&mut game, SPOT), "bricks");
        for (index, key) in KEYS.into_iter().enumerate() {
            match store_of(&mut game).data::<i32>(key) {
                Err(error) => assert!(index == spoiled && matches!(error.kind, DataErrorKind::Damaged(_)), "{error}"),
                Ok(value) => assert!(index != spoiled && value == Some(1), "{key} is {value:?}"),
            }
        }
        store_of(&mut game).set_data(KEYS[spoiled], &2).unwrap();
        exit(game);
        assert_eq!(open(&records).data(KEYS[spoiled]), Ok(Some(2)));
        assert_eq!(records.read(key).unwrap(), Some(damaged));
    }
}

#[test]
fn a_backup_holds_saved_and_unsaved_values() {
    let (slot, backup) = (Slot::new(), Slot::new());
    slot.store().set_data("old", &1).unwrap();
    let mut game = slot.play(16);
    game.hold(SPOT.into());
    store_of(&mut game).set_data("new", &2).unwrap();
    store_of(&mut game).back_up_to(&backup.path);
    assert_eq!(await_message::<WorldCopied>(&mut game).damaged_data, Vec::<StoreKey>::new());
    assert_eq!(["old", "new"].map(|key| backup.store().data::<i32>(key).unwrap()), [Some(1), Some(2)]);
}

#[test]
fn a_first_save_inherits_the_values_that_it_has_not_set() {
    let mut game = play_in(WorldStore::default());
    game.hold(SPOT.into());
    for key in ["inherited", "own"] {
        store_of(&mut game).set_data(key, &1).unwrap();
    }
    let records = MemoryStore::default();
    let mut first_save = open(&records);
    first_save.set_data("own", &2).unwrap();
    game.insert_on_default_world(first_save);
    exit(game);
    assert_eq!(["inherited", "own"].map(|key| open(&records).data::<i32>(key).unwrap()), [Some(1), Some(2)]);
}
