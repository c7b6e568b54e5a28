//! Colliders follow the blocks, their edits and their world, and exist only where they are needed.

use super::{Floor, assert_rests_at, cube, is_held, launch, simulate, simulation, spawn_body, velocity};
use crate::support::{Game, WIDTHS, flat};
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::*,
    physics::{NeedsGround, TerrainCollider},
    prelude::*,
};
use std::f32::consts::{FRAC_PI_2, PI};

/// The block that one of rapier's rays hits, and the distance to it.
fn cast(game: &mut Game, origin: Vec3, direction: Vec3) -> Option<(BlockPos, f32)> {
    let system = move |rapier: ReadRapierContext, terrain: Query<&TerrainCollider>| -> Option<(BlockPos, f32)> {
        let (rapier, filter) = (rapier.single().unwrap(), QueryFilter::only_fixed());
        let (entity, hit) = rapier.cast_ray_and_get_normal(origin, direction, 20.0, true, filter)?;
        Some((terrain.get(entity).unwrap().block_at(hit.point, hit.normal), hit.time_of_impact))
    };
    game.world_mut().run_system_once(system).unwrap()
}

/// The world and the block behind each of a body's contacts.
fn touched_blocks(game: &mut Game, body: Entity) -> Vec<(Entity, BlockPos)> {
    let system = move |rapier: ReadRapierContext, terrain: Query<&TerrainCollider>| -> Vec<(Entity, BlockPos)> {
        let (rapier, mut touched) = (rapier.single().unwrap(), Vec::new());
        for pair in rapier.contact_pairs_with(body) {
            let (other, outward) =
                if pair.collider1() == Some(body) { (pair.collider2(), -1.0) } else { (pair.collider1(), 1.0) };
            let ground = terrain.get(other.unwrap()).unwrap();
            for manifold in pair.manifolds() {
                for contact in manifold.solver_contacts() {
                    touched.push((ground.world(), ground.block_at(contact.point(), manifold.normal() * outward)));
                }
            }
        }
        touched
    };
    game.world_mut().run_system_once(system).unwrap()
}

#[test]
fn a_sleeping_box_falls_when_its_support_is_mined() {
    for width in WIDTHS {
        let (mut game, x) = (simulation(width, flat(16)), width as i32 - 1);
        game.hold(BlockPos::new(x, 0, 0).into());
        game.place((x, 16, 0), "stone");
        let body = spawn_body(&mut game, BlockPos::new(x, 17, 0).center(), (cube(0.8), Sleeping::default()));
        // The first support is all that its collider holds; the second is a small part of another.
        for y in [16, 15] {
            simulate(&mut game, body, 300);
            assert!(game.world().get::<Sleeping>(body).unwrap().sleeping);
            game.place((x, y, 0), "air");
            assert_rests_at(&mut game, body, y as f32 + 0.4, &format!("mined at y = {y}, at width {width}"));
        }
    }
}

#[test]
fn an_edit_reaches_the_very_next_step() {
    let mut game = simulation(16, flat(16));
    let resting = spawn_body(&mut game, Vec3::new(4.5, 16.4, 4.5), (cube(0.8), Sleeping::disabled()));
    let floating = spawn_body(&mut game, Vec3::new(9.5, 20.5, 9.5), (Collider::ball(0.5), GravityScale(0.0)));
    assert_rests_at(&mut game, resting, 16.4, "before the edit");
    simulate(&mut game, floating, 1);

    game.place((4, 15, 4), "air");
    game.place((10, 20, 9), "stone");
    launch(&mut game, floating, Vec3::X * 6.0);
    game.update();
    assert!(!is_held(&game, resting) && !is_held(&game, floating));
    assert!(velocity(&game, resting).y < -0.1, "the mined block still holds the box up");
    assert!(velocity(&game, floating).x < 1.0, "the new block does not stop the ball");
}

#[test]
fn models_collide_by_their_boxes_and_plants_and_fluids_not_at_all() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    game.hold(BlockPos::new(8, 1, 8).into());
    for (state, z, top) in [
        ("slab", 0.5, 0.5),
        ("slab[type=top]", 0.5, 1.0),
        ("stairs[facing=north]", 0.25, 1.0),
        ("stairs[facing=north]", 0.75, 0.5),
        ("fence", 0.5, 1.0),
        ("fence", 0.15, 0.0),
        ("snow_layer[layers=2]", 0.5, 0.25),
        ("glass", 0.5, 1.0),
        ("tall_grass", 0.5, 0.0),
        ("torch", 0.5, 0.0),
        ("water", 0.5, 0.0),
        ("lava", 0.5, 0.0),
    ] {
        game.place((8, 1, 8), state);
        let body = spawn_body(&mut game, Vec3::new(8.5, 2.2, 8.0 + z), (cube(0.2), LockedAxes::ROTATION_LOCKED));
        assert_rests_at(&mut game, body, 1.1 + top, &format!("{state} at z = {z}"));
        game.world_mut().despawn(body);
    }
}

