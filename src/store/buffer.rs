//! A store, with the records that have yet to reach it laid on top.

use super::{
    async_store::AsyncStore,
    backend::{Backend, CopyRequest, MemoryStore, StoreKey},
    codec::seal,
    contents::Contents,
    error::StoreError,
    game_records::{self, GameRecords, PendingRecords},
    record::ColumnRecord,
    schema::HeaderV2,
};
use crate::{block::BlockRegistry, coords::ColumnPos, sync::lock};
use bevy::{
    log::warn,
    platform::collections::{HashMap, HashSet},
};
use std::{
    io,
    sync::{Arc, Mutex, MutexGuard},
};

/// Tasks share it to read columns. Only a [`Lease`](super::lease::Lease) keeps its store open.
pub(crate) struct BufferedStore {
    state: Mutex<State>,
    /// Whoever locks both takes this second.
    game: Mutex<GameRecords>,
    /// The number of the last batch written. It is locked for the length of a write.
    last_written: async_lock::Mutex<u64>,
}

#[derive(Default)]
struct State {
    /// None once it is closed.
    backend: Option<Arc<dyn Backend>>,
    /// Where commits go first, if `backend` is only a copy in memory.
    async_store: Option<Arc<dyn AsyncStore>>,
    /// False for the default store, which lasts only as long as its world.
    is_save: bool,
    /// None until a world has started with this store, in this run or an earlier one.
    header: Option<HeaderV2>,
    /// What the store has of that, if it is in the newest format.
    stored_header: Option<HeaderV2>,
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
    /// The header, if the store does not have it yet.
    new_header: Option<HeaderV2>,
    pub records: HashMap<ColumnPos, Arc<ColumnRecord>>,
    pub game_records: PendingRecords,
    pub copy_requests: Vec<CopyRequest>,
}

/// As much of a batch as can be written.
struct Encoded {
    records: Vec<(StoreKey, Vec<u8>)>,
    /// The tombstones of damaged columns, which are never written.
    given_up: Vec<ColumnPos>,
    failures: Vec<StoreError>,
}

impl State {
    /// The header, if a save is to write it. One that is only looked at keeps its header, and with that its version.
    fn new_header(&self, game: &GameRecords) -> Option<&HeaderV2> {
        let has_records = !self.pending.is_empty() || !game.pending.is_empty();
        let needs_header = !self.seed_is_stored || (has_records && self.header != self.stored_header);
        self.header.as_ref().filter(|_| self.is_save && needs_header)
    }
}

impl Batch {
    pub fn has_changes(&self) -> bool {
        self.new_header.is_some() || !self.records.is_empty() || !self.game_records.is_empty()
    }
}

impl BufferedStore {
    pub(super) fn temporary() -> Self {
        let state = State { backend: Some(Arc::new(MemoryStore::default())), ..State::default() };
        Self::with(state, GameRecords::default())
    }

    pub(super) fn open(
        backend: Arc<dyn Backend>,
        async_store: Option<Arc<dyn AsyncStore>>,
    ) -> Result<Self, StoreError> {
        let Contents { header, is_version_1, columns, game } =
            Contents::read(backend.keys()?, |key| backend.read(key))?;
        let state = State {
            backend: Some(backend),
            async_store,
            is_save: true,
            seed_is_stored: header.is_some(),
            stored_header: header.clone().filter(|_| !is_version_1),
            header,
            columns,
            ..State::default()
        };
        Ok(Self::with(state, game))
    }

    fn with(state: State, game: GameRecords) -> Self {
        Self { state: Mutex::new(state), game: Mutex::new(game), last_written: async_lock::Mutex::new(0) }
    }

    pub fn is_save(&self) -> bool {
        lock(&self.state).is_save
    }

    /// Whether blocking on a commit could last for ever.
    pub(super) fn is_async(&self) -> bool {
        lock(&self.state).async_store.is_some()
    }

    /// Whether no world has ever used this save.
    pub fn is_new(&self) -> bool {
        let state = lock(&self.state);
        state.is_save && state.header.is_none()
    }

    /// The seed to run with. A new save adopts `wanted` for good.
    pub fn settle_seed(&self, wanted: u64) -> u64 {
        let mut state = lock(&self.state);
        let is_save = state.is_save;
        let header = state.header.get_or_insert(HeaderV2 { seed: wanted, terrain: None });
        if !is_save {
            header.seed = wanted;
        }
        header.seed
    }

    /// Names the terrain that a world starts with, once its seed is settled.
    pub fn name_terrain(&self, name: Option<&str>) {
        let mut state = lock(&self.state);
        let header = state.header.as_mut().expect("the seed is settled");
        let old = core::mem::replace(&mut header.terrain, name.map(str::to_owned));
        if let Some(old) = old.filter(|old| state.seed_is_stored && name != Some(old.as_str())) {
            warn!(
                "a save of the terrain {old} goes on with {}, so its edited columns may not meet their neighbours; \
                 choose the source by WorldStore::terrain",
                name.unwrap_or("one that has no name")
            );
        }
    }

