//! Draws random ticks among the blocks that want them, so that other blocks cost nothing.

use super::{dice::Dice, handlers::Handlers};
use crate::{
    access::ReadVoxels,
    coords::{BlockPos, ColumnPos, TilePos},
    storage::CellSet,
};
use std::collections::{BTreeMap, BTreeSet};

/// A block gets `speed` random ticks in this many ticks.
const PERIOD: u64 = 4096;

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
    /// From the floor up, each with its length.
    tiles: Vec<(u64, CellSet)>,
}

impl Lottery {
    pub fn mark_stale(&mut self, tile: TilePos) {
        self.stale.insert(tile);
    }

    pub fn remove(&mut self, column: ColumnPos) {
        self.columns.remove(&column);
        let tiles: Vec<_> = self.stale.range(column.tile(i32::MIN)..=column.tile(i32::MAX)).copied().collect();
        tiles.iter().for_each(|tile| _ = self.stale.remove(tile));
    }

    /// Looks at one stale tile, and returns whether there was one.
    pub fn update_one(&mut self, voxels: &impl ReadVoxels, handlers: &Handlers) -> bool {
        let Some(tile) = self.stale.pop_first() else { return false };
        let cells =
            voxels.select(tile, |block| handlers.wants_random_ticks(block)).ok().filter(|cells| !cells.is_empty());
        if cells.is_none() && !self.columns.contains_key(&tile.column()) {
            return true;
        }
        let entrants = self.columns.entry(tile.column()).or_default();
        entrants.tiles.retain(|(_, other)| other.tile() != tile);
        let index = entrants.tiles.partition_point(|(_, other)| other.tile() < tile);
        entrants.tiles.splice(index..index, cells.map(|cells| (cells.len() as u64, cells)));
        entrants.count = entrants.tiles.iter().map(|(count, _)| count).sum();
        if entrants.count == 0 {
            self.columns.remove(&tile.column());
        }
        true
    }

    /// Draws in the columns from `first` on, until it has done one step's worth. Returns where to go on.
    pub fn draw(&self, first: ColumnPos, dice: Dice, speed: u32, winners: &mut Vec<BlockPos>) -> Option<ColumnPos> {
        const WORK_PER_STEP: u64 = 1024;
        let mut work = 0;
        for (&column, entrants) in self.columns.range(first..) {
            if work >= WORK_PER_STEP {
                return Some(column);
            }
            let mut dice = dice.branch_at(column.x, column.z);
            // The remainder decides by chance whether there is one more.
            let draws = (entrants.count * u64::from(speed).min(PERIOD) + dice.below(PERIOD)) / PERIOD;
            winners.extend((0..draws).map(|_| entrants.nth(dice.below(entrants.count))));
            work += 1 + draws;
        }
        None
    }
}

impl Entrants {
    fn nth(&self, mut n: u64) -> BlockPos {
        for (count, cells) in &self.tiles {
            match n.checked_sub(*count) {
                Some(left) => n = left,
                None => return cells.nth(n as usize).expect("it has that many"),
            }
        }
        unreachable!("the count is the sum of the tiles'")
    }
}
