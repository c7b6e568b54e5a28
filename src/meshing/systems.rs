//! The dirty queue and its tasks.
//!
//! A chunk's first meshes are made together, in the background. After that, everything that edits
//! have dirtied is remeshed as one group, which is shown in one frame.

use super::{FaceConnectivity, LayerMesh, Mesher, Quality, TerrainMesh, dirty::for_each_affected};
use crate::{
    block::{BlockRegistry, Tables},
    coords::{ChunkLayout, ChunkPos, SubchunkPos},
    light::Relighting,
    schedule::{Demand, FrameClock, Jobs, Level, VoxelSystems, VoxelUpdate},
    storage::TileGrid,
    world::{Terrain, VoxelWorld, WorldView},
};
use bevy::{platform::collections::HashMap, prelude::*};
use bitvec::prelude::*;
use core::cell::RefCell;
use std::{collections::VecDeque, sync::Arc};

/// A group of up to this many 16-wide subchunks is meshed in the frame of its edit.
const SMALL_GROUP: usize = 48;
/// The renderer's work on each result comes after this step, so it stops early.
const BUDGET_SHARE: f32 = 0.3;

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
        app.register_required_components::<VoxelWorld, MeshQueue>()
            .register_type::<TerrainMesh>()
            .add_message::<ChunkMeshed>()
            .add_systems(VoxelUpdate, update_meshes.in_set(VoxelSystems::Mesh));
    }
}

#[derive(Component, Default)]
pub(crate) struct MeshQueue {
    /// Every chunk that is meshed, or has a job under way.
    pub chunks: HashMap<ChunkPos, ChunkMeshes>,
    /// Chunks to be meshed whole, nearest first.
    waiting: VecDeque<ChunkPos>,
    unwanted: Vec<ChunkPos>,
    /// The chunks with a dirty bit set.
    dirty: Vec<ChunkPos>,
    chunk_jobs: Jobs<ChunkPos, Vec<Built>>,
    /// At most one, keyed by its subchunks.
    edit_job: Jobs<Vec<SubchunkPos>, Vec<Built>>,
    /// Counts snapshots, so that an older result never replaces a newer one.
    clock: u64,
    demand_revision: u64,
    /// What the meshes depend on besides blocks and light.
    look: Option<(u64, Quality)>,
    /// The chunks that gained or lost their meshes in this frame.
    pub coverage_changes: Vec<ChunkPos>,
    /// Counts the changes to which chunks are shown, and to their links.
    pub links_revision: u64,
}

pub(crate) struct ChunkMeshes {
    pub shown: bool,
    /// Whether its latest job used the current look.
    current: bool,
    dirty: BitVec,
    versions: Vec<u64>,
    /// For each tile, by subchunk and then by slot.
    pub links: Vec<FaceConnectivity>,
}

struct Built {
    pos: SubchunkPos,
    version: u64,
    layers: [Option<LayerMesh>; 3],
    links: Vec<FaceConnectivity>,
}

#[derive(Clone)]
struct Recipe {
    tables: Arc<Tables>,
    layout: ChunkLayout,
    quality: Quality,
    version: u64,
}

impl Recipe {
    fn build(&self, pos: SubchunkPos, grid: &TileGrid) -> Built {
        thread_local!(static MESHER: RefCell<Mesher> = RefCell::default());
        let area = self.layout.subchunk_box(pos);
        let layers = MESHER.with_borrow_mut(|mesher| mesher.mesh(grid, area, &self.tables, self.quality));
        let links = |tile| {
            if cfg!(feature = "render") {
                FaceConnectivity::of(&grid.tile(tile).blocks, &self.tables)
            } else {
                FaceConnectivity::OPEN
            }
        };
        Built { pos, version: self.version, layers, links: area.tiles().map(links).collect() }
    }
}

impl MeshQueue {
    /// Takes note of a chunk that has become ready.
    pub fn offer(&mut self, chunk: ChunkPos) {
        self.waiting.push_back(chunk);
    }

    /// Forgets a chunk, and returns whether it has meshes to remove.
    pub fn forget(&mut self, chunk: ChunkPos) -> bool {
        self.chunk_jobs.cancel_unless(|&pos| pos != chunk);
        let was_shown = self.chunks.remove(&chunk).is_some_and(|meshes| meshes.shown);
        if was_shown {
            self.coverage_changes.push(chunk);
            self.links_revision += 1;
        }
        was_shown
    }

    pub fn is_shown(&self, chunk: ChunkPos) -> bool {
        self.chunks.get(&chunk).is_some_and(|meshes| meshes.shown)
    }

