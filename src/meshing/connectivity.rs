//! Which faces of a tile can see each other through it, for cave culling.

use crate::{block::Tables, coords::Face, storage::BlockTile};

/// For each face, a bit for every face that open cells connect it to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Links(pub [u8; 6]);

impl Links {
    pub const OPEN: Self = Self([0b11_1111; 6]);

    pub fn of(blocks: &BlockTile, tables: &Tables) -> Self {
        let is_open = |block| !tables.traits(block).opaque_cube;
        if blocks.blocks().all(is_open) {
            return Self::OPEN;
        }
        let (mut open, mut links, mut stack) = (blocks.select(is_open), [0; 6], Vec::new());
        let rows = open.rows_mut();
        for start in 0..256 {
            while rows[start] != 0 {
                stack.push((start, 1_u16 << rows[start].trailing_zeros()));
                let mut touched = 0;
                while let Some((row, seeds)) = stack.pop() {
                    let cells = widen(seeds & rows[row], rows[row]);
                    if cells == 0 {
                        continue;
                    }
                    rows[row] &= !cells;
                    touched |= u8::from(cells & 1 != 0) << Face::NegX as u8 | ((cells >> 15) as u8) << Face::PosX as u8;
                    let (y, z) = (row / 16, row % 16);
                    for (face, at_edge, next) in [
                        (Face::NegY, y == 0, row.wrapping_sub(16)),
                        (Face::PosY, y == 15, row + 16),
                        (Face::NegZ, z == 0, row.wrapping_sub(1)),
                        (Face::PosZ, z == 15, row + 1),
                    ] {
                        if at_edge {
                            touched |= 1 << face as u8;
                        } else if rows[next] & cells != 0 {
                            stack.push((next, cells));
                        }
                    }
                }
                (0..6).filter(|face| touched >> face & 1 == 1).for_each(|face| links[face] |= touched);
            }
        }
        Self(links)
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
            let expected = Face::ALL.map(|from| {
                let (mut seen, mut stack) = (CellMask::EMPTY, CellMask::side(from).cells().collect::<Vec<_>>());
                while let Some(cell) = stack.pop() {
                    if !seen.get(cell) && blocks.get(cell) == Block::AIR {
                        seen.set(cell, true);
                        let steps = Face::ALL.into_iter().map(|face| cell_offset(cell) + face.normal());
                        stack.extend(steps.filter(|at| *at >> 4 == bevy::math::IVec3::ZERO).map(cell_index));
                    }
                }
                Face::ALL
                    .iter()
                    .fold(0, |links, &to| links | u8::from(!(seen & CellMask::side(to)).is_empty()) << to as u8)
            });
            assert_eq!(Links::of(&blocks, &registry.tables()).0, expected);
        }
    }
}
