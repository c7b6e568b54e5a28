use super::{builder::ColumnBuilder, source::ChunkSource};
use crate::{
    block::BlockRegistry,
    coords::ColumnPos,
    store::{ColumnRecord, StoreError},
    sync::lock,
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::sync::{Arc, Mutex};

/// A source that the game feeds with bytes, as a network client does. A clone is a handle to it.
///
/// Send the server what [`take_requests`](Self::take_requests) returns, and pass its
/// [`column_bytes`](crate::access::ReadVoxels::column_bytes) to [`supply`](Self::supply).
#[derive(Resource, Clone, Default)]
pub struct RemoteSource(Arc<Mutex<Exchange>>);

#[derive(Default)]
struct Exchange {
    /// Every column that the world wants, and its blocks once they have come.
    wanted: HashMap<ColumnPos, Option<ColumnRecord>>,
    requests: Vec<ColumnPos>,
    revised: Vec<ColumnPos>,
}

impl RemoteSource {
    /// The columns that the world has begun to wait for since the last call, nearest first.
    /// A column that unloads is requested again when it is next needed.
    pub fn take_requests(&self) -> Vec<ColumnPos> {
        core::mem::take(&mut lock(&self.0).requests)
    }

    /// Requests those of `columns` that the world wants once more, as after edits that it could not apply.
    pub fn request_again(&self, columns: impl IntoIterator<Item = ColumnPos>) {
        let Exchange { wanted, requests, .. } = &mut *lock(&self.0);
        requests.extend(columns.into_iter().filter(|column| wanted.contains_key(column)));
    }

    /// Delivers a column, and returns its position. One that is no longer wanted is dropped, and one that
    /// the world has already gets the new blocks.
    pub fn supply(&self, bytes: &[u8], registry: &BlockRegistry) -> Result<ColumnPos, StoreError> {
        let record = ColumnRecord::from_bytes(bytes, registry)?;
        let pos = record.pos;
        let Exchange { wanted, revised, .. } = &mut *lock(&self.0);
        if wanted.get_mut(&pos).is_some_and(|slot| slot.replace(record).is_some()) {
            revised.push(pos);
        }
        Ok(pos)
    }
}

impl ChunkSource for RemoteSource {
    fn load(&self, builder: &mut ColumnBuilder) -> Result {
        let (exchange, heights) = (lock(&self.0), builder.context().layout.tile_range());
        let record = exchange.wanted.get(&builder.pos()).and_then(Option::as_ref).ok_or("it was not supplied")?;
        for (y, tile) in heights.zip(&mut builder.column.tiles) {
            *tile = record.tiles.get(&y).cloned().unwrap_or_default();
        }
        Ok(())
    }

    fn poll(&self, column: ColumnPos) -> bool {
        let Exchange { wanted, requests, .. } = &mut *lock(&self.0);
        let slot = wanted.entry(column).or_insert_with(|| {
            requests.push(column);
            None
        });
        slot.is_some()
    }

    fn release(&self, column: ColumnPos) {
        lock(&self.0).wanted.remove(&column);
    }

    fn take_revised(&self) -> Vec<ColumnPos> {
        core::mem::take(&mut lock(&self.0).revised)
    }

    fn is_authoritative(&self) -> bool {
        true
    }
}
