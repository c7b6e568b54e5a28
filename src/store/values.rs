//! A game's own values, by key.
//!
//! A store names its records by numbers, so each value lies in a slot: the hash of its key, or the first free one after
//! that. A damaged record keeps its slot, and is therefore never saved over.

use super::{StoreError, schema::ValueV2};
use bevy::platform::collections::HashMap;
use core::{any::type_name, ops::Bound};
use serde::{Serialize, de::DeserializeOwned};
use std::{collections::BTreeMap, sync::Arc};

const MAX_KEY_BYTES: usize = 1024;
const MAX_TEXT_BYTES: usize = 16 << 20;

/// Why a keyed value could not be read or written. What the store holds is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the value {key:?} {kind}")]
#[non_exhaustive]
pub struct DataError {
    /// The key. Of one that is too long, only the start.
    pub key: String,
    /// What is wrong.
    pub kind: DataErrorKind,
}

/// The causes of a [`DataError`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DataErrorKind {
    /// Its record cannot be read. Setting or removing the value ends that, and leaves the record in the store.
    #[error("cannot be read, because {0}; restore a backup, or set it anew")]
    Damaged(String),
    /// It was written from another type.
    #[error("is no {wanted}: {cause}; read it as the type that wrote it, and give new fields #[serde(default)]")]
    #[non_exhaustive]
    WrongType {
        /// The type that was asked for.
        wanted: &'static str,
        /// Where it does not fit.
        cause: String,
    },
    /// Its `Serialize` failed.
    #[error("cannot be written as RON: {0}")]
    Unwritable(String),
    /// It takes more than 16 MiB as RON.
    #[error("takes more than 16 MiB; split it over several keys")]
    TooLarge,
    /// Its key is empty, or longer than 1,024 bytes.
    #[error("needs a key of 1 to 1024 bytes")]
    BadKey,
}

impl DataErrorKind {
    fn of(self, key: &str) -> DataError {
        DataError { key: key[..key.floor_char_boundary(MAX_KEY_BYTES)].to_owned(), kind: self }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Values {
    /// Removed ones stay, since they keep their slots.
    by_key: BTreeMap<String, (u64, Arc<ValueV2>)>,
    /// Every slot that is taken, with the cause if its record is damaged.
    slots: HashMap<u64, Option<String>>,
}

/// The text that is stored for `value`.
pub(super) fn text_of<T: Serialize + ?Sized>(key: &str, value: &T) -> Result<String, DataError> {
    if !(1..=MAX_KEY_BYTES).contains(&key.len()) {
        return Err(DataErrorKind::BadKey.of(key));
    }
    let text = ron::to_string(value).map_err(|error| DataErrorKind::Unwritable(error.to_string()).of(key))?;
    if text.len() > MAX_TEXT_BYTES { Err(DataErrorKind::TooLarge.of(key)) } else { Ok(text) }
}

/// FNV-1a, which is part of the format.
fn first_slot(key: &str) -> u64 {
    key.bytes().fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// The slots that a value may have, in the order in which they are tried.
fn slots_for(key: &str) -> impl Iterator<Item = u64> + use<> {
    let first = first_slot(key);
    (0..).map(move |step| first.wrapping_add(step))
}

impl Values {
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, DataError> {
        let Some((_, value)) = self.by_key.get(key) else {
            return self.damage_of(key).map_or(Ok(None), |cause| Err(DataErrorKind::Damaged(cause.clone()).of(key)));
        };
        let parsed = value.text.as_deref().map(ron::from_str::<T>).transpose();
        parsed.map_err(|error| DataErrorKind::WrongType { wanted: type_name::<T>(), cause: error.to_string() }.of(key))
    }

    /// Sorted.
    pub fn keys(&self, prefix: &str) -> Vec<String> {
        let from_prefix = self.by_key.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        let matching = from_prefix.take_while(|(key, _)| key.starts_with(prefix));
        matching.filter(|(_, (_, value))| value.text.is_some()).map(|(key, _)| key.clone()).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether the key has ever been set.
    pub(super) fn knows(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// Every record that is whole, with its slot.
    pub(super) fn records(&self) -> impl Iterator<Item = (u64, Arc<ValueV2>)> {
        self.by_key.values().cloned()
    }

    /// Takes in what a store holds in `slot`.
    pub(super) fn load(&mut self, slot: u64, record: Result<ValueV2, StoreError>) {
        self.slots.insert(slot, record.as_ref().err().map(StoreError::to_string));
        let Ok(value) = record else { return };
        // A record that has been mended meets the one that took its place. That is newer, and lies further on.
        let steps_to = |slot: u64| slot.wrapping_sub(first_slot(&value.key));
        if self.by_key.get(&value.key).is_none_or(|&(other, _)| steps_to(other) < steps_to(slot)) {
            self.by_key.insert(value.key.clone(), (slot, Arc::new(value)));
        }
    }

    /// Without a text, it removes the value. Returns the slot and the record to save, unless nothing has changed.
    pub(super) fn set(&mut self, key: &str, text: Option<String>) -> Option<(u64, Arc<ValueV2>)> {
        let record = |text| Arc::new(ValueV2 { key: key.to_owned(), text });
        if let Some((slot, value)) = self.by_key.get_mut(key) {
            if value.text == text {
                return None;
            }
            *value = record(text);
            return Some((*slot, value.clone()));
        }
        if text.is_none() && self.damage_of(key).is_none() {
            return None;
        }
        let slot = slots_for(key).find(|slot| !self.slots.contains_key(slot)).expect("the slots are endless");
        let value = record(text);
        self.slots.insert(slot, None);
        self.by_key.insert(key.to_owned(), (slot, value.clone()));
        Some((slot, value))
    }

    /// A damaged record does not tell its key, but its slot does.
    fn damage_of(&self, key: &str) -> Option<&String> {
        slots_for(key).map_while(|slot| self.slots.get(&slot)).find_map(Option::as_ref)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_gives_the_published_numbers() {
        assert_eq!(["a", "foobar"].map(first_slot), [0xaf63_dc4c_8601_ec8c, 0x8594_4171_f739_67e8]);
    }

    #[test]
    fn a_value_steps_past_the_slots_of_others() {
        for taken in 0..4 {
            let mut values = Values::default();
            for (index, slot) in slots_for("mine").take(taken).enumerate() {
                values.load(slot, Ok(ValueV2 { key: format!("other {index}"), text: Some("0".to_owned()) }));
            }
            assert_eq!(values.get::<u8>("mine"), Ok(None));
            let (slot, _) = values.set("mine", Some("7".to_owned())).unwrap();
            assert_eq!(Some(slot), slots_for("mine").nth(taken));
            assert_eq!((values.get::<u8>("mine"), values.keys("other").len()), (Ok(Some(7)), taken));
        }
    }

    #[test]
    fn of_two_records_with_one_key_the_later_slot_wins() {
        for order in [[0, 1], [1, 0]] {
            let mut values = Values::default();
            for step in order {
                let value = ValueV2 { key: "key".to_owned(), text: Some(step.to_string()) };
                values.load(first_slot("key").wrapping_add(step), Ok(value));
            }
            assert_eq!(values.get::<u64>("key"), Ok(Some(1)));
        }
    }
}
