use super::{spawn_task, work_span};
use bevy::{
    log::tracing::Instrument,
    tasks::{Task, block_on},
};
use std::collections::VecDeque;

/// Background tasks in the order they were started. Dropping one that has not begun cancels it.
pub(crate) struct Jobs<K, T>(VecDeque<(K, Task<T>)>);

impl<K, T> Default for Jobs<K, T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<K: PartialEq, T: Send + 'static> Jobs<K, T> {
    pub fn start(&mut self, key: K, work: impl FnOnce() -> T + Send + 'static) {
        self.start_async(key, async move {
            // With few cores, the system often gives a waking worker the core on which the frame is running.
            std::thread::yield_now();
            work()
        });
    }

    /// For long work, which should yield now and then to let other tasks through.
    pub fn start_async(&mut self, key: K, work: impl Future<Output = T> + Send + 'static) {
        let span = work_span!(parent: None, "voxel_task", makes = core::any::type_name::<T>());
        self.0.push_back((key, spawn_task(work.instrument(span))));
    }

    pub fn take_finished(&mut self) -> Option<(K, T)> {
        self.take_finished_if(|_| true)
    }

    pub fn take_finished_if(&mut self, is_welcome: impl Fn(&K) -> bool) -> Option<(K, T)> {
        let index = self.0.iter().position(|(key, task)| task.is_finished() && is_welcome(key))?;
        self.0.remove(index).map(|(key, task)| (key, block_on(task)))
    }

    pub fn is_oldest_finished(&self) -> bool {
        self.0.front().is_some_and(|(_, task)| task.is_finished())
    }

    pub fn cancel_unless(&mut self, keep: impl Fn(&K) -> bool) {
        self.0.retain(|(key, _)| keep(key));
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.0.iter().map(|(key, _)| key)
    }

    pub fn contains(&self, key: &K) -> bool {
        self.keys().any(|running| running == key)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
