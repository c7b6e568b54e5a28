//! What happens in one cell of fluid.

use super::{
    basin::Basin,
    rules::{Cell, FALLING, Fluid, Room, SOURCE},
};
use crate::coords::{BlockPos, Face};
use core::hint::select_unpredictable;

/// With this many sources beside it, a cell becomes one.
const SOURCES_TO_BREED: usize = 2;
/// With this many, a cell spreads sideways even as it starts to fall.
const SOURCES_TO_SPILL: usize = 3;
/// What so many updates read stays in the nearest cache.
const UPDATES_PER_FETCH: usize = 64;

impl Basin<'_> {
    /// [`Self::update`] for each in turn.
    pub fn update_all(&mut self, due: &[BlockPos]) {
        for positions in due.chunks(UPDATES_PER_FETCH) {
            self.fetch_around(positions);
            positions.iter().for_each(|&pos| self.update(pos));
        }
    }

    /// Settles the level of the fluid at `pos`, and lets it spread.
    fn update(&mut self, pos: BlockPos) {
        let (rules, mut cell) = (self.rules, self.cell(pos));
        let Some(fluid) = cell.fluid.and_then(|id| rules.fluid(id)) else { return };
        let sides = self.sides(pos, cell);
        if cell.level != SOURCE {
            let level = self.due_level(pos, cell, &sides, fluid);
            if level != Some(cell.level) {
                self.fill(pos, cell, fluid, level);
            }
            let Some(level) = level else { return };
            cell.level = level;
        }

        let below = self.beyond(pos, cell, Face::NegY);
        let is_dry = |other: Cell| other.fluid.is_none() && other.admits(fluid.id);
        let spreads_sideways = if is_dry(below) {
            self.wet(pos.neighbor(Face::NegY), below, fluid);
            count_sources(&sides, fluid) >= SOURCES_TO_SPILL
        } else if let Some(product) =
            fluid.reactions.iter().find(|it| Some(it.with) == below.fluid).and_then(|it| it.below)
            && below.room == Room::Free
        {
            self.replace(pos.neighbor(Face::NegY), product);
            false
        } else {
            cell.level == SOURCE || !below.admits(fluid.id)
        };
        // The search only decides which dry cells get wet, so it is spared where there are none.
        if spreads_sideways
            && fluid.thinner[usize::from(cell.level)].is_some()
            && sides.iter().any(|&side| is_dry(side))
        {
            let is_outlet = self.ways_to_nearest_drop(pos, &sides, fluid);
            for index in (0..sides.len()).filter(|&index| is_outlet[index] && is_dry(sides[index])) {
                self.wet(pos.neighbor(Face::SIDES[index]), sides[index], fluid);
            }
        }
    }

    /// Turns `fluid` at `pos` into what it makes with another beside or above it. Returns whether it did.
    pub fn mix(&mut self, pos: BlockPos, fluid: &Fluid) -> bool {
        for reaction in &fluid.reactions {
            let cell = self.cell(pos);
            let product = if cell.level == SOURCE { reaction.source } else { reaction.flow };
            let mut touching = Face::SIDES.into_iter().chain([Face::PosY]);
            if let Some(product) = product.filter(|_| cell.room == Room::Free)
                && touching.any(|face| self.beyond(pos, cell, face).fluid == Some(reaction.with))
            {
                self.replace(pos, product);
                return true;
            }
        }
        false
    }

    fn wet(&mut self, pos: BlockPos, cell: Cell, fluid: &Fluid) {
        let sides = self.sides(pos, cell);
        if let Some(level) = self.due_level(pos, cell, &sides, fluid) {
            self.fill(pos, cell, fluid, Some(level));
        }
    }

    /// The level that its neighbours give a cell. None is dry.
    #[inline(always)]
    fn due_level(&mut self, pos: BlockPos, cell: Cell, sides: &[Cell; 4], fluid: &Fluid) -> Option<u8> {
        if fluid.new_sources
            && count_sources(sides, fluid) >= SOURCES_TO_BREED
            && !lets_through(self.beyond(pos, cell, Face::NegY), fluid)
        {
            return Some(SOURCE);
        }
        if self.beyond(pos, cell, Face::PosY).fluid == Some(fluid.id) {
            return Some(FALLING);
        }
        // Without branches, since which sides are wet cannot be foreseen.
        const DRY: u8 = u8::MAX;
        let given_by = |side: &Cell| {
            let thinner = fluid.thinner[usize::from(side.level)].unwrap_or(DRY);
            select_unpredictable(side.fluid == Some(fluid.id), thinner, DRY)
        };
        Some(sides.iter().map(given_by).fold(DRY, u8::min)).filter(|&level| level != DRY)
    }
}

/// Whether a flow could pass through a cell: it is neither solid nor a source.
#[inline(always)]
pub(super) fn lets_through(cell: Cell, fluid: &Fluid) -> bool {
    cell.admits(fluid.id) && cell.level_of(fluid.id) != Some(SOURCE)
}

#[inline(always)]
fn count_sources(sides: &[Cell; 4], fluid: &Fluid) -> usize {
    sides.iter().filter(|side| side.level_of(fluid.id) == Some(SOURCE)).count()
}
