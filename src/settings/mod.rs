//! [`VoxelSettings`]: the size, seed and view of a world, from code or RON.

mod asset;
mod error;
mod parse;
mod terrain;
pub(crate) mod text;

pub use asset::{SettingsFile, VoxelSettingsPlugin, VoxelSettingsSystems};
pub use error::SettingsError;
pub use terrain::{HighlandsSettings, Terrain};

use crate::coords::{ChunkLayout, TILE};
use bevy::prelude::*;
use core::ops::RangeInclusive;
use serde::{Deserialize, Serialize};

const CHUNK_WIDTHS: [u32; 3] = [16, 32, 64];
const MAX_HEIGHT: u32 = 4096;
const MIN_Y_RANGE: RangeInclusive<i32> = -4096..=4096;
const MAX_HORIZON_DISTANCE: u32 = 65_536;

/// The settings of a world. Every field is optional in RON, and distances are in blocks.
///
/// As a resource it drives the default world. A change takes effect at once and keeps every edit.
///
/// It works with any serde format. Deserializing gives missing fields their defaults and refuses unknown ones, but
/// does not check the values: [`Self::layout`] does.
///
/// ```
/// # use bevy_strata::prelude::*;
/// let from_text = VoxelSettings::from_ron("(chunk_size: (32, 256, 32), seed: 42)")?;
/// let from_code = VoxelSettings::default().with_chunk_size(32, 256).with_seed(42);
/// assert_eq!(from_text, from_code);
/// # Ok::<(), bevy::prelude::BevyError>(())
/// ```
#[derive(Resource, Asset, Reflect, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct VoxelSettings {
    /// x and z are equal, and 16, 32 or 64. y is a multiple of that, up to 4096.
    /// Default: (16, 128, 16).
    pub chunk_size: UVec3,
    /// The height of the lowest block: a multiple of 16 from -4096 to 4096. Default: 0.
    pub min_y: i32,
    /// Seeds the generator. The seed in a save wins over this one. Default: 7.
    pub seed: u64,
    /// Whether sky light falls from above. Default: true.
    pub has_sky: bool,
    /// How far loaders see in full detail, from 1 to 2048. Default: 256.
    pub view_distance: u32,
    /// How far coarse terrain reaches, up to 65,536. It is off unless it exceeds
    /// `view_distance`. Default: 0.
    pub horizon_distance: u32,
    /// Has no effect: all terrain is drawn by a few entities, at any distance. It is still accepted. Default: 128.
    pub grouping_distance: u32,
    /// Darkens the corners between blocks. Default: true.
    pub ambient_occlusion: bool,
    /// Blends light across each face, instead of lighting it evenly. Default: true.
    pub smooth_lighting: bool,
    /// The terrain of a world that has no source of its own. That of a save wins over it. Default: `Noise`.
    pub terrain: Terrain,
    /// The numbers of [`Terrain::Highlands`]. Those of a save win over these.
    pub highlands: HighlandsSettings,
}

impl Default for VoxelSettings {
    fn default() -> Self {
        Self {
            chunk_size: UVec3::new(16, 128, 16),
            min_y: 0,
            seed: 7,
            has_sky: true,
            view_distance: 256,
            horizon_distance: 0,
            grouping_distance: 128,
            ambient_occlusion: true,
            smooth_lighting: true,
            terrain: Terrain::Noise,
            highlands: HighlandsSettings::default(),
        }
    }
}

impl VoxelSettings {
    /// The largest `view_distance`, which also bounds a loader's own distance.
    pub const MAX_VIEW_DISTANCE: u32 = 2048;

    /// Sets `chunk_size` to `(width, height, width)`.
    pub fn with_chunk_size(self, width: u32, height: u32) -> Self {
        Self { chunk_size: UVec3::new(width, height, width), ..self }
    }

    /// Sets `min_y`.
    pub fn with_min_y(self, min_y: i32) -> Self {
        Self { min_y, ..self }
    }

    /// Sets `seed`.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets `has_sky`.
    pub fn with_sky(self, has_sky: bool) -> Self {
        Self { has_sky, ..self }
    }

    /// Sets `view_distance`.
    pub fn with_view_distance(self, view_distance: u32) -> Self {
        Self { view_distance, ..self }
    }

    /// Sets `horizon_distance`.
    pub fn with_horizon_distance(self, horizon_distance: u32) -> Self {
        Self { horizon_distance, ..self }
    }

    /// Sets `terrain`.
    pub fn with_terrain(self, terrain: Terrain) -> Self {
        Self { terrain, ..self }
    }

