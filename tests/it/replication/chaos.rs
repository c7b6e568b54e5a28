//! Everything at once: delays, disconnections, refusals, unloading, fluids and block entities.

use super::network::{Label, Network, around, labels, peer};
use crate::support::{WIDTHS, recorded, settings};
use bevy::prelude::*;
use bevy_strata::{
    prelude::*,
    replication::{EditRefused, EditRequest},
    simulation::{Simulation, VoxelSimulationPlugins},
};

const ROUNDS: usize = 250;
const HEIGHT: i32 = 128;
const MEETING: Vec3 = Vec3::new(8.5, 72.0, 8.5);
const STATES: [&str; 7] = ["air", "air", "lamp", "glass", "planks", "sand", "water"];

fn simulation(network: &mut Network) -> Mut<'_, Simulation> {
    let world = network.server.world_entity();
    network.server.world_mut().get_mut::<Simulation>(world).unwrap()
}

/// A small range, so that edits often meet.
fn spot(rng: &mut fastrand::Rng) -> BlockPos {
    BlockPos::containing(MEETING) + IVec3::new(rng.i32(-12..12), rng.i32(-8..4), rng.i32(-3..12))
}

/// An app that does not have the place loaded just then makes no edit.
fn disturb(network: &mut Network, rng: &mut fastrand::Rng) {
    let (index, pos, state) = (rng.usize(..network.clients.len()), spot(rng), STATES[rng.usize(..STATES.len())]);
    match rng.u8(..100) {
        0..45 => {
            let game = if rng.u8(..4) == 0 { &mut network.server } else { network.game(index) };
            let (block, reach) = (game.block(state), [0, 0, 0, 1, 2][rng.usize(..5)]);
            _ = game.edit(|mut voxels| voxels.fill(BlockBox::around(pos, reach), block));
        }
        45..47 => {
            let (area, block) = (BlockBox::around(pos + IVec3::NEG_Y * 30, 14), network.server.block(state));
            _ = network.server.edit(|mut voxels| voxels.fill(area, block));
        }
        47..65 => {
            let label = Label { icon: network.server.block(state), number: rng.u32(..) };
            _ = network.server.edit(|mut voxels| voxels.attach(pos, label));
        }
        65..72 => {
            let ecs = network.server.world_mut();
            ecs.query::<&mut Label>().iter_mut(ecs).filter(|_| rng.bool()).for_each(|mut label| label.number /= 2);
        }
        72..80 => {
            // The server edits at the rim of a client that has stepped aside, and far from one that has left.
            let distance = [0.0, 0.0, 0.0, 50.0, 90.0, 400.0][rng.usize(..6)];
            network.move_to(index, MEETING + Vec3::X * distance);
        }
        80..88 => network.clients[index].delay = rng.u64(..12),
        88..90 if network.clients[index].connection.is_some() => network.disconnect(index),
        90..96 if network.clients[index].connection.is_none() => network.connect(index),
        _ => simulation(network).step(3),
    }
}

fn play(seed: u64) {
    let mut network = Network::new(peer(settings(32), WorldSource::default(), |app| {
        let mut rng = fastrand::Rng::with_seed(seed);
        app.add_plugins(VoxelSimulationPlugins).insert_on_default_world(Simulation::default()).add_observer(
            move |mut request: On<EditRequest>| {
                if rng.u8(..4) == 0 {
                    request.refuse("not this time");
                }
            },
        );
    }));
    simulation(&mut network).pause();
    for width in WIDTHS {
        network.join(settings(width).with_view_distance(17), MEETING);
    }
    network.settle();

    let mut rng = fastrand::Rng::with_seed(seed);
    let area = around(MEETING, HEIGHT);
    for round in 0..ROUNDS {
        if round == ROUNDS / 2 {
            (0..WIDTHS.len()).for_each(|index| network.move_to(index, MEETING + Vec3::X * 400.0));
            network.until("the server has unloaded it", |network| {
                !network.server.status(|status| status.is_loaded(BlockPos::containing(MEETING)))
            });
            (0..WIDTHS.len()).for_each(|index| network.move_to(index, MEETING));
        }
        (0..3).for_each(|_| disturb(&mut network, &mut rng));
        network.steps(1);
    }
    for index in 0..WIDTHS.len() {
        network.move_to(index, MEETING);
        if network.clients[index].connection.is_none() {
            network.connect(index);
        }
    }
    // Water runs while the other clients may still be catching up.
    network.settle_client(0);
    let spring = BlockPos::new(8, 110, 8);
    network.server.place(spring, "water");
    simulation(&mut network).step(30);
    network.until("the ticks have run", |network| !simulation(network).is_stepping());
    network.settle();

    (0..WIDTHS.len()).for_each(|index| network.assert_equal(index, area));
    network.server.assert_consistent();
    let refused: usize =
        (0..WIDTHS.len()).map(|index| recorded::<EditRefused>(&mut network.game(index).app).len()).sum();
    assert!(refused > 0 && network.stats().columns_cached > 0, "{refused} refusals, {:?}", network.stats());
    assert!(!labels(&mut network.server, area).is_empty());
    assert!(network.game(0).state_at(spring + IVec3::NEG_Y).contains("water"));
}

#[test]
fn every_client_ends_equal_to_the_server() {
    (1..=2).for_each(play);
}
