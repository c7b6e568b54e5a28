//! The order of meshing's work in a frame.

use super::{mesh::TerrainMesh, queue::MeshQueue, remesh::Site};
use crate::{
    block::BlockRegistry,
    coords::ChunkPos,
    journal::Journal,
    light::Relighting,
    schedule::{BudgetStage, Demand, FrameClock, Interest, Step, VoxelSystems, VoxelUpdate},
    world::{RequireLate, Terrain, VoxelWorld},
};
use bevy::prelude::*;

/// The commands and the renderer's work for each result come after it.
const SHOWING: BudgetStage = BudgetStage::new("show_meshes").at_most(0.3);
const SMALL_EDITS: BudgetStage = BudgetStage::new("mesh_small_edits");
const LARGE_EDITS: BudgetStage = BudgetStage::new("mesh_large_edits").with_weight(2.0);
/// It shares its frames with the ticks and their relighting, for as long as they go on.
const EDITS_OF_TICKS: BudgetStage = LARGE_EDITS.at_most(0.25);
const STARTING: BudgetStage = BudgetStage::new("start_meshes");

/// Sent when all of a chunk's meshes are first in place.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunkMeshed {
    /// The world it belongs to.
    pub world: Entity,
    /// The [`Chunk`](crate::world::Chunk) entity.
    pub chunk: Entity,
    /// Its position.
    pub pos: ChunkPos,
}

/// Keeps a [`TerrainMesh`] on each subchunk near a loader that wants meshes.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelMeshingPlugin;

impl Plugin for VoxelMeshingPlugin {
    fn build(&self, app: &mut App) {
        // Edits are spliced into the meshes that are shown, so those must be on their entities first.
        let update = (follow_world, show_finished, remesh_edits).chain().in_set(VoxelSystems::Mesh);
        // After streaming, so that a chunk loses its meshes in the frame in which it stops being ready.
        let start = start_chunks.after(VoxelSystems::Stream).before(VoxelSystems::Store);
        app.init_resource::<BlockRegistry>()
            .require_late::<VoxelWorld, MeshQueue>()
            .register_type::<TerrainMesh>()
            .add_message::<ChunkMeshed>()
            .add_systems(VoxelUpdate, (update, start));
    }
}

/// Follows restarts, loaders and unloading, and removes the meshes that are no longer wanted.
fn follow_world(
    mut worlds: Query<(Entity, &mut MeshQueue, &Demand, &Journal)>,
    terrain: Terrain,
    clock: Res<FrameClock>,
    mut commands: Commands,
) {
    for (world, mut queue, demand, journal) in &mut worlds {
        let Some(view) = terrain.view(world) else { continue };
        if queue.restarts != view.active.restarts {
            queue.start_over();
            queue.restarts = view.active.restarts;
            queue.cursor = view.active.restarted_at;
        }
        queue.chunks.coverage_changes.clear();
        queue.chunks.connectivity_changes.clear();
        queue.free_some_discarded();
        queue.follow_journal(journal, demand, view, &mut commands);
        queue.follow_demand(demand, view);
        for _ in 0..clock.max_tasks {
            let Some(pos) = queue.to_remove.pop_front() else { break };
            if demand.need(pos).meshes == Interest::Unwanted {
                queue.remove(pos, view, &mut commands);
            }
        }
    }
}

fn show_finished(
    mut worlds: Query<(Entity, &mut MeshQueue)>,
    terrain: Terrain,
    clock: Res<FrameClock>,
    mut meshed: MessageWriter<ChunkMeshed>,
    mut commands: Commands,
) {
    let mut upload_bytes = clock.upload_bytes;
    for (world, queue) in clock.in_turn(&mut worlds) {
        let Some(view) = terrain.view(world) else { continue };
        let MeshQueue { chunks, chunk_jobs, remeshing, .. } = queue.into_inner();
        for built in remeshing.take_results() {
            upload_bytes = upload_bytes.saturating_sub(chunks.publish(built, world, view, &mut commands));
        }
        clock.run(SHOWING, || {
            let Some((pos, results)) = chunk_jobs.take_finished() else { return Step::Idle };
            let meshes = chunks.by_pos.get_mut(&pos).expect("a chunk's task is cancelled when it is removed");
            if chunks.shown.insert(pos) {
                remeshing.dirty.merge(core::mem::take(&mut meshes.early_edits));
                chunks.coverage_changes.push(pos);
                meshed.write(ChunkMeshed { world, chunk: view.map.chunks[&pos], pos });
            }
            for built in results {
                upload_bytes = upload_bytes.saturating_sub(chunks.publish(built, world, view, &mut commands));
            }
            if upload_bytes > 0 { Step::Worked } else { Step::Idle }
        });
    }
}

fn remesh_edits(
    mut worlds: Query<(Entity, &mut MeshQueue, &Demand, &Relighting)>,
    meshes: Query<&'static TerrainMesh>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
    mut commands: Commands,
) {
    for (world, mut queue, demand, light) in clock.in_turn(&mut worlds) {
        let Some(view) = terrain.view(world) else { continue };
        let recipe = queue.recipe(registry.tables(), demand, view);
        let fresh = queue.follow_light(light, view, &recipe.tables);
        let MeshQueue { chunks, chunk_jobs, remeshing, .. } = &mut *queue;
        let mut site = Site { view, recipe: &recipe, chunks, chunk_jobs, meshes, surroundings: None };
        let mut small = remeshing.take_small(fresh);
        let mut results = Vec::new();
        if !small.is_empty() {
            let snapshots =
                core::iter::from_fn(|| small.pop()).filter_map(|(pos, slots)| Some((pos, site.snapshot(pos, slots)?)));
            clock.charge(SMALL_EDITS, || results.extend(snapshots.map(|(pos, snapshot)| recipe.build(pos, &snapshot))));
        }
        let stage = if remeshing.follows_ticks() { EDITS_OF_TICKS } else { LARGE_EDITS };
        clock.run(stage, || remeshing.step(&mut site, clock.max_tasks));
        for built in results {
            chunks.publish(built, world, view, &mut commands);
        }
    }
}

fn start_chunks(
    mut worlds: Query<(Entity, &mut MeshQueue, &Demand, &Journal)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    clock: Res<FrameClock>,
    mut commands: Commands,
) {
    for (world, mut queue, demand, journal) in clock.in_turn(&mut worlds) {
        let Some(view) = terrain.view(world) else { continue };
        queue.follow_journal(journal, demand, view, &mut commands);
        let recipe = queue.recipe(registry.tables(), demand, view);
        clock.run(STARTING, || queue.start_next(&recipe, demand, view, clock.max_tasks));
    }
}
