//! A server and its clients in one process, with links that delay their bytes.

use crate::{
    network::contents::Contents,
    support::{Game, flat},
};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    generation::RemoteSource,
    horizon::VoxelHorizonPlugin,
    prelude::*,
    replication::{
        ClientAccess, EditRefused, RemoteClient, RemoteServer, ReplicateAppExt, ServerStats, VoxelReplicationPlugin,
    },
    world::BlockEntity,
};
use std::{
    collections::{BTreeMap, VecDeque},
    thread,
    time::{Duration, Instant},
};

/// The height of the air on flat land.
pub const GROUND: i32 = 16;
pub const HOME: Vec3 = Vec3::new(8.5, 18.5, 8.5);
const FRAME: Duration = Duration::from_millis(16);
const HANG_GUARD: Duration = Duration::from_secs(120);

/// Every client gets it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
pub struct Label {
    pub icon: Block,
    pub number: u32,
}

/// Only its audience gets it.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[reflect(Component)]
pub struct Loot(pub u32);

pub struct Network {
    pub server: Game,
    pub clients: Vec<Client>,
    frame: u64,
}

pub struct Client {
    pub game: Game,
    pub loader: Entity,
    /// Its entity on the server, while it is connected.
    pub connection: Option<Entity>,
    pub access: ClientAccess,
    /// The frames that bytes take each way.
    pub delay: u64,
    pub down: Pipe,
    pub up: Pipe,
}

#[derive(Default)]
pub struct Pipe {
    under_way: VecDeque<(u64, Vec<u8>)>,
    /// The most that comes out in a frame.
    pub bytes_per_frame: Option<usize>,
    /// All that has gone in.
    pub transcript: Vec<u8>,
}

impl Pipe {
    fn send(&mut self, bytes: Vec<u8>, arrival: u64) {
        self.transcript.extend(&bytes);
        self.under_way.push_back((arrival, bytes));
    }

    fn take(&mut self, frame: u64) -> Vec<u8> {
        let (mut taken, limit) = (Vec::new(), self.bytes_per_frame.unwrap_or(usize::MAX));
        while let Some((_, bytes)) = self.under_way.front_mut().filter(|(arrival, _)| *arrival <= frame) {
            taken.extend(bytes.drain(..bytes.len().min(limit - taken.len())));
            if !bytes.is_empty() {
                break;
            }
            self.under_way.pop_front();
        }
        taken
    }
}

pub fn low(width: u32) -> VoxelSettings {
    VoxelSettings::default().with_chunk_size(width, 64).with_view_distance(32)
}

/// An app whose clock goes by frames.
pub fn peer(settings: VoxelSettings, source: WorldSource, setup: impl FnOnce(&mut App)) -> Game {
    Game::with_plugins(VoxelPlugins.set(VoxelHorizonPlugin::without_renderer()), settings, source, |app| {
        app.add_plugins(VoxelReplicationPlugin::default())
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .replicate_block_component::<Label>()
            .replicate_private_block_component::<Loot>();
        crate::support::record::<EditRefused>(app);
        setup(app);
    })
}

/// Each block entity in `area` that has a label, with its icon's name and its number.
pub fn labels(game: &mut Game, area: BlockBox) -> BTreeMap<BlockPos, (String, u32)> {
    let ecs = game.world_mut();
    let registry = ecs.resource::<BlockRegistry>().clone();
    let mut labelled = ecs.query::<(&BlockEntity, &Label)>();
    let inside = labelled.iter(ecs).filter(|(owner, _)| area.contains(owner.pos()));
    inside.map(|(owner, label)| (owner.pos(), (registry.info(label.icon).state().to_owned(), label.number))).collect()
}

impl Network {
    pub fn new(server: Game) -> Self {
        Self { server, clients: Vec::new(), frame: 0 }
    }

    /// Flat land, with this many clients at home and up to date.
    pub fn flat(clients: usize) -> Self {
        let mut network = Self::new(peer(low(16), flat(GROUND), |_| {}));
        for _ in 0..clients {
            network.join(low(16), HOME);
        }
        network.settle();
        network
    }

    /// Returns the new client's index.
    pub fn join(&mut self, settings: VoxelSettings, at: Vec3) -> usize {
        self.join_with(settings, at, |_| {})
    }

