//! Decides which chunks get meshes, and makes all of a chunk's together in the background.

use super::{
    dirty::{DirtyTiles, for_each_affected},
    quality::Quality,
    recipe::{Built, Look, Recipe},
    remesh::Remeshing,
    shown::{ChunkMeshes, MeshedChunks},
};
use crate::{
    block::Tables,
    coords::{ChunkPos, TilePos},
    journal::{Change, ColumnEvent, Journal, JournalCursor},
    light::Relighting,
    schedule::{ChunkQueue, Demand, Interest, Jobs, NeedChange, Step},
    world::WorldView,
};
use bevy::{platform::collections::hash_map, prelude::*};
use std::{collections::VecDeque, sync::Arc};

const FREED_PER_FRAME: usize = 128;

/// A world's meshes, and the work that is left on them.
#[derive(Component, Default)]
pub(crate) struct MeshQueue {
    pub chunks: MeshedChunks,
    pub(super) restarts: u32,
    pub(super) cursor: JournalCursor,
    /// Chunks to be meshed whole.
    to_mesh: ChunkQueue,
    pub(super) to_remove: VecDeque<ChunkPos>,
    pub(super) chunk_jobs: Jobs<ChunkPos, Vec<Built>>,
    pub(super) remeshing: Remeshing,
    snapshot_version: u64,
    pub(super) look: Option<Look>,
    /// From before restarts. Freeing them all at once would stall a frame.
    discarded: Vec<hash_map::IntoIter<ChunkPos, ChunkMeshes>>,
}

impl MeshQueue {
    pub fn is_shown(&self, chunk: ChunkPos) -> bool {
        self.chunks.is_shown(chunk)
    }

    /// Whether a chunk's meshes are there, and show every edit that light has passed on.
    pub fn is_current(&self, chunk: ChunkPos) -> bool {
        self.is_shown(chunk)
            && self.chunks.by_pos[&chunk].has_present_look
            && !self.chunk_jobs.contains(&chunk)
            && !self.remeshing.involves(chunk)
    }

    /// Chunks and subchunks that are waiting or being meshed.
    pub fn backlog(&self) -> usize {
        self.to_mesh.len() + self.chunk_jobs.len() + self.remeshing.backlog() + self.to_remove.len()
    }

    /// Whether any chunk is waiting for a free task.
    pub fn is_congested(&self) -> bool {
        !self.to_mesh.is_empty()
    }

    pub(super) fn start_over(&mut self) {
        let Self { chunks, mut discarded, .. } = core::mem::take(self);
        discarded.push(chunks.by_pos.into_iter());
        self.discarded = discarded;
    }

    pub(super) fn free_some_discarded(&mut self) {
        self.discarded.iter_mut().flatten().take(FREED_PER_FRAME).for_each(drop);
        self.discarded.retain(|left| left.len() > 0);
    }

    /// The recipe for snapshots that are taken from here on. If the look has changed, every chunk is meshed again.
    pub(super) fn recipe(&mut self, tables: Arc<Tables>, demand: &Demand, view: WorldView) -> Recipe {
        self.snapshot_version += 1;
        let quality = Quality::of(&view.active.settings);
        let recipe = Recipe { tables, layout: view.layout, quality, snapshot_version: self.snapshot_version };
        if self.look.replace(recipe.look()) != Some(recipe.look()) {
            for (&pos, meshes) in &mut self.chunks.by_pos {
                meshes.has_present_look = false;
                self.to_mesh.push(pos, demand, view.layout);
            }
        }
        recipe
    }

    pub(super) fn follow_demand(&mut self, demand: &Demand, view: WorldView) {
        self.to_mesh.follow(demand, view.layout, |pos| demand.need(pos).meshes != Interest::Unwanted);
        for &(pos, change) in demand.changes() {
            match change {
                NeedChange::MeshesWanted if view.is_ready(pos) => self.to_mesh.push(pos, demand, view.layout),
                NeedChange::MeshesUnwanted if self.chunks.by_pos.contains_key(&pos) => self.to_remove.push_back(pos),
                _ => {}
            }
        }
    }

