//! Which built-in terrain a world has, and its numbers.

use super::SettingsError;
use bevy::prelude::*;
use core::ops::RangeInclusive;
use serde::{Deserialize, Serialize};

const HIGHLANDS_NAME: &str = "bevy_strata:highlands";
const SPACINGS: RangeInclusive<u32> = 192..=8192;

/// A built-in terrain. It applies to a world that has the default [`WorldSource`](crate::generation::WorldSource).
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Terrain {
    /// [`NoiseTerrain`](crate::generation::NoiseTerrain).
    #[default]
    Noise,
    /// [`Highlands`](crate::highlands::Highlands).
    Highlands,
}

/// The main numbers of [`Highlands`](crate::highlands::Highlands). Every field is optional in RON.
#[derive(Reflect, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[reflect(Default, Clone, Debug, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HighlandsSettings {
    /// How far high peaks rise above their feet, from 40 to 1000. A low world has lower ones. Default: 150.
    pub mountain_height: u32,
    /// The height of tall cliffs, from 0 to 100. A low world has lower ones. Default: 38.
    pub cliff_height: u32,
    /// Stretches seas, ranges, rivers and climates, from 25 to 800. Default: 100.
    pub scale_percent: u32,
    /// How thickly trees stand, from 0 to 400. Default: 100.
    pub tree_percent: u32,
    /// How wide tunnels and caverns are, from 0 to 200. Default: 100.
    pub cave_percent: u32,
    /// A square of this width has at most one village: from 192 to 8192, or 0 for none. Default: 384.
    pub village_spacing: u32,
    /// The same for dungeons. Default: 384.
    pub dungeon_spacing: u32,
}

impl Default for HighlandsSettings {
    fn default() -> Self {
        Self {
            mountain_height: 150,
            cliff_height: 38,
            scale_percent: 100,
            tree_percent: 100,
            cave_percent: 100,
            village_spacing: 384,
            dungeon_spacing: 384,
        }
    }
}

impl HighlandsSettings {
    pub(crate) fn check(&self) -> Result<(), SettingsError> {
        let within = |field: &str, value: u32, allowed: RangeInclusive<u32>| {
            if allowed.contains(&value) { Ok(()) } else { Err(SettingsError::value(field, value)) }
        };
        let spacing = |field: &str, value: u32| if value == 0 { Ok(()) } else { within(field, value, SPACINGS) };
        within("highlands.mountain_height", self.mountain_height, 40..=1000)?;
        within("highlands.cliff_height", self.cliff_height, 0..=100)?;
        within("highlands.scale_percent", self.scale_percent, 25..=800)?;
        within("highlands.tree_percent", self.tree_percent, 0..=400)?;
        within("highlands.cave_percent", self.cave_percent, 0..=200)?;
        spacing("highlands.village_spacing", self.village_spacing)?;
        spacing("highlands.dungeon_spacing", self.dungeon_spacing)
    }

    /// How saves name the terrain that these numbers give.
    pub(crate) fn terrain_name(&self) -> String {
        let mut name = HIGHLANDS_NAME.to_owned();
        if *self != Self::default() {
            name += &ron::to_string(self).expect("they are plain numbers");
        }
        name
    }

    /// None for the name of another terrain, or for numbers that are not valid.
    pub(crate) fn from_terrain_name(name: &str) -> Option<Self> {
        let settings: Self = match name.strip_prefix(HIGHLANDS_NAME)? {
            "" => Self::default(),
            numbers => ron::from_str(numbers).ok()?,
        };
        settings.check().is_ok().then_some(settings)
    }

    /// A field, by its path from the settings.
    pub(super) fn field_mut(&mut self, path: &str) -> Option<&mut u32> {
        Some(match path.strip_prefix("highlands.")? {
            "mountain_height" => &mut self.mountain_height,
            "cliff_height" => &mut self.cliff_height,
            "scale_percent" => &mut self.scale_percent,
            "tree_percent" => &mut self.tree_percent,
            "cave_percent" => &mut self.cave_percent,
            "village_spacing" => &mut self.village_spacing,
            "dungeon_spacing" => &mut self.dungeon_spacing,
            _ => return None,
        })
    }
}
