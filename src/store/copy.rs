//! Writes a whole live world to another place.

use super::{
    StoreError,
    backend::{CopyRequest, StoreKey},
    buffer::{Batch, BufferedStore, header_bytes},
    contents::existing,
    game_records,
};
use crate::{block::BlockRegistry, coords::ColumnPos};
use bevy::{platform::collections::HashSet, prelude::*};
use std::path::PathBuf;

/// Sent when a copy that `WorldStore::back_up_to` or `WorldStore::save_as` asked for is durable.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct WorldCopied {
    /// The world, which may have been despawned.
    pub world: Entity,
    /// The copy.
    pub path: PathBuf,
    /// The columns that could not be read or written. They are damaged in the copy, and the log has the causes.
    pub damaged: Vec<ColumnPos>,
    /// The same for the records of keyed values and of entities.
    pub damaged_data: Vec<StoreKey>,
}

/// Sent when such a copy fails. It is not tried again, and a file that was at its path is as it was.
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct CopyFailed {
    /// The world, which may have been despawned.
    pub world: Entity,
    /// Where the copy was to go.
    pub path: PathBuf,
    /// The cause.
    pub error: StoreError,
}

pub(super) struct CopyOutcome {
    path: PathBuf,
    /// The damaged columns and the other damaged records, if there is a copy.
    result: Result<(Vec<ColumnPos>, Vec<StoreKey>), StoreError>,
}

impl CopyOutcome {
    pub fn log(&self) {
        if let Err(error) = &self.result {
            error!("copying a voxel world to {} failed: {error}", self.path.display());
        }
    }

    pub fn announce(self, ecs: &mut World, world: Entity) {
        self.log();
        match self.result {
            Ok((damaged, damaged_data)) => {
                ecs.write_message(WorldCopied { world, path: self.path, damaged, damaged_data });
            }
            Err(error) => _ = ecs.write_message(CopyFailed { world, path: self.path, error }),
        }
    }
}

/// Copies the world as it was when `batch` was taken.
pub(super) fn write_copy(
    request: &CopyRequest,
    buffer: &BufferedStore,
    batch: &Batch,
    registry: &BlockRegistry,
) -> CopyOutcome {
    CopyOutcome { path: request.path.clone(), result: try_write_copy(request, buffer, batch, registry) }
}

fn try_write_copy(
    request: &CopyRequest,
    buffer: &BufferedStore,
    batch: &Batch,
    registry: &BlockRegistry,
) -> Result<(Vec<ColumnPos>, Vec<StoreKey>), StoreError> {
    let original = buffer.backend()?;
    let bytes_of = |pos| {
        let stored = || Ok(original.read(StoreKey::Column(pos))?);
        match batch.records.get(&pos) {
            // The commit that follows names a column that cannot be written, and keeps it pending.
            Some(pending) => {
                buffer.encode(pending, registry).map(Some).or_else(|error| stored()?.map(Some).ok_or(error))
            }
            None => stored(),
        }
    };
    let mut positions = buffer.columns(|_| true);
    positions.sort_unstable();
    let mut damaged = Vec::new();
    let columns = positions.into_iter().filter_map(|pos| {
        let bytes = bytes_of(pos).unwrap_or_else(|error: StoreError| {
            warn!("column {pos} is damaged in {}: {error}", request.path.display());
            damaged.push(pos);
            // An empty record keeps the column from being generated again as if nobody had built there.
            Some(Vec::new())
        });
        Some((StoreKey::Column(pos), bytes?))
    });
    let (newer, _) = game_records::encode(&batch.game_records);
    let replaced: HashSet<_> = newer.iter().map(|&(key, _)| key).collect();
    let unchanged: Vec<_> = buffer.game_records().stored.difference(&replaced).copied().collect();
    let mut damaged_data = Vec::new();
    let older = unchanged.into_iter().map(|key| {
        let bytes = existing(original.read(key)).unwrap_or_else(|error| {
            warn!("the record {key:?} is damaged in {}: {error}", request.path.display());
            damaged_data.push(key);
            Vec::new()
        });
        (key, bytes)
    });
    let header = buffer.header().map(|header| (StoreKey::Header, header_bytes(&header)));
    let copy =
        (request.create)(&request.path, &mut header.into_iter().chain(columns).chain(newer).chain(older), &*original)?;
    if request.moves_there {
        buffer.move_to(copy);
    }
    Ok((damaged, damaged_data))
}
