//! A tile's blocks or biomes, to and from a stored palette and its bit planes.

use super::{codec::Names, schema::PalettedV1};
use crate::{
    block::{Biome, Block, Tables},
    coords::TILE_CELLS,
    storage::{BiomeTile, BlockTile, CellMask, CountedPlanes, TILE_PATCHES},
};
use bitvec::{order::Lsb0, vec::BitVec};
use smallvec::SmallVec;
use std::borrow::Cow;

/// The widest palette index that the format allows.
const MAX_INDEX_BITS: usize = 13;
const BYTE_BITS: usize = u8::BITS as usize;
const BIOME_PLANE_BYTES: usize = TILE_PATCHES / BYTE_BITS;

/// Few palettes are long enough to make it allocate.
type Palette<T> = SmallVec<[T; 32]>;

/// The bits of an index into a palette of this length.
fn index_bits(palette_length: usize) -> usize {
    palette_length.next_power_of_two().ilog2() as usize
}

impl<'a> PalettedV1<'a> {
    /// A tile's planes are stored just as they lie in memory.
    pub(super) fn of_blocks(tile: &'a BlockTile, tables: &Tables, names: &mut Names<Block>) -> Self {
        let name_of_entry = |(block, count): (Block, usize)| {
            // A free palette entry is never pointed at, so any name in use can stand in for it.
            let block = if count > 0 { block } else { tile.get(0) };
            names.number(block, tables.info(block).state())
        };
        let palette = tile.palette().map(name_of_entry).collect();
        Self { palette, planes: Cow::Borrowed(bytemuck::cast_slice::<CellMask, u8>(tile.planes())) }
    }

    pub(super) fn of_biomes(tile: &BiomeTile, tables: &Tables, names: &mut Names<Biome>) -> Self {
        let patches = tile.patches().map(|biome| names.number(biome, &tables.biomes[biome.index()].name));
        let mut palette = patches.to_vec();
        palette.sort_unstable();
        palette.dedup();
        let mut planes = BitVec::<u8, Lsb0>::new();
        for bit in 0..index_bits(palette.len()) {
            for name in patches {
                let index = palette.partition_point(|&listed| listed < name);
                planes.push((index >> bit) & 1 == 1);
            }
        }
        Self { palette, planes: Cow::Owned(planes.into_vec()) }
    }

    /// `named` is what the record's names stand for. None if the parts do not fit.
    pub(super) fn to_blocks(&self, named: &[Block]) -> Option<BlockTile> {
        let palette = self.resolved_palette(named, TILE_CELLS)?;
        if let [only] = palette[..] {
            return Some(BlockTile::Uniform(only));
        }
        let planes = self.planes.chunks_exact(size_of::<CellMask>()).map(bytemuck::pod_read_unaligned::<CellMask>);
        let indices = CountedPlanes::new(planes.collect(), palette.len())?;
        Some(BlockTile::from_planes(&palette, indices))
    }

    /// Like [`Self::to_blocks`].
    pub(super) fn to_biomes(&self, named: &[Biome]) -> Option<BiomeTile> {
        let palette = self.resolved_palette(named, TILE_PATCHES)?;
        if let [only] = palette[..] {
            return Some(BiomeTile::Uniform(only));
        }
        let mut indices = [0_usize; TILE_PATCHES];
        let (planes, _) = self.planes.as_chunks::<BIOME_PLANE_BYTES>();
        for (bit, &plane) in planes.iter().enumerate() {
            let plane = u64::from_le_bytes(plane);
            for (patch, index) in indices.iter_mut().enumerate() {
                *index |= (((plane >> patch) & 1) as usize) << bit;
            }
        }
        let is_within_palette = indices.iter().all(|&index| index < palette.len());
        is_within_palette.then(|| BiomeTile::from_patches(indices.map(|index| palette[index])))
    }

    /// What each entry stands for. None unless all are named, and the planes are of the size that `cells` need.
    fn resolved_palette<T: Copy>(&self, named: &[T], cells: usize) -> Option<Palette<T>> {
        let bits = index_bits(self.palette.len());
        if bits > MAX_INDEX_BITS || self.planes.len() != bits * cells / BYTE_BITS {
            return None;
        }
        self.palette.iter().map(|&name| named.get(name as usize).copied()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::block::BlockRegistry;

    const NAMES: usize = 200;

    /// Reads every bit of every index by itself.
    fn cells_of<T: Copy>(stored: &PalettedV1, named: &[T], cells: usize) -> Option<Vec<T>> {
        let palette = stored.palette.iter().map(|&name| named.get(name as usize).copied());
        let palette: Vec<T> = palette.collect::<Option<_>>()?;
        let bits = index_bits(palette.len());
        if stored.planes.len() * BYTE_BITS != bits * cells {
            return None;
        }
        let bit_at = |place: usize| usize::from((stored.planes[place / BYTE_BITS] >> (place % BYTE_BITS)) & 1);
        let index_of = |cell: usize| (0..bits).map(|bit| bit_at(bit * cells + cell) << bit).sum::<usize>();
        (0..cells).map(|cell| palette.get(index_of(cell)).copied()).collect()
    }

    /// Some have a name or an index out of range, or planes of the wrong size.
    fn random_paletted(cells: usize, rng: &mut fastrand::Rng) -> PalettedV1<'static> {
        let entries = rng.usize(..20);
        let palette = (0..entries).map(|_| rng.usize(..=NAMES) as u32).collect();
        let index_limit = entries.max(1) + usize::from(rng.u8(..8) == 0);
        let indices: Vec<_> = (0..cells).map(|_| rng.usize(..index_limit)).collect();
        let mut planes = BitVec::<u8, Lsb0>::new();
        for bit in 0..index_bits(entries) + usize::from(rng.u8(..8) == 0) {
            indices.iter().for_each(|&index| planes.push((index >> bit) & 1 == 1));
        }
        PalettedV1 { palette, planes: Cow::Owned(planes.into_vec()) }
    }

    #[test]
    fn planes_are_read_as_they_would_be_bit_by_bit() {
        let registry = BlockRegistry::default();
        let blocks: Vec<_> = (0..NAMES as u16).map(Block::from_index).collect();
        let biomes: Vec<_> = (0..NAMES).map(|name| registry.biome(&format!("biome_{name}")).unwrap()).collect();
        let mut rng = fastrand::Rng::with_seed(32);
        for _ in 0..300 {
            let stored = random_paletted(TILE_CELLS, &mut rng);
            let read = stored.to_blocks(&blocks).map(|tile| tile.to_dense().to_vec());
            assert!(read == cells_of(&stored, &blocks, TILE_CELLS));

            let stored = random_paletted(TILE_PATCHES, &mut rng);
            let read = stored.to_biomes(&biomes).map(|tile| tile.patches().to_vec());
            assert_eq!(read, cells_of(&stored, &biomes, TILE_PATCHES));
        }
    }
}
