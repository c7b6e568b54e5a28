//! Measures a frame in steps of work, so that tests of the budget do not depend on the machine.

use crate::support::Game;
use bevy_strata::schedule::{FrameBudget, FrameClock, StageReport};
use std::{
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

const TICK: Duration = Duration::from_millis(1);

/// Gives each frame time for about `steps` steps, with a clock that advances whenever it is read.
pub fn limit_steps(game: &mut Game, steps: u32) {
    let ticks = AtomicU32::new(0);
    game.insert_resource(FrameClock::with_time_source(move || TICK * ticks.fetch_add(1, Ordering::Relaxed)));
    game.world_mut().resource_mut::<FrameBudget>().time = TICK * steps;
}

/// What the stages did in each of some frames.
pub struct Work(Vec<Vec<StageReport>>);

impl Work {
    /// Settles with [`limit_steps`], and checks that no frame takes more than twice that. `watch` follows each frame.
    pub fn to_settle(game: &mut Game, steps: u32, mut watch: impl FnMut(&mut Game)) -> Self {
        limit_steps(game, steps);
        let last_frame = |game: &Game| game.world().resource::<FrameClock>().last_frame();
        let mut frames = Vec::new();
        game.until("every world is idle", |game| {
            frames.push(last_frame(game));
            watch(game);
            game.is_idle()
        });
        // A frame is reported once the next has begun.
        game.update();
        frames.push(last_frame(game));
        for frame in &frames {
            // Each stage gets its first step whatever the budget.
            let further_steps: u32 = frame.iter().map(|report| report.steps.saturating_sub(1)).sum();
            assert!(further_steps <= 2 * steps, "a frame with time for {steps} steps did {frame:#?}");
        }
        Self(frames)
    }

    pub fn total(&self, stage: &str) -> u32 {
        self.steps_of(stage).sum()
    }

    pub fn most_in_a_frame(&self, stage: &str) -> u32 {
        self.steps_of(stage).max().unwrap_or(0)
    }

    fn steps_of(&self, stage: &str) -> impl Iterator<Item = u32> {
        self.0.iter().flatten().filter(move |report| report.stage.name() == stage).map(|report| report.steps)
    }
}
