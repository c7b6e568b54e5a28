//! Floods new light through columns that are lit already, a 16×16 layer at a time.
//!
//! It goes from the brightest level to the dimmest, so it writes each cell at most once. Moves between plain cells
//! are shifts of whole layers. Moves into and out of irregular cells are followed one by one.

use super::{
    border::{Side, SideLevels},
    channels::{MetColor, levels_to_spread},
    front::{Front, FrontLayer, Fronts, Outline},
    layer::{LayerSet, LevelPlanes, cells_in, is_empty, layers_in, level_words},
    page::Page,
    relit::Relit,
    volume::Slot,
};
use crate::{
    block::{Block, Tables},
    coords::{ColumnPos, Face, TILE, TILE_EDGE, cell_index, cell_offset},
    simd::{each, vectorized},
    storage::{Channel, Column, EMPTY_LAYER, LIGHT_LEVELS, LayerMask, LightTile, MAX_LIGHT, Tile},
};
use bevy::{math::IVec3, platform::collections::HashMap};
use core::borrow::Borrow;

/// In place of a page: it has not been asked for yet.
const UNKNOWN: u32 = u32::MAX;
/// In place of a page: there is no tile, or it takes no light.
const CLOSED: u32 = u32::MAX - 1;
/// The pages that a thread keeps between joins, which take about a megabyte.
const KEPT_PAGES: usize = 256;
const NO_FRONT: Front = [FrontLayer::EMPTY; TILE_EDGE];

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

/// The memory of a flood, to be reused by the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// Those past the flood's own hold leftovers.
    pages: Vec<Page>,
    /// One for each page of the flood. They lie apart from the pages, because neighbours read them.
    fronts: Vec<Front>,
    inflows: Vec<Inflow>,
    /// Single cells, by the level that they are to get.
    arrivals: [Vec<Arrival>; LIGHT_LEVELS],
}

/// One channel of light over an [`Area`].
pub(super) struct AreaFlood<'a> {
    area: &'a Area<'a>,
    channel: Channel,
    /// Per column and tile, its page once light has reached it.
    page_of: Vec<u32>,
    /// One for each page.
    places: Vec<PagePlace<'a>>,
    scratch: &'a mut Scratch,
}

struct PagePlace<'a> {
    slot: Slot,
    /// As it was given.
    light: &'a LightTile,
    /// The page across each face.
    neighbors: [u32; Face::ALL.len()],
    /// Those that may lie one step from its front, or from a neighbour's.
    layers_near_fronts: LayerSet,
    has_front: bool,
}

struct Arrival {
    page: u32,
    cell: u16,
}

/// Light that enters a page through one side, at a cost of 1.
struct Inflow {
    page: u32,
    side: Side,
    /// Where it has yet to enter.
    places: LayerMask,
    /// Of the cells that it comes from.
    levels: LevelPlanes,
}

impl Scratch {
    /// Marks the cells to which the inflows and the arrivals bring `level`.
    #[inline(always)]
    fn admit(&mut self, level: u8) {
        let before_step = level_words(level + 1);
        for inflow in &mut self.inflows {
            let later = inflow.levels.darker_than(before_step);
            let entering = each(|word| inflow.places[word] & !later[word]);
            if !is_empty(entering) {
                inflow.places = each(|word| inflow.places[word] & later[word]);
                self.pages[inflow.page as usize].reach_side(inflow.side, &entering);
            }
        }
        for Arrival { page, cell } in self.arrivals[usize::from(level)].drain(..) {
            self.pages[page as usize].reach_cell(cell.into());
        }
    }

    /// Frees what only an unusually large flood needs.
    pub fn trim(&mut self) {
        if self.pages.len() > KEPT_PAGES {
            *self = Self::default();
        }
    }
}

impl PagePlace<'_> {
    #[inline(always)]
    fn fronts<'f>(&self, page: usize, all: &'f [Front]) -> Fronts<'f> {
        // A neighbour that is unknown has no front at this side, and a closed one has none at all.
        let front = |neighbor: u32| all.get(neighbor as usize).unwrap_or(&NO_FRONT);
        let [a, b, c, d, e, f] = self.neighbors;
        Fronts { own: &all[page], across: [front(a), front(b), front(c), front(d), front(e), front(f)] }
    }
}

