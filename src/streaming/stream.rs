//! A world's queues and tasks.

use super::{discarded::Discarded, inputs::WorldInputs, loaded::LoadedChunk, revisions::Revisions};
use crate::{
    coords::{ChunkPos, TilePos},
    memory::shrink_set,
    meshing::FirstMeshes,
    schedule::{ChunkQueue, Demand, Interest, Jobs, NeedChange},
    storage::{Channel, LightTile},
    unique_queue::UniqueQueue,
    world::{Chunk, Terrain, WorldView},
};
use bevy::{ecs::world::DeferredWorld, platform::collections::HashSet, prelude::*};
use core::time::Duration;
use std::collections::VecDeque;

#[derive(Component, Default)]
pub(crate) struct Stream {
    /// Absent until the world has started.
    pub(super) inputs: Option<WorldInputs>,
    pub(super) to_load: ChunkQueue,
    pub(super) to_join: ChunkQueue,
    pub(super) to_unload: VecDeque<ChunkPos>,
    /// The wanted chunks that the source does not have yet, in the order in which it is asked again.
    pub(super) to_poll: UniqueQueue<ChunkPos>,
    /// The chunks whose columns the source has been polled for, and not yet released from.
    pub(super) polled: HashSet<ChunkPos>,
    pub(super) loads: Jobs<ChunkPos, LoadedChunk>,
    pub(super) joins: Jobs<ChunkPos, Joined>,
    pub(super) discarded: Discarded,
    pub(super) oldest_load: Option<OldestLoad>,
    pub revisions: Revisions,
}

/// Watched, to tell of a source that hangs.
pub(super) struct OldestLoad {
    pub pos: ChunkPos,
    pub since: Duration,
    pub is_reported: bool,
}

/// The light that crosses the borders of a chunk and of the columns around it.
pub(super) struct Joined {
    pub stamp: Stamp,
    pub brightened: Vec<Brightened>,
    pub meshes: Option<FirstMeshes>,
}

pub(super) struct Brightened {
    pub tile: TilePos,
    pub channel: Channel,
    pub before: LightTile,
    pub after: LightTile,
}

/// The 3×3 chunks and their light versions. It differs after any relighting or reload among them.
pub(super) type Stamp = Vec<(Entity, u32)>;

impl Stream {
    pub fn inputs(&self) -> Option<&WorldInputs> {
        self.inputs.as_ref()
    }

    /// Chunks that are waiting for, or in the middle of, loading or joining.
    pub fn backlog(&self) -> usize {
        self.to_load.len() + self.to_poll.len() + self.loads.len() + self.to_join.len() + self.joins.len()
    }

    pub fn is_idle(&self) -> bool {
        self.backlog() == 0 && self.to_unload.is_empty() && self.discarded.is_empty() && self.revisions.is_empty()
    }

    /// Whether any chunk is waiting for a free task, or for its source.
    pub fn is_congested(&self) -> bool {
        !self.to_load.is_empty() || !self.to_poll.is_empty() || !self.to_join.is_empty()
    }

    pub fn is_loading(&self, pos: ChunkPos) -> bool {
        self.loads.contains(&pos)
    }

    /// Tells the source that a chunk is not needed any more, if it was ever asked for it.
    pub(super) fn release(&mut self, pos: ChunkPos) {
        if let Some(inputs) = &self.inputs
            && self.polled.remove(&pos)
        {
            inputs.context.layout.columns(pos).for_each(|column| inputs.source.0.release(column));
            shrink_set(&mut self.polled);
        }
    }

    fn follow(&mut self, demand: &Demand, view: WorldView) {
        let layout = view.layout;
        self.to_load.follow(demand, layout, |pos| demand.need(pos).blocks == Interest::Wanted);
        self.to_join.follow(demand, layout, |pos| demand.need(pos).ready == Interest::Wanted);
        if demand.changes().is_empty() {
            return;
        }
        self.loads.cancel_unless(|&pos| demand.need(pos).blocks != Interest::Unwanted);
        self.joins.cancel_unless(|&pos| demand.need(pos).ready != Interest::Unwanted);
        for &(pos, change) in demand.changes() {
            match (change, view.chunk(pos)) {
                (NeedChange::BlocksWanted(area), None) => self.to_load.push_for(pos, area, demand, layout),
                (NeedChange::BlocksUnwanted, Some(_)) => self.to_unload.push_back(pos),
                (NeedChange::BlocksUnwanted, None) if demand.need(pos).blocks == Interest::Unwanted => {
                    self.release(pos);
                }
                (NeedChange::ReadyWanted, Some(chunk)) if is_due_to_join(chunk, demand) => {
                    self.to_join.push(pos, demand, layout);
                }
                _ => {}
            }
        }
    }
}

pub(super) fn is_due_to_join(chunk: &Chunk, demand: &Demand) -> bool {
    !chunk.ready && chunk.around.iter().all(Option::is_some) && demand.need(chunk.pos).ready == Interest::Wanted
}

/// Queues what planning has come to want, and cancels what it no longer does.
pub(super) fn follow_demand(mut worlds: Query<(Entity, &mut Stream, &Demand)>, terrain: Terrain) {
    for (world, mut stream, demand) in &mut worlds {
        if let Some(view) = terrain.view(world) {
            stream.follow(demand, view);
        }
    }
}

/// The worlds that have started, for exclusive systems.
pub(super) fn running_worlds(ecs: &World, worlds: &mut QueryState<(Entity, &Stream)>) -> Vec<Entity> {
    worlds.iter(ecs).filter(|(_, stream)| stream.inputs.is_some()).map(|(world, _)| world).collect()
}

/// Runs `work` with a world's stream and its demand, which it could not borrow from the ECS world together.
pub(super) fn with_demand(ecs: &mut DeferredWorld, world: Entity, work: impl FnOnce(&mut Stream, &Demand)) {
    let Some(mut demand) = ecs.get_mut::<Demand>(world) else { return };
    let lent = core::mem::take(&mut *demand);
    if let Some(mut stream) = ecs.get_mut::<Stream>(world) {
        work(&mut stream, &lent);
    }
    *ecs.get_mut::<Demand>(world).expect("it was just there") = lent;
}
