//! The names under which blocks and biomes are exported.

use crate::{
    anvil::{
        error::{AnvilErrorKind, Parsed},
        names::NAMES,
    },
    block::StateName,
};
use std::collections::HashMap;

#[derive(Clone, Debug)]
pub(super) struct Naming {
    pub blocks: HashMap<String, String>,
    pub biomes: HashMap<String, String>,
}

impl Naming {
    pub fn shipped() -> Self {
        Self { blocks: NAMES.blocks.clone(), biomes: NAMES.biomes.clone() }
    }

    /// The state that a chunk of this data version knows for one of the registry's.
    pub fn state(&self, state: &str, version: i32) -> Parsed<String> {
        let ours = StateName::parse(state)?;
        let mut theirs = StateName::parse(lookup(&self.blocks, ours.block)?)?;
        theirs.properties.extend(ours.properties);
        let block = theirs.block;
        if let Some(rename) = NAMES.renamed_blocks.iter().find(|rename| rename.old == block || rename.new == block) {
            theirs.block = if version >= rename.since { rename.new.as_str() } else { rename.old.as_str() };
        }
        Ok(theirs.to_string())
    }

    pub fn biome<'a>(&'a self, name: &'a str) -> Parsed<&'a str> {
        let name = lookup(&self.biomes, name)?;
        Ok(NAMES.retired_biomes.get(name).map_or(name, String::as_str))
    }
}

/// A name with a namespace stands for itself, unless it has been mapped.
fn lookup<'a>(table: &'a HashMap<String, String>, name: &'a str) -> Parsed<&'a str> {
    match table.get(name) {
        Some(mapped) => Ok(mapped.as_str()),
        None if name.contains(':') => Ok(name),
        None => Err(AnvilErrorKind::Unmapped(name.to_owned())),
    }
}
