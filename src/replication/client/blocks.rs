//! Writes the server's blocks into a replica, around the edits that the client has predicted.
//!
//! A predicted cell shows the client's block and remembers the server's. The verdict brings the server's back, which
//! after an accepted edit is the same one.

use super::predictions::Predictions;
use crate::{
    access::{EditBatch, EditVoxels, VoxelsMut},
    block::Block,
    coords::{BlockPos, ColumnPos},
    journal::{Cause, CellChange},
    replication::protocol::Heights,
};
use bevy::{platform::collections::HashMap, prelude::*};

pub const FROM_SERVER: Cause = Cause::Peer { peer: 0, request: 0 };

pub struct Blocks {
    world: Entity,
    heights: Heights,
    predictions: HashMap<ColumnPos, Predictions>,
    /// Edits of columns that have arrived, but whose chunks are not in memory yet.
    deferred: HashMap<ColumnPos, EditBatch>,
}

impl Blocks {
    pub fn new(world: Entity, heights: Heights) -> Self {
        Self { world, heights, predictions: HashMap::new(), deferred: HashMap::new() }
    }

    pub fn predict(&mut self, column: ColumnPos, changes: &[CellChange], request: u32) {
        let predictions = self.predictions.entry(column).or_default();
        for change in changes {
            predictions.add(self.heights.cell_of(change.pos), change.old, request);
        }
    }

    pub fn is_predicted(&self, pos: BlockPos) -> bool {
        let Some(predictions) = self.predictions.get(&pos.column()) else { return false };
        self.heights.range().contains(&pos.y) && predictions.contains(self.heights.cell_of(pos))
    }

    /// Follows the server's edits of one column.
    pub fn follow(
        &mut self,
        column: ColumnPos,
        cells: impl Iterator<Item = (BlockPos, Block)>,
        voxels: &mut VoxelsMut,
    ) {
        let (heights, mut predictions) = (self.heights, self.predictions.get_mut(&column));
        let mut shown = Vec::new();
        for (pos, block) in cells {
            match predictions.as_mut().and_then(|predictions| predictions.on_server_mut(heights.cell_of(pos))) {
                Some(on_server) => *on_server = block,
                None => shown.push((pos, block)),
            }
        }
        self.write(column, &shown, voxels);
    }

    /// Shows the server's blocks in the cells of a column that `request` was the last to write.
    pub fn settle(&mut self, column: ColumnPos, request: u32, voxels: &mut VoxelsMut) {
        let Some(predictions) = self.predictions.get_mut(&column) else { return };
        let settled = predictions.settle(request);
        if predictions.is_empty() {
            self.predictions.remove(&column);
        }
        let cells: Vec<_> =
            settled.into_iter().map(|(cell, block)| (self.heights.pos_of(column, cell), block)).collect();
        self.write(column, &cells, voxels);
    }

    /// Writes the edits of the columns that have come into memory. That is a frame before anything can read them.
    pub fn catch_up(&mut self, voxels: &mut VoxelsMut) {
        let mut world = voxels.in_world_mut(self.world);
        let mut world = world.with_cause(FROM_SERVER);
        self.deferred.retain(|_, batch| !world.apply_where_possible(batch).is_ok_and(|left_out| left_out.is_empty()));
    }

    pub fn forget(&mut self, column: ColumnPos) {
        self.predictions.remove(&column);
        self.deferred.remove(&column);
    }

    fn write(&mut self, column: ColumnPos, cells: &[(BlockPos, Block)], voxels: &mut VoxelsMut) {
        if let Some(batch) = self.deferred.get_mut(&column) {
            batch.extend(cells.iter().copied());
            return;
        }
        let mut world = voxels.in_world_mut(self.world);
        let mut world = world.with_cause(FROM_SERVER);
        let is_written = match *cells {
            [] => true,
            // The game then hears of it as the server's did.
            [(pos, block)] => world.set(pos, block).is_ok(),
            _ => false,
        };
        if is_written {
            return;
        }
        let mut batch = EditBatch::default();
        batch.extend(cells.iter().copied());
        if !world.apply_where_possible(&batch).is_ok_and(|left_out| left_out.is_empty()) {
            self.deferred.insert(column, batch);
        }
    }
}
