//! What a world has changed since its store last took it.

use super::{ColumnRecord, lease::Lease, saved_entity::Capture, world_store::WorldStore};
use crate::{
    coords::{BlockPos, ColumnPos, TilePos},
    storage::BlockTile,
    world::ColumnData,
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
};

/// A copy of every changed column, which shares its tiles with the chunk. Edits write through to it, so they do not
/// depend on entities that a game can despawn or disable.
#[derive(Component, Default)]
pub(crate) struct Unsaved {
    /// None while the world keeps no edits.
    lease: Option<Arc<Lease>>,
    columns: HashMap<ColumnPos, ColumnRecord>,
    /// Every loaded block entity, as it was last loaded or serialized.
    pub(super) captures: HashMap<ColumnPos, BTreeMap<BlockPos, Capture>>,
    /// The entities that the present round has yet to check for changes.
    pub(super) to_check: VecDeque<Entity>,
}

impl Unsaved {
    /// For a world that keeps its edits in `store`.
    pub fn new(store: &WorldStore) -> Self {
        Self { lease: Some(store.lease.clone()), columns: default(), captures: default(), to_check: default() }
    }

    pub fn keeps_edits(&self) -> bool {
        self.lease.is_some()
    }

    pub(super) fn has_save(&self) -> bool {
        self.lease.as_ref().is_some_and(|lease| lease.buffer.is_save())
    }

    /// Whether a change to this column's blocks or block entities needs [`Self::keep`].
    pub fn lacks_blocks_of(&self, pos: ColumnPos) -> bool {
        self.keeps_edits() && self.columns.get(&pos).is_none_or(|column| column.tiles.is_empty())
    }

    /// Takes a copy of a column that has changed.
    pub fn keep(&mut self, column: ColumnRecord) {
        if self.keeps_edits() {
            self.columns.insert(column.pos, column);
        }
    }

    /// Brings the data in a column's copy up to date, and returns whether it has a copy.
    pub fn update_data(&mut self, pos: ColumnPos, data: &ColumnData) -> bool {
        self.columns.get_mut(&pos).map(|column| column.data = Some(data.clone())).is_some()
    }

    /// Gives up every edit of a column, saved or not, because its source has revised it. Its data stays.
    pub fn supersede(&mut self, pos: ColumnPos) {
        let Some(lease) = &self.lease else { return };
        let data = self.columns.remove(&pos).and_then(|column| column.data);
        if lease.buffer.contains(pos) || data.as_ref().is_some_and(|data| !data.is_empty()) {
            lease.buffer.stash(ColumnRecord { data, ..ColumnRecord::tombstone(pos) });
        }
    }

    /// The copy of a tile, if its column has one.
    pub fn tile_mut(&mut self, pos: TilePos) -> Option<&mut BlockTile> {
        Some(&mut self.columns.get_mut(&pos.column())?.tiles.get_mut(&pos.0.y)?.blocks)
    }

    /// Hands a column to the store if it has changed, and forgets it.
    pub(super) fn release(&mut self, pos: ColumnPos) {
        if let Some(column) = self.columns.remove(&pos) {
            self.stash(column);
        }
        self.captures.remove(&pos);
    }

    /// Hands every changed column to the store.
    pub(super) fn stash_all(&mut self) {
        for column in core::mem::take(&mut self.columns).into_values() {
            self.stash(column);
        }
    }

    fn stash(&self, column: ColumnRecord) {
        let captures = self.captures.get(&column.pos).into_iter().flat_map(BTreeMap::values);
        let entities = captures.map(|capture| capture.saved.clone()).collect();
        let lease = self.lease.as_ref().expect("columns are kept only for a store");
        lease.buffer.stash(ColumnRecord { entities, ..column });
    }
}

impl Drop for Unsaved {
    fn drop(&mut self) {
        self.stash_all();
    }
}
