//! The chosen components of block entities follow their blocks.

use super::network::{GROUND, HOME, Label, Loot, Network, around, labels, low};
use bevy::prelude::*;
use bevy_strata::{
    journal::{Cause, Change, Journal, JournalLimits},
    prelude::*,
    replication::{Audience, EditRequest},
    world::BlockEntity,
};
use core::time::Duration;

const CHEST: BlockPos = BlockPos::new(9, GROUND, 9);

#[derive(Component, Reflect)]
#[reflect(Component)]
struct ServersOwn;

#[derive(Component)]
struct ClientsOwn;

fn place_chest(network: &mut Network) -> Entity {
    let label = Label { icon: network.server.block("log[axis=x]"), number: 1 };
    network.server.place(CHEST, "planks");
    let chest = network.server.edit(|mut voxels| voxels.attach(CHEST, (label, Loot(7), ServersOwn))).unwrap();
    network.settle();
    chest
}

fn number_seen(network: &mut Network, index: usize) -> Option<u32> {
    network.assert_equal(index, around(HOME, 64));
    labels(network.game(index), CHEST.into()).get(&CHEST).map(|(_, number)| *number)
}

#[test]
fn a_component_arrives_changes_and_goes() {
    let mut network = Network::flat(1);
    let chest = place_chest(&mut network);
    assert_eq!(number_seen(&mut network, 0), Some(1));
    assert_eq!([network.game(0).count::<Loot>(), network.game(0).count::<ServersOwn>()], [0, 0]);

    network.server.world_mut().get_mut::<Label>(chest).unwrap().number = 2;
    let late = network.join(low(32), HOME);
    network.settle();
    assert_eq!([0, late].map(|index| number_seen(&mut network, index)), [Some(2); 2]);

    network.server.world_mut().entity_mut(chest).remove::<Label>();
    network.settle();
    assert_eq!([0, late].map(|index| network.game(index).count::<BlockEntity>()), [0, 0]);
}

#[test]
fn a_private_component_goes_only_to_its_audience() {
    let mut network = Network::flat(2);
    let chest = place_chest(&mut network);
    for audience in [vec![0], vec![0, 1], vec![1], vec![]] {
        let clients = audience.iter().map(|&index: &usize| network.clients[index].connection.unwrap()).collect();
        network.server.world_mut().entity_mut(chest).insert(Audience(clients));
        network.settle();
        for index in 0..2 {
            assert_eq!(network.game(index).count::<Loot>(), usize::from(audience.contains(&index)));
            assert_eq!(number_seen(&mut network, index), Some(1));
        }
    }
}

#[test]
fn it_returns_with_its_column_and_after_a_refused_break_but_not_an_accepted_one() {
    let mut network = Network::flat(1);
    place_chest(&mut network);
    for place in [HOME + Vec3::Z * 1000.0, HOME] {
        network.move_to(0, place);
        network.settle();
        assert_eq!(network.game(0).count::<Label>(), usize::from(place == HOME));
    }

    let guard = network.server.world_mut().add_observer(|mut request: On<EditRequest>| request.refuse("locked")).id();
    network.game(0).place(CHEST, "air");
    assert_eq!(network.game(0).count::<Label>(), 0);
    network.settle();
    assert_eq!(number_seen(&mut network, 0), Some(1));

    network.server.world_mut().despawn(guard);
    network.game(0).place(CHEST, "air");
    network.settle();
    assert_eq!(number_seen(&mut network, 0), None);
}

/// Undoing and pasting give and take entities in these ways.
#[test]
fn a_client_that_gives_or_takes_an_entity_ends_with_the_servers_components() {
    let mut network = Network::flat(1);
    place_chest(&mut network);
    assert!(network.game(0).edit(|mut voxels| voxels.detach(CHEST)).unwrap());
    network.settle();
    assert_eq!(number_seen(&mut network, 0), Some(1));

    for pos in [CHEST, CHEST + IVec3::X] {
        let label = Label { icon: Block::AIR, number: 99 };
        network.game(0).place(pos, "planks");
        network.game(0).edit(|mut voxels| voxels.detach(pos)).unwrap();
        network.game(0).edit(|mut voxels| voxels.attach(pos, (label, ClientsOwn))).unwrap();
        network.settle();
        assert_eq!(number_seen(&mut network, 0), Some(1));
    }
    assert_eq!([network.game(0).count::<Label>(), network.game(0).count::<ClientsOwn>()], [1, 2]);
}

/// An open step of an undo history would take in any that has the game as its cause.
#[test]
fn the_servers_entities_are_not_the_clients_own_edits() {
    let mut network = Network::flat(1);
    let world = network.game(0).world_entity();
    network.game(0).world_mut().get_resource_or_init::<JournalLimits>().age = Duration::MAX;
    let mut cursor = network.game(0).world().get::<Journal>(world).unwrap().end();
    place_chest(&mut network);
    let entries = network.game(0).world().get::<Journal>(world).unwrap().read(&mut cursor).unwrap();
    assert!(entries.iter().any(|entry| matches!(entry.change, Change::BlockEntity { .. })));
    assert!(entries.iter().all(|entry| entry.cause != Cause::Game));
}
