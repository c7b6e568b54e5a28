//! Stores that cannot be waited for, such as a browser's.

use super::{
    StoreError,
    backend::{ChunkStore, MemoryStore, StoreKey},
    buffer::BufferedStore,
    world_store::WorldStore,
};
use bevy::tasks::BoxedFuture;
use std::{io, sync::Arc};

/// Somewhere to keep records that answers only later. See [`WorldStore::new_async`].
pub trait AsyncStore: Send + Sync + 'static {
    /// Adds or replaces all of `records`, or none of them. The future ends once they are durable.
    ///
    /// One commit ends before the next begins. A save with nothing to write passes no records, and should fail if
    /// others could not be written.
    fn commit<'a>(&'a self, records: &'a [(StoreKey, Vec<u8>)]) -> BoxedFuture<'a, io::Result<()>>;
}

impl WorldStore {
    /// Keeps the world in `store`, and saves every 5 seconds. `records` are all that it holds. A copy of what is
    /// committed stays in memory, so it is never read again.
    ///
    /// Nothing ever waits for a commit, not even an exit. Before ending the process, call
    /// [`request_save`](Self::request_save) and wait for [`WorldSaved`](super::WorldSaved).
    pub fn new_async(store: impl AsyncStore, records: &[(StoreKey, Vec<u8>)]) -> Result<Self, StoreError> {
        let copy = MemoryStore::default();
        copy.commit(records)?;
        Ok(Self::of(BufferedStore::open(Arc::new(copy), Some(Arc::new(store)))?))
    }
}
