//! Turns blocks and light into packed quads.
//!
//! The mesher works tile by tile. It finds visible faces a row at a time with bit masks, and merges
//! those with the same block, occlusion and light into rectangles.

mod connectivity;
mod cubes;
mod dirty;
mod even_light;
mod fluids;
mod greedy;
mod mesh;
mod mesher;
mod models;
mod neighborhood;
mod quad;
#[cfg(test)]
mod reference;
mod shading;
mod sorting;
mod staging;
mod systems;

pub use mesh::{Quad, TerrainMesh};
pub use systems::{ChunkMeshed, VoxelMeshingPlugin};

pub(crate) use connectivity::{FaceConnectivity, Passage};
pub(crate) use mesh::LayerMesh;
pub(crate) use mesher::{Mesher, Quality};
pub(crate) use quad::{FarQuad, LayerMeshKind};
pub(crate) use systems::MeshQueue;
