//! Which chunks have meshes, and how results get onto their subchunks.

use super::{connectivity::FaceConnectivity, dirty::DirtyTiles, mesh::TerrainMesh, recipe::Built};
use crate::{
    coords::{ChunkLayout, ChunkPos},
    memory::{shrink_map, shrink_set},
    world::WorldView,
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use std::sync::Arc;

/// Every chunk that is meshed, or has a task under way for that.
#[derive(Default)]
pub(crate) struct MeshedChunks {
    pub by_pos: HashMap<ChunkPos, ChunkMeshes>,
    /// Those whose first meshes are in place. The horizon asks so often that they have a small table of their own.
    pub(super) shown: HashSet<ChunkPos>,
    /// The chunks that gained or lost their meshes in this frame.
    pub coverage_changes: Vec<ChunkPos>,
    /// The chunks whose connectivity has changed in this frame, or has gone with their meshes.
    pub connectivity_changes: Vec<ChunkPos>,
}

pub(crate) struct ChunkMeshes {
    /// Whether its latest task used the present look.
    pub(super) has_present_look: bool,
    /// Edits made while its first meshes are under way.
    pub(super) early_edits: DirtyTiles,
    /// For each subchunk. Zero before its first mesh.
    snapshot_versions: Vec<u64>,
    /// For each tile, by subchunk and then by slot. Cave culling shares it with its tasks.
    pub connectivity: Arc<[FaceConnectivity]>,
}

impl ChunkMeshes {
    fn new(layout: ChunkLayout) -> Self {
        let levels = layout.levels() as usize;
        Self {
            has_present_look: false,
            early_edits: DirtyTiles::default(),
            snapshot_versions: vec![0; levels],
            connectivity: vec![FaceConnectivity::OPEN; levels * layout.tiles_per_subchunk()].into(),
        }
    }
}

impl MeshedChunks {
    pub fn is_shown(&self, chunk: ChunkPos) -> bool {
        self.shown.contains(&chunk)
    }

    /// Notes that a chunk is being meshed whole, with the present look.
    pub(super) fn begin(&mut self, chunk: ChunkPos, layout: ChunkLayout) {
        self.by_pos.entry(chunk).or_insert_with(|| ChunkMeshes::new(layout)).has_present_look = true;
    }

    /// Forgets a chunk, and removes its meshes.
    pub(super) fn remove(&mut self, pos: ChunkPos, view: WorldView, commands: &mut Commands) {
        self.by_pos.remove(&pos);
        let was_shown = self.shown.remove(&pos);
        shrink_map(&mut self.by_pos);
        shrink_set(&mut self.shown);
        if !was_shown {
            return;
        }
        self.coverage_changes.push(pos);
        self.connectivity_changes.push(pos);
        for &subchunk in view.chunk(pos).into_iter().flat_map(|chunk| &chunk.subchunks) {
            commands.entity(subchunk).try_remove::<TerrainMesh>();
        }
    }

    /// Puts a result on its subchunk, and returns the bytes that the GPU will be sent.
    pub(super) fn publish(&mut self, built: Built, world: Entity, view: WorldView, commands: &mut Commands) -> usize {
        let (Some(meshes), Some(chunk)) = (self.by_pos.get_mut(&built.pos.chunk), view.chunk(built.pos.chunk)) else {
            return 0;
        };
        let level = built.pos.level as usize;
        let shown_version = meshes.snapshot_versions[level];
        if !self.shown.contains(&built.pos.chunk) || built.snapshot_version < shown_version {
            return 0;
        }
        meshes.snapshot_versions[level] = built.snapshot_version;
        for (tile, connectivity) in built.connectivity {
            let (_, slot) = view.layout.locate(tile).expect("a meshed tile is within the world");
            let index = level * view.layout.tiles_per_subchunk() + slot;
            if meshes.connectivity[index] == connectivity {
                continue;
            }
            Arc::make_mut(&mut meshes.connectivity)[index] = connectivity;
            if self.connectivity_changes.last() != Some(&built.pos.chunk) {
                self.connectivity_changes.push(built.pos.chunk);
            }
        }
        let origin = view.layout.subchunk_box(built.pos).min();
        let mesh = TerrainMesh { world, restarts: view.active.restarts, origin, layers: built.layers };
        let bytes = mesh.upload_bytes();
        if shown_version > 0 || mesh.quad_count() > 0 {
            commands.entity(chunk.subchunks[level]).queue_silenced(|entity: EntityWorldMut| mesh.put_on(entity));
        }
        bytes
    }
}
