//! A store, with the records that have yet to reach it laid on top.

use super::{ChunkStore, ColumnRecord, MemoryStore, StoreError, StoreKey, schema::HeaderV1, seal, unseal};
use crate::{block::BlockRegistry, coords::ColumnPos, sync::lock, world::SavedEntity};
use bevy::platform::{
    collections::{HashMap, HashSet},
    hash::FixedHasher,
};
use core::hash::BuildHasher;
use std::sync::{Arc, Mutex};

pub(crate) struct Archive {
    store: Box<dyn ChunkStore>,
    /// False for the default store, which has no seed and no timer.
    pub is_save: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    seed: Option<u64>,
    seed_is_stored: bool,
    /// Every column that has a record, committed or not.
    columns: HashSet<ColumnPos>,
    pending: HashMap<ColumnPos, Arc<ColumnRecord>>,
    /// A hash of each column's block entities as last stashed or loaded.
    entity_hashes: HashMap<ColumnPos, u64>,
}

/// What one save writes.
pub(super) struct Batch {
    seed: Option<u64>,
    records: Vec<Arc<ColumnRecord>>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.seed.is_none() && self.records.is_empty()
    }
}

impl Archive {
    pub fn temporary() -> Self {
        Self { store: Box::new(MemoryStore::default()), is_save: false, state: Mutex::default() }
    }

    pub fn open(store: Box<dyn ChunkStore>) -> Result<Self, StoreError> {
        let header = store.read(StoreKey::Header)?.map(|bytes| unseal::<HeaderV1>(&bytes)).transpose()?;
        let column = |key| if let StoreKey::Column(pos) = key { Some(pos) } else { None };
        let columns: HashSet<_> = store.keys()?.into_iter().filter_map(column).collect();
        if header.is_none() && !columns.is_empty() {
            return Err(StoreError::damaged("it holds terrain but no header, so the seed is lost"));
        }
        let seed = header.map(|header| header.seed);
        let state = State { seed, seed_is_stored: seed.is_some(), columns, ..State::default() };
        Ok(Self { store, is_save: true, state: Mutex::new(state) })
    }

    /// The seed to run with. A new save adopts `wanted` for good.
    pub fn seed(&self, wanted: u64) -> u64 {
        if self.is_save { *lock(&self.state).seed.get_or_insert(wanted) } else { wanted }
    }

    /// Whether no world has ever used this save.
    pub fn is_new(&self) -> bool {
        self.is_save && lock(&self.state).seed.is_none()
    }

    pub fn contains(&self, pos: ColumnPos) -> bool {
        lock(&self.state).columns.contains(&pos)
    }

    pub fn columns(&self, within: impl Fn(ColumnPos) -> bool) -> Vec<ColumnPos> {
        lock(&self.state).columns.iter().copied().filter(|&pos| within(pos)).collect()
    }

    pub fn has_pending(&self) -> bool {
        !lock(&self.state).pending.is_empty()
    }

    pub fn load(&self, pos: ColumnPos, registry: &BlockRegistry) -> Result<Option<ColumnRecord>, StoreError> {
        if !self.contains(pos) {
            return Ok(None);
        }
        // Pending first: a commit removes a record from there only once the store has it.
        let pending = lock(&self.state).pending.get(&pos).cloned();
        match pending {
            Some(pending) => self.completed(&pending, registry).map(Some),
            None => self.read(pos, registry)?.ok_or_else(|| StoreError::damaged("its record is missing")).map(Some),
        }
    }

    fn read(&self, pos: ColumnPos, registry: &BlockRegistry) -> Result<Option<ColumnRecord>, StoreError> {
        let Some(bytes) = self.store.read(StoreKey::Column(pos))? else { return Ok(None) };
        let record = ColumnRecord::from_bytes(&bytes, registry)?;
        if record.pos == pos {
            Ok(Some(record))
        } else {
            Err(StoreError::damaged("it is the record of another column"))
        }
    }

    /// `record`, with what the store holds above and below it.
    fn completed(&self, record: &ColumnRecord, registry: &BlockRegistry) -> Result<ColumnRecord, StoreError> {
        let mut record = record.clone();
        match self.read(record.pos, registry) {
            Ok(Some(stored)) => record.keep_rest_of(&stored),
            Ok(None) => {}
            // It was whole when this column loaded, so the newer record is the better copy.
            Err(error @ StoreError::Damaged(_)) => {
                bevy::log::warn!("replacing the record of column {}: {error}", record.pos);
            }
            Err(error) => return Err(error),
        }
        Ok(record)
    }

    /// Notes a column's block entities, and returns whether they differ from the last ones noted.
    pub fn note_entities(&self, pos: ColumnPos, entities: &[SavedEntity]) -> bool {
        let hashes = &mut lock(&self.state).entity_hashes;
        if entities.is_empty() {
            return hashes.remove(&pos).is_some();
        }
        let hash = FixedHasher.hash_one(entities);
        hashes.insert(pos, hash) != Some(hash)
    }

    pub fn stash(&self, mut record: ColumnRecord) {
        let mut state = lock(&self.state);
        if let Some(older) = state.pending.get(&record.pos) {
            record.keep_rest_of(older);
        }
        state.columns.insert(record.pos);
        state.pending.insert(record.pos, Arc::new(record));
    }

    pub(super) fn batch(&self) -> Batch {
        let state = lock(&self.state);
        Batch { seed: state.seed.filter(|_| !state.seed_is_stored), records: state.pending.values().cloned().collect() }
    }

    /// Batches must be committed one at a time, in the order they were taken.
    pub(super) fn commit(&self, batch: Batch, registry: &BlockRegistry) -> Result<(), StoreError> {
        if batch.is_empty() {
            return Ok(());
        }
        let mut encoded = Vec::new();
        if let Some(seed) = batch.seed {
            encoded.push((StoreKey::Header, seal(&HeaderV1 { seed })?));
        }
        for record in &batch.records {
            let record = self.completed(record, registry)?;
            encoded.push((StoreKey::Column(record.pos), record.to_bytes(&registry.tables())?));
        }
        self.store.commit(&encoded)?;
        let mut state = lock(&self.state);
        state.seed_is_stored |= batch.seed.is_some();
        for record in &batch.records {
            if state.pending.get(&record.pos).is_some_and(|pending| Arc::ptr_eq(pending, record)) {
                state.pending.remove(&record.pos);
            }
        }
        Ok(())
    }
}
