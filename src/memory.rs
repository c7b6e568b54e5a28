//! Giving memory back when demand falls.

use bevy::platform::collections::{HashMap, HashSet};
use core::hash::Hash;

/// Smaller tables are not worth moving.
const SMALL_CAPACITY: usize = 1024;

/// Moving so few entries costs a small part of what removing the others did.
fn is_mostly_empty(len: usize, capacity: usize) -> bool {
    capacity > SMALL_CAPACITY && len < capacity / 16
}

pub(crate) fn shrink_map<K: Hash + Eq, V>(map: &mut HashMap<K, V>) {
    if is_mostly_empty(map.len(), map.capacity()) {
        map.shrink_to(map.len() * 2);
    }
}

pub(crate) fn shrink_set<K: Hash + Eq>(set: &mut HashSet<K>) {
    if is_mostly_empty(set.len(), set.capacity()) {
        set.shrink_to(set.len() * 2);
    }
}
