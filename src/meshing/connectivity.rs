//! Which faces of a tile can see each other through it, for cave culling.

use super::tile_bits::{LAST, ROW_CELLS};
use crate::{
    block::Tables,
    coords::{Face, TILE_ROWS},
    storage::BlockTile,
};
use std::borrow::Cow;

/// Any more are merged into the last, which only hides less.
const MAX_PASSAGES: usize = 8;

/// A connected space in a tile. For each face and each of its plane axes, it has a bit for each
/// coordinate at which it meets that face.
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
        let mut unvisited = blocks.select(is_open);
        let rows = unvisited.rows_mut();
        let mut stack = Vec::new();
        let mut connectivity = Self(Cow::default());
        for start in 0..TILE_ROWS {
            while rows[start] != 0 {
                stack.push(Seeds { row: start, cells: 1 << rows[start].trailing_zeros() });
                connectivity.add_passage(flood(rows, &mut stack));
            }
        }
        connectivity
    }

    fn add_passage(&mut self, passage: Passage) {
        let faces_met = passage.iter().filter(|opening| opening[0] != 0).count();
        if faces_met < 2 {
            return;
        }
        let passages = self.0.to_mut();
        if passages.len() < MAX_PASSAGES {
            passages.push(passage);
            return;
        }
        let last = passages[MAX_PASSAGES - 1].as_flattened_mut();
        for (bits, more) in last.iter_mut().zip(passage.as_flattened()) {
            *bits |= more;
        }
    }
}

/// Cells of one row that a flood has reached.
struct Seeds {
    row: usize,
    cells: u16,
}

/// Flood-fills from `stack` a row at a time, and takes what it reaches out of `unvisited`.
#[inline(always)]
fn flood(unvisited: &mut [u16; TILE_ROWS], stack: &mut Vec<Seeds>) -> Passage {
    let mut passage = Passage::default();
    while let Some(Seeds { row, cells: seeds }) = stack.pop() {
        let cells = widen(seeds & unvisited[row], unvisited[row]);
        if cells == 0 {
            continue;
        }
        unvisited[row] &= !cells;
        let y = row / ROW_CELLS;
        let z = row % ROW_CELLS;
        // Along x the next row is this one, whose cells are taken: `widen` has gone as far as it can.
        for (face, meets_face, next_row, [along_u, along_v]) in [
            (Face::NegX, cells & 1 != 0, row, [1 << z, 1 << y]),
            (Face::PosX, cells >> LAST != 0, row, [1 << z, 1 << y]),
            (Face::NegY, y == 0, row.wrapping_sub(ROW_CELLS), [cells, 1 << z]),
            (Face::PosY, y == LAST, row + ROW_CELLS, [cells, 1 << z]),
            (Face::NegZ, z == 0, row.wrapping_sub(1), [cells, 1 << y]),
            (Face::PosZ, z == LAST, row + 1, [cells, 1 << y]),
        ] {
            if meets_face {
                passage[face as usize][0] |= along_u;
                passage[face as usize][1] |= along_v;
            } else if unvisited[next_row] & cells != 0 {
                stack.push(Seeds { row: next_row, cells });
            }
        }
    }
    passage
}

/// Grows `seeds` both ways as far as `open` has no gap. Doubling the reach covers a row in four steps.
fn widen(seeds: u16, open: u16) -> u16 {
    let mut eastward = seeds;
    let mut westward = seeds;
    // The cells that can be reached from `reach` cells to the west, and to the east.
    let mut open_from_west = open;
    let mut open_from_east = open;
    for reach in [1, 2, 4, 8] {
        eastward |= open_from_west & eastward << reach;
        westward |= open_from_east & westward >> reach;
        open_from_west &= open_from_west << reach;
        open_from_east &= open_from_east >> reach;
    }
    eastward | westward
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
