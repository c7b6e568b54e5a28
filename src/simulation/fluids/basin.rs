//! A world as fluids read and write it.

use super::{
    drops::Queue,
    mirror::Mirrored,
    rules::{Cell, Fluid, Room, Rules, SOURCE, Waterlogging},
    seepage::Seepage,
};
use crate::{
    access::AccessError,
    block::Block,
    coords::{BlockPos, Face},
};

pub(super) struct Basin<'a> {
    pub rules: &'a Rules,
    /// Every search reuses it.
    pub queue: Queue,
    blocks: Mirrored<'a>,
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
    pub fn new(blocks: Mirrored<'a>, rules: &'a Rules) -> Self {
        Self { rules, queue: Queue::new(), blocks, seepage: Seepage::default(), aftermath: Aftermath::default() }
    }

    #[inline(always)]
    pub fn cell(&mut self, pos: BlockPos) -> Cell {
        let Some(block) = self.blocks.block(pos) else { return Cell::WALL };
        let mut cell = self.rules.cell(block);
        if cell.room == Room::Porous && cell.fluid.is_some() {
            cell.level = self.seeped_level(pos);
        }
        cell
    }

    /// See [`Mirrored::fetch_around`].
    pub fn fetch_around(&mut self, positions: &[BlockPos]) {
        self.blocks.fetch_around(positions);
    }

    #[cold]
    #[inline(never)]
    fn seeped_level(&mut self, pos: BlockPos) -> u8 {
        self.seepage.level(&mut self.blocks.voxels, pos)
    }

    /// The cell on one side of `cell`, which lies at `pos`. It is a wall if the shape of either closes the way.
    #[inline(always)]
    pub fn beyond(&mut self, pos: BlockPos, cell: Cell, face: Face) -> Cell {
        let neighbor = self.cell(step(pos, face));
        if cell.is_open(face) && neighbor.is_open(face.opposite()) { neighbor } else { Cell::WALL }
    }

    /// [`Self::beyond`] for each of [`Face::SIDES`]. Written out, the four reads share most of their arithmetic.
    #[inline(always)]
    pub fn sides(&mut self, pos: BlockPos, cell: Cell) -> [Cell; 4] {
        let [a, b, c, d] = Face::SIDES;
        [self.beyond(pos, cell, a), self.beyond(pos, cell, b), self.beyond(pos, cell, c), self.beyond(pos, cell, d)]
    }

    /// Gives a cell that admits `fluid` a level of it, or dries it.
    pub fn fill(&mut self, pos: BlockPos, cell: Cell, fluid: &Fluid, level: Option<u8>) {
        if cell.room != Room::Porous {
            let old = self.blocks.set(pos, level.map_or(Block::AIR, |level| fluid.blocks[usize::from(level)]));
            self.aftermath.washed_away.extend((cell.room == Room::Fragile).then_some((pos, old)));
            return;
        }
        let states = self.blocks.block(pos).and_then(|block| self.rules.waterlogging(block));
        let Waterlogging { dry, wet } = states.expect("a porous block is waterloggable");
        self.seepage.set_level(&mut self.blocks.voxels, pos, level.unwrap_or(SOURCE));
        self.aftermath.changed_unseen.push(pos);
        self.replace(pos, if level.is_some() { wet } else { dry });
    }

    pub fn replace(&mut self, pos: BlockPos, block: Block) {
        self.blocks.set(pos, block);
    }

    /// Makes its edits in the world.
    pub fn finish(mut self) -> Result<Aftermath, AccessError> {
        self.blocks.commit()?;
        self.seepage.store(&mut self.blocks.voxels);
        Ok(self.aftermath)
    }
}

/// [`BlockPos::neighbor`] for a position in a world, which cannot overflow.
#[inline(always)]
pub(super) fn step(pos: BlockPos, face: Face) -> BlockPos {
    let normal = face.normal();
    BlockPos::new(pos.x + normal.x, pos.y + normal.y, pos.z + normal.z)
}
