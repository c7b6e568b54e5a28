//! A palette of blocks whose indices are stored as bit planes.
//!
//! Plane `k` holds bit `k` of every cell's index. That wastes no bits at any palette size, and
//! "which cells hold these blocks?" is answered 64 cells at a time, without unpacking any.

mod counted;
mod from_masks;
mod select;
mod write;

pub(crate) use counted::CountedPlanes;

use super::{
    ARC_HEADER, CellMask,
    planes::{Planes, pack_plane, unpack_planes},
};
use crate::{
    block::Block,
    coords::{TILE_CELLS, TILE_EDGE},
};
use std::sync::Arc;

pub(crate) type DenseBlocks = [Block; TILE_CELLS];

/// The blocks of a tile. Clones share their cells until one is written.
#[derive(Clone, Debug)]
pub(crate) enum BlockTile {
    Uniform(Block),
    Packed(Arc<Packed>),
}

#[derive(Clone, Debug)]
pub(crate) struct Packed {
    /// No block is listed twice. An entry with a count of zero is free.
    palette: Vec<Entry>,
    planes: Vec<CellMask>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    block: Block,
    /// The cells that hold it.
    count: u16,
}

impl Default for BlockTile {
    fn default() -> Self {
        Self::Uniform(Block::AIR)
    }
}

/// The planes that a palette of this length needs.
fn planes_for(entries: usize) -> usize {
    entries.next_power_of_two().ilog2() as usize
}

impl BlockTile {
    pub fn from_dense(blocks: &DenseBlocks) -> Self {
        let mut builder = PaletteBuilder { entries: Vec::new(), hints: [0; HINTS] };
        let indices = builder.add_all(blocks);
        let mut palette = builder.entries;
        if let [only] = palette[..] {
            return Self::Uniform(only.block);
        }
        palette.shrink_to_fit();
        let planes = (0..planes_for(palette.len())).map(|bit| pack_plane(&indices, bit)).collect();
        Self::Packed(Arc::new(Packed { palette, planes }))
    }

    pub fn from_fn(block_at: impl FnMut(usize) -> Block) -> Self {
        Self::from_dense(&core::array::from_fn(block_at))
    }

    pub fn to_dense(&self) -> DenseBlocks {
        match self {
            Self::Uniform(block) => [*block; TILE_CELLS],
            Self::Packed(packed) => self.indices().map(|index| packed.palette[index as usize].block),
        }
    }

    /// Every cell's position in [`Self::palette`].
    pub fn indices(&self) -> [u16; TILE_CELLS] {
        unpack_planes(self.planes())
    }

    #[inline]
    pub fn planes(&self) -> &[CellMask] {
        match self {
            Self::Uniform(_) => &[],
            Self::Packed(packed) => &packed.planes,
        }
    }

    /// The cell's position in [`Self::palette`].
    #[inline]
    pub fn index(&self, cell: usize) -> usize {
        Planes::new(self.planes()).index(cell)
    }

    #[inline]
    pub fn get(&self, cell: usize) -> Block {
        match self {
            Self::Uniform(block) => *block,
            Self::Packed(packed) => packed.palette[self.index(cell)].block,
        }
    }

    /// Each palette entry with its number of cells, which is zero for a free one.
    #[inline]
    pub fn palette(&self) -> impl Iterator<Item = (Block, usize)> + Clone {
        let (uniform, entries) = match self {
            Self::Uniform(block) => (Some((*block, TILE_CELLS)), &[][..]),
            Self::Packed(packed) => (None, &packed.palette[..]),
        };
        uniform.into_iter().chain(entries.iter().map(|entry| (entry.block, entry.count.into())))
    }

    /// The distinct blocks present.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone {
        self.palette().filter(|&(_, count)| count > 0).map(|(block, _)| block)
    }

    /// Whether any cell's block passes `test`.
    #[inline(always)]
    pub fn holds(&self, test: impl Fn(Block) -> bool) -> bool {
        match self {
            Self::Uniform(block) => test(*block),
            Self::Packed(packed) => packed.palette.iter().any(|entry| test(entry.block) && entry.count > 0),
        }
    }

    /// Whether one is an unwritten clone of the other.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Uniform(a), Self::Uniform(b)) => a == b,
            (Self::Packed(a), Self::Packed(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Uniform(_) => 0,
            Self::Packed(packed) => {
                ARC_HEADER
                    + size_of::<Packed>()
                    + packed.palette.capacity() * size_of::<Entry>()
                    + packed.planes.capacity() * size_of::<CellMask>()
            }
        }
    }
}

