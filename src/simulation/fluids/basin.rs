//! A world as fluids read and write it.

use super::{
    rules::{Cell, Fluid, Room, Rules, SOURCE},
    seepage::Seepage,
};
use crate::{
    access::{AccessError, BlockCursor, VoxelViewMut},
    block::Block,
    coords::{BlockPos, Face},
};

pub(super) struct Basin<'a> {
    pub rules: &'a Rules,
    blocks: BlockCursor<VoxelViewMut<'a>>,
    seepage: Seepage,
    aftermath: Aftermath,
}

/// What a batch of updates leaves for its system to do.
#[derive(Default)]
pub(super) struct Aftermath {
    pub washed_away: Vec<(BlockPos, Block)>,
    /// Waterlogged blocks whose level has changed. That is no edit, so it wakes nothing by itself.
    pub changed_unseen: Vec<BlockPos>,
}

impl<'a> Basin<'a> {
    pub fn new(voxels: VoxelViewMut<'a>, rules: &'a Rules) -> Self {
        Self { rules, blocks: BlockCursor::new(voxels), seepage: Seepage::default(), aftermath: Aftermath::default() }
    }

    #[inline]
    pub fn cell(&mut self, pos: BlockPos) -> Cell {
        let mut cell = self.blocks.block(pos).map_or(Cell::WALL, |block| self.rules.cell(block));
        if cell.fluid.is_some() && matches!(cell.room, Room::Porous { .. }) {
            cell.level = self.seepage.level(self.blocks.voxels_mut(), pos);
        }
        cell
    }

    /// The cell on one side of `cell`, which lies at `pos`. It is a wall if the shape of either closes the way.
    #[inline]
    pub fn beyond(&mut self, pos: BlockPos, cell: Cell, face: Face) -> Cell {
        let neighbor = self.cell(pos.neighbor(face));
        if cell.is_open(face) && neighbor.is_open(face.opposite()) { neighbor } else { Cell::WALL }
    }

    /// Gives a cell that admits `fluid` a level of it, or dries it.
    pub fn fill(&mut self, pos: BlockPos, cell: Cell, fluid: &Fluid, level: Option<u8>) -> Result<(), AccessError> {
        let Room::Porous { dry, wet, .. } = cell.room else {
            let old = self.blocks.set(pos, level.map_or(Block::AIR, |level| fluid.blocks[usize::from(level)]))?;
            self.aftermath.washed_away.extend((cell.room == Room::Fragile).then_some((pos, old)));
            return Ok(());
        };
        self.seepage.set_level(self.blocks.voxels_mut(), pos, level.unwrap_or(SOURCE));
        self.aftermath.changed_unseen.push(pos);
        self.replace(pos, if level.is_some() { wet } else { dry })
    }

    pub fn replace(&mut self, pos: BlockPos, block: Block) -> Result<(), AccessError> {
        self.blocks.set(pos, block).map(drop)
    }

    pub fn finish(mut self) -> Aftermath {
        self.seepage.store(self.blocks.voxels_mut());
        self.aftermath
    }
}