    /// Whether a chunk's meshes are there, and show every edit.
    pub fn is_current(&self, chunk: ChunkPos) -> bool {
        self.chunks.get(&chunk).is_some_and(|meshes| meshes.shown && meshes.current && meshes.dirty.not_any())
            && !self.chunk_jobs.contains(&chunk)
            && !self.edit_job.keys().flatten().any(|pos| pos.chunk == chunk)
    }

    /// Chunks that are waiting or being meshed.
    pub fn backlog(&self) -> usize {
        self.waiting.len() + self.chunk_jobs.len() + self.dirty.len() + self.edit_job.len() + self.unwanted.len()
    }

    /// Whether any chunk is waiting for a free task.
    pub fn is_congested(&self) -> bool {
        !self.waiting.is_empty()
    }

    fn replan(&mut self, demand: &Demand, view: WorldView, look: (u64, Quality)) {
        if self.look.replace(look) != Some(look) {
            self.chunks.values_mut().for_each(|meshes| meshes.current = false);
        } else if self.demand_revision == demand.revision {
            return;
        }
        self.demand_revision = demand.revision;
        let is_new = |pos: &&ChunkPos| {
            !self.chunks.contains_key(*pos)
                && demand.need(**pos).meshes == Level::Wanted
                && view.map.chunks.contains_key(*pos)
        };
        let mut waiting: Vec<_> = demand.order.iter().filter(is_new).copied().collect();
        waiting.extend(self.chunks.iter().filter(|(_, meshes)| !meshes.current).map(|(&pos, _)| pos));
        waiting.sort_by_cached_key(|&pos| demand.need(pos).priority);
        self.waiting = waiting.into();
        self.unwanted = self.chunks.keys().copied().filter(|&pos| demand.need(pos).meshes == Level::Unwanted).collect();
    }

    fn mark_dirty(&mut self, pos: SubchunkPos) {
        if let Some(meshes) = self.chunks.get_mut(&pos.chunk) {
            if meshes.dirty.not_any() {
                self.dirty.push(pos.chunk);
            }
            meshes.dirty.set(pos.level as usize, true);
        }
    }

    fn start_chunk(&mut self, pos: ChunkPos, demand: &Demand, view: WorldView, recipe: &Recipe) {
        let is_due = self.chunks.get(&pos).map_or(demand.need(pos).meshes == Level::Wanted, |meshes| !meshes.current);
        let is_ready = is_due && view.chunk(pos).is_some_and(|chunk| chunk.ready);
        let Some(grid) = is_ready.then(|| view.grid(view.layout.chunk_box(pos).grown(1))).flatten() else { return };
        let levels = view.layout.levels();
        let meshes = self.chunks.entry(pos).or_insert_with(|| ChunkMeshes {
            shown: false,
            current: false,
            dirty: bitvec![0; levels as usize],
            versions: vec![0; levels as usize],
            links: vec![FaceConnectivity::OPEN; levels as usize * view.layout.span().pow(3) as usize],
        });
        meshes.current = true;
        let recipe = recipe.clone();
        self.chunk_jobs.start(pos, move || {
            (0..levels).map(|level| recipe.build(SubchunkPos { chunk: pos, level }, &grid)).collect()
        });
    }

    /// Remeshes what is dirty. Returns the results if that was quick enough to do at once.
    fn remesh_edits(&mut self, view: WorldView, recipe: &Recipe) -> Vec<Built> {
        self.dirty.retain(|chunk| self.chunks.get(chunk).is_some_and(|meshes| meshes.dirty.any()));
        let shown = self.dirty.iter().map(|&chunk| (chunk, &self.chunks[&chunk])).filter(|(_, meshes)| meshes.shown);
        let group: Vec<_> = shown
            .flat_map(|(chunk, meshes)| {
                meshes.dirty.iter_ones().map(move |level| SubchunkPos { chunk, level: level as u32 })
            })
            .collect();
        let is_small = group.len() <= SMALL_GROUP / view.layout.span() as usize;
        // Overtaking the running job would show one of its subchunks ahead of the others.
        if group.is_empty()
            || self.edit_job.keys().any(|running| !is_small || group.iter().any(|pos| running.contains(pos)))
        {
            return Vec::new();
        }
        for pos in &group {
            self.chunks.entry(pos.chunk).and_modify(|meshes| meshes.dirty.fill(false));
        }
        self.dirty.retain(|chunk| self.chunks[chunk].dirty.any());
        let inputs: Vec<_> =
            group.iter().filter_map(|&pos| Some((pos, view.grid(view.layout.subchunk_box(pos).grown(1))?))).collect();
        let recipe = recipe.clone();
        let work = move || inputs.iter().map(|(pos, grid)| recipe.build(*pos, grid)).collect();
        if is_small {
            return work();
        }
        self.edit_job.start(group, work);
        Vec::new()
    }