impl<'a> AreaFlood<'a> {
    pub fn new(area: &'a Area<'a>, channel: Channel, scratch: &'a mut Scratch) -> Self {
        scratch.fronts.clear();
        scratch.inflows.clear();
        scratch.arrivals.iter_mut().for_each(Vec::clear);
        let page_of = vec![UNKNOWN; area.columns.len() * area.tiles_per_column];
        Self { area, channel, page_of, places: Vec::new(), scratch }
    }

    /// Has a cell brightened to at least `level`, which must be less than [`MAX_LIGHT`].
    #[inline(always)]
    pub fn add_source(&mut self, slot: Slot, cell: usize, level: u8) {
        debug_assert!(level < MAX_LIGHT, "light that has moved has lost a level");
        let page = self.page(slot);
        self.scratch.arrivals[usize::from(level)].push(Arrival { page, cell: cell as u16 });
    }

    /// Has the `places` of one side of a tile brightened to at least one level less than `across` has there.
    #[inline(always)]
    pub fn add_inflow(&mut self, slot: Slot, side: Side, places: LayerMask, across: &SideLevels) {
        let page = self.page(slot);
        self.scratch.inflows.push(Inflow { page, side, places, levels: across.planes() });
    }

    /// Spreads the light of the sources, and adds the tiles that got brighter to `relit`.
    #[inline(always)]
    pub fn spread(mut self, relit: &mut Vec<Relit>) -> Result<(), MetColor> {
        for level in (1..MAX_LIGHT).rev() {
            for page in 0..self.places.len() {
                self.step_into(page, level + 1);
            }
            self.scratch.admit(level);
            // Backward, so that a flood too large for the cache starts on the pages that are still in it.
            for page in (0..self.places.len()).rev() {
                self.brighten(page, level);
            }
        }
        let channel = self.channel;
        let pages = &mut self.scratch.pages[..self.places.len()];
        if channel == Channel::Block && pages.iter().any(|page| page.has_color) {
            return Err(MetColor);
        }
        for (page, place) in pages.iter_mut().zip(self.places) {
            if let Some(light) = page.finish(place.light) {
                relit.push(Relit { column: place.slot.column, tile_index: place.slot.tile_index, channel, light });
            }
        }
        Ok(())
    }

    /// Offers the light of the fronts, which have `level`, to their neighbours in `page`.
    #[inline(always)]
    fn step_into(&mut self, page: usize, level: u8) {
        let layers = core::mem::take(&mut self.places[page].layers_near_fronts);
        if layers == 0 {
            return;
        }
        let fronts = self.places[page].fronts(page, &self.scratch.fronts);
        self.scratch.pages[page].reach_plain(&fronts, layers);
        if self.scratch.pages[page].has_irregular() {
            self.step_into_irregular(page, layers, level);
        }
    }

    #[cold]
    fn step_into_irregular(&mut self, page: usize, layers: LayerSet, level: u8) {
        for y in layers_in(layers) {
            let fronts = self.places[page].fronts(page, &self.scratch.fronts);
            let Some(irregular) = self.scratch.pages[page].irregular_among(y, fronts.step(y)) else { continue };
            for (face, stepped) in Face::ALL.map(|face| (face, fronts.step_toward(face, y))) {
                for cell in cells_in(y, each(|word| stepped[word] & irregular[word])) {
                    // No plain block has a shape, so air stands for them all.
                    self.enter(page, cell, Block::AIR, face, level);
                }
            }
        }
    }

    /// Gives `level` to the cells of `page` that it has reached. The plain ones that get brighter are the new front.
    #[inline(always)]
    fn brighten(&mut self, page: usize, level: u8) {
        let place = &mut self.places[page];
        let front = &mut self.scratch.fronts[page];
        if place.has_front {
            front.iter_mut().for_each(|layer| layer.set(EMPTY_LAYER));
        }
        let outline = self.scratch.pages[page].brighten(place.light, level, front);
        // Level 1 is too dim for another step.
        place.has_front = outline.layers != 0 && level > 1;
        if !place.has_front {
            return;
        }
        self.announce(page, &outline);
        if self.scratch.pages[page].has_irregular() {
            self.shine_from_irregular(page, outline.layers, level);
        }
    }

