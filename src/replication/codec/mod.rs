//! Packs columns and patches of the horizon, by predicting each cell from its neighbours.
//!
//! Each carries the names of its blocks, so the same land has the same bytes on any server and in any run.

mod bits;
mod column;
mod grid;
mod patch;

pub(super) use column::EncodedColumn;
pub(super) use patch::{decode_patch, encode_patch};

use super::protocol::ContentHash;
use bevy::platform::collections::HashMap;
use core::hash::Hash;

const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
pub(super) const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// 64-bit FNV-1a.
pub(super) fn content_hash(bytes: &[u8]) -> ContentHash {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    bytes.iter().fold(FNV_BASIS, step).to_le_bytes()
}

/// Numbers things in the order of their first use.
pub(super) struct Palette<T> {
    pub entries: Vec<T>,
    numbers: HashMap<T, u32>,
    /// Neighbouring cells are mostly alike, so this spares most look-ups.
    last: u32,
}

impl<T> Default for Palette<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), numbers: HashMap::new(), last: 0 }
    }
}

impl<T: Copy + Eq + Hash> Palette<T> {
    #[inline]
    pub fn number(&mut self, entry: T) -> u32 {
        if self.entries.get(self.last as usize) != Some(&entry) {
            self.last = *self.numbers.entry(entry).or_insert_with(|| {
                self.entries.push(entry);
                self.entries.len() as u32 - 1
            });
        }
        self.last
    }
}
