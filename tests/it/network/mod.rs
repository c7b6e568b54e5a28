//! A server and a client that share nothing but bytes end up with equal worlds.

pub mod contents;
mod ordering;

use crate::support::{Game, WIDTHS, flat, settings};
use bevy::prelude::*;
use bevy_strata::{access::EditBatch, coords::ColumnPos, generation::RemoteSource, prelude::*, store::StoreError};
use contents::Contents;

fn registry(game: &Game) -> BlockRegistry {
    game.world().resource::<BlockRegistry>().clone()
}

fn client(width: u32, remote: &RemoteSource) -> Game {
    Game::new(settings(width), WorldSource::new(remote.clone()))
}

/// Answers the client's requests until it has `area`. Returns what keeps it there.
fn download(server: &mut Game, client: &mut Game, remote: &RemoteSource, area: BlockBox) -> Entity {
    let hold = client.world_mut().spawn(KeepLoaded(area)).id();
    client.until("the client has its columns", |client| {
        let requests = remote.take_requests();
        server.world_mut().spawn_batch(requests.iter().map(|column| KeepLoaded(column.corner(0).into())));
        server.settle();
        for column in requests {
            let bytes = server.read(|voxels| voxels.column_bytes(column)).unwrap();
            assert_eq!(remote.supply(&bytes, &registry(client)).unwrap(), column);
        }
        client.is_idle()
    });
    hold
}

/// Makes the edits on the server, and sends them to the client.
fn broadcast(server: &mut Game, client: &mut Game, batch: &EditBatch) {
    let changed = server.edit(|mut voxels| voxels.apply(batch)).unwrap();
    let received = EditBatch::from_bytes(&batch.to_bytes(&registry(server)).unwrap(), &registry(client)).unwrap();
    assert_eq!(client.edit(|mut voxels| voxels.apply(&received)).unwrap(), changed);
}

#[test]
fn a_client_of_any_width_ends_up_equal_to_its_server() {
    let area = BlockBox::new((0, 0, 0), (31, 127, 31));
    for width in WIDTHS {
        let remote = RemoteSource::default();
        let (mut server, mut client) = (Game::new(settings(16), WorldSource::default()), client(width, &remote));
        // Defined in different orders, so that the two apps give them different ids.
        for (game, names) in [(&server, ["marble", "basalt"]), (&client, ["basalt", "marble"])] {
            names.into_iter().for_each(|name| registry(game).define(BlockDefinition::new(name)).unwrap());
        }
        download(&mut server, &mut client, &remote, area);

        let mut rng = fastrand::Rng::with_seed(width.into());
        let blocks = ["air", "lamp", "marble", "basalt", "log[axis=z]", "water"].map(|state| server.block(state));
        for _ in 0..10 {
            let mut batch = EditBatch::default();
            for _ in 0..200 {
                batch.set((rng.i32(0..32), rng.i32(50..90), rng.i32(0..32)), rng.choice(blocks).unwrap());
            }
            broadcast(&mut server, &mut client, &batch);
            client.update();
        }
        Contents::of(&mut client, area).assert_same_as(&Contents::of(&mut server, area));
    }
}

#[test]
fn a_client_that_returns_gets_the_servers_latest_blocks() {
    let (remote, pos) = (RemoteSource::default(), BlockPos::new(-3, 20, 5));
    let (mut server, mut client) = (Game::new(settings(16), flat(16)), client(16, &remote));
    let hold = download(&mut server, &mut client, &remote, pos.into());
    client.place(pos, "planks");
    client.release(hold);

    server.place(pos, "bricks");
    download(&mut server, &mut client, &remote, pos.into());
    assert_eq!(client.state_at(pos), "bricks");
}

#[test]
fn edits_at_the_rim_of_the_view_arrive_with_their_columns() {
    let (remote, inside, rim) = (RemoteSource::default(), BlockPos::new(15, 20, 5), BlockPos::new(16, 20, 5));
    let (mut server, mut client) = (Game::new(settings(16), flat(16)), client(16, &remote));
    download(&mut server, &mut client, &remote, inside.into());
    let mut batch = EditBatch::default();
    batch.set(inside, server.block("bricks"));
    batch.set(rim, server.block("lamp"));
    server.edit(|mut voxels| voxels.apply(&batch)).unwrap();
    assert!(matches!(client.edit(|mut voxels| voxels.apply(&batch)), Err(AccessError::Unloaded(_))));

    remote.request_again(batch.columns().chain([ColumnPos::new(99, 99)]));
    let area = BlockBox::new((0, 0, 0), (31, 40, 15));
    download(&mut server, &mut client, &remote, area);
    assert_eq!([inside, rim].map(|pos| client.state_at(pos)), ["bricks", "lamp"]);
    Contents::of(&mut client, area).assert_same_as(&Contents::of(&mut server, area));
}

#[test]
fn a_server_wins_over_edits_made_before_joining_it() {
    let (remote, pos) = (RemoteSource::default(), BlockPos::new(1, 20, 1));
    let (mut server, mut client) = (Game::new(settings(16), flat(16)), Game::new(settings(16), flat(8)));
    client.hold(pos.into());
    client.place(pos, "planks");
    let world = client.world_entity();
    client.world_mut().entity_mut(world).insert(WorldSource::new(remote.clone()));
    download(&mut server, &mut client, &remote, pos.into());
    assert_eq!([pos, BlockPos::new(1, 12, 1)].map(|pos| client.state_at(pos)), ["air", "stone"]);
}

#[test]
fn a_block_that_the_client_lacks_arrives_under_its_name() {
    let (remote, pos) = (RemoteSource::default(), BlockPos::new(1, 20, 1));
    let (mut server, mut client) = (Game::new(settings(16), flat(16)), client(16, &remote));
    registry(&server).define(BlockDefinition::new("marble")).unwrap();
    download(&mut server, &mut client, &remote, pos.into());
    let mut batch = EditBatch::default();
    batch.set(pos, server.block("marble"));
    broadcast(&mut server, &mut client, &batch);
    assert_eq!(client.state_at(pos), "marble");
    assert!(client.read(|voxels| voxels.registry().info(voxels.block(pos).unwrap()).is_placeholder()));
}

#[test]
fn bytes_that_are_cut_short_or_of_the_other_kind_are_refused() {
    let (remote, mut server) = (RemoteSource::default(), Game::new(settings(16), flat(16)));
    server.hold(BlockPos::new(0, 0, 0).into());
    let (mut batch, registry) = (EditBatch::default(), registry(&server));
    batch.set((0, 0, 0), Block::AIR);
    let edits = batch.to_bytes(&registry).unwrap();
    let column = server.read(|voxels| voxels.column_bytes(ColumnPos::new(0, 0))).unwrap();
    for bytes in (0..column.len()).map(|length| &column[..length]).chain([edits.as_slice()]) {
        assert!(matches!(remote.supply(bytes, &registry), Err(StoreError::Damaged(_))));
    }
    for bytes in (0..edits.len()).map(|length| &edits[..length]).chain([column.as_slice()]) {
        assert!(matches!(EditBatch::from_bytes(bytes, &registry), Err(StoreError::Damaged(_))));
    }
}
