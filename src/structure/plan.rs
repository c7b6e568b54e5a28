//! A structure that is laid out, and how a column writes its part.

use super::Fit;
use crate::{
    block::Block,
    coords::{BlockBox, BlockPos},
    generation::ColumnBuilder,
    prefab::{BlockRun, Stamp},
};
use bevy::math::IVec3;
use std::sync::Arc;

/// It bridges the mouth of a cave, and yet ends under a floating island.
const DEEPEST_FOUNDATION: i32 = 48;
/// Features keep this far from every piece.
pub(super) const CLEARANCE: u32 = 1;

/// One structure in a world.
#[derive(Debug)]
pub struct Plan {
    pub(super) name: Arc<str>,
    pub(super) bounds: BlockBox,
    /// Never empty.
    pub(super) pieces: Vec<PlacedPiece>,
    /// Each component's place, type path and value.
    pub(super) attached: Vec<(BlockPos, &'static str, String)>,
}

/// One piece of a [`Plan`].
#[derive(Clone, Debug)]
pub struct PlacedPiece {
    pub(super) name: Arc<str>,
    pub(super) fit: Fit,
    pub(super) stamp: Stamp,
    pub(super) corner: BlockPos,
    pub(super) entrance: BlockPos,
    pub(super) bounds: BlockBox,
    pub(super) foundation: Option<Block>,
}

impl Plan {
    /// The name of its kind.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The entrance of its first piece.
    pub fn start(&self) -> BlockPos {
        self.pieces[0].entrance
    }

    /// The box around all its pieces.
    pub fn bounds(&self) -> BlockBox {
        self.bounds
    }

    /// Its pieces, in the order in which they were placed.
    pub fn pieces(&self) -> &[PlacedPiece] {
        &self.pieces
    }

    pub(super) fn write_to(&self, column: &mut ColumnBuilder) {
        let area = column.bounds();
        for piece in &self.pieces {
            let Some(part) = piece.bounds.intersection(area) else { continue };
            if matches!(piece.fit, Fit::Draped { .. }) {
                piece.drape(column, part);
            } else {
                piece.lay_foundation(column, part);
                piece.stamp.write_part_to(column, piece.corner, part);
            }
        }
        for (pos, type_path, text) in &self.attached {
            column.attach_text(*pos, type_path, text);
        }
    }
}

impl PlacedPiece {
    /// The name of the piece.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How it meets the ground.
    pub fn fit(&self) -> &Fit {
        &self.fit
    }

    /// Where its entrance is.
    pub fn entrance(&self) -> BlockPos {
        self.entrance
    }

    /// Its box, without any foundation. That of a draped piece spans all the heights that it may take.
    pub fn bounds(&self) -> BlockBox {
        self.bounds
    }

    /// Where a cell of its prefab is. In a draped piece, the height is as if the ground were flat.
    pub fn cell(&self, pos: impl Into<BlockPos>) -> BlockPos {
        self.corner + self.stamp.orientation().cell(pos, self.stamp.prefab().size()).as_ivec3()
    }

    /// Its blocks within `area`, for a [survey](crate::generation::Generator::survey). In a draped piece, the heights
    /// are as if the ground were flat.
    pub fn runs(&self, area: BlockBox) -> impl Iterator<Item = BlockRun> {
        self.stamp.runs(self.corner, area)
    }

    /// What features must keep out of: its box with a margin, and the foundation that shows.
    pub(super) fn reserved(&self) -> BlockBox {
        let depth = match self.fit {
            Fit::Level { max_step, .. } => max_step.min(DEEPEST_FOUNDATION as u32) as i32,
            _ => 0,
        };
        BlockBox::new(self.bounds.min() + IVec3::NEG_Y * depth, self.bounds.max()).grown(CLEARANCE)
    }

    fn lay_foundation(&self, column: &mut ColumnBuilder, part: BlockBox) {
        let Some(foundation) = self.foundation else { return };
        let registry = column.context().registry().clone();
        let floor = self.corner.y;
        let lowest_layer = BlockBox::new(part.min(), BlockPos { y: floor, ..part.max() });
        for run in self.stamp.runs(self.corner, lowest_layer).filter(|run| run.block != Block::AIR) {
            let is_open = |&y: &i32| !registry.info(column.get((run.x, y, run.z))).is_cube();
            let bottom = (floor - DEEPEST_FOUNDATION..floor).rev().take_while(is_open).last().unwrap_or(floor);
            column.fill_run(run.x, run.z, bottom..floor, foundation);
        }
    }

    fn drape(&self, column: &mut ColumnBuilder, part: BlockBox) {
        let height = self.stamp.size().y;
        let (lowest, highest) = (part.min().y, part.max().y + 1 - height);
        for BlockPos { x, z, .. } in BlockBox::new(part.min(), BlockPos { y: lowest, ..part.max() }).iter() {
            // A crag that rose between the places where the ground was asked for.
            if column.get((x, highest + 1, z)) != Block::AIR {
                continue;
            }
            let ground = (lowest..=highest).rev().find(|&y| column.get((x, y, z)) != Block::AIR);
            // Without ground, it bridges the hole.
            let foot = BlockPos::new(x, ground.unwrap_or(self.corner.y), z);
            let shaft = BlockBox::new(foot, foot + IVec3::Y * (height - 1));
            self.stamp.write_part_to(column, BlockPos { y: foot.y, ..self.corner }, shaft);
        }
    }
}
