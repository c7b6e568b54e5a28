//! What the status of a world needs to know of its chunks.
//!
//! Edits never write it, so a system can edit and read the status. They reach it a moment later.

use crate::{
    coords::{ChunkPos, TILE_CELLS},
    journal::{Change, Journal, JournalCursor},
    light::Relighting,
    memory::shrink_map,
    schedule::{BudgetStage, FrameClock, Step},
    storage::Tile,
    world::{ActiveSettings, Provenance, Terrain, WorldView},
};
use bevy::{platform::collections::HashMap, prelude::*};

const MEASURING: BudgetStage = BudgetStage::new("census").with_weight(0.25);
const CHUNKS_PER_STEP: usize = 16;

#[derive(Component, Default)]
pub(crate) struct Census {
    pub(super) active: Option<ActiveSettings>,
    chunks: HashMap<ChunkPos, Counted>,
    /// The chunks whose size may have changed.
    stale: Vec<ChunkPos>,
    total: Size,
    cursor: Option<JournalCursor>,
}

#[derive(Default)]
struct Counted {
    is_ready: bool,
    is_stale: bool,
    size: Size,
}

/// It leaves out the columns that the source does not have.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Size {
    pub chunks: usize,
    pub blocks: u64,
    pub bytes: usize,
}

impl Size {
    pub fn of(view: WorldView, pos: ChunkPos) -> Self {
        let is_present =
            |&column: &_| view.column_state(column).is_some_and(|state| state.provenance != Provenance::Absent);
        let columns = view.layout.columns(pos).filter(is_present).filter_map(|column| view.column_storage(column));
        let mut size = Self::default();
        for ((blocks, light, biomes), slot) in columns.flatten() {
            size.chunks = 1;
            size.blocks += TILE_CELLS as u64;
            size.bytes += size_of::<Tile>()
                + blocks.0[slot].heap_bytes()
                + light.0[slot].heap_bytes()
                + biomes.0[slot].heap_bytes();
        }
        size
    }

    fn exchange(&mut self, old: Self, new: Self) {
        self.chunks = self.chunks + new.chunks - old.chunks;
        self.blocks = self.blocks + new.blocks - old.blocks;
        self.bytes = self.bytes + new.bytes - old.bytes;
    }
}

impl Census {
    pub(super) fn is_ready(&self, pos: ChunkPos) -> bool {
        self.chunks.get(&pos).is_some_and(|chunk| chunk.is_ready)
    }

    pub(super) fn is_up_to_date(&self) -> bool {
        self.stale.is_empty()
    }

    pub(super) fn total(&self) -> Size {
        self.total
    }

    pub(super) fn len(&self) -> usize {
        self.chunks.len()
    }

    pub(super) fn add(&mut self, pos: ChunkPos) {
        self.chunks.insert(pos, Counted::default());
        self.mark_stale(pos);
    }

    pub(super) fn remove(&mut self, pos: ChunkPos) {
        let counted = self.chunks.remove(&pos).expect("every chunk is counted");
        self.total.exchange(counted.size, Size::default());
        shrink_map(&mut self.chunks);
    }

    pub(super) fn set_ready(&mut self, pos: ChunkPos, is_ready: bool) {
        self.chunks.get_mut(&pos).expect("every chunk is counted").is_ready = is_ready;
    }

    pub(super) fn mark_stale(&mut self, pos: ChunkPos) {
        if let Some(chunk) = self.chunks.get_mut(&pos)
            && !chunk.is_stale
        {
            chunk.is_stale = true;
            self.stale.push(pos);
        }
    }

    fn measure_some(&mut self, view: WorldView) -> Step {
        if self.stale.is_empty() {
            return Step::Idle;
        }
        for pos in self.stale.drain(self.stale.len().saturating_sub(CHUNKS_PER_STEP)..) {
            if let Some(chunk) = self.chunks.get_mut(&pos) {
                let size = Size::of(view, pos);
                self.total.exchange(chunk.size, size);
                *chunk = Counted { size, is_stale: false, ..*chunk };
            }
        }
        Step::Worked
    }

    /// Light reports the changed blocks along with its own changes. An entity can make an absent column count.
    fn follow_changes(&mut self, view: WorldView, journal: &Journal, light: &Relighting) {
        let mut cursor = self.cursor.unwrap_or(view.active.restarted_at);
        let mut columns: Vec<_> = light.changed_tiles().map(|tile| tile.column()).collect();
        // A reader that runs in every frame does not lag.
        _ = journal.visit(&mut cursor, |entry| {
            if let Change::BlockEntity { pos, .. } = entry.change {
                columns.push(pos.column());
            }
        });
        self.cursor = Some(cursor);
        columns.into_iter().for_each(|column| self.mark_stale(view.layout.chunk_of(column)));
    }
}

/// Copies each world's settings, right after they may have changed.
pub(super) fn copy_settings(mut worlds: Query<(Entity, &mut Census)>, terrain: Terrain) {
    for (world, mut census) in &mut worlds {
        census.active = terrain.view(world).map(|view| view.active.clone());
    }
}

pub(super) fn measure(
    mut worlds: Query<(Entity, &mut Census, &Journal, &Relighting)>,
    terrain: Terrain,
    clock: Res<FrameClock>,
) {
    for (world, mut census, journal, light) in clock.in_turn(&mut worlds) {
        let Some(view) = terrain.view(world) else { continue };
        census.follow_changes(view, journal, light);
        clock.run(MEASURING, || census.measure_some(view));
    }
}
