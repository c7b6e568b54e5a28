//! Which faces of a tile can see each other through it, for cave culling.

use crate::{block::Tables, coords::Face, storage::BlockTile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Links {
    /// For each face, a bit for every other face that open cells connect it to.
    pub faces: [u8; 6],
    /// For each face and each of its plane axes, the rows in which such a passage meets it.
    pub openings: [[u16; 2]; 6],
}

impl Links {
    pub const OPEN: Self = Self {
        faces: [0b11_1110, 0b11_1101, 0b11_1011, 0b11_0111, 0b10_1111, 0b01_1111],
        openings: [[u16::MAX; 2]; 6],
    };

    pub fn of(blocks: &BlockTile, tables: &Tables) -> Self {
        let is_open = |block| !tables.traits(block).opaque_cube;
        if blocks.blocks().all(is_open) {
            return Self::OPEN;
        }
        let (mut open, mut stack) = (blocks.select(is_open), Vec::new());
        let (rows, mut links) = (open.rows_mut(), Self { faces: [0; 6], openings: [[0; 2]; 6] });
        for start in 0..256 {
            while rows[start] != 0 {
                stack.push((start, 1_u16 << rows[start].trailing_zeros()));
                let mut openings = [[0; 2]; 6];
                while let Some((row, seeds)) = stack.pop() {
                    let cells = widen(seeds & rows[row], rows[row]);
                    if cells == 0 {
                        continue;
                    }
                    rows[row] &= !cells;
                    let (y, z) = (row / 16, row % 16);
                    for (face, at_edge, next, [u, v]) in [
                        (Face::NegX, cells & 1 != 0, row, [1 << z, 1 << y]),
                        (Face::PosX, cells >> 15 != 0, row, [1 << z, 1 << y]),
                        (Face::NegY, y == 0, row.wrapping_sub(16), [cells, 1 << z]),
                        (Face::PosY, y == 15, row + 16, [cells, 1 << z]),
                        (Face::NegZ, z == 0, row.wrapping_sub(1), [cells, 1 << y]),
                        (Face::PosZ, z == 15, row + 1, [cells, 1 << y]),
                    ] {
                        if at_edge {
                            openings[face as usize] = [openings[face as usize][0] | u, openings[face as usize][1] | v];
                        } else if rows[next] & cells != 0 {
                            stack.push((next, cells));
                        }
                    }
                }
                links.add_passage(openings);
            }
        }
        links
    }

    fn add_passage(&mut self, openings: [[u16; 2]; 6]) {
        let touched = openings.iter().rev().fold(0, |touched, opening| touched << 1 | u8::from(opening[0] != 0));
        // A pocket that meets only one face leads nowhere.
        for face in (0..6).filter(|face| touched >> face & 1 == 1 && touched.count_ones() > 1) {
            self.faces[face] |= touched ^ 1 << face;
            self.openings[face] = [0, 1].map(|axis| self.openings[face][axis] | openings[face][axis]);
        }
    }
}

/// Grows `seeds` both ways along the runs of `open` that they lie in.
fn widen(seeds: u16, open: u16) -> u16 {
    let (mut up, mut down, mut open_up, mut open_down) = (seeds, seeds, open, open);
    for shift in [1, 2, 4, 8] {
        (up, down) = (up | open_up & up << shift, down | open_down & down >> shift);
        (open_up, open_down) = (open_up & open_up << shift, open_down & open_down >> shift);
    }
    up | down
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        block::{Block, BlockRegistry},
        coords::{cell_index, cell_offset},
        storage::CellMask,
    };

    #[test]
    fn links_equal_a_search_from_each_face() {
        let (registry, mut rng) = (BlockRegistry::default(), fastrand::Rng::with_seed(4));
        let stone = registry.get("stone").unwrap();
        for round in 0..40 {
            let blocks =
                BlockTile::from_fn(|_| if rng.f32() < 0.15 + round as f32 * 0.005 { Block::AIR } else { stone });
            let reached = Face::ALL.map(|from| {
                let (mut seen, mut stack) = (CellMask::EMPTY, CellMask::side(from).cells().collect::<Vec<_>>());
                while let Some(cell) = stack.pop() {
                    if !seen.get(cell) && blocks.get(cell) == Block::AIR {
                        seen.set(cell, true);
                        let steps = Face::ALL.into_iter().map(|face| cell_offset(cell) + face.normal());
                        stack.extend(steps.filter(|at| *at >> 4 == bevy::math::IVec3::ZERO).map(cell_index));
                    }
                }
                seen
            });
            let mut expected = Links { faces: [0; 6], openings: [[0; 2]; 6] };
            for (from, to) in
                Face::ALL.into_iter().flat_map(|from| Face::ALL.map(|to| (from, to))).filter(|(from, to)| from != to)
            {
                for at in (reached[from as usize] & CellMask::side(to)).cells().map(cell_offset) {
                    let ([u, v], opening) = (to.plane_axes(), &mut expected.openings[to as usize]);
                    *opening = [opening[0] | 1 << at[u], opening[1] | 1 << at[v]];
                    expected.faces[from as usize] |= 1 << to as u8;
                }
            }
            assert_eq!(Links::of(&blocks, &registry.tables()), expected);
        }
    }
}