    pub(super) fn game_records(&self) -> MutexGuard<'_, GameRecords> {
        lock(&self.game)
    }

    pub fn contains(&self, pos: ColumnPos) -> bool {
        lock(&self.state).columns.contains(&pos)
    }

    pub fn columns(&self, within: impl Fn(ColumnPos) -> bool) -> Vec<ColumnPos> {
        lock(&self.state).columns.iter().copied().filter(|&pos| within(pos)).collect()
    }

    /// Keyed values do not count, since they stay in memory anyway.
    pub(super) fn has_pending(&self) -> bool {
        !lock(&self.state).pending.is_empty() || self.game_records().has_pending_entities()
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

    /// The checksum that ends a column's stored record. None while a newer one is pending.
    pub fn checksum(&self, pos: ColumnPos) -> Option<u32> {
        if lock(&self.state).pending.contains_key(&pos) {
            return None;
        }
        let bytes = self.backend().ok()?.read(StoreKey::Column(pos)).ok()??;
        Some(u32::from_le_bytes(*bytes.last_chunk()?))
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

    /// Whether a copy is asked for, or a save lacks something.
    pub(super) fn has_anything_to_write(&self) -> bool {
        let state = lock(&self.state);
        let game = self.game_records();
        let has_changes = !state.pending.is_empty() || !game.pending.is_empty() || state.new_header(&game).is_some();
        !state.copy_requests.is_empty() || (state.is_save && has_changes)
    }

    pub(super) fn take_batch(&self) -> Batch {
        let mut state = lock(&self.state);
        let mut game = self.game_records();
        if !state.copy_requests.is_empty() {
            game.stash_all_values();
        }
        state.batches_taken += 1;
        Batch {
            number: state.batches_taken,
            new_header: state.new_header(&game).cloned(),
            records: state.pending.clone(),
            game_records: game.pending.clone(),
            copy_requests: core::mem::take(&mut state.copy_requests),
        }
    }

    /// Writes all of `batch` that can be written, and returns what went wrong. The rest stays pending.
    pub(super) async fn commit(&self, batch: &Batch, registry: &BlockRegistry) -> Vec<StoreError> {
        let mut last_written = self.last_written.lock().await;
        if batch.number < *last_written {
            // A store with a trigger, or one that has moved to another world, has two writers. The newer came first.
            return Vec::new();
        }
        let encoded = match self.encode_batch(batch, registry) {
            Ok(encoded) => encoded,
            Err(error) => return vec![error],
        };
        if let Err(error) = self.write(&encoded.records).await {
            return vec![error.into()];
        }
        *last_written = batch.number;
        self.confirm(batch, &encoded);
        encoded.failures
    }

    fn encode_batch(&self, batch: &Batch, registry: &BlockRegistry) -> Result<Encoded, StoreError> {
        let (mut records, mut failures) = game_records::encode(&batch.game_records);
        let mut given_up = Vec::new();
        records.extend(batch.new_header.as_ref().map(|header| (StoreKey::Header, header_bytes(header))));
        for (&pos, record) in &batch.records {
            match self.encode(record, registry) {
                Ok(bytes) => records.push((StoreKey::Column(pos), bytes)),
                Err(StoreError::Damaged(_)) if record.is_tombstone() => given_up.push(pos),
                // It may pass. Meanwhile the rest could save an item that this column would bring back a second time.
                Err(error @ StoreError::Io(_)) if !batch.game_records.is_empty() => return Err(error),
                Err(cause) => failures.push(StoreError::Column { pos, cause: Box::new(cause) }),
            }
        }
        Ok(Encoded { records, given_up, failures })
    }

    async fn write(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        let async_store = lock(&self.state).async_store.clone();
        if let Some(store) = async_store {
            store.commit(records).await?;
        }
        let backend = self.backend()?;
        if records.is_empty() { backend.verify() } else { backend.commit(records) }
    }

    /// Notes that the store has `encoded` now.
    fn confirm(&self, batch: &Batch, encoded: &Encoded) {
        let mut state = lock(&self.state);
        if batch.new_header.is_some() {
            state.seed_is_stored = true;
            state.stored_header.clone_from(&batch.new_header);
        }
        let mut game = self.game_records();
        for (key, record) in encoded.records.iter().filter_map(|(key, _)| batch.game_records.get_key_value(key)) {
            game.confirm(*key, record);
        }
        for pos in encoded.records.iter().filter_map(|(key, _)| key.column()).chain(encoded.given_up.iter().copied()) {
            let is_newest = state.pending.get(&pos).is_some_and(|pending| Arc::ptr_eq(pending, &batch.records[&pos]));
            if is_newest {
                state.pending.remove(&pos);
            }
        }
    }

    /// The bytes of a pending record, as the store is to hold them.
    pub(super) fn encode(&self, record: &ColumnRecord, registry: &BlockRegistry) -> Result<Vec<u8>, StoreError> {
        self.completed(record, registry)?.to_bytes(&registry.tables())
    }

    pub(super) fn header(&self) -> Option<HeaderV2> {
        lock(&self.state).header.clone()
    }

    pub(super) fn backend(&self) -> io::Result<Arc<dyn Backend>> {
        lock(&self.state).backend.clone().ok_or_else(|| io::Error::other("the store is closed"))
    }

    /// Goes on in `copy`, which holds all that the present store does.
    pub(super) fn move_to(&self, copy: Arc<dyn Backend>) {
        let mut state = lock(&self.state);
        state.backend = Some(copy);
        state.async_store = None;
        state.is_save = true;
        state.seed_is_stored = true;
    }

    /// Lets go of the store, whatever tasks still hold this buffer.
    pub(super) fn close(&self) {
        let mut state = lock(&self.state);
        state.backend = None;
        state.async_store = None;
    }

    /// The stored record, with only the tiles at the heights that are wanted.
    fn read(
        &self,
        pos: ColumnPos,
        registry: &BlockRegistry,
        is_wanted: impl Fn(i32) -> bool,
    ) -> Result<Option<ColumnRecord>, StoreError> {
        let stored = self.backend()?.read(StoreKey::Column(pos)).map_err(StoreError::of_read)?;
        let Some(bytes) = stored else { return Ok(None) };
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

pub(super) fn header_bytes(header: &HeaderV2) -> Vec<u8> {
    seal(header).expect("a header is a few bytes")
}
