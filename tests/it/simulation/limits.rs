//! Work follows what happens, and never exceeds the frame.

use super::{GROUND, in_yard, paused, ticks::listen, yard};
use crate::{
    counting::limit_steps,
    support::{Game, settings},
};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    prelude::*,
    schedule::{FrameClock, VoxelSystems, VoxelUpdate},
    simulation::*,
};
use std::time::Duration;

fn steps_in_last_frame(game: &Game) -> u32 {
    let reports = game.world().resource::<FrameClock>().last_frame();
    reports.iter().find(|report| report.stage.name() == "ticks").map_or(0, |report| report.steps)
}

#[test]
fn a_runaway_rule_slows_the_simulation_and_not_the_frame() {
    #[derive(Resource, Default)]
    struct Calls(u32);

    let mut game = in_yard(|app| {
        let wake_all = |In(tick): In<BlockTick>, mut ticks: Ticks, mut calls: ResMut<Calls>| {
            calls.0 += 1;
            _ = ticks.wake(tick.pos);
        };
        app.init_resource::<Calls>().on_tick(TickKind::Neighbor, "*", wake_all);
    });
    game.fill(BlockBox::new((-10, 10, -10), (9, 29, 9)), "bricks");
    game.settle();
    limit_steps(&mut game, 20);
    game.simulation().step(1000);
    let mut calls = Vec::new();
    game.until("two ticks have passed", |game| {
        calls.push(std::mem::take(&mut game.world_mut().resource_mut::<Calls>().0));
        game.simulation().now() >= 2
    });
    assert!(calls.iter().sum::<u32>() > 16_000 && calls.iter().all(|&calls| calls <= 20 * 64), "{calls:?}");
}

#[test]
fn a_tick_of_a_settled_ocean_is_one_step_at_any_size() {
    for reach in [16, 64, 160] {
        let (mut game, area) = (paused(settings(32), |_| {}), BlockBox::new((-reach, 0, -reach), (reach, 0, reach)));
        game.simulate(area);
        game.fill(BlockBox::new((-15, 2, -15), (15, GROUND - 1, 15)), "water");
        game.tick(20);
        game.settle();
        game.simulation().step(10);
        game.update();
        game.update();
        assert_eq!((steps_in_last_frame(&game), game.simulation().now()), (10, 30));
    }
}

#[test]
fn nothing_is_left_with_a_column_once_all_is_still() {
    let mut game = in_yard(|_| {});
    let kept = |game: &mut Game| {
        game.read(|voxels| {
            yard().columns().filter(|&pos| voxels.column_data(pos, "strata/ticks").unwrap().is_some()).count()
        })
    };
    game.place((0, GROUND + 3, 0), "water");
    game.tick(25);
    assert!(kept(&mut game) > 0);
    game.tick(100);
    assert_eq!(kept(&mut game), 0);
}

#[test]
fn a_game_that_edits_in_every_frame_does_not_stop_time() {
    fn blink(mut voxels: VoxelsMut) -> Result {
        let pos = BlockPos::new(2, GROUND, 2);
        let next = if voxels.block(pos)? == Block::AIR { voxels.registry().get("lamp")? } else { Block::AIR };
        voxels.set(pos, next)?;
        Ok(())
    }

    let mut game = in_yard(|app| listen(app, TickKind::Random, "grass"));
    game.simulation().random_tick_speed = 4096;
    game.place((0, GROUND, 0), "grass");
    // Here, light has never seen the latest edit.
    game.add_systems(VoxelUpdate, blink.after(VoxelSystems::Light).before(TickSystems));
    game.tick(10);
    assert_eq!(game.simulation().now(), 10);
}

#[test]
fn steps_end_in_a_simulation_that_cannot_keep_up() {
    let mut game =
        in_yard(|app| _ = app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(125))));
    limit_steps(&mut game, 20);
    *game.simulation() = Simulation::default().with_rate(10_000.0);
    game.simulation().step(3);
    game.until("time has passed", |game| game.simulation().now() >= 3);
    assert!(!game.simulation().is_stepping());
}
