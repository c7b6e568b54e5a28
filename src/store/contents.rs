//! What is read from a store when it is opened.

use super::{
    StoreError,
    backend::StoreKey,
    codec::{is_of_kind, unseal},
    game_records::GameRecords,
    schema::{HeaderV1, HeaderV2, ValueV2},
};
use crate::coords::ColumnPos;
use bevy::{log::warn, platform::collections::HashSet};
use std::io;

#[derive(Default)]
pub(crate) struct Contents {
    /// None if no world has used the store.
    pub header: Option<HeaderV2>,
    pub is_version_1: bool,
    pub columns: HashSet<ColumnPos>,
    pub game: GameRecords,
}

impl Contents {
    /// Reads the header and every keyed value. Of columns and entities it needs only the keys.
    pub fn read(
        keys: Vec<StoreKey>,
        read: impl Fn(StoreKey) -> io::Result<Option<Vec<u8>>>,
    ) -> Result<Self, StoreError> {
        let mut contents = Self::default();
        if let Some(bytes) = read(StoreKey::Header).map_err(StoreError::of_read)? {
            contents.is_version_1 = is_of_kind::<HeaderV1>(&bytes);
            contents.header = Some(if contents.is_version_1 {
                HeaderV2 { seed: unseal::<HeaderV1>(&bytes)?.seed, terrain: None }
            } else {
                unseal(&bytes)?
            });
        }
        for key in keys {
            match key {
                StoreKey::Header => {}
                StoreKey::Column(pos) => _ = contents.columns.insert(pos),
                StoreKey::Entities(pos, page) => {
                    contents.game.pages.entry(pos).or_default().insert(page);
                    contents.game.stored.insert(key);
                }
                StoreKey::Data(slot) => {
                    let value = existing(read(key)).and_then(|bytes| unseal::<ValueV2>(&bytes));
                    match value {
                        // It may pass, and the game would meanwhile take the value for lost.
                        Err(error @ StoreError::Io(_)) => return Err(error),
                        Err(ref error) => {
                            warn!("the keyed value in slot {slot:016x} of a save is left unread: {error}");
                        }
                        Ok(_) => {}
                    }
                    contents.game.values.load(slot, value);
                    contents.game.stored.insert(key);
                }
            }
        }
        if contents.header.is_none() && !(contents.columns.is_empty() && contents.game.pages.is_empty()) {
            return Err(StoreError::damaged("it holds terrain but no header, so the seed is lost"));
        }
        Ok(contents)
    }
}

/// The outcome of reading a record that the store has listed.
pub(super) fn existing(read: io::Result<Option<Vec<u8>>>) -> Result<Vec<u8>, StoreError> {
    read.map_err(StoreError::of_read)?.ok_or_else(|| StoreError::damaged("its record is missing"))
}
