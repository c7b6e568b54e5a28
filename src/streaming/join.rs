//! Makes a chunk ready, by joining its light with its neighbours'. The same task can then mesh it.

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
    meshing::{MeshOrder, MeshQueue},
    schedule::{BudgetStage, Demand, FrameClock, Step, are_tasks_kept_here},
    store::Rosters,
    world::{Surroundings, Terrain, TerrainMut, WorldView},
};
use bevy::{prelude::*, tasks::futures_lite::future::yield_now};
use std::sync::Arc;

const STARTING: BudgetStage = BudgetStage::new("start_joins");
const FINISHING: BudgetStage = BudgetStage::new("finish_joins");

/// None while a neighbour is missing.
fn stamp(view: WorldView, pos: ChunkPos) -> Option<Stamp> {
    let stamp_of = |entity: Option<Entity>| Some((entity?, view.chunk_entity(entity?)?.light_version));
    view.chunk(pos)?.around.into_iter().map(stamp_of).collect()
}

/// What a join works from.
struct Join {
    stamp: Stamp,
    surroundings: Surroundings,
    tables: Arc<Tables>,
}

impl Join {
    /// None while a neighbour is missing.
    fn prepare(view: WorldView, pos: ChunkPos, tables: Arc<Tables>) -> Option<Self> {
        Some(Self { stamp: stamp(view, pos)?, surroundings: view.surroundings(pos)?, tables })
    }

    fn spread_light(&self) -> Vec<Relit> {
        let Surroundings { columns, ready, has_sky, .. } = &self.surroundings;
        join_new_borders(columns, ready, &self.tables, *has_sky)
    }

    fn brightened(&self, relit: &[Relit]) -> Vec<Brightened> {
        relit.iter().map(|relit| describe(relit, &self.surroundings)).collect()
    }

    fn run(self) -> Joined {
        Joined { brightened: self.brightened(&self.spread_light()), stamp: self.stamp, meshes: None }
    }

    /// Light fades within a column, so the other joins change none of the light that these meshes show.
    async fn run_and_mesh(self, order: Option<MeshOrder>, is_on_main_thread: bool) -> Joined {
        let Some(order) = order else { return self.run() };
        let relit = self.spread_light();
        let brightened = self.brightened(&relit);
        // That lets the budget end the frame between the two.
        if is_on_main_thread {
            yield_now().await;
        }
        let meshes = order.fulfill(&with_light(self.surroundings, relit));
        Joined { stamp: self.stamp, brightened, meshes: Some(meshes) }
    }
}

fn describe(&Relit { column, tile_index, channel, ref light }: &Relit, surroundings: &Surroundings) -> Brightened {
    let (pos, column) = &surroundings.columns[column];
    let tile = pos.tile(surroundings.layout.tile_range().start + tile_index as i32);
    Brightened { tile, channel, before: column.tiles[tile_index].light[channel].clone(), after: light.clone() }
}

fn with_light(mut surroundings: Surroundings, relit: Vec<Relit>) -> Surroundings {
    for Relit { column, tile_index, channel, light } in relit {
        let (_, column) = &mut surroundings.columns[column];
        Arc::make_mut(column).tiles[tile_index].light.set(channel, light);
    }
    surroundings
}

pub(super) fn start(
    mut worlds: Query<(Entity, &mut Stream, &mut MeshQueue, &Demand)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
) {
    for (world, mut stream, mut meshes, demand) in clock.in_turn(&mut worlds) {
        let Some(view) = terrain.view(world) else { continue };
        clock.run(STARTING, || {
            while stream.joins.len() < clock.max_tasks
                && let Some(pos) = stream.to_join.pop()
            {
                if view.chunk(pos).is_some_and(|chunk| is_due_to_join(chunk, demand)) && !stream.joins.contains(&pos) {
                    let tables = registry.tables();
                    let order = meshes.order(pos, tables.clone(), demand, view, clock.max_tasks);
                    let join = Join::prepare(view, pos, tables).expect("a chunk that is due has its neighbours");
                    stream.joins.start_after_frame(pos, join.run_and_mesh(order, are_tasks_kept_here()));
                    return Step::Worked;
                }
            }
            Step::Idle
        });
    }
}

pub(super) fn finish(
    mut worlds: Query<(Entity, &mut Stream, &mut Census, &mut Rosters, &mut Relighting, &Journal)>,
    mut mesh_queues: Query<(&mut MeshQueue, &Demand)>,
    mut terrain: TerrainMut,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
    mut loaded: MessageWriter<ChunkLoaded>,
) {
    for (world, mut stream, mut census, mut rosters, mut light, journal) in clock.in_turn(&mut worlds) {
        let Some(layout) = terrain.read().view(world).map(|view| view.layout) else { continue };
        clock.run(FINISHING, || {
            let may_finish = |&pos: &ChunkPos| !light.is_rewriting(layout.padded_columns(pos));
            let Some((pos, joined)) = stream.joins.take_finished_if(may_finish) else { return Step::Idle };
            let view = terrain.running(world);
            let is_current = stamp(view, pos).as_ref() == Some(&joined.stamp);
            // Done again at once, since steady editing could spoil every attempt in the background.
            let redo = || Join::prepare(view, pos, registry.tables()).map(Join::run);
            // Without a neighbour, it is queued again when that returns.
            let Some(joined) = (if is_current { Some(joined) } else { redo() }) else { return Step::Worked };
            let chunk = view.map.chunks[&pos];
            joined.brightened.iter().for_each(|brightened| light.note_joined(brightened.tile));
            brighten(&mut terrain, world, joined.brightened, &mut census);
            if let Some(meshes) = joined.meshes {
                let (mut queue, demand) = mesh_queues.get_mut(world).expect("every world has them");
                queue.accept(meshes, demand);
            }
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

fn brighten(terrain: &mut TerrainMut, world: Entity, brightened: Vec<Brightened>, census: &mut Census) {
    let layout = terrain.running(world).layout;
    for Brightened { tile, channel, before, after } in brightened {
        // An overlapping join may have finished first.
        terrain.light_mut(world, tile).expect("it was just stamped").brighten(channel, &before, after);
        census.mark_stale(layout.chunk_of(tile.column()));
    }
}