    pub fn join_with(&mut self, settings: VoxelSettings, at: Vec3, setup: impl FnOnce(&mut App)) -> usize {
        let mut game = peer(settings, WorldSource::new(RemoteSource::default()), setup);
        let loader = game.world_mut().spawn((ChunkLoader::headless(), Transform::from_translation(at))).id();
        let access = ClientAccess::default().with_speed(f32::INFINITY);
        self.clients.push(Client { game, loader, connection: None, access, delay: 1, down: default(), up: default() });
        self.connect(self.clients.len() - 1);
        self.clients.len() - 1
    }

    pub fn connect(&mut self, index: usize) {
        let client = &mut self.clients[index];
        client.connection = Some(self.server.world_mut().spawn(RemoteClient::default()).id());
        client.game.insert_resource(RemoteServer::default());
    }

    /// Whatever is under way is lost.
    pub fn disconnect(&mut self, index: usize) {
        let client = &mut self.clients[index];
        self.server.world_mut().despawn(client.connection.take().unwrap());
        client.game.world_mut().remove_resource::<RemoteServer>();
        client.down.under_way.clear();
        client.up.under_way.clear();
    }

    pub fn game(&mut self, index: usize) -> &mut Game {
        &mut self.clients[index].game
    }

    pub fn move_to(&mut self, index: usize, to: Vec3) {
        let client = &mut self.clients[index];
        client.game.teleport(client.loader, to);
    }

    /// The server's end of a client's connection.
    pub fn remote_client(&self, index: usize) -> &RemoteClient {
        self.server.world().get(self.clients[index].connection.unwrap()).unwrap()
    }

    pub fn stats(&self) -> ServerStats {
        *self.server.world().resource::<ServerStats>()
    }

    /// One frame of every app.
    pub fn step(&mut self) {
        self.frame += 1;
        for client in &mut self.clients {
            let Some(connection) = client.connection else { continue };
            let mut connection = self.server.world_mut().entity_mut(connection);
            connection.insert(client.access);
            connection.get_mut::<RemoteClient>().unwrap().receive(&client.up.take(self.frame));
        }
        self.server.update();
        for Client { game, connection, delay, down, up, .. } in &mut self.clients {
            let Some(connection) = *connection else {
                game.update();
                continue;
            };
            let sent = self.server.world_mut().get_mut::<RemoteClient>(connection).unwrap().take_outgoing();
            down.send(sent, self.frame + *delay);
            game.world_mut().resource_mut::<RemoteServer>().receive(&down.take(self.frame));
            game.update();
            up.send(game.world_mut().resource_mut::<RemoteServer>().take_outgoing(), self.frame + *delay);
        }
    }

    pub fn steps(&mut self, count: usize) {
        for _ in 0..count {
            self.step();
            // Leaves the cores to the tasks.
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Steps at least once, and until `done`. No connection may fail meanwhile.
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        self.step();
        while !done(self) {
            assert!(started.elapsed() < HANG_GUARD, "gave up waiting until {what}");
            let remotes = self.clients.iter().filter_map(|client| client.game.world().get_resource::<RemoteServer>());
            remotes.for_each(|remote| assert_eq!(remote.fault(), None));
            self.steps(1);
        }
    }

    /// Waits until one client has caught up with the server, and has nothing left to load or light.
    pub fn settle_client(&mut self, index: usize) {
        self.game(index).world_mut().resource_mut::<RemoteServer>().sync();
        self.until("the client has caught up", |network| {
            network.game(index).world().resource::<RemoteServer>().is_synced() && network.game(index).is_idle()
        });
    }

    /// In the first round each client's edits reach the server, and in the second the other clients.
    pub fn settle(&mut self) {
        for _ in 0..2 {
            (0..self.clients.len()).for_each(|index| self.settle_client(index));
            self.until("the server is idle", |network| network.server.is_idle());
        }
    }

    /// Compares blocks, light, biomes and labels.
    #[track_caller]
    pub fn assert_equal(&mut self, index: usize, area: BlockBox) {
        let client = &mut self.clients[index].game;
        Contents::as_loaded(client, area).assert_same_as(&Contents::as_loaded(&mut self.server, area));
        assert_eq!(labels(client, area), labels(&mut self.server, area));
        client.assert_consistent();
    }
}

/// The whole height of the 3×3 columns around a point.
pub fn around(point: Vec3, height: i32) -> BlockBox {
    let corner = BlockPos::containing(point).column().corner(0);
    BlockBox::new(corner + IVec3::new(-16, 0, -16), corner + IVec3::new(31, height - 1, 31))
}
