use crate::{block::BlockError, coords::BlockPos, store::ComponentError};
use bevy::math::{I64Vec3, IVec3};
use std::path::PathBuf;

/// Why a prefab could not be built, read, written or looked up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PrefabError {
    /// Its box is empty or too large.
    #[error(
        "its size is {} by {} by {}, but each side must be from 1 to 4,096, and x times z at most 4,194,304",
        .0.x, .0.y, .0.z
    )]
    Size(I64Vec3),
    /// A position is not in its box.
    #[error("{pos} is outside the prefab, which starts at (0, 0, 0) and is {} by {} by {}", size.x, size.y, size.z)]
    #[non_exhaustive]
    Outside {
        /// The position.
        pos: BlockPos,
        /// The size of the box.
        size: IVec3,
    },
    /// The file is not valid.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// The file is of a kind or version that is not read.
    #[error("the file is not supported: {0}")]
    Unsupported(String),
    /// It is past a stated limit.
    #[error("the prefab is past a limit: {0}")]
    TooLarge(&'static str),
    /// The game has no block for one of its states.
    #[error("the prefab's `{state}` needs a block, or an entry in a BlockMap: {cause}")]
    #[non_exhaustive]
    Unmapped {
        /// The state, as the prefab has it.
        state: String,
        /// What the registry said to it, or to what it was mapped to.
        cause: BlockError,
    },
    /// A text is not a state.
    #[error(transparent)]
    Block(#[from] BlockError),
    /// A component cannot be saved.
    #[error(transparent)]
    Component(#[from] ComponentError),
    /// The file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One of the others, in a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<PrefabError>,
    },
}
