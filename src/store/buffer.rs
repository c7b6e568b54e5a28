//! A store, with the records that have yet to reach it laid on top.

use super::{
    backend::{Backend, CopyRequest, MemoryStore, StoreKey},
    codec::{seal, unseal},
    error::StoreError,
    record::ColumnRecord,
    schema::HeaderV1,
};
use crate::{block::BlockRegistry, coords::ColumnPos, sync::lock};
use bevy::{
    log::warn,
    platform::collections::{HashMap, HashSet},
};
use std::{
    io,
    sync::{Arc, Mutex},
};

/// Tasks share it to read columns. Only a [`Lease`](super::lease::Lease) keeps its store open.
pub(crate) struct BufferedStore {
    state: Mutex<State>,
    /// The number of the last batch written. It is locked for the length of a write.
    last_written: Mutex<u64>,
}

#[derive(Default)]
struct State {
    /// None once it is closed.
    backend: Option<Arc<dyn Backend>>,
    /// False for the default store, which lasts only as long as its world.
    is_save: bool,
    seed: Option<u64>,
    seed_is_stored: bool,
    /// Every column that has a record, committed or not.
    columns: HashSet<ColumnPos>,
    pending: HashMap<ColumnPos, Arc<ColumnRecord>>,
    copy_requests: Vec<CopyRequest>,
    batches_taken: u64,
}

/// What one save writes: one moment of a world.
pub(super) struct Batch {
    number: u64,
    /// The seed, if the store does not have it yet.
    new_seed: Option<u64>,
    pub records: HashMap<ColumnPos, Arc<ColumnRecord>>,
    pub copy_requests: Vec<CopyRequest>,
}

impl Batch {
    pub fn has_changes(&self) -> bool {
        self.new_seed.is_some() || !self.records.is_empty()
    }
}

impl BufferedStore {
    pub(super) fn temporary() -> Self {
        Self::with(State { backend: Some(Arc::new(MemoryStore::default())), ..State::default() })
    }

    pub(super) fn open(backend: Arc<dyn Backend>) -> Result<Self, StoreError> {
        let header = read_record(&*backend, StoreKey::Header)?.map(|bytes| unseal::<HeaderV1>(&bytes)).transpose()?;
        let columns: HashSet<_> = backend.keys()?.into_iter().filter_map(StoreKey::column).collect();
        if header.is_none() && !columns.is_empty() {
            return Err(StoreError::damaged("it holds terrain but no header, so the seed is lost"));
        }
        let seed = header.map(|header| header.seed);
        let seed_is_stored = seed.is_some();
        Ok(Self::with(State {
            backend: Some(backend),
            is_save: true,
            seed,
            seed_is_stored,
            columns,
            ..State::default()
        }))
    }

    fn with(state: State) -> Self {
        Self { state: Mutex::new(state), last_written: Mutex::new(0) }
    }

    pub fn is_save(&self) -> bool {
        lock(&self.state).is_save
    }

    /// Whether no world has ever used this save.
    pub fn is_new(&self) -> bool {
        let state = lock(&self.state);
        state.is_save && state.seed.is_none()
    }

    /// The seed to run with. A new save adopts `wanted` for good.
    pub fn settle_seed(&self, wanted: u64) -> u64 {
        let mut state = lock(&self.state);
        if !state.is_save {
            state.seed = None;
        }
        *state.seed.get_or_insert(wanted)
    }

    pub fn contains(&self, pos: ColumnPos) -> bool {
        lock(&self.state).columns.contains(&pos)
    }

    pub fn columns(&self, within: impl Fn(ColumnPos) -> bool) -> Vec<ColumnPos> {
        lock(&self.state).columns.iter().copied().filter(|&pos| within(pos)).collect()
    }

