//! The file of an open save is deleted or replaced, which Windows does not allow.

use super::{GROUND, Slot, await_message, await_save, build, fail_to_save, leave, save, store_of};
use crate::support::{Game, recorded};
use bevy_strata::{
    prelude::*,
    store::{SaveFailed, WorldCopied},
};
use std::fs;

/// Its column is saved and unloaded, so only the file has it.
const FAR: BlockPos = BlockPos::new(900, GROUND, 0);
const NEAR: BlockPos = BlockPos::new(1, GROUND, 1);

/// A game with bricks at both spots, all saved.
fn saved_game(slot: &Slot) -> Game {
    let mut game = slot.play(16);
    let hold = build(&mut game, FAR, "bricks");
    build(&mut game, NEAR, "bricks");
    leave(&mut game, hold);
    save(&mut game);
    game
}

fn assert_saving_fails(game: &mut Game, cause: &str) {
    let error = fail_to_save(game).error.to_string();
    assert!([cause, "world.strata", "save_as"].iter().all(|part| error.contains(part)), "{error}");
}

/// Returns the states at both spots in the new file.
fn write_anew(game: &mut Game, slot: &Slot) -> [String; 2] {
    store_of(game).save_as(&slot.path);
    assert!(await_message::<WorldCopied>(game).damaged.is_empty());
    await_save(game);
    slot.states_at([FAR, NEAR])
}

#[test]
fn saving_fails_once_the_file_is_gone_until_the_world_is_written_anew() {
    let removals: [(&str, fn(&Slot)); 3] = [
        ("deleted", |slot| fs::remove_file(&slot.path).unwrap()),
        ("moved", |slot| fs::rename(&slot.path, slot.path.with_extension("old")).unwrap()),
        ("deleted with its folder", |slot| fs::remove_dir_all(slot.folder.path()).unwrap()),
    ];
    for (how, remove) in removals {
        // With bricks there is nothing new to write, and the save is still not on disk.
        for state in ["bricks", "planks"] {
            let slot = Slot::new();
            let mut game = saved_game(&slot);
            remove(&slot);
            game.place(NEAR, state);
            assert_saving_fails(&mut game, "deleted or moved");
            assert!(!slot.path.exists(), "{how}");
            assert_eq!(write_anew(&mut game, &slot), ["bricks", state], "{how}");
        }
    }
}

#[test]
fn saving_fails_once_an_older_save_has_taken_the_files_place() {
    let replacements: [(&str, fn(&Slot, &Slot)); 2] = [
        ("renamed", |older, slot| fs::rename(&older.path, &slot.path).unwrap()),
        ("copied", |older, slot| _ = fs::copy(&older.path, &slot.path).unwrap()),
    ];
    for (how, replace) in replacements {
        let slot = Slot::new();
        let mut game = saved_game(&slot);
        let older = slot.copy();
        game.place(NEAR, "planks");
        save(&mut game);

        replace(&older, &slot);
        let replacement = fs::read(&slot.path).unwrap();
        game.place(NEAR, "sand");
        assert_saving_fails(&mut game, "replaced");
        assert!(fs::read(&slot.path).unwrap() == replacement, "the file that was {how} there was changed");
        assert_eq!(write_anew(&mut game, &slot), ["bricks", "sand"], "{how}");
    }
}

#[test]
fn an_older_save_is_noticed_by_a_column_that_this_run_has_not_loaded() {
    let slot = Slot::new();
    let mut game = saved_game(&slot);
    let older = slot.copy();
    build(&mut game, FAR, "planks");
    game.exit();

    let mut game = slot.play(16);
    build(&mut game, NEAR, "sand");
    fs::rename(&older.path, &slot.path).unwrap();
    assert_saving_fails(&mut game, "replaced");
    assert_eq!(write_anew(&mut game, &slot), ["planks", "sand"]);
}

#[test]
fn a_file_that_is_no_save_is_left_alone_in_the_saves_place() {
    for contents in [String::new(), "a long letter\n".repeat(1000)] {
        let (slot, other) = (Slot::new(), Slot::new());
        let mut game = saved_game(&slot);
        fs::write(&other.path, &contents).unwrap();
        fs::rename(&other.path, &slot.path).unwrap();
        game.place(NEAR, "planks");
        assert_saving_fails(&mut game, "replaced");
        assert!(fs::read_to_string(&slot.path).unwrap() == contents, "the file was changed");
        assert_eq!(write_anew(&mut game, &other), ["bricks", "planks"]);
    }
}

#[test]
fn saving_goes_on_in_an_equal_copy_that_a_sync_tool_puts_in_the_files_place() {
    let slot = Slot::new();
    let mut game = saved_game(&slot);
    for state in ["planks", "sand", "clay"] {
        let copy = slot.copy();
        fs::rename(&copy.path, &slot.path).unwrap();
        game.place(NEAR, state);
        save(&mut game);
        assert!(recorded::<SaveFailed>(&mut game).is_empty());
        assert_eq!(slot.states_at([FAR, NEAR]), ["bricks", state]);
    }
}
