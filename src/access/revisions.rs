//! Brings columns up to date when their source has newer blocks.
//!
//! That takes the frame's budget, except that an edit first applies the revisions of the columns that it touches.
//! Otherwise the older revision would undo the newer edit.

use super::view::VoxelViewMut;
use crate::{
    coords::{ColumnPos, TilePos},
    generation::ColumnBuilder,
    journal::Cause,
    schedule::Step,
    storage::BlockTile,
    streaming::{Stream, WorldInputs},
    world::Provenance,
};
use bevy::prelude::*;

impl<'a> VoxelViewMut<'a> {
    /// Applies what the source has announced for `columns`.
    pub(super) fn catch_up(&mut self, columns: impl IntoIterator<Item = ColumnPos>) {
        let Some((stream, inputs)) = self.streaming() else { return };
        self.take_announcements();
        if stream.revisions.is_empty() {
            return;
        }
        for pos in columns {
            if self.is_in_memory(pos) && stream.revisions.remove(pos) {
                self.revise(pos, inputs);
            }
        }
    }

    /// Asks the source what it has revised, and gives up the edits of those columns.
    pub(super) fn take_announcements(&mut self) {
        let Some((stream, inputs)) = self.streaming() else { return };
        for pos in inputs.source.0.take_revised() {
            if self.terrain.running(self.world).map.block_entities.in_column(pos).next().is_some() {
                // Only the new blocks can tell which of its entities must still be saved.
                self.revise(pos, inputs);
            } else {
                self.give_up_edits(pos);
                stream.revisions.push(pos);
            }
        }
    }

    /// Applies the oldest revision. One whose column is still loading its older blocks is put in `postponed`.
    pub(super) fn revise_next(&mut self, postponed: &mut Vec<ColumnPos>) -> Step {
        let Some((stream, inputs)) = self.streaming() else { return Step::Idle };
        let Some(pos) = stream.revisions.pop() else { return Step::Idle };
        if self.is_in_memory(pos) {
            self.revise(pos, inputs);
        } else if stream.is_loading(inputs.context.layout.chunk_of(pos)) {
            postponed.push(pos);
        } else {
            // It may have unloaded with its older blocks since the announcement.
            self.give_up_edits(pos);
        }
        Step::Worked
    }

    fn revise(&mut self, pos: ColumnPos, inputs: &WorldInputs) {
        let was_damaged = self.column_state(pos).provenance == Provenance::Damaged;
        if was_damaged && inputs.has_record_of(pos) {
            return;
        }
        let builder = ColumnBuilder::new(pos, &inputs.context);
        let area = builder.bounds();
        let newer = match inputs.source.load(builder) {
            Ok(newer) => newer,
            Err(error) => {
                error!("column {pos} of voxel world {} keeps its older blocks: {error}", self.world);
                if self.column_state(pos).provenance.is_saved_whole() {
                    self.keep_for_saving(pos);
                }
                return;
            }
        };
        let floor = inputs.context.layout.tile_range().start;
        let overwrite = |tile: TilePos, blocks: &mut BlockTile| {
            let newer = &newer.column.tiles[(tile.0.y - floor) as usize].blocks;
            core::mem::replace(blocks, newer.clone()).difference(newer)
        };
        self.write_areas(&[area], Cause::Source, overwrite, |_, _| {});
        self.give_up_edits(pos);
        self.column_state(pos).provenance = if newer.is_absent { Provenance::Absent } else { Provenance::Source };
        if self.terrain.running(self.world).map.block_entities.in_column(pos).next().is_some() {
            self.mark_modified(pos);
        }
    }

    fn give_up_edits(&mut self, pos: ColumnPos) {
        if let Some(unsaved) = self.unsaved() {
            unsaved.supersede(pos);
        }
    }

    fn is_in_memory(&self, pos: ColumnPos) -> bool {
        self.terrain.running(self.world).column_state(pos).is_some()
    }

    fn streaming(&self) -> Option<(&'a Stream, &'a WorldInputs)> {
        let stream = self.streams.get_inner(self.world).ok()?;
        Some((stream, stream.inputs()?))
    }
}
