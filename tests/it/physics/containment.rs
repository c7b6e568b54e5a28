//! No dynamic body gets into or through the blocks, whatever its shape, size and speed.

use super::{
    Floor, STEP_SECONDS, assert_rests_at, cube, mesh_cube, position, simulate, simulate_all, simulation, spawn_body,
    thrown, velocity,
};
use crate::support::{Game, settings};
use bevy::{prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{bevy_rapier3d::prelude::*, prelude::*};
use fastrand::Rng;
use std::time::Duration;

const TOP_SPEED: f32 = 500.0;
/// Meets the terrain, but not its own kind.
const LONER: CollisionGroups = CollisionGroups::new(Group::GROUP_2, Group::GROUP_1);
const ROOM_MIN: Vec3 = Vec3::new(2.0, 18.0, 2.0);
const ROOM_MAX: Vec3 = Vec3::new(14.0, 30.0, 14.0);

/// Each is `size` tall, and has its centre at its origin.
fn shapes_of(size: f32) -> [(&'static str, Collider); 8] {
    let half = size / 2.0;
    let corners: Vec<_> = BlockBox::new((0, 0, 0), (1, 1, 1)).iter().map(|pos| (pos.center() - 1.0) * size).collect();
    let twins = [-half, half].map(|x| (Vec3::X * x, Quat::IDENTITY, cube(size)));
    [
        ("ball", Collider::ball(half)),
        ("box", cube(size)),
        ("capsule", Collider::capsule_y(half / 2.0, half / 2.0)),
        ("cylinder", Collider::cylinder(half, half)),
        ("convex hull", Collider::convex_hull(&corners).unwrap()),
        ("compound", Collider::compound(twins.to_vec())),
        ("mesh", mesh_cube(size)),
        ("voxels", Collider::voxels(Vec3::splat(half), &around_the_origin())),
    ]
}

fn around_the_origin() -> Vec<IVec3> {
    BlockBox::new((-1, -1, -1), (0, 0, 0)).iter().map(BlockPos::as_ivec3).collect()
}

/// Spread evenly over the orders of magnitude.
fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(rng.f32())
}

fn in_unit_cube(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

fn ccd(rng: &mut Rng) -> Ccd {
    Ccd { enabled: rng.bool() }
}

/// Throws bodies about in a room whose walls are one block thick.
fn assert_a_room_holds(game: &mut Game, placement: Transform, count: usize, case: &str) {
    game.insert_on_default_world(placement);
    game.hold(BlockBox::new((-48, 0, -48), (63, 0, 63)));
    let room = BlockBox::new(ROOM_MIN.as_ivec3(), ROOM_MAX.as_ivec3() - 1);
    game.fill(room.grown(1), "stone");
    game.fill(room, "air");

    let mut rng = Rng::with_seed(count as u64);
    let (mut bodies, mut names) = (Vec::new(), Vec::new());
    for index in 0..count {
        let size = between(&mut rng, 0.05, 1.5);
        let (name, shape) = shapes_of(size)[index % 8].clone();
        let speed = if index.is_multiple_of(3) { TOP_SPEED } else { between(&mut rng, 5.0, TOP_SPEED) };
        let linear = (in_unit_cube(&mut rng) - 0.5).normalize() * speed;
        let motion = Velocity { linear, angular: in_unit_cube(&mut rng) * 10.0 };
        let at = placement.transform_point(ROOM_MIN + 2.0 + in_unit_cube(&mut rng) * 8.0);
        let body = spawn_body(game, at, (shape, motion, ccd(&mut rng), Restitution::coefficient(rng.f32())));
        if rng.bool() {
            game.world_mut().entity_mut(body).insert(LONER);
        }
        bodies.push(body);
        names.push(format!("{case}: a {name} of size {size} at speed {speed}"));
    }
    let to_local = placement.compute_affine().inverse();
    simulate_all(game, &bodies, 40, |game| {
        for (&body, name) in bodies.iter().zip(&names) {
            let at = to_local.transform_point3(position(game, body));
            assert!(at.cmpge(ROOM_MIN - 1e-3).all() && at.cmple(ROOM_MAX + 1e-3).all(), "{name} is at {at}");
        }
    });
}

#[test]
fn a_small_slow_ball_stops_at_the_edge_of_a_cube() {
    let mut game = simulation(16, Floor::of(&[]).source());
    game.hold(BlockPos::new(7, 23, 7).into());
    game.fill(BlockBox::new((6, 22, 6), (8, 24, 8)), "stone");
    let parts = (Collider::ball(0.1), Ccd::enabled(), thrown(Vec3::X * 10.0));
    let ball = spawn_body(&mut game, Vec3::new(4.89, 24.7, 7.5), parts);
    simulate(&mut game, ball, 40);
    assert!(position(&game, ball).abs_diff_eq(Vec3::new(5.9, 24.7, 7.5), 0.02), "at {}", position(&game, ball));
}

#[test]
fn a_mesh_rests_on_blocks_and_on_slabs() {
    for (layers, top) in [(["stone", "stone"], 2.0), (["stone", "slab"], 1.5)] {
        let mut game = simulation(16, Floor::of(&layers).source());
        let body = spawn_body(&mut game, Vec3::new(5.3, top + 1.0, 5.6), mesh_cube(1.0));
        assert_rests_at(&mut game, body, top + 0.5, layers[1]);
    }
}

#[test]
fn bodies_fired_at_a_thin_floor_come_to_rest_as_on_a_cuboid() {
    let mut terrain = simulation(16, Floor::of(&["stone"]).source());
    let mut control = simulation(16, Floor::of(&[]).source());
    control.world_mut().spawn((Collider::cuboid(50.0, 0.5, 50.0), Transform::from_xyz(0.0, 0.5, 0.0)));

    let mut rng = Rng::with_seed(1);
    let (mut fired, mut lowered, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for index in 0..96 {
        let (size, speed) = (between(&mut rng, 0.05, 1.5), between(&mut rng, 20.0, TOP_SPEED));
        let (name, shape) = shapes_of(size)[index % 8].clone();
        let at = Vec3::new(2.0, 3.0, 2.0) + in_unit_cube(&mut rng) * 20.0;
        let parts = (shape, LONER, LockedAxes::ROTATION_LOCKED, ccd(&mut rng));
        fired.push(spawn_body(&mut terrain, at, (parts.clone(), Velocity::linear(Vec3::NEG_Y * speed))));
        // Rapier alone would lose the fast ones, so the control's are set down gently.
        lowered.push(spawn_body(&mut control, at.with_y(1.01 + size / 2.0), parts));
        names.push(format!("a {name} of size {size} at speed {speed}"));
    }
    simulate_all(&mut control, &lowered, 30, |_| {});
    simulate_all(&mut terrain, &fired, 150, |game| {
        for (&body, name) in fired.iter().zip(&names) {
            assert!(position(game, body).y >= 1.0, "{name} is at {}", position(game, body));
        }
    });
    for (index, name) in names.iter().enumerate() {
        let (height, expected) = (position(&terrain, fired[index]).y, position(&control, lowered[index]).y);
        assert!((height - expected).abs() < 0.03, "{name} rests at y = {height}, and on a cuboid at {expected}");
    }
}

#[test]
fn no_body_leaves_a_room() {
    assert_a_room_holds(&mut simulation(16, Floor::of(&[]).source()), Transform::IDENTITY, 96, "in place");
}

#[test]
fn no_body_leaves_a_room_that_is_moved_turned_scaled_and_mirrored() {
    let placement = Transform::from_xyz(300.5, -20.25, 40.0)
        .with_rotation(Quat::from_euler(EulerRot::XYZ, 0.4, 0.7, 1.9))
        .with_scale(Vec3::new(1.5, -1.0, 2.0));
    assert_a_room_holds(&mut simulation(16, Floor::of(&[]).source()), placement, 32, "transformed");
}

#[test]
fn no_body_leaves_a_room_however_rapier_is_stepped() {
    let (dt, time_scale) = (STEP_SECONDS, 1.0);
    for (mode, steps_per_frame, is_in_fixed_schedule) in [
        (TimestepMode::Fixed { dt, substeps: 3 }, 1.0, false),
        (TimestepMode::Variable { max_dt: dt * 2.0, time_scale, substeps: 1 }, 1.5, false),
        (TimestepMode::Interpolated { dt, time_scale, substeps: 1 }, 0.4, false),
        (TimestepMode::Interpolated { dt, time_scale, substeps: 1 }, 2.5, false),
        (TimestepMode::Fixed { dt, substeps: 1 }, 1.5, true),
    ] {
        let mut game = Game::with(settings(16), Floor::of(&[]).source(), |app| {
            let rapier = RapierPhysicsPlugin::<NoUserData>::default();
            app.insert_resource(mode)
                .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(dt * steps_per_frame)))
                .add_plugins(if is_in_fixed_schedule { rapier.in_fixed_schedule() } else { rapier });
            app.add_observer(|added: On<Add, RigidBody>, mut commands: Commands| {
                commands.entity(added.entity).insert(TransformInterpolation::default());
            });
        });
        assert_a_room_holds(&mut game, Transform::IDENTITY, 24, &format!("{mode:?} at {steps_per_frame} a frame"));
    }
}

#[test]
fn thin_blocks_stop_a_bullet_that_hits_them_and_no_other() {
    let mut game = simulation(16, Floor::of(&[]).source());
    game.hold(BlockPos::new(8, 8, 8).into());
    let mut shots = Vec::new();
    for (z, state, aim, is_stopped) in [
        (1, "glass_pane", Vec2::new(0.5, 0.5), true),
        (3, "fence", Vec2::new(0.5, 0.5), true),
        (5, "fence", Vec2::new(0.5, 0.1), false),
        (7, "slab", Vec2::new(0.25, 0.5), true),
        (9, "slab", Vec2::new(0.75, 0.5), false),
        (11, "water", Vec2::new(0.5, 0.5), false),
    ] {
        game.place((8, 8, z), state);
        let from = Vec3::new(2.0, 8.0 + aim.x, z as f32 + aim.y);
        let bullet = spawn_body(&mut game, from, (Collider::ball(0.025), thrown(Vec3::X * 200.0)));
        shots.push((bullet, state, is_stopped));
    }
    let bullets: Vec<_> = shots.iter().map(|shot| shot.0).collect();
    simulate_all(&mut game, &bullets, 5, |_| {});
    for (bullet, state, is_stopped) in shots {
        let at = position(&game, bullet);
        assert_eq!(at.x < 8.5, is_stopped, "the bullet fired at {state} is at {at}");
    }
}

#[test]
fn a_fast_ball_bounces_and_keeps_its_speed_along_the_floor() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let frictionless = Friction { coefficient: 0.0, combine_rule: CoefficientCombineRule::Min };
    for coefficient in [0.0, 0.8] {
        let restitution = Restitution { coefficient, combine_rule: CoefficientCombineRule::Max };
        let parts = (Collider::ball(0.1), frictionless, restitution, thrown(Vec3::new(30.0, -200.0, 0.0)));
        let ball = spawn_body(&mut game, Vec3::new(2.3, 6.0, 8.5), parts);
        simulate(&mut game, ball, 6);
        let (moving, expected) = (velocity(&game, ball), Vec3::new(30.0, 200.0 * coefficient, 0.0));
        assert!(moving.abs_diff_eq(expected, 4.0), "it moves at {moving}, not {expected}");
        game.world_mut().despawn(ball);
    }
}

