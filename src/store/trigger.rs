//! Saves without another frame, for an app that is put to sleep.

use super::{lease::Lease, world_store::WorldStore};
use std::sync::{Arc, Weak};

/// Saves a world from outside its app, as when a page is hidden and gets no more frames.
#[derive(Clone, Debug)]
pub struct SaveTrigger(Weak<Lease>);

impl WorldStore {
    /// A handle that can save this store between frames. From now on, every frame ends by readying its changes for
    /// that, which costs a little for each column that has changed in it.
    pub fn save_trigger(&mut self) -> SaveTrigger {
        self.has_trigger = true;
        SaveTrigger(Arc::downgrade(&self.lease))
    }
}

impl SaveTrigger {
    /// Saves what dropping the app would, and leaves the store open. Call it only between frames.
    ///
    /// It waits for a [`ChunkStore`](super::ChunkStore), and not for an [`AsyncStore`](super::AsyncStore). It sends no
    /// message, and leaves whatever fails to the world's next save.
    pub fn save(&self) {
        if let Some(lease) = self.0.upgrade() {
            lease.save_between_frames();
        }
    }
}
