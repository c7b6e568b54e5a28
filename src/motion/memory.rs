//! Keeps what a character has read of its world from one step to the next, until the journal tells of a change nearby.
//!
//! Most steps stay among the same few cells, and so read no blocks at all.

use super::{Mover, solids::Gathered};
use crate::{
    access::{ReadVoxels, VoxelView},
    coords::{BlockBox, ColumnPos},
    journal::{Change, Journal, JournalCursor},
};
use bevy::{platform::collections::HashSet, prelude::*};

/// How far away an edit can matter: a block may overhang its cell by one, and its arms depend on its neighbours.
const INFLUENCE: f64 = 2.0;

/// What one character has read.
#[derive(Component, Default)]
pub(super) struct Memory {
    gathered: Gathered,
    /// When that was last known to be true.
    moment: Option<Moment>,
}

/// A world at one time. Movers read the same at equal moments.
#[derive(Clone, Copy, PartialEq)]
struct Moment {
    world: Entity,
    cursor: JournalCursor,
    extent: Option<BlockBox>,
    shapes_edition: u64,
}

/// What has changed in one world since the step before.
#[derive(Default)]
pub(super) struct News {
    /// None while the world is not running.
    now: Option<Moment>,
    /// None if anything at all may have changed.
    before: Option<Moment>,
    changed: HashSet<ColumnPos>,
}

impl News {
    /// The next step's, for the world that `mover` reads.
    pub fn following(&self, world: Entity, voxels: VoxelView, mover: &Mover) -> Self {
        let Some(journal) = voxels.journal().filter(|_| voxels.layout().is_some()) else { return Self::default() };
        let (extent, shapes_edition) = (mover.solids.extent, mover.solids.shapes.edition());
        let now = Moment { world, cursor: journal.end(), extent, shapes_edition };
        let before = self.now.filter(|&before| Moment { cursor: now.cursor, ..before } == now);
        match before.and_then(|before| changed_columns(journal, before.cursor)) {
            Some(changed) => Self { now: Some(now), before, changed },
            None => Self { now: Some(now), ..default() },
        }
    }

    /// Whether `memory` is still true.
    #[inline]
    fn confirm(&self, memory: &Memory) -> bool {
        let is_touched = || {
            let cells = memory.gathered.space().grown(INFLUENCE).cells();
            cells.columns().any(|column| self.changed.contains(&column))
        };
        self.before.is_some() && memory.moment == self.before && (self.changed.is_empty() || !is_touched())
    }
}

impl Memory {
    /// Lends it to `mover` for `work`.
    #[inline]
    pub fn lend<T>(&mut self, mover: &mut Mover, news: &News, work: impl FnOnce(&mut Mover) -> T) -> T {
        if !news.confirm(self) {
            self.gathered.forget();
        }
        core::mem::swap(&mut self.gathered, &mut mover.solids.gathered);
        let result = work(mover);
        core::mem::swap(&mut self.gathered, &mut mover.solids.gathered);
        // A damaged column can become readable with no entry in the journal.
        self.moment = news.now.filter(|_| !self.gathered.has_unloaded());
        result
    }
}

/// None if it may be any.
fn changed_columns(journal: &Journal, mut cursor: JournalCursor) -> Option<HashSet<ColumnPos>> {
    let mut columns = HashSet::default();
    for entry in journal.read(&mut cursor).ok()? {
        columns.insert(match entry.change {
            Change::Cell(cell) => cell.pos.column(),
            Change::Tile(tile) => tile.area().min().column(),
            Change::Column { pos, .. } => pos,
            Change::BlockEntity { .. } => continue,
            Change::Reset => return None,
        });
    }
    Some(columns)
}
