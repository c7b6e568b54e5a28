//! A *front* is the cells of a tile that got the latest level of a flood. The next level goes to their neighbours.

use super::layer::LayerSet;
use crate::{
    coords::{Face, LAST_IN_TILE, TILE_EDGE},
    simd::each,
    storage::{EAST_EDGE, EMPTY_LAYER, LayerMask, WEST_EDGE, WORD_CELLS},
};

/// Shifting a word by this moves its last row to the place of its first, or the reverse.
const LAST_ROW_SHIFT: usize = WORD_CELLS - TILE_EDGE;

pub(super) type Front = [FrontLayer; TILE_EDGE];

/// One layer of a front, between two empty ones.
///
/// A move along z is then a read at another address. With shifts from word to word, the compiler gives up vectors.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct FrontLayer([LayerMask; 3]);

impl Default for FrontLayer {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl FrontLayer {
    pub const EMPTY: Self = Self([EMPTY_LAYER; 3]);

    #[inline(always)]
    pub fn cells(&self) -> LayerMask {
        self.0[1]
    }

    #[inline(always)]
    pub fn set(&mut self, cells: LayerMask) {
        self.0[1] = cells;
    }

    /// Where its cells are after `steps` along z.
    #[inline(always)]
    fn moved_along_z(&self, steps: isize) -> LayerMask {
        let rows: &[u16; 3 * TILE_EDGE] = bytemuck::cast_ref(&self.0);
        let moved: &[u16; TILE_EDGE] =
            rows[TILE_EDGE.wrapping_add_signed(-steps)..].first_chunk().expect("it moves by less than a tile");
        bytemuck::cast(*moved)
    }

    /// The cells of its own layer and tile that are one step from any of its cells.
    #[inline(always)]
    pub fn neighbors(&self) -> LayerMask {
        let [here, north, south] = [self.cells(), self.moved_along_z(-1), self.moved_along_z(1)];
        // Without the masks, a cell at the end of a row would wrap into the next row.
        each(|word| ((here[word] & !EAST_EDGE) << 1) | ((here[word] & !WEST_EDGE) >> 1) | north[word] | south[word])
    }
}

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
    pub own: &'a Front,
    /// By face.
    pub across: [&'a Front; Face::ALL.len()],
}

impl Fronts<'_> {
    /// The cells of layer `y` that a step toward `face` enters.
    #[inline(always)]
    pub fn step_toward(&self, face: Face, y: usize) -> LayerMask {
        const ACROSS_TILE: isize = LAST_IN_TILE as isize;
        let behind = self.across[face.opposite() as usize];
        let [here, beside] = [self.own[y].cells(), behind[y].cells()];
        let along_z = |steps: isize| {
            let [within, entering] = [self.own[y].moved_along_z(steps), behind[y].moved_along_z(-steps * ACROSS_TILE)];
            each(|word| within[word] | entering[word])
        };
        match face {
            Face::NegX => each(|word| ((here[word] & !WEST_EDGE) >> 1) | ((beside[word] & WEST_EDGE) << LAST_IN_TILE)),
            Face::PosX => each(|word| ((here[word] & !EAST_EDGE) << 1) | ((beside[word] & EAST_EDGE) >> LAST_IN_TILE)),
            Face::NegY => (if y == LAST_IN_TILE { behind } else { self.own })[(y + 1) % TILE_EDGE].cells(),
            Face::PosY => (if y == 0 { behind } else { self.own })[(y + LAST_IN_TILE) % TILE_EDGE].cells(),
            Face::NegZ => along_z(-1),
            Face::PosZ => along_z(1),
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
