//! A server and a client in one process.

use super::support::{Flat, GROUND, Game, Log, small, yard};
use bevy::{math::DVec3, prelude::*, state::app::StatesPlugin};
use bevy_replicon::{
    prelude::{AppRuleExt, Replicated, RepliconPlugins, ServerPlugin},
    test_app::ServerTestAppExt,
};
use bevy_strata::{
    generation::RemoteSource,
    prelude::*,
    replication::{
        Audience, ClientAccess, ColumnCache, ConnectionFailed, EditRefused, EditRequest, PROTOCOL_VERSION,
        ProtocolError, Refusal, RemoteClient, RemoteServer, ReplicaWorld, ReplicateAppExt, ReplicationSystems,
        SeenEverywhere, ServerStats, SharedWorld, Sight, VoxelReplicationPlugin, VoxelRepliconPlugin, limits,
    },
    store::StoreError,
};
use serde::{Deserialize, Serialize};

const HOME: Vec3 = Vec3::new(8.5, 10.5, 8.5);
const SPOT: BlockPos = BlockPos::new(9, GROUND, 9);

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Sign(u32);

#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
struct Secret(u32);

#[derive(Component, Serialize, Deserialize)]
struct Creature(u8);

fn add_replication(app: &mut App) {
    app.add_plugins(VoxelReplicationPlugin::default());
    app.replicate_block_component::<Sign>().replicate_private_block_component::<Secret>();
    app.add_systems(PreUpdate, (|| {}).before(ReplicationSystems::Receive));
    app.add_systems(PostUpdate, (|| {}).after(ReplicationSystems::Send));
}

/// A server, and a client whose loader is at home.
fn peers(setup: fn(&mut App)) -> (Game, Game) {
    let mut client = Game::new(WorldSource::new(RemoteSource::default()), setup);
    client.spawn((ChunkLoader::headless(), Transform::from_translation(HOME)));
    (Game::new(WorldSource::generator(Flat), setup), client)
}

struct Pair {
    server: Game,
    client: Game,
    connection: Entity,
}

impl Pair {
    /// Returns once the client has the yard.
    fn connect(cache: ColumnCache) -> Self {
        let (mut server, mut client) = peers(add_replication);
        let connection = server.spawn(RemoteClient::default());
        client.app.insert_resource(cache).insert_resource(RemoteServer::default());
        let mut pair = Self { server, client, connection };
        pair.until(|_, client| client.status(|status| status.is_loaded(yard())));
        pair.sync();
        pair
    }

    #[track_caller]
    fn until(&mut self, mut done: impl FnMut(&mut Game, &mut Game) -> bool) {
        let (server, connection) = (&mut self.server, self.connection);
        self.client.until(|client| {
            let up: Vec<u8> = client.ecs().resource_mut::<RemoteServer>().take_outgoing();
            server.ecs().get_mut::<RemoteClient>(connection).unwrap().receive(&up);
            server.app.update();
            let down: Vec<u8> = server.ecs().get_mut::<RemoteClient>(connection).unwrap().take_outgoing();
            client.ecs().resource_mut::<RemoteServer>().receive(&down);
            done(&mut *server, client)
        });
    }

    #[track_caller]
    fn sync(&mut self) {
        self.client.ecs().resource_mut::<RemoteServer>().sync();
        self.until(|_, client| client.ecs().resource::<RemoteServer>().is_synced());
    }

    fn remote_client(&self) -> &RemoteClient {
        self.server.get::<RemoteClient>(self.connection).unwrap()
    }

    fn stats(&self) -> ServerStats {
        *self.server.app.world().resource::<ServerStats>()
    }
}

