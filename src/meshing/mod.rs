//! Turns blocks and light into packed quads.
//!
//! The mesher works tile by tile. It finds visible faces a y-layer at a time with bit masks, and merges
//! those with the same block, occlusion and light into rectangles.

// Each group imports only from itself and from the groups above it, and never in a circle.

// Bit layouts and settings.
mod cell_list;
mod face_shade;
mod packed_shade;
mod quad;
mod quality;
mod shade;
mod shifts;
mod tile_bits;
mod tile_set;
mod wide_shade;

// Finished meshes, and their parts.
mod biomes;
mod buffer;
mod footprint;
mod layer_mesh;
mod mesh;
mod sorting;
mod unpacked;

// The tools for one tile.
mod connectivity;
mod even_light;
mod greedy;
mod neighborhood;
mod padded_mask;
mod repeats;
mod shade_batch;
mod shading;
mod staging;
mod stored_rows;

// The passes over one tile.
mod cubes;
mod fluid_drops;
mod fluids;
mod models;
mod tile_mesher;
mod tile_scratch;
mod varied_cubes;

// Subchunks.
mod assembly;
mod mesher;

// When to mesh what.
mod dirty;
mod first;
mod queue;
mod recipe;
mod remesh;
mod shown;
mod systems;

#[cfg(test)]
mod reference;
#[cfg(test)]
mod remesh_tests;

pub use mesh::TerrainMesh;
pub use systems::{ChunkMeshed, VoxelMeshingPlugin};
pub use unpacked::Quad;

pub(crate) use connectivity::{FaceConnectivity, Passage};
pub(crate) use first::{FirstMeshes, MeshOrder};
pub(crate) use layer_mesh::{LayerMesh, LayerMeshKind};
pub(crate) use quad::{FarQuad, LongQuad, face_id_of};
pub(crate) use queue::MeshQueue;
pub(crate) use recipe::Layers;
#[cfg(feature = "internals")]
pub(crate) use {mesher::Mesher, quality::Quality};
