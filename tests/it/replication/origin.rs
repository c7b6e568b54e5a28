//! Each app has a floating origin of its own, and its peers must not notice it.

use super::network::{GROUND, HOME, Network, around, low, peer};
use crate::support::{Game, flat};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    origin::{AbsolutePosition, FloatingOrigin, OriginFocus, VoxelOriginPlugin},
    prelude::*,
    replication::{ClientAccess, ReplicaWorld, SharedWorld},
};

const BERTH: DVec3 = DVec3::new(3.125, 40.0, -7.0625);

fn floating(app: &mut App) {
    app.add_plugins(VoxelOriginPlugin::default());
}

fn origin_x(game: &Game) -> f64 {
    game.world().resource::<FloatingOrigin>().position().x
}

#[test]
fn edits_reach_and_ships_are_exact_wherever_either_origin_goes() {
    let mut network = Network::new(peer(low(16), flat(GROUND), floating));
    let ecs = network.server.world_mut();
    ecs.spawn((VoxelWorld::new(low(16)), flat(4), SharedWorld, AbsolutePosition::new(BERTH)));
    let character = ecs.spawn(AbsolutePosition::default()).id();
    network.join_with(low(16), HOME, floating);
    network.clients[0].access = ClientAccess::around(character).with_reach(4.0);
    let loader = network.clients[0].loader;

    let journeys = [(0, 0.0), (5120, 0.0), (5120, -102_400_000.0), (999_990_016, 0.0), (0, 102_400_000.0), (0, 0.0)];
    for ((player_x, server_x), state) in journeys.into_iter().zip(["lamp", "glass", "bricks"].into_iter().cycle()) {
        let offset = IVec3::X * player_x;
        let place = AbsolutePosition::new(HOME.as_dvec3() + offset.as_dvec3());
        network.server.world_mut().resource_mut::<FloatingOrigin>().move_to(DVec3::X * server_x);
        network.server.world_mut().entity_mut(character).insert(place);
        network.game(0).world_mut().entity_mut(loader).insert((OriginFocus, place));
        network.settle();
        assert!((origin_x(&network.server) - server_x).abs() < 1.0);
        assert!((origin_x(network.game(0)) - f64::from(player_x)).abs() < 256.0);

        let spot = BlockPos::new(9, GROUND, 9) + offset;
        network.game(0).place(spot, state);
        network.server.place(spot + IVec3::Z, state);
        network.settle();
        assert_eq!(network.server.state_at(spot), state, "at {player_x}, with the server's origin at {server_x}");
        let home = around(HOME, 64);
        network.assert_equal(0, BlockBox::new(home.min() + offset, home.max() + offset));

        let ecs = network.game(0).world_mut();
        let mut ships = ecs.query_filtered::<&AbsolutePosition, (With<ReplicaWorld>, Without<DefaultWorld>)>();
        let ship = ships.single(ecs).unwrap().get();
        assert!(ship.distance(BERTH) < 1e-6, "{ship}, with the server's origin at {server_x}");
    }
}
