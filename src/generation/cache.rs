//! Keeps the land and features of the columns at the edge of what is loaded, which their neighbours will need.
//!
//! Only speed depends on what is in here.

use super::features::{BareColumn, Features};
use crate::{
    coords::ColumnPos,
    memory::{shrink_map, shrink_set},
    sync::Memo,
};
use bevy::platform::collections::{HashMap, HashSet};
use core::ops::Range;
use std::{collections::VecDeque, sync::Arc};

/// Enough for the horizon's samples, which no loader asks for.
const LEAST_ENTRIES: usize = 768;
/// An entry is in use while the edge passes over it, which is up to this many columns deep at the widest chunks.
const ENTRIES_PER_EDGE: usize = 10;
const EVICTED_PER_ENTRY: usize = 2;
const EVICTED_PER_TRIM: usize = 32;

/// Everything that a generator's result may depend on: the position, the seed and the heights.
pub(super) type Key = (ColumnPos, u64, Range<i32>);

#[derive(Default)]
pub(super) struct Cached {
    pub land: Memo<BareColumn>,
    pub features: Memo<Features>,
}

#[derive(Default)]
pub(super) struct Cache {
    entries: HashMap<Key, Arc<Cached>>,
    oldest_first: VecDeque<Key>,
    /// The columns that worlds hold or are loading.
    held: HashSet<ColumnPos>,
    /// The sides at which a held column touches one that is not.
    edges: usize,
}

impl Cache {
    pub fn entry(&mut self, key: Key) -> Arc<Cached> {
        if let Some(entry) = self.entries.get(&key) {
            return entry.clone();
        }
        self.evict(EVICTED_PER_ENTRY);
        self.oldest_first.push_back(key.clone());
        self.entries.entry(key).or_default().clone()
    }

    pub fn hold(&mut self, pos: ColumnPos) {
        if self.held.insert(pos) {
            let [held, free] = self.count_sides(pos);
            self.edges = self.edges + free - held;
        }
    }

    pub fn release(&mut self, pos: ColumnPos) {
        if self.held.remove(&pos) {
            let [held, free] = self.count_sides(pos);
            self.edges = self.edges + held - free;
            shrink_set(&mut self.held);
        }
    }

    /// Drops some of what is no longer needed. A world that starts over releases too much to free in one frame.
    pub fn trim(&mut self) {
        self.evict(EVICTED_PER_TRIM);
        shrink_map(&mut self.entries);
    }

    /// How many of a column's four neighbours are held, and how many are not.
    fn count_sides(&self, pos: ColumnPos) -> [usize; 2] {
        const SIDES: [(i32, i32); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
        let held = SIDES.into_iter().filter(|&(x, z)| self.held.contains(&pos.offset(x, z))).count();
        [held, SIDES.len() - held]
    }

    fn evict(&mut self, at_most: usize) {
        let surplus = self.entries.len().saturating_sub(LEAST_ENTRIES + self.edges * ENTRIES_PER_EDGE);
        for oldest in self.oldest_first.drain(..surplus.min(at_most)) {
            self.entries.remove(&oldest);
        }
    }
}
