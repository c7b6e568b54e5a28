//! Which entities each column of a world has, and which records hold them.
//!
//! A column's entities are stored in pages. A roster writes only pages that it has read, or that were free. So an
//! entity can enter a column that is not loaded, and a damaged page is never saved over.

use crate::{
    coords::ColumnPos,
    memory::shrink_map,
    store::{
        StoreError, WorldStore,
        components::Watch,
        game_records::{Page, StoredEntity},
        lease::Lease,
        schema::PoseV2,
    },
    unique_queue::UniqueQueue,
};
use bevy::{
    ecs::entity::EntityHashMap,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

/// An entity that is spawned, as it was last loaded or serialized.
pub(super) struct Live {
    pub saved: StoredEntity,
    pub watch: Watch,
    /// Saved components that this app cannot read, kept so that saving does not lose them.
    pub unread: Vec<(String, String)>,
}

#[derive(Default)]
struct Roster {
    present: BTreeSet<Entity>,
    away: VecDeque<StoredEntity>,
    /// The pages whose entities are all in this roster. It writes them to the first, and empties the others.
    pages: Vec<u32>,
    /// Whether its column has been in memory, so that it has every page that can be read.
    is_read: bool,
}

#[derive(Component, Default)]
pub(crate) struct Rosters {
    is_running: bool,
    /// None while the world keeps no edits.
    lease: Option<Arc<Lease>>,
    columns: HashMap<ColumnPos, Roster>,
    live: EntityHashMap<Live>,
    /// The columns whose rosters differ from what the store last took.
    changed: HashSet<ColumnPos>,
    /// The columns whose entities may have to come or go.
    to_review: UniqueQueue<ColumnPos>,
}

impl Rosters {
    /// For a world that starts. Without a store, an entity that unloads is gone.
    pub fn new(store: Option<&WorldStore>) -> Self {
        let mut rosters = Self::default();
        rosters.is_running = true;
        rosters.lease = store.map(|store| store.lease.clone());
        rosters
    }

    pub fn is_idle(&self) -> bool {
        self.to_review.is_empty()
    }

    /// Queues those of `columns` that have a roster.
    pub fn review(&mut self, columns: impl IntoIterator<Item = ColumnPos>) {
        for pos in columns.into_iter().filter(|pos| self.columns.contains_key(pos)) {
            self.to_review.push(pos);
        }
    }

    pub fn next_to_review(&mut self) -> Option<ColumnPos> {
        self.to_review.pop()
    }

    pub fn has_present(&self, pos: ColumnPos) -> bool {
        self.first_present(pos).is_some()
    }

    /// Takes in the pages that were read with a column, and returns what is wrong with those that could not be.
    pub fn adopt(&mut self, pos: ColumnPos, pages: Vec<Page>) -> Vec<StoreError> {
        let roster = self.columns.entry(pos).or_default();
        let mut failures = Vec::new();
        for (page, entities) in pages {
            match entities {
                // The roster was there during the read, and is the newer.
                _ if roster.pages.contains(&page) => {}
                Ok(entities) => {
                    roster.pages.push(page);
                    roster.away.extend(entities);
                }
                Err(error) => failures.push(error),
            }
        }
        self.to_review.push(pos);
        failures
    }

    /// Notes that the column is in memory.
    pub fn mark_read(&mut self, pos: ColumnPos) {
        if let Some(roster) = self.columns.get_mut(&pos) {
            roster.is_read = true;
        }
    }

    /// Hands the store a roster that has nobody present, and forgets it. No task may be reading its column.
    pub fn release(&mut self, pos: ColumnPos) {
        if self.changed.remove(&pos) {
            self.stash(pos);
        }
        // Otherwise every entity that strays into this column would take another page.
        let must_stay = self.columns.get(&pos).is_some_and(|roster| !roster.is_read && !roster.pages.is_empty());
        if !must_stay {
            self.columns.remove(&pos);
            shrink_map(&mut self.columns);
        }
    }

    pub(super) fn is_running(&self) -> bool {
        self.is_running
    }

    pub(in crate::store) fn has_live(&self) -> bool {
        !self.live.is_empty()
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.live.keys().copied()
    }

    pub(super) fn live(&self, entity: Entity) -> Option<&Live> {
        self.live.get(&entity)
    }

    pub(super) fn first_present(&self, pos: ColumnPos) -> Option<Entity> {
        self.columns.get(&pos)?.present.first().copied()
    }

    pub(super) fn first_away(&self, pos: ColumnPos) -> Option<&StoredEntity> {
        self.columns.get(&pos)?.away.front()
    }

    /// Lists an entity that is new to this world, or gives one a newer saved form.
    pub(super) fn file(&mut self, entity: Entity, live: Live) {
        let (pos, old) = (live.saved.pose.column(), self.live.get(&entity).map(|old| &old.saved));
        if old != Some(&live.saved) {
            let from = old.map(|old| old.pose.column());
            self.note_change(entity, from, pos);
        }
        self.live.insert(entity, live);
    }

    /// Gives a listed entity a newer pose.
    pub(super) fn place(&mut self, entity: Entity, pose: PoseV2) {
        let live = self.live.get_mut(&entity).expect("the entity is listed");
        let old = core::mem::replace(&mut live.saved.pose, pose);
        if old != pose {
            self.note_change(entity, Some(old.column()), pose.column());
        }
    }

    /// Takes an entity out of the save.
    pub(super) fn strike(&mut self, entity: Entity) -> Option<Live> {
        let live = self.live.remove(&entity)?;
        self.leave(entity, live.saved.pose.column());
        Some(live)
    }

    /// Keeps only the saved form of an entity, which is about to be despawned.
    pub(super) fn put_away(&mut self, entity: Entity) {
        let saved = self.live.remove(&entity).expect("the entity is listed").saved;
        let pos = saved.pose.column();
        let roster = self.columns.get_mut(&pos).expect("a listed entity has a roster");
        roster.present.remove(&entity);
        if self.lease.is_some() {
            roster.away.push_back(saved);
        }
        self.to_review.push(pos);
    }

    /// Lets `entity` stand for the first one that is away from its column.
    pub(super) fn bring_back(&mut self, entity: Entity, live: Live) {
        let roster = self.columns.get_mut(&live.saved.pose.column()).expect("it comes from this roster");
        roster.away.pop_front();
        roster.present.insert(entity);
        self.live.insert(entity, live);
    }

    /// Notes that an entity which has been brought back has its components now.
    pub(super) fn complete(&mut self, entity: Entity, watch: Watch, unread: Vec<(String, String)>) {
        if let Some(live) = self.live.get_mut(&entity) {
            live.watch = watch;
            live.unread = unread;
        }
    }

    /// Has the next save write every roster from memory, so that a copy does not need their stored records.
    pub(in crate::store) fn mark_all_changed(&mut self) {
        self.changed.extend(self.columns.keys().copied());
    }

    /// Hands every changed roster to the store.
    pub(in crate::store) fn stash_all(&mut self) {
        for pos in core::mem::take(&mut self.changed) {
            self.stash(pos);
        }
    }

    fn note_change(&mut self, entity: Entity, from: Option<ColumnPos>, to: ColumnPos) {
        self.changed.insert(to);
        if from == Some(to) {
            return;
        }
        if let Some(from) = from {
            self.leave(entity, from);
        }
        self.columns.entry(to).or_default().present.insert(entity);
        self.to_review.push(to);
    }

    fn leave(&mut self, entity: Entity, pos: ColumnPos) {
        self.columns.get_mut(&pos).expect("a listed entity has a roster").present.remove(&entity);
        self.changed.insert(pos);
    }

    fn stash(&mut self, pos: ColumnPos) {
        let (Some(lease), Some(roster)) = (&self.lease, self.columns.get_mut(&pos)) else { return };
        let present = roster.present.iter().map(|entity| &self.live[entity].saved);
        let mut entities: Vec<_> = present.chain(&roster.away).cloned().collect();
        let mut records = lease.buffer.game_records();
        if roster.pages.is_empty() && !entities.is_empty() {
            roster.pages.push(records.free_page(pos));
        }
        for &page in &roster.pages {
            records.stash_page(pos, page, core::mem::take(&mut entities));
        }
    }
}

impl Drop for Rosters {
    fn drop(&mut self) {
        self.stash_all();
    }
}
