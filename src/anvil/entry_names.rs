//! The names of palette entries, remembered by their bytes. A world repeats the same few in every chunk.

use super::{
    borrowed::{Entry, Unusual},
    nbt,
    palette::{add_default_namespace, read_entry},
};
use crate::nbt_walk::Field;
use bevy::platform::collections::HashMap;
use core::fmt;
use std::sync::{Arc, PoisonError, RwLock};

/// With [`MAX_ENTRY_BYTES`], it bounds the memory that a world can make it take.
const MAX_ENTRIES: usize = 1 << 14;
const MAX_ENTRY_BYTES: usize = 512;

/// It holds names and not ids, because a source may serve several registries, and their definitions may change.
#[derive(Default)]
pub(super) struct EntryNames(RwLock<HashMap<Box<[u8]>, Known>>);

struct Known {
    /// The same bytes mean something else in a list of another type.
    tag: u8,
    name: Arc<str>,
}

impl EntryNames {
    /// The name of each entry, with its namespace and properties.
    pub fn of(&self, entries: &[Entry]) -> Result<Vec<Arc<str>>, Unusual> {
        let mut names = Vec::with_capacity(entries.len());
        loop {
            self.recall(&entries[names.len()..], &mut names);
            let Some(&unknown) = entries.get(names.len()) else { return Ok(names) };
            let name = parse_name(unknown)?;
            self.remember(unknown, name.clone());
            names.push(name);
        }
    }

    /// Adds the names of `entries` up to the first that is unknown, all under one lock.
    fn recall(&self, entries: &[Entry], names: &mut Vec<Arc<str>>) {
        let by_bytes = self.0.read().unwrap_or_else(PoisonError::into_inner);
        for entry in entries {
            match by_bytes.get(entry.payload) {
                Some(known) if known.tag == entry.tag => names.push(known.name.clone()),
                _ => return,
            }
        }
    }

    fn remember(&self, Entry { tag, payload }: Entry, name: Arc<str>) {
        if payload.len() > MAX_ENTRY_BYTES {
            return;
        }
        let mut by_bytes = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if by_bytes.len() == MAX_ENTRIES {
            // The common entries are back within a few chunks.
            by_bytes.clear();
        }
        by_bytes.insert(Box::from(payload), Known { tag, name });
    }
}

impl fmt::Debug for EntryNames {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EntryNames").finish_non_exhaustive()
    }
}

fn parse_name(Entry { tag, payload }: Entry) -> Result<Arc<str>, Unusual> {
    const KEY: &str = "entry";
    let tags = nbt::parse_fields(&[Field { tag, name: KEY.as_bytes(), payload }])?;
    let mut name = read_entry(tags.get(KEY).ok_or(Unusual)?)?;
    add_default_namespace(&mut name);
    Ok(Arc::from(name))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nbt_walk::{COMPOUND, STRING};

    #[test]
    fn remembered_names_equal_parsed_ones_and_stay_bounded() {
        let names = EntryNames::default();
        let mut rng = fastrand::Rng::with_seed(35);
        for _ in 0..3 * MAX_ENTRIES {
            let text = format!("block_{}", rng.usize(..2 * MAX_ENTRIES));
            let mut payload = (text.len() as u16).to_be_bytes().to_vec();
            payload.extend_from_slice(text.as_bytes());
            let entry = Entry { tag: STRING, payload: &payload };
            assert_eq!(names.of(&[entry, entry]).unwrap(), vec![parse_name(entry).unwrap(); 2]);
            assert!(names.of(&[Entry { tag: COMPOUND, ..entry }]).is_err());
            assert!(names.0.read().unwrap().len() <= MAX_ENTRIES);
        }
    }
}
