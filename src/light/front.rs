//! A *front* is the cells of a tile that got the latest level of a flood. The next level goes to their neighbours.

use super::layer::{LAST_ROW_SHIFT, LayerSet, ROW_SHIFT};
use crate::{
    coords::{Face, LAST_IN_TILE, TILE_EDGE},
    simd::each,
    storage::{CellMask, EAST_EDGE, EMPTY_LAYER, LayerMask, WEST_EDGE},
};

/// A front as seen from the side and from above, which is enough to tell where it may lead.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    pub layers: LayerSet,
    pub shafts: LayerMask,
}

impl Outline {
    pub const EMPTY: Self = Self { layers: 0, shafts: EMPTY_LAYER };

    /// The layers of its own tile that one step may reach.
    #[inline(always)]
    pub fn layers_within(&self) -> LayerSet {
        self.layers | (self.layers << 1) | (self.layers >> 1)
    }

    /// The layers of the tile across `face` that one step may reach.
    #[inline(always)]
    pub fn layers_across(&self, face: Face) -> LayerSet {
        let [a, b, c, d] = self.shafts;
        let at_side = match face {
            Face::NegY => return self.layers << LAST_IN_TILE,
            Face::PosY => return self.layers >> LAST_IN_TILE,
            Face::NegX => (a | b | c | d) & WEST_EDGE,
            Face::PosX => (a | b | c | d) & EAST_EDGE,
            Face::NegZ => a << LAST_ROW_SHIFT,
            Face::PosZ => d >> LAST_ROW_SHIFT,
        };
        if at_side == 0 { 0 } else { self.layers }
    }
}

/// The fronts from which light can step into one tile.
pub(super) struct Fronts<'a> {
    pub own: &'a CellMask,
    /// By face.
    pub across: [&'a CellMask; Face::ALL.len()],
}

impl Fronts<'_> {
    /// The cells of layer `y` that a step toward `face` enters.
    #[inline(always)]
    pub fn step_toward(&self, face: Face, y: usize) -> LayerMask {
        let behind = self.across[face.opposite() as usize];
        let here @ [a, b, c, d] = self.own.layers()[y];
        let beside = &behind.layers()[y];
        match face {
            Face::NegX => each(|word| ((here[word] & !WEST_EDGE) >> 1) | ((beside[word] & WEST_EDGE) << LAST_IN_TILE)),
            Face::PosX => each(|word| ((here[word] & !EAST_EDGE) << 1) | ((beside[word] & EAST_EDGE) >> LAST_IN_TILE)),
            Face::NegY => (if y == LAST_IN_TILE { behind } else { self.own }).layers()[(y + 1) % TILE_EDGE],
            Face::PosY => (if y == 0 { behind } else { self.own }).layers()[(y + LAST_IN_TILE) % TILE_EDGE],
            Face::NegZ => each(|word| (here[word] >> ROW_SHIFT) | ([b, c, d, beside[0]][word] << LAST_ROW_SHIFT)),
            Face::PosZ => each(|word| (here[word] << ROW_SHIFT) | ([beside[3], a, b, c][word] >> LAST_ROW_SHIFT)),
        }
    }

    /// The cells of layer `y` that any step enters.
    #[inline(always)]
    pub fn step(&self, y: usize) -> LayerMask {
        // Spelled out, so that each face gets its own constant shifts.
        let [west, east] = [self.step_toward(Face::NegX, y), self.step_toward(Face::PosX, y)];
        let [down, up] = [self.step_toward(Face::NegY, y), self.step_toward(Face::PosY, y)];
        let [north, south] = [self.step_toward(Face::NegZ, y), self.step_toward(Face::PosZ, y)];
        each(|word| west[word] | east[word] | down[word] | up[word] | north[word] | south[word])
    }
}
