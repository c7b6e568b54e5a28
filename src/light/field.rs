//! One channel of light over some columns, unpacked as far as it is touched, and the
//! breadth-first spreading and removal that work on it.

use crate::{
    block::{Block, Tables},
    coords::{CELL_SHIFTS, ColumnPos, Face, TILE_CELLS},
    storage::{Channel, Column, LightRows, LightTile, Tile},
};
use bevy::platform::collections::HashMap;

/// A tile's place among the columns: the column's index, and how many tiles lie below it.
pub(super) type Slot = (usize, usize);
/// A cell's index in [`Field::cells`].
pub(super) type Address = usize;

const UNKNOWN: u32 = u32::MAX;
const NOTHING: u32 = u32::MAX - 1;
/// In place of a cost: the cell's shape must be looked up.
const SHAPED: u8 = 0;

pub(super) struct Field<'a> {
    pub columns: &'a [(ColumnPos, Column)],
    pub tables: &'a Tables,
    pub channel: Channel,
    /// Whether columns that keep their light may only give it.
    protects_kept: bool,
    index_of: HashMap<ColumnPos, usize>,
    /// Per column and tile, its page once it is unpacked.
    page_of: Vec<u32>,
    pages: Vec<Page>,
    /// Per cell of each page: the level in the low nibble, and the cost of entering in the high.
    cells: Vec<u8>,
    /// Cells to spread from, by level. Taking the brightest first writes each cell once.
    to_spread: [Vec<u32>; 16],
    /// Cells just darkened, with the level they had.
    to_darken: Vec<(u32, u8)>,
    pub writes: usize,
}

struct Page {
    slot: Slot,
    links: [u32; 6],
    has_own_light: bool,
}

/// A tile's new light.
pub(crate) struct Relit {
    pub column: usize,
    pub level: usize,
    pub channel: Channel,
    pub light: LightTile,
}

impl<'a> Field<'a> {
    pub fn new(columns: &'a [(ColumnPos, Column)], tables: &'a Tables, channel: Channel, protects_kept: bool) -> Self {
        Self {
            columns,
            tables,
            channel,
            protects_kept,
            index_of: columns.iter().enumerate().map(|(index, (pos, _))| (*pos, index)).collect(),
            page_of: vec![UNKNOWN; columns.iter().map(|(_, column)| column.tiles.len()).sum()],
            pages: Vec::new(),
            cells: Vec::new(),
            to_spread: Default::default(),
            to_darken: Vec::new(),
            writes: 0,
        }
    }

    pub fn height(&self) -> usize {
        self.columns[0].1.tiles.len()
    }

    pub fn column_index(&self, pos: ColumnPos) -> Option<usize> {
        self.index_of.get(&pos).copied()
    }

