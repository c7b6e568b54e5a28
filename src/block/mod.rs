//! Blocks and biomes: their ids, their definitions, and the registry that connects the two.

mod asset;
mod bake;
mod behavior;
mod blame;
mod catalog;
mod check;
mod check_behavior;
mod claims;
mod contents;
mod data;
mod definition;
mod draft;
mod drawn;
mod error;
mod faces;
mod figure;
mod filter;
mod info;
mod levels;
#[cfg(feature = "render")]
mod meshes;
mod model;
mod model_quad;
mod names;
mod outline;
mod panel;
mod part;
mod pending;
mod pose;
#[cfg(test)]
mod reference;
mod registry;
mod rule;
mod shape;
mod spelling;
mod state;
mod state_model;
mod supplied;
mod table;
mod tables;
mod texture_options;
mod textures;
mod values;
mod variants;
mod warnings;

pub use asset::{BlockFiles, VoxelBlockPlugin, VoxelBlockSystems};
pub use behavior::{Behavior, Flow, Growth, Mix, Spreading, Support, SupportSide};
pub use definition::{BlockDefinition, BlockSet, InnerFaces, Layer, Tint};
pub use error::BlockError;
pub use filter::BlockFilter;
pub use info::BlockInfo;
pub use model_quad::ModelQuad;
pub use pending::PendingBlocks;
pub use registry::{Biome, Block, BlockRegistry};
pub use state::StateName;
pub use state_model::{ModelError, ModelSource, ModelState, ModelVariant, StateModel};
pub use table::BlockTable;
pub use textures::Textures;

pub(crate) use info::{Form, Inner, ModelFace, Traits};
pub(crate) use levels::ColorLevels;
pub(crate) use shape::{FaceCover, ShapeBox};
pub(crate) use tables::{FaceDef, Tables, TextureEntry};
pub(crate) use texture_options::{Amount, TextureOptions, Waving};
