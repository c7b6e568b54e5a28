//! Starts the tasks that load chunks, and spawns the entities of those that have finished.

use super::{
    census::Census,
    entities::adopt,
    loaded::LoadedChunk,
    messages::ColumnFailed,
    stream::{OldestLoad, Stream, is_due_to_join, running_worlds, with_demand},
};
use crate::{
    block::BlockRegistry,
    coords::{ChunkLayout, ChunkPos},
    schedule::{BudgetStage, Demand, FrameClock, Interest, Step, are_tasks_kept_here},
    store::restore_block_entity,
    world::{Chunk, ChunkMap, Terrain, WorldView, despawn_child, settle_in_hierarchy},
};
use bevy::prelude::*;
use core::time::Duration;

const POLLING: BudgetStage = BudgetStage::new("poll").at_most(0.1);
const STARTING: BudgetStage = BudgetStage::new("start_loads");
const SPAWNING: BudgetStage = BudgetStage::new("spawn_chunks").with_weight(2.0);
/// A load that is the oldest for this long is reported.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn start(mut worlds: Query<(Entity, &mut Stream, &Demand)>, terrain: Terrain, clock: Res<FrameClock>) {
    for (world, mut stream, demand) in clock.in_turn(&mut worlds) {
        let Some(view) = terrain.view(world) else { continue };
        // Each is asked for at most once in a frame.
        let mut unasked = stream.to_poll.len();
        clock.run(POLLING, || {
            if unasked == 0 || stream.loads.len() >= clock.max_tasks {
                return Step::Idle;
            }
            unasked -= 1;
            let pos = stream.to_poll.pop().expect("they were counted");
            stream.try_load(pos, demand, view);
            Step::Worked
        });
        clock.run(STARTING, || {
            while stream.loads.len() < clock.max_tasks
                && let Some(pos) = stream.to_load.pop()
            {
                if stream.try_load(pos, demand, view) {
                    return Step::Worked;
                }
            }
            Step::Idle
        });
    }
}

impl Stream {
    /// Starts loading a chunk, or waits for its source. Returns whether there was a need to.
    fn try_load(&mut self, pos: ChunkPos, demand: &Demand, view: WorldView) -> bool {
        let is_under_way = view.map.chunks.contains_key(&pos) || self.to_poll.contains(&pos) || self.is_loading(pos);
        if is_under_way || demand.need(pos).blocks != Interest::Wanted {
            return false;
        }
        let inputs = self.inputs.clone().expect("the world is running");
        self.polled.insert(pos);
        // Every column is polled, even after one has said no, so that they are all requested.
        let unavailable = view.layout.columns(pos).filter(|&column| !inputs.source.0.poll(column)).count();
        if unavailable > 0 {
            self.to_poll.push(pos);
            return true;
        }
        let is_saved_whole =
            |&column: &_| view.column_state(column).is_some_and(|state| state.provenance.is_saved_whole());
        let saved_whole: Vec<_> = view.layout.padded_columns(pos).filter(is_saved_whole).collect();
        self.loads.start_after_frame(pos, async move { LoadedChunk::load(&inputs, pos, &saved_whole) });
        true
    }
}

pub(super) fn finish(ecs: &mut World, worlds: &mut QueryState<(Entity, &Stream)>) {
    let clock = ecs.resource::<FrameClock>().clone();
    for world in clock.in_turn(running_worlds(ecs, worlds)) {
        clock.run(SPAWNING, || {
            // One of the game's observers may have despawned the world.
            let Some(stream) = ecs.get_mut::<Stream>(world).map(Mut::into_inner) else { return Step::Idle };
            let Some((pos, loaded)) = stream.loads.take_finished() else { return Step::Idle };
            let layout = stream.inputs.as_ref().expect("the world is running").context.layout;
            if loaded.light_revision == ecs.resource::<BlockRegistry>().tables().light_revision {
                spawn_chunk(ecs, world, pos, loaded, layout);
            } else {
                with_demand(&mut ecs.into(), world, |stream, demand| stream.to_load.push(pos, demand, layout));
            }
            Step::Worked
        });
    }
}

