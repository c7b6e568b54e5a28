//! The one table from which every stage takes its main-thread time.

use super::{tasks, work_span};
use crate::sync::lock;
use bevy::{platform::time::Instant, prelude::*, tasks::AsyncComputeTaskPool};
use core::time::Duration;
use std::sync::{Arc, Mutex};

/// Any more is no limit, and could overflow.
const LONGEST_BUDGET: Duration = Duration::from_secs(3600);
/// It has time of its own, so it claims as little as it can of the others'.
const TASKS: BudgetStage = BudgetStage::new("tasks").with_weight(0.0);

/// How much streaming may do in one frame, over all worlds. Raise it behind a loading screen.
///
/// Each stage always takes at least one step, and small edits do not wait for time.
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
    /// Where tasks run on the main thread, they get this and whatever is left of `time`. Default: 6 ms.
    pub task_time: Duration,
    /// Runs the tasks of [`VoxelUpdate`](super::VoxelUpdate), and saves, on the main thread even if there are workers,
    /// to show how a game streams in a browser. Default: false.
    pub main_thread_only: bool,
}

impl Default for FrameBudget {
    fn default() -> Self {
        Self {
            time: Duration::from_millis(2),
            upload_bytes: 4 << 20,
            tasks_per_thread: 32,
            task_time: Duration::from_millis(6),
            main_thread_only: false,
        }
    }
}

impl FrameBudget {
    /// A budget for when nobody watches the frame rate: 50 ms and 64 MiB.
    pub fn generous() -> Self {
        let time = Duration::from_millis(50);
        Self { time, upload_bytes: 64 << 20, tasks_per_thread: 128, task_time: time, ..default() }
    }

    /// Whether tasks run on the main thread: by choice, in a browser, or without Bevy's `multi_threaded` feature.
    pub(crate) fn covers_tasks(&self) -> bool {
        self.main_thread_only || !tasks::HAS_WORKERS
    }
}

/// A kind of work that takes its time from the [`FrameBudget`]. See [`FrameClock::run`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BudgetStage {
    name: &'static str,
    weight: f32,
    ceiling: f32,
}

impl BudgetStage {
    /// A stage of weight 1. Stages of one name are one stage.
    pub const fn new(name: &'static str) -> Self {
        Self { name, weight: 1.0, ceiling: 1.0 }
    }

    /// While the budget is short, the busy stages share it in proportion to their weights.
    pub const fn with_weight(self, weight: f32) -> Self {
        Self { weight: weight.clamp(0.001, 1000.0), ..self }
    }

    /// Limits it to this fraction of the budget, as for work whose results cost more later in the frame.
    pub const fn at_most(self, fraction: f32) -> Self {
        Self { ceiling: fraction.clamp(0.0, 1.0), ..self }
    }

    /// The name that it has in reports, diagnostics and traces.
    pub const fn name(self) -> &'static str {
        self.name
    }
}

/// What one step of a stage found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// It did a small piece of work, and there may be more.
    Worked,
    /// There is nothing to do in this frame.
    Idle,
}

/// What a stage did in one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StageReport {
    /// The stage.
    pub stage: BudgetStage,
    /// The time that it took.
    pub spent: Duration,
    /// How many of its steps did work.
    pub steps: u32,
    /// Whether it ran out of time, and not out of work.
    pub was_cut_short: bool,
}

/// Hands out the time of the [`FrameBudget`]. A clone is a handle to the same clock.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::schedule::*};
/// const GROWING: BudgetStage = BudgetStage::new("growing");
///
/// fn grow(clock: Res<FrameClock>, mut saplings: Local<Vec<Entity>>) {
///     clock.run(GROWING, || {
///         let Some(sapling) = saplings.pop() else { return Step::Idle };
///         info!("{sapling} grows");
///         Step::Worked
///     });
/// }
/// ```
#[derive(Resource, Clone)]
pub struct FrameClock {
    now: Arc<dyn Fn() -> Duration + Send + Sync>,
    ledger: Arc<Mutex<Ledger>>,
    frame: usize,
    /// What is left for this frame.
    pub(crate) upload_bytes: usize,
    pub(crate) max_tasks: usize,
}

