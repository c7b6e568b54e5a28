//! The public form of a mask: some blocks of one tile.

use super::{CellMask, EAST_EDGE, WEST_EDGE, WORD_CELLS, set_bits};
use crate::coords::{BlockBox, BlockPos, Face, LAST_IN_TILE, TILE_EDGE, TilePos};
use bevy::math::IVec3;
use core::{
    fmt,
    ops::{BitAndAssign, BitOrAssign},
};
use serde::{Deserialize, Serialize};

/// Some of the positions in one tile. It takes a bit for each of the 4,096, and works on 64 at a time.
///
/// It comes from [`ReadVoxels::select`](crate::access::ReadVoxels::select) and
/// [`TileChange::positions`](crate::journal::TileChange::positions).
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Words", try_from = "Words")]
pub struct CellSet {
    tile: TilePos,
    mask: CellMask,
}

/// The stored form, which leaves out the empty words.
#[derive(Serialize, Deserialize)]
struct Words {
    tile: [i32; 3],
    occupied: u64,
    words: Vec<u64>,
}

impl CellSet {
    /// No positions.
    pub fn new(tile: TilePos) -> Self {
        Self::of_mask(tile, CellMask::EMPTY)
    }

    /// The positions of `tile` that lie in `area`.
    pub fn within(tile: TilePos, area: BlockBox) -> Self {
        Self::of_mask(tile, CellMask::of_box(tile, area))
    }

    pub(crate) fn of_mask(tile: TilePos, mask: CellMask) -> Self {
        Self { tile, mask }
    }

    /// The tile that it is part of.
    pub fn tile(&self) -> TilePos {
        self.tile
    }

    /// How many positions it holds.
    pub fn len(&self) -> usize {
        self.mask.count()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.mask.is_empty()
    }

    /// Whether it holds `pos`.
    #[inline]
    pub fn contains(&self, pos: BlockPos) -> bool {
        pos.tile() == self.tile && self.mask.get(pos.cell())
    }

    /// Adds `pos`, and returns whether it is new.
    ///
    /// # Panics
    /// If `pos` lies in another tile.
    #[inline]
    pub fn insert(&mut self, pos: BlockPos) -> bool {
        assert_eq!(pos.tile(), self.tile, "a set holds the positions of one tile");
        let is_new = !self.mask.get(pos.cell());
        self.mask.set(pos.cell(), true);
        is_new
    }

    /// Takes `pos` out, and returns whether it was there.
    #[inline]
    pub fn remove(&mut self, pos: BlockPos) -> bool {
        let was_there = self.contains(pos);
        if was_there {
            self.mask.set(pos.cell(), false);
        }
        was_there
    }

    /// Its positions, in y-z-x order.
    pub fn iter(&self) -> impl Iterator<Item = BlockPos> {
        // Most sets are sparse, and the processor cannot foresee which of their words are empty.
        let cells_in = |word: usize| set_bits(self.mask.0[word]).map(move |bit| word * WORD_CELLS + bit);
        set_bits(self.mask.occupied_words()).flat_map(cells_in).map(|cell| self.tile.block(cell))
    }

    /// What `iter().nth(n)` gives, without the walk.
    pub fn nth(&self, mut n: usize) -> Option<BlockPos> {
        for (index, &word) in self.mask.0.iter().enumerate() {
            match n.checked_sub(word.count_ones() as usize) {
                Some(left) => n = left,
                None => return set_bits(word).nth(n).map(|bit| self.tile.block(index * WORD_CELLS + bit)),
            }
        }
        None
    }

    /// Its positions and the six neighbours of each: a set for this tile, and one for each other that they reach.
    pub fn with_neighbors(&self) -> impl Iterator<Item = Self> {
        let beyond = Face::ALL.map(|face| Self::of_mask(self.tile.offset(face.normal()), self.across(face)));
        core::iter::once(Self::of_mask(self.tile, self.grown())).chain(beyond).filter(|set| !set.is_empty())
    }

