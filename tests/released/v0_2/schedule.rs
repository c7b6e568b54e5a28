//! A game's own work within the frame budget, and a world without worker threads.

use crate::support::{Log, SPOT, app_with, flat, load, small, state_at, take, until};
use bevy::{
    diagnostic::{DiagnosticsPlugin, DiagnosticsStore},
    prelude::*,
};
use bevy_strata::{
    schedule::{BudgetStage, FrameBudget, FrameClock, StageReport, Step, VoxelSystems, VoxelUpdate},
    streaming::VoxelDiagnosticsPlugin,
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

const GROWING: BudgetStage = BudgetStage::new("growing").with_weight(2.0).at_most(0.5);
const URGENT: BudgetStage = BudgetStage::new("urgent");

pub fn budget() {
    const JOBS: u64 = 100;
    let mut app = app_with(small(), flat());
    // Each job takes a millisecond, and nothing else takes any time.
    let done = Arc::new(AtomicU64::new(0));
    let now = done.clone();
    app.add_plugins((DiagnosticsPlugin, VoxelDiagnosticsPlugin::default()))
        .insert_resource(FrameClock::with_time_source(move || Duration::from_millis(now.load(SeqCst))))
        .add_systems(Update, move |clock: Res<FrameClock>| {
            clock.run(GROWING, || {
                if done.load(SeqCst) == JOBS {
                    return Step::Idle;
                }
                done.fetch_add(1, SeqCst);
                Step::Worked
            });
            assert_eq!(clock.charge(URGENT, || 7), 7);
        });

    let mut reports: Vec<StageReport> = Vec::new();
    until(&mut app, |app| {
        let last_frame = app.world().resource::<FrameClock>().last_frame();
        reports.extend(last_frame.into_iter().filter(|report| report.stage.name() == "growing"));
        reports.iter().map(|report| u64::from(report.steps)).sum::<u64>() == JOBS
    });
    let share = FrameBudget::generous().time / 2;
    assert!(reports[0].was_cut_short && reports.iter().all(|report| report.spent <= share + Duration::from_millis(1)));
    assert!(app.world().resource::<DiagnosticsStore>().get(&VoxelDiagnosticsPlugin::stage_time(GROWING)).is_some());

    let mut turn: Vec<u8> = app.world().resource::<FrameClock>().in_turn([1_u8, 2, 3]);
    turn.sort();
    assert_eq!(turn, [1, 2, 3]);
}

pub fn one_thread() {
    let mut app = app_with(small(), flat());
    let mut budget = FrameBudget::default();
    assert!(!budget.main_thread_only);
    (budget.main_thread_only, budget.task_time) = (true, Duration::from_millis(20));
    app.insert_resource(budget);
    let order = Log::<usize>::default();
    for (index, set) in [VoxelSystems::Begin, VoxelSystems::Configure].into_iter().enumerate() {
        let order = order.clone();
        app.add_systems(VoxelUpdate, (move || order.lock().unwrap().push(index)).in_set(set));
    }
    load(&mut app, SPOT.into());
    assert_eq!(state_at(&mut app, (3, 9, 3)), "grass");
    assert_eq!(take(&order)[..2], [0, 1]);
}
