//! Backups of an open save, and moving a running world to another file.

use super::{
    GROUND, Slot, await_message, await_save, build, chest_at, fail_to_save, hooked, leave, place_chest, play, save,
    store_of,
};
use crate::support::{Game, WIDTHS, flat, logged, recorded, settings};
use bevy_strata::{
    prelude::*,
    store::{CopyFailed, MemoryStore, WorldCopied},
};
use std::{fs, io};

/// In columns that are saved and unloaded, unsaved and unloaded, and unsaved and loaded.
const SPOTS: [BlockPos; 3] = [BlockPos::new(900, GROUND, 0), BlockPos::new(-900, GROUND, 0), CHEST];
const CHEST: BlockPos = BlockPos::new(1, GROUND, 1);
const BUILT: [&str; 3] = ["bricks", "planks", "chest"];

fn build_at_every_stage_of_saving(game: &mut Game) {
    let hold = build(game, SPOTS[0], BUILT[0]);
    save(game);
    leave(game, hold);
    let hold = build(game, SPOTS[1], BUILT[1]);
    leave(game, hold);
    game.hold(CHEST.into());
    place_chest(game, CHEST, 7);
}

fn await_copy(game: &mut Game, target: &Slot) {
    let copied = await_message::<WorldCopied>(game);
    assert_eq!((copied.world, &copied.path), (game.world_entity(), &target.path));
    assert!(copied.damaged.is_empty(), "{copied:?}");
}

#[test]
fn a_backup_holds_the_whole_world_and_no_later_edit() {
    for width in WIDTHS {
        let (slot, backup) = (Slot::new(), Slot::new());
        let mut game = play(settings(width).with_seed(11), flat(GROUND), slot.store());
        build_at_every_stage_of_saving(&mut game);
        store_of(&mut game).back_up_to(&backup.path);
        await_copy(&mut game, &backup);
        game.place(CHEST, "sand");
        save(&mut game);

        assert_eq!(slot.states_at(SPOTS), ["bricks", "planks", "sand"]);
        assert_eq!(backup.states_at(SPOTS), BUILT);
        let mut restored = backup.play(16);
        restored.hold(CHEST.into());
        assert_eq!(chest_at(&mut restored, CHEST).coins, 7);
        assert_eq!(restored.status(|status| status.settings().unwrap().seed), 11);
    }
}

#[test]
fn a_backup_takes_the_place_of_the_last_one() {
    let (slot, backup) = (Slot::new(), Slot::new());
    let mut game = slot.play(16);
    for state in ["bricks", "planks", "sand"] {
        build(&mut game, CHEST, state);
        store_of(&mut game).back_up_to(&backup.path);
        await_copy(&mut game, &backup);
        assert_eq!(backup.states_at([CHEST]), [state]);
        assert_eq!(backup.folder.path().read_dir().unwrap().count(), 1, "something is left beside the backup");
    }
}

#[test]
fn a_world_goes_on_in_the_file_that_it_is_saved_as() {
    let (old, new) = (Slot::new(), Slot::new());
    let mut game = old.play(16);
    build_at_every_stage_of_saving(&mut game);
    let chest = game.read(|voxels| voxels.block_entity(CHEST)).unwrap();
    store_of(&mut game).save_as(&new.path);
    await_copy(&mut game, &new);
    assert_eq!(new.states_at(SPOTS), BUILT);
    assert_eq!(game.read(|voxels| voxels.block_entity(CHEST)).unwrap(), chest, "the world was loaded again");

    game.place(CHEST, "sand");
    save(&mut game);
    assert_eq!(new.states_at(SPOTS), ["bricks", "planks", "sand"]);
    assert_eq!(old.states_at(SPOTS), ["bricks", "air", "air"]);
    assert!(WorldStore::open(&old.path).is_ok(), "the old file is still locked");
}

#[test]
fn a_world_without_a_save_can_be_saved_as_one() {
    let slot = Slot::new();
    let mut game = play(settings(16), flat(GROUND), WorldStore::default());
    build_at_every_stage_of_saving(&mut game);
    store_of(&mut game).save_as(&slot.path);
    await_copy(&mut game, &slot);
    assert_eq!(slot.states_at(SPOTS), BUILT);

    game.place(CHEST, "sand");
    drop(game);
    assert_eq!(slot.states_at([CHEST]), ["sand"]);
}

#[test]
fn a_world_whose_saves_fail_can_be_backed_up_and_moved() {
    let (backup, new) = (Slot::new(), Slot::new());
    let broken = hooked(MemoryStore::default(), |_| Err(io::Error::other("the disk is gone")));
    let mut game = play(settings(16), flat(GROUND), broken);
    build(&mut game, CHEST, "bricks");
    fail_to_save(&mut game);

    store_of(&mut game).back_up_to(&backup.path);
    await_copy(&mut game, &backup);
    assert!(store_of(&mut game).is_saving(), "a backup counted as the save");
    store_of(&mut game).save_as(&new.path);
    await_copy(&mut game, &new);
    await_save(&mut game);
    assert_eq!([backup.states_at([CHEST]), new.states_at([CHEST])], [["bricks"]; 2]);
}

#[test]
fn a_copy_leaves_a_file_that_is_no_save_alone_and_the_world_where_it_was() {
    let (slot, target) = (Slot::new(), Slot::new());
    let letter = "a long letter\n".repeat(1000);
    fs::write(&target.path, &letter).unwrap();
    let mut game = slot.play(16);
    for (moves_there, state) in [(false, "bricks"), (true, "planks")] {
        build(&mut game, CHEST, state);
        if moves_there {
            store_of(&mut game).save_as(&target.path);
        } else {
            store_of(&mut game).back_up_to(&target.path);
        }
        let failed = await_message::<CopyFailed>(&mut game);
        assert!(
            failed.path == target.path && failed.error.to_string().contains("not a bevy_strata save"),
            "{failed:?}"
        );
        assert!(recorded::<WorldCopied>(&mut game).is_empty());
        assert!(fs::read_to_string(&target.path).unwrap() == letter, "the file was changed");
        await_save(&mut game);
        assert_eq!(slot.states_at([CHEST]), [state]);
    }
}

#[test]
fn a_backup_at_the_very_end_is_written_unless_its_target_is_in_use() {
    let (slot, free, taken) = (Slot::new(), Slot::new(), Slot::new());
    let _other_user = taken.store();
    let before = fs::read(&taken.path).unwrap();
    let mut game = slot.play(16);
    build(&mut game, CHEST, "bricks");
    store_of(&mut game).back_up_to(&taken.path);
    store_of(&mut game).back_up_to(&free.path);
    drop(game);

    assert_eq!([slot.states_at([CHEST]), free.states_at([CHEST])], [["bricks"]; 2]);
    assert!(fs::read(&taken.path).unwrap() == before, "the save in use was changed");
    let errors = logged(&taken.path.display().to_string());
    assert!(errors.len() == 1 && errors[0].contains("in use"), "{errors:?}");
}