    /// Checks every field, and returns how the world is cut into chunks.
    pub fn layout(&self) -> Result<ChunkLayout, SettingsError> {
        let UVec3 { x, y, z } = self.chunk_size;
        let is_width_valid = CHUNK_WIDTHS.contains(&x) && x == z;
        let is_height_valid = (1..=MAX_HEIGHT).contains(&y) && y.is_multiple_of(x);
        if !is_width_valid || !is_height_valid {
            return Err(SettingsError::value("chunk_size", format!("({x}, {y}, {z})")));
        }
        if self.min_y % TILE != 0 || !MIN_Y_RANGE.contains(&self.min_y) {
            return Err(SettingsError::value("min_y", self.min_y));
        }
        if !(1..=Self::MAX_VIEW_DISTANCE).contains(&self.view_distance) {
            return Err(SettingsError::value("view_distance", self.view_distance));
        }
        if self.horizon_distance > MAX_HORIZON_DISTANCE {
            return Err(SettingsError::value("horizon_distance", self.horizon_distance));
        }
        self.highlands.check()?;
        Ok(ChunkLayout::new(x, y, self.min_y))
    }
}

/// Each field, and what it accepts.
const FIELDS: [(&str, &str); 18] = [
    ("chunk_size", "(width, height, width), where width is 16, 32 or 64 and height is a multiple of it up to 4096"),
    ("min_y", "a multiple of 16 from -4096 to 4096"),
    ("seed", "a whole number from 0 to 18446744073709551615"),
    ("has_sky", "true or false"),
    ("view_distance", "a whole number of blocks from 1 to 2048"),
    ("horizon_distance", "a whole number of blocks from 0 (off) to 65536"),
    ("grouping_distance", "a whole number of blocks from 0 to 4294967295"),
    ("ambient_occlusion", "true or false"),
    ("smooth_lighting", "true or false"),
    ("terrain", "Noise or Highlands"),
    ("highlands", "fields in parentheses, such as (mountain_height: 120, tree_percent: 50)"),
    ("highlands.mountain_height", "a whole number of blocks from 40 to 1000"),
    ("highlands.cliff_height", "a whole number of blocks from 0 to 100"),
    ("highlands.scale_percent", "a whole number from 25 to 800"),
    ("highlands.tree_percent", "a whole number from 0 to 400"),
    ("highlands.cave_percent", "a whole number from 0 to 200"),
    ("highlands.village_spacing", "0 (none), or a whole number of blocks from 192 to 8192"),
    ("highlands.dungeon_spacing", "0 (none), or a whole number of blocks from 192 to 8192"),
];

#[cfg(test)]
mod tests {
    use super::*;

    /// No field has its default.
    fn unusual() -> VoxelSettings {
        VoxelSettings {
            chunk_size: UVec3::new(32, 96, 32),
            min_y: -64,
            seed: u64::MAX,
            has_sky: false,
            view_distance: 96,
            horizon_distance: 4096,
            grouping_distance: 0,
            ambient_occlusion: false,
            smooth_lighting: false,
            terrain: Terrain::Highlands,
            highlands: HighlandsSettings {
                mountain_height: 300,
                cliff_height: 0,
                scale_percent: 200,
                tree_percent: 10,
                cave_percent: 150,
                village_spacing: 0,
                dungeon_spacing: 1000,
            },
        }
    }

    #[test]
    fn settings_round_trip_through_ron_json_and_postcard() {
        for settings in [VoxelSettings::default(), unusual()] {
            let text = ron::to_string(&settings).unwrap();
            assert_eq!(ron::from_str::<VoxelSettings>(&text).unwrap(), settings);
            assert_eq!(VoxelSettings::from_ron(&text).unwrap(), settings);
            let json = serde_json::to_string(&settings).unwrap();
            assert_eq!(serde_json::from_str::<VoxelSettings>(&json).unwrap(), settings);
            let bytes = postcard::to_stdvec(&settings).unwrap();
            assert_eq!(postcard::from_bytes::<VoxelSettings>(&bytes).unwrap(), settings);
        }
    }

    #[test]
    fn missing_fields_take_their_defaults_and_unknown_ones_are_refused() {
        let expected = VoxelSettings::default().with_seed(42);
        assert_eq!(ron::from_str::<VoxelSettings>("(seed: 42)").unwrap(), expected);
        assert_eq!(serde_json::from_str::<VoxelSettings>(r#"{"seed": 42}"#).unwrap(), expected);
        assert!(serde_json::from_str::<VoxelSettings>(r#"{"sead": 42}"#).is_err());
    }
}
