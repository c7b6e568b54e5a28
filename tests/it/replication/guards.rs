//! What a client may not have, and how a connection ends.

use super::{
    network::{GROUND, HOME, Network, around, low, peer},
    peers::{framed, greeting},
};
use crate::support::{Game, flat, record, recorded};
use bevy::prelude::*;
use bevy_strata::{
    coords::ColumnPos,
    prelude::*,
    replication::{
        ClientAccess, ConnectionFailed, PROTOCOL_VERSION, ProtocolError, RemoteClient, RemoteServer, ReplicaWorld,
        Sight, limits,
    },
};

fn chunks(game: &mut Game) -> usize {
    game.status(|status| status.stats().chunks)
}

/// Sends `bytes` as a new client, until the server ends the connection. Returns why, and the server's bytes.
fn fault_after(network: &mut Network, bytes: &[u8]) -> (ProtocolError, Vec<u8>) {
    let entity = network.server.world_mut().spawn(RemoteClient::default()).id();
    network.step();
    network.server.world_mut().get_mut::<RemoteClient>(entity).unwrap().receive(bytes);
    network.until("it is disconnected", |network| {
        network.server.world().get::<RemoteClient>(entity).unwrap().fault().is_some()
    });
    let mut client = network.server.world_mut().entity_mut(entity).take::<RemoteClient>().unwrap();
    (client.fault().unwrap().clone(), client.take_outgoing())
}

#[test]
fn another_version_is_refused_by_either_side_with_both_named() {
    let (ours, theirs) = (PROTOCOL_VERSION, PROTOCOL_VERSION + 41);
    let mut network = Network::flat(0);
    let (fault, _) = fault_after(&mut network, &greeting(theirs));
    assert_eq!(fault, ProtocolError::Version { ours, theirs });
    assert!([ours, theirs].iter().all(|version| fault.to_string().contains(&format!("version {version}"))));

    let mut client = peer(low(16), flat(GROUND), record::<ConnectionFailed>);
    client.insert_resource(RemoteServer::default());
    client.world_mut().resource_mut::<RemoteServer>().receive(&greeting(theirs));
    (0..3).for_each(|_| client.update());
    let failures: Vec<_> = recorded::<ConnectionFailed>(&mut client).into_iter().map(|failure| failure.error).collect();
    assert_eq!(failures, [fault]);
    assert!(client.world_mut().resource_mut::<RemoteServer>().take_outgoing().starts_with(&greeting(ours)));
}

#[test]
fn each_offence_ends_only_that_connection_and_the_client_is_told_why() {
    let mut network = Network::flat(1);
    let message = |fields: Vec<u8>| framed(&fields);
    let want = |x: i32| message(postcard::to_stdvec(&(3_u8, 0_u32, x, 0_i32, None::<u8>)).unwrap());
    let request = |length: u32| {
        let runs = vec![(0_u32, length, 0_u32)];
        let columns: Vec<_> = (0..5).map(|x: i32| (x, 0_i32, runs.clone())).collect();
        message(postcard::to_stdvec(&(5_u8, 0_u32, vec!["stone"], columns)).unwrap())
    };
    let offences = [
        (message(vec![99]), "malformed"),
        (message(vec![1, 0xff, 0xff, 0x7f]), "never sent"),
        (postcard::to_stdvec(&(limits::CLIENT_MESSAGE_BYTES as u32 + 1)).unwrap(), "bytes in a message"),
        (vec![1; limits::CLIENT_UNREAD_BYTES], "unread bytes"),
        (want(i32::MAX), "outside every world"),
        ((0..=limits::COLUMNS as i32).flat_map(want).collect(), "columns in view"),
        (request(16 * 16 * 64 + 1), "outside its column"),
        (request(16 * 16 * 64), "blocks in a request"),
    ];
    let loaded = chunks(&mut network.server);
    for (offence, words) in offences {
        let (fault, farewell) = fault_after(&mut network, &[greeting(PROTOCOL_VERSION), offence].concat());
        assert!(fault.to_string().contains(words), "{fault}");
        assert!(farewell.ends_with(fault.to_string().as_bytes()));
    }
    network.game(0).place((9, GROUND, 9), "lamp");
    network.settle();
    assert_eq!((network.server.state_at((9, GROUND, 9)).as_str(), chunks(&mut network.server)), ("lamp", loaded));
    network.assert_equal(0, around(HOME, 64));
}

#[test]
fn a_client_gets_and_loads_nothing_outside_its_sight() {
    let mut network = Network::flat(0);
    let (world, far) = (network.server.world_entity(), BlockPos::new(5000, 0, 8));
    let character = network.server.world_mut().spawn(Transform::from_translation(far.center())).id();
    network.join(low(16), HOME);
    let holds_home = |network: &mut Network| {
        network.game(0).world_mut().resource_mut::<RemoteServer>().sync();
        network.until("the server has sent all that it will", |network| {
            network.game(0).world().resource::<RemoteServer>().is_synced() && network.server.is_idle()
        });
        network.remote_client(0).holds(world, ColumnPos::new(0, 0))
    };
    for sight in [Sight::Nothing, Sight::Around(character)] {
        network.clients[0].access.sight = sight;
        network.steps(10);
        assert!(!holds_home(&mut network));
        assert_eq!((network.stats().columns_sent, chunks(&mut network.server)), (0, 0));
    }
    network.server.teleport(character, HOME);
    network.settle();
    assert!(holds_home(&mut network));

    let _keeps_it_loaded = network.server.hold(around(HOME, 64));
    network.server.teleport(character, far.center());
    assert!(!holds_home(&mut network));
    network.server.place((1, GROUND, 1), "lamp");
    network.game(0).place((2, GROUND, 2), "lamp");
    assert!(!holds_home(&mut network));
    assert_eq!([(1, GROUND, 1), (2, GROUND, 2)].map(|pos| network.game(0).state_at(pos)), ["air"; 2]);

    network.server.teleport(character, HOME);
    network.settle();
    network.assert_equal(0, around(HOME, 64));
}

