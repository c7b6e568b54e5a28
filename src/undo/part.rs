//! What a step did to one column, and how that is taken back.

use super::{copies::EntityCopy, history::Conflicts};
use crate::{
    access::{AccessError, EditBatch, EditVoxels, ReadVoxels, VoxelViewMut},
    block::Block,
    coords::BlockPos,
    journal::Change,
};
use bevy::platform::collections::{HashMap, HashSet};
use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub(super) struct Part {
    /// The changes of blocks, oldest first. Those of whole tiles share their memory with the journal and the world.
    pub changes: Vec<Change>,
    /// How many blocks those changed.
    pub blocks: usize,
    /// The blocks whose entity the step attached, edited or removed.
    pub entities: BTreeMap<BlockPos, FormerEntity>,
}

/// A block's entity as it was before the step first touched it.
#[derive(Debug)]
pub(super) struct FormerEntity {
    /// The block that it belongs with, if the step changed only the entity.
    pub block: Option<Block>,
    /// None if the block had no entity.
    pub copy: Option<EntityCopy>,
}

/// Takes back `parts`, which are loaded, as one bulk edit. Returns how many blocks `conflicts` left alone.
pub(super) fn revert(parts: &[Part], conflicts: Conflicts, voxels: &mut VoxelViewMut) -> Result<usize, AccessError> {
    let mut batch = EditBatch::default();
    let mut kept = HashSet::new();
    for part in parts {
        match conflicts {
            Conflicts::Overwrite => part.revert_all(&mut batch),
            Conflicts::Keep => part.revert_unchanged(&mut batch, &mut kept, voxels)?,
        }
    }
    voxels.apply(&batch)?;
    for (&pos, former) in parts.iter().flat_map(|part| &part.entities) {
        if !kept.contains(&pos) {
            former.restore(pos, voxels)?;
        }
    }
    Ok(kept.len())
}

impl Part {
    /// Trees and lists have room to spare, so their entries count double.
    pub const EMPTY_BYTES: usize = 2 * size_of::<Self>() + 4 * size_of::<Change>();
    pub const ENTITY_BYTES: usize = 2 * size_of::<(BlockPos, FormerEntity)>();

    pub fn bytes(&self) -> usize {
        let changes: usize = self.changes.iter().map(Change::bytes).sum();
        let copies = self.entities.values().filter_map(|former| former.copy.as_ref());
        let copies: usize = copies.map(|copy| copy.data.bytes()).sum();
        Self::EMPTY_BYTES + changes + self.entities.len() * Self::ENTITY_BYTES + copies
    }

    fn revert_all(&self, batch: &mut EditBatch) {
        self.owners().for_each(|(pos, block)| batch.set(pos, block));
        self.changes.iter().rev().for_each(|change| batch.revert(change));
    }

    /// Reverts the blocks that are still as the step left them, and adds the others to `kept`.
    fn revert_unchanged(
        &self,
        batch: &mut EditBatch,
        kept: &mut HashSet<BlockPos>,
        voxels: &VoxelViewMut,
    ) -> Result<(), AccessError> {
        let mut first_and_last = HashMap::<BlockPos, (Block, Block)>::new();
        for cell in self.changes.iter().flat_map(Change::cells) {
            first_and_last.entry(cell.pos).or_insert((cell.old, cell.new)).1 = cell.new;
        }
        for (pos, block) in self.owners() {
            first_and_last.entry(pos).or_insert((block, block));
        }
        for (pos, (first, last)) in first_and_last {
            if voxels.block(pos)? == last {
                batch.set(pos, first);
            } else {
                kept.insert(pos);
            }
        }
        Ok(())
    }

    fn owners(&self) -> impl Iterator<Item = (BlockPos, Block)> {
        self.entities.iter().filter_map(|(&pos, former)| Some((pos, former.block?)))
    }
}

impl FormerEntity {
    /// Runs once the block is back.
    fn restore(&self, pos: BlockPos, voxels: &mut VoxelViewMut) -> Result<(), AccessError> {
        let block = voxels.registry().info(voxels.block(pos)?);
        // If the step placed the owner too, the entity came from outside the step, and goes with its block.
        let is_back = |owner| voxels.registry().info(owner).name() == block.name();
        let copy = self.copy.as_ref().filter(|copy| copy.owner.is_none_or(is_back));
        match copy {
            Some(copy) => voxels.attach_copy(pos, &copy.data).map(drop),
            None => voxels.detach(pos).map(drop),
        }
    }
}
