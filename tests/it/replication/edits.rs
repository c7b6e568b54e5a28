//! A client's edit shows at once, and the server has the last word.

use super::network::{GROUND, HOME, Network, around};
use crate::support::recorded;
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    replication::{ClientAccess, EditRefused, EditRequest, Refusal, RemoteServer},
};

const SPOT: BlockPos = BlockPos::new(9, GROUND, 9);

fn refusals(network: &mut Network, index: usize) -> Vec<Refusal> {
    recorded::<EditRefused>(&mut network.game(index).app).into_iter().map(|refused| refused.refusal).collect()
}

#[test]
fn accepted_edits_of_any_size_never_flicker_and_reach_everybody() {
    let mut network = Network::flat(2);
    network.clients[0].delay = 4;
    network.clients[0].access = ClientAccess::default().with_reach(100.0);
    for (reach, state) in [(0, "lamp"), (1, "planks"), (8, "glass"), (23, "bricks")] {
        let area = BlockBox::around((8, 32, 8), reach);
        network.game(0).fill(area, state);
        network.until("it is judged", |network| {
            assert_eq!([area.min(), area.max()].map(|pos| network.game(0).state_at(pos)), [state; 2]);
            network.game(0).world().resource::<RemoteServer>().open_requests() == 0
        });
        network.settle();
        assert_eq!(network.server.state_at(area.max()), state);
        (0..2).for_each(|index| network.assert_equal(index, around(HOME, 64)));
    }
    assert!(refusals(&mut network, 0).is_empty());
}

#[test]
fn by_default_only_what_is_in_reach_is_accepted() {
    let mut network = Network::flat(1);
    let row: Vec<_> = (12..22).map(|distance| BlockPos::containing(HOME) + IVec3::X * distance).collect();
    row.iter().for_each(|&pos| network.game(0).place(pos, "planks"));
    network.settle();
    let states: Vec<_> = row.iter().map(|&pos| network.game(0).state_at(pos)).collect();
    assert_eq!(states, [["planks"; 5], ["air"; 5]].concat());
    assert_eq!(refusals(&mut network, 0), vec![Refusal::OutOfReach; 5]);
    network.assert_equal(0, around(HOME, 64));
}

#[test]
fn a_refusal_brings_back_the_servers_latest_block_and_spares_a_later_edit() {
    let mut network = Network::flat(1);
    let lamp = network.server.block("lamp");
    network.server.add_observer(move |mut request: On<EditRequest>| {
        if request.edits().iter().any(|&(_, block)| block == lamp) {
            request.refuse("no lamps");
        }
    });
    network.clients[0].delay = 5;
    let beside = SPOT + IVec3::X;
    network.game(0).fill(BlockBox::new(SPOT, beside), "lamp");
    network.server.place(SPOT, "bricks");
    network.steps(3);
    network.game(0).place(beside, "planks");
    network.until("both are judged", |network| {
        assert_eq!(network.game(0).state_at(beside), "planks");
        network.game(0).world().resource::<RemoteServer>().open_requests() == 0
    });
    assert_eq!(network.game(0).state_at(SPOT), "bricks");
    assert_eq!(refusals(&mut network, 0), [Refusal::Game("no lamps".to_owned())]);
    network.settle();
    network.assert_equal(0, around(HOME, 64));
}

#[test]
fn the_game_can_allow_an_edit_out_of_reach() {
    let mut network = Network::flat(1);
    network.server.add_observer(|mut request: On<EditRequest>| request.allow_out_of_reach());
    network.game(0).place((30, 60, 30), "planks");
    network.settle();
    assert_eq!(network.server.state_at((30, 60, 30)), "planks");
}

#[test]
fn a_client_cannot_register_a_name() {
    let mut network = Network::flat(1);
    let states = network.server.read(|voxels| voxels.registry().blocks().len());
    network.game(0).world().resource::<BlockRegistry>().define(BlockDefinition::new("contraband")).unwrap();
    network.game(0).place(SPOT, "contraband");
    network.settle();
    assert_eq!(refusals(&mut network, 0), [Refusal::UnknownBlock]);
    assert_eq!(network.game(0).state_at(SPOT), "air");
    assert_eq!(network.server.read(|voxels| voxels.registry().blocks().len()), states);
}

#[test]
fn a_burst_of_more_edits_than_may_be_open_loses_none() {
    let mut network = Network::flat(1);
    let (area, planks) = (BlockBox::around((8, 22, 8), 6), network.game(0).block("planks"));
    network.game(0).edit(|mut voxels| area.iter().for_each(|pos| _ = voxels.set(pos, planks).unwrap()));
    network.settle();
    assert!(refusals(&mut network, 0).is_empty());
    assert_eq!(network.server.state_at(area.max()), "planks");
    network.assert_equal(0, around(HOME, 64));
}

#[test]
fn a_lone_edit_takes_at_most_sixteen_bytes_near_and_far() {
    let mut network = Network::flat(1);
    network.server.place(SPOT, "planks");
    for distance in [0.0, 1e3, -1e5, 8e6] {
        let place = HOME + Vec3::new(distance, 0.0, -distance);
        network.move_to(0, place);
        network.settle();
        let (before, pos) = (network.remote_client(0).bytes_sent(), BlockPos { y: 63, ..BlockPos::containing(place) });
        network.server.place(pos, "planks");
        network.until("it has arrived", |network| network.game(0).state_at(pos) == "planks");
        assert!(network.remote_client(0).bytes_sent() - before <= 16);
    }
}
