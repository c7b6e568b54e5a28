//! Makes a tile of bit planes that come from outside, without visiting its cells.

use super::{BlockTile, Entry, Packed, planes_for};
use crate::{
    block::Block,
    coords::TILE_CELLS,
    storage::{CellMask, planes::unpack_planes},
};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// Few palettes are longer.
const USUAL_ENTRIES: usize = 32;

/// Bit planes whose every index is known to lie within a palette.
#[derive(Clone, Debug)]
pub(crate) struct CountedPlanes {
    planes: Vec<CellMask>,
    /// The cells of each palette entry.
    counts: SmallVec<[u16; USUAL_ENTRIES]>,
}

impl CountedPlanes {
    /// None if the palette is empty, planes are missing, or an index is past the palette's `entries`.
    pub fn new(mut planes: Vec<CellMask>, entries: usize) -> Option<Self> {
        let (needed, spare) = planes.split_at_checked(planes_for(entries))?;
        if !spare.iter().all(CellMask::is_empty) {
            return None;
        }
        let mut counts: SmallVec<[u16; USUAL_ENTRIES]> = smallvec![0; 1 << needed.len()];
        count_indices(&CellMask::FULL, TILE_CELLS as u16, needed, &mut counts);
        if counts[entries..].iter().any(|&count| count > 0) {
            return None;
        }
        counts.truncate(entries);
        planes.truncate(planes_for(entries));
        planes.shrink_to_fit();
        Some(Self { planes, counts })
    }

    /// The cells of each palette entry.
    pub fn counts(&self) -> &[u16] {
        &self.counts
    }
}

impl BlockTile {
    /// `blocks` is the palette that `indices` were counted for. It may have unused and repeated entries.
    pub fn from_planes(blocks: &[Block], indices: CountedPlanes) -> Self {
        debug_assert_eq!(blocks.len(), indices.counts().len());
        if let [only] = blocks {
            return Self::Uniform(*only);
        }
        if indices.counts().contains(&0) || has_repeats(blocks) {
            return Self::from_dense(&unpack_planes(&indices.planes).map(|index| blocks[usize::from(index)]));
        }
        let palette = blocks.iter().zip(indices.counts()).map(|(&block, &count)| Entry { block, count }).collect();
        Self::Packed(Arc::new(Packed { palette, planes: indices.planes }))
    }
}

/// Shares the `total` cells of `cells` out among `counts`, which has a zero for each index that `planes` can spell.
///
/// Each plane splits the cells in two and only one half is counted, so an index in use costs one pass.
fn count_indices(cells: &CellMask, total: u16, planes: &[CellMask], counts: &mut [u16]) {
    if total == 0 {
        return;
    }
    let Some((highest, lower)) = planes.split_last() else {
        counts[0] = total;
        return;
    };
    let mut half = CellMask(core::array::from_fn(|word| cells.0[word] & highest.0[word]));
    let ones = half.count() as u16;
    let zeros = total - ones;
    if lower.is_empty() {
        counts.copy_from_slice(&[zeros, ones]);
        return;
    }
    let (counts_of_zeros, counts_of_ones) = counts.split_at_mut(counts.len() / 2);
    count_indices(&half, ones, lower, counts_of_ones);
    // Turns it into the other half.
    half.0.iter_mut().zip(&cells.0).for_each(|(half, cells)| *half ^= cells);
    count_indices(&half, zeros, lower, counts_of_zeros);
}

fn has_repeats(blocks: &[Block]) -> bool {
    let mut sorted = SmallVec::<[Block; USUAL_ENTRIES]>::from_slice(blocks);
    sorted.sort_unstable();
    sorted.windows(2).any(|pair| pair[0] == pair[1])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::planes::pack_plane;

    fn sorted_palette(tile: &BlockTile) -> Vec<(Block, usize)> {
        let mut palette: Vec<_> = tile.palette().collect();
        palette.sort_unstable();
        palette
    }

    #[test]
    fn a_tile_from_planes_equals_one_from_its_cells() {
        let mut rng = fastrand::Rng::with_seed(31);
        for _ in 0..400 {
            let longest = [4, 40, 300][rng.usize(..3)];
            let entries = rng.usize(1..longest);
            // Few ids make repeats likely.
            let ids = [8, u16::MAX][rng.usize(..2)];
            let blocks: Vec<_> = (0..entries).map(|_| Block::from_index(rng.u16(..ids))).collect();
            let in_use = if rng.bool() { entries } else { rng.usize(1..=entries) };
            let mut indices: [u16; TILE_CELLS] = core::array::from_fn(|_| rng.usize(..in_use) as u16);
            let width = planes_for(entries) + rng.usize(..3);
            if rng.u8(..4) == 0 {
                indices[rng.usize(..TILE_CELLS)] = rng.usize(..1_usize << width) as u16;
            }

            let counted = CountedPlanes::new((0..width).map(|bit| pack_plane(&indices, bit)).collect(), entries);
            assert_eq!(counted.is_some(), indices.iter().all(|&index| usize::from(index) < entries));
            let Some(counted) = counted else { continue };
            let tile = BlockTile::from_planes(&blocks, counted);
            let expected = BlockTile::from_fn(|cell| blocks[usize::from(indices[cell])]);
            assert!(tile.to_dense() == expected.to_dense());
            assert_eq!(sorted_palette(&tile), sorted_palette(&expected));
            assert_eq!(tile.heap_bytes(), expected.heap_bytes());
        }
        assert!(CountedPlanes::new(Vec::new(), 0).is_none() && CountedPlanes::new(Vec::new(), 2).is_none());
    }
}
