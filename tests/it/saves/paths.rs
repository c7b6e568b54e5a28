//! A path that cannot hold a save gets a message with its cause.

use super::Slot;
use bevy_strata::prelude::*;
use std::{fs, path::Path};

fn assert_refused(path: &Path, cause: &str) {
    let Err(error) = WorldStore::open(path) else { panic!("{} was opened", path.display()) };
    let message = error.to_string();
    assert!(message.contains(&path.display().to_string()) && message.contains(cause), "{message}");
}

#[test]
fn an_empty_path_is_refused() {
    assert_refused(Path::new(""), "the path is empty");
}

#[test]
fn a_folder_is_refused_whether_or_not_it_exists() {
    let slot = Slot::new();
    let folder = slot.folder.path();
    for path in [folder.to_owned(), folder.join("."), folder.join("saves/")] {
        assert_refused(&path, "this is a folder");
    }
    assert_eq!(folder.read_dir().unwrap().count(), 0);
}

#[test]
fn missing_folders_are_made_unless_a_file_is_in_the_way() {
    let slot = Slot::new();
    let nested = slot.folder.path().join("saves/first/world.strata");
    assert!(WorldStore::open(&nested).is_ok() && nested.is_file());
    fs::write(&slot.path, "in the way").unwrap();
    assert_refused(&slot.path.join("world.strata"), "its folder cannot be made");
}

#[cfg(unix)]
mod unix {
    use super::{
        super::{GROUND, await_message, await_save, build, exit, fail_to_save, store_of, visit},
        *,
    };
    use crate::support::logged;
    use bevy_strata::store::WorldCopied;
    use std::{
        env,
        io::{self, Write},
        os::unix::fs::PermissionsExt,
        path::PathBuf,
        thread,
    };

    const SPOT: BlockPos = BlockPos::new(1, GROUND, 1);

    fn set_mode(path: &Path, mode: u32) {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    /// They do not for root.
    fn permissions_bind() -> bool {
        let file = tempfile::NamedTempFile::new().unwrap();
        set_mode(file.path(), 0o000);
        let binds = fs::File::open(file.path()).is_err();
        if !binds {
            let test = thread::current();
            // The test harness would hide what `eprintln!` writes.
            _ = writeln!(
                io::stderr(),
                "skipped {}: permissions do not bind this user",
                test.name().unwrap_or("a test")
            );
        }
        binds
    }

    fn read_only_save_with_bricks() -> Slot {
        let slot = Slot::new();
        let mut game = slot.play(16);
        build(&mut game, SPOT, "bricks");
        exit(game);
        set_mode(&slot.path, 0o444);
        slot
    }

    #[test]
    fn a_relative_path_that_fails_names_the_working_directory() {
        let (slot, working) = (Slot::new(), env::current_dir().unwrap());
        fs::write(&slot.path, "in the way").unwrap();
        let to_root: PathBuf = working.components().skip(1).map(|_| "..").collect();
        let relative = to_root.join(slot.path.strip_prefix("/").unwrap()).join("world.strata");
        assert_refused(&relative, &format!("relative to the working directory, {}", working.display()));
    }

    #[test]
    fn a_missing_permission_is_named() {
        if !permissions_bind() {
            return;
        }
        let unreadable = read_only_save_with_bricks();
        set_mode(&unreadable.path, 0o000);
        assert_refused(&unreadable.path, "it cannot be read: Permission denied");

        let slot = Slot::new();
        set_mode(slot.folder.path(), 0o555);
        assert_refused(&slot.path, "it cannot be made: Permission denied");
        assert_refused(&slot.folder.path().join("saves/world.strata"), "its folder cannot be made: Permission denied");
    }

    #[test]
    fn a_read_only_save_opens_with_a_warning() {
        let slot = read_only_save_with_bricks();
        assert_eq!(visit(&mut slot.play(16), SPOT), "bricks");
        let warnings = logged(&slot.path.display().to_string());
        assert!(warnings.len() == 1 && warnings[0].contains("is read-only"), "{warnings:?}");
    }

    #[test]
    fn edits_to_a_read_only_save_fail_to_save_and_can_go_to_another_file() {
        if !permissions_bind() {
            return;
        }
        let (slot, other) = (read_only_save_with_bricks(), Slot::new());
        let mut game = slot.play(16);
        build(&mut game, SPOT, "planks");
        let error = fail_to_save(&mut game).error.to_string();
        assert!(error.contains("world.strata") && error.contains("readonly"), "{error}");

        store_of(&mut game).save_as(&other.path);
        await_message::<WorldCopied>(&mut game);
        await_save(&mut game);
        assert_eq!([slot.states_at([SPOT]), other.states_at([SPOT])], [["bricks"], ["planks"]]);
    }
}
