//! What a server sends, how well it fills a link, and what a hundred players cost it.

use crate::{
    game::Game,
    memory::growth,
    row::{Row, ensure},
    timing::{FRAME_RATE, Pace, percentile, timed},
};
use bevy::{platform::collections::HashSet, prelude::*};
use bevy_strata::{
    coords::ColumnPos,
    generation::RemoteSource,
    prelude::*,
    replication::{ClientAccess, RemoteClient, RemoteServer, ServerStats, VoxelReplicationPlugin, bot::Bot},
    schedule::FrameBudget,
};
use std::{collections::VecDeque, time::Instant};

const VIEW: u32 = 256;
/// Covers that view and the ring around it.
const VIEW_WITH_RING: u32 = 320;
const EYE: BlockPos = BlockPos::new(0, 100, 0);

const LINK_BYTES_PER_SECOND: f64 = 10e6 / 8.0;
const ONE_WAY_SECONDS: f64 = 0.05;
const PACKET_BYTES: usize = 1150;

const PLAYERS: i32 = 100;
const PLAYER_VIEW: u32 = 96;
/// Each player's view overlaps those of its neighbours.
const PLAYER_SPACING: i32 = 128;
const WALKING_SPEED: f32 = 4.3;
const FRAMES_PER_EDIT: usize = 30;
const FRAMES: usize = 1200;

struct Server {
    game: Game,
    /// Each with its connection and its position.
    bots: Vec<(Bot, Entity, BlockPos)>,
}

fn networked(source: WorldSource) -> Game {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, VoxelReplicationPlugin::default()));
    Game::in_app(app, VoxelSettings::default().with_view_distance(VIEW), source)
}

impl Server {
    /// Returns once each bot has its view.
    fn with_bots(positions: impl IntoIterator<Item = BlockPos>, view_distance: u32) -> Result<Self> {
        let mut game = networked(WorldSource::default());
        let join = |pos: BlockPos| {
            let access = ClientAccess::default().with_spawn_point(pos.center().as_dvec3());
            (Bot::new(view_distance), game.app.world_mut().spawn((RemoteClient::default(), access)).id(), pos)
        };
        let bots = positions.into_iter().map(join).collect();
        let mut server = Self { game, bots };
        Pace::Brisk.until(|| {
            server.frame()?;
            Ok(server.bots.iter().all(|(bot, ..)| bot.has_its_view()) && server.game.is_settled()?)
        })?;
        Ok(server)
    }

    /// Returns the seconds of the server's own frame.
    fn frame(&mut self) -> Result<f64> {
        let (seconds, ()) = timed(|| self.game.app.update());
        for (bot, entity, pos) in &mut self.bots {
            let mut client = self.game.app.world_mut().get_mut::<RemoteClient>(*entity).ok_or("a client is gone")?;
            ensure(client.fault().is_none(), || format!("a client has failed: {:?}", client.fault()))?;
            let reply = bot.exchange(&client.take_outgoing(), *pos);
            client.receive(&reply);
        }
        Ok(seconds)
    }

    fn client(&mut self, entity: Entity) -> Result<Mut<'_, RemoteClient>> {
        Ok(self.game.app.world_mut().get_mut::<RemoteClient>(entity).ok_or("a client is gone")?)
    }

    fn stats(&self) -> ServerStats {
        *self.game.app.world().resource::<ServerStats>()
    }
}

pub fn sizes() -> Result<Vec<Row>> {
    const CLIENTS: usize = 8;
    let mut server = Server::with_bots([EYE; CLIENTS], VIEW)?;
    let columns: Vec<ColumnPos> = server.bots[0].0.columns().collect();
    let stats = server.stats();
    ensure(stats.columns_sent == (CLIENTS * columns.len()) as u64, || format!("{stats:?} for {}", columns.len()))?;
    let length_of = |&column: &ColumnPos| server.game.voxels(|voxels| Ok(voxels.column_bytes(column)?.len()));
    let released_bytes = columns.iter().map(length_of).sum::<Result<usize>>()?;

    let (watcher, planks) = (server.bots[0].1, server.game.registry().get("planks")?);
    let mut edit_bytes = Vec::new();
    for column in &columns {
        let before = server.client(watcher)?.bytes_sent();
        server.game.voxels(|mut voxels| voxels.set(column.corner(127), planks))?;
        server.frame()?;
        edit_bytes.push((server.client(watcher)?.bytes_sent() - before) as f64);
    }
    ensure(!edit_bytes.contains(&0.0), || "an edit was not sent".to_owned())?;
    Ok(vec![
        Row::figure("net_column_bytes", stats.column_bytes as f64 / stats.columns_sent as f64, "B")
            .beside(released_bytes as f64 / columns.len() as f64)
            .at_most(3500.0)
            .noting(format!("the mean of {} built-in columns, against `column_bytes`", columns.len())),
        Row::figure("net_edit_bytes", percentile(&mut edit_bytes[1..], 1.0), "B").at_most(16.0).noting(format!(
            "the largest of one in each column; the first, with the block's name, takes {}",
            edit_bytes[0]
        )),
        Row::figure("net_encodings_per_column", stats.columns_encoded as f64 / columns.len() as f64, "")
            .at_most(1.0)
            .noting(format!("with {CLIENTS} clients")),
    ])
}

/// One direction of a simulated link, with a queue of any length in front of it.
#[derive(Default)]
struct Link {
    /// Each with the time of its arrival.
    packets: VecDeque<(f64, Vec<u8>)>,
    free_at: f64,
    busy_seconds: f64,
}