    /// Tells `page` and its neighbours which of their layers its front may step into.
    #[inline(always)]
    fn announce(&mut self, page: usize, front: &Outline) {
        self.places[page].layers_near_fronts |= front.layers_within();
        for face in Face::ALL {
            let layers = front.layers_across(face);
            if layers != 0
                && let Some(neighbor) = self.page_across(page, face)
            {
                self.places[neighbor].layers_near_fronts |= layers;
            }
        }
    }

    /// Takes the irregular cells out of the front of `page`, and offers their `level` to their neighbours.
    #[cold]
    fn shine_from_irregular(&mut self, page: usize, layers: LayerSet, level: u8) {
        for y in layers_in(layers) {
            let front = self.scratch.fronts[page][y].cells();
            let Some(irregular) = self.scratch.pages[page].irregular_among(y, front) else { continue };
            self.scratch.fronts[page][y].set(each(|word| front[word] & !irregular[word]));
            cells_in(y, irregular).for_each(|cell| self.shine_from_cell(page, cell, level));
        }
    }

    fn shine_from_cell(&mut self, page: usize, cell: usize, level: u8) {
        let from = self.block(page, cell);
        for face in Face::ALL {
            let next = cell_offset(cell) + face.normal();
            let is_in_tile = next.cmpge(IVec3::ZERO).all() && next.cmplt(IVec3::splat(TILE)).all();
            let next_page = if is_in_tile { Some(page) } else { self.page_across(page, face) };
            if let Some(next_page) = next_page {
                self.enter(next_page, cell_index(next), from, face, level);
            }
        }
    }

    /// Light moves toward `face` into one cell, from the block `from`, which has `level`.
    fn enter(&mut self, page: usize, cell: usize, from: Block, face: Face, level: u8) {
        let tables = self.area.tables;
        let entered = self.block(page, cell);
        let left = level.saturating_sub(self.channel.opacity(tables.traits(entered)).max(1));
        if left > 0 && !tables.closes_light(from, face, entered) {
            self.scratch.arrivals[usize::from(left)].push(Arrival { page: page as u32, cell: cell as u16 });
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
            self.page_of[index] = self.places.len() as u32;
            self.add_page(slot);
        }
        self.page_of[index]
    }

    #[inline(never)]
    fn add_page(&mut self, slot: Slot) {
        let tile = self.area.tile(slot);
        let pages = &mut self.scratch.pages;
        if pages.len() == self.places.len() {
            pages.push(Page::default());
        }
        vectorized(
            #[inline(always)]
            |_| pages[self.places.len()].start(tile, self.channel, self.area.tables),
        );
        self.scratch.fronts.push(NO_FRONT);
        let light = levels_to_spread(tile, self.channel);
        let neighbors = [UNKNOWN; Face::ALL.len()];
        self.places.push(PagePlace { slot, light, neighbors, layers_near_fronts: 0, has_front: false });
    }

    #[inline(always)]
    fn page_across(&mut self, page: usize, face: Face) -> Option<usize> {
        let neighbor = match self.places[page].neighbors[face as usize] {
            UNKNOWN => self.link(page, face),
            known => known,
        };
        (neighbor != CLOSED).then_some(neighbor as usize)
    }

    /// Finds the page across one face of `page`. From then on, each of the two knows the other.
    #[cold]
    fn link(&mut self, page: usize, face: Face) -> u32 {
        let neighbor = match self.area.open_slot_across(self.places[page].slot, face) {
            Some(slot) => {
                let neighbor = self.page(slot);
                self.places[neighbor as usize].neighbors[face.opposite() as usize] = page as u32;
                neighbor
            }
            None => CLOSED,
        };
        self.places[page].neighbors[face as usize] = neighbor;
        neighbor
    }
}
