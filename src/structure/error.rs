use super::{Grid, search::MAX_DISTANCE, site::MAX_PIECES};
use crate::{block::BlockError, coords::BlockPos, prefab::PrefabError};

/// Why a structure could not be added, planned or searched for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StructureError {
    /// Its grid is past a limit.
    #[error(
        "the structure `{0}` has {1:?}, but `reach` must be from 1 to 256, `spacing` from twice that to 1,048,576, \
         and `tries` from 1 to 64"
    )]
    Grid(String, Grid),
    /// Two kinds share a name.
    #[error("two structures are named `{0}`; rename one")]
    DuplicateName(String),
    /// No kind has the name that was searched for.
    #[error("no structure is named `{0}`; this terrain has {1:?}")]
    UnknownName(String, Vec<String>),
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
    #[error("the piece `{0}` has an entrance, exit or marker at {1}, which is outside its prefab")]
    Outside(String, BlockPos),
    /// The game lacks a block of a piece.
    #[error("the piece `{0}` cannot be built: {1}")]
    Blocks(String, PrefabError),
    /// The game lacks the block of a foundation.
    #[error("the piece `{0}` has no foundation: {1}")]
    Foundation(String, BlockError),
}
