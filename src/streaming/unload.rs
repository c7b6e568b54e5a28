//! Removes chunks, after handing their edits to the store.

use super::{ChunkUnloaded, Stream, part, running_worlds};
use crate::{
    coords::ChunkPos,
    light::Relighting,
    meshing::MeshQueue,
    schedule::FrameClock,
    store::stash_columns,
    world::{Chunk, ChunkMap},
};
use bevy::prelude::*;

pub(super) fn unload(ecs: &mut World, worlds: &mut QueryState<(Entity, &Stream)>) {
    let clock = ecs.resource::<FrameClock>().clone();
    for world in running_worlds(ecs, worlds) {
        let mut delayed = Vec::new();
        clock.spend(0.78, || {
            let pos = part::<Stream>(ecs, world)?.to_unload.pop_front()?;
            // Meshing drops the meshes first, so that the horizon can fill in within the same frame.
            let meshes = ecs.get::<MeshQueue>(world)?;
            if pos.around().any(|pos| meshes.is_shown(pos)) {
                delayed.push(pos);
            } else if let Some(light) = part::<Relighting>(ecs, world).filter(|light| light.unsettled.contains(&pos)) {
                light.is_awaited = true;
                delayed.push(pos);
            } else {
                remove_chunk(ecs, world, pos);
            }
            Some(())
        });
        if let Some(stream) = part::<Stream>(ecs, world) {
            stream.to_unload.extend(delayed);
        }
    }
}

pub(super) fn remove_chunk(ecs: &mut World, world: Entity, pos: ChunkPos) -> Option<()> {
    let map = ecs.get::<ChunkMap>(world)?;
    let (entity, layout) = (*map.chunks.get(&pos)?, map.setup.as_ref()?.layout);
    if layout.columns(pos).any(|column| map.unsaved.contains(&column) || map.block_entities.contains_key(&column)) {
        stash_columns(ecs, world, Some(layout.columns(pos).collect()));
    }
    let around = ecs.get::<Chunk>(entity)?.around;
    for (index, neighbor) in around.into_iter().enumerate().filter_map(|(index, neighbor)| Some((index, neighbor?))) {
        part::<Chunk>(ecs, neighbor)?.around[8 - index] = None;
        retire(ecs, world, neighbor);
    }
    let map = part::<ChunkMap>(ecs, world)?;
    map.chunks.remove(&pos);
    layout.columns(pos).for_each(|column| _ = map.unsaved.remove(&column));
    let owned: Vec<_> = layout
        .columns(pos)
        .filter_map(|column| map.block_entities.remove(&column))
        .flat_map(|column| column.into_values())
        .collect();
    owned.into_iter().chain([entity]).for_each(|entity| _ = ecs.try_despawn(entity));
    let stream = part::<Stream>(ecs, world)?;
    stream.polled.remove(&pos);
    let source = &stream.applied.as_ref()?.source;
    layout.columns(pos).for_each(|column| source.0.release(column));
    Some(())
}

/// A chunk that has lost a neighbour is no longer ready.
fn retire(ecs: &mut World, world: Entity, entity: Entity) -> Option<()> {
    let chunk = part::<Chunk>(ecs, entity).filter(|chunk| chunk.ready)?;
    chunk.ready = false;
    let pos = chunk.pos;
    part::<MeshQueue>(ecs, world)?.forget(pos);
    ecs.write_message(ChunkUnloaded { world, pos });
    Some(())
}
