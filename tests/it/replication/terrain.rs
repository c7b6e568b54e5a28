//! Clients get the server's worlds.

use super::network::{GROUND, HOME, Network, around, low, peer};
use crate::{
    horizon::{skyline, top},
    meshes::{extent, quads},
    support::{WIDTHS, flat, settings},
};
use bevy::prelude::*;
use bevy_strata::{
    meshing::TerrainMesh,
    prelude::*,
    replication::{ColumnCache, ReplicaWorld, SharedWorld},
};

#[test]
fn a_client_of_any_width_and_block_order_gets_the_servers_land_and_heights() {
    let mut network = Network::new(peer(settings(16).with_min_y(-16), WorldSource::default(), |_| {}));
    let define = |app: &App, names: [&str; 2]| {
        let registry = app.world().resource::<BlockRegistry>();
        names.into_iter().for_each(|name| registry.define(BlockDefinition::new(name)).unwrap());
    };
    define(&network.server.app, ["marble", "basalt"]);
    for width in WIDTHS {
        let index = network.join(low(width).with_view_distance(17), HOME);
        define(&network.game(index).app, ["basalt", "marble"]);
    }
    network.settle();
    network.server.place((3, 100, 3), "marble");
    network.server.fill(BlockBox::new((-5, 60, -5), (20, 62, 9)), "basalt");
    network.settle();
    for (index, width) in WIDTHS.into_iter().enumerate() {
        let layout = network.game(index).read(|voxels| voxels.layout()).unwrap();
        assert_eq!((layout.width(), layout.y_range()), (width, -16..112));
        network.assert_equal(index, BlockBox::new((-16, -16, -16), (31, 111, 31)));
    }
    let stats = network.stats();
    assert!(stats.column_bytes / stats.columns_sent < 3500, "{stats:?}");
}

#[test]
fn a_client_narrows_chunks_that_do_not_divide_the_servers_height() {
    let mut network = Network::new(peer(low(16).with_chunk_size(16, 96), flat(GROUND), |_| {}));
    network.join(low(64), HOME);
    network.settle();
    assert_eq!(network.game(0).read(|voxels| voxels.layout()).unwrap().width(), 32);
    network.assert_equal(0, around(HOME, 96));
}

#[test]
fn a_column_is_encoded_once_for_all_clients_and_unloads_after_the_last() {
    let mut network = Network::flat(3);
    let stats = network.stats();
    assert_eq!(stats.columns_sent, 3 * stats.columns_encoded);
    for index in 0..3 {
        assert!(network.server.status(|status| status.is_loaded(around(HOME, 64))));
        network.disconnect(index);
        network.steps(3);
    }
    network.until("the land has unloaded", |network| network.server.status(|status| status.stats().chunks == 0));
}

#[test]
fn a_return_or_a_reconnection_costs_only_what_has_changed() {
    let mut network = Network::flat(1);
    let _keeps_it_loaded = network.server.hold(around(HOME, 64));
    network.move_to(0, HOME + Vec3::X * 1000.0);
    network.settle();
    let sent = network.stats().columns_sent;
    network.server.place((1, GROUND, 1), "lamp");
    network.move_to(0, HOME);
    network.settle();
    assert_eq!(network.stats().columns_sent, sent);
    network.assert_equal(0, around(HOME, 64));

    network.disconnect(0);
    network.steps(2);
    network.server.place((20, GROUND, 1), "lamp");
    let on_disk = network.game(0).world().resource::<ColumnCache>().to_bytes();
    let mut cache = ColumnCache::default();
    cache.restore(&on_disk).unwrap();
    network.game(0).insert_resource(cache);
    network.connect(0);
    network.settle();
    assert_eq!(network.stats().columns_sent, sent + 2, "the two columns with lamps");
    network.assert_equal(0, around(HOME, 64));
}

#[test]
fn a_world_that_starts_over_does_so_on_its_clients() {
    let mut network = Network::flat(1);
    network.server.insert_on_default_world(flat(30)).insert_resource(low(32).with_chunk_size(32, 128));
    network.settle();
    assert_eq!(network.game(0).state_at((0, 29, 0)), "stone");
    network.assert_equal(0, around(HOME, 128));
}

