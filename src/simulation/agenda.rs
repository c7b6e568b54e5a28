//! All that is pending in one world, and the columns in which it may happen.

use super::{
    cells::index_of,
    handlers::Handlers,
    pending::{Pending, Subject, Timer},
    random::Lottery,
    range::Range,
    record,
    ticks::{Request, Requests},
};
use crate::{
    access::{AccessError, EditVoxels, ReadVoxels},
    coords::{ColumnPos, TilePos},
    journal::{Cause, CellChange, Change, ColumnEvent, Entry, JournalCursor},
};
use bevy::{platform::collections::HashSet, prelude::*};
use std::collections::{BTreeMap, BTreeSet, btree_map};

/// A column's own data has what is pending there. This has drafts for the columns that tick or have just been edited.
#[derive(Component, Default)]
pub(super) struct Agenda {
    pub range: Range,
    pub lottery: Lottery,
    /// None until the world's clock has been read.
    cursor: Option<JournalCursor>,
    drafts: BTreeMap<ColumnPos, Draft>,
    /// The columns that do not have their drafts yet.
    unsaved: Vec<ColumnPos>,
    /// In range, and with all eight neighbours there.
    ticking: HashSet<ColumnPos>,
    /// In range, and perhaps able to tick by now.
    candidates: BTreeSet<ColumnPos>,
}

struct Draft {
    pending: Pending,
    is_ticking: bool,
    is_unsaved: bool,
}

impl Draft {
    fn edit(&mut self, column: ColumnPos, unsaved: &mut Vec<ColumnPos>) -> &mut Pending {
        if !core::mem::replace(&mut self.is_unsaved, true) {
            unsaved.push(column);
        }
        &mut self.pending
    }
}

/// What reading the journal found.
#[derive(Default)]
pub(super) struct News {
    pub has_edits: bool,
    /// Whether any edit was more than a source's revision.
    pub has_waking_edits: bool,
    pub has_restarted: bool,
}

impl Agenda {
    /// Takes in what has happened in the world since the last call. `read_clock` is for when it has started over.
    pub fn follow(
        &mut self,
        voxels: &mut impl EditVoxels,
        handlers: &Handlers,
        now: &mut u64,
        read_clock: impl Fn() -> u64,
    ) -> News {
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
        for run in entries[last_reset.unwrap_or(0)..].chunk_by(are_cells_of_one_tile) {
            if self.take_in(run, voxels, handlers, *now) {
                news.has_edits = true;
                news.has_waking_edits |= wakes_blocks(&run[0]);
            }
        }
        news
    }

    /// `run` is one entry, or single cells of one tile. Returns whether it edits blocks.
    fn take_in(&mut self, run: &[Entry], voxels: &mut impl EditVoxels, handlers: &Handlers, now: u64) -> bool {
        let wakes = wakes_blocks(&run[0]);
        match &run[0].change {
            Change::Cell(first) => {
                let (tile, cells) = (first.pos.tile(), run.iter().filter_map(single_cell));
                if wakes && let Some(pending) = self.pending_mut(voxels, tile.column(), now) {
                    pending.changed.insert_all(tile, cells.clone().map(|cell| cell.pos));
                }
                if cells.flat_map(|cell| [cell.old, cell.new]).any(|block| handlers.may_want_random_ticks(block)) {
                    self.mark_stale(tile);
                }
                self.lottery.disturb(tile.column(), now);
                return true;
            }
            Change::Tile(change) => {
                let cells = change.positions();
                if wakes && let Some(pending) = self.pending_mut(voxels, cells.tile().column(), now) {
                    pending.changed.add(&cells);
                }
                self.mark_stale(cells.tile());
                self.lottery.disturb(cells.tile().column(), now);
                return true;
            }
            Change::Column { pos, event: ColumnEvent::Loaded, .. } => {
                self.candidates.extend(pos.around().filter(|&near| self.range.contains(near)));
            }
            Change::Column { pos, .. } => pos.around().for_each(|near| self.stop_ticking(near)),
            _ => {}
        }
        false
    }

