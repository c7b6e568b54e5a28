//! Remeshes what edits have dirtied: a few tiles in the frame of the edit, and more as one group in the background.

use super::{
    dirty::{DirtyTiles, TileSlots},
    mesh::TerrainMesh,
    recipe::{Built, Recipe, Snapshot},
    shown::MeshedChunks,
};
use crate::{
    coords::{ChunkPos, SubchunkPos},
    schedule::{Jobs, Step},
    world::{Surroundings, WorldView},
};
use bevy::{platform::collections::HashSet, prelude::*};
use std::sync::Arc;

/// Up to this many tiles are meshed in the frame of their edit.
const SMALL_EDIT_TILES: usize = 48;
/// About how many tiles one task of a group meshes.
const TILES_PER_TASK: usize = 32;
/// A group is shown in one frame if it changes at most this many subchunks, and otherwise this many in each frame.
const SUBCHUNKS_PER_FRAME: usize = 256;

#[derive(Default)]
pub(super) struct Remeshing {
    /// What waits for the next group.
    pub dirty: DirtyTiles,
    /// Whether ticks made any of that. They edit in every frame, so theirs is never meshed on the main thread.
    pub has_ticked: bool,
    group: Option<Group>,
}

struct Group {
    /// No other edit is meshed in these before the group is shown, since its tiles are spliced into their meshes.
    subchunks: HashSet<SubchunkPos>,
    chunks: HashSet<ChunkPos>,
    to_start: DirtyTiles,
    jobs: Jobs<(), Vec<Built>>,
    built: Vec<Built>,
    has_ticked: bool,
}

/// What taking a snapshot needs to know.
pub(super) struct Site<'a> {
    pub view: WorldView<'a, 'a>,
    pub recipe: &'a Recipe,
    pub chunks: &'a MeshedChunks,
    /// The chunks that are being meshed whole.
    pub chunk_jobs: &'a Jobs<ChunkPos, Vec<Built>>,
    pub meshes: Query<'a, 'a, &'static TerrainMesh>,
    /// Those last taken. Dirty subchunks come chunk by chunk.
    pub surroundings: Option<(ChunkPos, Arc<Surroundings>)>,
}

impl Remeshing {
    pub fn backlog(&self) -> usize {
        self.dirty.len() + usize::from(self.group.is_some())
    }

    pub fn involves(&self, chunk: ChunkPos) -> bool {
        self.dirty.has_chunk(chunk) || self.group.as_ref().is_some_and(|group| group.chunks.contains(&chunk))
    }

    /// Whether the group that is under way, or else the next, has anything from ticks.
    pub fn follows_ticks(&self) -> bool {
        self.group.as_ref().map_or(self.has_ticked, |group| group.has_ticked)
    }

    /// Takes in a frame's small edits, and returns what is to be meshed at once.
    pub fn take_small(&mut self, mut fresh: DirtyTiles) -> DirtyTiles {
        if self.group.is_none() && !self.has_ticked && self.dirty.has_at_most(SMALL_EDIT_TILES) {
            fresh.merge(core::mem::take(&mut self.dirty));
        }
        // Overtaking would show one subchunk of an earlier edit ahead of the others.
        let is_awaited = |pos| {
            self.dirty.has_subchunk(pos) || self.group.as_ref().is_some_and(|group| group.subchunks.contains(&pos))
        };
        if fresh.has_at_most(SMALL_EDIT_TILES) && !fresh.subchunks().any(is_awaited) {
            return fresh;
        }
        self.dirty.merge(fresh);
        DirtyTiles::default()
    }

    /// Starts one more task of the group, or the next group.
    pub fn step(&mut self, site: &mut Site, max_tasks: usize) -> Step {
        if self.group.is_none() && !self.dirty.is_empty() {
            self.group = Some(Group::new(core::mem::take(&mut self.dirty), core::mem::take(&mut self.has_ticked)));
        }
        let Some(group) = &mut self.group else { return Step::Idle };
        if group.to_start.is_empty() || group.jobs.len() >= max_tasks {
            return Step::Idle;
        }
        let mut snapshots = Vec::new();
        let mut tiles = 0;
        while tiles < TILES_PER_TASK
            && let Some((pos, slots)) = group.to_start.pop()
        {
            tiles += slots.count_ones();
            snapshots.extend(site.snapshot(pos, slots).map(|snapshot| (pos, snapshot)));
        }
        let recipe = site.recipe.clone();
        group.jobs.start((), move || snapshots.iter().map(|(pos, snapshot)| recipe.build(*pos, snapshot)).collect());
        Step::Worked
    }

    /// The results to show in this frame. There are none until the whole group is meshed.
    pub fn take_results(&mut self) -> Vec<Built> {
        let Some(group) = &mut self.group else { return Vec::new() };
        while let Some(((), built)) = group.jobs.take_finished() {
            group.built.extend(built);
        }
        if !group.to_start.is_empty() || !group.jobs.is_empty() {
            return Vec::new();
        }
        let results = group.built.split_off(group.built.len().saturating_sub(SUBCHUNKS_PER_FRAME));
        if group.built.is_empty() {
            self.group = None;
        }
        results
    }
}

impl Group {
    fn new(dirty: DirtyTiles, has_ticked: bool) -> Self {
        let subchunks = dirty.subchunks().collect();
        let chunks = dirty.subchunks().map(|pos| pos.chunk).collect();
        Self { subchunks, chunks, to_start: dirty, jobs: Jobs::default(), built: Vec::new(), has_ticked }
    }
}

impl Site<'_> {
    /// None if its chunk is no longer shown.
    pub fn snapshot(&mut self, pos: SubchunkPos, slots: TileSlots) -> Option<Snapshot> {
        let meshes = self.chunks.by_pos.get(&pos.chunk).filter(|_| self.chunks.is_shown(pos.chunk))?;
        // Each tile's snapshot copies its neighbours too, so meshing the whole subchunk is soon the cheaper.
        let are_few = slots.count_ones() * 2 <= self.view.layout.tiles_per_subchunk();
        if are_few && meshes.has_present_look && !self.chunk_jobs.contains(&pos.chunk) {
            let old = self.meshes.get(self.view.chunk(pos.chunk)?.subchunks[pos.level as usize]);
            let old = old.map_or_else(|_| default(), |mesh| mesh.layers.clone());
            let tiles = self.view.layout.subchunk_box(pos).tiles().enumerate();
            Snapshot::of_tiles(pos, tiles.filter(|&(slot, _)| slots[slot]).map(|(_, tile)| tile), old, self.view)
        } else {
            self.surroundings_of(pos.chunk).map(Snapshot::Whole)
        }
    }

    fn surroundings_of(&mut self, chunk: ChunkPos) -> Option<Arc<Surroundings>> {
        if self.surroundings.as_ref().is_none_or(|&(last, _)| last != chunk) {
            self.surroundings = Some((chunk, Arc::new(self.view.surroundings(chunk)?)));
        }
        self.surroundings.as_ref().map(|(_, surroundings)| surroundings.clone())
    }
}
