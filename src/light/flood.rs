//! Floods light through plain cells, a 16×16 layer at a time.
//!
//! Where every step costs 1, the cells at level `n - 1` are the unlit neighbours of those at
//! level `n`, and shifts find those 64 cells at once.

use crate::{
    block::{Tables, Traits},
    coords::{ColumnPos, Face},
    storage::{CellMask, Column, LightRows, LightTile},
};

/// One horizontal layer of a tile: four words of four rows each.
pub(super) type Layer = [u64; 4];

const WEST_EDGE: u64 = 0x0001_0001_0001_0001;
const EAST_EDGE: u64 = WEST_EDGE << 15;
const UNOPENED: u32 = u32::MAX;
const SEALED: u32 = u32::MAX - 1;

/// Whether light needs more than "costs 1" or "blocked" to describe a cell.
pub(super) fn is_irregular(traits: &Traits) -> bool {
    traits.shaped || (2..15).contains(&traits.opacity)
}

pub(super) struct Flood<'a> {
    columns: &'a [(ColumnPos, Column)],
    tables: &'a Tables,
    span: usize,
    height: usize,
    /// Per column and tile, its index in `tiles` once light has reached it.
    opened: Vec<u32>,
    tiles: Vec<FloodTile>,
    /// By level, the cells that hold it from the start, as (tile, y, cells).
    sources: [Vec<(u32, u8, Layer)>; 16],
    /// The layers with something in `offered`.
    pending: Vec<(u32, u8)>,
}

struct FloodTile {
    slot: usize,
    /// Plain cells that light has not reached.
    open: CellMask,
    lit: CellMask,
    offered: CellMask,
    pending_layers: u16,
    lit_layers: u16,
    /// Bit `k` of each cell's level.
    planes: [CellMask; 4],
}

impl<'a> Flood<'a> {
    /// `columns` form a square, x running fastest.
    pub fn new(columns: &'a [(ColumnPos, Column)], tables: &'a Tables) -> Self {
        let height = columns[0].1.tiles.len();
        let state = |(_, column): &(_, Column)| {
            core::iter::repeat_n(if column.keeps_light { SEALED } else { UNOPENED }, height)
        };
        let opened = columns.iter().flat_map(state).collect();
        let tiles = Vec::with_capacity(4 * columns.len());
        Self {
            columns,
            tables,
            span: columns.len().isqrt(),
            height,
            opened,
            tiles,
            sources: Default::default(),
            pending: Vec::new(),
        }
    }

    /// Keeps the flood out of a tile whose light is already known.
    pub fn seal(&mut self, column: usize, level: usize) {
        self.opened[column * self.height + level] = SEALED;
    }

    pub fn add_sources(&mut self, column: usize, level: usize, cells: &CellMask, light: u8) {
        if let Some(tile) = self.open(column * self.height + level) {
            let layers = cells.layers().iter().enumerate().filter(|(_, layer)| **layer != [0; 4]);
            self.sources[usize::from(light)].extend(layers.map(|(y, &layer)| (tile as u32, y as u8, layer)));
        }
    }

    /// Lets a sealed tile that is all at level 15 light the tiles beside and below it.
    pub fn shine_from(&mut self, column: usize, level: usize) {
        for face in Face::ALL {
            let Some(tile) = self.neighbor(column * self.height + level, face) else { continue };
            for (y, &layer) in CellMask::side(face.opposite()).layers().iter().enumerate() {
                self.offer(tile, y, layer);
            }
        }
    }

    fn open(&mut self, slot: usize) -> Option<usize> {
        if self.opened[slot] == UNOPENED {
            let blocks = &self.columns[slot / self.height].1.tiles[slot % self.height].blocks;
            let is_plain = |block| self.tables.traits(block).opacity <= 1 && !self.tables.traits(block).shaped;
            self.opened[slot] = self.tiles.len() as u32;
            self.tiles.push(FloodTile {
                slot,
                open: blocks.select(is_plain),
                lit: CellMask::EMPTY,
                offered: CellMask::EMPTY,
                pending_layers: 0,
                lit_layers: 0,
                planes: [CellMask::EMPTY; 4],
            });
        }
        Some(self.opened[slot]).filter(|&tile| tile != SEALED).map(|tile| tile as usize)
    }

    fn neighbor(&mut self, slot: usize, face: Face) -> Option<usize> {
        let (stride, count) = match face.axis() {
            0 => (self.height, self.span),
            1 => (1, self.height),
            _ => (self.height * self.span, self.span),
        };
        match (count > 1).then(|| slot / stride % count)? {
            at if face.is_positive() && at + 1 < count => self.open(slot + stride),
            at if !face.is_positive() && at > 0 => self.open(slot - stride),
            _ => None,
        }
    }

