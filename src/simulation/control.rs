//! A world's clock of ticks.

use super::{agenda::Agenda, runner::Progress, ticks::Requests};
use bevy::prelude::*;

/// A simulation that is further behind than this gives the rest up, and so runs slow.
const LONGEST_DEBT_SECONDS: f64 = 0.5;

/// Makes the world that has it tick.
///
/// Time is Bevy's virtual time, so pausing that pauses the ticks too.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(Agenda, Progress, Requests)]
#[non_exhaustive]
pub struct Simulation {
    /// Ticks in a second. Default: 20.
    pub rate: f64,
    /// How far from each loader blocks tick, up to [`Self::MAX_DISTANCE`]. It ends short of what the loader loads,
    /// because a column ticks only while the eight around it are there. Default: 96.
    pub distance: u32,
    /// How many random ticks a block gets in 4,096 ticks, on average. Default: 3.
    pub random_tick_speed: u32,
    is_paused: bool,
    pub(super) now: u64,
    /// Ticks that time has brought, and that have not ended.
    owed: f64,
    /// The same for [`Self::step`].
    steps: u64,
}

impl Default for Simulation {
    fn default() -> Self {
        Self { rate: 20.0, distance: 96, random_tick_speed: 3, is_paused: false, now: 0, owed: 0.0, steps: 0 }
    }
}

impl Simulation {
    /// The most that a simulation distance counts for, in blocks.
    pub const MAX_DISTANCE: u32 = 512;

    /// One that ticks only when it is told to [`step`](Self::step).
    pub fn paused() -> Self {
        Self { is_paused: true, ..default() }
    }

    /// Sets `rate`.
    pub fn with_rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Sets `distance`.
    pub fn with_distance(self, distance: u32) -> Self {
        Self { distance, ..self }
    }

    /// Sets `random_tick_speed`.
    pub fn with_random_tick_speed(self, random_tick_speed: u32) -> Self {
        Self { random_tick_speed, ..self }
    }

    /// How many ticks the world has had. It is saved with the world, and goes on if this component is replaced.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Lets no more time pass. A tick that has begun still ends, and edits still wake blocks for later.
    pub fn pause(&mut self) {
        self.is_paused = true;
        self.owed = 0.0;
    }

    /// Lets time pass again.
    pub fn resume(&mut self) {
        self.is_paused = false;
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Runs this many more ticks as fast as the frame budget allows, paused or not.
    pub fn step(&mut self, ticks: u64) {
        self.steps = self.steps.saturating_add(ticks);
    }

    /// Whether any tick that [`Self::step`] asked for has yet to end.
    pub fn is_stepping(&self) -> bool {
        self.steps > 0
    }

    pub(super) fn is_tick_due(&self) -> bool {
        self.steps > 0 || self.owed >= 1.0
    }

    /// Steps count first, because a simulation that cannot keep up is always owed a tick.
    pub(super) fn end_tick(&mut self) {
        if self.steps > 0 {
            self.steps -= 1;
        } else {
            self.owed = (self.owed - 1.0).max(0.0);
        }
    }
}

pub(super) fn pass_time(mut simulations: Query<&mut Simulation>, time: Option<Res<Time>>) {
    let seconds = time.map_or(0.0, |time| time.delta_secs_f64());
    for mut simulation in simulations.iter_mut().filter(|simulation| !simulation.is_paused) {
        // This also makes NaN zero.
        let rate = simulation.rate.max(0.0).min(f32::MAX.into());
        simulation.owed = (simulation.owed + seconds * rate).min(1.0 + LONGEST_DEBT_SECONDS * rate);
    }
}
