//! Nothing falls through ground that has yet to load.

use super::{
    Floor, assert_rests_at, cube, is_held, position, push, shapes, simulate, simulation, spawn_body, velocity,
};
use crate::support::{Game, WIDTHS};
use bevy::prelude::*;
use bevy_strata::{
    bevy_rapier3d::prelude::*,
    physics::{BodyHeld, BodyReleased},
    prelude::*,
};

#[derive(Resource, Default)]
struct Holds(Vec<&'static str>);

fn watch_holds(game: &mut Game, body: Entity) {
    game.init_resource::<Holds>();
    game.world_mut()
        .entity_mut(body)
        .observe(|_: On<BodyHeld>, mut holds: ResMut<Holds>| holds.0.push("held"))
        .observe(|_: On<BodyReleased>, mut holds: ResMut<Holds>| holds.0.push("released"));
}

#[track_caller]
fn assert_waits_out_a_stall(game: &mut Game, floor: &Floor, body: Entity, case: &str) {
    let start = position(game, body);
    floor.stall(true);
    for frame in 0..120 {
        game.update();
        assert!(is_held(game, body), "{case}: it is free in frame {frame}");
    }
    assert!(position(game, body).abs_diff_eq(start, 1e-3), "{case}: it moved to {}", position(game, body));
    floor.stall(false);
}

#[test]
fn a_box_waits_for_its_ground_at_the_start_after_a_teleport_and_after_a_reload() {
    for width in WIDTHS {
        let (floor, home) = (Floor::of(&["stone"]), Vec3::new(-0.5, 4.0, 0.5));
        let mut game = simulation(width, floor.source());
        let body = spawn_body(&mut game, home, cube(1.0));
        let lands = |game: &mut Game, when: &str| {
            let case = format!("{when}, at width {width}");
            assert_waits_out_a_stall(game, &floor, body, &case);
            assert_rests_at(game, body, 1.5, &case);
        };
        lands(&mut game, "at the start");

        game.teleport(body, Vec3::new(3000.5, 4.0, -3000.5));
        lands(&mut game, "after a teleport");

        game.settle();
        assert!(!game.status(|status| status.is_loaded(BlockPos::containing(home))));
        game.teleport(body, home);
        lands(&mut game, "on returning");

        game.insert_on_default_world(floor.source());
        lands(&mut game, "when the world reloads under it");
    }
}

#[test]
fn a_held_body_is_announced_and_leaves_with_its_velocity() {
    let (floor, thrown) = (Floor::of(&["stone"]), Velocity { linear: Vec3::new(3.0, 1.0, -2.0), angular: Vec3::Y });
    let mut game = simulation(16, floor.source());
    let body = spawn_body(&mut game, Vec3::splat(8.0), (Collider::ball(0.5), GravityScale(0.0), thrown));
    watch_holds(&mut game, body);
    assert_waits_out_a_stall(&mut game, &floor, body, "a thrown ball");
    assert_eq!(game.world().resource::<Holds>().0, ["held"]);

    simulate(&mut game, body, 60);
    assert_eq!(game.world().resource::<Holds>().0, ["held", "released"]);
    assert!(velocity(&game, body).abs_diff_eq(thrown.linear, 1e-4));
    assert!(game.world().get::<Velocity>(body).unwrap().angular.abs_diff_eq(thrown.angular, 1e-4));
    assert!(position(&game, body).abs_diff_eq(Vec3::splat(8.0) + thrown.linear, 0.1));
}

#[test]
fn a_character_is_held_however_it_is_pushed() {
    let (floor, start, fall) = (Floor::of(&["stone"]), Vec3::new(8.5, 4.0, 8.5), Vec3::NEG_Y * 0.2);
    let mut game = simulation(16, floor.source());
    let parts =
        (Collider::capsule_y(0.6, 0.3), KinematicCharacterController::default(), Transform::from_translation(start));
    let character = game.world_mut().spawn(parts).id();
    watch_holds(&mut game, character);
    floor.stall(true);
    for _ in 0..120 {
        push(&mut game, character, fall);
        game.update();
    }
    assert_eq!(position(&game, character), start);

    floor.stall(false);
    for _ in 0..60 {
        push(&mut game, character, fall);
        simulate(&mut game, character, 1);
    }
    assert!((position(&game, character).y - 1.9).abs() < 0.05, "it is at {}", position(&game, character));
    assert_eq!(game.world().resource::<Holds>().0, ["held", "released"]);
}

#[test]
fn a_held_body_is_released_when_it_stops_being_dynamic() {
    for kind in [Some(RigidBody::KinematicPositionBased), Some(RigidBody::Fixed), None] {
        let floor = Floor::of(&["stone"]);
        let mut game = simulation(16, floor.source());
        let body = spawn_body(&mut game, Vec3::splat(8.0), cube(1.0));
        watch_holds(&mut game, body);
        floor.stall(true);
        game.until("the body is held", |game| is_held(game, body));
        match kind {
            Some(kind) => _ = game.world_mut().entity_mut(body).insert(kind),
            None => _ = game.world_mut().entity_mut(body).remove::<RigidBody>(),
        }
        game.update();
        floor.stall(false);
        assert_eq!(game.world().resource::<Holds>().0, ["held", "released"], "{kind:?}");
        assert!(game.world().get::<RigidBodyDisabled>(body).is_none(), "{kind:?} stays disabled");
    }
}

#[test]
fn a_body_that_the_game_disabled_stays_disabled() {
    let (mut game, start) = (simulation(16, Floor::of(&["stone"]).source()), Vec3::new(4.5, 4.0, 4.5));
    let disabled = spawn_body(&mut game, start, (cube(1.0), RigidBodyDisabled));
    let falling = spawn_body(&mut game, start + Vec3::X * 3.0, cube(1.0));
    assert_rests_at(&mut game, falling, 1.5, "the body beside it");
    assert!(game.world().get::<RigidBodyDisabled>(disabled).is_some());
    assert_eq!(position(&game, disabled), start);
}

#[test]
fn every_shape_lands_on_a_thin_floor_and_with_ccd_at_any_speed() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    for (name, shape) in shapes() {
        let dropped = spawn_body(&mut game, Vec3::new(5.5, 3.0, 5.5), shape.clone());
        assert_rests_at(&mut game, dropped, 1.5, name);
        game.world_mut().despawn(dropped);

        let fast = (shape, Ccd::enabled(), Velocity::linear(Vec3::NEG_Y * 200.0), LockedAxes::ROTATION_LOCKED);
        let fired = spawn_body(&mut game, Vec3::new(5.5, 100.0, 5.5), fast);
        for _ in 0..60 {
            simulate(&mut game, fired, 1);
            assert!(position(&game, fired).y > 1.0, "a fast {name} got into the floor");
        }
        assert_rests_at(&mut game, fired, 1.5, &format!("a fast {name}"));
        game.world_mut().despawn(fired);
    }
}
