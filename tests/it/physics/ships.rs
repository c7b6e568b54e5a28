//! Bodies in fluids, decks that carry them, and worlds that are bodies themselves.

use super::{Floor, STEP_SECONDS, cube, launch, position, simulate, simulate_all, simulation, spawn_body, velocity};
use crate::support::{Game, flat, settings};
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::*,
    motion::{Carrier, Holds, Hull},
    physics::{Buoyant, Immersion},
    prelude::*,
};

const DEPTH: i32 = 8;

/// With the height of its surface.
fn sea() -> (Game, f32) {
    let layers: Vec<_> = (0..=DEPTH).map(|y| if y == 0 { "stone" } else { "water" }).collect();
    let mut game = simulation(16, Floor::of(&layers).source());
    game.hold(BlockBox::around((0, 0, 0), 8));
    let top = game.read(|voxels| voxels.fluid((0, DEPTH, 0))).unwrap().unwrap().height;
    (game, DEPTH as f32 + top)
}

fn build(game: &mut Game, ship: Entity, from: (i32, i32, i32), to: (i32, i32, i32), state: &str) {
    let block = game.block(state);
    game.edit(|mut voxels| voxels.in_world_mut(ship).fill(BlockBox::new(from, to), block)).unwrap();
}

fn hull(game: &Game, ship: Entity) -> &Hull {
    game.world().get::<Hull>(ship).unwrap()
}

fn until_it_weighs(game: &mut Game, ship: Entity, mass: f32) {
    game.until("the hull is measured", |game| (hull(game, ship).mass() - mass).abs() < 1e-3);
}

/// A floor of 8 by 8 around its own origin, with walls of this height on it.
fn tub(game: &mut Game, at: Vec3, state: &str, walls: i32) -> Entity {
    let carrier = Carrier(BlockBox::new((-8, 0, -8), (7, 7, 7)));
    let parts = (VoxelWorld::new(settings(16)), flat(0), carrier, Transform::from_translation(at));
    let ship = game.world_mut().spawn(parts).id();
    game.until("the ship has loaded", |game| game.world().get::<Hull>(ship).is_some());
    build(game, ship, (-4, 0, -4), (3, walls, 3), state);
    build(game, ship, (-3, 1, -3), (2, walls + 1, 2), "air");
    game.until("the hull is measured", |game| hull(game, ship).mass() > 0.0);
    ship
}

fn set_afloat(game: &mut Game, ship: Entity) {
    game.world_mut().entity_mut(ship).insert((RigidBody::Dynamic, Velocity::zero(), Buoyant::default()));
}

fn in_frame_of(game: &Game, ship: Entity, body: Entity) -> Vec3 {
    game.world().get::<Transform>(ship).unwrap().compute_affine().inverse().transform_point3(position(game, body))
}

fn is_dry(game: &mut Game, point: Vec3) -> bool {
    game.world_mut().run_system_once(move |holds: Holds, voxels: Voxels| holds.is_dry(&voxels, point)).unwrap()
}

#[test]
fn a_body_floats_as_deep_as_it_is_dense_and_only_if_it_is_buoyant() {
    let (mut game, surface) = sea();
    let densities = [0.05, 0.25, 0.5, 0.75, 3.0];
    let spawn = |(index, density): (usize, f32)| {
        let parts = (Collider::cuboid(1.0, 0.25, 1.0), ColliderMassProperties::Density(density), Buoyant::default());
        spawn_body(&mut game, Vec3::new(index as f32 * 3.0 - 6.0, surface + 0.3, 0.0), parts)
    };
    let mut bodies: Vec<_> = densities.into_iter().enumerate().map(spawn).collect();
    let plain = spawn_body(&mut game, Vec3::new(0.0, surface, 5.0), (cube(0.5), ColliderMassProperties::Density(0.1)));
    bodies.push(plain);
    simulate_all(&mut game, &bodies, 360, |_| {});

    for (&body, density) in bodies.iter().zip(densities) {
        let expected = if density < 1.0 { surface + 0.25 - 0.5 * density } else { 1.25 };
        let (height, immersion) = (position(&game, body).y, game.world().get::<Immersion>(body).unwrap().0);
        assert!((height - expected).abs() < 0.04, "density {density}: it is at {height}, and not {expected}");
        assert!((immersion - density.min(1.0)).abs() < 0.08, "density {density}: {immersion} of it is under");
    }
    assert!((position(&game, plain).y - 1.25).abs() < 0.04);
}

#[test]
fn a_body_drifts_downstream() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    game.hold(BlockBox::around((0, 0, 0), 8));
    for level in 1..=6 {
        game.fill(BlockBox::new((level, 1, -3), (level, 1, 3)), &format!("flowing_water[level={level}]"));
    }
    let parts = (cube(0.3), ColliderMassProperties::Density(0.3), Buoyant::default());
    let body = spawn_body(&mut game, Vec3::new(1.5, 1.8, 0.5), parts);
    simulate(&mut game, body, 120);
    let end = position(&game, body);
    assert!(end.x > 2.5 && (end.z - 0.5).abs() < 0.2, "{end}");
}

