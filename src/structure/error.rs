use super::{Grid, search::MAX_DISTANCE, site::MAX_PIECES};
use crate::{block::BlockError, coords::BlockPos, prefab::PrefabError};

/// Why a structure could not be added, planned or searched for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StructureError {
    /// Its grid is past a limit.
    #[error(
        "the structure `{name}` has {grid:?}, but `reach` must be from 1 to 256, `spacing` from twice that to \
         1,048,576, and `tries` from 1 to 64"
    )]
    #[non_exhaustive]
    Grid {
        /// The name of the structure.
        name: String,
        /// Its grid.
        grid: Grid,
    },
    /// Two kinds share a name.
    #[error("two structures are named `{0}`; rename one")]
    DuplicateName(String),
    /// No kind has the name that was searched for.
    #[error("no structure is named `{name}`; this terrain has {known:?}")]
    #[non_exhaustive]
    UnknownName {
        /// What was searched for.
        name: String,
        /// The names that the terrain has.
        known: Vec<String>,
    },
    /// A search reaches too far.
    #[error("a search within {0} blocks is too wide; the limit is {MAX_DISTANCE}")]
    TooFar(u32),
    /// An exit leads to a pool that has no pieces.
    #[error("the kit has no pool named `{0}`; add a piece to it with Kit::with")]
    UnknownPool(String),
    /// One plan has too many pieces.
    #[error("a structure may have {limit} pieces; use larger ones, or a lower depth", limit = MAX_PIECES)]
    TooManyPieces,
    /// An entrance, an exit or a marker is not in its piece.
    #[error("the piece `{piece}` has an entrance, exit or marker at {pos}, which is outside its prefab")]
    #[non_exhaustive]
    Outside {
        /// The name of the piece.
        piece: String,
        /// The cell.
        pos: BlockPos,
    },
    /// The game lacks a block of a piece.
    #[error("the piece `{piece}` cannot be built: {cause}")]
    #[non_exhaustive]
    Blocks {
        /// The name of the piece.
        piece: String,
        /// Which state has no block.
        cause: PrefabError,
    },
    /// The game lacks the block of a foundation.
    #[error("the piece `{piece}` has no foundation: {cause}")]
    #[non_exhaustive]
    Foundation {
        /// The name of the piece.
        piece: String,
        /// What the registry said.
        cause: BlockError,
    },
}