#[derive(Default)]
struct Ledger {
    budget: Duration,
    accounts: Vec<Account>,
    /// When `VoxelUpdate` began, while it runs. All of it counts, including the commands between its stages.
    update_began: Option<Duration>,
    /// The time used in this frame, apart from an update that is still running.
    spent: Duration,
    last_update: Duration,
    last_frame: Vec<StageReport>,
}

struct Account {
    report: StageReport,
    /// The time that earlier stages leave for it.
    reserved: Duration,
    has_run: bool,
}

impl Default for FrameClock {
    fn default() -> Self {
        let start = Instant::now();
        Self::with_time_source(move || start.elapsed())
    }
}

impl FrameClock {
    /// A clock that reads the time from `now`. One that advances at every call makes a test count steps.
    pub fn with_time_source(now: impl Fn() -> Duration + Send + Sync + 'static) -> Self {
        Self { now: Arc::new(now), ledger: default(), frame: 0, upload_bytes: 0, max_tasks: 1 }
    }

    /// Repeats `step` until it is idle or the stage has no time for another like the last, and at least once.
    ///
    /// A stage may use all that is left of the budget, except what is reserved for busy stages that have yet to run.
    /// It works in any schedule.
    pub fn run(&self, stage: BudgetStage, mut step: impl FnMut() -> Step) {
        let _span = work_span!("voxel_stage", name = stage.name).entered();
        let began = (self.now)();
        let allowance = lock(&self.ledger).allowance(stage, began);
        let mut report = StageReport::idle(stage);
        while !report.was_cut_short {
            let (spent_before, outcome) = (report.spent, step());
            report.spent = (self.now)().saturating_sub(began);
            if outcome == Step::Idle {
                break;
            }
            report.steps += 1;
            let last_step = report.spent.saturating_sub(spent_before);
            report.was_cut_short = report.spent >= allowance || report.spent + last_step > allowance;
        }
        lock(&self.ledger).record(report);
    }

    /// Does work that cannot wait for a later frame. Its time is taken from what the stages after it get.
    pub fn charge<T>(&self, stage: BudgetStage, work: impl FnOnce() -> T) -> T {
        let _span = work_span!("voxel_stage", name = stage.name).entered();
        let began = (self.now)();
        let result = work();
        let spent = (self.now)().saturating_sub(began);
        lock(&self.ledger).record(StageReport { spent, steps: 1, ..StageReport::idle(stage) });
        result
    }

    /// Where the last frame's time went, for every stage that has ever run.
    pub fn last_frame(&self) -> Vec<StageReport> {
        lock(&self.ledger).last_frame.clone()
    }

    /// `worlds`, beginning with another in each frame, so that the first cannot take all of a stage's time.
    pub fn in_turn<T>(&self, worlds: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut worlds: Vec<_> = worlds.into_iter().collect();
        let first = self.frame.checked_rem(worlds.len()).unwrap_or(0);
        worlds.rotate_left(first);
        worlds
    }

    /// How long the last whole `VoxelUpdate` took.
    pub(crate) fn last_update(&self) -> Duration {
        lock(&self.ledger).last_update
    }

    /// How many pieces of work a frame gets of a kind that costs the renderer more than it costs here.
    pub(crate) fn max_untimed_steps(&self) -> usize {
        self.max_tasks / 4 + 1
    }
}

impl StageReport {
    fn idle(stage: BudgetStage) -> Self {
        Self { stage, spent: Duration::ZERO, steps: 0, was_cut_short: false }
    }
}

