//! The component through which a game chooses a store, and asks for saves.

use super::{
    StoreError,
    backend::{ChunkStore, CopyRequest},
    buffer::BufferedStore,
    lease::Lease,
    values::{DataError, text_of},
};
use bevy::prelude::*;
use core::time::Duration;
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;

const DEFAULT_AUTOSAVE: Duration = Duration::from_secs(5);

/// Where a world keeps its edits. By default they last until the world is despawned.
///
/// A world with a store of its own saves on a timer, on [`request_save`](Self::request_save), when
/// it is despawned, on `AppExit` and when its app is dropped. Each save is one commit of one moment's state.
#[derive(Component, Reflect)]
#[reflect(Component, Default)]
pub struct WorldStore {
    #[reflect(ignore)]
    pub(super) lease: Arc<Lease>,
    pub(super) autosave: Option<Duration>,
    /// A request that no save has taken up yet.
    pub(super) requested: bool,
    /// A request that a save has taken up, and not yet answered.
    pub(super) saving: bool,
    /// Whether it may be saved between frames.
    #[reflect(ignore)]
    pub(super) has_trigger: bool,
}

impl Default for WorldStore {
    fn default() -> Self {
        Self::of(BufferedStore::temporary())
    }
}

impl WorldStore {
    /// Keeps the world in `store`, and saves every 5 seconds.
    pub fn new(store: impl ChunkStore) -> Result<Self, StoreError> {
        Ok(Self::of(BufferedStore::open(Arc::new(store), None)?))
    }

    pub(super) fn of(buffer: BufferedStore) -> Self {
        let lease = Arc::new(Lease::new(buffer));
        Self { lease, autosave: Some(DEFAULT_AUTOSAVE), requested: false, saving: false, has_trigger: false }
    }

    /// Sets the time between saves. `None` turns the timer off.
    pub fn with_autosave(self, autosave: Option<Duration>) -> Self {
        Self { autosave, ..self }
    }

    /// Saves every edit made so far. [`WorldSaved`](super::WorldSaved) follows once they are durable.
    ///
    /// A world with no save answers too, though it keeps its edits only in memory.
    pub fn request_save(&mut self) {
        self.requested = true;
    }

    /// Whether a requested save has yet to succeed.
    pub fn is_saving(&self) -> bool {
        self.requested || self.saving
    }

    /// Keeps a value of the game's own under `key`. It is saved in the same commit as the blocks and entities.
    ///
    /// It only writes the value as RON in memory, so a small one can be set in every frame.
    ///
    /// ```
    /// # use bevy_strata::prelude::*;
    /// let mut store = WorldStore::default();
    /// store.set_data("score/alice", &12_u32)?;
    /// assert_eq!(store.data::<u32>("score/alice")?, Some(12));
    /// assert_eq!(store.data_keys("score/"), ["score/alice"]);
    /// # Ok::<(), bevy_strata::store::DataError>(())
    /// ```
    pub fn set_data<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), DataError> {
        let text = text_of(key, value)?;
        self.buffer().game_records().set_value(key, Some(text));
        Ok(())
    }

    /// The value under `key`, saved or not. It can be read as soon as the store is open, and never waits for the disk.
    pub fn data<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, DataError> {
        self.buffer().game_records().values.get(key)
    }

    /// Removes the value under `key`, if there is one.
    pub fn remove_data(&mut self, key: &str) {
        self.buffer().game_records().set_value(key, None);
    }

    /// The keys that start with `prefix`, sorted. Those of damaged values are not known.
    pub fn data_keys(&self, prefix: &str) -> Vec<String> {
        self.buffer().game_records().values.keys(prefix)
    }

    /// The seed of the world that it holds. None until a world has started with it, in this run or an earlier one.
    pub fn seed(&self) -> Option<u64> {
        self.buffer().header().map(|header| header.seed)
    }

    /// The [name of the terrain](crate::generation::ChunkSource::terrain_name) that its world last ran with, by which a
    /// game can choose the source. None if that had no name, and in a save of format version 1.
    pub fn terrain(&self) -> Option<String> {
        self.buffer().header()?.terrain
    }

    pub(crate) fn buffer(&self) -> &Arc<BufferedStore> {
        &self.lease.buffer
    }

    /// Has the next save write a copy of the world too.
    pub(crate) fn request_copy(&mut self, request: CopyRequest) {
        self.lease.buffer.request_copy(request);
        self.request_save();
    }
}
