//! Makes a chunk ready, by joining its light with its neighbours'.

use super::{
    census::Census,
    messages::ChunkLoaded,
    stream::{Brightened, Joined, Stamp, Stream, is_due_to_join},
};
use crate::{
    block::{BlockRegistry, Tables},
    coords::ChunkPos,
    journal::{Cause, Change, ColumnEvent, Journal},
    light::{Relighting, Relit, join_new_borders},
    schedule::{BudgetStage, Demand, FrameClock, Step},
    store::Rosters,
    world::{Surroundings, Terrain, TerrainMut, WorldView},
};
use bevy::prelude::*;

const STARTING: BudgetStage = BudgetStage::new("start_joins");
const FINISHING: BudgetStage = BudgetStage::new("finish_joins");

/// None while a neighbour is missing.
fn stamp(view: WorldView, pos: ChunkPos) -> Option<Stamp> {
    let stamp_of = |entity: Option<Entity>| Some((entity?, view.chunk_entity(entity?)?.light_version));
    view.chunk(pos)?.around.into_iter().map(stamp_of).collect()
}

/// The work of a join. None while a neighbour is missing.
fn prepare(view: WorldView, pos: ChunkPos, registry: &BlockRegistry) -> Option<impl FnOnce() -> Joined + use<>> {
    let stamp = stamp(view, pos)?;
    let surroundings = view.surroundings(pos)?;
    let tables = registry.tables();
    Some(move || Joined { stamp, brightened: join(&surroundings, &tables) })
}

fn join(surroundings: &Surroundings, tables: &Tables) -> Vec<Brightened> {
    let Surroundings { columns, ready, layout, has_sky, .. } = surroundings;
    let describe = |Relit { column, tile_index, channel, light }| {
        let (pos, column) = &columns[column];
        let tile = pos.tile(layout.tile_range().start + tile_index as i32);
        Brightened { tile, channel, before: column.tiles[tile_index].light[channel].clone(), after: light }
    };
    join_new_borders(columns, ready, tables, *has_sky).into_iter().map(describe).collect()
}

pub(super) fn start(
    mut worlds: Query<(Entity, &mut Stream, &Demand)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
) {
    for (world, mut stream, demand) in clock.in_turn(&mut worlds) {
        let Some(view) = terrain.view(world) else { continue };
        clock.run(STARTING, || {
            while stream.joins.len() < clock.max_tasks
                && let Some(pos) = stream.to_join.pop()
            {
                if view.chunk(pos).is_some_and(|chunk| is_due_to_join(chunk, demand))
                    && !stream.joins.contains(&pos)
                    && let Some(work) = prepare(view, pos, &registry)
                {
                    stream.joins.start(pos, work);
                    return Step::Worked;
                }
            }
            Step::Idle
        });
    }
}

pub(super) fn finish(
    mut worlds: Query<(Entity, &mut Stream, &mut Census, &mut Rosters, &Relighting, &Journal)>,
    mut terrain: TerrainMut,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
    mut loaded: MessageWriter<ChunkLoaded>,
) {
    for (world, mut stream, mut census, mut rosters, light, journal) in clock.in_turn(&mut worlds) {
        let Some(layout) = terrain.read().view(world).map(|view| view.layout) else { continue };
        let may_finish = |&pos: &ChunkPos| !light.is_rewriting(layout.padded_columns(pos));
        clock.run(FINISHING, || {
            let Some((pos, joined)) = stream.joins.take_finished_if(may_finish) else { return Step::Idle };
            let view = terrain.running(world);
            let is_current = stamp(view, pos).as_ref() == Some(&joined.stamp);
            // Done again at once, since steady editing could spoil every attempt in the background.
            let joined = if is_current { Some(joined) } else { prepare(view, pos, &registry).map(|work| work()) };
            // Without a neighbour, it is queued again when that returns.
            let Some(joined) = joined else { return Step::Worked };
            let chunk = view.map.chunks[&pos];
            brighten(&mut terrain, world, joined, &mut census);
            terrain.chunk_mut(world, pos).expect("it was just stamped").ready = true;
            census.set_ready(pos, true);
            rosters.review(layout.columns(pos));
            let entry = |pos| Change::Column { pos, event: ColumnEvent::Loaded };
            journal.record(Cause::Streaming, layout.columns(pos).map(entry));
            loaded.write(ChunkLoaded { world, chunk, pos });
            Step::Worked
        });
    }
}

fn brighten(terrain: &mut TerrainMut, world: Entity, joined: Joined, census: &mut Census) {
    let layout = terrain.running(world).layout;
    for Brightened { tile, channel, before, after } in joined.brightened {
        // An overlapping join may have finished first.
        terrain.light_mut(world, tile).expect("it was just stamped").brighten(channel, &before, after);
        census.mark_stale(layout.chunk_of(tile.column()));
    }
}
