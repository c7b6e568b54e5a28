//! Listing, peeking at, copying and switching between saves.

use super::{Cart, GROUND, Slot, build, carts, exit, play, play_in, save, store_of, visit};
use crate::support::{flat, logged, settings};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    save::{SaveErrorKind, SaveFile},
};
use std::{
    fs::{self, File},
    time::{Duration, SystemTime},
};

const SPOT: BlockPos = BlockPos::new(1, GROUND, 1);

/// Empty land under a name.
struct Named(&'static str);

impl Generator for Named {
    fn fill(&self, _: &mut ColumnBuilder) -> Result {
        Ok(())
    }

    fn terrain_name(&self) -> Option<&str> {
        Some(self.0)
    }
}

#[test]
fn a_save_that_is_missing_or_empty_is_not_created() {
    let slot = Slot::new();
    for path in [slot.path.clone(), slot.folder.path().join("no folder/world.strata")] {
        for error in [WorldStore::open_existing(&path).unwrap_err(), SaveFile::peek(&path).unwrap_err()] {
            assert!(matches!(error.kind, SaveErrorKind::NotFound) && error.path == path, "{error}");
        }
    }
    assert!(SaveFile::list(slot.folder.path().join("no folder")).unwrap().is_empty());
    assert_eq!(slot.folder.path().read_dir().unwrap().count(), 0);

    fs::write(&slot.path, b"").unwrap();
    for error in [WorldStore::open_existing(&slot.path).unwrap_err(), SaveFile::peek(&slot.path).unwrap_err()] {
        assert!(matches!(error.kind, SaveErrorKind::NotASave), "{error}");
    }
    assert_eq!(fs::read(&slot.path).unwrap(), b"");
}

#[test]
fn a_peek_shows_the_last_commit_of_a_save_in_use_and_changes_nothing() {
    let slot = Slot::new();
    let mut game = play(settings(16).with_seed(9), WorldSource::default(), slot.store());
    build(&mut game, SPOT, "lamp");
    for day in 0..3_u32 {
        store_of(&mut game).set_data("day", &day).unwrap();
        save(&mut game);
        store_of(&mut game).set_data("day", &99_u32).unwrap();
        let before = fs::read(&slot.path).unwrap();
        let info = SaveFile::peek(&slot.path).unwrap();
        assert_eq!((info.version, info.seed, info.columns, info.bytes), (2, Some(9), 1, before.len() as u64));
        assert_eq!(info.terrain.as_deref(), Some("bevy_strata:noise"));
        assert_eq!((info.data("day"), info.data_keys("")), (Ok(Some(day)), vec!["day".to_owned()]));
        assert!(fs::read(&slot.path).unwrap() == before, "the file was changed");
    }
}

#[test]
fn a_list_has_the_newest_save_first_and_what_is_refused_last() {
    let folder = tempfile::tempdir().unwrap();
    for (name, hour) in [("a", 2), ("b", 3), ("c", 1)] {
        let path = folder.path().join(format!("{name}.strata"));
        WorldStore::open(&path).unwrap().set_data("name", name).unwrap();
        let written = SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000 + hour * 3600);
        File::options().write(true).open(&path).unwrap().set_modified(written).unwrap();
    }
    for name in ["a letter.strata", "notes.txt", "a.strata-damaged-1"] {
        fs::write(folder.path().join(name), "a long letter\n".repeat(100)).unwrap();
    }
    let mut saves = SaveFile::list(folder.path()).unwrap();
    let refused = saves.pop().unwrap().unwrap_err();
    assert!(matches!(refused.kind, SaveErrorKind::NotASave) && refused.path.ends_with("a letter.strata"), "{refused}");
    let names: Vec<String> = saves.into_iter().map(|save| save.unwrap().data("name").unwrap().unwrap()).collect();
    assert_eq!(names, ["b", "a", "c"]);
}

#[test]
fn the_header_names_the_terrain_and_a_change_of_it_is_reported() {
    let slot = Slot::new();
    let mut last = None;
    for (name, state) in [("test:dunes", "sand"), ("test:dunes", "clay"), ("test:moon", "bricks")] {
        let store = slot.store();
        assert_eq!(store.terrain().as_deref(), last);
        let mut game = play(settings(16), WorldSource::generator(Named(name)), store);
        build(&mut game, SPOT, state);
        exit(game);
        last = Some(name);
    }
    assert_eq!(slot.store().terrain().as_deref(), last);
    let warnings = logged("test:dunes");
    assert!(warnings.len() == 1 && warnings[0].contains("test:moon"), "{warnings:?}");
}

#[test]
fn a_world_switches_between_saves_and_a_closed_one_is_backed_up() {
    let (slots, backup) = ([Slot::new(), Slot::new()], Slot::new());
    let states = ["bricks", "planks"];
    let mut game = play_in(WorldStore::default());
    game.hold(SPOT.into());
    for turn in 0..6_usize {
        let own = turn % 2;
        game.insert_on_default_world(slots[own].store());
        game.settle();
        assert_eq!(store_of(&mut game).data("turn"), Ok(turn.checked_sub(2)));
        assert_eq!(game.state_at(SPOT), if turn < 2 { "air" } else { states[own] });
        let coins: Vec<_> = carts(&mut game).into_iter().map(|(coins, ..)| coins as usize).collect();
        assert_eq!(coins, (own..turn).step_by(2).collect::<Vec<_>>());

        game.place(SPOT, states[own]);
        game.world_mut().spawn((Cart { coins: turn as u32 }, SavedWithChunk));
        store_of(&mut game).set_data("turn", &turn).unwrap();
    }

    SaveFile::open_existing(&slots[0].path).unwrap().back_up_to(&backup.path).unwrap();
    let mut game = play(settings(16), flat(GROUND), WorldStore::open_existing(&backup.path).unwrap());
    assert_eq!((visit(&mut game, SPOT).as_str(), game.count::<Cart>()), (states[0], 3));
    assert_eq!(store_of(&mut game).data("turn"), Ok(Some(4)));
}
