//! One channel of light over some columns, unpacked as far as it is touched, and the
//! breadth-first spreading and removal that work on it.

use super::{
    channels::{MetColor, has_color, levels_to_spread},
    relit::Relit,
    unpacked::{SHAPED, cost_of, dark_cell, level_of, pack_levels, unpack_levels, with_level},
};
use crate::{
    block::{Block, Tables},
    coords::{CELL_SHIFTS, ColumnPos, Face, LAST_IN_TILE, TILE_CELLS, TILE_EDGE, cell_y},
    storage::{Channel, Column, LIGHT_LEVELS, LightTile, MAX_LIGHT, Tile},
};
use bevy::platform::collections::HashMap;

/// A tile's place among the columns.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    /// An index into the columns.
    pub column: usize,
    /// How many tiles lie below it in that column.
    pub tile_index: usize,
}

/// A cell's index in [`LightVolume::cells`]: its page times [`TILE_CELLS`], plus its index in its tile.
pub(super) type Address = usize;

/// In place of a page: it has not been asked for yet.
const UNKNOWN: u32 = u32::MAX;
/// In place of a page: the volume has no tile there.
const OUTSIDE: u32 = u32::MAX - 1;
/// The inner loops name a face by its index in [`Face::ALL`].
const FACES: usize = Face::ALL.len();
/// Every step costs at least 1, so dimmer cells light nothing.
const DIMMEST_SPREADING: u8 = 2;

pub(super) struct LightVolume<'a> {
    columns: &'a [(ColumnPos, Column)],
    pub tables: &'a Tables,
    pub channel: Channel,
    index_of: HashMap<ColumnPos, usize>,
    /// Per column and tile, its page once it is unpacked.
    page_of: Vec<u32>,
    pages: Vec<Page>,
    /// The cells of each page, in the form of [`super::unpacked`].
    cells: Vec<u8>,
    /// Cells to spread from, by level. Taking the brightest first writes each cell once.
    to_spread: [Vec<u32>; LIGHT_LEVELS],
    /// Cells just darkened, with the level they had.
    to_darken: Vec<(u32, u8)>,
    /// How many times a cell's light has been written.
    pub writes: usize,
    /// Whether it has unpacked a tile with coloured light, or with a block that gives or filters a colour.
    has_color: bool,
}

/// A tile that has been unpacked.
struct Page {
    slot: Slot,
    /// The page across each face.
    neighbors: [u32; FACES],
    /// Whether [`LightVolume::own_light`] can be above zero in any of its cells.
    has_own_light: bool,
}

impl<'a> LightVolume<'a> {
    pub fn new(columns: &'a [(ColumnPos, Column)], tables: &'a Tables, channel: Channel) -> Self {
        Self {
            columns,
            tables,
            channel,
            index_of: columns.iter().enumerate().map(|(index, (pos, _))| (*pos, index)).collect(),
            page_of: vec![UNKNOWN; columns.iter().map(|(_, column)| column.tiles.len()).sum()],
            pages: Vec::new(),
            cells: Vec::new(),
            to_spread: Default::default(),
            to_darken: Vec::new(),
            writes: 0,
            has_color: false,
        }
    }

    /// Fails if it is lighting white where white does not stand for every colour.
    pub fn check_color(&self) -> Result<(), MetColor> {
        if self.channel == Channel::Block && self.has_color { Err(MetColor) } else { Ok(()) }
    }

    pub fn tiles_per_column(&self) -> usize {
        self.column(0).tiles.len()
    }

    pub fn column_index(&self, pos: ColumnPos) -> Option<usize> {
        self.index_of.get(&pos).copied()
    }

