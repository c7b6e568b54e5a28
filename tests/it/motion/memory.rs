//! The plugin keeps what each character has read between steps, which must never show.

use super::{GROUND, TICK, on_floor, run_for, state_of, with_mover, yard};
use crate::support::Game;
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{motion::*, prelude::*};

/// Takes one step with the plugin, and checks it against movers that have read nothing before.
fn step_both_ways(game: &mut Game, characters: &[Entity]) {
    let afresh = |&entity: &Entity| {
        let (mut state, input) = (state_of(game, entity), *game.world().get::<CharacterInput>(entity).unwrap());
        let halt = with_mover(game, |mover| mover.step(&Character::default(), &mut state, input, TICK)).err();
        (state, halt)
    };
    let expected: Vec<_> = characters.iter().map(afresh).collect();
    game.update();
    for (&entity, expected) in characters.iter().zip(expected) {
        assert_eq!((state_of(game, entity), game.world().get::<Halt>(entity).copied()), expected);
    }
}

#[test]
fn characters_step_as_a_new_mover_does_while_the_blocks_around_them_change() {
    const STATES: [&str; 8] = ["air", "air", "air", "stone", "slab", "tall_fence", "water", "ladder[facing=west]"];
    let (mut game, mut rng) = (yard(), fastrand::Rng::with_seed(22));
    // Four columns meet here, so that an edit is often in another than the character that it affects.
    let spawn = |_| game.world_mut().spawn((Character::default(), on_floor(16.0, 16.0))).id();
    let characters: Vec<_> = (0..4).map(spawn).collect();
    for _ in 0..400 {
        let entity = characters[rng.usize(..characters.len())];
        let position = state_of(&game, entity).position;
        if rng.u32(..4) == 0 {
            let aim = DVec3::new(14.0 + rng.f64() * 4.0, position.y, 14.0 + rng.f64() * 4.0);
            let input = CharacterInput::toward((aim - position) * rng.f64()).with_jump(rng.u32(..4) == 0);
            game.world_mut().entity_mut(entity).insert(input);
        }
        if rng.bool() {
            let corner = position.as_ivec3() + IVec3::new(rng.i32(-2..=2), rng.i32(-1..=1), rng.i32(-2..=2));
            let corner = corner.clamp(IVec3::new(2, GROUND - 1, 2), IVec3::new(28, GROUND + 8, 28));
            game.fill(BlockBox::new(corner, corner + IVec3::X * rng.i32(0..2)), STATES[rng.usize(..STATES.len())]);
        }
        step_both_ways(&mut game, &characters);
    }
}

#[test]
fn a_resting_character_notices_when_its_floor_is_redefined_or_unloaded() {
    let mut game = yard();
    let registry = game.world().resource::<BlockRegistry>().clone();
    registry.define(BlockDefinition::new("cloud")).unwrap();
    let hold = game.hold(BlockPos::new(500, 0, 5).into());
    game.place((500, GROUND, 5), "cloud");
    let on_cloud = CharacterState::at(DVec3::new(500.5, f64::from(GROUND + 1), 5.5));
    let character = game.world_mut().spawn((Character::default(), on_cloud)).id();
    run_for(&mut game, 0.5);
    assert_eq!(state_of(&game, character).position, on_cloud.position);

    registry.define(BlockDefinition::new("cloud").collides(false)).unwrap();
    run_for(&mut game, 1.0);
    assert_eq!(state_of(&game, character).position.y, f64::from(GROUND));

    game.release(hold);
    game.until("it is unloaded", |game| game.read(|voxels| voxels.block((500, 0, 5)).is_err()));
    game.update();
    assert_eq!(game.world().get::<Halt>(character), Some(&Halt::Unloaded));
}
