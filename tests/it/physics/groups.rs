//! The terrain has the groups that its world gives it, and the boxes for casts never show.

use super::{Floor, assert_rests_at, cube, position, simulate, simulation, spawn_body, spawn_character, stride};
use crate::support::flat;
use bevy::prelude::*;
use bevy_strata::{bevy_rapier3d::prelude::*, physics::TerrainGroups, prelude::*};

const TERRAIN: CollisionGroups = CollisionGroups::new(Group::GROUP_3, Group::ALL);
const MEETS_TERRAIN: CollisionGroups = CollisionGroups::new(Group::GROUP_1, Group::GROUP_3);

#[test]
fn a_character_with_filter_groups_is_grounded_while_it_pushes_against_a_block() {
    let mut game = simulation(16, flat(16));
    game.insert_on_default_world(TerrainGroups::new(TERRAIN));
    game.hold(BlockPos::new(8, 16, 8).into());
    game.fill(BlockBox::new((10, 16, 0), (10, 18, 15)), "stone");
    let character = spawn_character(&mut game, Vec3::new(8.5, 17.0, 8.5), Some(MEETS_TERRAIN));
    assert!(stride(&mut game, character, Vec3::new(0.1, -0.05, 0.0), 30).grounded);
    let at = position(&game, character);
    assert!(at.abs_diff_eq(Vec3::new(9.7, 16.9, 8.5), 0.05), "it is at {at}");
}

#[test]
fn filter_groups_change_nothing_for_a_character_that_steps_off_a_ledge() {
    let mut game = simulation(16, flat(16));
    game.hold(BlockPos::new(8, 16, 8).into());
    game.fill(BlockBox::new((0, 16, 0), (7, 16, 15)), "stone");
    for index in 0..8 {
        let start = Vec3::new(7.0 + index as f32 * 0.11, 17.92, 8.5);
        let [plain, filtered] = [None, Some(MEETS_TERRAIN)].map(|groups| {
            let character = spawn_character(&mut game, start, groups);
            let path: Vec<_> = (0..8)
                .map(|_| {
                    stride(&mut game, character, Vec3::new(0.25, -0.4, 0.0), 1);
                    position(&game, character)
                })
                .collect();
            game.world_mut().despawn(character);
            path
        });
        let is_same = plain.iter().zip(&filtered).all(|(a, b)| a.abs_diff_eq(*b, 0.02));
        assert!(is_same, "from {start} it takes {filtered:?}, and without groups {plain:?}");
    }
}

#[test]
fn a_change_of_the_terrains_groups_reaches_the_colliders_that_exist() {
    let unsolved = TerrainGroups::new(TERRAIN).with_solver(SolverGroups::new(Group::NONE, Group::NONE));
    for groups in [TerrainGroups::new(CollisionGroups::new(Group::GROUP_4, Group::ALL)), unsolved] {
        let mut game = simulation(16, Floor::of(&["stone"]).source());
        game.insert_on_default_world(TerrainGroups::new(TERRAIN));
        let body = spawn_body(&mut game, Vec3::new(5.5, 2.0, 5.5), (cube(1.0), MEETS_TERRAIN, Sleeping::disabled()));
        assert_rests_at(&mut game, body, 1.5, "while the groups meet");
        game.insert_on_default_world(groups);
        simulate(&mut game, body, 60);
        assert!(position(&game, body).y < 0.0, "{groups:?} still stop it");
    }
}

#[test]
fn bodies_and_sensors_touch_a_floor_once() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let listener = || (Collider::ball(0.5), ActiveEvents::COLLISION_EVENTS, CollidingEntities::default());
    let body = spawn_body(&mut game, Vec3::new(5.5, 1.49, 5.5), listener());
    let sensor = spawn_body(&mut game, Vec3::new(9.5, 1.2, 5.5), (listener(), Sensor, GravityScale(0.0)));
    simulate(&mut game, body, 10);
    simulate(&mut game, sensor, 10);
    for entity in [body, sensor] {
        assert_eq!(game.world().get::<CollidingEntities>(entity).unwrap().len(), 1);
    }
}
