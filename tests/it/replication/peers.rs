//! A server and a client to feed any bytes to. The fuzz targets use them too.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    coords::ColumnPos,
    horizon::VoxelHorizonPlugin,
    prelude::*,
    replication::{
        PROTOCOL_VERSION, ProtocolError, RemoteClient, RemoteServer, ReplicateAppExt, VoxelReplicationPlugin,
    },
    schedule::FrameBudget,
    streaming::{ColumnFailed, check_consistency},
};
use std::{thread, time::Duration};

/// That of both worlds.
pub const HEIGHT: u8 = 32;
/// Enough for what an input starts in the background to be taken in, mostly.
const FRAMES_PER_INPUT: usize = 4;

pub fn greeting(version: u32) -> Vec<u8> {
    [*b"STRA", version.to_le_bytes()].concat()
}

/// A message after its length.
pub fn framed(message: &[u8]) -> Vec<u8> {
    let (mut bytes, mut length) = (Vec::new(), message.len());
    while length >= 0x80 {
        bytes.push(length as u8 | 0x80);
        length >>= 7;
    }
    bytes.push(length as u8);
    bytes.extend(message);
    bytes
}

#[derive(Component, Reflect)]
#[reflect(Component)]
pub struct Sign {
    pub text: String,
    pub icon: Block,
}

pub fn settings() -> VoxelSettings {
    VoxelSettings::default().with_chunk_size(16, HEIGHT.into()).with_view_distance(16).with_horizon_distance(32)
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, VoxelPlugins.set(VoxelHorizonPlugin::without_renderer())))
        .add_plugins(VoxelReplicationPlugin::default())
        .replicate_block_component::<Sign>()
        .insert_resource(settings())
        .insert_resource(FrameBudget::generous())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)))
        .insert_on_default_world(WorldSource::from_fn(|pos| if pos.y < 4 { "stone" } else { "air" }));
    app.finish();
    app.cleanup();
    app
}

/// A panic in a source is caught, and would otherwise pass for a column that failed.
fn run_frame(app: &mut App) {
    app.update();
    for failure in app.world_mut().resource_mut::<Messages<ColumnFailed>>().drain() {
        assert!(!failure.error.contains("panicked"), "{}", failure.error);
    }
    thread::sleep(Duration::from_micros(200));
}

pub struct FedServer {
    app: App,
    bystander: Entity,
}

impl Default for FedServer {
    fn default() -> Self {
        let mut server = Self { app: app(), bystander: Entity::PLACEHOLDER };
        server.bystander = server.admit();
        server
    }
}

impl FedServer {
    /// Takes `bytes` from a new client that stands in column (0, 0) and holds it. Returns why that was disconnected.
    ///
    /// # Panics
    /// If it costs the server or its other client anything that lasts, edits apart.
    pub fn feed(&mut self, bytes: &[u8]) -> Option<ProtocolError> {
        let states = self.app.world().resource::<BlockRegistry>().blocks().len();
        let entity = self.admit();
        self.client(entity).receive(bytes);
        (0..FRAMES_PER_INPUT).for_each(|_| run_frame(&mut self.app));
        let fault = self.client(entity).fault().cloned();
        self.app.world_mut().despawn(entity);

        assert_eq!(self.app.world().resource::<BlockRegistry>().blocks().len(), states);
        assert_eq!(check_consistency(self.app.world_mut()), Ok(()));
        let bystander = self.bystander;
        assert!(self.client(bystander).fault().is_none() && self.holds_origin(bystander));
        fault
    }

    fn admit(&mut self) -> Entity {
        let entity = self.app.world_mut().spawn(RemoteClient::default()).id();
        self.app.update();
        let (viewpoint, want) = ([2, 0, 16, 16, 16], [3, 0, 0, 0, 0]);
        self.client(entity).receive(&[greeting(PROTOCOL_VERSION), framed(&viewpoint), framed(&want)].concat());
        let is_in = (0..100_000).any(|_| {
            run_frame(&mut self.app);
            self.holds_origin(entity)
        });
        assert!(is_in, "the client never got its column");
        entity
    }

    fn client(&mut self, entity: Entity) -> Mut<'_, RemoteClient> {
        self.app.world_mut().get_mut::<RemoteClient>(entity).expect("it is connected")
    }

    fn holds_origin(&mut self, entity: Entity) -> bool {
        let ecs = self.app.world_mut();
        let world = ecs.query_filtered::<Entity, With<DefaultWorld>>().single(ecs).expect("there is a default world");
        self.client(entity).holds(world, ColumnPos::new(0, 0))
    }
}

pub struct FedClient {
    app: App,
}

impl Default for FedClient {
    fn default() -> Self {
        let mut app = app();
        app.world_mut().spawn(ChunkLoader::default());
        Self { app }
    }
}

impl FedClient {
    /// Takes `bytes` from a new server that has described its default world. Returns why that was left.
    ///
    /// # Panics
    /// If a world is then inconsistent.
    pub fn feed(&mut self, bytes: &[u8]) -> Option<ProtocolError> {
        let world = [7, 0, 0, 0, 1, 0, HEIGHT, 1, 127, 32];
        let mut server = RemoteServer::default();
        server.receive(&[greeting(PROTOCOL_VERSION), framed(&world)].concat());
        self.app.insert_resource(server).insert_resource(settings()).insert_on_default_world(Transform::IDENTITY);
        (0..2).for_each(|_| run_frame(&mut self.app));
        let mut server = self.app.world_mut().resource_mut::<RemoteServer>();
        assert_eq!(server.fault(), None);
        server.receive(bytes);
        (0..FRAMES_PER_INPUT).for_each(|_| run_frame(&mut self.app));

        assert_eq!(check_consistency(self.app.world_mut()), Ok(()));
        self.app.world().resource::<RemoteServer>().fault().cloned()
    }
}
