//! All that is pending in one world, and the columns in which it may happen.

use super::{
    pending::{Pending, Subject},
    random::Lottery,
    range::Range,
    record,
    ticks::{Request, Requests},
};
use crate::{
    access::{AccessError, EditVoxels, ReadVoxels},
    coords::{ColumnPos, TilePos},
    journal::{Cause, Change, ColumnEvent, Entry, JournalCursor},
};
use bevy::{
    platform::collections::{HashMap, HashSet, hash_map},
    prelude::*,
};
use std::collections::BTreeSet;

/// A column's own data has what is pending there. This is a copy for the columns that tick or have just been edited.
#[derive(Component, Default)]
pub(super) struct Agenda {
    pub range: Range,
    pub lottery: Lottery,
    /// None until the world's clock has been read.
    cursor: Option<JournalCursor>,
    copies: HashMap<ColumnPos, Pending>,
    /// The copies that their columns do not have yet.
    unsaved: HashSet<ColumnPos>,
    /// In range, and with all eight neighbours there.
    ticking: HashSet<ColumnPos>,
    /// Those of them in which something may be pending.
    busy: BTreeSet<ColumnPos>,
    /// In range, and perhaps able to tick by now.
    candidates: BTreeSet<ColumnPos>,
}

/// What reading the journal found.
#[derive(Default)]
pub(super) struct News {
    pub last_edited: Option<TilePos>,
    /// Whether any edit was more than a source's revision.
    pub has_waking_edits: bool,
    pub has_restarted: bool,
}

impl Agenda {
    /// Takes in what has happened in the world since the last call. `read_clock` is for when it has started over.
    pub fn follow(&mut self, voxels: &mut impl EditVoxels, now: &mut u64, read_clock: impl Fn() -> u64) -> News {
        let Some(journal) = voxels.journal() else { return News::default() };
        let mut news = News { has_restarted: self.cursor.is_none(), ..default() };
        let entries = journal.read(self.cursor.get_or_insert_with(|| journal.start())).unwrap_or_else(|lagged| {
            warn!("some edits wake no blocks: {lagged}");
            news.has_restarted = true;
            Vec::new()
        });
        let last_reset = entries.iter().rposition(|entry| matches!(entry.change, Change::Reset));
        if news.has_restarted || last_reset.is_some() {
            news.has_restarted = true;
            *now = read_clock();
            *self = Self { range: core::mem::take(&mut self.range), cursor: self.cursor, ..default() };
            self.candidates.extend(self.range.columns());
        }
        for entry in &entries[last_reset.unwrap_or(0)..] {
            let Some(tile) = self.take_in(entry, voxels, *now) else { continue };
            news.has_waking_edits |= wakes_blocks(entry);
            if news.last_edited.replace(tile) != Some(tile) && self.ticking.contains(&tile.column()) {
                self.lottery.mark_stale(tile);
            }
        }
        news
    }

    /// Returns the tile that the entry edits, if it does.
    fn take_in(&mut self, entry: &Entry, voxels: &mut impl EditVoxels, now: u64) -> Option<TilePos> {
        let wakes = wakes_blocks(entry);
        match &entry.change {
            Change::Cell(cell) => {
                if wakes && let Some(pending) = self.pending_mut(voxels, cell.pos.column(), now) {
                    pending.changed.insert(cell.pos);
                }
                return Some(cell.pos.tile());
            }
            Change::Tile(change) => {
                let cells = change.positions();
                if wakes && let Some(pending) = self.pending_mut(voxels, cells.tile().column(), now) {
                    pending.changed.add(&cells);
                }
                return Some(cells.tile());
            }
            Change::Column { pos, event: ColumnEvent::Loaded, .. } => {
                self.candidates.extend(pos.around().filter(|&near| self.range.contains(near)));
            }
            Change::Column { pos, .. } => pos.around().for_each(|near| self.stop_ticking(near)),
            _ => {}
        }
        None
    }