    #[inline(always)]
    fn column(&self, index: usize) -> &'a Column {
        &self.columns[index].1
    }

    /// The tile as it was given, without the light written since.
    pub fn tile(&self, slot: Slot) -> &'a Tile {
        &self.column(slot.column).tiles[slot.tile_index]
    }

    /// A slot's index in [`Self::page_of`].
    #[inline(always)]
    fn slot_index(&self, slot: Slot) -> usize {
        slot.column * self.tiles_per_column() + slot.tile_index
    }

    pub fn is_unpacked(&self, slot: Slot) -> bool {
        self.page_of[self.slot_index(slot)] != UNKNOWN
    }

    /// The address of a cell. Its tile is unpacked on first use.
    pub fn address(&mut self, slot: Slot, cell: usize) -> Address {
        let index = self.slot_index(slot);
        if self.page_of[index] == UNKNOWN {
            self.page_of[index] = self.pages.len() as u32;
            self.unpack(slot);
        }
        self.page_of[index] as usize * TILE_CELLS + cell
    }

    fn unpack(&mut self, slot: Slot) {
        let tile = self.tile(slot);
        let cost = |block: Block| match self.tables.traits(block) {
            traits if traits.shaped => SHAPED,
            traits => self.channel.opacity(traits).max(1),
        };
        let by_palette_index: Vec<u8> = tile.blocks.palette().map(|(block, _)| dark_cell(cost(block))).collect();
        let start = self.cells.len();
        if by_palette_index.iter().all(|&cell| cell == by_palette_index[0]) {
            self.cells.resize(start + TILE_CELLS, by_palette_index[0]);
        } else {
            self.cells.extend(tile.blocks.indices().iter().map(|&index| by_palette_index[usize::from(index)]));
        }
        let light = levels_to_spread(tile, self.channel);
        if *light != LightTile::Uniform(0) {
            unpack_levels(light, &mut self.cells[start..]);
        }
        let has_own_light = match self.channel {
            Channel::Sky => slot.tile_index + 1 == self.tiles_per_column(),
            channel => tile.blocks.holds(|block| channel.emission(self.tables.traits(block)) > 0),
        };
        if self.channel == Channel::Block {
            self.has_color |= has_color(tile, self.tables);
        }
        self.pages.push(Page { slot, neighbors: [UNKNOWN; FACES], has_own_light });
    }

    #[inline]
    fn level(&self, at: Address) -> u8 {
        level_of(self.cells[at])
    }

    #[inline]
    fn write(&mut self, at: Address, level: u8) {
        self.cells[at] = with_level(self.cells[at], level);
        self.writes += 1;
    }

    fn block(&self, at: Address) -> Block {
        let page = &self.pages[at / TILE_CELLS];
        self.tile(page.slot).blocks.get(at % TILE_CELLS)
    }

    /// The light that a cell has without its neighbours: its emission, or what enters the world's top layer.
    pub fn own_light(&self, at: Address) -> u8 {
        if !self.pages[at / TILE_CELLS].has_own_light {
            return 0;
        }
        let block = self.block(at);
        match self.channel {
            Channel::Sky if cell_y(at % TILE_CELLS) < LAST_IN_TILE => 0,
            Channel::Sky if self.tables.closes_light(Block::AIR, Face::NegY, block) => 0,
            Channel::Sky => MAX_LIGHT - self.tables.traits(block).opacity,
            channel => channel.emission(self.tables.traits(block)),
        }
    }

    /// The cell across `face`, unless it is outside the volume.
    #[inline(always)]
    fn neighbor(&mut self, at: Address, face: usize) -> Option<Address> {
        // Faces come in pairs by axis, the negative one first.
        let shift = CELL_SHIFTS[face / 2];
        let is_positive = face % 2 == 1;
        let coordinate = (at >> shift) % TILE_EDGE;
        let edge = if is_positive { LAST_IN_TILE } else { 0 };
        if coordinate != edge {
            let stride = 1 << shift;
            return Some(if is_positive { at + stride } else { at - stride });
        }
        let page = match self.pages[at / TILE_CELLS].neighbors[face] {
            UNKNOWN => self.link(at / TILE_CELLS, face),
            page => page,
        };
        if page == OUTSIDE {
            return None;
        }
        // Flipping every bit of the coordinate turns 0 into 15, and 15 into 0.
        let cell_on_far_side = (at % TILE_CELLS) ^ (LAST_IN_TILE << shift);
        Some(page as usize * TILE_CELLS + cell_on_far_side)
    }

    /// Finds, unpacks and remembers the page across one face of `page`.
    #[cold]
    fn link(&mut self, page: usize, face: usize) -> u32 {
        let neighbor = match self.slot_across(self.pages[page].slot, Face::ALL[face]) {
            Some(slot) => (self.address(slot, 0) / TILE_CELLS) as u32,
            None => OUTSIDE,
        };
        self.pages[page].neighbors[face] = neighbor;
        neighbor
    }

    fn slot_across(&self, slot: Slot, face: Face) -> Option<Slot> {
        let step = face.normal();
        let (pos, _) = &self.columns[slot.column];
        let column = self.column_index(pos.offset(step.x, step.z))?;
        let tile_index = slot.tile_index.checked_add_signed(step.y as isize)?;
        (tile_index < self.tiles_per_column()).then_some(Slot { column, tile_index })
    }

    /// Queues a cell to offer its light to its neighbours.
    #[inline]
    fn spread_from(&mut self, at: Address) {
        self.to_spread[usize::from(self.level(at))].push(at as u32);
    }

    /// Queues a cell's neighbours to offer it their light.
    pub fn spread_into(&mut self, at: Address) {
        for face in 0..FACES {
            if let Some(neighbor) = self.neighbor(at, face)
                && self.level(neighbor) >= DIMMEST_SPREADING
            {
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
        // The queue grows as it is read, and all of it is needed again below.
        let mut next = 0;
        while let Some(&(at, old_level)) = self.to_darken.get(next) {
            next += 1;
            for face in 0..FACES {
                let Some(neighbor) = self.neighbor(at as usize, face) else { continue };
                match self.level(neighbor) {
                    0 => {}
                    level if level < old_level => self.clear(neighbor),
                    // At least as bright, so its light comes from elsewhere.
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
        for level in (DIMMEST_SPREADING..LIGHT_LEVELS as u8).rev() {
            for at in core::mem::take(&mut self.to_spread[usize::from(level)]) {
                let at = at as usize;
                let from = self.cells[at];
                // A cell whose level has changed since it was queued is stale here.
                if level_of(from) == level {
                    for face in 0..FACES {
                        self.offer(at, from, face);
                    }
                }
            }
        }
    }

    /// Lights the neighbour across `face` from the cell `at`, whose byte is `from`.
    #[inline(always)]
    fn offer(&mut self, at: Address, from: u8, face: usize) {
        let Some(neighbor) = self.neighbor(at, face) else { return };
        let level = level_of(from);
        let to = self.cells[neighbor];
        let mut cost = cost_of(to);
        if level <= level_of(to) + cost.max(1) {
            return;
        }
        if cost == SHAPED || cost_of(from) == SHAPED {
            let entered = self.block(neighbor);
            if self.tables.closes_light(self.block(at), Face::ALL[face], entered) {
                return;
            }
            cost = cost.max(self.channel.opacity(self.tables.traits(entered))).max(1);
        }
        self.raise(neighbor, level.saturating_sub(cost));
    }

    /// The tiles whose light has changed.
    pub fn finish(self) -> Vec<Relit> {
        let mut relit = Vec::new();
        for (page, cells) in self.pages.iter().zip(self.cells.chunks_exact(TILE_CELLS)) {
            let rows = pack_levels(cells);
            let old = &self.tile(page.slot).light[self.channel];
            if rows.iter().enumerate().any(|(index, &row)| row != old.row(index)) {
                let Slot { column, tile_index } = page.slot;
                relit.push(Relit { column, tile_index, channel: self.channel, light: LightTile::from_rows(&rows) });
            }
        }
        relit
    }
}
