//! Keeps the serialized form of block entities up to date.
//!
//! Games change them through ordinary queries, so their change ticks are the only sign. The same rounds of checks cover
//! the entities that are saved with their chunk.

use super::{
    ColumnRecord,
    entities::{Depth, entities_of, refresh},
    saved_entity::{Capture, SavedEntity},
    tick_just_before,
    unsaved::Unsaved,
};
use crate::{
    coords::ColumnPos,
    journal::{BlockEntityEvent, Cause, Change, Journal},
    world::{BlockEntity, ChunkMap, read_column},
};
use bevy::{
    ecs::{change_detection::Tick, world::DeferredWorld},
    prelude::*,
};

/// One step of a round ends after this many block entities, or after serializing this many.
const CHECKS_PER_STEP: usize = 256;
const CAPTURES_PER_STEP: usize = 8;

/// Spawns a block entity that has come with its column.
pub(crate) fn restore_block_entity(ecs: &mut World, world: Entity, saved: SavedEntity) {
    let entity = saved.spawn(ecs, world);
    let now = ecs.increment_change_tick();
    // One of the game's observers may have despawned it already.
    let Ok(spawned) = ecs.get_entity(entity) else { return };
    let pos = saved.pos;
    let capture = Capture::of_restored(saved, ecs, spawned, now);
    if let Some(mut map) = ecs.get_mut::<ChunkMap>(world) {
        map.block_entities.insert(pos, entity);
    }
    if let Some(journal) = ecs.get::<Journal>(world) {
        journal.record(Cause::Streaming, [Change::BlockEntity { pos, entity, event: BlockEntityEvent::Loaded }]);
    }
    if let Some(mut unsaved) = ecs.get_mut::<Unsaved>(world) {
        unsaved.captures.entry(pos.column()).or_default().insert(pos, capture);
    }
}

/// Hands the store those of `columns` that have changed, because they are about to unload.
pub(crate) fn stash_columns(ecs: &mut DeferredWorld, world: Entity, columns: impl Iterator<Item = ColumnPos>) {
    for pos in columns {
        let Some(map) = ecs.get::<ChunkMap>(world) else { return };
        let entities = map.block_entities.in_column(pos).map(|(_, entity)| entity).collect();
        capture_each(ecs, world, entities);
        if let Some(mut unsaved) = ecs.get_mut::<Unsaved>(world) {
            unsaved.release(pos);
        }
    }
}

/// Serializes every entity, which also catches the changes that bypassed change detection.
pub(super) fn capture_all(ecs: &mut DeferredWorld, world: Entity) {
    let entities = all_of(ecs, world);
    capture_each(ecs, world, entities);
    let now = tick_just_before(ecs);
    for entity in entities_of(ecs, world) {
        refresh(ecs, entity, Depth::Everything, now);
    }
}

/// Serializes the entities that have changed.
pub(super) fn capture_changed(ecs: &mut World, world: Entity) {
    let now = ecs.increment_change_tick();
    for entity in changed_in(ecs, world, now) {
        capture(&mut ecs.into(), world, entity, now);
    }
    for entity in entities_of(ecs, world) {
        refresh(&mut ecs.into(), entity, Depth::Changes, now);
    }
}

/// It cannot be spread over frames, since a save holds one moment. So it compares only ticks, a column at a time.
fn changed_in(ecs: &World, world: Entity, now: Tick) -> Vec<Entity> {
    let (Some(map), Some(unsaved)) = (ecs.get::<ChunkMap>(world), ecs.get::<Unsaved>(world)) else { return Vec::new() };
    let mut changed = Vec::new();
    for column in map.block_entities.columns() {
        let captures = unsaved.captures.get(&column);
        for (pos, entity) in map.block_entities.in_column(column) {
            let last = captures.and_then(|captures| captures.get(&pos));
            if ecs.get_entity(entity).is_ok_and(|found| last.is_none_or(|last| last.is_outdated(found, now))) {
                changed.push(entity);
            }
        }
    }
    changed
}

/// Begins a new round of checks over all entities.
pub(super) fn start_round(ecs: &mut World, world: Entity) {
    let mut entities = all_of(ecs, world);
    entities.extend(entities_of(ecs, world));
    if let Some(mut unsaved) = ecs.get_mut::<Unsaved>(world) {
        unsaved.to_check = entities.into();
    }
}

pub(super) fn is_round_over(ecs: &World, world: Entity) -> bool {
    ecs.get::<Unsaved>(world).is_none_or(|unsaved| unsaved.to_check.is_empty())
}

