//! The states that a prefab's cells point to.

use super::{Orientation, PrefabError};
use crate::block::{BlockError, StateName};
use bevy::platform::collections::HashMap;
use std::sync::Arc;

/// What stands for an unset cell in the formats that list every cell.
pub(super) const VOID: &str = "minecraft:structure_void";
pub(super) const VOX_COLOR: &str = "vox:color";
pub(super) const TOO_MANY_STATES: PrefabError = PrefabError::TooLarge("a palette may have 65,536 entries");

/// What one cell of a [`Prefab`](super::Prefab) holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PrefabState {
    text: Arc<str>,
    material: VoxMaterial,
}

/// What a MagicaVoxel colour is made of. Two voxels can share a colour and differ in this.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VoxMaterial {
    /// Plain, as is every block that is not from a `.vox` file.
    #[default]
    Diffuse,
    /// Metal.
    Metal,
    /// Glass.
    Glass,
    /// It gives off light.
    Emit,
    /// A cloud.
    Media,
}

impl PrefabState {
    /// None for a structure void.
    pub(super) fn parse(text: &str) -> Result<Option<Self>, BlockError> {
        let state = StateName::parse(text)?;
        Ok((state.block != VOID).then(|| Self { text: state.to_string().into(), material: VoxMaterial::Diffuse }))
    }

    pub(super) fn of_color([red, green, blue]: [u8; 3], material: VoxMaterial) -> Self {
        Self { text: format!("{VOX_COLOR}[rgb={red:02x}{green:02x}{blue:02x}]").into(), material }
    }

    pub(super) fn with_material(self, material: VoxMaterial) -> Self {
        Self { material, ..self }
    }

    pub(super) fn oriented(&self, orientation: Orientation) -> Result<Self, BlockError> {
        Ok(Self { text: orientation.state(&self.text)?.into(), material: self.material })
    }

    /// The full state, such as `minecraft:oak_log[axis=x]` or `vox:color[rgb=ff8000]`, with properties sorted.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The block's name, without properties.
    pub fn name(&self) -> &str {
        self.text.split_once('[').map_or(self.text(), |(name, _)| name)
    }

    /// The value of one property.
    pub fn property(&self, key: &str) -> Option<&str> {
        StateName::parse(&self.text).ok()?.properties.get(key).copied()
    }

    /// Red, green and blue in sRGB, if it is a voxel's colour.
    pub fn color(&self) -> Option<[u8; 3]> {
        let digits = self.property("rgb").filter(|_| self.name() == VOX_COLOR)?;
        let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        Some([red, green, blue])
    }

    /// The material of a voxel's colour.
    pub fn material(&self) -> VoxMaterial {
        self.material
    }
}

/// A state may be listed twice or be out of use. That lets prefabs that differ only in their states share their cells.
#[derive(Clone, Default)]
pub(super) struct Palette {
    /// None leaves its cells unset.
    states: Vec<Option<PrefabState>>,
    by_text: HashMap<Arc<str>, u16>,
}

impl Palette {
    pub fn states(&self) -> &[Option<PrefabState>] {
        &self.states
    }

    pub fn get(&self, entry: u16) -> Option<&PrefabState> {
        self.states[usize::from(entry)].as_ref()
    }

    /// Finds or adds a state. None for a structure void.
    pub fn entry(&mut self, text: &str) -> Result<Option<u16>, PrefabError> {
        if let Some(&entry) = self.by_text.get(text) {
            return Ok(Some(entry));
        }
        let Some(state) = PrefabState::parse(text)? else { return Ok(None) };
        match self.by_text.get(state.text()) {
            Some(&entry) => Ok(Some(entry)),
            None => self.push(Some(state)).map(Some),
        }
    }

    /// Adds an entry, even if an equal one is there.
    pub fn push(&mut self, state: Option<PrefabState>) -> Result<u16, PrefabError> {
        let entry = u16::try_from(self.states.len()).map_err(|_| TOO_MANY_STATES)?;
        if let Some(plain) = state.as_ref().filter(|state| state.material == VoxMaterial::Diffuse) {
            self.by_text.entry(plain.text.clone()).or_insert(entry);
        }
        self.states.push(state);
        Ok(entry)
    }
}
