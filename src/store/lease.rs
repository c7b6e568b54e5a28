//! Ownership of an open store.

use super::{
    StoreError,
    buffer::{Batch, BufferedStore},
    copy::{CopyOutcome, write_copy},
};
use crate::{block::BlockRegistry, schedule::work_span};
use bevy::{
    log::{error, tracing::Instrument, warn},
    tasks::{ConditionalSendFuture, IoTaskPool, TaskPool, block_on, futures::check_ready},
};
use std::sync::{Arc, OnceLock};

/// Keeps a store open. Dropping it writes what is pending and closes the store, which covers the ways of quitting that
/// run no more systems.
pub(super) struct Lease {
    pub buffer: Arc<BufferedStore>,
    /// Names the blocks in the pending records. It is set when a world starts with this store.
    registry: OnceLock<BlockRegistry>,
}

/// How one save went.
pub(super) struct Outcome {
    pub copies: Vec<CopyOutcome>,
    pub failures: Vec<StoreError>,
}

impl Default for Lease {
    fn default() -> Self {
        Self::new(BufferedStore::temporary())
    }
}

impl Lease {
    pub(super) fn new(buffer: BufferedStore) -> Self {
        Self { buffer: Arc::new(buffer), registry: OnceLock::new() }
    }

    pub(super) fn serve(&self, registry: &BlockRegistry) {
        self.registry.get_or_init(|| registry.clone());
    }

    /// Writes the copies that `batch` asks for, and then the batch itself.
    pub(super) fn write(&self, batch: Batch) -> impl ConditionalSendFuture<Output = Outcome> + use<> {
        // A store that has served no world has only keyed values to write, and no blocks to name.
        let (buffer, registry) = (self.buffer.clone(), self.registry.get().cloned().unwrap_or_default());
        let write = async move {
            let copies: Vec<_> =
                batch.copy_requests.iter().map(|request| write_copy(request, &buffer, &batch, &registry)).collect();
            Outcome { copies, failures: buffer.commit(&batch, &registry).await }
        };
        write.instrument(work_span!(parent: None, "voxel_save"))
    }

    pub(super) fn save_between_frames(self: Arc<Self>) {
        let Some(mut batch) = self.take_what_is_left() else { return };
        // Only a frame can tell the game of a copy.
        batch.copy_requests.drain(..).for_each(|request| self.buffer.request_copy(request));
        let (write, lease) = (self.write(batch), self.clone());
        self.see_through(async move {
            for error in write.await.failures {
                warn!("saving a voxel world between frames failed, and its edits stay in memory: {error}");
            }
            drop(lease);
        });
    }

    /// What the last frame has left to write, if that is anything, and one moment.
    fn take_what_is_left(&self) -> Option<Batch> {
        if self.buffer.game_records().is_behind {
            if self.buffer.has_anything_to_write() {
                warn!(
                    "a voxel world keeps its last finished save, because the app stopped without AppExit while some \
                     of its entities were unchecked"
                );
            }
            return None;
        }
        self.buffer.has_anything_to_write().then(|| self.buffer.take_batch())
    }

    /// Does `work` now, as far as the store can be waited for.
    fn see_through(&self, work: impl ConditionalSendFuture<Output = ()> + 'static) {
        let mut work = Box::pin(work);
        if !self.buffer.is_async() {
            block_on(work);
        } else if check_ready(&mut work).is_none() {
            IoTaskPool::get_or_init(TaskPool::new).spawn(work).detach();
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let is_in_use = self.registry.get().is_some() || self.buffer.is_save();
        // A panic may have cut an edit short, and a save holds only whole ones.
        let left = if is_in_use && !std::thread::panicking() { self.take_what_is_left() } else { None };
        let Some(batch) = left else { return self.buffer.close() };
        let (write, buffer) = (self.write(batch), self.buffer.clone());
        self.see_through(async move {
            let outcome = write.await;
            outcome.copies.iter().for_each(CopyOutcome::log);
            for error in outcome.failures {
                error!("the last save of a voxel world failed, and its unsaved edits are lost: {error}");
            }
            buffer.close();
        });
    }
}
