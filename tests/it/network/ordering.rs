//! Columns and batches take effect in the order in which a client gets them, at the rim of its view too.

use super::{broadcast, client, contents::Contents, download, registry};
use crate::{
    counting::limit_steps,
    support::{Game, WIDTHS, flat, settings},
};
use bevy_strata::{access::EditBatch, generation::RemoteSource, prelude::*};

const POS: BlockPos = BlockPos::new(3, 20, 5);

fn send_column(server: &mut Game, client: &Game, remote: &RemoteSource) {
    let bytes = server.read(|voxels| voxels.column_bytes(POS.column())).unwrap();
    remote.supply(&bytes, &registry(client)).unwrap();
}

fn batch_of(game: &Game, edits: &[(BlockPos, &str)]) -> EditBatch {
    let mut batch = EditBatch::default();
    for &(pos, state) in edits {
        batch.set(pos, game.block(state));
    }
    batch
}

#[test]
fn the_newer_of_a_column_and_a_batch_wins_within_one_frame() {
    for (width, budget) in WIDTHS.into_iter().zip([0, 100, 0]) {
        let remote = RemoteSource::default();
        let (mut server, mut client) = (Game::new(settings(16), flat(16)), client(width, &remote));
        download(&mut server, &mut client, &remote, POS.into());
        limit_steps(&mut client, budget);

        send_column(&mut server, &client, &remote);
        let batch = batch_of(&server, &[(POS, "bricks")]);
        broadcast(&mut server, &mut client, &batch);
        client.settle();
        assert_eq!(client.state_at(POS), "bricks");

        let batch = batch_of(&server, &[(POS, "planks")]);
        broadcast(&mut server, &mut client, &batch);
        server.place(POS, "sand");
        send_column(&mut server, &client, &remote);
        client.settle();
        assert_eq!(client.state_at(POS), "sand");
    }
}

#[test]
fn a_client_writes_to_its_rim_and_is_told_what_lies_beyond() {
    for width in WIDTHS {
        let border = width as i32;
        let [inside, rim, beyond] = [border - 1, border, border * 2].map(|x| BlockPos { x, ..POS });
        let remote = RemoteSource::default();
        let (mut server, mut client) = (Game::new(settings(16), flat(16)), client(width, &remote));
        download(&mut server, &mut client, &remote, inside.into());
        server.hold(beyond.into());
        let batch = batch_of(&server, &[(inside, "bricks"), (rim, "lamp"), (beyond, "planks")]);
        server.edit(|mut voxels| voxels.apply(&batch)).unwrap();

        // The ids of the built-in blocks are the same in every registry.
        assert_eq!(client.edit(|mut voxels| voxels.apply_where_possible(&batch)), Ok(vec![beyond.column()]));
        client.settle();
        client.assert_consistent();

        let area = BlockBox::new((0, 0, 0), (beyond.x, 40, 15));
        download(&mut server, &mut client, &remote, area);
        assert_eq!([inside, rim, beyond].map(|pos| client.state_at(pos)), ["bricks", "lamp", "planks"]);
        Contents::of(&mut client, area).assert_same_as(&Contents::of(&mut server, area));
    }
}

#[test]
fn a_client_that_has_not_started_leaves_out_every_column() {
    let mut client = client(16, &RemoteSource::default());
    let batch = batch_of(&client, &[(POS, "bricks")]);
    assert_eq!(client.edit(|mut voxels| voxels.apply_where_possible(&batch)), Ok(vec![POS.column()]));
}
