//! Ownership of an open store.

use super::{
    StoreError,
    buffer::{Batch, BufferedStore},
    copy::{CopyOutcome, write_copy},
};
use crate::block::BlockRegistry;
use bevy::log::{error, info_span, warn};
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
    pub(super) fn write(&self, batch: &Batch) -> Outcome {
        let _span = info_span!("voxel_save").entered();
        // A store that has served no world has only keyed values to write, and no blocks to name.
        let registry = self.registry.get_or_init(BlockRegistry::default);
        let copies = batch.copy_requests.iter().map(|request| write_copy(request, &self.buffer, batch, registry));
        Outcome { copies: copies.collect(), failures: self.buffer.commit(batch, registry) }
    }

    fn write_what_is_left(&self) {
        let batch = self.buffer.take_batch();
        if batch.copy_requests.is_empty() && !(self.buffer.is_save() && batch.has_changes()) {
            return;
        }
        if self.buffer.game_records().is_behind {
            warn!(
                "a voxel world keeps its last finished save, because the app ended without AppExit while some of its \
                 entities were unchecked"
            );
            return;
        }
        let outcome = self.write(&batch);
        for copy in &outcome.copies {
            copy.log();
        }
        for error in outcome.failures {
            error!("the last save of a voxel world failed, and its unsaved edits are lost: {error}");
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let is_in_use = self.registry.get().is_some() || self.buffer.is_save();
        // A panic may have cut an edit short, and a save holds only whole ones.
        if is_in_use && !std::thread::panicking() {
            self.write_what_is_left();
        }
        self.buffer.close();
    }
}