#[test]
fn colliders_exist_only_near_bodies_and_are_freed() {
    let mut game = simulation(16, flat(16));
    game.loader(Vec3::ZERO, 64);
    game.settle();
    assert_eq!(game.count::<TerrainCollider>(), 0);

    let above_ground = Vec3::new(8.5, 17.0, 8.5);
    let body = spawn_body(&mut game, above_ground, cube(1.0));
    assert_rests_at(&mut game, body, 16.5, "the first box");
    assert!((1..=9).contains(&game.count::<TerrainCollider>()));
    game.world_mut().despawn(body);
    (0..150).for_each(|_| game.update());
    assert_eq!(game.count::<Collider>(), 0);

    let body = spawn_body(&mut game, above_ground, cube(1.0));
    assert_rests_at(&mut game, body, 16.5, "the second box");
    let world = game.world_entity();
    game.release(world);
    assert_eq!(game.count::<TerrainCollider>(), 0);
}

#[test]
fn ray_hits_and_contacts_name_their_block() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    game.hold(BlockPos::new(-8, 1, -8).into());
    for (x, state) in [(-10, "stone"), (-8, "slab"), (-6, "fence")] {
        game.place((x, 1, -8), state);
    }
    game.world_mut().spawn((NeedsGround(4.0), Transform::from_xyz(-8.0, 2.0, -8.0)));
    game.until("rays hit the ground", |game| cast(game, Vec3::new(-3.5, 5.0, -7.5), Vec3::NEG_Y).is_some());
    game.update();
    for (origin, direction, block, distance) in [
        (Vec3::new(-3.5, 5.0, -7.5), Vec3::NEG_Y, (-4, 0, -8), 4.0),
        (Vec3::new(-9.01, 5.0, -7.99), Vec3::NEG_Y, (-10, 1, -8), 3.0),
        (Vec3::new(-12.0, 1.01, -7.5), Vec3::X, (-10, 1, -8), 2.0),
        (Vec3::new(-7.3, 5.0, -7.3), Vec3::NEG_Y, (-8, 1, -8), 3.5),
        (Vec3::new(-5.5, 1.5, -5.0), Vec3::NEG_Z, (-6, 1, -8), 2.375),
    ] {
        let (hit, travelled) = cast(&mut game, origin, direction).unwrap();
        assert_eq!(hit, BlockPos::from(block), "from {origin}");
        assert!((travelled - distance).abs() < 1e-3, "from {origin} it is {travelled} away");
    }

    let ball = spawn_body(&mut game, Vec3::new(-9.5, 2.5, -7.5), (Collider::ball(0.3), Sleeping::disabled()));
    assert_rests_at(&mut game, ball, 2.3, "the ball");
    let mut touched = touched_blocks(&mut game, ball);
    touched.dedup();
    assert_eq!(touched, [(game.world_entity(), BlockPos::new(-10, 1, -8))]);
}

#[test]
fn a_moved_and_turned_world_collides_where_it_stands() {
    let block = BlockPos::new(20, 40, -5);
    for tilt in [Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2), Quat::from_rotation_x(PI)] {
        let mut game = simulation(16, Floor::of(&[]).source());
        let placement = Transform::from_xyz(100.5, 20.25, -40.0).with_rotation(Quat::from_rotation_y(0.7) * tilt);
        game.insert_on_default_world(placement);
        game.hold(block.into());
        game.place(block, "stone");

        let (middle, case) = (placement.transform_point(block.center()), format!("tilted by {tilt}"));
        let body = spawn_body(&mut game, middle + Vec3::Y * 1.2, cube(0.4));
        assert_rests_at(&mut game, body, middle.y + 0.7, &case);
        assert_eq!(cast(&mut game, middle + Vec3::Y * 3.0, Vec3::NEG_Y).unwrap().0, block, "{case}");

        let world = game.world_entity();
        game.teleport(world, placement.translation - Vec3::Y * 0.75);
        assert_rests_at(&mut game, body, middle.y - 0.05, &format!("{case}, then lowered"));
    }
}
