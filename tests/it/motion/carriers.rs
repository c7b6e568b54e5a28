//! Worlds that move under and against characters.

use super::{FLOOR, GROUND, TICK, assert_near, east, on_floor, run_for, state_of, yard};
use crate::support::{Game, flat, settings};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{motion::*, prelude::*};

/// A deck of 6 by 6 blocks, one thick, whose own origin is in the middle of its bottom.
fn deck(game: &mut Game, at: Vec3) -> Entity {
    let blocks = BlockBox::new((-3, 0, -3), (2, 0, 2));
    let parts = (VoxelWorld::new(settings(16)), flat(0), Carrier(blocks.grown(4)), Transform::from_translation(at));
    let deck = game.world_mut().spawn(parts).id();
    game.world_mut().spawn((KeepLoaded(blocks.grown(4)), InWorld(deck)));
    game.settle();
    let planks = game.block("planks");
    game.edit(|mut voxels| voxels.in_world_mut(deck).fill(blocks, planks)).unwrap();
    deck
}

fn spawn(game: &mut Game, state: CharacterState) -> Entity {
    let character = game.world_mut().spawn((Character::default(), state)).id();
    run_for(game, 0.5);
    character
}

fn sail(game: &mut Game, deck: Entity, velocity: Vec3, turn: f32, seconds: f64) {
    for _ in 0..(seconds / TICK) as u32 {
        let mut transform = game.world_mut().get_mut::<Transform>(deck).unwrap();
        transform.translation += velocity * TICK as f32;
        transform.rotate_y(turn * TICK as f32);
        game.update();
    }
}

fn transform_of(game: &Game, entity: Entity) -> Transform {
    *game.world().get::<Transform>(entity).unwrap()
}

#[test]
fn a_rider_moves_turns_and_rises_with_its_deck() {
    let mut game = yard();
    let deck = deck(&mut game, Vec3::new(10.0, 10.0, 10.0));
    let rider = spawn(&mut game, CharacterState::at(DVec3::new(12.0, 11.5, 10.0)));
    assert_eq!(game.world().get::<Aboard>(rider), Some(&Aboard(deck)));
    game.world_mut().entity_mut(rider).insert(CharacterInput::default().with_jump(true));
    // It leaves the loaded land behind.
    sail(&mut game, deck, Vec3::new(30.0, 5.0, -3.0), 1.0, 2.0);
    game.world_mut().entity_mut(rider).insert(CharacterInput::default());
    sail(&mut game, deck, Vec3::new(0.0, -8.0, 3.0), 0.5, 1.0);

    let (deck, shown) = (transform_of(&game, deck), transform_of(&game, rider));
    assert_eq!(state_of(&game, rider).position, DVec3::new(2.0, 1.0, 0.0));
    assert!(shown.translation.abs_diff_eq(deck.transform_point(Vec3::new(2.0, 1.0, 0.0)), 1e-3), "{shown:?}");
    assert!(shown.forward().abs_diff_eq(*deck.forward(), 1e-3), "{shown:?}");
}

#[test]
fn a_deck_that_rises_out_of_the_ground_picks_up_who_stands_there() {
    for speed in [0.5, 2.0, 20.0, 200.0] {
        let mut game = yard();
        let deck = deck(&mut game, Vec3::new(10.0, GROUND as f32 - 1.25, 10.0));
        let bystander = spawn(&mut game, on_floor(10.0, 10.0));
        assert_eq!(game.world().get::<Aboard>(bystander), None);
        sail(&mut game, deck, Vec3::Y * speed, 0.0, 1.0);
        let height = transform_of(&game, bystander).translation.y;
        assert_near(height.into(), FLOOR - 0.25 + f64::from(speed), 0.01);
    }
}

#[test]
fn a_hull_pushes_what_is_in_its_way() {
    let mut game = yard();
    let deck = deck(&mut game, Vec3::new(5.0, GROUND as f32, 10.0));
    let bystander = spawn(&mut game, on_floor(10.0, 10.0));
    sail(&mut game, deck, Vec3::X * 4.0, 0.0, 2.0);
    assert_near(state_of(&game, bystander).position.x, 5.0 + 8.0 + 3.0 + 0.3, 0.01);
    assert_eq!(game.world().get::<Aboard>(bystander), None);
}

#[test]
fn it_walks_on_and_off_and_keeps_the_speed_of_the_deck() {
    let mut game = yard();
    let deck = deck(&mut game, Vec3::new(10.0, GROUND as f32 - 0.5, 10.0));
    let walker = spawn(&mut game, on_floor(5.0, 10.0));
    game.world_mut().entity_mut(walker).insert(east());
    run_for(&mut game, 1.0);
    assert_eq!(game.world().get::<Aboard>(walker), Some(&Aboard(deck)));
    while game.world().get::<Aboard>(walker).is_some() {
        sail(&mut game, deck, Vec3::Z * 6.0, 0.0, TICK);
        assert!(transform_of(&game, deck).translation.z < 20.0, "it never got off");
    }
    assert!(state_of(&game, walker).velocity.abs_diff_eq(DVec3::new(4.3, 0.0, 6.0), 0.5));
    run_for(&mut game, 1.0);
    assert_eq!(state_of(&game, walker).position.y, FLOOR);
}

#[test]
fn a_rider_outlives_its_deck() {
    let mut game = yard();
    let deck = deck(&mut game, Vec3::new(10.0, 7.0, 10.0));
    let rider = spawn(&mut game, CharacterState::at(DVec3::new(11.0, 8.5, 9.0)));
    game.release(deck);
    run_for(&mut game, 1.0);
    assert_eq!(state_of(&game, rider).position, DVec3::new(11.0, FLOOR, 9.0));
}