#[test]
fn a_child_collider_far_from_its_body_is_stopped() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let parts = (LockedAxes::ROTATION_LOCKED, Velocity::linear(Vec3::NEG_Y * 300.0));
    let body = spawn_body(&mut game, Vec3::new(5.5, 20.0, 5.5), parts);
    game.world_mut().spawn((ChildOf(body), cube(0.2), Transform::from_xyz(1.0, -3.0, 0.0)));
    assert_rests_at(&mut game, body, 4.1, "the parent");
}

#[test]
fn a_second_world_stops_bodies_too() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let upper = (VoxelWorld::new(settings(16)), Floor::of(&["stone"]).source(), Transform::from_xyz(0.0, 40.0, 0.0));
    let upper = game.world_mut().spawn(upper).id();
    let lower = game.world_entity();
    let bullet = (Collider::ball(0.1), Velocity::linear(Vec3::NEG_Y * 300.0));
    for (world, top) in [(lower, 1.0), (upper, 41.0)] {
        let body = spawn_body(&mut game, Vec3::new(5.5, 60.0, 5.5), (bullet.clone(), InWorld(world)));
        assert_rests_at(&mut game, body, top + 0.1, "a body of one world");
        game.world_mut().despawn(body);
    }
    let body = spawn_body(&mut game, Vec3::new(5.5, 60.0, 5.5), bullet);
    assert_rests_at(&mut game, body, 41.1, "a body of both worlds");
}