pub fn edits() {
    let mut pair = Pair::connect(ColumnCache::default());
    let (connection, world) = (pair.connection, pair.server.default_world());
    pair.until(|server, _| {
        let position: Option<DVec3> = server.get::<RemoteClient>(connection).unwrap().position(world);
        position.is_some_and(|position| position.distance(HOME.as_dvec3()) < 2.0)
    });
    let remote = pair.remote_client();
    assert!(remote.holds(world, SPOT.column()) && !remote.holds(world, BlockPos::new(5000, 0, 0).column()));
    let [sent, in_flight, window, revision]: [u64; 4] =
        [remote.bytes_sent(), remote.bytes_in_flight(), remote.window(), remote.holdings_revision()];
    assert!(in_flight <= sent && window > 0 && remote.fault().is_none());
    assert!((1..=sent).contains(&pair.client.ecs().resource::<RemoteServer>().bytes_received()));

    pair.server.put(SPOT, "bricks");
    pair.until(|_, client| client.has(SPOT, "bricks"));

    let (lamp, glass) = (pair.server.block("lamp"), pair.server.block("glass"));
    let asked = Log::<(Entity, Entity, Option<Refusal>)>::new();
    let sink = asked.share();
    pair.server.app.add_observer(move |mut request: On<EditRequest>| {
        sink.push((request.client(), request.world(), request.refusal().cloned()));
        let (_, block): (BlockPos, Block) = request.edits()[0];
        if block == lamp {
            request.refuse("no lamps");
        } else if block == glass {
            request.allow_out_of_reach();
        }
    });
    let refused = pair.client.messages::<EditRefused>();
    pair.client.registry().define(BlockDefinition::new("contraband")).unwrap();
    let (far, replica) = (BlockPos::new(30, 60, 30), pair.client.default_world());
    for (pos, state, refusal, outcome) in [
        (SPOT, "planks", None, "planks"),
        (SPOT, "lamp", Some(Refusal::Game("no lamps".to_owned())), "planks"),
        (SPOT, "contraband", Some(Refusal::UnknownBlock), "planks"),
        (far, "planks", Some(Refusal::OutOfReach), "air"),
        (far, "glass", None, "glass"),
    ] {
        pair.client.put(pos, state);
        assert!(pair.client.has(pos, state));
        pair.sync();
        assert_eq!(pair.client.ecs().resource::<RemoteServer>().open_requests(), 0_usize);
        assert!(pair.server.has(pos, outcome) && pair.client.has(pos, outcome), "{state}");
        let heard: Option<EditRefused> = refused.take().pop();
        assert!(heard.iter().all(|it| it.world == replica && it.area.contains(pos)));
        assert_eq!(heard.map(|it| it.refusal), refusal);
    }
    let asked = asked.take();
    assert_eq!(asked[0], (connection, world, None));
    assert_eq!(asked[asked.len() - 1].2, Some(Refusal::OutOfReach));
    let _: Refusal = Refusal::NotLoaded;

    let access: ClientAccess = ClientAccess::around(world).with_view_distance(64).with_reach(5.0).with_speed(9.0);
    assert_eq!((access.sight, access.view_distance, access.reach, access.speed), (Sight::Around(world), 64, 5.0, 9.0));
    assert_eq!(access.with_spawn_point(DVec3::Y).spawn_point, DVec3::Y);
    assert_eq!([ClientAccess::default().sight, ClientAccess::everywhere().sight], [Sight::Reported, Sight::Everywhere]);
    pair.server.ecs().entity_mut(connection).insert(access.with_sight(Sight::Nothing));
    pair.until(|server, _| !server.get::<RemoteClient>(connection).unwrap().holds(world, SPOT.column()));
    assert_ne!(pair.remote_client().holdings_revision(), revision);
}

pub fn entities_and_worlds() {
    let mut pair = Pair::connect(ColumnCache::default());
    pair.server.put(SPOT, "planks");
    let chest = pair.server.edit(|voxels| voxels.attach(SPOT, (Sign(1), Secret(2)))).unwrap();
    pair.until(|_, client| client.attached::<Sign>(SPOT) == Some(Sign(1)));
    assert_eq!(pair.client.attached::<Secret>(SPOT), None);
    let audience = Audience(vec![pair.connection]);
    assert_eq!(audience.0[0], pair.connection);
    pair.server.ecs().entity_mut(chest).insert(audience);
    pair.until(|_, client| client.attached::<Secret>(SPOT) == Some(Secret(2)));

    let ship =
        pair.server.spawn((VoxelWorld::new(small()), WorldSource::generator(Flat), Name::new("ship"), SharedWorld));
    pair.until(|_, client| client.count::<ReplicaWorld>() == 2);
    pair.server.ecs().despawn(ship);
    pair.until(|_, client| client.count::<ReplicaWorld>() == 1);
}

