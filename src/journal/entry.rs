use crate::{
    block::Block,
    coords::{BlockBox, BlockPos, ColumnPos, TilePos},
    storage::{BlockTile, CellMask, CellSet},
};
use bevy::{platform::collections::HashMap, prelude::*};
use std::sync::Arc;

/// One change to a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Its place in the world's journal. It counts up from 0 without gaps, and starts again in each run.
    pub seq: u64,
    /// The call that made it. The entries of one edit follow each other.
    pub edit: EditId,
    /// Why it was made.
    pub cause: Cause,
    /// What changed.
    pub change: Change,
}

/// Names one edit of a world, such as one `set` or one `fill`. Later edits have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EditId(pub(super) u64);

/// Why a change was made. See [`EditVoxels::with_cause`](crate::access::EditVoxels::with_cause).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// The game's own code. It is the default.
    #[default]
    Game,
    /// A block's behaviour over time.
    Tick,
    /// The world's source revised a column.
    Source,
    /// Another app in a network, so that the change is not sent back to it.
    Peer {
        /// The game's number for that app.
        peer: u64,
        /// The game's number for what it asked.
        request: u64,
    },
    /// An earlier edit was undone or redone.
    Undo,
    /// Chunks came or went.
    Streaming,
}

/// The kinds of [`Entry`]. [`Change::cells`] treats the two that change blocks alike.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Change {
    /// One block changed.
    Cell(CellChange),
    /// Several blocks in one cube of 16³ changed.
    Tile(TileChange),
    /// A block's entity came, went or was edited. Changes to its components through queries are not recorded.
    #[non_exhaustive]
    BlockEntity {
        /// Its block.
        pos: BlockPos,
        /// The entity, which may be despawned by now.
        entity: Entity,
        /// What happened to it.
        event: BlockEntityEvent,
    },
    /// A column became readable, or stopped being so.
    #[non_exhaustive]
    Column {
        /// The column.
        pos: ColumnPos,
        /// What happened to it.
        event: ColumnEvent,
    },
    /// The world started, or started over with new settings, a new source or a new store. Nothing is loaded.
    Reset,
}

/// A block that changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CellChange {
    /// Its position.
    pub pos: BlockPos,
    /// What was there.
    pub old: Block,
    /// What took its place.
    pub new: Block,
}

/// The blocks that one edit changed in one cube of 16³. It shares memory with the world, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct TileChange(pub(crate) Arc<ChangedTile>);

#[derive(Debug)]
pub(crate) struct ChangedTile {
    pub pos: TilePos,
    pub cells: CellMask,
    pub before: BlockTile,
    pub after: BlockTile,
}

/// What can happen to a block entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockEntityEvent {
    /// The game gave the block an entity.
    Attached,
    /// The game attached components to the entity that it had.
    Edited,
    /// It came back with its chunk.
    Loaded,
    /// It went with its chunk, and will come back.
    Unloaded,
    /// An edit replaced its block, or took it from its block.
    Broken,
    /// The game despawned it.
    Despawned,
}

/// What can happen to a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ColumnEvent {
    /// Its chunk is ready.
    Loaded,
    /// Its chunk is no longer ready.
    Unloaded,
}

impl Change {
    /// Every block that changed, with what it was and what it became.
    pub fn cells(&self) -> impl Iterator<Item = CellChange> {
        let (single, several) = match self {
            Self::Cell(cell) => (Some(*cell), None),
            Self::Tile(tile) => (None, Some(tile.cells())),
            _ => (None, None),
        };
        single.into_iter().chain(several.into_iter().flatten())
    }

    /// The tile whose blocks changed, if any did.
    pub(crate) fn edited_tile(&self) -> Option<TilePos> {
        match self {
            Self::Cell(cell) => Some(cell.pos.tile()),
            Self::Tile(tile) => Some(tile.0.pos),
            _ => None,
        }
    }

    /// How many blocks changed.
    pub(crate) fn cell_count(&self) -> usize {
        match self {
            Self::Cell(_) => 1,
            Self::Tile(tile) => tile.count(),
            _ => 0,
        }
    }

    /// Marks the blocks that changed in the mask of their tile.
    pub(crate) fn add_cells_to(&self, masks: &mut HashMap<TilePos, CellMask>) {
        match self {
            Self::Cell(cell) => masks.entry(cell.pos.tile()).or_insert(CellMask::EMPTY).set(cell.pos.cell(), true),
            Self::Tile(tile) => {
                let mask = masks.entry(tile.0.pos).or_insert(CellMask::EMPTY);
                *mask = *mask | tile.0.cells;
            }
            _ => {}
        }
    }

    /// The memory that an entry of this change may be alone in keeping.
    pub fn bytes(&self) -> usize {
        let shared = match self {
            Self::Tile(tile) => size_of::<ChangedTile>() + tile.0.before.heap_bytes() + tile.0.after.heap_bytes(),
            _ => 0,
        };
        size_of::<Entry>() + shared
    }
}

impl TileChange {
    /// The cube.
    pub fn area(&self) -> BlockBox {
        BlockBox::of_tile(self.0.pos)
    }

    /// How many of its blocks changed.
    pub fn count(&self) -> usize {
        self.0.cells.count()
    }

    /// Where those are.
    pub fn positions(&self) -> CellSet {
        CellSet::of_mask(self.0.pos, self.0.cells)
    }

    /// Those blocks, in y-z-x order.
    pub fn cells(&self) -> impl Iterator<Item = CellChange> {
        self.0.cells.cells().map(|cell| self.0.change_at(cell))
    }
}

impl ChangedTile {
    pub fn change_at(&self, cell: usize) -> CellChange {
        CellChange { pos: self.pos.block(cell), old: self.before.get(cell), new: self.after.get(cell) }
    }
}