    fn mark_stale(&mut self, tile: TilePos) {
        if self.ticking.contains(&tile.column()) {
            self.lottery.mark_stale(tile);
        }
    }

    pub fn take_requests(&mut self, requests: &mut Requests, voxels: &mut impl EditVoxels, now: u64) {
        for (pos, request) in requests.0.drain(..) {
            let Some(pending) = self.pending_mut(voxels, pos.column(), now) else { continue };
            let timer = |delay| [Timer::after(delay, now, index_of(pos))];
            match request {
                Request::Wake => pending.changed.insert_all(pos.tile(), [pos]),
                Request::Tick { channel: Some(name), delay } => {
                    pending.schedule(pos.tile(), Subject::Channel(name), timer(delay));
                }
                Request::Tick { channel: None, delay } => {
                    let Ok(block) = voxels.block(pos) else { continue };
                    pending.schedule(pos.tile(), Subject::Block(voxels.registry().info(block).name()), timer(delay));
                }
            }
        }
    }

    /// What is pending in a column, to change it. None if the column cannot be read.
    pub fn pending_mut(&mut self, voxels: &mut impl EditVoxels, column: ColumnPos, now: u64) -> Option<&mut Pending> {
        let draft = match self.drafts.entry(column) {
            btree_map::Entry::Occupied(draft) => draft.into_mut(),
            btree_map::Entry::Vacant(place) => {
                let pending = record::load(voxels, column, now)?;
                place.insert(Draft { pending, is_ticking: self.ticking.contains(&column), is_unsaved: false })
            }
        };
        Some(draft.edit(column, &mut self.unsaved))
    }

    /// The first column from `first` on that ticks, and in which `has_work`.
    pub fn find(&mut self, first: ColumnPos, has_work: impl Fn(&Pending) -> bool) -> Option<(ColumnPos, &mut Pending)> {
        let mut drafts = self.drafts.range_mut(first..);
        let (&column, draft) = drafts.find(|(_, draft)| draft.is_ticking && has_work(&draft.pending))?;
        Some((column, draft.edit(column, &mut self.unsaved)))
    }

    /// How many columns [`Self::put_away`] would write to.
    pub fn unsaved_columns(&self) -> usize {
        self.unsaved.len()
    }

    /// Gives every column what is pending in it.
    pub fn put_away(&mut self, voxels: &mut impl EditVoxels, now: u64) {
        for column in self.unsaved.drain(..) {
            let draft = self.drafts.get_mut(&column).expect("a draft stays until it is put away");
            draft.is_unsaved = false;
            record::store(voxels, column, &draft.pending, now);
            if draft.pending.is_empty() || !draft.is_ticking {
                self.drafts.remove(&column);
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
        if let Some(draft) = self.drafts.get_mut(&column) {
            draft.is_ticking = true;
        } else {
            let Some(pending) = record::load(voxels, column, now) else { return true };
            if !pending.is_empty() {
                self.drafts.insert(column, Draft { pending, is_ticking: true, is_unsaved: false });
            }
        }
        self.ticking.insert(column);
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
            self.lottery.remove(column);
            match self.drafts.get_mut(&column) {
                Some(draft) if draft.is_unsaved => draft.is_ticking = false,
                _ => _ = self.drafts.remove(&column),
            }
        }
    }
}

fn single_cell(entry: &Entry) -> Option<CellChange> {
    if let Change::Cell(cell) = entry.change { Some(cell) } else { None }
}

fn are_cells_of_one_tile(a: &Entry, b: &Entry) -> bool {
    let shares_tile = single_cell(a).zip(single_cell(b)).is_some_and(|(a, b)| a.pos.tile() == b.pos.tile());
    shares_tile && wakes_blocks(a) == wakes_blocks(b)
}

/// What a source revises is at rest, like all that it gives.
fn wakes_blocks(entry: &Entry) -> bool {
    entry.cause != Cause::Source
}

fn tiles_of<V: ReadVoxels>(column: ColumnPos, voxels: &V) -> impl Iterator<Item = TilePos> + use<V> {
    let heights = voxels.layout().map_or(0..0, |layout| layout.y_range());
    heights.step_by(16).map(move |y| column.corner(y).tile())
}
