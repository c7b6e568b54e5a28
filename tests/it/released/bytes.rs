//! Games store and send columns and edits as bytes, so released ones must always read.

use super::{checksums, frozen, offer_to_freeze};
use crate::support::{Game, flat, settings};
use bevy_strata::{access::EditBatch, coords::ColumnPos, generation::RemoteSource, prelude::*};

const COLUMN: ColumnPos = ColumnPos::new(-3, 5);
const STATES: [&str; 5] = ["bricks", "air", "log[axis=x]", "water", "slab[type=top,waterlogged=true]"];

fn column_area() -> BlockBox {
    BlockBox::new(COLUMN.corner(0), (-33, 127, 95))
}

/// Runs and single cells, across tile borders on every axis.
fn edits() -> impl Iterator<Item = (BlockPos, &'static str)> {
    let state = |pos: BlockPos| STATES[(pos.x / 3 + 2 * pos.y + pos.z).rem_euclid(5) as usize];
    BlockBox::new((-52, 12, 76), (-41, 19, 83)).iter().map(move |pos| (pos, state(pos)))
}

/// The built-in terrain with those edits.
fn server() -> Game {
    let mut game = Game::new(settings(16).with_seed(7), WorldSource::default());
    game.hold(column_area().grown(16));
    edits().for_each(|(pos, state)| game.place(pos, state));
    game
}

#[test]
fn released_column_bytes_give_the_same_column() {
    const NAME: &str = "version_1.column";
    let mut server = server();
    offer_to_freeze(NAME, &server.read(|voxels| voxels.column_bytes(COLUMN)).unwrap());

    let remote = RemoteSource::default();
    let mut client = Game::new(settings(16), WorldSource::new(remote.clone()));
    client.world_mut().spawn(KeepLoaded(column_area()));
    client.until("the column has loaded", |client| {
        for column in remote.take_requests() {
            let bytes = match column {
                COLUMN => frozen(NAME),
                _ => server.read(|voxels| voxels.column_bytes(column)).unwrap(),
            };
            assert_eq!(remote.supply(&bytes, client.world().resource()).unwrap(), column);
        }
        client.status(|status| status.is_loaded(column_area()))
    });
    assert_eq!(checksums(&mut client, column_area()), checksums(&mut server, column_area()));
}

#[test]
fn released_edit_bytes_make_the_same_edits() {
    const NAME: &str = "version_1.edits";
    let mut game = Game::new(settings(16), flat(64));
    let mut batch = EditBatch::default();
    edits().for_each(|(pos, state)| batch.set(pos, game.block(state)));
    offer_to_freeze(NAME, &batch.to_bytes(game.world().resource()).unwrap());

    game.hold(column_area().grown(16));
    let released = EditBatch::from_bytes(&frozen(NAME), game.world().resource()).unwrap();
    assert_eq!(game.edit(|mut voxels| voxels.apply(&released)), Ok(edits().count() as u64));
    for (pos, state) in edits() {
        assert_eq!(game.state_at(pos), state, "at {pos}");
    }
}
