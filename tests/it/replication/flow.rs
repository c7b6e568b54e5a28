//! Slow links and slow clients.

use super::network::{GROUND, HOME, Network, around, low, peer};
use bevy::prelude::*;
use bevy_strata::{access::EditBatch, prelude::*, replication::RemoteServer};

/// A column of it takes some kilobytes.
fn rubble() -> WorldSource {
    struct Rubble;

    impl Generator for Rubble {
        fn fill(&self, column: &mut ColumnBuilder) -> Result {
            let registry = column.context().registry().clone();
            let blocks = ["stone", "dirt", "sand", "planks"].map(|name| registry.get(name).unwrap());
            let mut rng = fastrand::Rng::with_seed((column.pos().x * 1000 + column.pos().z) as u64);
            for pos in column.bounds().iter().filter(|pos| pos.y < 48) {
                column.set(pos, blocks[rng.usize(..4)]);
            }
            Ok(())
        }
    }

    WorldSource::generator(Rubble)
}

#[test]
fn the_nearest_land_comes_first_and_an_edit_overtakes_the_rest() {
    let mut network = Network::new(peer(low(16), rubble(), |_| {}));
    network.server.hold(BlockBox::around((8, 0, 8), 130));
    network.join(low(16).with_view_distance(96), HOME);
    network.clients[0].down.bytes_per_frame = Some(4000);
    let (near, far) = (BlockPos::new(8, 60, 8), BlockPos::new(100, 60, 8));
    let world = network.server.world_entity();
    network.until("the nearest land is sent", |network| {
        near.column().around().all(|column| network.remote_client(0).holds(world, column))
    });
    let sent = network.remote_client(0).bytes_sent();
    network.until("it has come", |network| network.game(0).world().resource::<RemoteServer>().bytes_received() >= sent);
    // The link rests while the client's tasks run, however long they take.
    network.clients[0].down.bytes_per_frame = Some(0);
    network.until("the client stands on land", |network| network.game(0).status(|status| status.is_loaded(near)));
    network.clients[0].down.bytes_per_frame = Some(4000);
    network.server.place(near, "lamp");
    network.until("the edit has arrived", |network| network.game(0).state_at(near) == "lamp");
    let received = network.game(0).world().resource::<RemoteServer>().bytes_received();
    network.settle();
    assert!(network.game(0).status(|status| status.is_loaded(far)));
    let in_all = network.game(0).world().resource::<RemoteServer>().bytes_received();
    assert!(received < in_all * 3 / 4, "the edit came after {received} of {in_all} bytes");
}

#[test]
fn a_stalled_client_has_a_bounded_backlog_holds_nobody_up_and_catches_up() {
    let mut network = Network::flat(2);
    network.clients[0].down.bytes_per_frame = Some(0);
    let blocks = ["stone", "dirt", "sand", "planks"].map(|name| network.server.block(name));
    let (mut rng, before) = (fastrand::Rng::with_seed(5), network.remote_client(1).bytes_sent());
    let limit = network.remote_client(0).window() + (256 << 10) + (16 << 10);
    while network.remote_client(1).bytes_sent() - before < 2 * limit {
        let mut buried = BlockBox::new((-16, 0, -16), (31, GROUND - 8, 31)).iter().collect::<Vec<_>>();
        rng.shuffle(&mut buried);
        let mut batch = EditBatch::default();
        buried[..8000].iter().for_each(|&pos| batch.set(pos, blocks[rng.usize(..4)]));
        network.server.edit(|mut voxels| voxels.apply(&batch)).unwrap();
        network.steps(1);
        assert!(network.remote_client(0).bytes_in_flight() <= limit);
    }
    network.until("the server is idle", |network| network.server.is_idle());
    network.settle_client(1);
    network.assert_equal(1, around(HOME, 64));

    network.clients[0].down.bytes_per_frame = None;
    network.settle();
    network.assert_equal(0, around(HOME, 64));
}
