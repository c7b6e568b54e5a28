//! The whole headless frame, in fast flight with a long view and a horizon.

use crate::{
    game::Game,
    row::{Row, ensure},
    timing::{FRAME_RATE, Pace, percentile, seconds},
};
use bevy::{prelude::*, tasks::AsyncComputeTaskPool};
use bevy_strata::{
    prelude::*,
    schedule::{FrameBudget, FrameClock},
};
use std::collections::BTreeMap;

const VIEW_DISTANCE: u32 = 1024;
const HORIZON_DISTANCE: u32 = 4096;
const BLOCKS_PER_SECOND: f32 = 100.0;
const FRAMES: usize = 900;

/// Counting the meshed chunks visits them all, which would empty the caches of every frame.
const FRAMES_PER_COUNT: usize = 30;
/// Each border that is crossed adds 1% of the view, so this allows for half a second of flight.
const LEAST_MESHED_SHARE: f64 = 0.97;
/// The horizon has no share to count, so it must be complete this soon after the flight.
const MOST_SECONDS_TO_SETTLE: f64 = 2.0;

pub fn long_view() -> Result<Vec<Row>> {
    let settings = VoxelSettings::default().with_view_distance(VIEW_DISTANCE).with_horizon_distance(HORIZON_DISTANCE);
    let mut game = Game::new(settings, WorldSource::default());
    let camera = game.app.world_mut().spawn(ChunkLoader::default()).id();
    game.settle(Pace::Brisk)?;
    game.app.insert_resource(FrameBudget::default());

    let (mut millis, mut least_meshed) = (Vec::new(), 1.0_f64);
    let mut by_stage = BTreeMap::<&str, f64>::new();
    Pace::Display.until(|| {
        game.move_east(camera, BLOCKS_PER_SECOND / FRAME_RATE)?;
        millis.push(seconds(|| game.app.update()) * 1e3);
        for report in game.app.world().resource::<FrameClock>().last_frame() {
            *by_stage.entry(report.stage.name()).or_default() += report.spent.as_secs_f64() * 1e3 / FRAMES as f64;
        }
        if millis.len().is_multiple_of(FRAMES_PER_COUNT) {
            let progress = game.status(|status| status.progress())?;
            least_meshed = least_meshed.min(progress.done as f64 / progress.wanted as f64);
        }
        Ok(millis.len() == FRAMES)
    })?;
    let settling = game.settle(Pace::Display)?;
    game.ensure_loaded_ahead(camera, VIEW_DISTANCE)?;

    let [median, p99, worst] = [0.5, 0.99, 1.0].map(|share| percentile(&mut millis, share));
    let stages = by_stage.iter().filter(|(_, mean)| **mean >= 0.01).map(|(name, mean)| format!("{name} {mean:.2}"));
    let note = format!(
        "{FRAMES} frames at {FRAME_RATE} Hz, workers: {}; median {median:.2} ms, p99 {p99:.2} ms, worst {worst:.2} ms; \
         at least {:.1}% of the view was meshed, and all was complete {settling:.2} s after the flight\n    \
         mean ms by stage: {}",
        AsyncComputeTaskPool::get().thread_num(),
        least_meshed * 100.0,
        stages.collect::<Vec<_>>().join(", ")
    );
    // A world that falls behind would meet any budget.
    let has_kept_up = least_meshed >= LEAST_MESHED_SHARE && settling <= MOST_SECONDS_TO_SETTLE;
    ensure(has_kept_up, || format!("the view fell behind: {note}"))?;
    let budget = FrameBudget::default().time.as_secs_f64() * 1e3;
    Ok(vec![Row::ratio("flight_1024_p99_vs_budget", [p99, budget], "ms").at_most(1.25).noting(note)])
}
