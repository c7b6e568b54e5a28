//! Highlands, with its trees, caverns and structures, against the first built-in terrain.

use crate::{
    row::{Row, ensure},
    timing::{micros_each, race, timed},
};
use bevy::prelude::*;
use bevy_strata::{coords::ColumnPos, highlands::Highlands, internals::SourceRunner, prelude::*};

const ROUNDS: usize = 3;
/// Columns along each edge: four whole squares of the structures' grid, so that their planning has its true share.
const SIDE: i32 = 48;

pub fn against_noise() -> Result<Vec<Row>> {
    let (settings, registry) = (VoxelSettings::default().with_chunk_size(32, 256), BlockRegistry::default());
    let span = -SIDE / 2..SIDE / 2;
    let columns: Vec<_> = span.clone().flat_map(|z| span.clone().map(move |x| ColumnPos::new(x, z))).collect();
    let times = race::<2>(ROUNDS, |side| {
        // A new source each time, because a source remembers recent columns and plans.
        let source = if side == 0 { WorldSource::generator(Highlands::default()) } else { WorldSource::default() };
        let runner = SourceRunner::new(source, &settings, &registry)?;
        let (time, loaded) = timed(|| columns.iter().filter(|&&pos| matches!(runner.load(pos), Ok(Some(_)))).count());
        ensure(loaded == columns.len(), || format!("only {loaded} columns were generated"))?;
        Ok(time)
    })?;
    let note = format!("{} columns, 256 high, with the planning of their structures", columns.len());
    let row = Row::ratio("generate_highlands_vs_noise", micros_each(times, columns.len()), "µs per column");
    Ok(vec![row.at_most(3.0).noting(note)])
}
