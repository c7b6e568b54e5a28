//! How the frame's budget is shared between stages, a game's own included, and between worlds.

use crate::{
    counting::limit_steps,
    revisable::RevisableFloor,
    support::{Game, flat, settings},
};
use bevy::{diagnostic::DiagnosticsStore, prelude::*};
use bevy_strata::{
    prelude::*,
    schedule::{BudgetStage, FrameClock, Step},
    streaming::VoxelDiagnosticsPlugin,
};

const FIRST: BudgetStage = BudgetStage::new("first");
const SECOND: BudgetStage = BudgetStage::new("second");
const ENDLESS: u32 = u32::MAX;

/// Runs stages in order, each with so many steps of work in every frame. Returns the steps that they then get.
fn shares<const N: usize>(budget: u32, stages: [(BudgetStage, u32); N]) -> [u32; N] {
    let mut game = Game::new(settings(16), flat(8));
    let world = game.world_entity();
    game.world_mut().despawn(world);
    limit_steps(&mut game, budget);
    game.add_systems(Update, move |clock: Res<FrameClock>| {
        for (stage, work) in stages {
            let mut work = 0..work;
            clock.run(stage, || if work.next().is_some() { Step::Worked } else { Step::Idle });
        }
    });
    // Shares follow what the frame before needed.
    (0..4).for_each(|_| game.update());
    let reports = game.world().resource::<FrameClock>().last_frame();
    stages.map(|(stage, _)| reports.iter().find(|report| report.stage == stage).unwrap().steps)
}

#[track_caller]
fn assert_about<const N: usize>(found: [u32; N], expected: [u32; N]) {
    // Reading the clock around a stage takes a few ticks too.
    assert!(found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 5), "{found:?}");
}

#[test]
fn busy_stages_share_the_budget_by_weight() {
    for [first, second] in [[1, 1], [1, 3], [3, 1], [1, 9]] {
        let stages = [(FIRST.with_weight(first as f32), ENDLESS), (SECOND.with_weight(second as f32), ENDLESS)];
        assert_about(shares(400, stages), [first, second].map(|weight: u32| 400 * weight / (first + second)));
    }
}

#[test]
fn time_that_a_stage_does_not_need_goes_to_those_before_and_after_it() {
    for work in [0, 1, 50, 150] {
        assert_about(shares(400, [(FIRST, work), (SECOND, ENDLESS)]), [work, 400 - work]);
        assert_about(shares(400, [(FIRST, ENDLESS), (SECOND, work)]), [400 - work, work]);
    }
}

#[test]
fn a_stage_stays_under_its_ceiling_when_it_is_alone() {
    for percent in [10, 25, 50, 100] {
        assert_about(shares(400, [(FIRST.at_most(percent as f32 / 100.0), ENDLESS)]), [4 * percent]);
    }
}

#[test]
fn without_a_budget_each_stage_takes_one_step() {
    assert_eq!(shares(0, [(FIRST, ENDLESS), (SECOND, ENDLESS)]), [1, 1]);
}

#[test]
fn frames_in_which_no_stage_has_work_take_no_steps() {
    for budget in [0, 400] {
        assert_eq!(shares(budget, [(FIRST, 0), (SECOND, 0)]), [0, 0]);
    }
}

#[test]
fn a_games_stage_is_a_diagnostic() {
    let mut game = Game::with_plugins((VoxelPlugins, VoxelDiagnosticsPlugin::default()), settings(16), flat(8), |_| {});
    limit_steps(&mut game, 400);
    game.add_systems(Update, |clock: Res<FrameClock>| clock.charge(FIRST, || {}));
    (0..2).for_each(|_| game.update());
    let diagnostic = game.world().resource::<DiagnosticsStore>().get(&VoxelDiagnosticsPlugin::stage_time(FIRST));
    assert_eq!(diagnostic.unwrap().value().map(f64::round), Some(1.0));
}

#[test]
fn worlds_take_turns_at_a_stage() {
    let area = BlockBox::new((0, 0, 0), (255, 0, 255));
    for worlds in [2, 3] {
        let mut game = Game::new(settings(16), flat(8));
        game.hold(BlockPos::new(0, 0, 0).into());
        let floors: Vec<_> = (0..worlds).map(|_| RevisableFloor::default()).collect();
        for floor in &floors {
            let world = (VoxelWorld::new(settings(16).with_chunk_size(16, 16)), floor.source());
            let world = game.world_mut().spawn(world).id();
            game.world_mut().spawn((KeepLoaded(area), InWorld(world)));
        }
        game.settle();
        limit_steps(&mut game, 100);
        for floor in &floors {
            floor.take_loads();
            floor.revise(area, "stone");
        }
        // The default world has a turn too.
        (0..=worlds).for_each(|_| game.update());
        let revised: Vec<_> = floors.iter().map(RevisableFloor::take_loads).collect();
        assert!(revised.iter().all(|count| (20..200).contains(count)), "{revised:?}");
    }
}
