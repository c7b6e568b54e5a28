//! Light in one 16×16 layer of a tile, as bit masks. Each operation works on all its cells at once.

use crate::{
    block::Traits,
    coords::{TILE_EDGE, cell_in_shaft},
    simd::each,
    storage::{Channel, EMPTY_LAYER, LEVEL_BITS, LayerMask, LightTile, MAX_LIGHT, WORD_CELLS, broadcast, set_bits},
};

const ROWS_PER_WORD: usize = WORD_CELLS / TILE_EDGE;

/// Each bit of a light level, as a whole word.
pub(super) type LevelWords = [u64; LEVEL_BITS];
/// A bit for each layer of a tile.
pub(super) type LayerSet = u16;

/// Whether light needs more than "costs 1" or "blocked" to describe a cell.
#[inline(always)]
pub(super) fn is_irregular(traits: &Traits, channel: Channel) -> bool {
    traits.shaped | (2..MAX_LIGHT).contains(&channel.opacity(traits))
}

/// Whether light enters a cell from every side at a cost of 1.
#[inline(always)]
pub(super) fn is_plain(traits: &Traits, channel: Channel) -> bool {
    (channel.opacity(traits) <= 1) & !traits.shaped
}

#[inline(always)]
pub(super) fn is_empty(layer: LayerMask) -> bool {
    layer[0] | layer[1] | layer[2] | layer[3] == 0
}

#[inline(always)]
pub(super) fn level_words(level: u8) -> LevelWords {
    each(|bit| broadcast((level >> bit) & 1 == 1))
}

/// The y of each layer in the set, lowest first. The remainder spares bounds checks.
#[inline(always)]
pub(super) fn layers_in(set: LayerSet) -> impl Iterator<Item = usize> {
    set_bits(set.into()).map(|y| y % TILE_EDGE)
}

/// The index in its layer of each of `cells`, lowest first.
#[inline(always)]
pub(super) fn places_in(cells: LayerMask) -> impl Iterator<Item = usize> {
    cells.into_iter().enumerate().flat_map(|(word, bits)| set_bits(bits).map(move |bit| word * WORD_CELLS + bit))
}

/// The index in its tile of each of the `cells` of layer `y`.
pub(super) fn cells_in(y: usize, cells: LayerMask) -> impl Iterator<Item = usize> {
    places_in(cells).map(move |shaft| cell_in_shaft(shaft, y))
}

/// The bits of a word that lie in the lower half of each group of `2 * width` bits.
const fn lower_halves(width: u32) -> u64 {
    u64::MAX / ((1_u64 << width) + 1)
}

/// Swaps the upper half of each group of `2 * WIDTH` bits in `low` with the lower half of that group in `high`.
#[inline(always)]
fn swap_halves<const WIDTH: u32>(low: &mut LayerMask, high: &mut LayerMask) {
    let mask = const { lower_halves(WIDTH) };
    let differing = each(|word| ((low[word] >> WIDTH) ^ high[word]) & mask);
    *low = each(|word| low[word] ^ (differing[word] << WIDTH));
    *high = each(|word| high[word] ^ differing[word]);
}

/// The levels of a layer. Plane `k` holds bit `k` of each cell's level.
#[derive(Clone, Copy, Default)]
pub(super) struct LevelPlanes([LayerMask; LEVEL_BITS]);

impl LevelPlanes {
    /// Unpacks layer `y`.
    #[inline(always)]
    pub fn of_layer(light: &LightTile, y: usize) -> Self {
        match light {
            LightTile::Uniform(level) => Self(level_words(*level).map(|bit| [bit; 4])),
            LightTile::Varied(layers) => Self::of_rows(layers.rows_at(y)),
        }
    }

    /// Unpacks rows of nibbles, by the swaps of [`Self::interleave`] in reverse order.
    #[inline(always)]
    pub fn of_rows(stored: &[u64; TILE_EDGE]) -> Self {
        let rows_from = |first: usize| each(|word| stored[word * ROWS_PER_WORD + first]);
        let [mut a, mut b, mut c, mut d] = [rows_from(0), rows_from(1), rows_from(2), rows_from(3)];

        swap_halves::<32>(&mut a, &mut c);
        swap_halves::<32>(&mut b, &mut d);
        swap_halves::<8>(&mut a, &mut c);
        swap_halves::<8>(&mut b, &mut d);
        swap_halves::<2>(&mut a, &mut c);
        swap_halves::<2>(&mut b, &mut d);

        swap_halves::<16>(&mut a, &mut b);
        swap_halves::<16>(&mut c, &mut d);
        swap_halves::<4>(&mut a, &mut b);
        swap_halves::<4>(&mut c, &mut d);
        swap_halves::<1>(&mut a, &mut b);
        swap_halves::<1>(&mut c, &mut d);

        Self([a, b, c, d])
    }

    /// Gives a level to `cells`, which have none yet.
    #[inline(always)]
    pub fn add(&mut self, cells: LayerMask, level: LevelWords) {
        for (plane, bit) in self.0.iter_mut().zip(level) {
            *plane = each(|word| plane[word] | (cells[word] & bit));
        }
    }

    /// Gives a level to `cells`, whatever they had.
    #[inline(always)]
    pub fn replace(&mut self, cells: LayerMask, level: LevelWords) {
        for (plane, bit) in self.0.iter_mut().zip(level) {
            *plane = each(|word| (plane[word] & !cells[word]) | (cells[word] & bit));
        }
    }

    #[inline(always)]
    pub fn darker_than(&self, level: LevelWords) -> LayerMask {
        // The borrow of subtracting `level` from each cell, carried from the lowest bit to the highest.
        let mut borrow = EMPTY_LAYER;
        for (plane, bit) in self.0.iter().zip(level) {
            borrow = each(|word| (!plane[word] & bit) | (borrow[word] & (!plane[word] | bit)));
        }
        borrow
    }

    /// The cells whose level is above 0.
    #[inline(always)]
    pub fn lit(&self) -> LayerMask {
        let [a, b, c, d] = self.0;
        each(|word| a[word] | b[word] | c[word] | d[word])
    }

    /// Turns the planes into rows of nibbles, for [`Self::interleaved_row`].
    ///
    /// It is a transposition: each swap trades one bit of a plane's number for one bit of a place in a word.
    #[inline(always)]
    pub fn interleave(&mut self) {
        let [mut a, mut b, mut c, mut d] = self.0;

        swap_halves::<1>(&mut a, &mut b);
        swap_halves::<1>(&mut c, &mut d);
        swap_halves::<4>(&mut a, &mut b);
        swap_halves::<4>(&mut c, &mut d);
        swap_halves::<16>(&mut a, &mut b);
        swap_halves::<16>(&mut c, &mut d);

        swap_halves::<2>(&mut a, &mut c);
        swap_halves::<2>(&mut b, &mut d);
        swap_halves::<8>(&mut a, &mut c);
        swap_halves::<8>(&mut b, &mut d);
        swap_halves::<32>(&mut a, &mut c);
        swap_halves::<32>(&mut b, &mut d);

        self.0 = [a, b, c, d];
    }

    /// The sixteen levels of row `z`, after [`Self::interleave`].
    #[inline(always)]
    pub fn interleaved_row(&self, z: usize) -> u64 {
        self.0[z % ROWS_PER_WORD][z / ROWS_PER_WORD]
    }
}
