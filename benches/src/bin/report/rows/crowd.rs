//! One player crosses a chunk border on a server, among many who stand still and alone.

use super::stalls::far_apart;
use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{Pace, percentile, timed},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, schedule::FrameBudget};

const PLAYERS: usize = 100;
const PLAYER_DISTANCE: u32 = 96;
const CHUNK_WIDTH: f32 = 16.0;
const STEPS: usize = 21;

struct Server {
    game: Game,
    walker: Entity,
    chunks_at_start: usize,
    /// For each step, the plugin's milliseconds on the main thread until the world is idle again.
    plugin_millis: Vec<f64>,
    /// The same frames with Bevy's own systems, some of which visit every entity.
    frame_millis: Vec<f64>,
}

impl Server {
    fn with_players(players: usize) -> Result<Self> {
        let mut game = Game::new(VoxelSettings::default().with_view_distance(PLAYER_DISTANCE), WorldSource::default());
        let ecs = game.app.world_mut();
        let player = |index: usize| (ChunkLoader::headless(), Transform::from_translation(far_apart(index)));
        let walker = ecs.spawn(player(0)).id();
        for index in 1..players {
            ecs.spawn(player(index));
        }
        game.settle(Pace::Brisk)?;
        game.app.insert_resource(FrameBudget::default());
        let chunks_at_start = game.stats()?.chunks;
        Ok(Self { game, walker, chunks_at_start, plugin_millis: Vec::new(), frame_millis: Vec::new() })
    }

    /// It adds up every frame, because the budget would hide a slow step by spreading it out.
    fn step(&mut self) -> Result {
        self.game.move_east(self.walker, CHUNK_WIDTH)?;
        let (mut in_plugin, mut in_frames) = (0.0, 0.0);
        Pace::Display.until(|| {
            let (frame, plugin) = timed(|| self.game.frame());
            in_plugin += plugin;
            in_frames += frame;
            self.game.status(|status| status.is_idle())
        })?;
        self.plugin_millis.push(in_plugin * 1e3);
        self.frame_millis.push(in_frames * 1e3);
        self.game.ensure_loaded_ahead(self.walker, PLAYER_DISTANCE)
    }

    fn chunks_gained(&mut self) -> Result<i64> {
        Ok(self.game.stats()?.chunks as i64 - self.chunks_at_start as i64)
    }
}

pub fn one_step() -> Result<Vec<Row>> {
    let mut servers = [Server::with_players(PLAYERS)?, Server::with_players(1)?];
    for _ in 0..STEPS {
        servers.iter_mut().try_for_each(Server::step)?;
    }
    let (in_crowd, alone) = (servers[0].chunks_gained()?, servers[1].chunks_gained()?);
    ensure(in_crowd == alone, || format!("the walk added {in_crowd} chunks in the crowd, and {alone} alone"))?;

    let millis = servers.each_mut().map(|server| percentile(&mut server.plugin_millis, 0.5));
    let [in_crowd, alone] = servers.each_mut().map(|server| percentile(&mut server.frame_millis, 0.5));
    let note = format!(
        "the plugin's time until idle, as the median of {STEPS} steps over the same land; \
         the whole frames take {in_crowd:.2} ms against {alone:.2} ms"
    );
    Ok(vec![Row::ratio("step_among_100_loaders_vs_alone", millis, "ms").at_most(2.0).noting(note)])
}
