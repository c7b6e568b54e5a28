//! What the sample costs to keep, and to collide with.

use crate::{
    row::{Row, ensure},
    sample::Sample,
    timing::{mean_micros, race, seconds},
};
use bevy::prelude::*;
use bevy_strata::internals::Volume;

/// One byte for the block and one for its light.
const FLAT_BYTES_PER_BLOCK: f64 = 2.0;

pub fn bytes_per_block() -> Result<Vec<Row>> {
    let stats = Sample::shared()?.stats;
    let row = Row::figure("storage_bytes_per_block", stats.storage_bytes as f64 / stats.blocks as f64, "bytes");
    let note = format!("blocks, light and biomes of {} chunks, against flat arrays", stats.chunks);
    Ok(vec![row.beside(FLAT_BYTES_PER_BLOCK).at_most(0.4).noting(note)])
}

pub fn colliders() -> Result<Vec<Row>> {
    let sample = Sample::shared()?;
    let volume = Volume::of(&sample.snapshot);
    let tiles = sample.subchunks(16).map(|tile| tile.min()).filter(|&tile| !volume.colliders(tile).is_empty());
    let times =
        tiles.map(|tile| race::<1>(3, |_| Ok(seconds(|| volume.colliders(tile))))).collect::<Result<Vec<_>>>()?;
    ensure(!times.is_empty(), || "no tile has a collider".to_owned())?;
    let ([micros], note) = (mean_micros(&times), format!("the {} tiles that get a collider", times.len()));
    Ok(vec![Row::figure("collider_tile_us", micros, "µs per 16³").noting(note)])
}
