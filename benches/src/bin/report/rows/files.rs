//! Saving the sample, and reading and writing it as Anvil, in a temporary folder.

use crate::{
    game::Game,
    row::{Row, ensure},
    sample::Sample,
    timing::{Pace, best_of, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    anvil::{AnvilExport, AnvilSource},
    internals::SourceRunner,
    prelude::*,
    save::SaveFile,
    store::{ChunkStore, StoreKey},
};
use std::path::Path;
use tempfile::{tempdir, tempdir_in};

const ROUNDS: usize = 3;

/// Edits every column, and returns the seconds from asking for a save until it is durable.
fn save_once(sample: &Sample, path: &Path) -> Result<f64> {
    let (mut game, area) = (Game::new(sample.settings.clone(), sample.source.clone()), sample.snapshot.area());
    game.app.insert_on_default_world(WorldStore::open(path)?.with_autosave(None));
    game.hold(area)?;
    let glass = game.registry().get("glass")?;
    for column in &sample.columns {
        game.voxels(|mut voxels| voxels.set(column.corner(area.max().y), glass))?;
    }
    game.settle(Pace::Brisk)?;
    let mut store = game.app.world_mut().query::<&mut WorldStore>();
    store.single_mut(game.app.world_mut())?.request_save();
    Pace::Brisk.until(|| {
        game.app.update();
        Ok(!store.single(game.app.world())?.is_saving())
    })
}

pub fn save() -> Result<Vec<Row>> {
    let sample = Sample::shared()?;
    let (count, mut bytes) = (sample.columns.len(), 0);
    let time = best_of(ROUNDS, || {
        let folder = tempdir()?;
        let path = folder.path().join("world.save");
        let time = save_once(sample, &path)?;
        let file = SaveFile::open(&path)?;
        bytes = 0;
        for &column in &sample.columns {
            bytes +=
                file.read(StoreKey::Column(column))?.ok_or_else(|| format!("column {column} was not saved"))?.len();
        }
        Ok(time)
    })?;
    let note = format!("{count} columns in one durable commit, {} bytes each", bytes / count);
    Ok(vec![Row::figure("save_columns_per_second", count as f64 / time, "columns per s").noting(note)])
}

pub fn anvil() -> Result<Vec<Row>> {
    let (sample, exports) = (Sample::shared()?, tempdir()?);
    let (count, mut exported) = (sample.columns.len(), exports.path().to_owned());
    let writing = best_of(ROUNDS, || {
        // An empty folder each time, so that no export merges with the one before.
        exported = tempdir_in(exports.path())?.keep();
        let (time, written) = timed(|| AnvilExport::new(&exported).write(&sample.snapshot));
        ensure(written? == count, || "the export left chunks out".to_owned())?;
        Ok(time)
    })?;
    let source = WorldSource::new(AnvilSource::open(Sample::folder().unwrap_or(exported))?);
    let runner = SourceRunner::new(source, &sample.settings, &sample.registry)?;
    let reading = best_of(ROUNDS, || {
        let (time, read) = timed(|| sample.columns.iter().map(|&pos| runner.load(pos)).collect::<Result<Vec<_>>>());
        ensure(read?.iter().all(Option::is_some), || "a chunk could not be read back".to_owned())?;
        Ok(time)
    })?;
    let row = |key: &str, time: f64| {
        Row::figure(key, count as f64 / time, "chunks per s").noting(format!("{count} chunks, on one thread"))
    };
    Ok(vec![row("anvil_write_chunks_per_second", writing), row("anvil_read_chunks_per_second", reading)])
}
