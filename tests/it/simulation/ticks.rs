//! When and where handlers run.

use super::{GROUND, in_yard, paused, yard};
use crate::support::{Game, WIDTHS, flat, settings};
use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{access::VoxelChanges, journal::Cause, prelude::*, simulation::*};
use std::time::Duration;

#[derive(Resource, Default)]
pub struct Heard(Vec<BlockTick>);

pub fn listen(app: &mut App, kind: TickKind, blocks: &str) {
    app.init_resource::<Heard>()
        .on_tick(kind, blocks, |In(tick): In<BlockTick>, mut heard: ResMut<Heard>| heard.0.push(tick));
}

/// The position and time of each tick since the last call.
pub fn heard(game: &mut Game) -> Vec<(BlockPos, u64)> {
    game.world_mut().resource_mut::<Heard>().0.drain(..).map(|tick| (tick.pos, tick.now)).collect()
}

pub fn schedule(game: &mut Game, pos: BlockPos, delay: u32) -> Result<(), AccessError> {
    game.world_mut().run_system_once(move |mut ticks: Ticks| ticks.schedule(pos, delay)).unwrap()
}

const SPOT: BlockPos = BlockPos::new(-1, GROUND, 15);

#[test]
fn time_passes_at_the_rate_unless_paused() {
    for rate in [5.0, 20.0, 64.0] {
        let mut game =
            in_yard(|app| _ = app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(125))));
        *game.simulation() = Simulation::default().with_rate(rate);
        (0..16).for_each(|_| game.update());
        assert_eq!(game.simulation().now(), 2 * rate as u64);
        game.simulation().pause();
        (0..16).for_each(|_| game.update());
        game.tick(3);
        assert_eq!(game.simulation().now(), 2 * rate as u64 + 3);
    }
}

#[test]
fn a_scheduled_tick_comes_once_after_its_delay() {
    let mut game = in_yard(|app| listen(app, TickKind::Scheduled, "lamp"));
    game.place(SPOT, "lamp");
    for delay in [0, 1, 2, 7, 40] {
        let start = game.simulation().now();
        schedule(&mut game, SPOT, delay).unwrap();
        schedule(&mut game, SPOT, delay + 1).unwrap();
        game.tick(50);
        assert_eq!(heard(&mut game), [(SPOT, start + u64::from(delay.max(1)))]);
    }
    assert!(matches!(schedule(&mut game, (900, 5, 0).into(), 1), Err(AccessError::Unloaded(_))));
    assert!(matches!(schedule(&mut game, (0, -1, 0).into(), 1), Err(AccessError::OutOfBounds { .. })));
}

#[test]
fn a_tick_stays_with_its_block_through_a_change_of_state_and_with_no_other() {
    let mut game = in_yard(|app| listen(app, TickKind::Scheduled, "#log"));
    for (next, ticks) in [("log[axis=x]", 1), ("birch_log", 0)] {
        game.place(SPOT, "log");
        schedule(&mut game, SPOT, 3).unwrap();
        game.tick(1);
        game.place(SPOT, next);
        game.tick(5);
        assert_eq!(heard(&mut game).len(), ticks, "{next}");
    }
}

#[test]
fn an_edit_wakes_its_cell_and_six_neighbours_once() {
    let mut game = in_yard(|app| listen(app, TickKind::Neighbor, "*"));
    // A corner of four columns and eight tiles.
    let pos = BlockPos::new(-1, 15, 0);
    game.place(pos, "bricks");
    game.place(pos, "planks");
    (0..5).for_each(|_| game.update());
    assert_eq!(heard(&mut game), []);
    game.tick(3);
    let mut expected: Vec<_> =
        Face::ALL.map(|face| pos.neighbor(face)).into_iter().chain([pos]).map(|pos| (pos, 0)).collect();
    let mut found = heard(&mut game);
    expected.sort();
    found.sort();
    assert_eq!(found, expected);
}

#[test]
fn random_ticks_come_at_the_stated_speed_and_to_every_block_alike() {
    let mut game = in_yard(|app| listen(app, TickKind::Random, "#ore"));
    let vein = BlockBox::new((-20, 4, -3), (19, 19, 4));
    game.fill(vein, "coal_ore");
    for speed in [0, 3, 30, 300] {
        game.simulation().random_tick_speed = speed;
        game.tick(200);
        let ticks = heard(&mut game);
        let expected = (vein.volume() * 200) as f64 * f64::from(speed) / 4096.0;
        let in_upper_tiles = ticks.iter().filter(|(pos, _)| pos.y >= 16).count() as f64;
        assert!((ticks.len() as f64 - expected).abs() <= 4.0 * expected.sqrt(), "{} at {speed}", ticks.len());
        assert!((in_upper_tiles - expected / 4.0).abs() <= 4.0 * (expected / 4.0).sqrt());
        assert!(ticks.iter().all(|&(pos, _)| vein.contains(pos)));
    }
}

