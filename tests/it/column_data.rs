//! Bytes that a game keeps with a column.

use crate::{
    revisable::RevisableFloor,
    support::{Game, WIDTHS, settings},
};
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, prelude::*, store::MemoryStore, world::Chunk};
use fastrand::Rng;
use std::collections::HashMap;

const COLUMN: ColumnPos = ColumnPos::new(0, 0);
const KEYS: [&str; 2] = ["game/ticks", "game/owner"];

fn area() -> BlockBox {
    BlockBox::new((-16, 0, 0), (15, 0, 15))
}

/// A settled game, and what keeps [`area`] loaded.
fn open(width: u32, floor: &RevisableFloor, store: &MemoryStore) -> (Game, Entity) {
    let mut game = Game::with(settings(width), floor.source(), |app| {
        app.insert_on_default_world(WorldStore::new(store.clone()).unwrap());
    });
    let hold = game.hold(area());
    (game, hold)
}

fn data(game: &mut Game, column: ColumnPos, key: &str) -> Result<Option<Vec<u8>>, AccessError> {
    game.read(|voxels| Ok(voxels.column_data(column, key)?.map(<[u8]>::to_vec)))
}

fn set_data(game: &mut Game, column: ColumnPos, key: &str, bytes: &[u8]) -> Result<(), AccessError> {
    game.edit(|mut voxels| voxels.set_column_data(column, key, bytes))
}

#[test]
fn data_equals_a_plain_map_through_edits_revisions_unloading_and_reopening() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let (floor, store) = (RevisableFloor::default(), MemoryStore::default());
        let (mut game, mut hold) = open(16, &floor, &store);
        let (mut expected, mut built) = (HashMap::new(), HashMap::new());
        for step in 0..60 {
            let column = ColumnPos::new(rng.i32(-1..=0), 0);
            match rng.u8(..12) {
                0..5 => {
                    let (key, bytes) = (KEYS[rng.usize(..KEYS.len())], vec![rng.u8(..); rng.usize(..3)]);
                    set_data(&mut game, column, key, &bytes).unwrap();
                    expected.insert((column, key), bytes);
                }
                5..7 => {
                    let state = if rng.bool() { "bricks" } else { "planks" };
                    game.place(column.corner(5), state);
                    built.insert(column, state);
                }
                7 => {
                    floor.revise(column.corner(0), "stone");
                    game.settle();
                    built.remove(&column);
                }
                8 => {
                    game.release(hold);
                    hold = game.hold(area());
                }
                9 => {
                    game.insert_resource(settings(WIDTHS[rng.usize(..2)]));
                    game.settle();
                }
                _ => {
                    game.exit();
                    (game, hold) = open(WIDTHS[rng.usize(..2)], &floor, &store);
                }
            }
            for (column, key) in area().columns().flat_map(|column| KEYS.map(|key| (column, key))) {
                let bytes = expected.get(&(column, key)).filter(|bytes| !bytes.is_empty()).cloned();
                assert_eq!(data(&mut game, column, key), Ok(bytes), "{key} of {column}, seed {seed}, step {step}");
                let state = built.get(&column).copied().unwrap_or("air");
                assert_eq!(game.state_at(column.corner(5)), state, "{column}, seed {seed}, step {step}");
            }
        }
    }
}

#[test]
fn a_column_with_only_data_still_follows_its_source() {
    let store = MemoryStore::default();
    let (mut game, _) = open(16, &RevisableFloor::default(), &store);
    set_data(&mut game, COLUMN, KEYS[0], b"kept").unwrap();
    game.exit();

    // It announces only another column, so it is the load that must bring the sand.
    let sandy = RevisableFloor::default();
    sandy.revise(BlockPos::new(999, 0, 0), "sand");
    let (mut game, _) = open(16, &sandy, &store);
    assert_eq!(game.state_at(COLUMN.corner(0)), "sand");
    assert_eq!(data(&mut game, COLUMN, KEYS[0]), Ok(Some(b"kept".to_vec())));
    let ecs = game.world_mut();
    assert!(!ecs.query::<&Chunk>().iter(ecs).any(Chunk::is_modified));
}

#[test]
fn data_is_refused_past_the_limit_and_where_nothing_is_loaded() {
    const LIMIT: usize = 16 << 20;
    let mut game = Game::new(settings(16), RevisableFloor::default().source());
    game.hold(area());
    let most = vec![1; LIMIT - KEYS[0].len()];
    // The second write replaces the first, and so fits too.
    for _ in 0..2 {
        assert_eq!(set_data(&mut game, COLUMN, KEYS[0], &most), Ok(()));
    }
    assert_eq!(set_data(&mut game, COLUMN, KEYS[1], b"x"), Err(AccessError::TooMuchData(COLUMN)));
    assert_eq!(data(&mut game, COLUMN, KEYS[1]), Ok(None));

    let far = ColumnPos::new(99, 99);
    assert!(matches!(set_data(&mut game, far, KEYS[0], b"x"), Err(AccessError::Unloaded(_))));
    assert!(matches!(data(&mut game, far, KEYS[0]), Err(AccessError::Unloaded(_))));
}
