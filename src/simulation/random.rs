//! Draws random ticks among the blocks that want them, so that other blocks cost nothing.
//!
//! A draw is dropped if its block has nothing to act on, as is true of most grass. In land that has been calm for a
//! while, a survey remembers which blocks those are.

use super::{
    dice::Dice,
    handlers::{Handlers, Vicinity},
};
use crate::{
    access::ReadVoxels,
    coords::{BlockPos, ColumnPos, TilePos},
    storage::CellSet,
};
use std::collections::{BTreeMap, BTreeSet};

/// A block gets `speed` random ticks in this many ticks.
const PERIOD: u64 = 4096;
/// A survey pays only if it lasts, so it waits for this many ticks without an edit nearby.
const CALM_TICKS: u64 = 32;
/// A survey of more blocks in one tile would be too long for one step.
const MOST_SURVEYED: u64 = 512;
/// Looking around a block takes about as long as drawing in this many columns.
const WORK_PER_LOOK: u64 = 8;

/// The blocks that want random ticks, in the columns that tick.
#[derive(Default)]
pub(super) struct Lottery {
    /// Only those that have any.
    columns: BTreeMap<ColumnPos, Entrants>,
    /// The tiles to look at again before the next draw.
    stale: BTreeSet<TilePos>,
}

#[derive(Default)]
struct Entrants {
    count: u64,
    /// When a block in or beside the column was last edited.
    disturbed_at: u64,
    /// From the floor up.
    tiles: Vec<TileEntrants>,
}

struct TileEntrants {
    count: u64,
    /// The ranks in `cells` of those that can act, if they have been surveyed.
    able: Option<Vec<u16>>,
    cells: Box<CellSet>,
}

impl Lottery {
    pub fn mark_stale(&mut self, tile: TilePos) {
        self.stale.insert(tile);
    }

    /// For any edit in `column`, which may give blocks in and beside it something to act on.
    pub fn disturb(&mut self, column: ColumnPos, now: u64) {
        for x in column.x - 1..=column.x + 1 {
            let row = ColumnPos::new(x, column.z - 1)..=ColumnPos::new(x, column.z + 1);
            for (_, entrants) in self.columns.range_mut(row) {
                entrants.disturbed_at = now;
                entrants.tiles.iter_mut().for_each(|tile| tile.able = None);
            }
        }
    }

    pub fn remove(&mut self, column: ColumnPos) {
        self.columns.remove(&column);
        let tiles: Vec<_> = self.stale.range(column.tile(i32::MIN)..=column.tile(i32::MAX)).copied().collect();
        tiles.iter().for_each(|tile| _ = self.stale.remove(tile));
    }

    /// Looks at one stale tile, and returns whether there was one.
    pub fn update_one(&mut self, voxels: &impl ReadVoxels, handlers: &Handlers, now: u64) -> bool {
        let Some(tile) = self.stale.pop_first() else { return false };
        let cells =
            voxels.select(tile, |block| handlers.wants_random_ticks(block)).ok().filter(|cells| !cells.is_empty());
        if cells.is_none() && !self.columns.contains_key(&tile.column()) {
            return true;
        }
        let entrants = self.columns.entry(tile.column()).or_default();
        entrants.tiles.retain(|other| other.cells.tile() != tile);
        let index = entrants.tiles.partition_point(|other| other.cells.tile() < tile);
        let new = cells.map(|cells| TileEntrants { count: cells.len() as u64, able: None, cells: Box::new(cells) });
        entrants.tiles.splice(index..index, new);
        entrants.count = entrants.tiles.iter().map(|tile| tile.count).sum();
        entrants.disturbed_at = now;
        if entrants.count == 0 {
            self.columns.remove(&tile.column());
        }
        true
    }

    /// Draws in the columns from `first` on, until it has done one step's worth. Returns where to go on.
    pub fn draw(
        &mut self,
        first: ColumnPos,
        dice: Dice,
        speed: u32,
        now: u64,
        land: &mut Vicinity,
        winners: &mut Vec<BlockPos>,
    ) -> Option<ColumnPos> {
        const WORK_PER_STEP: u64 = 1024;
        let mut work = 0;
        for (&column, entrants) in self.columns.range_mut(first..) {
            if work >= WORK_PER_STEP {
                return Some(column);
            }
            let mut dice = dice.branch_at(column.x, column.z);
            // The remainder decides by chance whether there is one more.
            let draws = (entrants.count * u64::from(speed).min(PERIOD) + dice.below(PERIOD)) / PERIOD;
            for _ in 0..draws {
                let is_calm = now.saturating_sub(entrants.disturbed_at) >= CALM_TICKS;
                let rank = dice.below(entrants.count);
                let (tile, rank) = entrants.locate(rank);
                if is_calm && tile.able.is_none() && tile.count <= MOST_SURVEYED {
                    tile.survey(land);
                    work += tile.count * WORK_PER_LOOK;
                }
                work += if tile.able.is_some() { 1 } else { WORK_PER_LOOK };
                winners.extend(tile.nth_if_able(rank, land));
            }
            work += 1;
        }
        None
    }
}

impl Entrants {
    /// The tile of the entrant of this rank, and its rank there.
    fn locate(&mut self, mut rank: u64) -> (&mut TileEntrants, u16) {
        for tile in &mut self.tiles {
            match rank.checked_sub(tile.count) {
                Some(left) => rank = left,
                None => return (tile, rank as u16),
            }
        }
        unreachable!("the count is the sum of the tiles'")
    }
}

impl TileEntrants {
    fn survey(&mut self, land: &mut Vicinity) {
        let able = (0_u16..).zip(self.cells.iter()).filter(|&(_, pos)| land.can_act(pos));
        self.able = Some(able.map(|(rank, _)| rank).collect());
    }

    fn nth_if_able(&self, rank: u16, land: &mut Vicinity) -> Option<BlockPos> {
        let nth = || self.cells.nth(rank.into()).expect("it has that many");
        match &self.able {
            Some(able) => able.binary_search(&rank).is_ok().then(nth),
            None => Some(nth()).filter(|&pos| land.can_act(pos)),
        }
    }
}
