//! Minecraft worlds, in and out: real samples where `ANVIL_SAMPLES` has them, and made-up ones always.

mod dialects;
mod dimensions;
mod export;
mod files;
mod level;
mod light;
mod merging;
mod progress;
mod reading;
mod samples;

use crate::support::Game;
use bevy::math::UVec3;
use bevy_strata::{anvil::AnvilSource, coords::ColumnPos, prelude::*};
use files::{Tags, nbt, write_regions};
use std::path::Path;
use tempfile::{TempDir, tempdir};

const ORIGIN: ColumnPos = ColumnPos::new(0, 0);

fn world_of(chunks: &[(ColumnPos, Vec<u8>)]) -> TempDir {
    let world = tempdir().unwrap();
    write_regions(&world.path().join("region"), chunks);
    world
}

/// A world whose only chunk is at the origin.
fn world_with(chunk: &Tags) -> TempDir {
    world_of(&[(ORIGIN, nbt(chunk))])
}

fn first_block(source: &AnvilSource) -> String {
    source.sections(ORIGIN).unwrap().unwrap()[0].block(UVec3::ZERO).to_owned()
}

/// A world that streams `source`, with its own settings but for the chunk width.
fn import(source: &AnvilSource, width: u32) -> Game {
    Game::new(source.settings().with_chunk_size(width, 384), WorldSource::new(source.clone()))
}

fn open(path: &Path) -> AnvilSource {
    AnvilSource::open(path).unwrap_or_else(|error| panic!("{error}"))
}

/// The columns from `first` to `last`, over the full height of an imported world.
fn columns_box(first: ColumnPos, last: ColumnPos) -> BlockBox {
    BlockBox::new(first.corner(-64), (last.x * 16 + 15, 319, last.z * 16 + 15))
}

fn biome_at(game: &mut Game, pos: BlockPos) -> String {
    game.read(|voxels| voxels.registry().biome_name(voxels.biome(pos).unwrap()).to_string())
}