    #[inline(always)]
    fn offer(&mut self, index: usize, y: usize, cells: Layer) {
        let (tile, y) = (&mut self.tiles[index], y & 15);
        let open = tile.open.layers()[y];
        let cells: Layer = core::array::from_fn(|word| cells[word] & open[word]);
        if cells[0] | cells[1] | cells[2] | cells[3] != 0 {
            tile.offered.layers_mut()[y].iter_mut().zip(cells).for_each(|(offered, word)| *offered |= word);
            if tile.pending_layers >> y & 1 == 0 {
                tile.pending_layers |= 1 << y;
                self.pending.push((index as u32, y as u8));
            }
        }
    }

    #[inline(always)]
    fn offer_across(&mut self, slot: usize, face: Face, y: usize, cells: Layer) {
        if cells[0] | cells[1] | cells[2] | cells[3] != 0
            && let Some(tile) = self.neighbor(slot, face)
        {
            self.offer(tile, y, cells);
        }
    }

    fn offer_around(&mut self, tile: usize, y: usize, cells: Layer) {
        let ([a, b, c, d], slot) = (cells, self.tiles[tile].slot);
        let along = |word: u64| (word & !EAST_EDGE) << 1 | (word & !WEST_EDGE) >> 1 | word << 16 | word >> 16;
        self.offer(
            tile,
            y,
            [along(a) | b << 48, along(b) | a >> 48 | c << 48, along(c) | b >> 48 | d << 48, along(d) | c >> 48],
        );
        if y < 15 {
            self.offer(tile, y + 1, cells)
        } else {
            self.offer_across(slot, Face::PosY, 0, cells)
        }
        if y > 0 {
            self.offer(tile, y - 1, cells)
        } else {
            self.offer_across(slot, Face::NegY, 15, cells)
        }
        if self.span > 1 {
            self.offer_across(slot, Face::NegX, y, cells.map(|word| (word & WEST_EDGE) << 15));
            self.offer_across(slot, Face::PosX, y, cells.map(|word| (word & EAST_EDGE) >> 15));
            self.offer_across(slot, Face::NegZ, y, [0, 0, 0, a << 48]);
            self.offer_across(slot, Face::PosZ, y, [d >> 48, 0, 0, 0]);
        }
    }

    /// Runs the flood, and returns the light of each tile it reached as (column, level, light).
    pub fn run(mut self) -> impl Iterator<Item = (usize, usize, LightTile)> {
        for level in (1..16_usize).rev() {
            let mut front = core::mem::take(&mut self.sources[level]);
            // What `shine_from` offered is a step away from level 15, so it waits for level 14.
            if level < 15 {
                front.extend(self.pending.drain(..).map(|(index, y)| {
                    let tile = &mut self.tiles[index as usize];
                    tile.pending_layers = 0;
                    (index, y, core::mem::take(&mut tile.offered.layers_mut()[usize::from(y) & 15]))
                }));
            }
            for (tile, y, cells) in &mut front {
                *cells = self.tiles[*tile as usize].light(usize::from(*y) & 15, *cells, level);
            }
            for (tile, y, cells) in front.into_iter().filter(|_| level > 1) {
                self.offer_around(tile as usize, y.into(), cells);
            }
        }
        let (height, tiles) = (self.height, self.tiles);
        (0..tiles.len()).filter_map(move |index| {
            let tile = &tiles[index];
            (tile.lit_layers != 0).then(|| (tile.slot / height, tile.slot % height, tile.pack()))
        })
    }
}

/// For each byte, its bits moved to the lowest bit of eight nibbles.
const NIBBLES: [u32; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 * 8 {
        table[index / 8] |= (((index / 8) >> (index % 8) & 1) as u32) << (index % 8 * 4);
        index += 1;
    }
    table
};

impl FloodTile {
    /// Gives `level` to those of `cells` that have none yet, and returns them.
    #[inline(always)]
    fn light(&mut self, y: usize, cells: Layer, level: usize) -> Layer {
        let new: Layer = core::array::from_fn(|word| cells[word] & !self.lit.layers()[y][word]);
        self.lit_layers |= 1 << y;
        for (word, &new) in new.iter().enumerate() {
            self.lit.layers_mut()[y][word] |= new;
            self.open.layers_mut()[y][word] &= !new;
        }
        for (bit, plane) in self.planes.iter_mut().enumerate() {
            let on = 0_u64.wrapping_sub((level >> bit & 1) as u64);
            plane.layers_mut()[y].iter_mut().zip(new).for_each(|(word, new)| *word |= new & on);
        }
        new
    }

    fn pack(&self) -> LightTile {
        let mut rows: LightRows = [0; 256];
        for (index, out) in
            rows.as_chunks_mut::<4>().0.iter_mut().enumerate().filter(|(index, _)| self.lit.0[*index] != 0)
        {
            let words = [0, 1, 2, 3].map(|bit| self.planes[bit].0[index]);
            if words == [u64::MAX; 4] {
                *out = words;
                continue;
            }
            let bytes = words.map(u64::to_le_bytes);
            let half = |byte: usize| (0..4).fold(0, |half, bit| half | NIBBLES[usize::from(bytes[bit][byte])] << bit);
            *out = core::array::from_fn(|row| u64::from(half(row * 2)) | u64::from(half(row * 2 + 1)) << 32);
        }
        LightTile::from_rows(&rows)
    }
}
