//! Makes a chunk ready, by joining its light with its neighbours'.

use super::{ChunkLoaded, Stream};
use crate::{
    block::BlockRegistry,
    coords::{ChunkPos, ColumnPos},
    light::{Relighting, Relit, join_light},
    meshing::MeshQueue,
    schedule::{Demand, FrameClock, Level},
    storage::Column,
    world::{Chunk, Terrain, TerrainMut, WorldView},
};
use bevy::prelude::*;

pub(super) struct Joined {
    stamp: Stamp,
    columns: Vec<(ColumnPos, Column)>,
    relit: Vec<Relit>,
}

/// The 3×3 chunks and their light versions. It differs after any edit or reload among them.
type Stamp = Vec<(Entity, u32)>;

pub(super) fn is_due(chunk: &Chunk, demand: &Demand) -> bool {
    !chunk.ready && chunk.around.iter().all(Option::is_some) && demand.need(chunk.pos).ready == Level::Wanted
}

fn stamp(view: WorldView, pos: ChunkPos) -> Option<Stamp> {
    pos.around().map(|pos| Some((*view.map.chunks.get(&pos)?, view.chunk(pos)?.light_version))).collect()
}

fn prepare(view: WorldView, pos: ChunkPos, registry: &BlockRegistry) -> Option<impl FnOnce() -> Joined + use<>> {
    let stamp = stamp(view, pos)?;
    let columns: Vec<_> =
        view.layout.padded_columns(pos).map(|pos| Some((pos, view.column(pos)?))).collect::<Option<_>>()?;
    let (tables, has_sky) = (registry.tables(), view.setup.settings.has_sky);
    Some(move || Joined { stamp, relit: join_light(&columns, &tables, has_sky), columns })
}

fn is_settled(pos: ChunkPos, light: &Relighting) -> bool {
    light.unsettled.is_empty() || pos.around().all(|pos| !light.unsettled.contains(&pos))
}

pub(super) fn start(
    mut worlds: Query<(Entity, &mut Stream, &Demand, &mut Relighting)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
) {
    for (world, mut stream, demand, mut light) in &mut worlds {
        let Some(view) = terrain.view(world) else { continue };
        let mut delayed = Vec::new();
        clock.spend(0.7, || {
            let pos = (stream.joins.len() < clock.max_tasks).then(|| stream.to_join.pop_front())??;
            if !is_settled(pos, &light) {
                delayed.push(pos);
            } else if view.chunk(pos).is_some_and(|chunk| is_due(chunk, demand))
                && !stream.joins.contains(&pos)
                && let Some(work) = prepare(view, pos, &registry)
            {
                stream.joins.start(pos, work);
            }
            Some(())
        });
        light.is_awaited |= !delayed.is_empty();
        stream.to_join.extend(delayed);
    }
}

pub(super) fn finish(
    mut worlds: Query<(Entity, &mut Stream, &mut MeshQueue, &mut Relighting)>,
    mut terrain: TerrainMut,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
    mut loaded: MessageWriter<ChunkLoaded>,
) {
    for (world, mut stream, mut meshes, mut light) in &mut worlds {
        light.is_awaited |= !stream.joins.keys().all(|&pos| is_settled(pos, &light));
        clock.spend(0.6, || {
            let (pos, mut joined) = stream.joins.take_finished_if(|&pos| is_settled(pos, &light))?;
            let view = terrain.read().view(world)?;
            // Done again at once, since steady editing could spoil every attempt in the background.
            if stamp(view, pos).as_ref() != Some(&joined.stamp) {
                joined = prepare(view, pos, &registry)?();
            }
            let (floor, chunk) = (view.layout.tile_range().start, view.map.chunks[&pos]);
            for Relit { column, tile_index, channel, light } in joined.relit {
                let (column, before) = &joined.columns[column];
                let current = &mut terrain.light_mut(world, column.tile(floor + tile_index as i32))?[channel];
                *current =
                    if *current == before.tiles[tile_index].light[channel] { light } else { current.brightest(&light) };
            }
            terrain.chunk_mut(world, pos)?.ready = true;
            meshes.offer(pos);
            loaded.write(ChunkLoaded { world, chunk, pos });
            Some(())
        });
    }
}
