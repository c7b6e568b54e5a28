//! Blocks and biomes: their ids, their definitions, and the registry that connects the two.

mod asset;
mod bake;
mod catalog;
mod definition;
mod error;
mod info;
mod model;
mod registry;
mod shape;
mod state;
mod tables;
mod values;

pub use asset::{BlockFiles, VoxelBlockPlugin, VoxelBlockSystems};
pub use definition::{BlockDefinition, BlockSet, InnerFaces, Layer, Textures};
pub use error::BlockError;
pub use info::BlockInfo;
pub use registry::{Biome, Block, BlockRegistry};

pub(crate) use definition::Tint;
pub(crate) use info::{Form, Inner, ModelFace, Traits};
pub(crate) use shape::{FaceCover, ShapeBox};
pub(crate) use state::StateName;
pub(crate) use tables::{FaceDef, Tables};
