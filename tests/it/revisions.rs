//! A source's revision is no edit, and takes its place in order among the game's edits.

use crate::{
    counting::limit_steps,
    revisable::RevisableFloor,
    support::{Game, WIDTHS, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    store::{ChunkStore, MemoryStore, StoreKey},
    world::Chunk,
};

const FLOOR: BlockPos = BlockPos::new(3, 0, 3);
const ABOVE: BlockPos = BlockPos::new(3, 1, 3);

fn open(width: u32, floor: &RevisableFloor, store: &MemoryStore) -> Game {
    Game::with(settings(width), floor.source(), |app| {
        app.insert_on_default_world(WorldStore::new(store.clone()).unwrap());
    })
}

#[test]
fn a_revision_modifies_nothing_and_saves_nothing() {
    for width in WIDTHS {
        let (floor, store) = (RevisableFloor::default(), MemoryStore::default());
        let mut game = open(width, &floor, &store);
        game.hold(FLOOR.into());
        for state in ["sand", "planks", "dirt"] {
            floor.revise(FLOOR, state);
            game.settle();
            assert_eq!(game.state_at(FLOOR), state);
        }
        let ecs = game.world_mut();
        assert!(!ecs.query::<&Chunk>().iter(ecs).any(Chunk::is_modified));
        game.exit();
        assert_eq!(store.keys().unwrap(), [StoreKey::Header]);
    }
}

#[test]
fn a_revision_undoes_saved_edits_whether_or_not_their_column_is_loaded() {
    for is_loaded in [true, false] {
        let (floor, store) = (RevisableFloor::default(), MemoryStore::default());
        let mut game = open(16, &floor, &store);
        game.hold(FLOOR.into());
        game.place(ABOVE, "bricks");
        game.exit();

        let mut game = open(16, &floor, &store);
        game.hold(if is_loaded { FLOOR } else { FLOOR + IVec3::X * 999 }.into());
        floor.revise(FLOOR, "sand");
        game.settle();
        game.exit();

        let mut game = open(16, &floor, &store);
        game.hold(FLOOR.into());
        assert_eq!([FLOOR, ABOVE].map(|pos| game.state_at(pos)), ["sand", "air"], "loaded: {is_loaded}");
    }
}

#[test]
fn an_edit_lands_on_top_of_a_revision_that_is_still_waiting_for_the_budget() {
    let area = BlockBox::new((-48, 0, -48), FLOOR);
    for frames in 0..4 {
        let floor = RevisableFloor::default();
        let mut game = Game::new(settings(16), floor.source());
        game.hold(area);
        limit_steps(&mut game, 0);
        floor.revise(area, "sand");
        (0..frames).for_each(|_| game.update());
        assert_eq!(game.state_at(FLOOR), "stone", "the column is the last in line");
        game.place(ABOVE, "bricks");
        game.settle();
        assert_eq!([FLOOR, ABOVE].map(|pos| game.state_at(pos)), ["sand", "bricks"]);
    }
}

#[test]
fn a_revision_leaves_a_damaged_record_for_somebody_to_mend() {
    let (floor, store) = (RevisableFloor::default(), MemoryStore::default());
    open(16, &floor, &store).exit();
    let (key, damaged) = (StoreKey::Column(FLOOR.column()), b"no record".to_vec());
    store.commit(&[(key, damaged.clone())]).unwrap();

    let mut game = open(16, &floor, &store);
    game.hold(FLOOR.into());
    floor.revise(FLOOR, "sand");
    game.settle();
    assert_eq!(game.read(|voxels| voxels.block(FLOOR)), Err(AccessError::Damaged(FLOOR)));
    game.exit();
    assert_eq!(store.read(key).unwrap(), Some(damaged));
}
