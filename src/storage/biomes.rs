use super::ARC_HEADER;
use crate::{
    block::Biome,
    coords::{TILE_EDGE, cell_at, cell_x, cell_y, cell_z},
};
use std::sync::Arc;

/// Blocks along one edge of a patch.
const PATCH_EDGE: usize = 4;
const PATCHES_PER_EDGE: usize = TILE_EDGE / PATCH_EDGE;
/// Patches in one tile.
pub(crate) const TILE_PATCHES: usize = PATCHES_PER_EDGE.pow(3);

/// The biomes of a tile, one for each 4×4×4 *patch* of blocks, in y-z-x order.
#[derive(Clone, Debug)]
pub(crate) enum BiomeTile {
    Uniform(Biome),
    Mixed(Arc<Mixed>),
}

#[derive(Debug)]
pub(crate) struct Mixed {
    palette: Vec<Biome>,
    indices: [u8; TILE_PATCHES],
}

impl Default for BiomeTile {
    fn default() -> Self {
        Self::Uniform(Biome::default())
    }
}

impl BiomeTile {
    /// The one of its biomes that has the highest id.
    pub fn highest(&self) -> Biome {
        match self {
            Self::Uniform(biome) => *biome,
            Self::Mixed(mixed) => *mixed.palette.last().expect("a mixed tile has biomes"),
        }
    }

    pub fn from_patches(patches: [Biome; TILE_PATCHES]) -> Self {
        if patches.iter().all(|&biome| biome == patches[0]) {
            return Self::Uniform(patches[0]);
        }
        let mut palette = patches.to_vec();
        palette.sort_unstable();
        palette.dedup();
        palette.shrink_to_fit();
        let indices = patches.map(|biome| palette.partition_point(|&listed| listed < biome) as u8);
        Self::Mixed(Arc::new(Mixed { palette, indices }))
    }

    pub fn patches(&self) -> [Biome; TILE_PATCHES] {
        core::array::from_fn(|patch| self.patch(patch))
    }

    /// The patch that holds a block's cell.
    pub fn patch_of(cell: usize) -> usize {
        let x = cell_x(cell) / PATCH_EDGE;
        let y = cell_y(cell) / PATCH_EDGE;
        let z = cell_z(cell) / PATCH_EDGE;
        (y * PATCHES_PER_EDGE + z) * PATCHES_PER_EDGE + x
    }

    /// `z * 16 + x` of the middle of a patch, for biomes that come as a flat map.
    pub fn middle_of(patch: usize) -> usize {
        let x = patch % PATCHES_PER_EDGE;
        let z = patch / PATCHES_PER_EDGE % PATCHES_PER_EDGE;
        let middle = |patches: usize| patches * PATCH_EDGE + PATCH_EDGE / 2;
        cell_at(middle(x), 0, middle(z))
    }

    pub fn get(&self, cell: usize) -> Biome {
        self.patch(Self::patch_of(cell))
    }

    fn patch(&self, patch: usize) -> Biome {
        match self {
            Self::Uniform(biome) => *biome,
            Self::Mixed(mixed) => mixed.palette[usize::from(mixed.indices[patch])],
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Mixed(mixed) => ARC_HEADER + size_of::<Mixed>() + mixed.palette.capacity() * size_of::<Biome>(),
        }
    }
}