#[test]
fn a_client_cuts_its_view_to_what_it_may_see_and_moves_no_faster_than_it_may() {
    let mut network = Network::flat(0);
    let world = network.server.world_entity();
    network.join(low(16).with_view_distance(2048), HOME);
    network.clients[0].access = ClientAccess::default().with_view_distance(128).with_speed(100.0);
    network.settle();
    assert_eq!(network.game(0).world().resource::<VoxelSettings>().view_distance, 32);

    network.move_to(0, HOME + Vec3::X * 100_000.0);
    network.steps(63);
    let travelled = network.remote_client(0).position(world).unwrap().x - f64::from(HOME.x);
    assert!((150.0..=201.0).contains(&travelled), "{travelled} in a second, with a second saved up");
}

/// Where the server takes the first client to be, as soon as it knows.
fn position(network: &mut Network) -> Vec3 {
    let world = network.server.world_entity();
    network.until("the client has reported", |network| network.remote_client(0).position(world).is_some());
    network.remote_client(0).position(world).unwrap().as_vec3()
}

#[test]
fn by_default_a_client_cannot_begin_where_it_likes() {
    for distance in [1e3, 1e5, -1e7] {
        let mut network = Network::flat(0);
        network.join(low(16), HOME + Vec3::X * distance);
        network.clients[0].access = ClientAccess::default();
        assert!(position(&mut network).length() < 300.0);
        network.steps(10);
        assert_eq!((network.stats().columns_sent, chunks(&mut network.server)), (0, 0));
    }
}

#[test]
fn a_player_can_be_restored_reconnect_outlast_a_restart_and_respawn_without_a_journey() {
    let (mut network, far) = (Network::flat(0), HOME + Vec3::X * 100_000.0);
    network.join(low(16), far);
    network.clients[0].access = ClientAccess::default().with_spawn_point(far.as_dvec3());
    assert_eq!(position(&mut network), far);
    network.clients[0].access = ClientAccess::default();

    let lingering = network.clients[0].connection.unwrap();
    network.clients[0].down = default();
    network.clients[0].up = default();
    network.connect(0);
    assert_eq!(position(&mut network), far, "before the server has noticed the loss");
    network.server.world_mut().despawn(lingering);

    network.disconnect(0);
    network.steps(2);
    network.connect(0);
    assert_eq!(position(&mut network), far, "after it has");

    // Far from every place that was left so far.
    let further = far + Vec3::Z * 50_000.0;
    network.clients[0].access.spawn_point = further.as_dvec3();
    network.move_to(0, further);
    network.steps(5);
    network.clients[0].access = ClientAccess::default();
    network.server.insert_on_default_world(flat(GROUND + 1));
    assert_eq!(position(&mut network), further, "after a restart");

    network.move_to(0, HOME);
    network.steps(5);
    assert_eq!(position(&mut network), HOME);
}

#[test]
fn a_player_who_said_goodbye_can_come_back_to_the_same_place() {
    let (mut network, far) = (Network::flat(0), HOME + Vec3::X * 100_000.0);
    network.join(low(16), far);
    network.clients[0].access = ClientAccess::default().with_spawn_point(far.as_dvec3());
    assert_eq!(position(&mut network), far);
    network.clients[0].access = ClientAccess::default();

    network.game(0).world_mut().resource_mut::<RemoteServer>().disconnect("back soon");
    network.steps(5);
    assert_eq!(network.remote_client(0).fault(), Some(&ProtocolError::ClosedByPeer("back soon".to_owned())));
    network.disconnect(0);
    network.steps(2);
    network.connect(0);
    assert_eq!(position(&mut network), far);
}

#[test]
fn the_longest_view_that_a_client_is_given_stays_within_the_limit_on_columns() {
    /// What a client keeps beyond its view, with chunks of 16.
    const RIM: u32 = 96;
    for access in [ClientAccess::default().with_view_distance(u32::MAX), ClientAccess::everywhere()] {
        let mut network = Network::flat(0);
        network.join(low(16).with_view_distance(2048), HOME);
        network.clients[0].access = access;
        let loader = network.clients[0].loader;
        network.game(0).world_mut().despawn(loader);
        network.until("it has joined", |network| network.game(0).count::<ReplicaWorld>() == 1);
        let view = network.game(0).world().resource::<VoxelSettings>().view_distance;
        let columns = core::f64::consts::PI * (f64::from(view + RIM) / 16.0).powi(2);
        assert!(view > 1400 && columns < limits::COLUMNS as f64, "a view of {view} has {columns} columns");
    }
}

#[test]
fn a_kicked_client_learns_the_reason() {
    let mut network = Network::flat(1);
    let connection = network.clients[0].connection.unwrap();
    network.server.world_mut().get_mut::<RemoteClient>(connection).unwrap().disconnect("closing time");
    network.steps(3);
    let fault = network.game(0).world().resource::<RemoteServer>().fault().cloned();
    assert_eq!(fault, Some(ProtocolError::ClosedByPeer("closing time".to_owned())));
}
