//! Connects a prefab's names and colours with a game's blocks.

use super::{Prefab, PrefabState, VoxMaterial, palette::VOX_COLOR};
use crate::block::{Block, BlockError, BlockRegistry, BlockSet, StateName};
use bevy::platform::collections::HashMap;
use std::collections::BTreeSet;

/// Marks the colours that have their look already.
const COLORED_TAG: &str = "vox_color";
const MINECRAFT_AIR: [&str; 3] = ["minecraft:air", "minecraft:cave_air", "minecraft:void_air"];

/// Says which of the game's blocks stands for a state of a prefab. See [`Prefab::stamp_with`].
///
/// The first of these that applies decides: the full state, the name, the material, the nearest colour, the state as it
/// is, the fallback.
#[derive(Clone, Debug, Default)]
pub struct BlockMap {
    /// By full state or by name. None is skipped.
    names: HashMap<String, Option<String>>,
    materials: HashMap<VoxMaterial, String>,
    colors: Vec<([u8; 3], String)>,
    fallback: Option<String>,
}

impl BlockMap {
    /// Maps a name, or one full state. The properties that `to` does not give carry over, where its block has them.
    pub fn name(mut self, from: &str, to: impl Into<String>) -> Self {
        self.names.insert(sorted(from), Some(to.into()));
        self
    }

    /// Leaves the world alone wherever the prefab has this name, or this full state.
    pub fn skip(mut self, from: &str) -> Self {
        self.names.insert(sorted(from), None);
        self
    }

    /// Maps the voxels of one material, whatever their colour.
    pub fn material(mut self, material: VoxMaterial, to: impl Into<String>) -> Self {
        self.materials.insert(material, to.into());
        self
    }

    /// Maps the voxels that are nearer to this colour, in sRGB, than to any other in the map.
    pub fn color(mut self, color: [u8; 3], to: impl Into<String>) -> Self {
        self.colors.push((color, to.into()));
        self
    }

    /// Maps the states that nothing else maps and that the game does not have.
    pub fn fallback(self, to: impl Into<String>) -> Self {
        Self { fallback: Some(to.into()), ..self }
    }

    /// None if the state is skipped.
    pub(super) fn block(&self, state: &PrefabState, registry: &BlockRegistry) -> Result<Option<Block>, BlockError> {
        if let Some(entry) = self.names.get(state.text()).or_else(|| self.names.get(state.name())) {
            return entry.as_deref().map(|to| renamed(state, to, registry)).transpose();
        }
        if let Some(to) = self.of_voxel(state) {
            return registry.get(to).map(Some);
        }
        match (as_stored(state, registry), &self.fallback) {
            (Err(BlockError::Unknown(_) | BlockError::State { .. }), Some(fallback)) => {
                registry.get(fallback).map(Some)
            }
            (found, _) => found.map(Some),
        }
    }

    fn of_voxel(&self, state: &PrefabState) -> Option<&str> {
        let color = state.color()?;
        let distance = |other: [u8; 3]| (0..3).map(|at| u32::from(color[at].abs_diff(other[at])).pow(2)).sum::<u32>();
        let nearest = self.colors.iter().min_by_key(|(other, _)| distance(*other)).map(|(_, to)| to);
        self.materials.get(&state.material()).or(nearest).map(String::as_str)
    }
}

impl Prefab {
    /// Makes each of its voxel colours a plain cube of that colour, so that it needs no [`BlockMap`].
    ///
    /// The game's own rules for `vox:color` win over these. A save keeps only the names, so call it in every run.
    pub fn define_colors(&self, registry: &BlockRegistry) -> Result<(), BlockError> {
        let has_look = |state: &PrefabState| {
            registry.get(state.text()).is_ok_and(|block| registry.info(block).has_tag(COLORED_TAG))
        };
        let voxels = self.states().filter(|state| state.color().is_some() && !has_look(state));
        let colors: BTreeSet<[u8; 3]> = voxels.filter_map(PrefabState::color).collect();
        if colors.is_empty() {
            return Ok(());
        }
        let rule = |[red, green, blue]: [u8; 3]| {
            let rgb = format!("{red:02x}{green:02x}{blue:02x}");
            let look = format!(r##"texture: "concrete", color: "#{rgb}", tags: ["{COLORED_TAG}"]"##);
            format!(r#"(names: ["{VOX_COLOR}[rgb={rgb}]"], {look})"#)
        };
        let rules: Vec<String> = colors.into_iter().map(rule).collect();
        registry.define(BlockSet::from_ron(&format!("(fallback: true, rules: [{}])", rules.join(",")))?)
    }
}

/// A state as a prefab spells it. A malformed one matches nothing.
fn sorted(state: &str) -> String {
    StateName::parse(state).map_or_else(|_| state.to_owned(), |state| state.to_string())
}

/// Some tools leave out Minecraft's namespace. Its air must never become the fallback.
fn as_stored(state: &PrefabState, registry: &BlockRegistry) -> Result<Block, BlockError> {
    match registry.get(state.text()) {
        Err(_) if MINECRAFT_AIR.contains(&state.name()) => Ok(Block::AIR),
        Err(error) if !state.name().contains(':') => {
            registry.get(&format!("minecraft:{}", state.text())).or(Err(error))
        }
        found => found,
    }
}

fn renamed(state: &PrefabState, to: &str, registry: &BlockRegistry) -> Result<Block, BlockError> {
    let (mut merged, target) = (StateName::parse(state.text())?, StateName::parse(to)?);
    merged.block = target.block;
    merged.properties.extend(target.properties);
    registry.get(&merged.to_string()).or_else(|_| {
        // The block lacks some of the properties, so it takes them one by one.
        let carry = |block, (key, value)| registry.with_property(block, key, value).unwrap_or(block);
        Ok(merged.properties.into_iter().fold(registry.get(to)?, carry))
    })
}