    pub(super) fn has_pending(&self) -> bool {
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
            None => self
                .read(pos, registry, |_| true)?
                .ok_or_else(|| StoreError::damaged("its record is missing"))
                .map(Some),
        }
    }

    /// Puts a record in line for the next save.
    pub fn stash(&self, mut record: ColumnRecord) {
        let mut state = lock(&self.state);
        if let Some(older) = state.pending.get(&record.pos) {
            record.keep_rest_of(older);
        }
        state.columns.insert(record.pos);
        state.pending.insert(record.pos, Arc::new(record));
    }

    pub(super) fn request_copy(&self, request: CopyRequest) {
        lock(&self.state).copy_requests.push(request);
    }

    pub(super) fn has_copy_requests(&self) -> bool {
        !lock(&self.state).copy_requests.is_empty()
    }

    pub(super) fn take_batch(&self) -> Batch {
        let mut state = lock(&self.state);
        state.batches_taken += 1;
        Batch {
            number: state.batches_taken,
            new_seed: if state.is_save && !state.seed_is_stored { state.seed } else { None },
            records: state.pending.clone(),
            copy_requests: core::mem::take(&mut state.copy_requests),
        }
    }

    /// Writes all of `batch` that can be written, and returns what went wrong. The rest stays pending.
    pub(super) fn commit(&self, batch: &Batch, registry: &BlockRegistry) -> Vec<StoreError> {
        let mut last_written = lock(&self.last_written);
        if batch.number < *last_written {
            // A store that has moved to another world has two writers, and the newer one came first.
            return Vec::new();
        }
        let mut failures = Vec::new();
        let mut encoded = Vec::new();
        let mut given_up = Vec::new();
        encoded.extend(batch.new_seed.map(|seed| (StoreKey::Header, header_bytes(seed))));
        for (&pos, record) in &batch.records {
            match self.encode(record, registry) {
                Ok(bytes) => encoded.push((StoreKey::Column(pos), bytes)),
                Err(StoreError::Damaged(_)) if record.is_tombstone() => given_up.push(pos),
                Err(cause) => failures.push(StoreError::Column { pos, cause: Box::new(cause) }),
            }
        }
        let written = self
            .backend()
            .and_then(|backend| if encoded.is_empty() { backend.verify() } else { backend.commit(&encoded) });
        if let Err(error) = written {
            return vec![error.into()];
        }
        *last_written = batch.number;
        let mut state = lock(&self.state);
        state.seed_is_stored |= batch.new_seed.is_some();
        for pos in encoded.iter().filter_map(|(key, _)| key.column()).chain(given_up) {
            let is_newest = state.pending.get(&pos).is_some_and(|pending| Arc::ptr_eq(pending, &batch.records[&pos]));
            if is_newest {
                state.pending.remove(&pos);
            }
        }
        failures
    }

    /// The bytes of a pending record, as the store is to hold them.
    pub(super) fn encode(&self, record: &ColumnRecord, registry: &BlockRegistry) -> Result<Vec<u8>, StoreError> {
        self.completed(record, registry)?.to_bytes(&registry.tables())
    }

    /// The bytes of the header, once a world has started with this store.
    pub(super) fn header(&self) -> Option<Vec<u8>> {
        lock(&self.state).seed.map(header_bytes)
    }

    pub(super) fn backend(&self) -> io::Result<Arc<dyn Backend>> {
        lock(&self.state).backend.clone().ok_or_else(|| io::Error::other("the store is closed"))
    }

    /// Goes on in `copy`, which holds all that the present store does.
    pub(super) fn move_to(&self, copy: Arc<dyn Backend>) {
        let mut state = lock(&self.state);
        state.backend = Some(copy);
        state.is_save = true;
        state.seed_is_stored = true;
    }

    /// Lets go of the store, whatever tasks still hold this buffer.
    pub(super) fn close(&self) {
        lock(&self.state).backend = None;
    }

    /// The stored record, with only the tiles at the heights that are wanted.
    fn read(
        &self,
        pos: ColumnPos,
        registry: &BlockRegistry,
        is_wanted: impl Fn(i32) -> bool,
    ) -> Result<Option<ColumnRecord>, StoreError> {
        let Some(bytes) = read_record(&*self.backend()?, StoreKey::Column(pos))? else { return Ok(None) };
        let record = ColumnRecord::from_bytes_at(&bytes, registry, is_wanted)?;
        if record.pos != pos {
            return Err(StoreError::damaged("it is the record of another column"));
        }
        Ok(Some(record))
    }

    /// `record`, with what the store holds above and below it.
    fn completed(&self, record: &ColumnRecord, registry: &BlockRegistry) -> Result<ColumnRecord, StoreError> {
        let stored = self.read(record.pos, registry, |y| !record.tiles.contains_key(&y));
        let mut record = record.clone();
        match stored {
            Ok(Some(stored)) => record.keep_rest_of(&stored),
            Ok(None) => {}
            // Somebody may yet mend it, and a tombstone has nothing to put in its place.
            Err(error) if record.is_tombstone() => return Err(error),
            // It was whole when this column loaded, so the newer record is the better copy.
            Err(error @ StoreError::Damaged(_)) => warn!("replacing the record of column {}: {error}", record.pos),
            Err(error) => return Err(error),
        }
        Ok(record)
    }
}

fn read_record(backend: &dyn Backend, key: StoreKey) -> Result<Option<Vec<u8>>, StoreError> {
    backend.read(key).map_err(|error| match error.kind() {
        io::ErrorKind::InvalidData => StoreError::damaged(error),
        _ => error.into(),
    })
}

fn header_bytes(seed: u64) -> Vec<u8> {
    seal(&HeaderV1 { seed }).expect("a header is a few bytes")
}
