//! What waits to happen in one column.

use crate::{
    coords::{BlockPos, TilePos},
    storage::CellSet,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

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

/// The scheduled ticks of one subject in one tile.
struct Queue {
    name: Box<str>,
    is_channel: bool,
    waiting: CellSet,
    by_due: BTreeMap<u64, Vec<BlockPos>>,
}

impl Cells {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn sets(&self) -> &[CellSet] {
        &self.0
    }

    pub fn insert(&mut self, pos: BlockPos) {
        self.set_of(pos.tile()).insert(pos);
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
    fn subject(&self) -> Subject<'_> {
        if self.is_channel { Subject::Channel(&self.name) } else { Subject::Block(&self.name) }
    }

    fn has_due(&self, now: u64) -> bool {
        self.by_due.first_key_value().is_some_and(|(&due, _)| due <= now)
    }

    /// Takes `pos` out of `by_due` if it waits until after `due`, and returns whether it did.
    fn withdraw_if_after(&mut self, pos: BlockPos, due: u64) -> bool {
        let mut later = self.by_due.iter_mut().rev().take_while(|(time, _)| **time > due);
        let Some((&time, positions)) = later.find(|(_, positions)| positions.contains(&pos)) else { return false };
        positions.retain(|&other| other != pos);
        if positions.is_empty() {
            self.by_due.remove(&time);
        }
        true
    }
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.woken.is_empty() && self.queues.is_empty()
    }

    /// If `pos` already waits for the same subject, the sooner time counts.
    pub fn schedule(&mut self, pos: BlockPos, subject: Subject, due: u64) {
        let key = (pos.tile().0.y, subject);
        let found = self.queues.binary_search_by(|queue| (queue.waiting.tile().0.y, queue.subject()).cmp(&key));
        let index = found.unwrap_or_else(|index| {
            let (Subject::Block(name) | Subject::Channel(name)) = subject;
            let is_channel = matches!(subject, Subject::Channel(_));
            let queue =
                Queue { name: name.into(), is_channel, waiting: CellSet::new(pos.tile()), by_due: BTreeMap::new() };
            self.queues.insert(index, queue);
            index
        });
        let queue = &mut self.queues[index];
        if queue.waiting.insert(pos) || queue.withdraw_if_after(pos, due) {
            queue.by_due.entry(due).or_default().push(pos);
        }
    }

    pub fn has_due(&self, now: u64) -> bool {
        self.queues.iter().any(|queue| queue.has_due(now))
    }

    /// Takes up to `most` of the ticks that are due, all of one subject, and returns what `take` makes of them.
    pub fn take_due<T>(&mut self, now: u64, most: usize, take: impl FnOnce(Subject, &[BlockPos]) -> T) -> Option<T> {
        let index = self.queues.iter().position(|queue| queue.has_due(now))?;
        let queue = &mut self.queues[index];
        let mut earliest = queue.by_due.first_entry().expect("it is due");
        let positions = earliest.get_mut();
        // The order of asking is not saved, so it must not matter.
        positions.sort_unstable_by_key(|pos| (pos.y, pos.z, pos.x));
        let taken: Vec<_> = positions.drain(..most.min(positions.len())).collect();
        if positions.is_empty() {
            earliest.remove();
        }
        taken.iter().for_each(|&pos| queue.waiting.remove(pos));
        let result = take(queue.subject(), &taken);
        if queue.by_due.is_empty() {
            self.queues.remove(index);
        }
        Some(result)
    }

    /// Every scheduled tick, in groups of one tile, subject and time.
    pub fn scheduled(&self) -> impl Iterator<Item = (Subject<'_>, u64, &[BlockPos])> {
        self.queues.iter().flat_map(|queue| queue.by_due.iter().map(|(&due, cells)| (queue.subject(), due, &cells[..])))
    }
}