const HINTS: usize = 256;
/// Up to so many blocks, a pass of vector instructions for each is faster than looking up every cell.
const MOST_PASSES: usize = 12;
/// In the place of a cell's index, until its block is listed.
const UNLISTED: u16 = u16::MAX;

/// Lists blocks in the order in which they are first met, and counts their cells.
struct PaletteBuilder {
    entries: Vec<Entry>,
    /// Where a block with the same low bits was last found, which spares most searches of the entries.
    hints: [u16; HINTS],
}

impl PaletteBuilder {
    /// Returns each cell's position in the palette.
    fn add_all(&mut self, blocks: &DenseBlocks) -> [u16; TILE_CELLS] {
        let mut indices = [UNLISTED; TILE_CELLS];
        let mut first = 0;
        for _ in 0..MOST_PASSES {
            let Some(unlisted) = first_unlisted(&indices, first) else { return indices };
            first = unlisted;
            self.add_every(blocks[first], &blocks[first..], &mut indices[first..]);
        }
        for (index, &block) in indices.iter_mut().zip(blocks).skip(first).filter(|(index, _)| **index == UNLISTED) {
            *index = self.add(block);
        }
        indices
    }

    /// Lists a new `block`, with all the cells that hold it.
    fn add_every(&mut self, block: Block, blocks: &[Block], indices: &mut [u16]) {
        let position = self.entries.len() as u16;
        let mut count = 0_u16;
        for (index, &other) in indices.iter_mut().zip(blocks) {
            *index = (*index).min(if other == block { position } else { UNLISTED });
            // It cannot overflow, and a check would rule out vector instructions.
            count = count.wrapping_add(u16::from(other == block));
        }
        self.entries.push(Entry { block, count });
    }

    /// Counts one more cell of `block`, and returns its position in the palette.
    #[inline(always)]
    fn add(&mut self, block: Block) -> u16 {
        let entries = &mut self.entries;
        let hint = &mut self.hints[block.index() % HINTS];
        if entries.get(usize::from(*hint)).is_none_or(|entry| entry.block != block) {
            let listed = entries.iter().position(|entry| entry.block == block);
            *hint = listed.unwrap_or_else(|| push_entry(entries, block)) as u16;
        }
        entries[usize::from(*hint)].count += 1;
        *hint
    }
}

/// There is none before `start`.
fn first_unlisted(indices: &[u16; TILE_CELLS], start: usize) -> Option<usize> {
    const STRETCH: usize = 4 * TILE_EDGE;
    // Without an early exit, the comparison becomes vector instructions.
    let has_one = |stretch: &[u16; STRETCH]| stretch.iter().fold(false, |any, &index| any | (index == UNLISTED));
    let (stretches, _) = indices.as_chunks::<STRETCH>();
    let stretch = (start / STRETCH..stretches.len()).find(|&stretch| has_one(&stretches[stretch]))?;
    (stretch * STRETCH..TILE_CELLS).find(|&cell| indices[cell] == UNLISTED)
}

/// Lists `block` with no cells yet, and returns its position.
#[inline]
fn push_entry(palette: &mut Vec<Entry>, block: Block) -> usize {
    palette.push(Entry { block, count: 0 });
    palette.len() - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_palette_lists_and_counts_as_a_plain_search_does() {
        let mut rng = fastrand::Rng::with_seed(6);
        for (kinds, run) in (1..40).chain([300, 5000]).flat_map(|kinds| [1, 16, 700].map(|run| (kinds, run))) {
            let mut blocks = [Block::AIR; TILE_CELLS];
            blocks.chunks_mut(run).for_each(|run| run.fill(Block::from_index(rng.u16(..kinds))));
            let mut plain: Vec<(Block, usize)> = Vec::new();
            for block in blocks {
                match plain.iter_mut().find(|(listed, _)| *listed == block) {
                    Some((_, count)) => *count += 1,
                    None => plain.push((block, 1)),
                }
            }
            let tile = BlockTile::from_dense(&blocks);
            assert_eq!(tile.palette().collect::<Vec<_>>(), plain);
            assert_eq!(tile.to_dense(), blocks);
        }
    }
}
