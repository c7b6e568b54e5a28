//! Light that varies within a tile, stored by horizontal layers. Most tiles that have any are dark, or open to
//! the sky, over much of their height.

use super::{
    ARC_HEADER,
    light::{LIGHT_LEVELS, LightRows, uniform_row},
};
use crate::coords::{LAYER_CELLS, TILE_EDGE};
use core::ops::Index;

/// The rows of one layer.
type Layer = [u64; TILE_EDGE];
/// For each y, which of the stored layers it has.
type Slots = [u8; TILE_EDGE];

const LAYER_BYTES: usize = LAYER_CELLS / 2;

/// A layer that equals the one below it is not stored again. Equal light therefore has equal fields.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct LightLayers {
    slots: Slots,
    stored: Box<[Layer]>,
}

impl LightLayers {
    #[inline(always)]
    pub fn new(rows: &LightRows) -> Self {
        let layers: &[Layer; TILE_EDGE] = bytemuck::cast_ref(rows);
        let mut slots: Slots = [0; TILE_EDGE];
        for (below, pair) in layers.windows(2).enumerate() {
            // `!=` would be a call.
            let differences = pair[0].iter().zip(&pair[1]).fold(0, |all, (a, b)| all | (a ^ b));
            slots[below + 1] = slots[below] + u8::from(differences != 0);
        }
        let mut stored = Vec::with_capacity(usize::from(slots[TILE_EDGE - 1]) + 1);
        for (layer, slot) in layers.iter().zip(slots) {
            if usize::from(slot) == stored.len() {
                stored.push(*layer);
            }
        }
        Self { slots, stored: stored.into_boxed_slice() }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> u64 {
        self.rows_at(row / TILE_EDGE)[row % TILE_EDGE]
    }

    #[inline(always)]
    pub fn rows_at(&self, y: usize) -> &Layer {
        self.nibbles().rows_at(y)
    }

    #[inline(always)]
    pub fn nibbles(&self) -> Nibbles<'_> {
        Nibbles { slots: &self.slots, stored: &self.stored }
    }

    /// What it takes inside an `Arc`.
    pub fn heap_bytes(&self) -> usize {
        ARC_HEADER + size_of::<Self>() + self.stored.len() * size_of::<Layer>()
    }
}

/// One channel of a tile, indexed by pair of cells. The even cell is in the low half of a pair's byte.
#[derive(Clone, Copy)]
pub(crate) struct Nibbles<'a> {
    slots: &'a Slots,
    stored: &'a [Layer],
}

impl<'a> Nibbles<'a> {
    /// A tile of one level, so that callers need no second path for one.
    #[inline(always)]
    pub fn uniform(level: u8) -> Self {
        static UNIFORM: [Layer; LIGHT_LEVELS] = {
            let mut layers = [[0; TILE_EDGE]; LIGHT_LEVELS];
            let mut level = 0;
            while level < LIGHT_LEVELS {
                layers[level] = [uniform_row(level as u8); TILE_EDGE];
                level += 1;
            }
            layers
        };
        // The remainder spares a bounds check.
        let layer = &UNIFORM[usize::from(level) % LIGHT_LEVELS];
        Self { slots: &[0; TILE_EDGE], stored: core::slice::from_ref(layer) }
    }

    /// The pairs at height `y`.
    #[inline(always)]
    pub fn layer(self, y: usize) -> &'a [u8; LAYER_BYTES] {
        bytemuck::cast_ref(self.rows_at(y))
    }

    #[inline(always)]
    pub(super) fn rows_at(self, y: usize) -> &'a Layer {
        &self.stored[usize::from(self.slots[y % TILE_EDGE])]
    }
}

impl Index<usize> for Nibbles<'_> {
    type Output = u8;

    #[inline(always)]
    fn index(&self, pair: usize) -> &u8 {
        &self.layer(pair / LAYER_BYTES)[pair % LAYER_BYTES]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{coords::TILE_ROWS, storage::LightTile};

    #[test]
    fn layers_read_back_as_the_plain_rows() {
        let mut rng = fastrand::Rng::with_seed(38);
        for _ in 0..200 {
            let mut rows: LightRows = [uniform_row(rng.u8(..16)); TILE_ROWS];
            let changed_rows = [0, 1, 4, 200][rng.usize(..4)];
            for _ in 0..changed_rows {
                rows[rng.usize(..TILE_ROWS)] = rng.u64(..);
            }
            let tile = LightTile::from_rows(&rows);
            assert!((0..TILE_ROWS).map(|row| tile.row(row)).eq(rows));
            let nibbles = tile.nibbles();
            let bytes: &[u8] = bytemuck::cast_slice(&rows[..]);
            assert!(bytes.iter().enumerate().all(|(pair, &byte)| nibbles[pair] == byte));
            // A changed row costs its own layer, and the one above it.
            let most_layers = 1 + 2 * changed_rows;
            assert!(tile.heap_bytes() <= ARC_HEADER + size_of::<LightLayers>() + most_layers * LAYER_BYTES);
        }
    }
}
