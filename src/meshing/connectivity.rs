//! Which faces of a tile can see each other through it, for cave culling.

use crate::{block::Tables, coords::Face, storage::BlockTile};
use std::borrow::Cow;

/// Any more are merged into the last, which only hides less.
const MAX_PASSAGES: usize = 8;

/// A connected space in a tile. For each face and each of its plane axes, it has the rows in which it meets it.
pub(crate) type Passage = [[u16; 2]; 6];

/// The passages of a tile that meet more than one face.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct FaceConnectivity(pub Cow<'static, [Passage]>);

impl FaceConnectivity {
    pub const THROUGH_AIR: &[Passage] = &[[[u16::MAX; 2]; 6]];
    pub const OPEN: Self = Self(Cow::Borrowed(Self::THROUGH_AIR));

    pub fn of(blocks: &BlockTile, tables: &Tables) -> Self {
        let is_open = |block| !tables.traits(block).opaque_cube;
        if blocks.blocks().all(is_open) {
            return Self::OPEN;
        }
        let (mut open, mut stack) = (blocks.select(is_open), Vec::new());
        let (rows, mut links) = (open.rows_mut(), Self(Cow::default()));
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

    fn add_passage(&mut self, passage: Passage) {
        if passage.iter().filter(|opening| opening[0] != 0).count() < 2 {
            return;
        }
        match self.0.to_mut().get_mut(MAX_PASSAGES - 1) {
            Some(last) => {
                last.as_flattened_mut().iter_mut().zip(passage.as_flattened()).for_each(|(rows, more)| *rows |= more);
            }
            None => self.0.to_mut().push(passage),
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
    fn passages_equal_a_search_from_each_cell() {
        let (registry, mut rng) = (BlockRegistry::default(), fastrand::Rng::with_seed(4));
        let stone = registry.get("stone").unwrap();
        for round in 0..40 {
            let blocks = BlockTile::from_fn(|_| if rng.f32() < round as f32 * 0.012 { Block::AIR } else { stone });
            let (mut seen, mut expected) = (CellMask::EMPTY, FaceConnectivity(Cow::default()));
            for start in 0..4096 {
                let (mut stack, mut passage) = (vec![start], Passage::default());
                while let Some(cell) = stack.pop() {
                    if seen.get(cell) || blocks.get(cell) != Block::AIR {
                        continue;
                    }
                    seen.set(cell, true);
                    for face in Face::ALL {
                        let (next, [u, v]) = (cell_offset(cell) + face.normal(), face.plane_axes());
                        if next >> 4 == bevy::math::IVec3::ZERO {
                            stack.push(cell_index(next));
                        } else {
                            passage[face as usize][0] |= 1 << next[u];
                            passage[face as usize][1] |= 1 << next[v];
                        }
                    }
                }
                expected.add_passage(passage);
            }
            assert_eq!(FaceConnectivity::of(&blocks, &registry.tables()), expected);
            assert!(round < 20 || !expected.0.is_empty());
        }
    }
}
