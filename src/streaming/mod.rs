//! The life cycle of a chunk: its blocks load, it becomes ready once its neighbours have too, and it unloads.

mod configure;
mod diagnostics;
mod join;
mod load;
mod status;
mod unload;

pub(crate) use configure::Applied;
pub use diagnostics::VoxelDiagnosticsPlugin;
pub use status::{Progress, StatusView, WorldStats, WorldStatus};

use crate::{
    coords::{ChunkPos, ColumnPos},
    generation::WorldSource,
    schedule::{Demand, Jobs, Level, VoxelSystems, VoxelUpdate},
    world::{Terrain, VoxelWorld},
};
use bevy::{platform::collections::HashSet, prelude::*};
use std::collections::VecDeque;

/// Sent when a chunk is lit, and can be read and edited.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunkLoaded {
    /// The world it belongs to.
    pub world: Entity,
    /// The [`Chunk`](crate::world::Chunk) entity.
    pub chunk: Entity,
    /// Its position.
    pub pos: ChunkPos,
}

/// Sent when a loaded chunk can no longer be read. Despawning a whole world sends none.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunkUnloaded {
    /// The world it belonged to.
    pub world: Entity,
    /// Its position.
    pub pos: ChunkPos,
}

/// Sent when a column cannot be loaded. It shows as air, refuses edits, and is never saved over.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ColumnFailed {
    /// The world it belongs to.
    pub world: Entity,
    /// Its position.
    pub pos: ColumnPos,
    /// The cause.
    pub error: String,
}

/// Starts worlds, and loads and unloads their chunks as loaders move.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelStreamingPlugin;

impl Plugin for VoxelStreamingPlugin {
    fn build(&self, app: &mut App) {
        let stream = (requeue, join::finish, join::start, unload::unload, load::finish, load::start).chain();
        app.register_required_components::<VoxelWorld, WorldSource>()
            .register_required_components::<VoxelWorld, Stream>()
            .register_type::<WorldSource>()
            .add_message::<ChunkLoaded>()
            .add_message::<ChunkUnloaded>()
            .add_message::<ColumnFailed>()
            .add_systems(
                VoxelUpdate,
                (configure::configure.in_set(VoxelSystems::Configure), stream.in_set(VoxelSystems::Stream)),
            );
    }
}

#[derive(Component, Default)]
pub(crate) struct Stream {
    applied: Option<configure::Applied>,
    demand_revision: u64,
    /// Each queue is nearest first.
    to_load: VecDeque<ChunkPos>,
    to_join: VecDeque<ChunkPos>,
    to_unload: VecDeque<ChunkPos>,
    /// The chunks whose columns the source has been polled for, and not yet released from.
    polled: HashSet<ChunkPos>,
    loads: Jobs<ChunkPos, load::Loaded>,
    joins: Jobs<ChunkPos, join::Joined>,
    /// Patches that the horizon has yet to show.
    pub far_backlog: usize,
}

impl Stream {
    /// Chunks that are waiting for, or in the middle of, loading or joining.
    pub fn backlog(&self) -> usize {
        self.to_load.len() + self.loads.len() + self.to_join.len() + self.joins.len()
    }

    /// Whether any chunk is waiting for a free task.
    pub fn is_congested(&self) -> bool {
        !self.to_load.is_empty() || !self.to_join.is_empty()
    }

    fn release_unless(&mut self, layout: crate::coords::ChunkLayout, keep: impl Fn(ChunkPos) -> bool) {
        let Some(applied) = &self.applied else { return };
        for chunk in self.polled.extract_if(|&chunk| !keep(chunk)) {
            layout.columns(chunk).for_each(|column| applied.source.0.release(column));
        }
    }
}

/// Rebuilds the queues, and cancels unwanted work, after the loaders have moved.
fn requeue(mut worlds: Query<(Entity, &mut Stream, &Demand)>, terrain: Terrain) {
    for (world, stream, demand) in &mut worlds {
        let stream = stream.into_inner();
        let Some(view) = terrain.view(world).filter(|_| stream.demand_revision != demand.revision) else { continue };
        stream.demand_revision = demand.revision;
        stream.loads.cancel_unless(|&pos| demand.need(pos).blocks != Level::Unwanted);
        stream.joins.cancel_unless(|&pos| demand.need(pos).ready != Level::Unwanted);
        stream.release_unless(view.layout, |pos| {
            view.map.chunks.contains_key(&pos) || demand.need(pos).blocks != Level::Unwanted
        });
        stream.to_load.clear();
        stream.to_join.clear();
        for &pos in &demand.order {
            match view.chunk(pos) {
                None => stream.to_load.push_back(pos),
                Some(chunk) if join::is_due(chunk, demand) => stream.to_join.push_back(pos),
                Some(_) => {}
            }
        }
        stream.to_unload =
            view.map.chunks.keys().copied().filter(|&pos| demand.need(pos).blocks == Level::Unwanted).collect();
    }
}

/// The worlds that have started, for exclusive systems.
fn running_worlds(ecs: &World, worlds: &mut QueryState<(Entity, &Stream)>) -> Vec<Entity> {
    worlds.iter(ecs).filter(|(_, stream)| stream.applied.is_some()).map(|(world, _)| world).collect()
}

/// A component that every world has.
fn part<C: Component<Mutability = bevy::ecs::component::Mutable>>(ecs: &mut World, world: Entity) -> Option<&mut C> {
    ecs.get_mut::<C>(world).map(Mut::into_inner)
}
