//! Reading stored columns, against only undoing their compression. Both sides run on one thread.

use crate::{
    row::{Row, ensure},
    sample::Sample,
    timing::{micros_each, race, sweep},
};
use bevy::prelude::*;
use bevy_strata::{
    anvil::{AnvilExport, AnvilSource},
    coords::ColumnPos,
    internals::{Columns, SourceRunner, Volume, inflate},
    prelude::*,
};
use std::fs;
use tempfile::tempdir;

const ROUNDS: usize = 9;

const REGION_WIDTH: i32 = 32;
const SECTOR_BYTES: usize = 4096;
const ZLIB: u8 = 2;

fn ensure_blocks_of_sample(read: &Columns, chunk: BlockBox, sample: &Sample) -> Result {
    for pos in chunk.iter() {
        ensure(read.block(pos) == sample.snapshot.block(pos)?, || format!("another block was read at {pos}"))?;
    }
    Ok(())
}

pub fn save() -> Result<Vec<Row>> {
    let sample = Sample::shared()?;
    let (volume, mut records, mut plain_bytes) = (Volume::of(&sample.snapshot), Vec::new(), 0);
    for chunk in sample.chunks(16) {
        for record in volume.unlit(chunk).save()? {
            ensure_blocks_of_sample(&record.decode(&sample.registry)?, chunk, sample)?;
            plain_bytes += record.decompress()?.len();
            records.push(record);
        }
    }
    let times = race::<2>(ROUNDS, |side| {
        Ok(if side == 0 {
            sweep(&records, |record| record.decode(&sample.registry))
        } else {
            sweep(&records, |record| record.decompress())
        })
    })?;
    let count = records.len();
    let note = format!("{count} columns that unpack to {} bytes each; every block reads back", plain_bytes / count);
    Ok(vec![Row::ratio("save_decode_vs_lz4", micros_each(times, count), "µs per column").at_most(3.0).noting(note)])
}

/// The compressed NBT of a chunk in region 0, 0.
fn zlib_stream(region: &[u8], column: ColumnPos) -> Option<&[u8]> {
    let number_at = |offset: usize| Some(u32::from_be_bytes(*region.get(offset..)?.first_chunk::<4>()?) as usize);
    let slot = (column.x + column.z * REGION_WIDTH) as usize;
    // The lowest byte of a slot counts the record's sectors.
    let start = (number_at(slot * 4)? >> 8) * SECTOR_BYTES;
    let (&method, stream) = region.get(start + 4..)?.get(..number_at(start)?)?.split_first()?;
    (method == ZLIB).then_some(stream)
}

pub fn anvil() -> Result<Vec<Row>> {
    let (sample, export) = (Sample::shared()?, tempdir()?);
    let world = Sample::folder().unwrap_or_else(|| export.path().to_owned());
    let is_exported = Sample::folder().is_none();
    if is_exported {
        AnvilExport::new(&world).write(&sample.snapshot)?;
    }
    let new_runner = || -> Result<SourceRunner> {
        SourceRunner::new(WorldSource::new(AnvilSource::open(&world)?), &sample.settings, &sample.registry)
    };

    let (region, runner) = (fs::read(world.join("region").join("r.0.0.mca"))?, new_runner()?);
    let (mut streams, mut plain_bytes) = (Vec::new(), 0);
    for chunk in sample.chunks(16) {
        let column = chunk.min().column();
        let read = runner.load(column)?.ok_or_else(|| format!("chunk {column} was not read"))?;
        // An export gives blocks Minecraft's names, so they come back as other blocks.
        if !is_exported {
            ensure_blocks_of_sample(&read, chunk, sample)?;
        }
        let stream = zlib_stream(&region, column).ok_or_else(|| format!("chunk {column} is no zlib stream"))?;
        plain_bytes += inflate(stream)?.len();
        streams.push((column, stream));
    }
    let times = race::<2>(ROUNDS, |side| {
        if side == 1 {
            return Ok(sweep(&streams, |&(_, stream)| inflate(stream)));
        }
        // A new source each time, so that it remembers nothing of these chunks.
        let runner = new_runner()?;
        Ok(sweep(&streams, |&(column, _)| runner.load(column)))
    })?;
    let count = streams.len();
    let note = format!("{count} chunks that inflate to {} bytes each; only we read the file", plain_bytes / count);
    Ok(vec![Row::ratio("anvil_read_vs_inflate", micros_each(times, count), "µs per chunk").at_most(2.5).noting(note)])
}