    /// The neighbours that lie in the same tile, and the cells themselves.
    fn grown(&self) -> CellMask {
        let rows = self.mask.rows();
        let row_at = |y: usize, z: usize| if y < TILE_EDGE && z < TILE_EDGE { rows[y * TILE_EDGE + z] } else { 0 };
        let mut grown = CellMask::EMPTY;
        for (index, row) in grown.rows_mut().iter_mut().enumerate() {
            let (y, z) = (index / TILE_EDGE, index % TILE_EDGE);
            let along_x = rows[index] | rows[index] << 1 | rows[index] >> 1;
            let along_y = row_at(y.wrapping_sub(1), z) | row_at(y + 1, z);
            let along_z = row_at(y, z.wrapping_sub(1)) | row_at(y, z + 1);
            *row = along_x | along_y | along_z;
        }
        grown
    }

    /// The neighbours that lie in the tile on the other side of `face`.
    fn across(&self, face: Face) -> CellMask {
        let (from, to) = if face.is_positive() { (LAST_IN_TILE, 0) } else { (0, LAST_IN_TILE) };
        let mut across = CellMask::EMPTY;
        match face {
            Face::NegX => across.0 = self.mask.0.map(|word| (word & WEST_EDGE) << LAST_IN_TILE),
            Face::PosX => across.0 = self.mask.0.map(|word| (word & EAST_EDGE) >> LAST_IN_TILE),
            Face::NegY | Face::PosY => across.layers_mut()[to] = self.mask.layers()[from],
            Face::NegZ | Face::PosZ => {
                for layer in (0..TILE_EDGE).map(|y| y * TILE_EDGE) {
                    across.rows_mut()[layer + to] = self.mask.rows()[layer + from];
                }
            }
        }
        across
    }
}

/// # Panics
/// If the two are of different tiles.
impl BitOrAssign<&Self> for CellSet {
    fn bitor_assign(&mut self, other: &Self) {
        assert_eq!(self.tile, other.tile, "a set holds the positions of one tile");
        self.mask = self.mask | other.mask;
    }
}

impl BitAndAssign<&Self> for CellSet {
    fn bitand_assign(&mut self, other: &Self) {
        self.mask = if self.tile == other.tile { self.mask & other.mask } else { CellMask::EMPTY };
    }
}

impl fmt::Debug for CellSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl From<CellSet> for Words {
    fn from(CellSet { tile, mask }: CellSet) -> Self {
        let words = mask.0.into_iter().filter(|&word| word != 0).collect();
        Self { tile: tile.0.into(), occupied: mask.occupied_words(), words }
    }
}

impl TryFrom<Words> for CellSet {
    type Error = &'static str;

    fn try_from(Words { tile, occupied, words }: Words) -> Result<Self, Self::Error> {
        let tile = TilePos(IVec3::from(tile));
        if words.len() != occupied.count_ones() as usize {
            return Err("a set of cells has the wrong number of words");
        }
        if tile.0.saturating_mul(IVec3::splat(TILE_EDGE as i32)) >> TILE_EDGE.ilog2() != tile.0 {
            return Err("a set of cells lies beyond every world");
        }
        let mut mask = CellMask::EMPTY;
        set_bits(occupied).zip(words).for_each(|(index, word)| mask.0[index] = word);
        Ok(Self { tile, mask })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::TILE_CELLS;
    use std::collections::BTreeSet;

    #[test]
    fn it_equals_a_plain_set_at_every_density() {
        let mut rng = fastrand::Rng::with_seed(17);
        for draws in (0..14).map(|power| 1 << power) {
            let tile = TilePos(IVec3::new(rng.i32(-3..3), rng.i32(-3..3), rng.i32(-3..3)));
            let (mut set, mut plain) = (CellSet::new(tile), BTreeSet::new());
            for pos in (0..draws).map(|_| tile.block(rng.usize(..TILE_CELLS))) {
                assert_eq!(set.insert(pos), plain.insert(pos));
            }
            for pos in (0..draws / 4).map(|_| tile.block(rng.usize(..TILE_CELLS))) {
                assert_eq!(set.remove(pos), plain.remove(&pos));
            }
            assert_eq!(set.iter().collect::<BTreeSet<_>>(), plain);
            assert!((0..).map_while(|n| set.nth(n)).eq(set.iter()));

            let near = plain.iter().flat_map(|&pos| Face::ALL.map(|face| pos.neighbor(face)).into_iter().chain([pos]));
            let found = set.with_neighbors().flat_map(|part| part.iter().collect::<Vec<_>>());
            assert_eq!(found.collect::<BTreeSet<_>>(), near.collect());
            assert_eq!(postcard::from_bytes(&postcard::to_stdvec(&set).unwrap()), Ok(set));
        }
    }
}