impl Link {
    fn send(&mut self, bytes: &[u8], now: f64) {
        for packet in bytes.chunks(PACKET_BYTES) {
            let seconds = packet.len() as f64 / LINK_BYTES_PER_SECOND;
            self.free_at = self.free_at.max(now) + seconds;
            self.busy_seconds += seconds;
            self.packets.push_back((self.free_at + ONE_WAY_SECONDS, packet.to_vec()));
        }
    }

    fn arrived(&mut self, now: f64) -> Vec<u8> {
        let count = self.packets.partition_point(|&(arrival, _)| arrival <= now);
        self.packets.drain(..count).flat_map(|(_, packet)| packet).collect()
    }
}

/// Another player has the land already, so that the link is measured and not the generator.
pub fn first_view() -> Result<Vec<Row>> {
    let mut server = Server::with_bots([EYE], VIEW_WITH_RING)?;
    let mut client = networked(WorldSource::new(RemoteSource::default()));
    for game in [&mut server.game, &mut client] {
        game.app.insert_resource(FrameBudget::default());
    }
    client.app.insert_resource(RemoteServer::default());
    client.app.world_mut().spawn((ChunkLoader::headless(), Transform::from_translation(EYE.center())));
    let entity = server.game.app.world_mut().spawn(RemoteClient::default()).id();

    let (mut down, mut up, start) = (Link::default(), Link::default(), Instant::now());
    let (sent_before, mut first_column_at) = (server.stats().columns_sent, None);
    let seconds = Pace::Display.until(|| {
        let now = start.elapsed().as_secs_f64();
        server.client(entity)?.receive(&up.arrived(now));
        server.frame()?;
        down.send(&server.client(entity)?.take_outgoing(), now);
        if server.stats().columns_sent > sent_before {
            first_column_at.get_or_insert(now);
        }
        client.app.world_mut().resource_mut::<RemoteServer>().receive(&down.arrived(now));
        client.app.update();
        up.send(&client.app.world_mut().resource_mut::<RemoteServer>().take_outgoing(), now);
        client.is_settled()
    })?;
    let sending = down.free_at - first_column_at.ok_or("no column was sent")?;
    let columns = server.stats().columns_sent - sent_before;
    let note = format!(
        "of a link of 10 Mbit/s with a round trip of 100 ms, from the first of {columns} columns to the last, which \
         takes {sending:.2} s; the view is lit {seconds:.2} s after connecting"
    );
    Ok(vec![Row::figure("net_first_view_idle_share", 1.0 - down.busy_seconds / sending, "").at_most(0.2).noting(note)])
}

fn home_of(player: i32) -> BlockPos {
    EYE + IVec3::new(player % 10, 0, player / 10) * PLAYER_SPACING + IVec3::X * (player % 16)
}

/// The bytes for each chunk of a server that has the same players as plain loaders.
fn memory_without_clients() -> Result<f64> {
    let (bytes, game) = growth(true, || -> Result<Game> {
        let mut game = Game::new(VoxelSettings::default().with_view_distance(PLAYER_VIEW), WorldSource::default());
        let loader = |player| (ChunkLoader::headless(), Transform::from_translation(home_of(player).center()));
        game.app.world_mut().spawn_batch((0..PLAYERS).map(loader));
        game.settle(Pace::Brisk)?;
        Ok(game)
    });
    Ok(bytes / game?.stats()?.chunks as f64)
}

pub fn crowd() -> Result<Vec<Row>> {
    let plain_bytes = memory_without_clients()?;
    let (bytes, server) = growth(true, || Server::with_bots((0..PLAYERS).map(home_of), PLAYER_VIEW));
    let mut server = server?;
    let chunks = server.game.stats()?.chunks;
    server.game.app.insert_resource(FrameBudget::default());
    server.game.run_systems_on_main_thread();

    let mut frames = Vec::new();
    Pace::Display.until(|| {
        let walked = IVec3::X * (frames.len() as f32 / FRAME_RATE * WALKING_SPEED) as i32;
        for (player, (bot, _, pos)) in server.bots.iter_mut().enumerate() {
            *pos = home_of(player as i32) + walked;
            if (frames.len() + player).is_multiple_of(FRAMES_PER_EDIT) {
                bot.place(*pos + IVec3::new(0, -2, 2), "planks");
            }
        }
        frames.push(server.frame()? * 1e3);
        Ok(frames.len() == FRAMES)
    })?;
    let (accepted, refused) =
        server.bots.iter().fold((0, 0), |(yes, no), (bot, ..)| (yes + bot.accepted, no + bot.refused));
    let asked = PLAYERS as usize * FRAMES / FRAMES_PER_EDIT;
    ensure(refused == 0 && accepted > asked * 9 / 10, || {
        format!("of {asked} edits {accepted} made, {refused} refused")
    })?;
    let caught_up = Pace::Display.until(|| {
        server.frame()?;
        Ok(server.bots.iter().all(|(bot, ..)| bot.has_its_view()))
    })?;
    ensure(caught_up < 1.0, || format!("the land was {caught_up:.1} s behind the players"))?;

    let held: HashSet<_> = server.bots.iter().flat_map(|(bot, ..)| bot.columns()).collect();
    let budget = FrameBudget::default().time.as_secs_f64() * 1e3;
    Ok(vec![
        Row::ratio("net_100_clients_p99_vs_budget", [percentile(&mut frames, 0.99), budget], "ms")
            .at_most(2.0)
            .noting(format!("whole frames, while they walk, hold {} columns and make {accepted} edits", held.len())),
        Row::ratio("net_100_clients_memory_vs_loaders", [bytes / chunks as f64, plain_bytes], "B")
            .at_most(1.5)
            .noting(format!("for each of {chunks} chunks, against 100 plain loaders")),
    ])
}
