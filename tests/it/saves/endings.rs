//! Edits are saved however the game ends, and whatever it has done to its world's entities.

use super::{GROUND, Slot, await_message, build, chest_at, leave, place_chest, play_in, save, store_of, visit};
use crate::support::{Game, WIDTHS, recorded};
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_strata::{prelude::*, store::WorldSaved};

const UNLOADED: BlockPos = BlockPos::new(900, GROUND, 0);
const LOADED: BlockPos = BlockPos::new(-1, GROUND, 1);
/// Its block is saved, and only its data has changed since.
const CHEST: BlockPos = BlockPos::new(1, GROUND, 1);

fn game_with_unsaved_edits(slot: &Slot, width: u32) -> Game {
    let mut game = slot.play(width);
    game.hold(BlockBox::new(LOADED, CHEST));
    place_chest(&mut game, CHEST, 1);
    save(&mut game);
    assert_eq!(recorded::<WorldSaved>(&mut game).len(), 1);
    let hold = build(&mut game, UNLOADED, "bricks");
    leave(&mut game, hold);
    chest_at(&mut game, CHEST).coins = 2;
    game
}

fn assert_all_on_disk(slot: &Slot, case: &str) {
    let copy = slot.copy();
    let mut game = copy.play(16);
    assert_eq!([UNLOADED, LOADED, CHEST].map(|pos| visit(&mut game, pos)), ["bricks", "planks", "chest"], "{case}");
    assert_eq!(chest_at(&mut game, CHEST).coins, 2, "{case}");
}

/// Lets `meddle` at the world's entity, ahead of each of the things that start a save.
fn assert_saved_after(meddle: impl Fn(&mut EntityWorldMut)) {
    let causes: [(&str, fn(&mut World, Entity)); 3] = [
        ("a request", |ecs, world| ecs.get_mut::<WorldStore>(world).unwrap().request_save()),
        ("an exit", |ecs, _| _ = ecs.write_message(AppExit::Success)),
        ("a despawn", |ecs, world| assert!(ecs.despawn(world))),
    ];
    for (cause, start_save) in causes {
        for frames_between in [0, 3] {
            let slot = Slot::new();
            let mut game = game_with_unsaved_edits(&slot, 16);
            game.place(LOADED, "planks");
            let world = game.world_entity();
            meddle(&mut game.world_mut().entity_mut(world));
            (0..frames_between).for_each(|_| game.update());
            start_save(game.world_mut(), world);
            assert_eq!(await_message::<WorldSaved>(&mut game).world, world);
            assert_all_on_disk(&slot, &format!("{cause} after {frames_between} frames"));
        }
    }
}

#[test]
fn a_disabled_world_is_saved() {
    assert_saved_after(|world| _ = world.insert(Disabled));
}

#[test]
fn a_world_that_is_disabled_with_all_its_descendants_is_saved() {
    assert_saved_after(|world| _ = world.insert_recursive::<Children>(Disabled));
}

#[test]
fn a_world_whose_children_are_despawned_is_saved() {
    assert_saved_after(|world| _ = world.despawn_related::<Children>());
}

/// The chest's data has had the end of one frame, and the last block none.
fn game_in_its_last_frame(slot: &Slot, width: u32) -> Game {
    let mut game = game_with_unsaved_edits(slot, width);
    game.update();
    game.place(LOADED, "planks");
    game
}

#[test]
fn dropping_the_app_saves() {
    for width in WIDTHS {
        let slot = Slot::new();
        drop(game_in_its_last_frame(&slot, width));
        assert_all_on_disk(&slot, &format!("width {width}"));
    }
}

/// As when the GPU is lost, which Bevy finds out after the main schedule.
#[test]
fn an_exit_that_no_system_sees_saves() {
    let slot = Slot::new();
    let mut game = game_in_its_last_frame(&slot, 16);
    game.world_mut().write_message(AppExit::error());
    drop(game);
    assert_all_on_disk(&slot, "a late exit");
}

/// As on Cmd+Q, after which the app is never dropped.
#[test]
fn clearing_the_ecs_saves_and_frees_the_file() {
    for width in WIDTHS {
        let slot = Slot::new();
        let mut game = game_in_its_last_frame(&slot, width);
        game.world_mut().clear_all();
        assert_all_on_disk(&slot, &format!("width {width}"));
        assert!(WorldStore::open(&slot.path).is_ok(), "the file is still locked");
    }
}

#[test]
fn dropping_the_app_during_a_save_also_saves_what_came_after() {
    let slot = Slot::new();
    let mut game = game_with_unsaved_edits(&slot, 16);
    game.place(LOADED, "sand");
    store_of(&mut game).request_save();
    game.update();
    game.place(LOADED, "planks");
    drop(game);
    assert_all_on_disk(&slot, "a save under way");
}

#[test]
fn a_world_without_a_save_answers_each_request_and_announces_nothing_else() {
    let mut game = play_in(WorldStore::default());
    for requests in 0..3 {
        let hold = build(&mut game, UNLOADED, ["bricks", "planks", "sand"][requests]);
        leave(&mut game, hold);
        (0..requests).for_each(|_| save(&mut game));
        assert_eq!(recorded::<WorldSaved>(&mut game).len(), requests);
    }
    game.world_mut().write_message(AppExit::Success);
    game.update();
    let world = game.world_entity();
    game.release(world);
    assert!(recorded::<WorldSaved>(&mut game).is_empty());
}
