//! What the sample costs to keep, and to collide with.

use crate::{
    row::{Row, ensure},
    sample::Sample,
    timing::{micros_each, race, sweep},
};
use bevy::{platform::collections::HashSet, prelude::*};
use bevy_strata::{
    access::Snapshot,
    internals::{SubchunkMesher, Volume},
    prelude::*,
};

const TILE_CELLS: usize = 16 * 16 * 16;
const PALETTE_ENTRY_BYTES: usize = 2;
const NIBBLE_ARRAY_BYTES: usize = TILE_CELLS / 2;
const COLLIDER_ROUNDS: usize = 3;

/// A palette with the fewest whole bits for each block, and a nibble array for each kind of light that varies.
fn ideal_bytes(snapshot: &Snapshot, tile: BlockBox) -> Result<usize> {
    let first = snapshot.light(tile.min())?;
    let (mut palette, mut sky_varies, mut block_varies) = (HashSet::<Block>::new(), false, false);
    for pos in tile.iter() {
        palette.insert(snapshot.block(pos)?);
        let light = snapshot.light(pos)?;
        sky_varies |= light.sky() != first.sky();
        block_varies |= light.block() != first.block();
    }
    let index_bits = palette.len().next_power_of_two().ilog2() as usize;
    let light_arrays = usize::from(sky_varies) + usize::from(block_varies);
    Ok(palette.len() * PALETTE_ENTRY_BYTES + index_bits * TILE_CELLS / 8 + light_arrays * NIBBLE_ARRAY_BYTES)
}

pub fn bytes_per_block() -> Result<Vec<Row>> {
    let sample = Sample::shared()?;
    let (mut ideal, mut blocks) = (0, 0);
    for tile in sample.subchunks(16) {
        ideal += ideal_bytes(&sample.snapshot, tile)?;
        blocks += tile.volume();
    }
    let stats = sample.stats;
    let (ours, ideal) = (stats.storage_bytes as f64 / stats.blocks as f64, ideal as f64 / blocks as f64);
    let note = format!(
        "blocks, light and biomes of {} chunks, air included; {:.2} times ideal palettes, which hold no biomes",
        stats.chunks,
        ours / ideal
    );
    Ok(vec![Row::figure("storage_bytes_per_block", ours, "bytes").beside(ideal).at_most(0.32).noting(note)])
}

pub fn colliders() -> Result<Vec<Row>> {
    let (sample, settings, mut mesher) = (Sample::shared()?, VoxelSettings::default(), SubchunkMesher::default());
    let volume = Volume::of(&sample.snapshot);
    let tiles: Vec<_> = sample.subchunks(16).filter(|tile| !volume.colliders(tile.min()).is_empty()).collect();
    ensure(!tiles.is_empty(), || "no tile has a collider".to_owned())?;
    let times = race::<2>(COLLIDER_ROUNDS, |side| {
        Ok(if side == 0 {
            sweep(&tiles, |tile| volume.colliders(tile.min()))
        } else {
            sweep(&tiles, |&tile| mesher.mesh(&volume, tile, &settings))
        })
    })?;
    let note = format!("the {} tiles that get a collider, on both sides", tiles.len());
    Ok(vec![Row::ratio("collider_vs_mesh", micros_each(times, tiles.len()), "µs per 16³").at_most(6.0).noting(note)])
}
