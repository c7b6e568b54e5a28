//! A palette of blocks whose indices are stored as bit planes.
//!
//! Plane `k` holds bit `k` of every cell's index. That wastes no bits at any palette size, and
//! "which cells hold these blocks?" is answered 64 cells at a time, without unpacking any.

use super::{ARC_HEADER, CellMask, Planes, planes::gather_low_bits, set_bits};
use crate::{block::Block, coords::TILE_CELLS};
use smallvec::SmallVec;
use std::sync::Arc;

pub(crate) type DenseBlocks = [Block; TILE_CELLS];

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
    count: u16,
}

impl Default for BlockTile {
    fn default() -> Self {
        Self::Uniform(Block::AIR)
    }
}

fn bits_for(entries: usize) -> usize {
    entries.next_power_of_two().ilog2() as usize
}

impl BlockTile {
    pub fn from_dense(blocks: &DenseBlocks) -> Self {
        let mut palette: Vec<Entry> = Vec::new();
        let mut indices = [0_u16; TILE_CELLS];
        // Remembers where a block was last found, which spares most searches of the palette.
        let mut recent = [0_u16; 256];
        for (row, out) in blocks.as_chunks::<16>().0.iter().zip(indices.as_chunks_mut::<16>().0) {
            let mut find = |block: Block, cells: u16| {
                let hint = &mut recent[block.index() & 255];
                if palette.get(*hint as usize).is_none_or(|entry| entry.block != block) {
                    *hint = palette.iter().position(|entry| entry.block == block).unwrap_or_else(|| {
                        palette.push(Entry { block, count: 0 });
                        palette.len() - 1
                    }) as u16;
                }
                palette[*hint as usize].count += cells;
                *hint
            };
            if row.iter().fold(true, |same, &block| same & (block == row[0])) {
                *out = [find(row[0], 16); 16];
            } else {
                *out = row.map(|block| find(block, 1));
            }
        }
        if let [only] = palette[..] {
            return Self::Uniform(only.block);
        }
        palette.shrink_to_fit();
        let plane = |bit: usize| {
            let mut plane = CellMask::EMPTY;
            let quartets: [[u64; 4]; 256] = bytemuck::cast(indices);
            for (row, quartets) in plane.rows_mut().iter_mut().zip(&quartets) {
                let gather = |quartet: u64| gather_low_bits(quartet >> bit);
                *row = gather(quartets[0])
                    | gather(quartets[1]) << 4
                    | gather(quartets[2]) << 8
                    | gather(quartets[3]) << 12;
            }
            plane
        };
        let planes = (0..bits_for(palette.len())).map(plane).collect();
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
        let mut quartets = [[0_u64; 4]; 256];
        for (bit, plane) in self.planes().iter().enumerate() {
            for (out, &row) in quartets.iter_mut().zip(plane.rows()) {
                for (index, quartet) in out.iter_mut().enumerate() {
                    // The product spreads four bits over four 16-bit lanes.
                    *quartet |=
                        ((u64::from(row >> (index * 4) & 15) * 0x0000_2000_4000_8001) & 0x0001_0001_0001_0001) << bit;
                }
            }
        }
        bytemuck::cast(quartets)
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

    /// The cells whose block passes `test`.
    #[inline(always)]
    pub fn select(&self, test: impl Fn(Block) -> bool) -> CellMask {
        CellMask(self.select_words(test, |plane, word| plane.0[word]))
    }

    /// [`Self::select`] for only the `N` words that `word_of` makes of each plane.
    #[inline(always)]
    pub fn select_words<const N: usize>(
        &self,
        test: impl Fn(Block) -> bool,
        word_of: impl Fn(&CellMask, usize) -> u64,
    ) -> [u64; N] {
        let spread = |on: bool| 0_u64.wrapping_sub(on.into());
        let Packed { palette, planes } = match self {
            Self::Uniform(block) => return [spread(test(*block)); N],
            Self::Packed(packed) => &**packed,
        };
        let (first, rest) = palette.split_at(palette.len().min(64));
        let passing = first.iter().rev().fold(0, |passing, entry| passing << 1 | u64::from(test(entry.block)));
        // Match the smaller group, and invert the result if that was the one that failed.
        let inverted = rest.is_empty() && passing.count_ones() as usize * 2 > first.len();
        let wanted = if inverted { passing ^ u64::MAX >> (64 - first.len()) } else { passing };
        let mut found = [spread(inverted); N];
        let Planes { first: [a, b, c, d], rest } = Planes::new(planes);
        for index in set_bits(wanted).chain((64..palette.len()).filter(|&index| test(palette[index].block))) {
            let flip = |bit: usize| spread(index >> bit & 1 == 0);
            let matches = |word: usize| {
                (word_of(a, word) ^ flip(0))
                    & (word_of(b, word) ^ flip(1))
                    & (word_of(c, word) ^ flip(2))
                    & (word_of(d, word) ^ flip(3))
            };
            if rest.is_empty() {
                found.iter_mut().enumerate().for_each(|(word, found)| *found ^= matches(word));
                continue;
            }
            let mut equal = [u64::MAX; N];
            for (bit, plane) in (4..).zip(rest) {
                equal.iter_mut().enumerate().for_each(|(word, equal)| *equal &= word_of(plane, word) ^ flip(bit));
            }
            found.iter_mut().enumerate().for_each(|(word, found)| *found ^= matches(word) & equal[word]);
        }
        found
    }

    /// Returns the block that was there.
    pub fn set(&mut self, cell: usize, block: Block) -> Block {
        let (old, old_index) = (self.get(cell), self.index(cell));
        if old != block {
            let (packed, index) = self.prepare_write(block);
            for (bit, plane) in packed.planes.iter_mut().enumerate() {
                plane.set(cell, index >> bit & 1 == 1);
            }
            packed.palette[index].count += 1;
            packed.palette[old_index].count -= 1;
            if packed.palette[old_index].count == 0 {
                self.shrink();
            }
        }
        old
    }

    /// Writes `block` to every cell of `mask`, and returns the cells that changed.
    pub fn paint(&mut self, mask: &CellMask, block: Block) -> CellMask {
        let changed = *mask & self.select(|other| other != block);
        if *mask == CellMask::FULL {
            *self = Self::Uniform(block);
        } else if !changed.is_empty() {
            let losses: SmallVec<[usize; 32]> =
                (self.palette()).map(|(old, _)| (changed & self.select(|other| other == old)).count()).collect();
            let (packed, index) = self.prepare_write(block);
            for (bit, plane) in packed.planes.iter_mut().enumerate() {
                *plane = if index >> bit & 1 == 1 { *plane | changed } else { *plane & !changed };
            }
            packed.palette[index].count += changed.count() as u16;
            packed.palette.iter_mut().zip(losses).for_each(|(entry, lost)| entry.count -= lost as u16);
            self.shrink();
        }
        changed
    }

    /// Writes a block to each of the given cells, and returns the cells that changed.
    pub fn overwrite(&mut self, writes: impl Iterator<Item = (usize, Block)>) -> CellMask {
        let (mut dense, mut changed) = (self.to_dense(), CellMask::EMPTY);
        writes.for_each(|(cell, block)| changed.set(cell, core::mem::replace(&mut dense[cell], block) != block));
        if !changed.is_empty() {
            *self = Self::from_dense(&dense);
        }
        changed
    }

    /// The cells at which two tiles hold different blocks.
    pub fn difference(&self, other: &Self) -> CellMask {
        match (self, other) {
            (Self::Uniform(block), tile) | (tile, Self::Uniform(block)) => tile.select(|other| other != *block),
            _ if self.is_shared_with(other) => CellMask::EMPTY,
            _ => {
                let (mut mask, ours, theirs) = (CellMask::EMPTY, self.to_dense(), other.to_dense());
                for (row, (a, b)) in mask.rows_mut().iter_mut().zip(ours.chunks_exact(16).zip(theirs.chunks_exact(16)))
                {
                    *row = (0..16).fold(0, |row, x| row | u16::from(a[x] != b[x]) << x);
                }
                mask
            }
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

    /// Unshares the tile, and finds or makes the palette entry for `block`.
    fn prepare_write(&mut self, block: Block) -> (&mut Packed, usize) {
        if let Self::Uniform(old) = *self {
            let palette = vec![Entry { block: old, count: TILE_CELLS as u16 }];
            *self = Self::Packed(Arc::new(Packed { palette, planes: Vec::new() }));
        }
        let Self::Packed(shared) = self else { unreachable!("it was just packed") };
        let packed = Arc::make_mut(shared);
        let listed = packed.palette.iter().position(|entry| entry.block == block);
        let index = listed.or_else(|| packed.palette.iter().position(|entry| entry.count == 0)).unwrap_or_else(|| {
            packed.palette.push(Entry { block, count: 0 });
            packed.palette.len() - 1
        });
        packed.palette[index].block = block;
        if bits_for(packed.palette.len()) > packed.planes.len() {
            packed.planes.reserve_exact(1);
            packed.planes.push(CellMask::EMPTY);
        }
        (packed, index)
    }

    /// Repacks once fewer planes would do with room to spare, so toggling one block never thrashes.
    fn shrink(&mut self) {
        let live = self.blocks().count();
        if live == 1 || bits_for(live + 1) < self.planes().len() {
            *self = Self::from_dense(&self.to_dense());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::{BlockBox, ColumnPos};

    fn assert_matches(tile: &BlockTile, model: &DenseBlocks) {
        assert!(tile.to_dense() == *model);
        let mut rows = [[0; 4]; 256];
        let indices = crate::storage::Indices::new(tile.planes(), 0..16, &mut rows);
        assert!((0..TILE_CELLS).map(|cell| indices.get(cell) as u16).eq(tile.indices()));
        for (block, count) in tile.palette().take(20) {
            assert_eq!(count, model.iter().filter(|&&other| other == block).count());
        }
        let odd = |block: Block| block.index() % 2 == 1;
        assert!(tile.select(odd).cells().eq((0..TILE_CELLS).filter(|&cell| odd(model[cell]))));
    }

    #[test]
    fn a_palette_grows_past_every_width_and_shrinks_to_nothing() {
        let (mut tile, mut model) = (BlockTile::default(), [Block::AIR; TILE_CELLS]);
        let steps = (0..600).map(|n| (n, n as u16 + 1)).chain((0..600).rev().map(|n| (n, 0)));
        let mut widest = 0;
        for (n, id) in steps {
            let (cell, block) = (n * 5, Block::from_index(id));
            assert_eq!(tile.set(cell, block), core::mem::replace(&mut model[cell], block));
            widest = widest.max(tile.planes().len());
            if [0, 1, 2, 15, 16, 17, 255, 256, 257].contains(&n) {
                assert_matches(&tile, &model);
                assert!(tile.planes().len() <= bits_for(tile.blocks().count() + 1));
            }
        }
        assert_eq!((widest, tile.heap_bytes()), (10, 0));
    }

    #[test]
    fn random_writes_equal_a_plain_array_and_leave_snapshots_alone() {
        let mut rng = fastrand::Rng::with_seed(22);
        let (mut tile, mut model) = (BlockTile::default(), [Block::AIR; TILE_CELLS]);
        for _ in 0..300 {
            let (snapshot, before) = (tile.clone(), model);
            let block = Block::from_index(rng.u16(0..40) * 64 + rng.u16(0..2));
            if rng.bool() {
                let mut corner = || (rng.i32(-4..20), rng.i32(-4..20), rng.i32(-4..20));
                let mask = CellMask::of_box(ColumnPos::default().tile(0), BlockBox::new(corner(), corner()));
                mask.cells().for_each(|cell| model[cell] = block);
                assert_eq!(tile.paint(&mask, block), tile.difference(&snapshot));
            } else {
                let cell = rng.usize(..TILE_CELLS);
                model[cell] = block;
                tile.set(cell, block);
            }
            assert_matches(&tile, &model);
            assert!(snapshot.to_dense() == before);
            assert!(tile.difference(&snapshot).cells().eq((0..TILE_CELLS).filter(|&cell| model[cell] != before[cell])));
        }
    }
}
