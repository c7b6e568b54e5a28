//! Writes a stamp to a live world, a column or a feature.

use super::{BlockRun, Stamp};
use crate::{
    access::{AccessError, BlockEntityData, EditBatch, EditVoxels},
    block::Block,
    coords::{BlockBox, BlockPos, ColumnPos},
    generation::{ColumnBuilder, FeatureArea},
};
use bevy::prelude::*;

const PLAIN: &str = "a transform is plain numbers";

impl Stamp {
    /// Writes it to a world as one bulk edit, and returns how many blocks changed. All of its box must be loaded.
    ///
    /// The block entities of the cells that it sets are broken, even if their block stays, and its own are attached.
    pub fn paste(&self, voxels: &mut impl EditVoxels, corner: impl Into<BlockPos>) -> Result<u64, AccessError> {
        let corner: BlockPos = corner.into();
        let bounds = self.bounds(corner);
        let present = voxels.block_entities_in(bounds)?;
        let changed = voxels.apply(&self.to_batch(corner))?;
        for (pos, _) in present {
            if self.get(pos.as_ivec3() - corner.as_ivec3()).is_some() {
                voxels.detach(pos)?;
            }
        }
        for (pos, data) in self.entities(corner, bounds) {
            voxels.attach_copy(pos, &data)?;
        }
        Ok(changed)
    }

    /// Its blocks as edits, without its block entities. A task can prepare those of a large one.
    pub fn to_batch(&self, corner: impl Into<BlockPos>) -> EditBatch {
        let corner: BlockPos = corner.into();
        let (bounds, mut batch) = (self.bounds(corner), EditBatch::default());
        let (lowest, highest) = (bounds.min().tile().0.y, bounds.max().tile().0.y);
        // A batch takes blocks fastest a tile at a time.
        let mut tiles: Vec<Vec<(BlockPos, Block)>> = vec![Vec::new(); (highest - lowest + 1) as usize];
        for column in bounds.columns() {
            for run in self.runs(corner, column_box(column, lowest, highest)) {
                for pos in run.cells() {
                    tiles[(pos.tile().0.y - lowest) as usize].push((pos, run.block));
                }
            }
            tiles.iter_mut().for_each(|blocks| batch.extend(blocks.drain(..)));
        }
        batch
    }

    /// Writes the part that lies in one column, from [`Generator::fill`](crate::generation::Generator::fill) or a
    /// source's `load`. Every column that it reaches must do so with the same `corner`.
    pub fn write_to(&self, column: &mut ColumnBuilder, corner: impl Into<BlockPos>) {
        let area = column.bounds();
        self.write_part_to(column, corner, area);
    }

    /// [`Self::write_to`] for the part that lies in `area`.
    pub fn write_part_to(&self, column: &mut ColumnBuilder, corner: impl Into<BlockPos>, area: BlockBox) {
        let corner: BlockPos = corner.into();
        self.runs(corner, area).for_each(|run| column.fill_run(run.x, run.z, run.heights, run.block));
        for (pos, data) in self.entities(corner, area) {
            data.components().for_each(|(path, text)| column.attach_text(pos, path, text));
            column.attach(pos, in_world(&data, pos)).expect(PLAIN);
        }
    }

    /// Places all of it from [`Generator::decorate`](crate::generation::Generator::decorate), so it may reach 16 blocks
    /// past the middle column.
    pub fn place_in(&self, area: &mut FeatureArea, corner: impl Into<BlockPos>) {
        let corner: BlockPos = corner.into();
        let bounds = self.bounds(corner);
        for run in self.runs(corner, bounds) {
            run.cells().for_each(|pos| area.set(pos, run.block));
        }
        for (pos, data) in self.entities(corner, bounds) {
            data.components().for_each(|(path, text)| area.attach_text(pos, path, text));
            area.attach(pos, in_world(&data, pos)).expect(PLAIN);
        }
    }
}

impl BlockRun {
    /// Its positions, from the bottom up.
    pub fn cells(&self) -> impl Iterator<Item = BlockPos> + use<> {
        let (x, z) = (self.x, self.z);
        self.heights.clone().map(move |y| BlockPos::new(x, y, z))
    }
}

/// A column between two heights, which are counted in tiles.
fn column_box(column: ColumnPos, lowest: i32, highest: i32) -> BlockBox {
    BlockBox::new(column.tile(lowest).origin(), BlockBox::of_tile(column.tile(highest)).max())
}

fn in_world(data: &BlockEntityData, pos: BlockPos) -> Transform {
    data.transform().with_translation(data.transform().translation + pos.center())
}
