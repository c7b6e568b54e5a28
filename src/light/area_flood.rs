//! Floods new light through columns that are lit already, a 16×16 layer at a time.
//!
//! It goes from the brightest level to the dimmest, so it writes each cell at most once. Moves between plain cells
//! are shifts of whole layers. Moves into and out of irregular cells are followed one by one.

use super::{
    channels::MetColor,
    layer::{Moved, cells_in, is_empty},
    page::Page,
    relit::Relit,
    volume::Slot,
};
use crate::{
    block::{Block, Tables},
    coords::{ColumnPos, Face, TILE, cell_index, cell_offset},
    simd::{each, vectorized},
    storage::{Channel, Column, LIGHT_LEVELS, LayerMask, MAX_LIGHT, Tile},
};
use bevy::{math::IVec3, platform::collections::HashMap};
use core::borrow::Borrow;

/// In place of a page: it has not been asked for yet.
const UNKNOWN: u32 = u32::MAX;
/// In place of a page: there is no tile, or it takes no light.
const CLOSED: u32 = u32::MAX - 1;

/// Columns of one height, and where each lies.
pub(super) struct Area<'a> {
    pub columns: Vec<(ColumnPos, &'a Column)>,
    pub tables: &'a Tables,
    tiles_per_column: usize,
    index_of: HashMap<ColumnPos, usize>,
}

impl<'a> Area<'a> {
    pub fn new(columns: &'a [(ColumnPos, impl Borrow<Column>)], tables: &'a Tables) -> Self {
        let columns: Vec<(_, &Column)> = columns.iter().map(|(pos, column)| (*pos, column.borrow())).collect();
        let tiles_per_column = columns.first().map_or(0, |(_, column)| column.tiles.len());
        let index_of = columns.iter().enumerate().map(|(index, (pos, _))| (*pos, index)).collect();
        Self { columns, tables, tiles_per_column, index_of }
    }

    pub fn column_index(&self, pos: ColumnPos) -> Option<usize> {
        self.index_of.get(&pos).copied()
    }

    #[inline(always)]
    pub fn tile(&self, slot: Slot) -> &'a Tile {
        &self.columns[slot.column].1.tiles[slot.tile_index]
    }

    /// A column that keeps its source's light gives light to its neighbours, and takes none.
    #[inline(always)]
    pub fn takes_light(&self, column: usize) -> bool {
        !self.columns[column].1.keeps_light
    }

    /// The tile across `face`, if there is one that takes light.
    fn open_slot_across(&self, slot: Slot, face: Face) -> Option<Slot> {
        let step = face.normal();
        let (pos, _) = &self.columns[slot.column];
        let column = self.column_index(pos.offset(step.x, step.z))?;
        let tile_index = slot.tile_index.checked_add_signed(step.y as isize)?;
        (tile_index < self.tiles_per_column && self.takes_light(column)).then_some(Slot { column, tile_index })
    }
}

/// One channel of light over an [`Area`].
pub(super) struct AreaFlood<'a> {
    area: &'a Area<'a>,
    channel: Channel,
    /// Per column and tile, its page once light has reached it.
    page_of: Vec<u32>,
    pages: Vec<Page<'a>>,
    /// One for each page.
    places: Vec<PagePlace>,
    /// Single cells, by the level that they are to get.
    arrivals: [Vec<Arrival>; LIGHT_LEVELS],
}

struct PagePlace {
    slot: Slot,
    /// The page across each face.
    neighbors: [u32; Face::ALL.len()],
}

struct Arrival {
    page: u32,
    cell: u16,
}

/// Some cells of one layer of a page.
#[derive(Clone, Copy)]
struct LayerCells {
    page: usize,
    y: usize,
    cells: LayerMask,
}

impl<'a> AreaFlood<'a> {
    pub fn new(area: &'a Area<'a>, channel: Channel) -> Self {
        let page_of = vec![UNKNOWN; area.columns.len() * area.tiles_per_column];
        Self { area, channel, page_of, pages: Vec::new(), places: Vec::new(), arrivals: Default::default() }
    }

    /// Has a cell brightened to at least `level`, which must be less than [`MAX_LIGHT`].
    #[inline(always)]
    pub fn add_source(&mut self, slot: Slot, cell: usize, level: u8) {
        debug_assert!(level < MAX_LIGHT, "light that has moved has lost a level");
        let page = self.page(slot);
        self.arrivals[usize::from(level)].push(Arrival { page, cell: cell as u16 });
    }

    /// Spreads the light of the sources, and adds the tiles that got brighter to `relit`.
    #[inline(always)]
    pub fn spread(mut self, relit: &mut Vec<Relit>) -> Result<(), MetColor> {
        let mut fronts = Vec::new();
        for level in (1..MAX_LIGHT).rev() {
            // The cells that got the level before this one.
            for front in fronts.drain(..) {
                self.shine_from(front, level + 1);
            }
            for Arrival { page, cell } in core::mem::take(&mut self.arrivals[usize::from(level)]) {
                self.pages[page as usize].reach_cell(cell.into());
            }
            for (index, page) in self.pages.iter_mut().enumerate() {
                page.brighten(level, |y, cells| fronts.push(LayerCells { page: index, y, cells }));
            }
        }
        let channel = self.channel;
        if channel == Channel::Block && self.pages.iter().any(|page| page.has_color) {
            return Err(MetColor);
        }
        for (page, place) in self.pages.into_iter().zip(self.places) {
            if let Some(light) = page.finish() {
                relit.push(Relit { column: place.slot.column, tile_index: place.slot.tile_index, channel, light });
            }
        }
        Ok(())
    }

