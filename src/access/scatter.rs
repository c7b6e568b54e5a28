//! Writes many single blocks, and pays for finding and bookkeeping once for each tile.

use super::{messages::BlockChanged, view::VoxelViewMut};
use crate::{
    block::{Block, Tables},
    coords::{BlockPos, ColumnPos},
    journal::{CellChange, Change},
    storage::BlockTile,
};

/// The longest stretches of `edits` that stay in one tile.
pub(super) fn runs(edits: &[(BlockPos, Block)]) -> impl Iterator<Item = &[(BlockPos, Block)]> {
    edits.chunk_by(|(a, _), (b, _)| a.tile() == b.tile())
}

impl VoxelViewMut<'_> {
    /// [`Self::write_block`] for each of `edits`, as one edit. Returns how many changed their block.
    pub(super) fn write_each(&mut self, edits: &[(BlockPos, Block)], tables: &Tables) -> u64 {
        let (mut cells, mut changes) = (Vec::with_capacity(edits.len()), Vec::with_capacity(edits.len()));
        for run in runs(edits) {
            let first = cells.len();
            self.write_run(run, &mut cells);
            let Some(tile) = cells.get(first).map(|cell| cell.pos.tile()) else { continue };
            self.update_heights(tile.column(), &cells[first..], tables);
            self.mark_modified(tile.column());
            let has_entities = self.map().block_entities.in_tile(tile).next().is_some();
            for &cell in &cells[first..] {
                changes.push(Change::Cell(cell));
                if has_entities && let Some(entity) = self.map().block_entities.get(cell.pos) {
                    changes.extend(self.break_if_replaced(entity, cell, self.cause, tables));
                }
            }
        }
        self.record(self.cause, changes);
        let world = self.world;
        self.outbox.post_blocks(cells.iter().map(|&CellChange { pos, old, new }| BlockChanged {
            world,
            pos,
            old,
            new,
        }));
        cells.len() as u64
    }

    /// Writes to one tile, and adds what has changed to `cells`.
    fn write_run(&mut self, run: &[(BlockPos, Block)], cells: &mut Vec<CellChange>) {
        let tile_pos = run[0].0.tile();
        let mut tile = self.terrain.blocks_mut(self.world, tile_pos).expect("the tile is loaded");
        if run.iter().all(|&(pos, block)| tile.get(pos.cell()) == block) {
            return;
        }
        let mut unsaved = self.unsaved.get_mut(self.world).ok();
        let mut copy = unsaved.as_mut().and_then(|unsaved| unsaved.tile_mut(tile_pos));
        // While the copy shares the tile, writing would duplicate it.
        if let Some(copy) = &mut copy {
            **copy = BlockTile::default();
        }
        let writes = run.iter().map(|&(pos, block)| (pos.cell(), block));
        tile.set_each(writes, |cell, old, new| cells.push(CellChange { pos: tile_pos.block(cell), old, new }));
        if let Some(copy) = copy {
            *copy = tile.clone();
        }
    }

    fn update_heights(&mut self, column: ColumnPos, cells: &[CellChange], tables: &Tables) {
        let floor = self.terrain.running(self.world).layout.y_range().start;
        let heights = &mut self.column_state(column).heights;
        let mut has_lost_a_top = false;
        for cell in cells {
            if tables.traits(cell.new).air {
                has_lost_a_top |= heights.is_top(cell.pos, floor);
            } else {
                heights.raise_to(cell.pos, floor);
            }
        }
        if has_lost_a_top {
            self.terrain.rescan_heights(self.world, column, tables);
        }
    }
}
