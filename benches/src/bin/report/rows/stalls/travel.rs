//! Stalls from loaders that move.

use super::{far_apart, frames::Stall};
use crate::{
    game::Game,
    row::Row,
    timing::{FRAME_RATE, Pace},
};
use bevy::prelude::*;
use bevy_strata::prelude::*;

const COLUMN_WIDTH: f32 = 16.0;

const PLAYERS: usize = 100;
const PLAYER_DISTANCE: u32 = 96;
const WALK_FRAMES: usize = 360;
const WALK_BLOCKS_PER_SECOND: f32 = 5.0;

const HORIZON_DISTANCE: u32 = 4096;
const FLIGHT_FRAMES: usize = 600;
const FLIGHT_BLOCKS_PER_SECOND: f32 = 100.0;

fn move_east(game: &mut Game, loaders: &[Entity], blocks: f32) -> Result {
    loaders.iter().try_for_each(|&loader| game.move_east(loader, blocks))
}

fn ensure_loaded_ahead(game: &mut Game, loaders: &[Entity], distance: u32) -> Result {
    loaders.iter().try_for_each(|&loader| game.ensure_loaded_ahead(loader, distance))
}

/// A server, so nothing is meshed.
pub fn crowd() -> Result<Vec<Row>> {
    let mut game = Game::new(VoxelSettings::default().with_view_distance(PLAYER_DISTANCE), WorldSource::default());
    let spawn = |index: usize| {
        // Each starts at another point of its column, so that they cross borders in different frames.
        let place = far_apart(index) + Vec3::X * (COLUMN_WIDTH * index as f32 / PLAYERS as f32);
        game.app.world_mut().spawn((ChunkLoader::headless(), Transform::from_translation(place))).id()
    };
    let players: Vec<_> = (0..PLAYERS).map(spawn).collect();
    game.settle(Pace::Brisk)?;
    let chunks = game.stats()?.chunks;

    let crossing = Stall::after(&mut game, |game| move_east(game, &players[..1], COLUMN_WIDTH))?;
    ensure_loaded_ahead(&mut game, &players, PLAYER_DISTANCE)?;
    let stride = WALK_BLOCKS_PER_SECOND / FRAME_RATE;
    let walking = Stall::during(&mut game, WALK_FRAMES, |game| move_east(game, &players, stride))?;
    ensure_loaded_ahead(&mut game, &players, PLAYER_DISTANCE)?;
    Ok(vec![
        crossing.row(
            "stalls_one_of_100_loaders",
            &format!("one of {PLAYERS} headless loaders, with {chunks} chunks in all, crosses a border"),
        ),
        walking.row(
            "stalls_all_100_loaders",
            &format!("they all walk for {WALK_FRAMES} frames at {WALK_BLOCKS_PER_SECOND} blocks a second"),
        ),
    ])
}

pub fn horizon_flight() -> Result<Vec<Row>> {
    let settings = VoxelSettings::default().with_horizon_distance(HORIZON_DISTANCE);
    let view_distance = settings.view_distance;
    let mut game = Game::new(settings, WorldSource::default());
    let camera = [game.app.world_mut().spawn(ChunkLoader::default()).id()];
    game.settle(Pace::Brisk)?;
    let stride = FLIGHT_BLOCKS_PER_SECOND / FRAME_RATE;
    let stall = Stall::during(&mut game, FLIGHT_FRAMES, |game| move_east(game, &camera, stride))?;
    ensure_loaded_ahead(&mut game, &camera, view_distance)?;
    let action = format!(
        "{FLIGHT_FRAMES} frames at {FLIGHT_BLOCKS_PER_SECOND} blocks a second, with a horizon at {HORIZON_DISTANCE}"
    );
    Ok(vec![stall.row("stalls_horizon_flight", &action)])
}