pub fn from_a_cache() {
    let mut first = Pair::connect(ColumnCache::with_capacity(1 << 20));
    let stats = first.stats();
    let counts: [u64; 3] = [stats.columns_encoded, stats.columns_sent, stats.column_bytes];
    assert!(counts.iter().all(|&count| count > 0) && stats.columns_cached == 0);

    let file: Vec<u8> = first.client.ecs().resource::<ColumnCache>().to_bytes();
    let mut cache = ColumnCache::default();
    let restored: Result<(), StoreError> = cache.restore(&file);
    assert!(restored.is_ok() && cache.bytes() > 0_usize);
    let mut second = Pair::connect(cache);
    assert!(second.stats().columns_cached > 0 && second.client.has((9, 0, 9), "stone"));
}

pub fn faults() {
    let _: [usize; 4] =
        [limits::CLIENT_MESSAGE_BYTES, limits::SERVER_MESSAGE_BYTES, limits::SERVER_UNREAD_BYTES, limits::WORLDS];
    let _: [usize; 5] =
        [limits::COLUMNS, limits::REGIONS, limits::REQUEST_BLOCKS, limits::OPEN_REQUESTS, limits::OPEN_PATCHES];
    let _: (usize, usize, u32) = (limits::BLOCK_ENTITY_BYTES, limits::HELD_BLOCK_ENTITY_BYTES, limits::WORK_PER_SECOND);

    let mut pair = Pair::connect(ColumnCache::with_capacity(0));
    let (connection, failures) = (pair.connection, pair.server.messages::<ConnectionFailed>());
    pair.server.ecs().get_mut::<RemoteClient>(connection).unwrap().disconnect("closing time");
    pair.until(|_, client| client.ecs().resource::<RemoteServer>().fault().is_some());
    let fault: Option<&ProtocolError> = pair.client.ecs().resource::<RemoteServer>().fault();
    assert!(matches!(fault, Some(ProtocolError::ClosedByPeer(cause)) if cause.contains("closing time")));
    let heard: Vec<_> = failures.take().into_iter().map(|failure| (failure.client, failure.error)).collect();
    assert_eq!(heard, vec![(Some(connection), ProtocolError::Closed("closing time".to_owned()))]);

    let mut leaving = RemoteServer::default();
    leaving.disconnect("bedtime");
    assert_eq!(leaving.fault(), Some(&ProtocolError::Closed("bedtime".to_owned())));

    let mut fault_from = |bytes: &[u8]| {
        let mut remote = RemoteClient::default();
        remote.receive(bytes);
        let entity = pair.server.spawn(remote);
        pair.server.until(|server| server.get::<RemoteClient>(entity).unwrap().fault().is_some());
        pair.server.get::<RemoteClient>(entity).unwrap().fault().unwrap().clone()
    };
    let theirs: u32 = PROTOCOL_VERSION + 1;
    let greeting: Vec<u8> = [*b"STRA", theirs.to_le_bytes()].concat();
    assert_eq!(fault_from(&greeting), ProtocolError::Version { ours: PROTOCOL_VERSION, theirs });
    assert!(matches!(fault_from("no greeting at all".as_bytes()), ProtocolError::Malformed(_)));
    let flood: Vec<u8> = vec![0; limits::CLIENT_UNREAD_BYTES + 1];
    match fault_from(&flood) {
        ProtocolError::OverLimit { what, limit } => assert!(!what.is_empty() && limit == limits::CLIENT_UNREAD_BYTES),
        other => panic!("{other:?}"),
    }
}

fn add_replicon(app: &mut App) {
    add_replication(app);
    app.add_plugins((StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))));
    app.add_plugins(VoxelRepliconPlugin::default()).replicate::<Creature>();
}

pub fn over_replicon() {
    let (mut server, mut client) = peers(add_replicon);
    let far = Transform::from_xyz(900.0, 20.0, 0.0);
    server.spawn((Replicated, Creature(1), Transform::from_translation(HOME)));
    server.spawn((Replicated, Creature(2), far));
    server.spawn((Replicated, Creature(3), far, SeenEverywhere));
    server.app.connect_client(&mut client.app);
    client.until(|client| {
        server.app.exchange_with_client(&mut client.app);
        server.app.update();
        server.app.exchange_with_client(&mut client.app);
        let ecs = client.ecs();
        let mut seen: Vec<u8> = ecs.query::<&Creature>().iter(ecs).map(|creature| creature.0).collect();
        seen.sort();
        seen == [1_u8, 3] && client.has((9, 0, 9), "stone")
    });
}
