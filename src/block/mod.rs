//! Blocks and biomes: their ids, their definitions, and the registry that connects the two.

mod asset;
mod bake;
mod catalog;
mod check;
mod claims;
mod contents;
mod definition;
mod draft;
mod error;
mod faces;
mod info;
mod model;
mod names;
mod outline;
#[cfg(test)]
mod reference;
mod registry;
mod rule;
mod shape;
mod spelling;
mod state;
mod tables;
mod textures;
mod values;
mod warnings;

pub use asset::{BlockFiles, VoxelBlockPlugin, VoxelBlockSystems};
pub use definition::{BlockDefinition, BlockSet, InnerFaces, Layer};
pub use error::BlockError;
pub use info::BlockInfo;
pub use registry::{Biome, Block, BlockRegistry};
pub use textures::Textures;

pub(crate) use definition::Tint;
pub(crate) use info::{Form, Inner, ModelFace, Traits};
pub(crate) use shape::{FaceCover, ShapeBox};
pub(crate) use state::StateName;
pub(crate) use tables::{FaceDef, Tables};