    pub fn take_requests(&mut self, requests: &mut Requests, voxels: &mut impl EditVoxels, now: u64) {
        for (pos, request) in requests.0.drain(..) {
            let Some(pending) = self.pending_mut(voxels, pos.column(), now) else { continue };
            let due = |delay: u32| now.saturating_add(delay.max(1).into());
            match request {
                Request::Wake => pending.changed.insert(pos),
                Request::Tick { channel: Some(name), delay } => {
                    pending.schedule(pos, Subject::Channel(name), due(delay));
                }
                Request::Tick { channel: None, delay } => {
                    let Ok(block) = voxels.block(pos) else { continue };
                    pending.schedule(pos, Subject::Block(voxels.registry().info(block).name()), due(delay));
                }
            }
        }
    }

    /// What is pending in a column, to change it. None if the column cannot be read.
    pub fn pending_mut(&mut self, voxels: &mut impl EditVoxels, column: ColumnPos, now: u64) -> Option<&mut Pending> {
        let pending = match self.copies.entry(column) {
            hash_map::Entry::Occupied(copy) => copy.into_mut(),
            hash_map::Entry::Vacant(place) => place.insert(record::load(voxels, column, now)?),
        };
        if self.unsaved.insert(column) && self.ticking.contains(&column) {
            self.busy.insert(column);
        }
        Some(pending)
    }

    /// The first column from `first` on that ticks, and in which `has_work`.
    pub fn find(&mut self, first: ColumnPos, has_work: impl Fn(&Pending) -> bool) -> Option<(ColumnPos, &mut Pending)> {
        let column = *self.busy.range(first..).find(|column| has_work(&self.copies[*column]))?;
        self.unsaved.insert(column);
        Some((column, self.copies.get_mut(&column)?))
    }

    /// Gives every column what is pending in it.
    pub fn put_away(&mut self, voxels: &mut impl EditVoxels, now: u64) {
        for column in self.unsaved.drain() {
            let pending = &self.copies[&column];
            record::store(voxels, column, pending, now);
            if pending.is_empty() || !self.ticking.contains(&column) {
                self.copies.remove(&column);
                self.busy.remove(&column);
            }
        }
    }

    /// Takes in columns that have come into range or gone out of it.
    pub fn review(&mut self, columns: impl IntoIterator<Item = ColumnPos>) {
        for column in columns {
            if self.range.contains(column) {
                self.candidates.insert(column);
            } else {
                self.stop_ticking(column);
            }
        }
    }

    /// Starts one candidate ticking if it can, and returns whether there was one.
    pub fn admit_one(&mut self, voxels: &mut impl EditVoxels, now: u64) -> bool {
        let Some(column) = self.candidates.pop_first() else { return false };
        // A column that is damaged, or past the edge of the world, will never come. It acts as a wall.
        let is_missing = |near| matches!(voxels.column_data(near, ""), Err(AccessError::Unloaded(_)));
        if self.ticking.contains(&column) || !self.range.contains(column) || column.around().any(is_missing) {
            return true;
        }
        if !self.copies.contains_key(&column) {
            let Some(pending) = record::load(voxels, column, now) else { return true };
            self.copies.extend((!pending.is_empty()).then_some((column, pending)));
        }
        self.ticking.insert(column);
        self.busy.extend(self.copies.contains_key(&column).then_some(column));
        tiles_of(column, voxels).for_each(|tile| self.lottery.mark_stale(tile));
        true
    }

    /// For when other blocks have come to want random ticks.
    pub fn mark_all_stale(&mut self, voxels: &impl ReadVoxels) {
        self.ticking.iter().flat_map(|&column| tiles_of(column, voxels)).for_each(|tile| self.lottery.mark_stale(tile));
    }

    pub fn is_ticking(&self, column: ColumnPos) -> bool {
        self.ticking.contains(&column)
    }

    fn stop_ticking(&mut self, column: ColumnPos) {
        if self.ticking.remove(&column) {
            self.busy.remove(&column);
            self.lottery.remove(column);
            if !self.unsaved.contains(&column) {
                self.copies.remove(&column);
            }
        }
    }
}

/// What a source revises is at rest, like all that it gives.
fn wakes_blocks(entry: &Entry) -> bool {
    entry.cause != Cause::Source
}

fn tiles_of<V: ReadVoxels>(column: ColumnPos, voxels: &V) -> impl Iterator<Item = TilePos> + use<V> {
    let heights = voxels.layout().map_or(0..0, |layout| layout.y_range());
    heights.step_by(16).map(move |y| column.corner(y).tile())
}