#[test]
fn a_block_that_is_defined_later_gets_its_ticks() {
    let mut game = in_yard(|app| listen(app, TickKind::Random, "#warm"));
    game.simulation().random_tick_speed = 4096;
    game.place(SPOT, "lamp");
    game.tick(2);
    game.define(r#"(rules: [(names: ["lamp"], tags: ["warm"])])"#);
    game.tick(2);
    assert_eq!(heard(&mut game), [(SPOT, 2), (SPOT, 3)]);
}

#[test]
fn systems_batches_and_observers_run_in_order_and_see_what_the_last_left() {
    #[derive(Resource, Default)]
    struct Calls(Vec<&'static str>);

    let mut game = in_yard(|app| {
        let turn_to_glass = |In(tick): In<BlockTick>, mut voxels: VoxelsMut| -> Result {
            let glass = voxels.registry().get("glass")?;
            tick.voxels(&mut voxels).set(tick.pos, glass)?;
            Ok(())
        };
        app.init_resource::<Calls>()
            .observe_ticks(TickKind::Neighbor, "lamp", |_: On<BlockTick>, mut calls: ResMut<Calls>| {
                calls.0.push("observer");
            })
            .observe_ticks(TickKind::Neighbor, "ice", |_: On<BlockTick>, mut calls: ResMut<Calls>| calls.0.push("ice"))
            .on_ticks(TickKind::Neighbor, "lamp", |_: InRef<[BlockTick]>, mut calls: ResMut<Calls>| {
                calls.0.push("batch");
            })
            .on_tick(TickKind::Neighbor, "lamp", turn_to_glass)
            .on_tick(TickKind::Neighbor, "lamp", |_: In<BlockTick>, mut calls: ResMut<Calls>| calls.0.push("too late"));
    });
    game.fill(BlockBox::new((0, GROUND, 0), (1, GROUND, 0)), "lamp");
    game.tick(3);
    assert_eq!(game.world().resource::<Calls>().0, ["observer", "observer", "batch"]);
    let entries = game.world_mut().run_system_once(|mut changes: VoxelChanges| changes.read().unwrap()).unwrap();
    assert_eq!(entries.iter().filter(|entry| entry.cause == Cause::Tick).count(), 2);
}

#[test]
fn updates_wait_beyond_the_simulation_distance_at_every_width() {
    for width in WIDTHS {
        let mut game = paused(settings(width), |app| listen(app, TickKind::Neighbor, "lamp"));
        game.simulation().distance = 40;
        let loader = game.world_mut().spawn(ChunkLoader::headless().with_distance(160)).id();
        game.settle();
        (0..9).for_each(|column| game.place((column * 16, GROUND, 0), "lamp"));
        game.tick(2);
        let columns = |game: &mut Game| heard(game).iter().map(|(pos, _)| pos.x / 16).collect::<Vec<_>>();
        assert_eq!(columns(&mut game), [0, 1, 2, 3]);
        game.world_mut().entity_mut(loader).insert(SimulationDistance(100));
        game.tick(2);
        assert_eq!(columns(&mut game), [4, 5, 6, 7]);
    }
}

#[test]
fn each_world_ticks_by_itself() {
    let mut game = in_yard(|_| {});
    let spawn_world = |game: &mut Game| {
        let world = game.world_mut().spawn((VoxelWorld::new(settings(32)), flat(GROUND))).id();
        game.world_mut().spawn((KeepSimulated(yard()), InWorld(world)));
        world
    };
    let [ticking, frozen] = [spawn_world(&mut game), spawn_world(&mut game)];
    game.world_mut().entity_mut(ticking).insert(Simulation::paused());
    game.until("both are loaded", |game| {
        game.read(|voxels| [ticking, frozen].iter().all(|&world| voxels.in_world(world).block(SPOT).is_ok()))
    });
    game.settle();
    let sand = game.block("sand");
    for world in [game.world_entity(), ticking, frozen] {
        game.edit(|mut voxels| voxels.in_world_mut(world).set((0, GROUND + 4, 0), sand)).unwrap();
    }
    game.world_mut().get_mut::<Simulation>(ticking).unwrap().step(20);
    game.until("it has ticked", |game| !game.world().get::<Simulation>(ticking).unwrap().is_stepping());
    let worlds = [game.world_entity(), ticking, frozen];
    let landed = worlds.map(|world| game.read(|voxels| voxels.in_world(world).block((0, GROUND, 0))) == Ok(sand));
    assert_eq!(landed, [false, true, false]);
}

#[test]
fn of_two_scheduled_ticks_the_sooner_counts() {
    let mut game = in_yard(|app| listen(app, TickKind::Scheduled, "lamp"));
    game.place(SPOT, "lamp");
    for delay in [30, 4, 9] {
        schedule(&mut game, SPOT, delay).unwrap();
    }
    game.tick(50);
    assert_eq!(heard(&mut game), [(SPOT, 4)]);
}

#[test]
fn the_clock_goes_on_when_the_component_is_replaced() {
    let mut game = in_yard(|app| listen(app, TickKind::Scheduled, "lamp"));
    game.place(SPOT, "lamp");
    game.tick(100);
    schedule(&mut game, SPOT, 5).unwrap();
    game.tick(1);
    *game.simulation() = Simulation::paused().with_distance(32);
    game.tick(4);
    assert_eq!((heard(&mut game), game.simulation().now()), (vec![(SPOT, 105)], 105));
}

#[test]
fn a_world_that_has_lost_its_simulation_keeps_no_requests() {
    let mut game = in_yard(|app| listen(app, TickKind::Scheduled, "lamp"));
    let world = game.world_entity();
    game.place(SPOT, "lamp");
    game.world_mut().entity_mut(world).remove::<Simulation>();
    schedule(&mut game, SPOT, 1).unwrap();
    game.world_mut().entity_mut(world).insert(Simulation::paused());
    game.tick(3);
    schedule(&mut game, SPOT, 1).unwrap();
    game.tick(3);
    assert_eq!(heard(&mut game), [(SPOT, 4)]);
}
