//! The shipped tables that connect Minecraft's names with ours.

use crate::{
    block::{BlockRegistry, BlockSet},
    settings::text,
};
use serde::Deserialize;
use std::{collections::HashMap, sync::LazyLock};

const MAPPING_FILE: &str = "bevy_strata/assets/anvil/minecraft.blocks.ron";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NameTables {
    pub blocks: HashMap<String, String>,
    pub biomes: HashMap<String, String>,
    pub numbered_biomes: HashMap<i32, String>,
    pub retired_biomes: HashMap<String, String>,
    pub renamed_blocks: Vec<Rename>,
    /// Each id, with the blocks that have it.
    pub block_entities: Vec<(String, Vec<String>)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rename {
    pub old: String,
    pub new: String,
    /// The first data version with the new name.
    pub since: i32,
}

pub(super) static NAMES: LazyLock<NameTables> = LazyLock::new(|| {
    text::parse(include_str!("../../assets/anvil/names.ron")).expect("the shipped name tables are valid")
});

/// Gives every name with a namespace, such as `minecraft:oak_log[axis=y]`, a look, a shape and light.
///
/// An [`AnvilSource`](super::AnvilSource) does this itself. The game's own definitions and rules
/// always win over these, and a second call does nothing.
pub fn define_minecraft_blocks(registry: &BlockRegistry) {
    if !registry.has_file(MAPPING_FILE) {
        let mut set = BlockSet::from_ron(include_str!("../../assets/anvil/minecraft.blocks.ron"))
            .expect("the shipped mapping is RON");
        set.file = Some(MAPPING_FILE.into());
        registry.define(set).expect("the shipped mapping is valid");
    }
}
