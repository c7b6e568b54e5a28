//! Turns blocks and light into packed quads.
//!
//! The mesher works tile by tile. It finds visible faces a row at a time with bit masks, gives each
//! a key of its block, occlusion and light, and merges equal keys into rectangles.

mod connectivity;
mod cubes;
mod dirty;
mod fluids;
mod greedy;
mod hood;
mod mesh;
mod mesher;
mod models;
mod quad;
#[cfg(test)]
mod reference;
mod shading;
mod sorting;
mod systems;

pub use mesh::{Quad, TerrainMesh};
pub use systems::{ChunkMeshed, VoxelMeshingPlugin};

pub(crate) use connectivity::{Links, Passage};
pub(crate) use mesh::Slice;
pub(crate) use mesher::{Mesher, Quality};
pub(crate) use quad::{FarQuad, SliceKind};
pub(crate) use systems::MeshQueue;
