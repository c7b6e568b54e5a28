//! The place where records end up.

use super::error::StoreError;
use crate::{coords::ColumnPos, sync::lock};
use bevy::platform::collections::HashMap;
use core::any::Any;
use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

/// Names one record in a [`ChunkStore`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StoreKey {
    /// Facts about the whole world, such as its seed.
    Header,
    /// The blocks, biomes and block entities of one column.
    Column(ColumnPos),
    /// One of the game's [keyed values](super::WorldStore::set_data), under a number that comes from its key.
    Data(u64),
    /// A page of the [entities](super::SavedWithChunk) in one column. Pages count from 0, and stay below 2³¹.
    Entities(ColumnPos, u32),
}

impl StoreKey {
    /// The key as three numbers, which stay the same in every release.
    pub fn to_numbers(self) -> [i32; 3] {
        match self {
            Self::Header => [0, 0, 0],
            Self::Column(pos) => [1, pos.x, pos.z],
            Self::Data(slot) => [2, (slot >> 32) as i32, slot as i32],
            Self::Entities(pos, page) => [(-1_i32).wrapping_sub_unsigned(page), pos.x, pos.z],
        }
    }

    /// The inverse of [`Self::to_numbers`].
    pub fn from_numbers(numbers: [i32; 3]) -> Option<Self> {
        match numbers {
            [0, 0, 0] => Some(Self::Header),
            [1, x, z] => Some(Self::Column(ColumnPos::new(x, z))),
            [2, high, low] => Some(Self::Data((u64::from(high as u32) << 32) | u64::from(low as u32))),
            [kind, x, z] if kind < 0 => Some(Self::Entities(ColumnPos::new(x, z), kind.abs_diff(-1))),
            _ => None,
        }
    }

    pub(crate) fn column(self) -> Option<ColumnPos> {
        match self {
            Self::Column(pos) => Some(pos),
            Self::Header | Self::Data(_) | Self::Entities(..) => None,
        }
    }
}

/// Somewhere to keep records. They arrive versioned, checksummed and compressed.
///
/// Except while a [`WorldStore`](super::WorldStore) is being made or dropped, the methods are called off the main thread,
/// if there are other threads. For a place that answers only later, see [`AsyncStore`](super::AsyncStore).
pub trait ChunkStore: Send + Sync + 'static {
    /// The key of every record.
    fn keys(&self) -> io::Result<Vec<StoreKey>>;

    /// The record under `key`. An error of the kind `InvalidData` says that it is lost for good.
    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>>;

    /// Adds or replaces all of `records`, or none of them. Returns once they are durable.
    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()>;

    /// Fails if the records are no longer where they were committed. A save with nothing to write calls it.
    fn verify(&self) -> io::Result<()> {
        Ok(())
    }
}

/// A store whose own type can be asked for again.
pub(crate) trait Backend: ChunkStore + Any {}

impl<S: ChunkStore> Backend for S {}

/// A [`ChunkStore`] in memory. A clone is a handle to the same records.
#[derive(Clone, Default)]
pub struct MemoryStore(Arc<Mutex<HashMap<StoreKey, Vec<u8>>>>);

impl ChunkStore for MemoryStore {
    fn keys(&self) -> io::Result<Vec<StoreKey>> {
        Ok(lock(&self.0).keys().copied().collect())
    }

    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        Ok(lock(&self.0).get(&key).cloned())
    }

    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        lock(&self.0).extend(records.iter().cloned());
        Ok(())
    }
}

/// The records of a whole world, read as they are needed.
pub(crate) type Records<'a> = &'a mut dyn Iterator<Item = (StoreKey, Vec<u8>)>;

pub(crate) struct CopyRequest {
    pub path: PathBuf,
    /// Makes a store of the records at the path. It is also shown the store that they come from.
    pub create: fn(&Path, Records, &dyn Backend) -> Result<Arc<dyn Backend>, StoreError>,
    /// Whether the world goes on saving in the copy.
    pub moves_there: bool,
}