    pub fn tile(&self, (column, level): Slot) -> &'a Tile {
        &self.columns[column].1.tiles[level]
    }

    pub fn is_unpacked(&self, slot: Slot) -> bool {
        self.page_of[slot.0 * self.height() + slot.1] != UNKNOWN
    }

    pub fn address(&mut self, slot: Slot, cell: usize) -> Address {
        let index = slot.0 * self.height() + slot.1;
        if self.page_of[index] == UNKNOWN {
            self.page_of[index] = self.pages.len() as u32;
            self.unpack(slot);
        }
        self.page_of[index] as usize * TILE_CELLS + cell
    }

    fn unpack(&mut self, slot: Slot) {
        let (tile, start) = (self.tile(slot), self.cells.len());
        let sealed = self.protects_kept && self.columns[slot.0].1.keeps_light;
        let cost = |(block, _)| match self.tables.traits(block) {
            _ if sealed => 15 << 4,
            traits if traits.shaped => SHAPED,
            traits => traits.opacity.max(1) << 4,
        };
        let costs: Vec<u8> = tile.blocks.palette().map(cost).collect();
        if costs.iter().all(|&cost| cost == costs[0]) {
            self.cells.resize(start + TILE_CELLS, costs[0]);
        } else {
            self.cells.extend(tile.blocks.indices().iter().map(|&index| costs[usize::from(index)]));
        }
        let light = &tile.light[self.channel as usize];
        if *light != LightTile::Uniform(0) {
            for (half_row, cells) in self.cells[start..].as_chunks_mut::<8>().0.iter_mut().enumerate() {
                let levels = widen((light.row(half_row / 2) >> (half_row % 2 * 32)) as u32);
                *cells = (u64::from_le_bytes(*cells) | levels).to_le_bytes();
            }
        }
        let has_own_light = match self.channel {
            Channel::Sky => slot.1 + 1 == self.height(),
            Channel::Block => tile.blocks.holds(|block| self.tables.traits(block).emission > 0),
        };
        self.pages.push(Page { slot, links: [UNKNOWN; 6], has_own_light });
    }

    #[inline]
    pub fn level(&self, at: Address) -> u8 {
        self.cells[at] & 15
    }

    #[inline]
    fn write(&mut self, at: Address, level: u8) {
        self.cells[at] = self.cells[at] & 0xf0 | level;
        self.writes += 1;
    }

    fn block(&self, at: Address) -> Block {
        self.tile(self.pages[at / TILE_CELLS].slot).blocks.get(at % TILE_CELLS)
    }

    /// The light that a cell has without its neighbours: its emission, or what enters the world's top layer.
    pub fn own_light(&self, at: Address) -> u8 {
        if !self.pages[at / TILE_CELLS].has_own_light {
            return 0;
        }
        let block = self.block(at);
        match self.channel {
            Channel::Block => self.tables.traits(block).emission,
            Channel::Sky if at >> 8 & 15 < 15 || self.tables.closes_light(Block::AIR, Face::NegY, block) => 0,
            Channel::Sky => 15 - self.tables.traits(block).opacity,
        }
    }

    #[inline(always)]
    fn step(&mut self, at: Address, face: usize) -> Option<Address> {
        let (shift, positive) = (CELL_SHIFTS[face / 2], face & 1 == 1);
        if at >> shift & 15 != if positive { 15 } else { 0 } {
            return Some(if positive { at + (1 << shift) } else { at - (1 << shift) });
        }
        let page = match self.pages[at / TILE_CELLS].links[face] {
            UNKNOWN => self.link(at / TILE_CELLS, face),
            page => page,
        };
        (page != NOTHING).then(|| page as usize * TILE_CELLS + ((at % TILE_CELLS) ^ (15 << shift)))
    }

    #[cold]
    fn link(&mut self, page: usize, face: usize) -> u32 {
        let ((column, level), step) = (self.pages[page].slot, Face::ALL[face].normal());
        let column = self.column_index(self.columns[column].0.offset(step.x, step.z));
        let level = level.checked_add_signed(step.y as isize).filter(|&level| level < self.height());
        let linked = column.zip(level).map_or(NOTHING, |slot| (self.address(slot, 0) / TILE_CELLS) as u32);
        self.pages[page].links[face] = linked;
        linked
    }

    /// Queues a cell to offer its light to its neighbours.
    #[inline]
    pub fn spread_from(&mut self, at: Address) {
        self.to_spread[usize::from(self.level(at))].push(at as u32);
    }

    /// Queues a cell's neighbours to offer it their light.
    pub fn spread_into(&mut self, at: Address) {
        for face in 0..6 {
            if let Some(neighbor) = self.step(at, face).filter(|&neighbor| self.level(neighbor) > 1) {
                self.spread_from(neighbor);
            }
        }
    }

    /// Brightens a cell to at least `level`.
    pub fn raise(&mut self, at: Address, level: u8) {
        if level > self.level(at) {
            self.write(at, level);
            self.spread_from(at);
        }
    }

    /// Darkens a cell, and queues whatever it may have lit to be darkened too.
    pub fn clear(&mut self, at: Address) {
        let level = self.level(at);
        self.to_darken.push((at as u32, level));
        if level > 0 {
            self.write(at, 0);
        }
    }

    /// Finishes what [`Self::clear`] began, and queues the light around the dark area to flow back.
    pub fn darken(&mut self) {
        let mut next = 0;
        while let Some(&(at, was)) = self.to_darken.get(next) {
            next += 1;
            for face in 0..6 {
                let Some(neighbor) = self.step(at as usize, face) else { continue };
                match self.level(neighbor) {
                    0 => {}
                    level if level < was => self.clear(neighbor),
                    _ => self.spread_from(neighbor),
                }
            }
        }
        for (at, _) in core::mem::take(&mut self.to_darken) {
            self.raise(at as usize, self.own_light(at as usize));
        }
    }

    /// Spreads all queued light.
    pub fn spread(&mut self) {
        for level in (2..16_u8).rev() {
            for at in core::mem::take(&mut self.to_spread[usize::from(level)]) {
                let (at, from) = (at as usize, self.cells[at as usize]);
                if from & 15 == level {
                    for face in 0..6 {
                        self.offer(at, from, face);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, at: Address, from: u8, face: usize) {
        let Some(neighbor) = self.step(at, face) else { return };
        let (level, to) = (from & 15, self.cells[neighbor]);
        let mut cost = to >> 4;
        if level <= (to & 15) + cost.max(1) {
            return;
        }
        if cost == SHAPED || from >> 4 == SHAPED {
            let entered = self.block(neighbor);
            if self.tables.closes_light(self.block(at), Face::ALL[face], entered) {
                return;
            }
            cost = cost.max(self.tables.traits(entered).opacity).max(1);
        }
        self.raise(neighbor, level.saturating_sub(cost));
    }

    /// The tiles whose light has changed.
    pub fn finish(self) -> Vec<Relit> {
        let repack = |(page, cells): (&Page, &[u8])| {
            let halves = cells.as_chunks::<8>().0;
            let half = |index: usize| u64::from(narrow(u64::from_le_bytes(halves[index])));
            let rows: LightRows = core::array::from_fn(|row| half(row * 2) | half(row * 2 + 1) << 32);
            let old = &self.tile(page.slot).light[self.channel as usize];
            let changed = rows.iter().enumerate().any(|(index, &row)| row != old.row(index));
            changed.then(|| Relit {
                column: page.slot.0,
                level: page.slot.1,
                channel: self.channel,
                light: LightTile::from_rows(&rows),
            })
        };
        self.pages.iter().zip(self.cells.chunks_exact(TILE_CELLS)).filter_map(repack).collect()
    }
}

/// Moves eight nibbles into the low halves of eight bytes.
fn widen(nibbles: u32) -> u64 {
    let mut word = u64::from(nibbles);
    word = (word | word << 16) & 0x0000_ffff_0000_ffff;
    word = (word | word << 8) & 0x00ff_00ff_00ff_00ff;
    (word | word << 4) & 0x0f0f_0f0f_0f0f_0f0f
}

/// The inverse of [`widen`], ignoring the high halves.
fn narrow(mut word: u64) -> u32 {
    word &= 0x0f0f_0f0f_0f0f_0f0f;
    word = (word | word >> 4) & 0x00ff_00ff_00ff_00ff;
    word = (word | word >> 8) & 0x0000_ffff_0000_ffff;
    (word | word >> 16) as u32
}
