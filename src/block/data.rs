//! A game's own fields in a block file.

use super::{BlockError, BlockInfo};
use crate::settings::text;
use core::fmt;
use ron::value::RawValue;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error, MapAccess, Visitor},
};
use std::collections::BTreeMap;

/// The fields of a RON struct or map. Each value stays text, because only its type can read an enum's variant.
#[derive(Clone, Debug, Default)]
pub(super) struct RawFields(pub BTreeMap<String, Box<RawValue>>);

impl RawFields {
    /// Reads them as a struct. An error has no position, which would be one in text that nobody wrote.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        let fields: String = self.0.iter().map(|(key, value)| format!("r#{key}: {}\n,", value.get_ron())).collect();
        text::options().from_str(&format!("({fields})")).map_err(|error| {
            // A value may take several lines, and each ends with one.
            let mut line = 0;
            let culprit = self.0.iter().find(|(_, value)| {
                line += value.get_ron().matches('\n').count() + 1;
                error.span.start.line <= line
            });
            match culprit {
                Some((key, _)) if !matches!(error.code, ron::Error::MissingStructField { .. }) => {
                    format!("`{key}`: {}", error.code)
                }
                _ => error.code.to_string(),
            }
        })
    }
}

impl BlockInfo {
    /// Reads the `data` that block files give the state, as a struct of the game's own.
    ///
    /// Fields that the struct lacks are passed over, so several structs can share the data. It parses text: in a hot
    /// loop, keep the results in a [`BlockTable`](super::BlockTable).
    pub fn data<T: DeserializeOwned>(&self) -> Result<T, BlockError> {
        self.data.parse().map_err(|problem| {
            let entry = format!("block `{}`", self.name());
            BlockError::Definition { entry, problem: format!("`data`: {problem}") }.in_file(self.data_file.as_deref())
        })
    }
}

impl<'de> Deserialize<'de> for RawFields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FieldsVisitor)
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = RawFields;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("named fields, such as (hardness: 3.0)")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<RawFields, A::Error> {
        let mut fields = BTreeMap::new();
        while let Some((key, value)) = map.next_entry()? {
            fields.insert(key, value);
        }
        Ok(RawFields(fields))
    }

    fn visit_unit<E: Error>(self) -> Result<RawFields, E> {
        Ok(RawFields::default())
    }
}
