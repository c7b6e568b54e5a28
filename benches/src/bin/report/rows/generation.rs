//! The built-in terrain, with its ores, trees and packing, against its bare noise at every block.

use crate::{
    row::{Row, ensure},
    timing::{race, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    coords::ColumnPos,
    internals::{Columns, SourceRunner},
    prelude::*,
};
use std::ops::Range;

const ROUNDS: usize = 3;
const TIMED_ROWS: Range<i32> = 0..6;
/// Trees need the land around them. As in a streaming world, the rows behind are already there,
/// and the timed ones pay for those ahead.
const EARLIER_ROWS: Range<i32> = -3..0;

/// A strip 1,024 blocks long, so that it crosses several kinds of land.
fn strip(rows: Range<i32>) -> impl Iterator<Item = ColumnPos> {
    rows.flat_map(|z| (-32..32).map(move |x| ColumnPos::new(x, z)))
}

pub fn built_in() -> Result<Vec<Row>> {
    let (settings, registry) = (VoxelSettings::default(), BlockRegistry::default());
    let (mut columns, mut their_caves) = (Vec::new(), 0);
    let times = race::<2>(ROUNDS, |side| {
        // A new source each time, because a source remembers recent columns.
        let runner = SourceRunner::new(WorldSource::default(), &settings, &registry)?;
        if side == 1 {
            let (time, caves) = timed(|| strip(TIMED_ROWS).map(|pos| runner.sample_densely(pos)).sum::<usize>());
            their_caves = caves;
            return Ok(time);
        }
        let load = |rows: Range<i32>| strip(rows).map(|pos| runner.load(pos)).collect::<Result<Vec<_>>>();
        load(EARLIER_ROWS)?;
        let (time, loaded) = timed(|| load(TIMED_ROWS));
        columns = loaded?;
        Ok(time)
    })?;
    let (heights, stone, lava) = (settings.layout()?.y_range(), registry.get("stone")?, registry.get("lava")?);
    let caves_in = |(pos, column): (ColumnPos, &Columns)| {
        let shaft = |foot: BlockPos| {
            let downward = heights.clone().rev().map(|y| column.block(BlockPos { y, ..foot }));
            downward.skip_while(|&block| block != stone).filter(|block| [Block::AIR, lava].contains(block)).count()
        };
        BlockBox::new(pos.corner(0), pos.corner(0) + IVec3::new(15, 0, 15)).iter().map(shaft).sum::<usize>()
    };
    let our_caves: usize = strip(TIMED_ROWS).zip(columns.iter().flatten()).map(caves_in).sum();
    let note = format!("{} columns, with {our_caves} cave cells against {their_caves}", columns.len());
    // Interpolation rounds caves off, and the terrain leaves a roof over them.
    ensure((0.5..1.25).contains(&(our_caves as f64 / their_caves as f64)), || note.clone())?;
    let micros = times.map(|time| time * 1e6 / columns.len() as f64);
    Ok(vec![Row::ratio("generate_vs_dense_noise", micros, "µs per 16×16 column").at_most(0.15).noting(note)])
}
