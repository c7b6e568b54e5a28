//! Turns palette indices that are packed in longs into bit planes, a whole long at a time.

use super::packing::{Packing, WIDEST_INDEX_BITS};
use crate::{coords::TILE_EDGE, storage::CellMask};

const LONG_BITS: usize = u64::BITS as usize;
/// Each round joins pairs of groups, and a long holds sixteen indices of blocks at most.
const ROUNDS: usize = (LONG_BITS / Packing::BLOCKS.min_bits).ilog2() as usize;

/// One plane for each of the `bits` of an index.
///
/// The big-endian `longs` must be as many as [`Packing::BLOCKS`] needs for that width.
pub(super) fn planes_of(longs: &[[u8; size_of::<u64>()]], bits: usize) -> Vec<CellMask> {
    debug_assert!((Packing::BLOCKS.min_bits..=WIDEST_INDEX_BITS).contains(&bits));
    let gather = Gather::new(bits);
    let longs: Vec<u64> = longs.iter().map(|&long| u64::from_be_bytes(long)).collect();
    let mut pieces = vec![0; longs.len()];
    let mut planes = Vec::with_capacity(bits);
    for bit in 0..bits {
        // Kept apart from the joining, this loop becomes vector instructions.
        for (piece, &long) in pieces.iter_mut().zip(&longs) {
            *piece = gather.lowest_bits(long >> bit);
        }
        planes.push(join(&pieces, LONG_BITS / bits));
    }
    planes
}

/// Brings the lowest bit of each index in a long together: first in pairs, then in fours, and so on.
struct Gather {
    lowest_of_each: u64,
    rounds: [Round; ROUNDS],
}

/// Slides every second group of bits down, to the top of the group before it.
#[derive(Clone, Copy)]
struct Round {
    gap: usize,
    /// Where the joined groups lie.
    kept: u64,
}

impl Gather {
    fn new(bits: usize) -> Self {
        let indices = LONG_BITS / bits;
        // A group starts where its first index does.
        let places_in_groups_of = |group: usize| {
            let place = |index: usize| (index - index % group) * bits + index % group;
            (0..indices).fold(0_u64, |places, index| places | (1 << place(index)))
        };
        let round = |number: usize| {
            let group = 1_usize << number;
            // Wide indices are all in one group before the last round.
            let gap = if group < indices { group * (bits - 1) } else { 0 };
            Round { gap, kept: places_in_groups_of(2 * group) }
        };
        Self { lowest_of_each: places_in_groups_of(1), rounds: core::array::from_fn(round) }
    }

    #[inline(always)]
    fn lowest_bits(&self, long: u64) -> u64 {
        let apart = long & self.lowest_of_each;
        self.rounds.iter().fold(apart, |groups, round| (groups | (groups >> round.gap)) & round.kept)
    }
}

/// Lays pieces of `width` cells end to end. The last may reach past the tile.
fn join(pieces: &[u64], width: usize) -> CellMask {
    let mut plane = CellMask::EMPTY;
    let mut pieces = pieces.iter().copied();
    let mut waiting = 0_u64;
    let mut waiting_cells = 0;
    for row in plane.rows_mut() {
        while waiting_cells < TILE_EDGE {
            waiting |= pieces.next().unwrap_or(0) << waiting_cells;
            waiting_cells += width;
        }
        *row = waiting as u16;
        waiting >>= TILE_EDGE;
        waiting_cells -= TILE_EDGE;
    }
    plane
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::TILE_CELLS;

    #[test]
    fn planes_equal_the_indices_read_one_by_one_at_every_width() {
        let mut rng = fastrand::Rng::with_seed(36);
        for bits in Packing::BLOCKS.min_bits..=WIDEST_INDEX_BITS {
            let per_long = LONG_BITS / bits;
            // The padding is random too.
            let longs: Vec<u64> = (0..TILE_CELLS.div_ceil(per_long)).map(|_| rng.u64(..)).collect();
            let stored: Vec<_> = longs.iter().map(|long| long.to_be_bytes()).collect();
            let planes = planes_of(&stored, bits);
            assert_eq!(planes.len(), bits);
            for cell in 0..TILE_CELLS {
                let index = longs[cell / per_long] >> (cell % per_long * bits);
                for (bit, plane) in planes.iter().enumerate() {
                    assert_eq!(plane.get(cell), (index >> bit) & 1 == 1, "bit {bit} of {bits}, cell {cell}");
                }
            }
        }
    }
}