#[test]
fn a_body_that_outruns_loading_in_one_step_stops_at_the_border() {
    let mut game = simulation(16, Floor::of(&[]).source());
    let ball = spawn_body(&mut game, Vec3::splat(8.0), (Collider::ball(0.5), GravityScale(0.0)));
    simulate(&mut game, ball, 2);
    let kick = ExternalImpulse { impulse: Vec3::X * 20_000.0, ..default() };
    game.world_mut().entity_mut(ball).insert(kick);
    game.update();
    let at = position(&game, ball);
    assert!(at.x > 12.0 && at.x < 200.0, "it is at {at}");
    assert!(velocity(&game, ball).x > 20_000.0, "it has lost its speed");
}

#[test]
fn a_mirrored_world_has_its_blocks_on_the_other_side() {
    for scale in [Vec3::new(-1.0, 1.0, 1.0), Vec3::new(2.0, 1.0, -0.5)] {
        let mut game = simulation(16, Floor::of(&[]).source());
        game.insert_on_default_world(Transform::from_scale(scale));
        game.hold(BlockPos::new(8, 8, 8).into());
        for (x, state, top) in [(3, "stone", 9.0), (6, "slab", 8.5), (9, "fence", 9.0)] {
            game.place((x, 8, 5), state);
            let above = BlockPos::new(x, 9, 5).center() * scale;
            let body = spawn_body(&mut game, above, (cube(0.2), LockedAxes::ROTATION_LOCKED));
            assert_rests_at(&mut game, body, top + 0.1, &format!("{state} at scale {scale}"));
        }
    }
}
