//! The textures of a block, by face.

use crate::coords::Face;
use core::fmt;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};
use std::collections::BTreeMap;

/// The name of the texture on each face. A plain name converts into the same texture all round.
#[derive(Clone, Debug, PartialEq)]
pub struct Textures([Option<String>; 6]);

impl Textures {
    /// The same texture on every face.
    pub fn all(name: impl Into<String>) -> Self {
        let name = name.into();
        Self(Face::ALL.map(|_| Some(name.clone())))
    }

    /// Replaces the texture on one face.
    pub fn with(mut self, face: Face, name: impl Into<String>) -> Self {
        self.0[face as usize] = Some(name.into());
        self
    }

    pub(super) fn on(&self, face: Face) -> Option<&str> {
        self.0[face as usize].as_deref()
    }
}

impl From<&str> for Textures {
    fn from(name: &str) -> Self {
        Self::all(name)
    }
}

impl From<String> for Textures {
    fn from(name: String) -> Self {
        Self::all(name)
    }
}

impl<'de> Deserialize<'de> for Textures {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TexturesVisitor)
    }
}

struct TexturesVisitor;

impl<'de> Visitor<'de> for TexturesVisitor {
    type Value = Textures;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a texture name in quotes, or (top: \"..\", side: \"..\", bottom: \"..\")")
    }

    fn visit_str<E: serde::de::Error>(self, name: &str) -> Result<Textures, E> {
        Ok(Textures::all(name))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Textures, A::Error> {
        const KEYS: [&str; 8] = ["west", "east", "bottom", "top", "north", "south", "side", "all"];
        let named = BTreeMap::<String, String>::deserialize(MapAccessDeserializer::new(map))?;
        if let Some(key) = named.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(serde::de::Error::unknown_field(key, &KEYS));
        }
        Ok(Textures(Face::ALL.map(|face| {
            let side = named.get("side").filter(|_| face.axis() != 1);
            named.get(KEYS[face as usize]).or(side).or(named.get("all")).cloned()
        })))
    }
}
