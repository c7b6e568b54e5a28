//! Shares the work of a load among threads, and bounds it.

use bevy::tasks::AsyncComputeTaskPool;
use core::sync::atomic::{AtomicU64, Ordering};

/// Small enough that other tasks soon get their turn.
const BATCH: usize = 32;

/// The results are in the order of the items. Without a task pool, this thread does all the work.
pub(super) fn map_all<T: Sync, R: Send + 'static>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let work = &work;
    let Some(pool) = AsyncComputeTaskPool::try_get().filter(|_| items.len() > BATCH) else {
        return items.iter().map(work).collect();
    };
    let batches = pool.scope(|scope| {
        for batch in items.chunks(BATCH) {
            scope.spawn(async move { batch.iter().map(work).collect::<Vec<R>>() });
        }
    });
    batches.into_iter().flatten().collect()
}

/// How much all threads together may make of something.
pub(super) struct Allowance {
    used: AtomicU64,
    limit: u64,
    unit: &'static str,
}

impl Allowance {
    pub fn new(limit: u64, unit: &'static str) -> Self {
        Self { used: AtomicU64::new(0), limit, unit }
    }

    pub fn take(&self, amount: usize) -> Result<(), String> {
        if self.used.fetch_add(amount as u64, Ordering::Relaxed) + amount as u64 > self.limit {
            return Err(format!("the packs together have more than the limit of {} {}", self.limit, self.unit));
        }
        Ok(())
    }
}
