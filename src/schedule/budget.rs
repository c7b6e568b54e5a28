use bevy::{platform::time::Instant, prelude::*, tasks::AsyncComputeTaskPool};
use core::time::Duration;

/// How much streaming may do in one frame, over all worlds. Raise it behind a loading screen.
///
/// Each step always handles at least one result, and edits are never held back.
#[derive(Resource, Clone, Debug, Reflect)]
#[reflect(Resource, Default, Debug)]
#[non_exhaustive]
pub struct FrameBudget {
    /// Main-thread time. Default: 2 ms.
    pub time: Duration,
    /// Bytes of new meshes for the GPU. Default: 4 MiB.
    pub upload_bytes: usize,
    /// How many tasks of each kind a world may have under way, per worker thread. Default: 32.
    pub tasks_per_thread: usize,
}

impl Default for FrameBudget {
    fn default() -> Self {
        Self { time: Duration::from_millis(2), upload_bytes: 4 << 20, tasks_per_thread: 32 }
    }
}

impl FrameBudget {
    /// A budget for when nobody watches the frame rate: 50 ms and 64 MiB.
    pub fn generous() -> Self {
        Self { time: Duration::from_millis(50), upload_bytes: 64 << 20, tasks_per_thread: 128 }
    }
}

/// What is left of this frame's budget.
#[derive(Resource, Clone)]
pub(crate) struct FrameClock {
    started: Instant,
    time: Duration,
    pub upload_bytes: usize,
    pub max_tasks: usize,
    /// How long the last whole update took.
    pub last_spent: Duration,
}

impl Default for FrameClock {
    fn default() -> Self {
        Self {
            started: Instant::now(),
            time: Duration::ZERO,
            upload_bytes: 0,
            max_tasks: 1,
            last_spent: Duration::ZERO,
        }
    }
}

impl FrameClock {
    /// The seconds in `share` of the frame's time.
    pub fn share(&self, share: f32) -> f32 {
        self.time.as_secs_f32() * share
    }

    /// Repeats `step` while it finds work, until `share` of the frame's time has passed.
    pub fn spend(&self, share: f32, mut step: impl FnMut() -> Option<()>) {
        while step().is_some() && self.started.elapsed().as_secs_f32() < self.share(share) {}
    }
}

pub(super) fn start_clock(budget: Res<FrameBudget>, mut clock: ResMut<FrameClock>) {
    let threads = AsyncComputeTaskPool::get().thread_num();
    clock.started = Instant::now();
    clock.time = budget.time;
    clock.upload_bytes = budget.upload_bytes;
    clock.max_tasks = threads.saturating_mul(budget.tasks_per_thread).max(1);
}

pub(super) fn stop_clock(mut clock: ResMut<FrameClock>) {
    clock.last_spent = clock.started.elapsed();
}
