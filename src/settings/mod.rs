//! [`VoxelSettings`]: the size, seed and view of a world, from code or RON.

mod asset;
mod error;
mod parse;
pub(crate) mod text;

pub use asset::{SettingsFile, VoxelSettingsPlugin, VoxelSettingsSystems};
pub use error::SettingsError;

use crate::coords::ChunkLayout;
use bevy::prelude::*;

/// The settings of a world. Every field is optional in RON, and distances are in blocks.
///
/// As a resource it drives the default world. A change takes effect at once and keeps every edit.
///
/// ```
/// # use bevy_strata::prelude::*;
/// let from_text = VoxelSettings::from_ron("(chunk_size: (32, 256, 32), seed: 42)")?;
/// let from_code = VoxelSettings::default().with_chunk_size(32, 256).with_seed(42);
/// assert_eq!(from_text, from_code);
/// # Ok::<(), bevy::prelude::BevyError>(())
/// ```
#[derive(Resource, Asset, Reflect, Clone, Debug, PartialEq)]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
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
    /// Past this distance from every camera, neighbouring subchunks are drawn as one. That saves CPU time, and culls
    /// less finely. It does not change the picture. Default: 128.
    pub grouping_distance: u32,
    /// Darkens the corners between blocks. Default: true.
    pub ambient_occlusion: bool,
    /// Blends light across each face, instead of lighting it evenly. Default: true.
    pub smooth_lighting: bool,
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

    /// Checks every field, and returns how the world is cut into chunks.
    pub fn layout(&self) -> Result<ChunkLayout, SettingsError> {
        let UVec3 { x, y, z } = self.chunk_size;
        if ![16, 32, 64].contains(&x) || x != z || y == 0 || y % x != 0 || y > 4096 {
            return Err(SettingsError::value("chunk_size", format!("({x}, {y}, {z})")));
        }
        if self.min_y % 16 != 0 || !(-4096..=4096).contains(&self.min_y) {
            return Err(SettingsError::value("min_y", self.min_y));
        }
        if !(1..=Self::MAX_VIEW_DISTANCE).contains(&self.view_distance) {
            return Err(SettingsError::value("view_distance", self.view_distance));
        }
        if self.horizon_distance > 65_536 {
            return Err(SettingsError::value("horizon_distance", self.horizon_distance));
        }
        Ok(ChunkLayout::new(x, y, self.min_y))
    }
}

/// Each field, and what it accepts.
const FIELDS: [(&str, &str); 9] = [
    ("chunk_size", "(width, height, width), where width is 16, 32 or 64 and height is a multiple of it up to 4096"),
    ("min_y", "a multiple of 16 from -4096 to 4096"),
    ("seed", "a whole number from 0 to 18446744073709551615"),
    ("has_sky", "true or false"),
    ("view_distance", "a whole number of blocks from 1 to 2048"),
    ("horizon_distance", "a whole number of blocks from 0 (off) to 65536"),
    ("grouping_distance", "a whole number of blocks from 0 to 4294967295"),
    ("ambient_occlusion", "true or false"),
    ("smooth_lighting", "true or false"),
];
