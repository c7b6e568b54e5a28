//! How the cost of loading grows with the area, and how it is spread over threads.

use crate::{
    game::Game,
    hills::{self, Hills},
    memory::growth,
    row::{Row, ensure},
    timing::{Pace, race},
    trial::{Figures, Trial, figures},
};
use bevy::prelude::*;
use bevy_strata::prelude::*;
use cpu_time::{ProcessTime, ThreadTime};

/// What the main thread does cannot be sped up by more cores.
pub fn main_thread_share() -> Result<Vec<Row>> {
    const LOADS: usize = 3;
    const VIEW_DISTANCE: u32 = 512;

    let (mut on_main, mut on_all, mut chunks) = (0.0, 0.0, 0);
    for _ in 0..LOADS {
        let settings = VoxelSettings::default().with_chunk_size(16, 128).with_view_distance(VIEW_DISTANCE);
        let mut game = Game::new(settings, WorldSource::default());
        game.run_systems_on_main_thread();
        // An app builds its schedules in its first frame, which is no part of loading.
        game.app.update();
        let (thread_clock, process_clock) = (ThreadTime::now(), ProcessTime::now());
        game.load_view(Pace::Display)?;
        on_main += thread_clock.elapsed().as_secs_f64();
        on_all += process_clock.elapsed().as_secs_f64();
        chunks += game.stats()?.chunks;
    }
    let micros = [on_main, on_all].map(|time| time * 1e6 / chunks as f64);
    let note = format!("whole frames, until all {} chunks of view {VIEW_DISTANCE} are there", chunks / LOADS);
    Ok(vec![Row::ratio("main_thread_share", micros, "µs of CPU per chunk").at_most(0.05).noting(note)])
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
