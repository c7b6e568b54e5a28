//! Sees one sweep through, a few steps in each frame.

use super::sweep::{Group, Swept, SweptColumn, group, tile_offsets};
use crate::{
    block::BlockRegistry,
    coords::{ColumnPos, TilePos},
    journal::Change,
    schedule::{Jobs, Step, are_tasks_kept_here},
    world::TerrainMut,
};
use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
    tasks::AsyncComputeTaskPool,
};

const COLUMNS_PER_WRITE: usize = 36;

/// Edits that wait for a sweep, by column. A column without any is relit all the same.
#[derive(Default)]
pub(super) struct Backlog {
    edits: HashMap<ColumnPos, Vec<Change>>,
    /// The columns whose light they can change.
    pub reach: HashSet<ColumnPos>,
}

impl Backlog {
    pub fn add(&mut self, pos: ColumnPos, edit: Option<Change>) {
        let edits = self.edits.entry(pos).or_insert_with(|| {
            self.reach.extend(pos.around());
            Vec::new()
        });
        edits.extend(edit);
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }
}

/// It writes no light until all is computed, and tells of none until all is written. So meshes show all of a large
/// edit or none, and joins wait only for the writing.
pub(super) struct Sweep {
    pub reach: HashSet<ColumnPos>,
    to_start: Vec<Group>,
    jobs: Jobs<(), Swept>,
    to_write: Vec<Swept>,
    pub affected: Vec<TilePos>,
}

impl Sweep {
    pub fn new(backlog: Backlog, groups_per_worker: usize) -> Self {
        // On the main thread a frame waits for a whole group, so those are as small as they can be.
        let workers = (!are_tasks_kept_here()).then(|| AsyncComputeTaskPool::get().thread_num());
        let to_start = group(backlog.edits, workers.map_or(usize::MAX, |workers| workers * groups_per_worker));
        Self { reach: backlog.reach, to_start, jobs: Jobs::default(), to_write: Vec::new(), affected: Vec::new() }
    }

    /// Whether all its light is computed. Until it is also written, old and new light lie side by side.
    pub fn is_computed(&self) -> bool {
        self.to_start.is_empty() && self.jobs.is_empty()
    }

    pub fn is_over(&self) -> bool {
        self.is_computed() && self.to_write.is_empty()
    }

    pub fn step(
        &mut self,
        terrain: &mut TerrainMut,
        world: Entity,
        registry: &BlockRegistry,
        max_tasks: usize,
        next: &mut Backlog,
    ) -> Step {
        while let Some(((), swept)) = self.jobs.take_finished() {
            self.to_write.push(swept);
        }
        if self.jobs.len() < max_tasks
            && let Some(group) = self.to_start.pop()
        {
            self.jobs.start((), group.prepare(terrain.running(world), registry.tables()));
        } else if self.is_computed()
            && let Some(mut swept) = self.to_write.pop()
        {
            if swept.columns.len() > COLUMNS_PER_WRITE {
                let columns = swept.columns.split_off(COLUMNS_PER_WRITE);
                self.to_write.push(Swept { columns, missing: Vec::new(), affected: Vec::new() });
            }
            self.write(swept, terrain, world, next);
        } else {
            return Step::Idle;
        }
        Step::Worked
    }

    fn write(&mut self, swept: Swept, terrain: &mut TerrainMut, world: Entity, next: &mut Backlog) {
        // Such a column may have been joined with old light, and its own light is not in the result.
        for pos in swept.missing {
            if terrain.running(world).column_state(pos).is_some() {
                next.add(pos, None);
            }
        }
        self.affected.extend(swept.affected);
        for column in swept.columns {
            self.write_column(column, terrain, world);
        }
    }

    fn write_column(&mut self, column: SweptColumn, terrain: &mut TerrainMut, world: Entity) {
        let layout = terrain.running(world).layout;
        let Some(chunk) = terrain.chunk_mut(world, layout.chunk_of(column.pos)) else { return };
        chunk.note_relit();
        chunk.columns[layout.column_slot(column.pos)].keeps_light = false;
        for (y, [given, new]) in layout.tile_range().zip(column.tiles) {
            let tile = column.pos.tile(y);
            let mut light = terrain.light_mut(world, tile).expect("its chunk is in memory");
            if *light != given {
                // A join has brightened it since, and a mesh may show that.
                self.affected.extend(tile_offsets().map(|offset| tile.offset(offset)));
            }
            light.set_if_neq(new);
        }
    }
}
