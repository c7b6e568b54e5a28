use super::{spawn_task, tasks::spawn_after_frame, work_span};
use bevy::{
    log::tracing::Instrument,
    tasks::{Task, block_on},
};
use std::collections::VecDeque;

/// Background tasks in the order they were started. Dropping one that has not begun cancels it.
pub(crate) struct Jobs<K, T>(VecDeque<(K, Job<T>)>);

enum Job<T> {
    Started(Task<T>),
    /// Another task has done its work on the side.
    Done(T),
}

impl<T> Job<T> {
    fn is_finished(&self) -> bool {
        match self {
            Self::Started(task) => task.is_finished(),
            Self::Done(_) => true,
        }
    }

    fn into_result(self) -> T {
        match self {
            Self::Started(task) => block_on(task),
            Self::Done(result) => result,
        }
    }
}

impl<K, T> Default for Jobs<K, T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<K: PartialEq, T: Send + 'static> Jobs<K, T> {
    /// For work that a player waits for. It begins at once.
    pub fn start(&mut self, key: K, work: impl FnOnce() -> T + Send + 'static) {
        self.0.push_back((key, Job::Started(spawn_task(as_task(async move { work() })))));
    }

    /// For streaming, which goes on for many frames. It begins when this one has ended.
    ///
    /// Long work should yield now and then, to let other tasks through.
    pub fn start_after_frame(&mut self, key: K, work: impl Future<Output = T> + Send + 'static) {
        self.0.push_back((key, Job::Started(spawn_after_frame(as_task(work)))));
    }

    pub fn add_finished(&mut self, key: K, result: T) {
        self.0.push_back((key, Job::Done(result)));
    }

    pub fn take_finished(&mut self) -> Option<(K, T)> {
        self.take_finished_if(|_| true)
    }

    pub fn take_finished_if(&mut self, is_welcome: impl Fn(&K) -> bool) -> Option<(K, T)> {
        let index = self.0.iter().position(|(key, job)| job.is_finished() && is_welcome(key))?;
        self.0.remove(index).map(|(key, job)| (key, job.into_result()))
    }

    pub fn is_oldest_finished(&self) -> bool {
        self.0.front().is_some_and(|(_, job)| job.is_finished())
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

fn as_task<T>(work: impl Future<Output = T>) -> impl Future<Output = T> {
    let task = async move {
        // With few cores, the system often gives a waking worker the core on which the frame is running.
        std::thread::yield_now();
        work.await
    };
    task.instrument(work_span!(parent: None, "voxel_task", makes = core::any::type_name::<T>()))
}
