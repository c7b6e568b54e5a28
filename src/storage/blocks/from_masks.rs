//! Packs a tile whose cells are already sorted by block.

use super::{BlockTile, Entry, Packed, planes_for};
use crate::{
    block::Block,
    coords::TILE_CELLS,
    storage::{CellMask, set_bits},
};
use std::sync::Arc;

impl BlockTile {
    /// The tile that [`Self::from_dense`] makes, from the cells of each block.
    ///
    /// Every cell must be in exactly one mask, and no block may be listed twice. A mask may be empty.
    pub fn from_masks(masks: &[(Block, CellMask)]) -> Self {
        let mut present = Vec::with_capacity(masks.len());
        for (block, mask) in masks {
            if let Some(first_cell) = mask.cells().next() {
                present.push((first_cell, *block, mask));
            }
        }
        if let [(_, only, _)] = present[..] {
            return Self::Uniform(only);
        }
        present.sort_unstable_by_key(|&(first_cell, ..)| first_cell);

        let mut palette = Vec::with_capacity(present.len());
        let mut planes = vec![CellMask::EMPTY; planes_for(present.len())];
        for (index, (_, block, mask)) in present.into_iter().enumerate() {
            palette.push(Entry { block, count: mask.count() as u16 });
            for bit in set_bits(index as u64) {
                planes[bit] = planes[bit] | *mask;
            }
        }
        debug_assert_eq!(palette.iter().map(|entry| usize::from(entry.count)).sum::<usize>(), TILE_CELLS);
        Self::Packed(Arc::new(Packed { palette, planes }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_pack_as_their_dense_array_does() {
        let mut rng = fastrand::Rng::with_seed(31);
        for kinds in [1_u16, 2, 3, 4, 5, 16, 17, 70] {
            let expected = BlockTile::from_fn(|_| Block::from_index(rng.u16(..kinds)));
            // The last of these blocks has no cells.
            let blocks = (0..=kinds).map(Block::from_index);
            let masks: Vec<_> = blocks.map(|block| (block, expected.select(|other| other == block))).collect();
            let packed = BlockTile::from_masks(&masks);
            assert!(packed.palette().eq(expected.palette()));
            assert!(packed.to_dense() == expected.to_dense());
        }
    }
}
