//! Bodies and walkers under a floating origin.

use super::{Floor, STEP_SECONDS, cube, is_held, simulate, spawn_body, spawn_character, stride, velocity};
use crate::support::{Game, settings};
use bevy::{math::DVec3, prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{
    bevy_rapier3d::prelude::*,
    motion::{Character, CharacterInput, VoxelMotionPlugin},
    origin::{AbsolutePosition, FloatingOrigin, OriginFocus, VoxelOriginPlugin},
    prelude::*,
};
use std::time::Duration;

const FIXED: TimestepMode = TimestepMode::Fixed { dt: STEP_SECONDS, substeps: 1 };

fn floating(mode: TimestepMode) -> Game {
    Game::with(settings(16), Floor::of(&["stone"]).source(), |app| {
        app.insert_resource(mode)
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(STEP_SECONDS)))
            .add_plugins((RapierPhysicsPlugin::<NoUserData>::default(), VoxelOriginPlugin::default()))
            .add_plugins(VoxelMotionPlugin::default());
    })
}

fn absolute(game: &Game, entity: Entity) -> DVec3 {
    game.world().resource::<FloatingOrigin>().to_absolute(super::position(game, entity))
}

fn shift_to(game: &mut Game, x: f64) {
    game.world_mut().resource_mut::<FloatingOrigin>().move_to(DVec3::X * x);
}

/// Where a box and a walker come to rest in a room that begins at `x`, counted from there.
fn resting_places(x: i32) -> [DVec3; 2] {
    let mut game = floating(FIXED);
    let corner = DVec3::X * f64::from(x);
    game.hold(BlockBox::around((x + 4, 0, 4), 24));
    for (from, to, state) in [((x, 1, 0), (x + 9, 4, 9), "bricks"), ((x + 1, 1, 1), (x + 8, 4, 8), "air")] {
        game.fill(BlockBox::new(from, to), state);
    }
    game.fill(BlockBox::new((x + 5, 1, 1), (x + 8, 1, 8)), "slab[type=bottom]");

    let slowly = CharacterInput::toward(DVec3::new(0.5, 0.0, 0.5));
    let start = AbsolutePosition::new(corner + DVec3::new(2.3, 1.0, 4.1));
    let walker = game.world_mut().spawn((Character::default(), slowly, start, OriginFocus)).id();
    let start = AbsolutePosition::new(corner + DVec3::new(5.9, 3.0, 2.3));
    let body = spawn_body(&mut game, Vec3::ZERO, (cube(0.8), start, Velocity::linear(Vec3::X)));
    simulate(&mut game, body, 300);
    [body, walker].map(|entity| absolute(&game, entity) - corner)
}

#[test]
fn a_box_and_a_walker_rest_in_the_same_places_at_any_distance() {
    let [body, walker] = resting_places(0);
    assert!((body.y - 1.9).abs() < 0.01 && body.x > 6.2, "{body}");
    assert!(walker.abs_diff_eq(DVec3::new(8.7, 1.5, 8.7), 1e-4), "{walker}");
    for x in [1_000_000, 100_000_000, -100_000_000, 999_999_888] {
        let far = resting_places(x);
        assert!(far[0].abs_diff_eq(body, 0.005) && far[1].abs_diff_eq(walker, 1e-4), "at {x}: {far:?}");
    }
}

#[test]
fn a_sliding_box_feels_no_shift() {
    let interpolated = TimestepMode::Interpolated { dt: STEP_SECONDS * 2.3, time_scale: 1.0, substeps: 1 };
    for mode in [FIXED, interpolated] {
        let mut game = floating(mode);
        game.hold(BlockBox::around((0, 0, 0), 32));
        let ice = Friction { coefficient: 0.0, combine_rule: CoefficientCombineRule::Min };
        let parts = (cube(1.0), ice, Velocity::linear(Vec3::X * 3.0), TransformInterpolation::default());
        let body = spawn_body(&mut game, Vec3::new(2.0, 1.5, 8.0), parts);
        simulate(&mut game, body, 30);
        for frame in 0..60 {
            if frame % 7 == 0 {
                shift_to(&mut game, f64::from(frame % 3 - 1) * 512.0);
            }
            let before = absolute(&game, body);
            game.update();
            let moved = absolute(&game, body) - before;
            assert!(moved.abs_diff_eq(DVec3::X * 0.05, 0.005), "{mode:?}, frame {frame}: {moved}");
        }
    }
}

#[test]
fn kinematic_bodies_and_controllers_feel_no_shift() {
    let mut game = floating(FIXED);
    let table =
        (RigidBody::KinematicPositionBased, Collider::cuboid(2.0, 0.5, 2.0), Transform::from_xyz(8.0, 4.0, 8.0));
    game.world_mut().spawn(table);
    let dish = spawn_body(&mut game, Vec3::new(8.0, 5.0, 8.0), cube(1.0));
    let character = spawn_character(&mut game, Vec3::new(2.0, 2.0, 2.0), None);
    simulate(&mut game, dish, 30);
    stride(&mut game, character, Vec3::NEG_Y * 0.5, 3);
    for x in [1024.0, -256.0, 0.0] {
        shift_to(&mut game, x);
        super::walk(&mut game, character, Vec3::NEG_Y * 0.5);
        assert!(velocity(&game, dish).length() < 0.02, "{}", velocity(&game, dish));
        assert!(absolute(&game, character).abs_diff_eq(DVec3::new(2.0, 1.9, 2.0), 0.05));
    }
}

#[test]
fn a_body_that_is_left_far_behind_waits_where_it_was() {
    let mut game = floating(FIXED);
    let body = spawn_body(&mut game, Vec3::new(3.3, 1.5, 4.7), cube(1.0));
    simulate(&mut game, body, 30);
    let before = absolute(&game, body);
    shift_to(&mut game, 1e9);
    game.settle();
    assert!(is_held(&game, body));
    shift_to(&mut game, 0.0);
    simulate(&mut game, body, 10);
    assert!(absolute(&game, body).abs_diff_eq(before, 0.005), "{}", absolute(&game, body));
}
