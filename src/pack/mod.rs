//! Minecraft resource packs: blockstates, models, textures, animation and LabPBR maps.
//! See [the manual](crate::manual::packs).

mod animation;
mod archive;
mod blockstate;
mod contents;
mod coverage;
mod files;
mod folder;
mod geometry;
mod guesses;
mod json;
mod library;
mod lineage;
mod load;
mod look;
#[cfg(feature = "render")]
mod maps;
mod model;
mod name;
mod picture;
mod plugin;
mod problem;
mod source;
mod stack;
mod stand_ins;
mod texture;
mod vanilla;
mod work;

pub use contents::PackContents;
pub use plugin::VoxelPackPlugin;
pub use problem::PackProblem;
pub use source::Pack;
pub use stack::{PackTint, ResourcePacks};
