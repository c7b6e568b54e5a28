use crate::coords::{BlockBox, BlockPos, ColumnPos};

/// Why a position could not be read or changed. A refused edit changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AccessError {
    /// No loader has brought it in yet.
    #[error("{0} is not loaded; wait for it, or bring it in with a ChunkLoader or KeepLoaded")]
    Unloaded(BlockPos),
    /// It lies above, below or beyond the world, or outside a [`Snapshot`](super::Snapshot).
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
    /// The column's data would pass its limit.
    #[error("the data of column {0} would take more than the limit of 16 MiB; keep less with each column")]
    TooMuchData(ColumnPos),
}
