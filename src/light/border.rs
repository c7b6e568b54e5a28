//! Finds where light can cross between two tiles that touch, a whole side at a time.
//!
//! A side has 256 *places*, laid out as the cells of a layer are. Two cells that touch have the same place.

use super::layer::{LayerSet, LevelPlanes, layers_in};
use crate::{
    coords::{ColumnPos, Face, LAST_IN_TILE, TILE_EDGE, cell_at},
    simd::each,
    storage::{CellMask, EMPTY_LAYER, LEVEL_BITS, LayerMask, LightTile, MAX_LIGHT, WEST_EDGE, nonzero_levels},
};

/// A side of a column. The other two sides are these of its neighbours.
#[derive(Clone, Copy)]
pub(super) enum Border {
    East,
    South,
}

/// The cells of a tile that lie along a border.
#[derive(Clone, Copy)]
pub(super) struct Side {
    border: Border,
    /// Their x or z.
    depth: usize,
}

/// The level at each place of a [`Side`], in rows of sixteen nibbles.
pub(super) struct SideLevels([u64; TILE_EDGE]);

impl Border {
    /// The way across it from the near side, then from the far side.
    #[inline(always)]
    pub fn faces(self) -> [Face; 2] {
        match self {
            Self::East => [Face::PosX, Face::NegX],
            Self::South => [Face::PosZ, Face::NegZ],
        }
    }

    /// The near side, then the far side.
    #[inline(always)]
    pub fn sides(self) -> [Side; 2] {
        [Side { border: self, depth: LAST_IN_TILE }, Side { border: self, depth: 0 }]
    }

    pub fn column_across(self, pos: ColumnPos) -> ColumnPos {
        match self {
            Self::East => pos.offset(1, 0),
            Self::South => pos.offset(0, 1),
        }
    }
}

impl Side {
    /// The rows of an eastern side are upright, so that each layer of the tile adds to them all at once.
    #[inline(always)]
    pub fn cell(self, place: usize) -> usize {
        let (row, along) = (place / TILE_EDGE, place % TILE_EDGE);
        match self.border {
            Border::East => cell_at(self.depth, along, row),
            Border::South => cell_at(along, row, self.depth),
        }
    }

    /// The places whose cell is among `cells`.
    #[inline(always)]
    pub fn places_among(self, cells: &CellMask) -> LayerMask {
        let mut places = EMPTY_LAYER;
        match self.border {
            Border::East => {
                for (y, layer) in cells.layers().iter().enumerate() {
                    places = each(|word| places[word] | (((layer[word] >> self.depth) & WEST_EDGE) << y));
                }
            }
            Border::South => {
                let rows: &mut [u16; TILE_EDGE] = bytemuck::cast_mut(&mut places);
                for (row, layer) in rows.iter_mut().zip(cells.rows().as_chunks::<TILE_EDGE>().0) {
                    *row = layer[self.depth];
                }
            }
        }
        places
    }

    /// Adds the cell of each of `places` to `cells`. Returns the layers that those lie in.
    #[inline(always)]
    pub fn add_cells(self, places: &LayerMask, cells: &mut CellMask) -> LayerSet {
        let rows: &[u16; TILE_EDGE] = bytemuck::cast_ref(places);
        match self.border {
            Border::East => {
                let layers = rows.iter().fold(0, |layers, upright| layers | upright);
                for y in layers_in(layers) {
                    let before = cells.layers()[y];
                    cells.layers_mut()[y] =
                        each(|word| before[word] | (((places[word] >> y) & WEST_EDGE) << self.depth));
                }
                layers
            }
            Border::South => {
                for (row, layer) in rows.iter().zip(cells.rows_mut().as_chunks_mut::<TILE_EDGE>().0) {
                    layer[self.depth % TILE_EDGE] |= row;
                }
                (0..TILE_EDGE).fold(0, |layers, y| layers | (LayerSet::from(rows[y] != 0) << y))
            }
        }
    }