#[test]
fn shared_worlds_come_move_and_go_and_others_stay_on_the_server() {
    let mut network = Network::flat(1);
    let ecs = network.server.world_mut();
    ecs.spawn((VoxelWorld::new(low(16)), flat(4), Name::new("secret")));
    let ship = ecs.spawn((VoxelWorld::new(low(32)), flat(4), Name::new("ship"), SharedWorld)).id();
    network.until("the ship has come", |network| network.game(0).count::<ReplicaWorld>() == 2);
    let ecs = network.game(0).world_mut();
    let (replica, name) =
        ecs.query_filtered::<(Entity, &Name), (With<ReplicaWorld>, Without<DefaultWorld>)>().single(ecs).unwrap();
    assert_eq!(name.as_str(), "ship");
    ecs.spawn((ChunkLoader::headless(), InWorld(replica)));

    let placement = Transform::from_xyz(3.0, 0.0, -2.0).with_rotation(Quat::from_rotation_y(0.5));
    network.server.world_mut().entity_mut(ship).insert(placement);
    network.settle();
    let arrived = *network.game(0).world().get::<Transform>(replica).unwrap();
    assert!(arrived.to_matrix().abs_diff_eq(placement.to_matrix(), 1e-5));
    let lamp = network.game(0).block("lamp");
    network.game(0).edit(|mut voxels| voxels.in_world_mut(replica).set((1, 4, 1), lamp)).unwrap();
    network.settle();
    let [stone, lamp] = ["stone", "lamp"].map(|name| Ok(network.server.block(name)));
    let blocks = network.server.read(|voxels| [voxels.block((1, 4, 1)), voxels.in_world(ship).block((1, 4, 1))]);
    assert_eq!(blocks, [stone, lamp]);
    assert_eq!(network.game(0).count::<VoxelWorld>(), 2);

    network.server.world_mut().despawn(ship);
    network.until("the ship has gone", |network| network.game(0).count::<VoxelWorld>() == 1);
}

#[test]
fn a_client_sees_the_servers_horizon_and_what_is_built_on_it() {
    let far = |settings: VoxelSettings| settings.with_horizon_distance(160);
    let mut network = Network::new(peer(far(low(16)), flat(GROUND), |_| {}));
    network.join(far(low(16)), HOME);
    let loader = network.clients[0].loader;
    network.game(0).world_mut().entity_mut(loader).insert(ChunkLoader::default());
    network.settle();
    let height_at = |network: &mut Network, x: i32, z: i32| {
        let tops = quads(network.game(0), TerrainMesh::is_horizon).into_iter().filter(|(_, quad)| quad.normal.y > 0.5);
        let extents = tops.map(|(origin, quad)| extent(origin, &quad));
        let over = extents.filter(|[low, high]| (low.x..high.x).contains(&x) && (low.z..high.z).contains(&z));
        over.map(|[_, high]| high.y).max()
    };
    assert_eq!(height_at(&mut network, 150, 3), Some(GROUND));

    let tower = BlockBox::new((148, GROUND, 0), (153, 49, 5));
    let hold = network.server.world_mut().spawn(KeepLoaded(tower)).id();
    network.until("the place has loaded", |network| network.server.status(|status| status.is_loaded(tower)));
    network.server.fill(tower, "bricks");
    network.until("the tower shows", |network| height_at(network, 150, 3) == Some(50));

    network.server.world_mut().despawn(hold);
    network.disconnect(0);
    network.connect(0);
    network.settle();
    assert_eq!(height_at(&mut network, 150, 3), Some(50), "it comes from the server's store");

    let hold = network.server.world_mut().spawn(KeepLoaded(tower)).id();
    network.until("the place has loaded again", |network| network.server.status(|status| status.is_loaded(tower)));
    network.server.fill(BlockBox::new((148, GROUND, 0), (153, 39, 5)), "air");
    network.until("the top of the tower floats", |network| skyline(network.game(0), 150, 3).len() == 2);
    assert_eq!(skyline(network.game(0), 150, 3), [top(GROUND, "stone"), top(50, "bricks")]);
    network.server.world_mut().despawn(hold);
}
