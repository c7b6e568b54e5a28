//! The two ways in which blocks are written, and the bookkeeping that follows each write.

use super::{
    error::AccessError,
    messages::{AreaChanged, BlockChanged},
    view::VoxelViewMut,
};
use crate::{
    block::{Block, Tables},
    coords::{BlockBox, BlockPos, ColumnPos, TilePos},
    journal::{Cause, CellChange, Change, ChangedTile, Journal, TileChange},
    storage::{BlockTile, CellMask},
    store::{ColumnRecord, Unsaved},
    world::{ChunkMap, ColumnState, Provenance},
};
use bevy::prelude::*;
use smallvec::SmallVec;
use std::{collections::BTreeSet, sync::Arc};

/// Up to this many changed cells of a tile take less of the journal one by one.
const MOST_SINGLE_CELLS: usize = 16;

/// The journal's entries for one edit.
type Changes = SmallVec<[Change; 1]>;

impl VoxelViewMut<'_> {
    /// Sets a block that is loaded, and returns the one that was there.
    pub(super) fn write_block(&mut self, pos: BlockPos, new: Block, tables: &Tables) -> Block {
        let old = self.loaded_block(pos);
        if old == new {
            return old;
        }
        let mut tile = self.terrain.blocks_mut(self.world, pos.tile()).expect("the block is loaded");
        let mut unsaved = self.unsaved.get_mut(self.world).ok();
        match unsaved.as_mut().and_then(|unsaved| unsaved.tile_mut(pos.tile())) {
            Some(copy) => {
                // While the copy shares the tile, writing would duplicate it.
                *copy = BlockTile::default();
                tile.set(pos.cell(), new);
                *copy = tile.clone();
            }
            None => _ = tile.set(pos.cell(), new),
        }
        self.update_height(pos, tables.traits(new).air, tables);
        self.mark_modified(pos.column());

        let change = CellChange { pos, old, new };
        let mut changes = Changes::from_buf([Change::Cell(change)]);
        if let Some(entity) = self.map().block_entities.get(pos) {
            changes.extend(self.break_if_replaced(entity, change, self.cause, tables));
        }
        self.record(self.cause, changes);
        self.outbox.post_blocks([BlockChanged { world: self.world, pos, old, new }]);
        old
    }

    /// Runs `edit` on each tile of `areas`, which must be in memory, and returns how many cells it changed.
    ///
    /// `edit` returns the cells that it changed. The columns of those are then passed to `settle`.
    pub(super) fn write_areas(
        &mut self,
        areas: &[BlockBox],
        cause: Cause,
        edit: impl Fn(TilePos, &mut BlockTile) -> CellMask,
        settle: impl Fn(&mut Self, ColumnPos),
    ) -> u64 {
        let tables = self.registry.tables();
        let mut changes = Changes::new();
        let mut columns = BTreeSet::new();
        let mut changed = 0;
        for pos in areas.iter().flat_map(|area| area.tiles()) {
            if let Some(tile) = self.write_tile(pos, &edit) {
                changed += tile.cells.count() as u64;
                columns.insert(pos.column());
                self.describe(tile, cause, &tables, &mut changes);
            }
        }
        for column in columns {
            self.terrain.rescan_heights(self.world, column, &tables);
            settle(self, column);
        }
        if changed > 0 {
            self.record(cause, changes);
            let area = areas.iter().copied().reduce(BlockBox::union).expect("an area has changed");
            self.outbox.post_area(AreaChanged { world: self.world, area, changed });
        }
        changed
    }

    /// Notes that a loaded column differs from its source, and sees to it that it will be saved.
    pub(super) fn mark_modified(&mut self, pos: ColumnPos) {
        self.column_state(pos).provenance = Provenance::Modified;
        if self.unsaved().is_some_and(|unsaved| unsaved.lacks_blocks_of(pos)) {
            self.keep_for_saving(pos);
        }
    }

    /// [`Self::keep_for_saving`], for a column whose blocks have not changed.
    pub(super) fn keep_data_for_saving(&mut self, pos: ColumnPos) {
        let state = self.terrain.running(self.world).column_state(pos).expect("the column is loaded");
        if !self.unsaved.get_mut(self.world).is_ok_and(|mut unsaved| unsaved.update_data(pos, &state.data)) {
            self.keep_for_saving(pos);
        }
    }

    pub(super) fn keep_for_saving(&mut self, pos: ColumnPos) {
        let view = self.terrain.running(self.world);
        let (column, state) = view.column(pos).zip(view.column_state(pos)).expect("the column is loaded");
        let record = ColumnRecord::to_keep(pos, column, state, view.layout);
        if let Some(unsaved) = self.unsaved() {
            unsaved.keep(record);
        }
    }

    pub(super) fn check_own(&self, blocks: impl IntoIterator<Item = Block>) -> Result<Arc<Tables>, AccessError> {
        let tables = self.registry.tables();
        if blocks.into_iter().all(|block| tables.contains(block)) { Ok(tables) } else { Err(AccessError::ForeignBlock) }
    }

    pub(super) fn column_state(&mut self, pos: ColumnPos) -> &mut ColumnState {
        self.terrain.column_state_mut(self.world, pos).expect("the column is loaded")
    }

    pub(super) fn unsaved(&mut self) -> Option<&mut Unsaved> {
        self.unsaved.get_mut(self.world).ok().map(Mut::into_inner)
    }

    pub(super) fn loaded_block(&self, pos: BlockPos) -> Block {
        self.terrain.running(self.world).block_or_air(pos)
    }

    pub(super) fn map(&mut self) -> &mut ChunkMap {
        self.terrain.maps.get_mut(self.world).expect("the world is running").into_inner()
    }

    /// None if `edit` changed nothing.
    fn write_tile(&mut self, pos: TilePos, edit: impl Fn(TilePos, &mut BlockTile) -> CellMask) -> Option<ChangedTile> {
        let mut tile = self.terrain.blocks_mut(self.world, pos).expect("the tile is in memory");
        let mut after = tile.clone();
        let cells = edit(pos, &mut after);
        if cells.is_empty() {
            return None;
        }
        let before = core::mem::replace(&mut *tile, after.clone());
        if let Some(copy) = self.unsaved().and_then(|unsaved| unsaved.tile_mut(pos)) {
            *copy = after.clone();
        }
        Some(ChangedTile { pos, cells, before, after })
    }

    /// Adds the entries for a tile that was written, and for the block entities that this has broken.
    fn describe(&mut self, tile: ChangedTile, cause: Cause, tables: &Tables, changes: &mut Changes) {
        let owners: Vec<_> = self.map().block_entities.in_tile(tile.pos).collect();
        let replaced: Vec<_> = owners.into_iter().map(|(pos, entity)| (entity, tile.change_at(pos.cell()))).collect();
        if tile.cells.count() <= MOST_SINGLE_CELLS {
            changes.extend(tile.cells.cells().map(|cell| Change::Cell(tile.change_at(cell))));
        } else {
            changes.push(Change::Tile(TileChange(Arc::new(tile))));
        }
        for (entity, change) in replaced {
            changes.extend(self.break_if_replaced(entity, change, cause, tables));
        }
    }

    fn update_height(&mut self, pos: BlockPos, is_air: bool, tables: &Tables) {
        let floor = self.terrain.running(self.world).layout.y_range().start;
        let heights = &mut self.column_state(pos.column()).heights;
        if !is_air {
            heights.raise_to(pos, floor);
        } else if heights.is_top(pos, floor) {
            // The top block is gone, and only a scan finds the next one down.
            self.terrain.rescan_heights(self.world, pos.column(), tables);
        }
    }

    pub(super) fn record(&self, cause: Cause, changes: impl IntoIterator<Item = Change>) {
        self.own_journal().record(cause, changes);
    }

    pub(super) fn own_journal(&self) -> &Journal {
        self.journals.get(self.world).expect("every world has a journal")
    }
}