/// Goes on with the round for a moment.
pub(super) fn step_round(ecs: &mut World, world: Entity) {
    let now = ecs.increment_change_tick();
    let mut captures = 0;
    for _ in 0..CHECKS_PER_STEP {
        let next = ecs.get_mut::<Unsaved>(world).and_then(|mut unsaved| unsaved.to_check.pop_front());
        let Some(entity) = next else { return };
        captures += usize::from(check(ecs, world, entity, now));
        if captures == CAPTURES_PER_STEP {
            return;
        }
    }
}

/// Keeps a copy of every loaded column that is saved whole, so that the next save does not need its stored record.
pub(super) fn keep_whole_columns(ecs: &mut World, world: Entity, stored: Vec<ColumnPos>) {
    for pos in stored {
        if read_column(ecs, world, pos).is_some_and(|(_, state, _)| state.provenance.is_saved_whole()) {
            keep_column(&mut ecs.into(), world, pos);
        }
    }
}

/// Puts a new block entity first in line.
pub(super) fn note_added(add: On<Add, BlockEntity>, mut ecs: DeferredWorld) {
    let Some(world) = ecs.get::<BlockEntity>(add.entity).map(BlockEntity::world) else { return };
    if let Some(mut unsaved) = ecs.get_mut::<Unsaved>(world)
        && unsaved.has_save()
    {
        unsaved.to_check.push_front(add.entity);
    }
}

/// A block entity that goes while its column stays is gone for good.
pub(super) fn note_removed(remove: On<Remove, BlockEntity>, mut ecs: DeferredWorld) {
    let Some(owner) = ecs.get::<BlockEntity>(remove.entity) else { return };
    let (world, pos) = (owner.world(), owner.pos());
    let Some(unsaved) = ecs.get_mut::<Unsaved>(world) else { return };
    if let Some(captures) = unsaved.into_inner().captures.get_mut(&pos.column())
        && captures.get(&pos).is_some_and(|capture| capture.entity == remove.entity)
    {
        captures.remove(&pos);
        keep_column(&mut ecs, world, pos.column());
    }
}

fn all_of(ecs: &World, world: Entity) -> Vec<Entity> {
    ecs.get::<ChunkMap>(world).map_or_else(Vec::new, |map| map.block_entities.all().map(|(_, entity)| entity).collect())
}

fn capture_each(ecs: &mut DeferredWorld, world: Entity, entities: Vec<Entity>) {
    let just_before = tick_just_before(ecs);
    for entity in entities {
        capture(ecs, world, entity, just_before);
    }
}

/// Serializes an entity if it has changed, and returns whether it had.
fn check(ecs: &mut World, world: Entity, entity: Entity, now: Tick) -> bool {
    let (Ok(found), Some(unsaved)) = (ecs.get_entity(entity), ecs.get::<Unsaved>(world)) else { return false };
    let Some(pos) = found.get::<BlockEntity>().map(BlockEntity::pos) else {
        return refresh(&mut ecs.into(), entity, Depth::Changes, now);
    };
    let last = unsaved.captures.get(&pos.column()).and_then(|captures| captures.get(&pos));
    let has_changed = last.is_none_or(|last| last.is_outdated(found, now));
    if has_changed {
        capture(&mut ecs.into(), world, entity, now);
    }
    has_changed
}

fn capture(ecs: &mut DeferredWorld, world: Entity, entity: Entity, now: Tick) {
    let keeps_edits = ecs.get::<Unsaved>(world).is_some_and(Unsaved::keeps_edits);
    let Ok(found) = ecs.get_entity(entity) else { return };
    let Some(pos) = found.get::<BlockEntity>().map(BlockEntity::pos) else { return };
    // One whose block is gone waits for its despawn.
    let is_owned = ecs.get::<ChunkMap>(world).is_some_and(|map| map.block_entities.get(pos) == Some(entity));
    if !keeps_edits || !is_owned {
        return;
    }
    let new = Capture::take(ecs, found, now);
    let saved = new.saved.clone();
    let mut unsaved = ecs.get_mut::<Unsaved>(world).expect("it keeps edits");
    let old = unsaved.captures.entry(pos.column()).or_default().insert(pos, new);
    if old.is_none_or(|old| old.saved != saved) {
        keep_column(ecs, world, pos.column());
    }
}

fn keep_column(ecs: &mut DeferredWorld, world: Entity, pos: ColumnPos) {
    if !ecs.get::<Unsaved>(world).is_some_and(|unsaved| unsaved.lacks_blocks_of(pos)) {
        return;
    }
    let Some((column, state, layout)) = read_column(ecs, world, pos) else { return };
    let record = ColumnRecord::to_keep(pos, column, state, layout);
    ecs.get_mut::<Unsaved>(world).expect("it was just read").keep(record);
}
