//! Reading and changing worlds from game code.
//!
//! [`Voxels`] and [`VoxelsMut`] are system parameters for the default world, and give a view of
//! any other. Their methods are those of [`ReadVoxels`] and [`EditVoxels`].

mod batch;
mod edit;
mod params;
mod ray;
mod read;
mod revisions;
mod snapshot;
mod write;

pub use batch::EditBatch;
pub use edit::EditVoxels;
pub use params::{VoxelView, VoxelViewMut, Voxels, VoxelsMut};
pub use ray::{RayHit, RayResult};
pub use read::ReadVoxels;
pub use snapshot::Snapshot;

use crate::{
    block::Block,
    coords::{BlockBox, BlockPos, ColumnPos},
    schedule::{VoxelSystems, VoxelUpdate},
};
use bevy::prelude::*;

/// Why a position could not be read or changed. A refused edit changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccessError {
    /// No loader has brought it in yet.
    #[error("{0} is not loaded; wait for it, or bring it in with a ChunkLoader or KeepLoaded")]
    Unloaded(BlockPos),
    /// It lies above, below or beyond the world, or outside a [`Snapshot`].
    #[error("{pos} is out of bounds, which run from {} to {}", bounds.min(), bounds.max())]
    #[non_exhaustive]
    OutOfBounds {
        /// The position.
        pos: BlockPos,
        /// What is in bounds.
        bounds: BlockBox,
    },
    /// Its column failed to load, so what is there is not known.
    #[error("{0} is in a column that failed to load; the log has the cause")]
    Damaged(BlockPos),
    /// There is no such world.
    #[error("there is no such voxel world")]
    NoWorld,
    /// The block comes from another [`BlockRegistry`](crate::block::BlockRegistry).
    #[error("the block comes from another BlockRegistry; look it up by name in this app's")]
    ForeignBlock,
    /// The column's names and blocks do not fit in one record.
    #[error("column {0} takes more than the limit of 32 MiB as bytes; give its blocks shorter names")]
    TooLarge(ColumnPos),
}

/// Sent when [`EditVoxels::set`] changes a block.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct BlockChanged {
    /// The world it is in.
    pub world: Entity,
    /// Its position.
    pub pos: BlockPos,
    /// What was there.
    pub old: Block,
    /// What is there now.
    pub new: Block,
}

/// Sent once for each bulk edit that changes anything, in place of [`BlockChanged`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct AreaChanged {
    /// The world it is in.
    pub world: Entity,
    /// A box around the changes.
    pub area: BlockBox,
    /// The number of blocks that changed.
    pub changed: u64,
}

/// Adds the messages that [`VoxelsMut`] sends, and takes in the columns that sources revise.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelAccessPlugin;

impl Plugin for VoxelAccessPlugin {
    fn build(&self, app: &mut App) {
        let follow = revisions::follow_sources.after(VoxelSystems::Plan).before(VoxelSystems::Light);
        app.add_message::<BlockChanged>().add_message::<AreaChanged>().add_systems(VoxelUpdate, follow);
    }
}