    #[inline(always)]
    pub fn levels(self, light: &LightTile) -> SideLevels {
        let LightTile::Varied(layers) = light else { return SideLevels([light.row(0); TILE_EDGE]) };
        let mut side = [0_u64; TILE_EDGE];
        match self.border {
            Border::East => {
                for y in 0..TILE_EDGE {
                    for (upright, row) in side.iter_mut().zip(layers.rows_at(y)) {
                        let level = (row >> (self.depth * LEVEL_BITS)) & u64::from(MAX_LIGHT);
                        *upright |= level << (y * LEVEL_BITS);
                    }
                }
            }
            Border::South => side.iter_mut().enumerate().for_each(|(y, row)| *row = layers.rows_at(y)[self.depth]),
        }
        SideLevels(side)
    }
}

impl SideLevels {
    /// The remainder spares a bounds check.
    #[inline(always)]
    pub fn get(&self, place: usize) -> u8 {
        (self.0[place / TILE_EDGE % TILE_EDGE] >> (place % TILE_EDGE * LEVEL_BITS)) as u8 & MAX_LIGHT
    }

    #[inline(always)]
    pub fn planes(&self) -> LevelPlanes {
        LevelPlanes::of_rows(&self.0)
    }

    /// The places at which it is brighter by 2 or more. Every step costs at least 1, so light crosses nowhere else.
    #[inline(always)]
    pub fn outshines(&self, other: &Self) -> LayerMask {
        let mut places = [0_u16; TILE_EDGE];
        for (row, (&ours, &theirs)) in places.iter_mut().zip(self.0.iter().zip(&other.0)) {
            let even = low_nibbles_exceeding(ours, theirs);
            let odd = low_nibbles_exceeding(ours >> LEVEL_BITS, theirs >> LEVEL_BITS);
            *row = nonzero_levels((even >> LEVEL_BITS) | odd);
        }
        bytemuck::cast(places)
    }
}

/// The top bit of each byte whose low nibble is higher by 2 or more in `bright` than in `dark`.
#[inline(always)]
fn low_nibbles_exceeding(bright: u64, dark: u64) -> u64 {
    const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    const TWO_IN_EACH_BYTE: u64 = 0x0202_0202_0202_0202;
    const GUARD_BITS: u64 = 0x8080_8080_8080_8080;
    // A byte keeps its guard bit after the subtraction exactly when bright >= dark + 2.
    (((bright & LOW_NIBBLES) | GUARD_BITS) - (dark & LOW_NIBBLES) - TWO_IN_EACH_BYTE) & GUARD_BITS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        coords::{LAYER_CELLS, cell_index, cell_offset, cell_y},
        light::layer::places_in,
    };

    #[test]
    fn sides_equal_those_read_cell_by_cell() {
        let mut rng = fastrand::Rng::with_seed(3);
        let [a, b] = [(); 2].map(|()| LightTile::from_rows(&core::array::from_fn(|_| rng.u64(..))));
        let [dark, dim, bright] = [0, 1, MAX_LIGHT].map(LightTile::Uniform);
        let cells = CellMask(core::array::from_fn(|_| rng.u64(..)));
        for light in [[&a, &b], [&a, &dark], [&bright, &b], [&dark, &bright], [&dim, &dark]] {
            for (border, from, to) in [Border::East, Border::South].into_iter().flat_map(|b| [(b, 0, 1), (b, 1, 0)]) {
                let sides = border.sides();
                let level = |side: usize, place: usize| light[side].get(sides[side].cell(place));
                let levels = [0, 1].map(|side| sides[side].levels(light[side]));
                for place in 0..LAYER_CELLS {
                    let across = cell_offset(sides[from].cell(place)) + border.faces()[from].normal();
                    assert_eq!(cell_index(across), sides[to].cell(place));
                    assert_eq!(levels[from].get(place), level(from, place));
                }
                let crossings = (0..LAYER_CELLS).filter(|&place| level(from, place) >= level(to, place) + 2);
                assert!(places_in(levels[from].outshines(&levels[to])).eq(crossings));
                let among = (0..LAYER_CELLS).filter(|&place| cells.get(sides[from].cell(place)));
                assert!(places_in(sides[from].places_among(&cells)).eq(among));

                let place = rng.usize(..LAYER_CELLS);
                let (mut one, mut added) = (CellMask::EMPTY, CellMask::EMPTY);
                one.set(sides[from].cell(place), true);
                let layers = sides[from].add_cells(&sides[from].places_among(&one), &mut added);
                assert_eq!((added, layers), (one, 1 << cell_y(sides[from].cell(place))));
            }
        }
    }
}
