//! Compact arrays of blocks, light and biomes, and the subchunk components that hold them.
//!
//! Every array covers one 16³ tile and is shared copy-on-write, so a snapshot copies nothing.

mod biomes;
mod blocks;
mod cell_set;
mod channel;
mod components;
mod grid;
mod heightmap;
mod light;
mod light_layers;
mod mask;
mod planes;
mod tile_light;

pub use cell_set::CellSet;
pub use components::{BiomeStorage, BlockStorage, LightStorage};
pub use light::Light;

pub(crate) use biomes::{BiomeTile, TILE_PATCHES};
pub(crate) use blocks::{BlockTile, CountedPlanes, DenseBlocks};
pub(crate) use channel::Channel;
pub(crate) use grid::{Column, Tile, TileGrid, Tiles};
pub(crate) use heightmap::Heightmap;
pub(crate) use light::{LEVEL_BITS, LIGHT_LEVELS, LightRows, LightTile, MAX_LIGHT, nonzero_levels};
pub(crate) use mask::{
    CellMask, EAST_EDGE, EMPTY_LAYER, FULL_LAYER, LayerMask, WEST_EDGE, WORD_CELLS, broadcast, layers_of, set_bits,
};
pub(crate) use planes::{IndexRows, Indices};
pub(crate) use tile_light::TileLight;

/// The bytes that an `Arc` adds to what it holds.
const ARC_HEADER: usize = 2 * size_of::<usize>();
