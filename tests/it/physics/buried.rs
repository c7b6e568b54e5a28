//! A body that is put inside the blocks comes out or stays still, and one that may be there is left alone.

use super::{Floor, assert_rests_at, cube, position, simulate, simulate_all, simulation, spawn_body, velocity};
use crate::support::flat;
use bevy::prelude::*;
use bevy_strata::{bevy_rapier3d::prelude::*, prelude::*};

#[test]
fn a_body_just_under_the_surface_comes_up_without_being_flung() {
    let mut game = simulation(16, flat(16));
    for (x, depth) in [(3.5, 0.1), (6.0, 0.7), (9.3, 2.2)] {
        let body = spawn_body(&mut game, Vec3::new(x, 16.0 - depth, 5.5), Collider::ball(0.3));
        simulate_all(&mut game, &[body], 10, |game| assert!(velocity(game, body).length() < 1.0));
        assert_rests_at(&mut game, body, 16.3, &format!("from {depth} down"));
    }
}

#[test]
fn blocks_placed_on_a_sleeping_body_lift_it_and_do_not_push_it_through_the_floor() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let body = spawn_body(&mut game, Vec3::new(8.5, 1.2, 8.5), cube(0.2));
    simulate(&mut game, body, 300);
    game.fill(BlockBox::new((4, 1, 4), (12, 2, 12)), "stone");
    assert_rests_at(&mut game, body, 3.1, "under two layers");
}

#[test]
fn a_body_deep_in_rock_stays_still_until_it_is_dug_out() {
    let (mut game, start) = (simulation(16, flat(32)), Vec3::new(8.5, 16.5, 8.5));
    let body = spawn_body(&mut game, start, cube(0.4));
    simulate_all(&mut game, &[body], 200, |game| assert_eq!(position(game, body), start));
    game.fill(BlockBox::new((8, 14, 8), (8, 16, 8)), "air");
    assert_rests_at(&mut game, body, 14.2, "dug out");
}

#[test]
fn a_teleport_goes_through_the_ground() {
    let mut game = simulation(16, Floor::of(&["stone", "air", "air", "air", "stone"]).source());
    let body = spawn_body(&mut game, Vec3::new(8.5, 5.5, 8.5), cube(0.8));
    assert_rests_at(&mut game, body, 5.4, "upstairs");
    game.teleport(body, Vec3::new(8.5, 2.0, 8.5));
    assert_rests_at(&mut game, body, 1.4, "downstairs");
}

#[test]
fn a_ring_falls_around_a_post() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    game.hold(BlockPos::new(8, 1, 8).into());
    game.fill(BlockBox::new((8, 1, 8), (8, 3, 8)), "stone");
    let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|outward| {
        let half = Vec3::new(1.2, 0.2, 1.2) - outward.abs();
        (outward, Quat::IDENTITY, Collider::cuboid(half.x, half.y, half.z))
    });
    let ring = spawn_body(&mut game, Vec3::new(8.5, 5.0, 8.5), Collider::compound(sides.to_vec()));
    assert_rests_at(&mut game, ring, 1.2, "the ring");
    assert!(position(&game, ring).xz().abs_diff_eq(Vec2::splat(8.5), 0.3));
}

#[test]
fn what_does_not_collide_with_the_terrain_passes_through_it() {
    let mut game = simulation(16, flat(16));
    let bodies = [2.0, 4.0, 6.0, 8.0, 10.0].map(|x| {
        let parts = (cube(0.5), Velocity::linear(Vec3::NEG_Y * 30.0), AdditionalMassProperties::Mass(1.0));
        spawn_body(&mut game, Vec3::new(x, 18.0, 8.0), parts)
    });
    let ecs = game.world_mut();
    ecs.entity_mut(bodies[0]).insert(Sensor);
    ecs.entity_mut(bodies[1]).insert(RigidBody::KinematicVelocityBased);
    ecs.entity_mut(bodies[2]).insert(CollisionGroups::new(Group::ALL, Group::NONE));
    ecs.entity_mut(bodies[3]).insert(SolverGroups::new(Group::ALL, Group::NONE));
    ecs.entity_mut(bodies[4]).insert(ColliderDisabled);
    simulate_all(&mut game, &bodies, 20, |_| {});
    for (index, body) in bodies.into_iter().enumerate() {
        assert!(position(&game, body).y < 12.0, "body {index} is at {}", position(&game, body));
    }
}