    /// Learns which chunks have become ready, and which have stopped being so.
    pub(super) fn follow_journal(
        &mut self,
        journal: &Journal,
        demand: &Demand,
        view: WorldView,
        commands: &mut Commands,
    ) {
        let mut events = Vec::new();
        let read = journal.visit(&mut self.cursor, |entry| {
            if let Change::Column { pos, event } = entry.change {
                events.push((view.layout.chunk_of(pos), event));
            }
        });
        read.expect("the journal is trimmed only in frames in which meshing has read it");
        // A chunk's columns come and go together.
        events.dedup();
        for (pos, event) in events {
            match event {
                // Its join has meshed it.
                ColumnEvent::Loaded if self.chunks.by_pos.contains_key(&pos) => {}
                ColumnEvent::Loaded if demand.need(pos).meshes == Interest::Wanted => {
                    self.to_mesh.push(pos, demand, view.layout);
                }
                ColumnEvent::Loaded => {}
                ColumnEvent::Unloaded => self.remove(pos, view, commands),
            }
        }
    }

    /// Marks what ticks and a sweep of light have changed, and returns what other small edits have.
    pub(super) fn follow_light(&mut self, light: &Relighting, view: WorldView, tables: &Tables) -> DirtyTiles {
        let mut fresh = DirtyTiles::default();
        if self.chunks.by_pos.is_empty() {
            return fresh;
        }
        let changed = if light.ticked.changes { &mut self.remeshing.dirty } else { &mut fresh };
        for change in &light.changes {
            for_each_affected(change, view, tables, |tile| mark(tile, changed, &mut self.chunks, view));
        }
        for &tile in &light.swept {
            mark(tile, &mut self.remeshing.dirty, &mut self.chunks, view);
        }
        self.remeshing.has_ticked |= (light.ticked.changes || light.ticked.swept) && !self.remeshing.dirty.is_empty();
        fresh
    }

    pub(super) fn remove(&mut self, pos: ChunkPos, view: WorldView, commands: &mut Commands) {
        self.chunk_jobs.cancel_unless(|&other| other != pos);
        self.chunks.remove(pos, view, commands);
    }

    /// Starts the task of the nearest chunk that needs one.
    pub(super) fn start_next(&mut self, recipe: &Recipe, demand: &Demand, view: WorldView, max_tasks: usize) -> Step {
        while self.chunk_jobs.len() < max_tasks
            && let Some(pos) = self.to_mesh.pop()
        {
            let is_due = match self.chunks.by_pos.get(&pos) {
                Some(meshes) => !meshes.has_present_look,
                None => demand.need(pos).meshes == Interest::Wanted,
            };
            if is_due && view.is_ready(pos) {
                self.start(pos, recipe.clone(), view);
                return Step::Worked;
            }
        }
        Step::Idle
    }

    fn start(&mut self, chunk: ChunkPos, recipe: Recipe, view: WorldView) {
        let surroundings = view.surroundings(chunk).expect("a ready chunk has its neighbours");
        self.chunks.begin(chunk, view.layout);
        self.chunk_jobs.start_after_frame(chunk, async move { recipe.build_chunk(chunk, &surroundings) });
    }
}

/// Adds a tile to `dirty` if its chunk is shown. One whose first meshes are under way keeps it for later.
fn mark(tile: TilePos, dirty: &mut DirtyTiles, chunks: &mut MeshedChunks, view: WorldView) {
    let Some((subchunk, slot)) = view.layout.locate(tile) else { return };
    if chunks.is_shown(subchunk.chunk) {
        dirty.insert(subchunk, slot);
    } else if let Some(meshes) = chunks.by_pos.get_mut(&subchunk.chunk) {
        meshes.early_edits.insert(subchunk, slot);
    }
}
