//! The built-in terrain, with its ores, trees and packing, against the `noise` crate taking the same samples.

use crate::{
    row::{Row, ensure},
    timing::{micros_each, race, sweep, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    coords::ColumnPos,
    internals::{Columns, NoiseAlone, SourceRunner},
    prelude::*,
};
use std::ops::Range;

const ROUNDS: usize = 5;
const TIMED_ROWS: Range<i32> = 0..6;
/// Trees need the land around them. As in a streaming world, the rows behind are already there,
/// and the timed ones pay for those ahead.
const EARLIER_ROWS: Range<i32> = -3..0;

/// A strip 1,024 blocks long, so that it crosses several kinds of land.
fn strip(rows: Range<i32>) -> impl Iterator<Item = ColumnPos> {
    rows.flat_map(|z| (-32..32).map(move |x| ColumnPos::new(x, z)))
}

/// Fails unless the columns have a cave at just those samples where the noise has one. Returns how many it compared.
fn compare_caves(columns: &[Option<Columns>], noise: &NoiseAlone, registry: &BlockRegistry) -> Result<usize> {
    let (fillings, mut compared) = ([Block::AIR, registry.get("lava")?], 0);
    for (pos, column) in strip(TIMED_ROWS).zip(columns) {
        let column = column.as_ref().ok_or("a column was not generated")?;
        for (cell, is_cave) in noise.deep_samples(pos) {
            let block = column.block(cell);
            // A tree on a slope may reach into the mouth of a cave.
            let agrees = if is_cave { block != registry.get("stone")? } else { !fillings.contains(&block) };
            ensure(agrees, || format!("the terrain and its noise disagree about a cave at {cell}"))?;
            compared += 1;
        }
    }
    Ok(compared)
}

pub fn built_in() -> Result<Vec<Row>> {
    let (settings, registry) = (VoxelSettings::default(), BlockRegistry::default());
    let new_runner = || SourceRunner::new(WorldSource::default(), &settings, &registry);
    let noise = new_runner()?.noise_alone();
    let grounds: Vec<_> = strip(TIMED_ROWS).map(|pos| (pos, noise.highest_ground(pos))).collect();
    let mut columns = Vec::new();
    let times = race::<2>(ROUNDS, |side| {
        if side == 1 {
            return Ok(sweep(&grounds, |&(pos, highest_ground)| noise.sample(pos, highest_ground)));
        }
        // A new source each time, because a source remembers recent columns.
        let runner = new_runner()?;
        let load = |rows: Range<i32>| strip(rows).map(|pos| runner.load(pos)).collect::<Result<Vec<_>>>();
        load(EARLIER_ROWS)?;
        let (time, loaded) = timed(|| load(TIMED_ROWS));
        columns = loaded?;
        Ok(time)
    })?;
    let (count, compared) = (columns.len(), compare_caves(&columns, &noise, &registry)?);
    let note = format!("{count} columns, whose caves match the noise at all {compared} deep samples");
    Ok(vec![Row::ratio("generate_vs_own_noise", micros_each(times, count), "µs per column").at_most(1.5).noting(note)])
}
