//! What waits to happen in one column.

use super::cells::{CellIndex, position};
use crate::{
    coords::{BlockPos, TilePos},
    storage::CellSet,
};
use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

/// A queue starts with room for these, since a flood fills each in several small steps.
const USUAL_TIMERS: usize = 16;

/// A column's share of the ticks to come. Everything in it is in an order that depends only on its content.
#[derive(Default)]
pub(super) struct Pending {
    /// Edited cells. They wake their neighbours once the columns around are there.
    pub changed: Cells,
    /// Cells whose neighbour update is due.
    pub woken: Cells,
    /// Sorted by tile and subject.
    queues: Vec<Queue>,
}

/// Positions in one column.
#[derive(Default)]
pub(super) struct Cells(Vec<CellSet>);

/// What a scheduled tick is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Subject<'a> {
    /// The block of this name, so that its tick does not go to another that takes its place.
    Block(&'a str),
    Channel(&'a str),
}

/// One scheduled tick.
#[derive(Clone, Copy)]
pub(super) struct Timer {
    pub cell: CellIndex,
    pub due: u64,
}

/// The scheduled ticks of one subject in one tile.
pub(super) struct Queue {
    tile: TilePos,
    name: SmolStr,
    is_channel: bool,
    /// Sorted by cell, with at most one for each.
    timers: Vec<Timer>,
    /// When the first of them is due.
    earliest: u64,
}

impl Timer {
    /// A delay is at least one tick.
    pub fn after(delay: u32, now: u64, cell: CellIndex) -> Self {
        Self { cell, due: now.saturating_add(delay.max(1).into()) }
    }
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sets(&self) -> &[CellSet] {
        &self.0
    }

    /// `positions` lie in `tile`, and are at least one.
    pub fn insert_all(&mut self, tile: TilePos, positions: impl IntoIterator<Item = BlockPos>) {
        let set = self.set_of(tile);
        positions.into_iter().for_each(|pos| _ = set.insert(pos));
    }

    pub fn add(&mut self, cells: &CellSet) {
        *self.set_of(cells.tile()) |= cells;
    }

    /// Takes those of the lowest tile.
    pub fn pop(&mut self) -> Option<CellSet> {
        self.0.pop()
    }

    fn set_of(&mut self, tile: TilePos) -> &mut CellSet {
        let index = self.0.binary_search_by(|set| tile.0.y.cmp(&set.tile().0.y)).unwrap_or_else(|index| {
            self.0.insert(index, CellSet::new(tile));
            index
        });
        &mut self.0[index]
    }
}

impl Queue {
    fn new(tile: TilePos, subject: Subject) -> Self {
        let (Subject::Block(name) | Subject::Channel(name)) = subject;
        let is_channel = matches!(subject, Subject::Channel(_));
        Self { tile, name: name.into(), is_channel, timers: Vec::with_capacity(USUAL_TIMERS), earliest: u64::MAX }
    }

    pub fn subject(&self) -> Subject<'_> {
        if self.is_channel { Subject::Channel(&self.name) } else { Subject::Block(&self.name) }
    }

    /// Moves up to `most` of the ticks that are due first to `taken`, in the order of their cells.
    pub fn take_earliest(&mut self, most: usize, taken: &mut Vec<BlockPos>) {
        let (tile, due, full) = (self.tile, self.earliest, taken.len() + most);
        // In a flood they are all due at once.
        if self.timers.len() <= most && self.timers.iter().all(|timer| timer.due == due) {
            taken.extend(self.timers.drain(..).map(|timer| position(tile, timer.cell)));
        }
        self.timers.retain(|timer| {
            let is_taken = timer.due == due && taken.len() < full;
            if is_taken {
                taken.push(position(tile, timer.cell));
            }
            !is_taken
        });
        self.earliest = self.timers.iter().map(|timer| timer.due).min().unwrap_or(u64::MAX);
    }

    #[inline]
    fn insert(&mut self, timer: Timer) {
        self.earliest = self.earliest.min(timer.due);
        if self.timers.last().is_none_or(|last| last.cell < timer.cell) {
            self.timers.push(timer);
            return;
        }
        match self.timers.binary_search_by_key(&timer.cell, |other| other.cell) {
            Ok(index) => self.timers[index].due = self.timers[index].due.min(timer.due),
            Err(index) => self.timers.insert(index, timer),
        }
    }

    fn cells_by_due(&self) -> Vec<(u64, CellSet)> {
        let mut timers = self.timers.clone();
        timers.sort_unstable_by_key(|timer| timer.due);
        let group = |timers: &[Timer]| {
            let mut cells = CellSet::new(self.tile);
            timers.iter().for_each(|timer| _ = cells.insert(position(self.tile, timer.cell)));
            (timers[0].due, cells)
        };
        timers.chunk_by(|a, b| a.due == b.due).map(group).collect()
    }
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.woken.is_empty() && self.queues.is_empty()
    }

    /// If a cell already waits for the same subject, the sooner time counts.
    pub fn schedule(&mut self, tile: TilePos, subject: Subject, timers: impl IntoIterator<Item = Timer>) {
        let mut timers = timers.into_iter().peekable();
        if timers.peek().is_none() {
            return;
        }
        let key = (tile.0.y, subject);
        let found = self.queues.binary_search_by(|queue| (queue.tile.0.y, queue.subject()).cmp(&key));
        let index = found.unwrap_or_else(|index| {
            self.queues.insert(index, Queue::new(tile, subject));
            index
        });
        let queue = &mut self.queues[index];
        queue.timers.reserve(timers.size_hint().0);
        timers.for_each(|timer| queue.insert(timer));
    }

    pub fn has_due(&self, now: u64) -> bool {
        self.queues.iter().any(|queue| queue.earliest <= now)
    }

    /// Lets `take` have the first queue in which a tick is due, if there is one.
    pub fn take_due(&mut self, now: u64, take: impl FnOnce(&mut Queue)) {
        let Some(index) = self.queues.iter().position(|queue| queue.earliest <= now) else { return };
        take(&mut self.queues[index]);
        if self.queues[index].timers.is_empty() {
            self.queues.remove(index);
        }
    }

    /// Every scheduled tick, in groups of one tile, subject and time.
    pub fn scheduled(&self) -> impl Iterator<Item = (Subject<'_>, u64, CellSet)> {
        self.queues
            .iter()
            .flat_map(|queue| queue.cells_by_due().into_iter().map(move |(due, cells)| (queue.subject(), due, cells)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::ColumnPos;
    use std::collections::BTreeMap;

    #[test]
    fn ticks_come_as_from_a_plain_table() {
        let (mut rng, mut pending) = (fastrand::Rng::with_seed(4), Pending::default());
        let mut plain = BTreeMap::<(TilePos, CellIndex), u64>::new();
        for now in 0..300 {
            for _ in 0..rng.usize(..4) {
                let tile = ColumnPos::new(2, -3).tile(rng.i32(-1..2));
                let timers: Vec<_> =
                    (0..rng.usize(..20)).map(|_| Timer::after(rng.u32(..9), now, rng.u16(..99))).collect();
                for timer in &timers {
                    let due = plain.entry((tile, timer.cell)).or_insert(timer.due);
                    *due = timer.due.min(*due);
                }
                pending.schedule(tile, Subject::Channel("test"), timers);
            }
            assert_eq!(pending.scheduled().map(|(.., cells)| cells.len()).sum::<usize>(), plain.len());
            let mut taken = Vec::new();
            while pending.has_due(now) {
                pending.take_due(now, |queue| queue.take_earliest(3, &mut taken));
            }
            let due = plain.iter().filter(|&(_, &due)| due <= now);
            assert_eq!(taken, due.map(|(&(tile, cell), _)| position(tile, cell)).collect::<Vec<_>>());
            plain.retain(|_, due| *due > now);
        }
    }
}
