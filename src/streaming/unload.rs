//! Removes chunks, after handing their edits to the store.

use super::{
    census::Census,
    messages::ChunkUnloaded,
    stream::{Stream, running_worlds, with_demand},
};
use crate::{
    coords::{ChunkLayout, ChunkPos, ColumnPos},
    journal::{BlockEntityEvent, Cause, Change, ColumnEvent, Journal},
    memory::shrink_map,
    meshing::MeshQueue,
    schedule::{BudgetStage, Demand, FrameClock, Interest, Step},
    storage::{BiomeStorage, BlockStorage, LightStorage},
    store::{Rosters, stash_columns},
    world::{Chunk, ChunkMap, Subchunk, despawn_child},
};
use bevy::{ecs::world::DeferredWorld, prelude::*};

/// It must keep up with all the stages of loading together.
const UNLOADING: BudgetStage = BudgetStage::new("unload").with_weight(4.0);
/// The renderer then drops their meshes, which costs more.
const DISCARDING: BudgetStage = BudgetStage::new("discard").at_most(0.4);

pub(super) fn unload(ecs: &mut World, worlds: &mut QueryState<(Entity, &Stream)>) {
    let clock = ecs.resource::<FrameClock>().clone();
    for world in clock.in_turn(running_worlds(ecs, worlds)) {
        let mut postponed = Vec::new();
        clock.run(UNLOADING, || unload_next(ecs, world, &mut postponed));
        clock.run(DISCARDING, || despawn_next_discarded(ecs, world));
        if let Some(mut stream) = ecs.get_mut::<Stream>(world) {
            stream.to_unload.extend(postponed);
            if stream.to_unload.is_empty() {
                stream.to_unload.shrink_to_fit();
            }
        }
    }
}

fn unload_next(ecs: &mut World, world: Entity, postponed: &mut Vec<ChunkPos>) -> Step {
    let Some(pos) = ecs.get_mut::<Stream>(world).and_then(|mut stream| stream.to_unload.pop_front()) else {
        return Step::Idle;
    };
    let (demand, meshes) = ecs.entity(world).components::<(&Demand, &MeshQueue)>();
    if demand.need(pos).blocks != Interest::Unwanted {
        return Step::Worked;
    }
    // Meshing drops the meshes first, so that the horizon can fill in within the same frame.
    if pos.around().any(|pos| meshes.is_shown(pos)) {
        postponed.push(pos);
        return Step::Worked;
    }
    for entity in unlink(&mut ecs.into(), world, pos) {
        despawn_child(ecs, world, entity);
    }
    Step::Worked
}

fn despawn_next_discarded(ecs: &mut World, world: Entity) -> Step {
    let Some(chunk) = ecs.get_mut::<Stream>(world).and_then(|mut stream| stream.discarded.take_any()) else {
        return Step::Idle;
    };
    despawn_child(ecs, world, chunk);
    Step::Worked
}

/// Unloads a chunk that the game is taking apart, while its blocks can still be read.
pub(super) fn unload_dismantled(
    remove: On<Remove, (Chunk, Subchunk, BlockStorage, LightStorage, BiomeStorage)>,
    mut ecs: DeferredWorld,
) {
    let parent = ecs.get::<ChildOf>(remove.entity).map(ChildOf::parent);
    let with_chunk = |entity| Some((entity, ecs.get::<Chunk>(entity)?));
    let Some((entity, &Chunk { world, pos, .. })) = [remove.entity].into_iter().chain(parent).find_map(with_chunk)
    else {
        return;
    };
    let Some(map) = ecs.get::<ChunkMap>(world).filter(|map| map.chunks.get(&pos) == Some(&entity)) else { return };
    let layout = map.active.as_ref().expect("a world with chunks is running").layout;
    for entity in unlink(&mut ecs, world, pos) {
        ecs.commands().entity(entity).try_despawn();
    }
    with_demand(&mut ecs, world, |stream, demand| stream.to_load.push(pos, demand, layout));
}

/// Takes a chunk out of its world, and returns the entities that are then left to despawn.
fn unlink(ecs: &mut DeferredWorld, world: Entity, pos: ChunkPos) -> Vec<Entity> {
    const RUNNING: &str = "a world with chunks is running";
    let map = ecs.get::<ChunkMap>(world).expect(RUNNING);
    let layout = map.active.as_ref().expect(RUNNING).layout;
    let Some(&entity) = map.chunks.get(&pos) else { return Vec::new() };
    let mut leftovers = unload_block_entities(ecs, world, layout.columns(pos).collect());
    leftovers.push(entity);

    let around = ecs.get::<Chunk>(entity).expect("it is in the map").around;
    for neighbor in around.into_iter().flatten() {
        ecs.get_mut::<Chunk>(neighbor).expect("it is in the map").link(pos, None);
        retire(ecs, world, neighbor, layout);
    }
    let mut map = ecs.get_mut::<ChunkMap>(world).expect(RUNNING);
    map.chunks.remove(&pos);
    shrink_map(&mut map.chunks);
    ecs.get_mut::<Census>(world).expect(RUNNING).remove(pos);
    ecs.get_mut::<Stream>(world).expect(RUNNING).release(pos);
    ecs.get_mut::<Rosters>(world).expect(RUNNING).review(layout.columns(pos));
    leftovers
}

/// Hands columns to the store, and returns their block entities, which the world no longer knows.
pub(super) fn unload_block_entities(ecs: &mut DeferredWorld, world: Entity, columns: Vec<ColumnPos>) -> Vec<Entity> {
    stash_columns(ecs, world, columns.iter().copied());
    let mut map = ecs.get_mut::<ChunkMap>(world).expect("the world is running");
    let owners: Vec<_> = columns.into_iter().flat_map(|pos| map.block_entities.take_column(pos)).collect();
    let entry = |&(pos, entity)| Change::BlockEntity { pos, entity, event: BlockEntityEvent::Unloaded };
    ecs.get::<Journal>(world).expect("every world has a journal").record(Cause::Streaming, owners.iter().map(entry));
    owners.into_iter().map(|(_, entity)| entity).collect()
}

/// A chunk that has lost a neighbour is no longer ready.
fn retire(ecs: &mut DeferredWorld, world: Entity, entity: Entity, layout: ChunkLayout) {
    let mut chunk = ecs.get_mut::<Chunk>(entity).expect("it is in the map");
    if !chunk.ready {
        return;
    }
    chunk.ready = false;
    let pos = chunk.pos;
    ecs.get_mut::<Census>(world).expect("the world is running").set_ready(pos, false);
    ecs.get_mut::<Rosters>(world).expect("the world is running").review(layout.columns(pos));
    let entry = |pos| Change::Column { pos, event: ColumnEvent::Unloaded };
    ecs.get::<Journal>(world)
        .expect("every world has a journal")
        .record(Cause::Streaming, layout.columns(pos).map(entry));
    ecs.write_message(ChunkUnloaded { world, pos });
}