    /// Offers the light of `front`, whose cells have `level`, to their neighbours.
    #[inline(always)]
    fn shine_from(&mut self, mut front: LayerCells, level: u8) {
        if let Some(irregular) = self.pages[front.page].irregular_among(front.y, front.cells) {
            self.shine_from_irregular(LayerCells { cells: irregular, ..front }, level);
            let all = front.cells;
            front.cells = each(|word| all[word] & !irregular[word]);
        }
        // Spelled out, so that each face gets its own constant shifts.
        self.shine_toward(Face::NegX, front, level);
        self.shine_toward(Face::PosX, front, level);
        self.shine_toward(Face::NegY, front, level);
        self.shine_toward(Face::PosY, front, level);
        self.shine_toward(Face::NegZ, front, level);
        self.shine_toward(Face::PosZ, front, level);
    }

    #[inline(always)]
    fn shine_toward(&mut self, face: Face, plain: LayerCells, level: u8) {
        let Moved { y, within, beyond } = Moved::toward(face, plain.y, plain.cells);
        self.shine_into(LayerCells { page: plain.page, y, cells: within }, face, level);
        if !is_empty(beyond)
            && let Some(page) = self.page_across(plain.page, face)
        {
            self.shine_into(LayerCells { page, y, cells: beyond }, face, level);
        }
    }

    /// Light moves toward `face` into `entered`, from plain cells that have `level`.
    #[inline(always)]
    fn shine_into(&mut self, entered: LayerCells, face: Face, level: u8) {
        let page = &mut self.pages[entered.page];
        page.reach_plain(entered.y, entered.cells);
        if let Some(irregular) = page.irregular_among(entered.y, entered.cells) {
            self.shine_into_irregular(LayerCells { cells: irregular, ..entered }, face, level);
        }
    }

    #[cold]
    fn shine_into_irregular(&mut self, entered: LayerCells, face: Face, level: u8) {
        for cell in cells_in(entered.y, entered.cells) {
            // No plain block has a shape, so air stands for them all.
            self.enter(entered.page, cell, Block::AIR, face, level);
        }
    }

    #[cold]
    fn shine_from_irregular(&mut self, front: LayerCells, level: u8) {
        for cell in cells_in(front.y, front.cells) {
            let from = self.block(front.page, cell);
            for face in Face::ALL {
                let next = cell_offset(cell) + face.normal();
                let is_in_tile = next.cmpge(IVec3::ZERO).all() && next.cmplt(IVec3::splat(TILE)).all();
                let page = if is_in_tile { Some(front.page) } else { self.page_across(front.page, face) };
                if let Some(page) = page {
                    self.enter(page, cell_index(next), from, face, level);
                }
            }
        }
    }

    /// Light moves toward `face` into one cell, from the block `from`, which has `level`.
    fn enter(&mut self, page: usize, cell: usize, from: Block, face: Face, level: u8) {
        let tables = self.area.tables;
        let entered = self.block(page, cell);
        let left = level.saturating_sub(self.channel.opacity(tables.traits(entered)).max(1));
        if left > 0 && !tables.closes_light(from, face, entered) {
            self.arrivals[usize::from(left)].push(Arrival { page: page as u32, cell: cell as u16 });
        }
    }

    fn block(&self, page: usize, cell: usize) -> Block {
        self.area.tile(self.places[page].slot).blocks.get(cell)
    }

    /// The page of a tile, which is made on first use.
    #[inline(always)]
    fn page(&mut self, slot: Slot) -> u32 {
        let index = slot.column * self.area.tiles_per_column + slot.tile_index;
        if self.page_of[index] == UNKNOWN {
            self.page_of[index] = self.pages.len() as u32;
            self.add_page(slot);
        }
        self.page_of[index]
    }

    #[inline(never)]
    fn add_page(&mut self, slot: Slot) {
        let area = self.area;
        let channel = self.channel;
        self.pages.push(vectorized(
            #[inline(always)]
            |_| Page::new(area.tile(slot), channel, area.tables),
        ));
        self.places.push(PagePlace { slot, neighbors: [UNKNOWN; Face::ALL.len()] });
    }

    #[inline(always)]
    fn page_across(&mut self, page: usize, face: Face) -> Option<usize> {
        let neighbor = match self.places[page].neighbors[face as usize] {
            UNKNOWN => self.link(page, face),
            known => known,
        };
        (neighbor != CLOSED).then_some(neighbor as usize)
    }

    /// Finds and remembers the page across one face of `page`.
    #[cold]
    fn link(&mut self, page: usize, face: Face) -> u32 {
        let neighbor = match self.area.open_slot_across(self.places[page].slot, face) {
            Some(slot) => self.page(slot),
            None => CLOSED,
        };
        self.places[page].neighbors[face as usize] = neighbor;
        neighbor
    }
}
