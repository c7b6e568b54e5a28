//! Paths, and characters that follow them.

mod following;
mod plain;
mod rules;

use crate::support::Game;
use bevy_strata::{navigation::*, prelude::*};

fn search(
    game: &mut Game,
    walker: &Walker,
    start: impl Into<BlockPos>,
    goal: impl Into<BlockPos>,
) -> Result<Path, PathError> {
    game.read(|voxels| PathSearch::new(&voxels, walker, start, goal))?.run()
}
