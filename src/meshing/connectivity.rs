//! Which faces of a tile can see each other through it, for cave culling.

use super::{
    shifts::{next_in_y_layer, previous_in_y_layer},
    tile_bits::{LAST, LAST_ROW_SHIFT, ROW_CELLS, TILE_WORDS, WORD_ROWS, Y_LAYER_WORDS, YLayer, Z},
};
use crate::{
    block::Tables,
    simd::{each, vectorized},
    storage::{BlockTile, CellMask, EAST_EDGE, EMPTY_LAYER, FULL_LAYER, WEST_EDGE},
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
        let mut connectivity = Self(Cow::default());
        vectorized(
            #[inline(always)]
            |_| {
                let mut unvisited = blocks.select(is_open);
                for word in 0..TILE_WORDS {
                    while unvisited.0[word] != 0 {
                        let mut first = EMPTY_LAYER;
                        first[word % Y_LAYER_WORDS] = 1 << unvisited.0[word].trailing_zeros();
                        connectivity.add_passage(flood(&mut unvisited, word / Y_LAYER_WORDS, first));
                    }
                }
            },
        );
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

/// Flood-fills from the `first` cells at `y`, a y-layer at a time, and takes what it reaches out of `unvisited`.
#[inline(always)]
fn flood(unvisited: &mut CellMask, y: usize, first: YLayer) -> Passage {
    let mut outline = Outline::default();
    // By y, the unvisited cells that lie above or below a visited one.
    let mut seeds = [EMPTY_LAYER; ROW_CELLS];
    seeds[y] = first;
    let mut seeded_layers: u16 = 1 << y;
    while seeded_layers != 0 {
        let y = seeded_layers.trailing_zeros() as usize;
        seeded_layers &= !(1 << y);
        let open = unvisited.layers()[y];
        let cells = spread(core::mem::take(&mut seeds[y]), open);
        unvisited.layers_mut()[y] = each(|word| open[word] & !cells[word]);
        outline.add(y, cells);
        for next in [y.wrapping_sub(1), y + 1] {
            if let Some(open) = unvisited.layers().get(next) {
                seeds[next] = each(|word| seeds[next][word] | (cells[word] & open[word]));
                seeded_layers |= u16::from(seeds[next] != EMPTY_LAYER) << next;
            }
        }
    }
    outline.passage()
}

/// Grows `cells` within their y-layer, as far as it is `open`.
#[inline(always)]
fn spread(mut cells: YLayer, open: YLayer) -> YLayer {
    if open == FULL_LAYER {
        return open;
    }
    loop {
        let [north, south] = [next_in_y_layer(cells, Z), previous_in_y_layer(cells, Z)];
        let grown = each(|word| {
            let along_x = (cells[word] & !EAST_EDGE) << 1 | (cells[word] & !WEST_EDGE) >> 1;
            (cells[word] | along_x | north[word] | south[word]) & open[word]
        });
        if grown == cells {
            return cells;
        }
        cells = grown;
    }
}

/// A connected space as it is seen from outside its tile.
#[derive(Default)]
struct Outline {
    /// From above, through the tile.
    shafts: YLayer,
    floor: YLayer,
    ceiling: YLayer,
    /// For the west, east, north and south, a bit for each y at which it meets that face.
    heights: [u16; 4],
}

impl Outline {
    #[inline(always)]
    fn add(&mut self, y: usize, cells @ [a, b, c, d]: YLayer) {
        let with_cells = |layer: YLayer| each(|word| layer[word] | cells[word]);
        self.shafts = with_cells(self.shafts);
        match y {
            0 => self.floor = with_cells(self.floor),
            LAST => self.ceiling = with_cells(self.ceiling),
            _ => {}
        }
        let any = a | b | c | d;
        let at_sides = [any & WEST_EDGE, any & EAST_EDGE, a << LAST_ROW_SHIFT, d >> LAST_ROW_SHIFT];
        for (heights, cells) in self.heights.iter_mut().zip(at_sides) {
            *heights |= u16::from(cells != 0) << y;
        }
    }

    #[inline(always)]
    fn passage(&self) -> Passage {
        let [west, east, north, south] = self.heights;
        let rows: [u16; ROW_CELLS] = bytemuck::cast(self.shafts);
        [
            [rows_with(WEST_EDGE, self.shafts), west],
            [rows_with(EAST_EDGE, self.shafts), east],
            [along_x(self.floor), rows_with(u64::MAX, self.floor)],
            [along_x(self.ceiling), rows_with(u64::MAX, self.ceiling)],
            [rows[0], north],
            [rows[LAST], south],
        ]
    }
}

/// A bit for each x at which `layer` has a cell.
#[inline(always)]
fn along_x([a, b, c, d]: YLayer) -> u16 {
    let rows: [u16; WORD_ROWS] = bytemuck::cast(a | b | c | d);
    rows.into_iter().fold(0, |any, row| any | row)
}

/// A bit for each z at which `layer` has any of the `cells` of a word.
#[inline(always)]
fn rows_with(cells: u64, layer: YLayer) -> u16 {
    let rows: [u16; ROW_CELLS] = bytemuck::cast(each(|word| layer[word] & cells));
    (0..ROW_CELLS).fold(0, |bits, z| bits | u16::from(rows[z] != 0) << z)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        block::{Block, BlockRegistry},
        coords::{Face, cell_index, cell_offset},
    };

    #[test]
    fn passages_equal_a_search_from_each_cell() {
        let (registry, mut rng) = (BlockRegistry::default(), fastrand::Rng::with_seed(4));
        let stone = registry.get("stone").unwrap();
        for round in 0..84 {
            // The last rounds have whole layers of air.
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
