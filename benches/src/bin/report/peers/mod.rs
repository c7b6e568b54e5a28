//! What the rows are measured against, each in its best configuration.

pub mod flood_fill;
pub mod meshers;
#[cfg(feature = "voxel_world")]
pub mod voxel_world;
