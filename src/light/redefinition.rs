//! Finds the columns that hold a block whose light has been redefined.

use super::background::Backlog;
use crate::{
    block::{Block, Tables},
    coords::ChunkPos,
    schedule::Step,
    world::{TerrainMut, WorldView},
};
use bevy::prelude::*;
use bitvec::vec::BitVec;
use std::sync::Arc;

const CHUNKS_PER_STEP: usize = 8;

#[derive(Default)]
pub(super) struct Redefinitions {
    /// The definitions that were last looked at.
    known: Option<Arc<Tables>>,
    /// By block index.
    is_redefined: BitVec,
    to_search: Vec<ChunkPos>,
}

impl Redefinitions {
    pub fn is_searching(&self) -> bool {
        !self.to_search.is_empty()
    }

    pub fn has_followed(&self, tables: &Tables) -> bool {
        !self.is_searching() && self.known.as_ref().is_some_and(|known| known.light_revision == tables.light_revision)
    }

    /// Starts a search, if any block's light differs from what was known.
    pub fn look_at(&mut self, tables: Arc<Tables>, view: WorldView) {
        let Some(known) = self.known.replace(tables.clone()) else { return };
        if known.light_revision == tables.light_revision {
            return;
        }
        if !self.is_searching() {
            self.is_redefined.clear();
        }
        self.is_redefined.resize(tables.blocks().len(), false);
        // One that is new may have been placed and redefined since.
        for block in tables
            .blocks()
            .filter(|&block| !known.contains(block) || !tables.info(block).lights_like(known.info(block)))
        {
            self.is_redefined.set(block.index(), true);
        }
        self.to_search = view.map.chunks.keys().copied().collect();
    }

    pub fn search(&mut self, terrain: &mut TerrainMut, world: Entity, backlog: &mut Backlog) -> Step {
        let Some(tables) = self.known.as_ref().filter(|_| self.is_searching()) else { return Step::Idle };
        let layout = terrain.running(world).layout;
        let is_redefined = |block: Block| self.is_redefined.get(block.index()).is_some_and(|bit| *bit);
        let chunks = self.to_search.drain(self.to_search.len().saturating_sub(CHUNKS_PER_STEP)..);
        for pos in chunks.flat_map(|chunk| layout.columns(chunk)) {
            let tiles = terrain.running(world).column_storage(pos).unwrap_or_default();
            if tiles.into_iter().any(|((blocks, ..), slot)| blocks.0[slot].holds(is_redefined)) {
                // It may also have become air, or stopped being so.
                terrain.rescan_heights(world, pos, tables);
                backlog.add(pos, None);
            }
        }
        Step::Worked
    }
}
