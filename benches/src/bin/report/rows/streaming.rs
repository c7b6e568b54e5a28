//! How the cost of a running world grows with its size, its speed and its threads.

use crate::{
    game::Game,
    hills::{self, Hills},
    memory::growth,
    row::{Row, ensure},
    timing::{FRAME_RATE, Pace, percentile, race},
    trial::{Figures, Trial, figures},
};
use bevy::{prelude::*, tasks::AsyncComputeTaskPool};
use bevy_strata::{prelude::*, schedule::FrameBudget};

const IDLE_FRAMES: u32 = 200;
const FLIGHT_FRAMES: usize = 900;
const BLOCKS_PER_SECOND: f32 = 100.0;

pub fn idle_frame() -> Result<Vec<Row>> {
    let mut games = [Game::settled(512)?, Game::settled(128)?];
    // A mean, so that work done only every few frames counts too.
    let micros = race::<2>(15, |side| {
        Ok((0..IDLE_FRAMES).map(|_| games[side].frame()).sum::<f64>() * 1e6 / f64::from(IDLE_FRAMES))
    })?;
    let note = format!("{} chunks against {}", games[0].stats()?.chunks, games[1].stats()?.chunks);
    Ok(vec![Row::ratio("idle_frame_16x_area", micros, "µs per frame").at_most(1.5).noting(note)])
}

pub fn flight() -> Result<Vec<Row>> {
    let (mut game, budget) = (Game::settled(VoxelSettings::default().view_distance)?, FrameBudget::default());
    let (budget_millis, mut millis) = (budget.time.as_secs_f64() * 1e3, Vec::new());
    game.app.insert_resource(budget);
    let mut loader = game.app.world_mut().query_filtered::<&mut Transform, With<ChunkLoader>>();
    Pace::Display.until(|| {
        loader.single_mut(game.app.world_mut())?.translation.x += BLOCKS_PER_SECOND / FRAME_RATE;
        millis.push(game.frame() * 1e3);
        Ok(millis.len() == FLIGHT_FRAMES)
    })?;
    // A world that falls behind would meet any budget.
    let meshed = game.status(|status| status.progress().fraction())? * 100.0;
    let [median, p99, worst] = [0.5, 0.99, 1.0].map(|share| percentile(&mut millis, share));
    let workers = AsyncComputeTaskPool::get().thread_num();
    Ok(vec![Row::ratio("stream_p99_vs_budget", [p99, budget_millis], "ms").at_most(1.25).noting(format!(
        "{FLIGHT_FRAMES} frames at {FRAME_RATE} Hz, workers: {workers}; median {median:.2} ms, worst {worst:.2} ms; \
         {meshed:.0}% of the view meshed at the end"
    ))])
}

/// On the hills, because the built-in terrain is lower and cheaper near the origin.
pub fn larger_area() -> Result<Vec<Row>> {
    // With the ring around each view, the first loads about ten times the chunks of the second.
    let (distances, mut chunks) = ([560, 160], [0; 2]);
    let micros = race::<2>(3, |side| {
        // Both sides take as long, or the shorter would more often fit into one of the machine's fast spells.
        let (loads, mut time) = ([1, 10][side], 0.0);
        for _ in 0..loads {
            let mut game = Game::new(hills::settings(16, distances[side]), WorldSource::new(Hills));
            time += game.load_view(Pace::Brisk)?;
            chunks[side] = game.stats()?.chunks;
        }
        Ok(time * 1e6 / (loads * chunks[side]) as f64)
    })?;
    let note = format!("{} chunks against {}", chunks[0], chunks[1]);
    Ok(vec![Row::ratio("load_10x_area_per_chunk", micros, "µs per chunk").at_most(1.2).noting(note)])
}

pub fn two_threads() -> Result<Vec<Row>> {
    let mut quads = [0.0; 2];
    let times = race::<2>(3, |side| {
        let figures = Trial::BuiltIn.run_apart([2, 1][side], false)?;
        quads[side] = figures["quads"];
        Ok(figures["seconds"])
    })?;
    ensure(quads[0] == quads[1], || format!("{} quads against {}", quads[0], quads[1]))?;
    let note = "the built-in terrain at view distance 384; 0.5 would be perfect";
    Ok(vec![Row::ratio("load_two_threads_vs_one", times, "s").noting(note)])
}

pub fn load_built_in(count_memory: bool) -> Result<Figures> {
    let mut game = Game::new(VoxelSettings::default().with_view_distance(384), WorldSource::default());
    let (bytes, time) = growth(count_memory, || game.load_view(Pace::Display));
    Ok(figures([("seconds", time?), ("bytes", bytes), ("quads", game.stats()?.quads as f64)]))
}
