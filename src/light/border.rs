//! Finds where light can cross between two tiles that touch, sixteen pairs of cells at a time.

use crate::{
    coords::{ColumnPos, Face, LAST_IN_TILE, TILE_EDGE, cell_at},
    storage::{LEVEL_BITS, LightTile, MAX_LIGHT, set_bits},
};

/// The levels on one side of a tile: a word of sixteen nibbles for each y.
type SideLevels = [u64; TILE_EDGE];

/// A side of a column. The other two sides are these of its neighbours.
#[derive(Clone, Copy)]
pub(super) enum Border {
    East,
    South,
}

/// Two cells that touch across a border, of which one is brighter by 2 or more.
///
/// Every pair here holds the near side, then the far side.
pub(super) struct Crossing {
    pub cells: [usize; 2],
    pub levels: [u8; 2],
}

impl Border {
    /// The way across it from the near side, then from the far side.
    #[inline(always)]
    pub fn faces(self) -> [Face; 2] {
        match self {
            Self::East => [Face::PosX, Face::NegX],
            Self::South => [Face::PosZ, Face::NegZ],
        }
    }

    pub fn column_across(self, pos: ColumnPos) -> ColumnPos {
        match self {
            Self::East => pos.offset(1, 0),
            Self::South => pos.offset(0, 1),
        }
    }

    /// Every step costs at least 1, so light crosses nowhere else.
    #[inline(always)]
    pub fn for_each_crossing(self, light: [&LightTile; 2], mut visit: impl FnMut(Crossing)) {
        if matches!(light, [LightTile::Uniform(near), LightTile::Uniform(far)] if near == far) {
            return;
        }
        let near = self.levels_at(light[0], LAST_IN_TILE);
        let far = self.levels_at(light[1], 0);
        for y in 0..TILE_EDGE {
            for shift in set_bits(two_or_more_apart(near[y], far[y])) {
                let level = |levels: u64| (levels >> shift) as u8 & MAX_LIGHT;
                let cells = self.cells(y, shift / LEVEL_BITS);
                visit(Crossing { cells, levels: [level(near[y]), level(far[y])] });
            }
        }
    }

    #[inline(always)]
    fn cells(self, y: usize, along: usize) -> [usize; 2] {
        match self {
            Self::East => [cell_at(LAST_IN_TILE, y, along), cell_at(0, y, along)],
            Self::South => [cell_at(along, y, LAST_IN_TILE), cell_at(along, y, 0)],
        }
    }

    /// The levels in the plane that is parallel to the border, and has the coordinate `depth`.
    #[inline(always)]
    fn levels_at(self, light: &LightTile, depth: usize) -> SideLevels {
        let LightTile::Varied(layers) = light else { return [light.row(0); TILE_EDGE] };
        let mut side = [0_u64; TILE_EDGE];
        for y in 0..TILE_EDGE {
            let rows = layers.rows_at(y);
            side[y] = match self {
                Self::South => rows[depth],
                Self::East if y > 0 && core::ptr::eq(rows, layers.rows_at(y - 1)) => side[y - 1],
                Self::East => rows.iter().enumerate().fold(0, |levels, (z, row)| {
                    let level = (row >> (depth * LEVEL_BITS)) & u64::from(MAX_LIGHT);
                    levels | level << (z * LEVEL_BITS)
                }),
            };
        }
        side
    }
}

/// The lowest bit of each nibble in which `a` and `b` differ by 2 or more.
#[inline(always)]
fn two_or_more_apart(a: u64, b: u64) -> u64 {
    let even = low_nibbles_apart(a, b);
    let odd = low_nibbles_apart(a >> LEVEL_BITS, b >> LEVEL_BITS);
    even | (odd << LEVEL_BITS)
}

/// [`two_or_more_apart`] for the low nibble of each byte.
#[inline(always)]
fn low_nibbles_apart(a: u64, b: u64) -> u64 {
    const LOW_NIBBLES: u64 = 0x0f0f_0f0f_0f0f_0f0f;
    const TWO_IN_EACH_BYTE: u64 = 0x0202_0202_0202_0202;
    const GUARD_BITS: u64 = 0x8080_8080_8080_8080;
    let a = a & LOW_NIBBLES;
    let b = b & LOW_NIBBLES;
    // A byte keeps its guard bit after the subtraction exactly when bright >= dark + 2.
    let exceeds = |bright: u64, dark: u64| ((bright | GUARD_BITS) - dark - TWO_IN_EACH_BYTE) & GUARD_BITS;
    (exceeds(a, b) | exceeds(b, a)) >> GUARD_BITS.trailing_zeros()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn crossings_equal_those_found_pair_by_pair() {
        let mut rng = fastrand::Rng::with_seed(3);
        let [a, b] = [(); 2].map(|()| LightTile::from_rows(&core::array::from_fn(|_| rng.u64(..))));
        let [dark, dim, bright] = [0, 1, MAX_LIGHT].map(LightTile::Uniform);
        for light in [[&a, &b], [&a, &dark], [&bright, &b], [&dark, &bright], [&dim, &dark]] {
            for border in [Border::East, Border::South] {
                let mut found = Vec::new();
                border.for_each_crossing(light, |crossing| found.push((crossing.cells, crossing.levels)));
                let expected: Vec<_> = (0..TILE_EDGE * TILE_EDGE)
                    .map(|pair| border.cells(pair / TILE_EDGE, pair % TILE_EDGE))
                    .map(|cells| (cells, [light[0].get(cells[0]), light[1].get(cells[1])]))
                    .filter(|(_, levels)| levels[0].abs_diff(levels[1]) >= 2)
                    .collect();
                assert_eq!(found, expected);
            }
        }
    }
}
