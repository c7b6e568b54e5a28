//! Compact arrays of blocks, light and biomes, and the subchunk components that hold them.
//!
//! Every array covers one 16³ tile and is shared copy-on-write, so a snapshot copies nothing.

mod biomes;
mod blocks;
mod components;
mod grid;
mod light;
mod mask;
mod planes;

pub use components::{BiomeStorage, BlockStorage, LightStorage};
pub use light::Light;

pub(crate) use biomes::BiomeTile;
pub(crate) use blocks::{BlockTile, DenseBlocks};
pub(crate) use grid::{Column, Heightmap, Tile, TileGrid};
pub(crate) use light::{Channel, LightRows, LightTile};
pub(crate) use mask::{CellMask, EAST_EDGE, WEST_EDGE, layers_of, set_bits};
pub(crate) use planes::{IndexRows, Indices, Planes};

/// The bytes that an `Arc` adds to what it holds.
const ARC_HEADER: usize = 2 * size_of::<usize>();
