//! The record of a world's changes.

mod entries;
mod limits;
mod systems;

use crate::support::{Game, flat, settings};
use bevy_strata::{
    journal::{Entry, JournalCursor, Lagged},
    prelude::*,
};

const GROUND: i32 = 8;

fn area() -> BlockBox {
    BlockBox::new((-20, 0, -20), (19, 39, 19))
}

/// A settled world with [`area`] loaded, and a cursor at the end of its journal.
fn loaded(width: u32) -> (Game, JournalCursor) {
    let mut game = Game::new(settings(width), flat(GROUND));
    game.hold(area());
    let cursor = end(&mut game);
    (game, cursor)
}

fn end(game: &mut Game) -> JournalCursor {
    game.read(|voxels| voxels.journal().unwrap().end())
}

fn read(game: &mut Game, cursor: &mut JournalCursor) -> Result<Vec<Entry>, Lagged> {
    game.read(|voxels| voxels.journal().unwrap().read(cursor))
}
