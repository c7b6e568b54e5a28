//! Keeps edited columns while their chunks are unloaded, in memory or in a save.

mod archive;
mod codec;
mod error;
mod record;
mod schema;
mod systems;

pub use error::StoreError;
pub use systems::{SaveFailed, VoxelStorePlugin, WorldSaved};

pub(crate) use archive::Archive;
#[cfg(test)]
pub(crate) use codec::mutated;
pub(crate) use codec::{Names, seal, unseal};
pub(crate) use record::ColumnRecord;
pub(crate) use schema::{EditsV1, PatchV1, RunV1};
pub(crate) use systems::{Saving, stash_columns};

use crate::{coords::ColumnPos, sync::lock};
use bevy::{platform::collections::HashMap, prelude::*};
use core::time::Duration;
use std::{
    io,
    sync::{Arc, Mutex},
};

/// Names one record in a [`ChunkStore`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StoreKey {
    /// Facts about the whole world, such as its seed.
    Header,
    /// The blocks, biomes and block entities of one column.
    Column(ColumnPos),
}

impl StoreKey {
    /// The key as three numbers, which stay the same in every release.
    pub fn to_numbers(self) -> [i32; 3] {
        match self {
            Self::Header => [0, 0, 0],
            Self::Column(pos) => [1, pos.x, pos.z],
        }
    }

    /// The inverse of [`Self::to_numbers`].
    pub fn from_numbers(numbers: [i32; 3]) -> Option<Self> {
        match numbers {
            [0, 0, 0] => Some(Self::Header),
            [1, x, z] => Some(Self::Column(ColumnPos::new(x, z))),
            _ => None,
        }
    }
}

/// Somewhere to keep records. They arrive versioned, checksummed and compressed.
///
/// Except while a [`WorldStore`] is being made, the methods are called off the main thread.
pub trait ChunkStore: Send + Sync + 'static {
    /// The key of every record.
    fn keys(&self) -> io::Result<Vec<StoreKey>>;

    /// The record under `key`.
    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>>;

    /// Adds or replaces all of `records`, or none of them. Returns once they are durable.
    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()>;
}

/// A [`ChunkStore`] in memory. A clone is a handle to the same records.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<HashMap<StoreKey, Vec<u8>>>>);

impl ChunkStore for MemoryStore {
    fn keys(&self) -> io::Result<Vec<StoreKey>> {
        Ok(lock(&self.0).keys().copied().collect())
    }

    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        Ok(lock(&self.0).get(&key).cloned())
    }

    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        lock(&self.0).extend(records.iter().cloned());
        Ok(())
    }
}

/// Where a world keeps its edits. By default they last until the world is despawned.
///
/// A world with a store of its own saves on a timer, on [`request_save`](Self::request_save), when
/// it is despawned and on `AppExit`. Each save is one commit of one moment's state.
#[derive(Component, Reflect)]
#[reflect(Component, Default)]
pub struct WorldStore {
    #[reflect(ignore)]
    pub(crate) archive: Arc<Archive>,
    autosave: Option<Duration>,
    requested: bool,
    saving: bool,
}

impl Default for WorldStore {
    fn default() -> Self {
        Self { archive: Arc::new(Archive::temporary()), autosave: None, requested: false, saving: false }
    }
}

impl WorldStore {
    /// Keeps the world in `store`, and saves every 5 seconds.
    pub fn new(store: impl ChunkStore) -> Result<Self, StoreError> {
        let archive = Arc::new(Archive::open(Box::new(store))?);
        Ok(Self { archive, autosave: Some(Duration::from_secs(5)), ..default() })
    }

    /// Sets the time between saves. `None` turns the timer off.
    pub fn with_autosave(self, autosave: Option<Duration>) -> Self {
        Self { autosave, ..self }
    }

    /// Saves every edit made so far. [`WorldSaved`] follows once they are durable.
    pub fn request_save(&mut self) {
        self.requested = true;
    }

    /// Whether a requested save has yet to succeed.
    pub fn is_saving(&self) -> bool {
        self.requested || self.saving
    }
}