#[test]
fn a_deck_carries_a_box_as_it_moves_turns_and_rises() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let deck = tub(&mut game, Vec3::new(0.0, 10.0, 0.0), "planks", 0);
    let cargo = spawn_body(&mut game, Vec3::new(1.5, 11.6, 0.5), cube(1.0));
    simulate(&mut game, cargo, 30);
    game.hold(BlockBox::around((0, 0, 0), 32));
    for step in 0..180 {
        // It gathers speed gently enough for friction.
        let effort = (step as f32 / 90.0).min(1.0) * STEP_SECONDS;
        let mut transform = game.world_mut().get_mut::<Transform>(deck).unwrap();
        transform.translation += Vec3::new(3.0, 2.0, 0.0) * effort;
        transform.rotate_y(0.4 * effort);
        game.update();
    }
    let aboard = in_frame_of(&game, deck, cargo);
    assert!(position(&game, cargo).x > 5.0 && aboard.distance(Vec3::new(1.5, 1.5, 0.5)) < 0.2, "{aboard}");
}

#[test]
fn a_hull_weighs_what_its_blocks_do() {
    let mut game = simulation(16, Floor::of(&[]).source());
    let ship = tub(&mut game, Vec3::ZERO, "planks", 0);
    until_it_weighs(&mut game, ship, 32.0);
    assert_eq!(hull(&game, ship).center_of_mass(), Vec3::new(0.0, 0.5, 0.0));
    build(&mut game, ship, (3, 1, 0), (3, 1, 0), "stone");
    build(&mut game, ship, (-4, 1, 0), (-4, 1, 0), "slab[type=bottom]");
    until_it_weighs(&mut game, ship, 34.75);
    assert!((hull(&game, ship).center_of_mass().x - (2.5 - 0.25) * 3.5 / 34.75).abs() < 1e-4);
    assert_eq!(hull(&game, ship).displacement(), 65.5);
}

#[test]
fn a_boat_denser_than_water_floats_on_the_air_in_it_until_it_is_holed() {
    let (mut game, surface) = sea();
    let boat = tub(&mut game, Vec3::new(0.0, surface - 3.0, 0.0), "planks", 3);
    build(&mut game, boat, (-4, 0, -4), (3, 0, 3), "stone");
    let mass = 64.0 * 2.5 + 28.0 * 3.0 * 0.5;
    until_it_weighs(&mut game, boat, mass);
    assert_eq!(hull(&game, boat).displacement(), 64.0 * 4.0);
    set_afloat(&mut game, boat);
    simulate(&mut game, boat, 300);
    let keel = position(&game, boat);
    assert!((surface - keel.y - mass / 64.0).abs() < 0.05, "its keel is at {keel}");
    let (inside, beside) = (keel + Vec3::Y * 1.5, keel + Vec3::new(5.0, 1.5, 0.0));
    assert!(is_dry(&mut game, inside) && !is_dry(&mut game, beside));

    // Below the waterline, and yet it lies on the floor of the hold.
    let parts = (cube(0.5), ColliderMassProperties::Density(0.1), Buoyant::default());
    let cargo = spawn_body(&mut game, inside, parts);
    simulate(&mut game, cargo, 60);
    assert!((in_frame_of(&game, boat, cargo).y - 1.25).abs() < 0.05);

    build(&mut game, boat, (3, 1, 0), (3, 1, 0), "air");
    until_it_weighs(&mut game, boat, mass - 0.5);
    simulate(&mut game, boat, 360);
    assert!((position(&game, boat).y - 1.0).abs() < 0.1, "it is at {}", position(&game, boat));
}

#[test]
fn a_boat_is_built_on_under_way() {
    let (mut game, surface) = sea();
    game.hold(BlockBox::around((0, 0, 0), 32));
    let boat = tub(&mut game, Vec3::new(0.0, surface - 0.7, 0.0), "planks", 1);
    set_afloat(&mut game, boat);
    game.world_mut().entity_mut(boat).insert(Buoyant::default().with_drag(0.1));
    simulate(&mut game, boat, 2);
    launch(&mut game, boat, Vec3::X * 2.0);
    simulate(&mut game, boat, 20);

    build(&mut game, boat, (-2, 1, -2), (1, 1, 1), "planks");
    let above = position(&game, boat) + Vec3::Y * 2.4;
    let cargo = spawn_body(&mut game, above, cube(0.5));
    let speed = velocity(&game, boat);
    launch(&mut game, cargo, speed);
    simulate(&mut game, cargo, 90);
    let aboard = in_frame_of(&game, boat, cargo);
    assert!(aboard.distance(Vec3::Y * 2.25) < 0.3, "the box is at {aboard}");
    assert!(velocity(&game, boat).x > 1.4 && position(&game, boat).x > 2.5, "{}", position(&game, boat));
}
