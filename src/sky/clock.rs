//! The clock of day and night.

use super::SkySystems;
use crate::replication::ReplicationSystems;
use bevy::prelude::*;
use core::{fmt, time::Duration};
use serde::{Deserialize, Serialize};

const MINUTE_SECONDS: u64 = 60;
const HOUR_SECONDS: u64 = 60 * MINUTE_SECONDS;
const DAY_SECONDS: u64 = 24 * HOUR_SECONDS;
const DAY: Duration = Duration::from_secs(DAY_SECONDS);
const SUNRISE: f32 = 6.0;
const SUNSET: f32 = 18.0;

/// Advances the [`TimeOfDay`] with Bevy's virtual time. It needs no renderer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct TimeOfDayPlugin;

impl Plugin for TimeOfDayPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<TimeOfDay>()
            .register_type::<TimeOfDay>()
            .add_systems(PreUpdate, advance.in_set(SkySystems::Clock).before(ReplicationSystems::Receive));
    }
}

/// The day and the hour, and how fast they pass. The sun rises at 6 and sets at 18.
///
/// By default it starts at noon on day 0, and a day lasts 20 minutes. It works with any serde format, and comes back
/// exactly as it was.
///
/// ```
/// # use {bevy_strata::sky::TimeOfDay, std::time::Duration};
/// let mut time = TimeOfDay::at(18.0).with_day_length(Duration::from_secs(240));
/// time.tick(Duration::from_secs(75));
/// assert_eq!((time.day(), time.to_string().as_str()), (1, "01:30"));
/// ```
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct TimeOfDay {
    /// On the game's own clock, since day 0 began. Whole numbers neither drift nor have a NaN for a peer to send.
    elapsed: Duration,
    day_length: Duration,
    paused: bool,
}

impl Default for TimeOfDay {
    fn default() -> Self {
        Self { elapsed: DAY / 2, day_length: Duration::from_secs(20 * MINUTE_SECONDS), paused: false }
    }
}

impl TimeOfDay {
    /// A running clock that shows `hour` on day 0.
    pub fn at(hour: f32) -> Self {
        let mut time = Self::default();
        time.set_hour(hour);
        time
    }

    /// The same, with days that last this long.
    pub fn with_day_length(self, day_length: Duration) -> Self {
        Self { day_length, ..self }
    }

    /// The same, standing still.
    pub fn paused(self) -> Self {
        Self { paused: true, ..self }
    }

    /// Hours since midnight: at least 0, and less than 24.
    pub fn hour(&self) -> f32 {
        let hour = self.since_midnight().as_secs_f64() / HOUR_SECONDS as f64;
        // The last moments of a day would round up.
        (hour as f32).min(24_f32.next_down())
    }

    /// Sets the hour, and keeps the day. Hours wrap, so -1 is 23. One that is not finite logs an error and is ignored.
    pub fn set_hour(&mut self, hour: f32) {
        let seconds = f64::from(hour).rem_euclid(24.0) * HOUR_SECONDS as f64;
        match Duration::try_from_secs_f64(seconds) {
            // The remainder of a tiny negative hour rounds up to a whole day.
            Ok(since_midnight) => self.set(self.day(), since_midnight.min(DAY - Duration::from_nanos(1))),
            Err(_) => error!("the time of day is unchanged: the hour must be a finite number, not {hour}"),
        }
    }

    /// Goes forward to the next time that it is `hour`, as after a night's sleep.
    pub fn skip_to(&mut self, hour: f32) {
        let before = self.elapsed;
        self.set_hour(hour);
        if self.elapsed < before {
            self.elapsed = self.elapsed.saturating_add(DAY);
        }
    }

    /// How many midnights have passed.
    pub fn day(&self) -> u64 {
        self.elapsed.as_secs() / DAY_SECONDS
    }

    /// Sets the day, and keeps the hour.
    pub fn set_day(&mut self, day: u64) {
        self.set(day, self.since_midnight());
    }

    /// Whether the sun is down.
    pub fn is_night(&self) -> bool {
        !(SUNRISE..SUNSET).contains(&self.hour())
    }

    /// How long 24 hours take.
    pub fn day_length(&self) -> Duration {
        self.day_length
    }

    /// Sets how long 24 hours take from now on. With zero, the clock stands still.
    pub fn set_day_length(&mut self, day_length: Duration) {
        self.day_length = day_length;
    }

    /// Whether it has been paused. It also stands still while `Time<Virtual>` does.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops the clock. It can still be set.
    pub fn pause(&mut self) {
        self.paused = true;
    }

    /// Lets it run again.
    pub fn unpause(&mut self) {
        self.paused = false;
    }

    /// Lets `delta` of playing time pass, unless it is paused. [`TimeOfDayPlugin`] calls this in every frame.
    pub fn tick(&mut self, delta: Duration) {
        if self.paused || self.day_length.is_zero() {
            return;
        }
        let nanos = delta.as_nanos().saturating_mul(DAY.as_nanos()) / self.day_length.as_nanos();
        self.elapsed = self.elapsed.saturating_add(Duration::from_nanos(u64::try_from(nanos).unwrap_or(u64::MAX)));
    }

    fn since_midnight(&self) -> Duration {
        Duration::new(self.elapsed.as_secs() % DAY_SECONDS, self.elapsed.subsec_nanos())
    }

    fn set(&mut self, day: u64, since_midnight: Duration) {
        self.elapsed = Duration::from_secs(day.saturating_mul(DAY_SECONDS)).saturating_add(since_midnight);
    }
}

/// Hours and minutes, such as `07:05`.
impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.since_midnight().as_secs();
        write!(f, "{:02}:{:02}", seconds / HOUR_SECONDS, seconds % HOUR_SECONDS / MINUTE_SECONDS)
    }
}

fn advance(time: Res<Time<Virtual>>, mut clock: ResMut<TimeOfDay>) {
    // A clock that stands still does not count as changed, so nothing saves or sends it again.
    let mut advanced = *clock;
    advanced.tick(time.delta());
    clock.set_if_neq(advanced);
}