    /// Puts results on their subchunks, and returns the bytes that the GPU will be sent.
    fn publish(&mut self, results: Vec<Built>, world: Entity, view: WorldView, commands: &mut Commands) -> usize {
        let mut bytes = 0;
        for Built { pos, version, layers, links } in results {
            let (Some(meshes), Some(chunk)) = (self.chunks.get_mut(&pos.chunk), view.chunk(pos.chunk)) else {
                continue;
            };
            let level = pos.level as usize;
            if !meshes.shown || version < meshes.versions[level] {
                continue;
            }
            let is_first = core::mem::replace(&mut meshes.versions[level], version) == 0;
            let old_links = &mut meshes.links[level * links.len()..][..links.len()];
            self.links_revision += u64::from(*old_links != links);
            old_links.clone_from_slice(&links);
            let mesh = TerrainMesh { world, origin: view.layout.subchunk_box(pos).min(), layers };
            bytes += mesh.upload_bytes();
            if !is_first || mesh.quad_count() > 0 {
                commands.entity(chunk.subchunks[level]).queue_silenced(|entity: EntityWorldMut| mesh.put_on(entity));
            }
        }
        bytes
    }
}

impl TerrainMesh {
    /// Makes this the entity's mesh. An empty one is removed, and an unchanged one is left alone.
    pub(crate) fn put_on(self, mut entity: EntityWorldMut) {
        if self.quad_count() == 0 {
            entity.remove::<Self>();
        } else if entity.get::<Self>() != Some(&self) {
            entity.insert(self);
        }
    }
}

fn update_meshes(
    mut worlds: Query<(Entity, &mut MeshQueue, &Demand, &Relighting)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    mut clock: ResMut<FrameClock>,
    mut meshed: MessageWriter<ChunkMeshed>,
    mut commands: Commands,
) {
    let tables = registry.tables();
    for (world, mut queue, demand, light) in &mut worlds {
        let Some(view) = terrain.view(world) else { continue };
        queue.clock += 1;
        queue.coverage_changes.clear();
        let recipe = Recipe {
            tables: tables.clone(),
            layout: view.layout,
            quality: Quality::of(&view.setup.settings),
            version: queue.clock,
        };
        queue.replan(demand, view, (tables.look_revision, recipe.quality));
        for change in light.changes.iter().filter(|_| !queue.chunks.is_empty()).collect::<Vec<_>>() {
            for_each_affected(change, view, &tables, |tile| {
                view.layout.locate(tile).into_iter().for_each(|(pos, _)| queue.mark_dirty(pos));
            });
        }
        let mut upload_bytes = clock.upload_bytes;
        clock.spend(BUDGET_SHARE, || {
            let (pos, results) = queue.chunk_jobs.take_finished()?;
            if !core::mem::replace(&mut queue.chunks.get_mut(&pos)?.shown, true) {
                queue.coverage_changes.push(pos);
                meshed.write(ChunkMeshed { world, chunk: view.map.chunks[&pos], pos });
            }
            upload_bytes = upload_bytes.saturating_sub(queue.publish(results, world, view, &mut commands));
            (upload_bytes > 0).then_some(())
        });
        clock.upload_bytes = upload_bytes;
        let mut edited = queue.edit_job.take_finished().map_or_else(Vec::new, |(_, results)| results);
        edited.extend(queue.remesh_edits(view, &recipe));
        queue.publish(edited, world, view, &mut commands);
        // Each removal costs the renderer more than it costs here, so they are counted, not timed.
        for _ in 0..clock.max_tasks / 4 + 1 {
            let Some(pos) = queue.unwanted.pop() else { break };
            for &subchunk in view.chunk(pos).filter(|_| queue.forget(pos)).map_or(&[][..], |chunk| &chunk.subchunks) {
                commands.entity(subchunk).try_remove::<TerrainMesh>();
            }
        }
        clock.spend(BUDGET_SHARE + 0.15, || {
            let pos = (queue.chunk_jobs.len() < clock.max_tasks).then(|| queue.waiting.pop_front())??;
            queue.start_chunk(pos, demand, view, &recipe);
            Some(())
        });
    }
}
