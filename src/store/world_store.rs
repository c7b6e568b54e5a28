//! The component through which a game chooses a store, and asks for saves.

use super::{
    StoreError,
    backend::{ChunkStore, CopyRequest},
    buffer::BufferedStore,
    lease::Lease,
};
use bevy::prelude::*;
use core::time::Duration;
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
}

impl Default for WorldStore {
    fn default() -> Self {
        Self { lease: default(), autosave: Some(DEFAULT_AUTOSAVE), requested: false, saving: false }
    }
}

impl WorldStore {
    /// Keeps the world in `store`, and saves every 5 seconds.
    pub fn new(store: impl ChunkStore) -> Result<Self, StoreError> {
        Ok(Self { lease: Arc::new(Lease::new(BufferedStore::open(Arc::new(store))?)), ..default() })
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

    pub(crate) fn buffer(&self) -> &Arc<BufferedStore> {
        &self.lease.buffer
    }

    /// Has the next save write a copy of the world too.
    pub(crate) fn request_copy(&mut self, request: CopyRequest) {
        self.lease.buffer.request_copy(request);
        self.request_save();
    }
}
