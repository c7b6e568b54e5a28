//! The character mover, as a plain function and through its plugin.

#[cfg(feature = "rapier")]
mod bodies;
mod carriers;
mod console;
mod memory;
mod models;
mod rules;

use crate::support::{Game, flat, settings};
use bevy::{math::DVec3, prelude::*, time::TimeUpdateStrategy};
use bevy_strata::{motion::*, navigation::VoxelNavigationPlugin, prelude::*};

pub const TICK: f64 = 1.0 / 64.0;
/// The first height above the stone.
pub const GROUND: i32 = 4;
const FLOOR: f64 = GROUND as f64;

/// Flat land from 0 to 31 along x and z. Each update is one step.
pub fn yard() -> Game {
    yard_with(|_| {})
}

fn yard_with(setup: impl FnOnce(&mut App)) -> Game {
    let mut game = Game::with(settings(16), flat(GROUND), |app| {
        app.add_plugins(VoxelNavigationPlugin::default()).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        setup(app);
    });
    game.hold(BlockBox::new((0, 0, 0), (31, 0, 31)));
    game
}

fn on_floor(x: f64, z: f64) -> CharacterState {
    CharacterState::at(DVec3::new(x, FLOOR, z))
}

fn with_mover<T>(game: &mut Game, work: impl FnOnce(&mut Mover) -> T) -> T {
    game.read(|voxels| {
        let mut shapes = BlockShapes::default();
        let mut mover = Mover::new(voxels.view(), &mut shapes);
        work(&mut mover)
    })
}

/// The default character's state after each step.
fn trace(game: &mut Game, mut state: CharacterState, input: CharacterInput, seconds: f64) -> Vec<CharacterState> {
    with_mover(game, |mover| {
        let step = |_| {
            mover.step(&Character::default(), &mut state, input, TICK).unwrap();
            state
        };
        (0..(seconds / TICK) as u32).map(step).collect()
    })
}

fn after(game: &mut Game, state: CharacterState, input: CharacterInput, seconds: f64) -> CharacterState {
    trace(game, state, input, seconds).pop().unwrap()
}

fn east() -> CharacterInput {
    CharacterInput::toward(DVec3::X)
}

pub fn state_of(game: &Game, character: Entity) -> CharacterState {
    *game.world().get::<CharacterState>(character).unwrap()
}

pub fn run_for(game: &mut Game, seconds: f64) {
    (0..(seconds / TICK) as u32).for_each(|_| game.update());
}

#[track_caller]
fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() <= tolerance, "{found} is not within {tolerance} of {wanted}");
}
