//! Characters against rapier's bodies.

use super::{FLOOR, GROUND, TICK, assert_near, east, on_floor, run_for, state_of, yard_with};
use crate::support::Game;
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::{
        Collider, ColliderMassProperties, NoUserData, RapierPhysicsPlugin, RigidBody, TimestepMode,
    },
    motion::*,
    physics::WaitingForGround,
};

/// A unit box at x = 8.5.
fn yard_with_box(mass: f32) -> (Game, Entity) {
    let mut game = yard_with(|app| {
        app.insert_resource(TimestepMode::Fixed { dt: TICK as f32, substeps: 1 })
            .add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    });
    let place = Transform::from_xyz(8.5, GROUND as f32 + 0.5, 8.5);
    let parts = (RigidBody::Dynamic, Collider::cuboid(0.5, 0.5, 0.5), ColliderMassProperties::Mass(mass), place);
    let body = game.world_mut().spawn(parts).id();
    game.until("the box has ground", |game| game.world().get::<WaitingForGround>(body).is_none());
    (game, body)
}

#[test]
fn it_pushes_a_light_box_and_is_stopped_by_a_heavy_one() {
    for (mass, moves) in [(1.0, true), (1000.0, false)] {
        let (mut game, body) = yard_with_box(mass);
        let pusher = game.world_mut().spawn((PushesBodies::default(), on_floor(6.5, 8.5), east())).id();
        run_for(&mut game, 1.5);
        let box_x = f64::from(game.world().get::<Transform>(body).unwrap().translation.x);
        assert_eq!(box_x > 9.5, moves, "a box of mass {mass} is at {box_x}");
        assert!(state_of(&game, pusher).position.x < box_x - 0.7);
    }
}

#[test]
fn it_stands_on_a_box() {
    let (mut game, _) = yard_with_box(10.0);
    let above = CharacterState::at(DVec3::new(8.5, FLOOR + 1.5, 8.5));
    let character = game.world_mut().spawn((PushesBodies::default(), above)).id();
    run_for(&mut game, 1.0);
    assert_near(state_of(&game, character).position.y, FLOOR + 1.0, 0.02);
    assert_eq!(state_of(&game, character).stance, Stance::Standing);
}
