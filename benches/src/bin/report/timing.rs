//! Clocks, in seconds.

use bevy::prelude::Result;
use std::{
    hint::black_box,
    thread::sleep,
    time::{Duration, Instant},
};

pub const FRAME_RATE: f32 = 60.0;
const HANG_GUARD: Duration = Duration::from_secs(120);

/// How long `work` takes. Its result is dropped after the clock stops.
pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    timed(work).0
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

/// How long one pass of `work` over `inputs` takes.
///
/// Repeating one input would let the processor learn its branches, which more than halves some times.
pub fn sweep<Input, Output>(inputs: &[Input], mut work: impl FnMut(&Input) -> Output) -> f64 {
    seconds(|| inputs.iter().for_each(|input| drop(black_box(work(input)))))
}

/// The lowest of several measurements.
pub fn best_of(rounds: usize, mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..rounds).try_fold(f64::INFINITY, |best, _| Ok(best.min(measure()?)))
}

/// The lowest measurement of each side. The sides alternate, and take turns to go first.
pub fn race<const SIDES: usize>(rounds: usize, mut measure: impl FnMut(usize) -> Result<f64>) -> Result<[f64; SIDES]> {
    let mut best = [f64::INFINITY; SIDES];
    for side in (0..rounds).flat_map(|round| (0..SIDES).map(move |turn| (round + turn) % SIDES)) {
        best[side] = best[side].min(measure(side)?);
    }
    Ok(best)
}

/// Each side's time for one of `count` inputs, in microseconds.
pub fn micros_each<const SIDES: usize>(times: [f64; SIDES], count: usize) -> [f64; SIDES] {
    times.map(|time| time * 1e6 / count as f64)
}

/// The smallest value that `share` of all values do not exceed.
pub fn percentile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share).ceil() as usize).max(1) - 1]
}

/// How long a frame lasts at least.
#[derive(Clone, Copy)]
pub enum Pace {
    /// As a game at [`FRAME_RATE`].
    Display,
    /// A millisecond: fine enough for short waits, without spinning on a core that a worker needs.
    Brisk,
}

impl Pace {
    /// Runs frames until one returns true. Returns the seconds until the end of its work.
    pub fn until(self, mut frame: impl FnMut() -> Result<bool>) -> Result<f64> {
        let period = match self {
            Self::Display => Duration::from_secs_f32(FRAME_RATE.recip()),
            Self::Brisk => Duration::from_millis(1),
        };
        let start = Instant::now();
        while start.elapsed() < HANG_GUARD {
            let frame_start = Instant::now();
            if frame()? {
                return Ok(start.elapsed().as_secs_f64());
            }
            sleep(period.saturating_sub(frame_start.elapsed()));
        }
        Err(format!("still not finished after {HANG_GUARD:?}").into())
    }
}
