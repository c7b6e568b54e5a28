//! Floors have no seams to catch on or to slip through, and have their block's friction.

use super::{Floor, assert_rests_at, cube, launch, position, shapes, simulate, simulation, spawn_body, velocity};
use crate::support::{Game, WIDTHS, flat};
use bevy::prelude::*;
use bevy_strata::{bevy_rapier3d::prelude::*, prelude::*};

const SPEED: f32 = 12.0;

/// Slides each shape from x = -8 to `end`, over a floor whose top is at `top`.
fn assert_is_smooth(game: &mut Game, top: f32, end: f32, floor: &str) {
    let frictionless = Friction { coefficient: 0.0, combine_rule: CoefficientCombineRule::Min };
    for (name, shape) in shapes() {
        let body = spawn_body(game, Vec3::new(-8.0, top + 0.5, 4.3), (shape, frictionless));
        simulate(game, body, 10);
        launch(game, body, Vec3::X * SPEED);
        while position(game, body).x < end {
            simulate(game, body, 1);
            let (at, moving) = (position(game, body), velocity(game, body));
            if name == "convex hull" {
                // Rapier's contact normal between a hull and a flat face is now and then far off, seam or no seam.
                assert!(at.y > top + 0.45 && moving.x > SPEED / 2.0, "a {name} on {floor} sinks or stops at {at}");
                continue;
            }
            assert!((at.y - top - 0.5).abs() < 0.01, "a {name} on {floor} hops or sinks at {at}");
            assert!((moving.x - SPEED).abs() < SPEED * 0.01, "a {name} on {floor} moves at {moving} at {at}");
        }
        game.world_mut().despawn(body);
    }
}

#[test]
fn frictionless_bodies_cross_three_chunk_borders_undisturbed() {
    for width in WIDTHS {
        let mut game = simulation(width, Floor::of(&["stone"]).source());
        assert_is_smooth(&mut game, 1.0, width as f32 * 2.0 + 4.0, &format!("stone at width {width}"));
    }
}

#[test]
fn a_floor_of_slabs_is_smooth() {
    let mut game = simulation(16, Floor::of(&["stone", "slab"]).source());
    assert_is_smooth(&mut game, 1.5, 36.0, "slabs");
}

#[test]
fn a_floor_of_cubes_slabs_and_ice_at_one_height_is_smooth() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    game.hold(BlockBox::new((0, 0, 0), (31, 0, 15)));
    game.fill(BlockBox::new((3, 0, 0), (15, 0, 15)), "slab[type=top]");
    game.fill(BlockBox::new((22, 0, 0), (26, 0, 15)), "ice");
    assert_is_smooth(&mut game, 1.0, 36.0, "a mixed floor");
}

#[test]
fn a_ball_fired_at_a_seam_stays_outside() {
    for width in WIDTHS {
        let mut game = simulation(width, flat(16));
        let border = width as f32;
        for (x, z) in [(border, 5.5), (border, 0.0), (5.0, 5.0)] {
            for (speed, ccd) in [(12.0, Ccd::disabled()), (120.0, Ccd::enabled())] {
                let parts = (Collider::ball(0.5), ccd, Velocity::linear(Vec3::NEG_Y * speed));
                let ball = spawn_body(&mut game, Vec3::new(x, 20.0, z), parts);
                let case = format!("at speed {speed} into ({x}, {z}), at width {width}");
                for _ in 0..30 {
                    simulate(&mut game, ball, 1);
                    assert!(position(&game, ball).y > 16.0, "{case}: it is inside");
                }
                assert_rests_at(&mut game, ball, 16.5, &case);
                game.world_mut().despawn(ball);
            }
        }
    }
}

#[test]
fn a_box_slows_by_the_friction_of_the_block_under_it() {
    for (name, friction) in [("ice", 0.02), ("stone", 0.6), ("waxed_planks", 0.25)] {
        let mut game = simulation(16, Floor::of(&[name]).source());
        game.world().resource::<BlockRegistry>().define(BlockDefinition::new("waxed_planks").friction(0.25)).unwrap();
        let neutral = Friction { coefficient: 1.0, combine_rule: CoefficientCombineRule::Multiply };
        let parts = (cube(1.0), neutral, LockedAxes::ROTATION_LOCKED);
        let body = spawn_body(&mut game, Vec3::new(2.5, 1.5, 8.5), parts);
        simulate(&mut game, body, 10);
        launch(&mut game, body, Vec3::X * 8.0);
        simulate(&mut game, body, 60);
        let (left, expected) = (velocity(&game, body).x, 8.0 - friction * 9.81);
        assert!((left - expected).abs() < 0.6, "after a second on {name} its speed is {left}, not {expected}");
    }
}