fn spawn_chunk(ecs: &mut World, world: Entity, pos: ChunkPos, loaded: LoadedChunk, layout: ChunkLayout) {
    let mut stream = ecs.get_mut::<Stream>(world).expect("the world is running");
    for old in stream.discarded.take_in_the_way_of(pos, layout) {
        despawn_child(ecs, world, old);
    }
    // The game's observers of those may have despawned the world.
    if ecs.get_entity(world).is_err() {
        return;
    }
    let corner = Transform::from_translation(layout.chunk_box(pos).min().as_ivec3().as_vec3());
    let chunk = Chunk {
        pos,
        world,
        subchunks: Vec::new(),
        around: [None; 9],
        columns: loaded.columns,
        ready: false,
        light_version: 0,
    };
    let entity = ecs.spawn((chunk, corner, ChildOf(world))).id();
    let subchunks: Vec<_> =
        loaded.subchunks.into_iter().map(|parts| ecs.spawn((parts, ChildOf(entity))).id()).collect();
    for &spawned in subchunks.iter().chain([&entity]) {
        settle_in_hierarchy(ecs, world, spawned);
    }
    // The game's observers have run by now, and may have despawned anything.
    let Some(mut chunk) = ecs.get_mut::<Chunk>(entity) else { return };
    chunk.subchunks = subchunks;
    link(ecs, world, pos, entity, layout);
    adopt(ecs, world, loaded.pages);
    for saved in loaded.entities {
        restore_block_entity(ecs, world, saved);
    }
    for (pos, error) in loaded.failures {
        error!("column {pos} of voxel world {world} is left empty: {error}");
        ecs.write_message(ColumnFailed { world, pos, error });
    }
}

/// Enters a chunk in its world's map, and queues the chunks that have waited for it as their last neighbour.
fn link(ecs: &mut World, world: Entity, pos: ChunkPos, entity: Entity, layout: ChunkLayout) {
    const RUNNING: &str = "the chunk's world is running";
    ecs.get_mut::<Census>(world).expect(RUNNING).add(pos);
    let mut map = ecs.get_mut::<ChunkMap>(world).expect(RUNNING);
    map.chunks.insert(pos, entity);
    let neighbors: Vec<_> = pos.around().filter_map(|near| Some((near, *map.chunks.get(&near)?))).collect();
    for &(near, neighbor) in &neighbors {
        ecs.get_mut::<Chunk>(entity).expect("it is in the map").link(near, Some(neighbor));
        ecs.get_mut::<Chunk>(neighbor).expect("it is in the map").link(pos, Some(entity));
    }
    let demand = ecs.get::<Demand>(world).expect(RUNNING);
    let chunks = neighbors.iter().filter_map(|&(_, neighbor)| ecs.get::<Chunk>(neighbor));
    let due: Vec<_> = chunks.filter(|chunk| is_due_to_join(chunk, demand)).map(Chunk::pos).collect();
    if !due.is_empty() {
        with_demand(&mut ecs.into(), world, |stream, demand| {
            due.into_iter().for_each(|pos| stream.to_join.push(pos, demand, layout));
        });
    }
}

/// A source that hangs holds a worker thread for good, and loading stops once it holds them all.
pub(super) fn report_hangs(mut worlds: Query<(Entity, &mut Stream)>, time: Res<Time<Real>>) {
    // Then one that hangs stops the frames too, and a long wait only means that a page was hidden.
    if are_tasks_kept_here() {
        return;
    }
    for (world, stream) in &mut worlds {
        let Stream { loads, oldest_load, inputs, .. } = stream.into_inner();
        let (Some(&pos), Some(inputs)) = (loads.keys().next(), inputs) else {
            *oldest_load = None;
            continue;
        };
        oldest_load.take_if(|oldest| oldest.pos != pos);
        let oldest = oldest_load.get_or_insert(OldestLoad { pos, since: time.elapsed(), is_reported: false });
        if !oldest.is_reported && time.elapsed() - oldest.since > PATIENCE && !loads.is_oldest_finished() {
            oldest.is_reported = true;
            let column = inputs.context.layout.first_column(pos);
            warn!(
                "the chunk at column {column} of voxel world {world} has been loading for {} seconds; its generator, \
                 source or store may hang, or other tasks may hold every worker thread",
                PATIENCE.as_secs()
            );
        }
    }
}
