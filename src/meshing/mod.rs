//! Turns blocks and light into packed quads.
//!
//! The mesher works tile by tile. It finds visible faces a row at a time with bit masks, and merges
//! those with the same block, occlusion and light into rectangles.

mod assembly;
mod biomes;
mod buffer;
mod connectivity;
mod cubes;
mod dirty;
mod even_light;
mod fluids;
mod footprint;
mod greedy;
mod layer_mesh;
mod mesh;
mod mesher;
mod models;
mod neighborhood;
mod quad;
mod quality;
#[cfg(test)]
mod reference;
#[cfg(test)]
mod remesh_tests;
mod shading;
mod sorting;
mod staging;
mod systems;
mod tile_mesher;
mod tile_set;

pub use mesh::{Quad, TerrainMesh};
pub use systems::{ChunkMeshed, VoxelMeshingPlugin};

pub(crate) use biomes::CornerBiomes;
pub(crate) use connectivity::{FaceConnectivity, Passage};
pub(crate) use layer_mesh::{LayerMesh, LayerMeshKind};
pub(crate) use mesher::Mesher;
pub(crate) use quad::FarQuad;
pub(crate) use quality::Quality;
pub(crate) use systems::MeshQueue;
