//! Times each frame from an action until the world is idle again.

use crate::{
    game::Game,
    row::Row,
    timing::{Pace, percentile, seconds},
};
use bevy::prelude::*;
use bevy_strata::{prelude::*, schedule::FrameBudget};
use cpu_time::ThreadTime;

/// The most budgets that the worst frame may take.
const BAR: f64 = 2.0;
const IDLE_FRAMES: usize = 30;

/// The milliseconds of each update, by two clocks.
#[derive(Default)]
struct Updates {
    elapsed: Vec<f64>,
    /// Leaves out the time in which the main thread waited, or a worker had its core.
    on_cpu: Vec<f64>,
}

impl Updates {
    fn run_one(&mut self, game: &mut Game) {
        let cpu_clock = ThreadTime::now();
        let elapsed = seconds(|| game.app.update());
        self.on_cpu.push(cpu_clock.elapsed().as_secs_f64() * 1e3);
        self.elapsed.push(elapsed * 1e3);
    }

    fn count(&self) -> usize {
        self.elapsed.len()
    }
}

/// Milliseconds beyond those of an idle update.
struct Excess {
    worst: f64,
    p99: f64,
}

impl Excess {
    fn new(busy: &mut [f64], idle: &mut [f64]) -> Self {
        let baseline = percentile(idle, 0.5);
        let [worst, p99] = [1.0, 0.99].map(|share| (percentile(busy, share) - baseline).max(0.0));
        Self { worst, p99 }
    }
}

/// What an action cost the frames that followed it.
pub struct Stall {
    elapsed: Excess,
    on_cpu: Excess,
    frames_until_idle: usize,
}

impl Stall {
    /// Runs `act` once in a settled game.
    pub fn after(game: &mut Game, act: impl FnMut(&mut Game) -> Result) -> Result<Self> {
        Self::during(game, 1, act)
    }

    /// Runs `act` before each of the first `frames` updates of a settled game, outside the clocks.
    pub fn during(game: &mut Game, frames: usize, mut act: impl FnMut(&mut Game) -> Result) -> Result<Self> {
        game.app.insert_resource(FrameBudget::default());
        let (mut idle, mut busy) = (Updates::default(), Updates::default());
        // At the same pace as the busy frames, since an update after a sleep finds the caches cold.
        Pace::Display.until(|| {
            idle.run_one(game);
            Ok(idle.count() == IDLE_FRAMES)
        })?;
        Pace::Display.until(|| {
            if busy.count() < frames {
                act(game)?;
            }
            busy.run_one(game);
            Ok(busy.count() >= frames && is_at_rest(game)?)
        })?;
        Ok(Self {
            elapsed: Excess::new(&mut busy.elapsed, &mut idle.elapsed),
            on_cpu: Excess::new(&mut busy.on_cpu, &mut idle.on_cpu),
            frames_until_idle: busy.count() + 1 - frames,
        })
    }

    pub fn row(&self, key: &str, action: &str) -> Row {
        let Self { elapsed, on_cpu, frames_until_idle } = self;
        let budget = FrameBudget::default().time.as_secs_f64() * 1e3;
        Row::ratio(key, [elapsed.worst, budget], "ms").at_most(BAR).noting(format!(
            "{action}; frames from the last action until idle: {frames_until_idle}\n    \
             elapsed: worst {:.2} ms, p99 {:.2} ms; on the CPU: worst {:.2} ms ({:.2} budgets), p99 {:.2} ms",
            elapsed.worst,
            elapsed.p99,
            on_cpu.worst,
            on_cpu.worst / budget,
            on_cpu.p99
        ))
    }
}

/// Whether the world is settled, and no save is under way.
pub fn is_at_rest(game: &mut Game) -> Result<bool> {
    let ecs = game.app.world_mut();
    let is_saving = ecs.query::<&WorldStore>().single(ecs)?.is_saving();
    Ok(!is_saving && game.is_settled()?)
}
