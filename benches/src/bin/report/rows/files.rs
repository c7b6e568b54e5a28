//! Saving the sample, and exporting it as Anvil, in a temporary folder.

use crate::{
    game::Game,
    row::{Row, ensure},
    sample::Sample,
    timing::{Pace, best_of, timed},
};
use bevy::prelude::*;
use bevy_strata::{
    anvil::AnvilExport,
    prelude::*,
    save::SaveFile,
    store::{ChunkStore, StoreKey},
};
use std::path::Path;
use tempfile::tempdir;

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

pub fn export() -> Result<Vec<Row>> {
    let sample = Sample::shared()?;
    let count = sample.columns.len();
    let time = best_of(ROUNDS, || {
        // An empty folder each time, so that no export merges with the one before.
        let folder = tempdir()?;
        let (time, written) = timed(|| AnvilExport::new(folder.path()).write(&sample.snapshot));
        ensure(written? == count, || "the export left chunks out".to_owned())?;
        Ok(time)
    })?;
    let note = format!("{count} chunks, on one thread");
    Ok(vec![Row::figure("anvil_write_chunks_per_second", count as f64 / time, "chunks per s").noting(note)])
}
