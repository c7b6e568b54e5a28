use crate::{
    coords::ColumnPos,
    replication::{codec::EncodedColumn, protocol::ContentHash},
    store::StoreError,
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::collections::BTreeMap;

/// What an entry takes besides its column's bytes.
const OVERHEAD_BYTES: usize = 128;

/// The hash of a world's name, and a column.
pub(super) type CacheKey = (ContentHash, ColumnPos);

/// The columns that a client has been sent, so that a return or a reconnection costs only what has changed.
///
/// The server compares their contents, so a cache from another run or another server is never wrong, only useless.
/// The default holds 64 MiB, and drops what was used longest ago.
#[derive(Resource)]
pub struct ColumnCache {
    capacity: usize,
    bytes: usize,
    /// With the time of their last use.
    columns: HashMap<CacheKey, (EncodedColumn, u64)>,
    by_last_use: BTreeMap<u64, CacheKey>,
    uses: u64,
}

impl Default for ColumnCache {
    fn default() -> Self {
        Self::with_capacity(64 << 20)
    }
}

impl ColumnCache {
    /// An empty cache of at most this many bytes. With 0, it is off.
    pub fn with_capacity(bytes: usize) -> Self {
        Self { capacity: bytes, bytes: 0, columns: HashMap::new(), by_last_use: BTreeMap::new(), uses: 0 }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Its columns, to keep in a file for the next run.
    pub fn to_bytes(&self) -> Vec<u8> {
        let entries: Vec<_> = self.by_last_use.values().map(|key| (key, &*self.columns[key].0.bytes)).collect();
        postcard::to_stdvec(&entries).expect("it is plain data")
    }

    /// Adds the columns from [`Self::to_bytes`].
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), StoreError> {
        let entries: Vec<(CacheKey, &[u8])> =
            postcard::from_bytes(bytes).map_err(|error| StoreError::Damaged(error.to_string()))?;
        for (key, bytes) in entries {
            self.insert(key, EncodedColumn::new(bytes.to_vec()));
        }
        Ok(())
    }

    pub(super) fn get(&mut self, key: CacheKey) -> Option<&EncodedColumn> {
        let (column, last_use) = self.columns.get_mut(&key)?;
        self.uses += 1;
        self.by_last_use.remove(&core::mem::replace(last_use, self.uses));
        self.by_last_use.insert(self.uses, key);
        Some(column)
    }

    pub(super) fn insert(&mut self, key: CacheKey, column: EncodedColumn) {
        self.remove(key);
        self.uses += 1;
        self.bytes += column.bytes.len() + OVERHEAD_BYTES;
        self.columns.insert(key, (column, self.uses));
        self.by_last_use.insert(self.uses, key);
        while self.bytes > self.capacity
            && let Some((_, &oldest)) = self.by_last_use.first_key_value()
        {
            self.remove(oldest);
        }
    }

    fn remove(&mut self, key: CacheKey) {
        if let Some((column, last_use)) = self.columns.remove(&key) {
            self.bytes -= column.bytes.len() + OVERHEAD_BYTES;
            self.by_last_use.remove(&last_use);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_drops_what_was_used_longest_ago_also_after_a_trip_through_bytes() {
        let key = |x| ([0; 8], ColumnPos::new(x, 0));
        let mut cache = ColumnCache::with_capacity(3 * (OVERHEAD_BYTES + 10));
        (0..3).for_each(|x| cache.insert(key(x), EncodedColumn::new(vec![x as u8; 10])));
        let hash = cache.get(key(0)).unwrap().hash;
        let mut restored = ColumnCache::with_capacity(cache.bytes());
        restored.restore(&cache.to_bytes()).unwrap();
        for mut cache in [cache, restored] {
            cache.insert(key(3), EncodedColumn::new(vec![3; 10]));
            assert_eq!([0, 1, 2, 3].map(|x| cache.get(key(x)).is_some()), [true, false, true, true]);
            assert_eq!(cache.get(key(0)).unwrap().hash, hash);
        }
    }
}
