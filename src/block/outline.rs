//! A block file as it is written, which shows what reading it into maps and names would hide.

use super::BlockError;
use bevy::platform::collections::HashSet;
use core::fmt;
use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};

/// Any RON value. Unlike `ron::Value`, it keeps repeated keys.
#[derive(Default)]
pub(super) enum Outline {
    Text(String),
    List(Vec<Outline>),
    Map(Vec<(String, Outline)>),
    #[default]
    Other,
}

impl Outline {
    /// Refuses a name that was damaged in decoding, and returns a warning for each repeated key.
    pub fn review(&self) -> Result<Vec<String>, BlockError> {
        let mut warnings = Vec::new();
        self.review_at(&mut Vec::new(), &mut warnings)?;
        Ok(warnings)
    }

    fn review_at(&self, path: &mut Vec<String>, warnings: &mut Vec<String>) -> Result<(), BlockError> {
        match self {
            Self::Text(text) => check_decoded(text, path)?,
            Self::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    path.push(item.name().map_or_else(|| format!("entry {}", index + 1), |name| format!("`{name}`")));
                    item.review_at(path, warnings)?;
                    path.pop();
                }
            }
            Self::Map(entries) => {
                let mut seen = HashSet::new();
                for (key, value) in entries {
                    check_decoded(key, path)?;
                    if !seen.insert(key) {
                        let place = describe(path);
                        warnings.push(format!("{place}: `{key}` is given twice, and only the last counts; remove one"));
                    }
                    path.push(format!("`{key}`"));
                    value.review_at(path, warnings)?;
                    path.pop();
                }
            }
            Self::Other => {}
        }
        Ok(())
    }

    /// The `name` field of a block.
    fn name(&self) -> Option<&str> {
        let Self::Map(entries) = self else { return None };
        entries.iter().find_map(|(key, value)| match value {
            Self::Text(name) if key == "name" => Some(name.as_str()),
            _ => None,
        })
    }
}

fn describe(path: &[String]) -> String {
    path.join(" > ")
}

/// Saves store names, so a damaged one would outlast the mending of its file.
fn check_decoded(name: &str, path: &[String]) -> Result<(), BlockError> {
    if !name.contains(char::REPLACEMENT_CHARACTER) {
        return Ok(());
    }
    let problem = format!(
        "\"{name}\" holds a replacement character, which stands for a letter that was not saved as UTF-8; \
         retype the letter if need be, and save the file as UTF-8"
    );
    Err(BlockError::Definition { entry: describe(path), problem })
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OutlineVisitor)
    }
}

struct OutlineVisitor;

impl<'de> Visitor<'de> for OutlineVisitor {
    type Value = Outline;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Outline, E> {
        Ok(Outline::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Outline, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element()? {
            items.push(item);
        }
        Ok(Outline::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Outline, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = map.next_entry()? {
            entries.push(entry);
        }
        Ok(Outline::Map(entries))
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Outline, D::Error> {
        Outline::deserialize(deserializer)
    }

    fn visit_none<E: Error>(self) -> Result<Outline, E> {
        Ok(Outline::Other)
    }

    fn visit_unit<E: Error>(self) -> Result<Outline, E> {
        Ok(Outline::Other)
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Outline, E> {
        Ok(Outline::Other)
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<Outline, E> {
        Ok(Outline::Other)
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<Outline, E> {
        Ok(Outline::Other)
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Outline, E> {
        Ok(Outline::Other)
    }
}
