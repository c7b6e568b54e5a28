//! The highest block of each shaft of a column.

use super::{BlockTile, EMPTY_LAYER, FULL_LAYER, WORD_CELLS, set_bits};
use crate::{
    block::{Block, Tables},
    coords::{BlockPos, LAYER_CELLS, TILE_EDGE, shaft_of},
};

/// For each x and z of a column, how many cells there are up to and including the highest that is not air.
#[derive(Clone, Debug)]
pub(crate) struct Heightmap(pub [u16; LAYER_CELLS]);

impl Heightmap {
    /// Measures tiles that are listed from the floor up.
    pub fn of<'a>(tiles: impl DoubleEndedIterator<Item = &'a BlockTile> + ExactSizeIterator, tables: &Tables) -> Self {
        let is_filled = |block: Block| !tables.traits(block).air;
        let mut heights = [0; LAYER_CELLS];
        // The shafts in which the scan, from the top down, has met only air.
        let mut unmeasured = FULL_LAYER;
        for (tile_index, tile) in tiles.enumerate().rev() {
            if !tile.holds(is_filled) {
                continue;
            }
            for (y, filled) in tile.select(is_filled).layers().iter().enumerate().rev() {
                let height = (tile_index * TILE_EDGE + y + 1) as u16;
                for (word, unmeasured) in unmeasured.iter_mut().enumerate() {
                    for bit in set_bits(filled[word] & *unmeasured) {
                        heights[word * WORD_CELLS + bit] = height;
                    }
                    *unmeasured &= !filled[word];
                }
            }
            if unmeasured == EMPTY_LAYER {
                break;
            }
        }
        Self(heights)
    }

    /// The index from the floor of the highest block that is not air, at the x and z of `pos`.
    #[inline]
    pub fn top(&self, pos: BlockPos) -> Option<u16> {
        self.0[shaft_of(pos.cell())].checked_sub(1)
    }

    /// Notes that the block at `pos` is not air. `floor` is the height of the world's lowest block.
    #[inline]
    pub fn raise_to(&mut self, pos: BlockPos, floor: i32) {
        let height = &mut self.0[shaft_of(pos.cell())];
        *height = cells_up_to(pos, floor).max(*height);
    }

    /// Whether `pos` is the highest block that is not air at its x and z.
    #[inline]
    pub fn is_top(&self, pos: BlockPos, floor: i32) -> bool {
        self.0[shaft_of(pos.cell())] == cells_up_to(pos, floor)
    }
}

/// The cells from the floor up to and including `pos`, which must be within the world.
#[inline(always)]
fn cells_up_to(pos: BlockPos, floor: i32) -> u16 {
    (pos.y + 1 - floor) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_of_a_shaft_only_rises() {
        let floor = -32;
        let pos = BlockPos::new(-3, 5, 20);
        let below = BlockPos { y: floor, ..pos };
        let mut heights = Heightmap([0; LAYER_CELLS]);
        assert_eq!(heights.top(pos), None);
        heights.raise_to(below, floor);
        assert_eq!(heights.top(pos), Some(0));
        heights.raise_to(pos, floor);
        heights.raise_to(below, floor);
        assert_eq!(heights.top(below), Some(37));
        assert!(heights.is_top(pos, floor) && !heights.is_top(below, floor));
        assert_eq!(heights.top(BlockPos { x: -4, ..pos }), None);
    }
}
