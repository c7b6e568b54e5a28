//! Starts background tasks: on Bevy's workers or, without any, in lines that the main thread works off.
//!
//! Bevy's pools cannot do the second. Without threads they run a task to its end as it is spawned, or in a browser
//! right after the frame, however long that takes.

use super::Step;
use crate::sync::lock;
use async_task::Runnable;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use core::{
    any::TypeId,
    cell::{Cell, RefCell},
};
use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

/// It follows Bevy's feature and not ours, since a game can turn that on by itself.
pub(super) const HAS_WORKERS: bool = bevy::tasks::cfg::multi_threaded!();

thread_local! {
    static KEEPS_TASKS: Cell<bool> = const { Cell::new(!HAS_WORKERS) };
    static WAITING: Arc<Lines> = Arc::default();
    static HELD: RefCell<Vec<Runnable>> = RefCell::default();
}

/// Starts a task on the `AsyncComputeTaskPool`, or within the [`FrameBudget`](super::FrameBudget) where everything runs
/// on one thread. Dropping the task cancels it.
///
/// Time is checked only when a task yields or ends, so a long one should yield. Never block on one that is unfinished.
///
/// ```
/// # use {bevy::tasks::Task, bevy_strata::schedule::spawn_task};
/// fn add_up(heights: Vec<u32>) -> Task<u32> {
///     spawn_task(async move { heights.into_iter().sum() })
/// }
/// ```
pub fn spawn_task<T: Send + 'static, F: Future<Output = T> + Send + 'static>(future: F) -> Task<T> {
    if !are_tasks_kept_here() {
        return AsyncComputeTaskPool::get().spawn(future);
    }
    let (lines, kind) = (WAITING.with(Arc::clone), TypeId::of::<F>());
    let (runnable, task) = async_task::spawn(future, move |runnable: Runnable| lines.push(kind, runnable));
    runnable.schedule();
    task
}

/// [`spawn_task`] for work that no frame waits for. The workers get it from [`release_held`].
///
/// With few cores, a thread that the frame wakes may be put behind a busy worker, and then waits for milliseconds.
pub(super) fn spawn_after_frame<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> Task<T> {
    if are_tasks_kept_here() {
        return spawn_task(future);
    }
    let to_workers = |runnable: Runnable| AsyncComputeTaskPool::get().spawn(async move { runnable.run() }).detach();
    let (runnable, task) = async_task::Builder::new().propagate_panic(true).spawn(|()| future, to_workers);
    HELD.with_borrow_mut(|held| held.push(runnable));
    task
}

pub(super) fn release_held() {
    HELD.take().into_iter().for_each(Runnable::schedule);
}

/// Whether the tasks that this thread starts wait for it to run them.
pub(crate) fn are_tasks_kept_here() -> bool {
    KEEPS_TASKS.get()
}

pub(super) fn keep_here(is_chosen: bool) {
    KEEPS_TASKS.set(is_chosen || !HAS_WORKERS);
}

pub(super) fn are_waiting() -> bool {
    WAITING.with(|lines| !lock(&lines.0).is_empty())
}

/// Runs one task until it yields or ends.
pub(super) fn run_next() -> Step {
    let Some(runnable) = WAITING.with(|lines| lines.pop()) else { return Step::Idle };
    runnable.run();
    Step::Worked
}

/// A line for each kind of task, none of them empty. They take turns, so that the mesh of the nearest chunk does not
/// wait for every load that was started before it.
#[derive(Default)]
struct Lines(Mutex<VecDeque<(TypeId, VecDeque<Runnable>)>>);

impl Lines {
    fn push(&self, kind: TypeId, runnable: Runnable) {
        let mut lines = lock(&self.0);
        match lines.iter_mut().find(|(other, _)| *other == kind) {
            Some((_, line)) => line.push_back(runnable),
            None => lines.push_back((kind, VecDeque::from([runnable]))),
        }
    }

    fn pop(&self) -> Option<Runnable> {
        let mut lines = lock(&self.0);
        let (kind, mut line) = lines.pop_front()?;
        let runnable = line.pop_front();
        if !line.is_empty() {
            lines.push_back((kind, line));
        }
        runnable
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::tasks::futures_lite::future::yield_now;

    #[test]
    #[cfg(feature = "multi_threaded")]
    fn a_held_task_reaches_the_workers_once_it_is_released() {
        AsyncComputeTaskPool::get_or_init(Default::default);
        let log = Arc::new(Mutex::new(String::new()));
        let held = |mark: char| {
            let log = log.clone();
            spawn_after_frame(async move {
                yield_now().await;
                lock(&log).push(mark);
            })
        };
        let task = held('a');
        drop(held('b'));
        assert_eq!(HELD.with_borrow(Vec::len), 2);
        release_held();
        bevy::tasks::block_on(task);
        assert_eq!((lock(&log).as_str(), HELD.with_borrow(Vec::len)), ("a", 0));
    }

    #[test]
    #[cfg(feature = "multi_threaded")]
    #[should_panic(expected = "its own message")]
    fn a_held_task_passes_its_panic_on() {
        AsyncComputeTaskPool::get_or_init(Default::default);
        let task: Task<()> = spawn_after_frame(async { panic!("its own message") });
        release_held();
        bevy::tasks::block_on(task);
    }

    #[test]
    fn kinds_take_turns_and_a_dropped_task_never_runs() {
        let log = Arc::new(Mutex::new(String::new()));
        let short = |mark: char| {
            let log = log.clone();
            spawn_task(async move { lock(&log).push(mark) })
        };
        let long = |marks: [char; 2]| {
            let log = log.clone();
            spawn_task(async move {
                lock(&log).push(marks[0]);
                yield_now().await;
                lock(&log).push(marks[1]);
            })
        };
        keep_here(true);
        let tasks = [short('a'), short('b'), short('c'), long(['1', '2'])];
        drop(short('d'));
        keep_here(false);
        assert_eq!(*lock(&log), "");
        while run_next() == Step::Worked {}
        assert_eq!(*lock(&log), "a1b2c");
        assert!(tasks.iter().all(Task::is_finished) && !are_waiting());
    }
}