impl Ledger {
    /// Reserves for each stage what it needed in the last frame, up to its share.
    fn open_frame(&mut self, budget: Duration) {
        self.budget = budget.min(LONGEST_BUDGET);
        self.spent = Duration::ZERO;
        self.last_frame.clear();
        self.last_frame.extend(self.accounts.iter().map(|account| account.report));
        let contenders = self.last_frame.iter().filter(|report| report.steps > 0);
        let total_weight: f32 = contenders.map(|report| report.stage.weight).sum();
        for account in &mut self.accounts {
            let last = account.report;
            account.report = StageReport::idle(last.stage);
            let fraction = (last.stage.weight / total_weight.max(last.stage.weight)).min(last.stage.ceiling);
            let share = self.budget.mul_f32(fraction);
            account.reserved = if last.was_cut_short { share } else { share.min(last.spent) };
            account.has_run = false;
        }
    }

    /// Gives the rest of the frame `more`, however far it has gone over.
    fn extend(&mut self, more: Duration) {
        self.budget = self.budget.max(self.spent) + more.min(LONGEST_BUDGET);
    }

    fn allowance(&mut self, stage: BudgetStage, now: Duration) -> Duration {
        let account = self.account(stage);
        account.has_run = true;
        let (used, reserved) = (account.report.spent, account.reserved);
        let waiting = self.accounts.iter().filter(|account| !account.has_run);
        let held_back: Duration = waiting.map(|account| account.reserved).sum();
        let in_update = self.update_began.map_or(Duration::ZERO, |began| now.saturating_sub(began));
        let free = self.budget.saturating_sub(self.spent + in_update + held_back);
        let below_ceiling = self.budget.mul_f32(stage.ceiling).saturating_sub(used);
        free.max(reserved.saturating_sub(used)).min(below_ceiling)
    }

    fn record(&mut self, run: StageReport) {
        if self.update_began.is_none() {
            self.spent += run.spent;
        }
        let account = self.account(run.stage);
        account.has_run = true;
        account.report.spent += run.spent;
        account.report.steps += run.steps;
        account.report.was_cut_short |= run.was_cut_short;
    }

    fn account(&mut self, stage: BudgetStage) -> &mut Account {
        let known = self.accounts.iter().position(|account| account.report.stage.name == stage.name);
        let index = known.unwrap_or_else(|| {
            self.accounts.push(Account { report: StageReport::idle(stage), reserved: Duration::ZERO, has_run: false });
            self.accounts.len() - 1
        });
        &mut self.accounts[index]
    }
}

pub(super) fn open_frame(budget: Res<FrameBudget>, mut clock: ResMut<FrameClock>) {
    clock.frame = clock.frame.wrapping_add(1);
    lock(&clock.ledger).open_frame(budget.time);
}

/// Reads the budget again, which a game may have changed in this frame's `Update`.
pub(super) fn begin_update(budget: Res<FrameBudget>, mut clock: ResMut<FrameClock>) {
    // For a game that runs this schedule without the rest of the frame.
    tasks::release_held();
    tasks::keep_here(budget.main_thread_only);
    let threads = if budget.covers_tasks() { 1 } else { AsyncComputeTaskPool::get().thread_num() };
    clock.upload_bytes = budget.upload_bytes;
    clock.max_tasks = threads.saturating_mul(budget.tasks_per_thread).max(1);
    let mut ledger = lock(&clock.ledger);
    ledger.budget = budget.time.min(LONGEST_BUDGET);
    ledger.update_began = Some((clock.now)());
}

pub(super) fn end_update(clock: Res<FrameClock>) {
    tasks::keep_here(false);
    let mut ledger = lock(&clock.ledger);
    let began = ledger.update_began.take().expect("the update has begun");
    let took = (clock.now)().saturating_sub(began);
    ledger.last_update = took;
    ledger.spent += took;
}

pub(super) fn run_tasks(budget: Res<FrameBudget>, clock: Res<FrameClock>) {
    tasks::release_held();
    if tasks::are_waiting() {
        lock(&clock.ledger).extend(budget.task_time);
        clock.run(TASKS, tasks::run_next);
    }
}
