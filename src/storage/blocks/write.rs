//! Changes the blocks of a tile, growing and shrinking its palette.

use super::{BlockTile, Entry, Packed, planes_for, push_entry};
use crate::{
    block::Block,
    coords::TILE_CELLS,
    simd::vectorized,
    storage::{CellMask, planes::Planes},
};
use smallvec::SmallVec;
use std::sync::Arc;

/// A number of cells for each palette entry. Few palettes are long enough to make it allocate.
type CellsPerEntry = SmallVec<[usize; 32]>;

impl BlockTile {
    /// Returns the block that was there.
    pub fn set(&mut self, cell: usize, block: Block) -> Block {
        let old = self.get(cell);
        if old != block {
            self.set_each([(cell, block)], |_, _, _| {});
        }
        old
    }

    /// Writes a few cells in turn. `on_change` gets each that this changes, with its old block and its new one.
    #[inline]
    pub fn set_each(
        &mut self,
        writes: impl IntoIterator<Item = (usize, Block)>,
        mut on_change: impl FnMut(usize, Block, Block),
    ) {
        let packed = self.unshare();
        let mut has_freed_an_entry = false;
        for (cell, block) in writes {
            let old_index = Planes::new(&packed.planes).index(cell);
            let old = packed.palette[old_index].block;
            if old == block {
                continue;
            }
            let index = packed.entry_for(block);
            for (bit, plane) in packed.planes.iter_mut().enumerate() {
                plane.set(cell, has_bit(index, bit));
            }
            packed.palette[index].count += 1;
            packed.palette[old_index].count -= 1;
            has_freed_an_entry |= packed.palette[old_index].count == 0;
            on_change(cell, old, block);
        }
        if has_freed_an_entry || packed.planes.is_empty() {
            self.shrink();
        }
    }

    /// Writes `block` to every cell of `mask`, and returns the cells that changed.
    pub fn paint(&mut self, mask: &CellMask, block: Block) -> CellMask {
        vectorized(
            #[inline(always)]
            |_| self.paint_with_vectors(mask, block),
        )
    }

    #[inline(always)]
    fn paint_with_vectors(&mut self, mask: &CellMask, block: Block) -> CellMask {
        let changed = *mask & self.select(|other| other != block);
        if *mask == CellMask::FULL {
            *self = Self::Uniform(block);
        } else if !changed.is_empty() {
            let mut losses = CellsPerEntry::new();
            for (old, _) in self.palette() {
                losses.push((changed & self.select(|other| other == old)).count());
            }
            let packed = self.unshare();
            let index = packed.entry_for(block);
            for (bit, plane) in packed.planes.iter_mut().enumerate() {
                *plane = if has_bit(index, bit) { *plane | changed } else { *plane & !changed };
            }
            packed.palette[index].count += changed.count() as u16;
            for (entry, lost) in packed.palette.iter_mut().zip(losses) {
                entry.count -= lost as u16;
            }
            self.shrink();
        }
        changed
    }

    /// Writes a block to each of the given cells, and returns the cells that changed.
    pub fn overwrite(&mut self, writes: impl Iterator<Item = (usize, Block)>) -> CellMask {
        let mut dense = self.to_dense();
        let mut changed = CellMask::EMPTY;
        // Callers pass nested iterators, which run faster under `for_each` than under `for`.
        writes.for_each(|(cell, block)| {
            let old = core::mem::replace(&mut dense[cell], block);
            changed.set(cell, old != block);
        });
        if !changed.is_empty() {
            *self = Self::from_dense(&dense);
        }
        changed
    }

    /// Its own copy of the cells. That of a uniform tile has no planes, until [`Packed::entry_for`] adds one.
    fn unshare(&mut self) -> &mut Packed {
        if let Self::Uniform(old) = *self {
            let palette = vec![Entry { block: old, count: TILE_CELLS as u16 }];
            *self = Self::Packed(Arc::new(Packed { palette, planes: Vec::new() }));
        }
        let Self::Packed(shared) = self else { unreachable!("it was just packed") };
        Arc::make_mut(shared)
    }

    /// Repacks once fewer planes would do with room to spare, so toggling one block never thrashes.
    fn shrink(&mut self) {
        let in_use = self.blocks().count();
        if in_use == 1 || planes_for(in_use + 1) < self.planes().len() {
            *self = Self::from_dense(&self.to_dense());
        }
    }
}

impl Packed {
    /// Finds or makes the palette entry for `block`.
    #[inline]
    fn entry_for(&mut self, block: Block) -> usize {
        self.palette.iter().position(|entry| entry.block == block).unwrap_or_else(|| self.list(block))
    }

    fn list(&mut self, block: Block) -> usize {
        let free = self.palette.iter().position(|entry| entry.count == 0);
        let index = free.unwrap_or_else(|| push_entry(&mut self.palette, block));
        self.palette[index].block = block;
        if planes_for(self.palette.len()) > self.planes.len() {
            // A plane takes 512 bytes, so the vector must not double.
            self.planes.reserve_exact(1);
            self.planes.push(CellMask::EMPTY);
        }
        index
    }
}

#[inline(always)]
fn has_bit(index: usize, bit: usize) -> bool {
    (index >> bit) & 1 == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        coords::{BlockBox, ColumnPos},
        storage::DenseBlocks,
    };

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
        assert_eq!(tile.select_in_slice(odd, |plane| plane.layers()[1]), tile.select(odd).layers()[1]);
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
            if [0, 1, 2, 15, 16, 17, 31, 32, 70, 255, 256, 257].contains(&n) {
                assert_matches(&tile, &model);
                assert!(tile.planes().len() <= planes_for(tile.blocks().count() + 1));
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
            } else if rng.bool() {
                let write = |_| (rng.usize(..40), Block::from_index(block.index() as u16 + rng.u16(..3)));
                let writes: Vec<_> = (0..30).map(write).collect();
                let (mut changes, mut expected) = (Vec::new(), Vec::new());
                tile.set_each(writes.iter().copied(), |cell, old, new| changes.push((cell, old, new)));
                for (cell, new) in writes {
                    let old = core::mem::replace(&mut model[cell], new);
                    expected.extend((old != new).then_some((cell, old, new)));
                }
                assert_eq!(changes, expected);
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
