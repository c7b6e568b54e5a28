//! The same over replicon, with its test back end.

use super::network::{GROUND, HOME, low, peer};
use crate::support::{Game, flat};
use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_replicon::{prelude::*, test_app::ServerTestAppExt};
use bevy_strata::{
    generation::RemoteSource,
    prelude::*,
    replication::{RemoteServer, SeenEverywhere, VoxelRepliconPlugin},
};
use serde::{Deserialize, Serialize};

#[derive(Component, Serialize, Deserialize)]
struct Creature(u8);

fn app(source: WorldSource) -> Game {
    peer(low(16), source, |app| {
        app.add_plugins((StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))))
            .add_plugins(VoxelRepliconPlugin::default())
            .replicate::<Creature>();
    })
}

fn until(server: &mut Game, client: &mut Game, what: &str, mut done: impl FnMut(&mut Game, &mut Game) -> bool) {
    client.until(what, |client| {
        server.app.exchange_with_client(&mut client.app);
        server.update();
        server.app.exchange_with_client(&mut client.app);
        done(server, client)
    });
}

fn creatures(game: &mut Game) -> Vec<u8> {
    let ecs = game.world_mut();
    let mut numbers: Vec<_> = ecs.query::<&Creature>().iter(ecs).map(|creature| creature.0).collect();
    numbers.sort_unstable();
    numbers
}

#[test]
fn a_client_shares_the_world_and_sees_the_entities_in_its_columns() {
    let (mut server, mut client) = (app(flat(GROUND)), app(WorldSource::new(RemoteSource::default())));
    let (near, far) = (Transform::from_translation(HOME), Transform::from_xyz(900.0, 20.0, 0.0));
    let leaver = server.world_mut().spawn((Replicated, Creature(1), near)).id();
    let comer = server.world_mut().spawn((Replicated, Creature(2), far)).id();
    server.world_mut().spawn((Replicated, Creature(3), far, SeenEverywhere));
    client.world_mut().spawn((ChunkLoader::headless(), near));
    server.app.connect_client(&mut client.app);

    let spot = BlockPos::new(9, GROUND, 9);
    until(&mut server, &mut client, "the land has come", |_, client| client.status(|status| status.is_loaded(spot)));
    client.place(spot, "lamp");
    until(&mut server, &mut client, "the server has the edit", |server, _| server.state_at(spot) == "lamp");
    until(&mut server, &mut client, "the near creature shows", |_, client| creatures(client) == [1, 3]);

    server.teleport(leaver, far.translation);
    server.teleport(comer, near.translation);
    until(&mut server, &mut client, "they have swapped", |_, client| creatures(client) == [2, 3]);

    server.app.disconnect_client(&mut client.app);
    assert!(!client.world().contains_resource::<RemoteServer>());
    server.until("the land has unloaded", |server| server.status(|status| status.stats().chunks == 0));
}
