//! The cells of a tile by number, and the few that lie around a few.

use crate::coords::{BlockPos, Face, TilePos};

/// A cell's place in its tile, in y-z-x order.
pub(super) type CellIndex = u16;

/// How far x, y and z are shifted in a [`CellIndex`].
const SHIFTS: [u32; 3] = [0, 8, 4];
const LAST: CellIndex = 15;

#[inline(always)]
pub(super) fn index_of(pos: BlockPos) -> CellIndex {
    let part = |coordinate: i32, axis: usize| (coordinate as CellIndex & LAST) << SHIFTS[axis];
    part(pos.x, 0) | part(pos.y, 1) | part(pos.z, 2)
}

#[inline(always)]
pub(super) fn position(tile: TilePos, cell: CellIndex) -> BlockPos {
    let (origin, part) = (tile.origin(), |axis: usize| i32::from((cell >> SHIFTS[axis]) & LAST));
    BlockPos::new(origin.x + part(0), origin.y + part(1), origin.z + part(2))
}

/// What [`CellSet::with_neighbors`](crate::storage::CellSet::with_neighbors) gives, at a cost for each cell and none
/// for each tile.
#[derive(Default)]
pub(super) struct Halo {
    own: Marks,
    /// By face.
    beyond: [Marks; 6],
}

struct Marks {
    words: [u64; 64],
    /// A bit for each word that is not zero.
    occupied: u64,
}

impl Default for Marks {
    fn default() -> Self {
        Self { words: [0; 64], occupied: 0 }
    }
}

impl Marks {
    #[inline(always)]
    fn insert(&mut self, cell: CellIndex) {
        let word = usize::from(cell / 64 % 64);
        self.words[word] |= 1 << (cell % 64);
        self.occupied |= 1 << word;
    }

    fn drain_into(&mut self, cells: &mut Vec<CellIndex>) {
        while let Some(word) = pop_bit(&mut self.occupied) {
            let mut bits = core::mem::take(&mut self.words[usize::from(word)]);
            while let Some(bit) = pop_bit(&mut bits) {
                cells.push(word * 64 + bit);
            }
        }
    }
}

/// Clears the lowest one, and returns its place.
#[inline(always)]
fn pop_bit(bits: &mut u64) -> Option<CellIndex> {
    let lowest = (*bits != 0).then(|| bits.trailing_zeros() as CellIndex);
    *bits &= bits.wrapping_sub(1);
    lowest
}

impl Halo {
    /// Adds a cell and its six neighbours.
    #[inline]
    pub fn add(&mut self, cell: CellIndex) {
        self.own.insert(cell);
        for (axis, shift) in SHIFTS.into_iter().enumerate() {
            let (along, rest) = ((cell >> shift) & LAST, cell & !(LAST << shift));
            let before = if along == 0 { &mut self.beyond[2 * axis] } else { &mut self.own };
            before.insert(rest | ((along.wrapping_sub(1) & LAST) << shift));
            let after = if along == LAST { &mut self.beyond[2 * axis + 1] } else { &mut self.own };
            after.insert(rest | (((along + 1) & LAST) << shift));
        }
    }

    /// Empties it. `visit` gets the sorted cells of `tile`, to which those added belong, and of each other that has any.
    pub fn drain(&mut self, tile: TilePos, cells: &mut Vec<CellIndex>, mut visit: impl FnMut(TilePos, &[CellIndex])) {
        let beyond = Face::ALL.into_iter().map(|face| tile.offset(face.normal())).zip(&mut self.beyond);
        for (tile, marks) in beyond.chain([(tile, &mut self.own)]).filter(|(_, marks)| marks.occupied != 0) {
            cells.clear();
            marks.drain_into(cells);
            visit(tile, cells);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::storage::CellSet;
    use bevy::math::IVec3;
    use std::collections::BTreeMap;

    #[test]
    fn a_halo_equals_a_set_with_its_neighbours() {
        let (mut rng, mut halo) = (fastrand::Rng::with_seed(9), Halo::default());
        for draws in (0..13).map(|power| 1 << power) {
            let tile = TilePos(IVec3::new(rng.i32(-3..3), rng.i32(-3..3), rng.i32(-3..3)));
            let mut set = CellSet::new(tile);
            for pos in (0..draws).map(|_| position(tile, rng.u16(..4096))) {
                set.insert(pos);
                halo.add(index_of(pos));
            }
            let mut found = BTreeMap::<TilePos, Vec<BlockPos>>::new();
            halo.drain(tile, &mut Vec::new(), |tile, cells| {
                found.insert(tile, cells.iter().map(|&cell| position(tile, cell)).collect());
            });
            let expected: BTreeMap<TilePos, Vec<BlockPos>> =
                set.with_neighbors().map(|part| (part.tile(), part.iter().collect())).collect();
            assert_eq!(found, expected);
        }
    }
}
