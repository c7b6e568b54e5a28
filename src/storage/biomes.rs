use super::ARC_HEADER;
use crate::block::Biome;
use std::sync::Arc;

/// The biomes of a tile, one for each 4×4×4 *patch* of blocks, in y-z-x order.
#[derive(Clone, Debug)]
pub(crate) enum BiomeTile {
    Uniform(Biome),
    Mixed(Arc<Mixed>),
}

#[derive(Debug)]
pub(crate) struct Mixed {
    palette: Vec<Biome>,
    indices: [u8; 64],
}

impl Default for BiomeTile {
    fn default() -> Self {
        Self::Uniform(Biome::default())
    }
}

impl BiomeTile {
    pub fn from_patches(patches: [Biome; 64]) -> Self {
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

    pub fn patches(&self) -> [Biome; 64] {
        core::array::from_fn(|patch| self.patch(patch))
    }

    /// The patch that holds a block's cell.
    pub fn patch_of(cell: usize) -> usize {
        (cell >> 10 & 3) << 4 | (cell >> 6 & 3) << 2 | cell >> 2 & 3
    }

    /// `z * 16 + x` of the middle of a patch, for biomes that come as a flat map.
    pub fn middle_of(patch: usize) -> usize {
        ((patch >> 2 & 3) * 4 + 2) * 16 + (patch & 3) * 4 + 2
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
