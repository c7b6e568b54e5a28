use crate::{block::BlockError, coords::ColumnPos, nbt_walk::WalkError};
use core::fmt;
use std::path::{Path, PathBuf};

/// Why Anvil data could not be read or written, and where.
#[derive(Debug)]
#[non_exhaustive]
pub struct AnvilError {
    /// The file or folder.
    pub path: Option<PathBuf>,
    /// The Minecraft chunk.
    pub chunk: Option<ColumnPos>,
    /// What is wrong.
    pub kind: AnvilErrorKind,
}

/// The causes of an [`AnvilError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AnvilErrorKind {
    /// The path leads to no region files.
    #[error("no Minecraft world is here; give the world's folder, its `region` folder, or one r.X.Z.mca file")]
    NotAWorld,
    /// The data is from the named version, which is before 1.13.
    #[error(
        "it was saved by Minecraft {0}, but 1.13 or later is needed; upgrade it in the game, with Edit > Optimize World"
    )]
    TooOld(&'static str),
    /// An imported chunk has this data version, which is before 1.18.
    #[error(
        "it has data version {0}, from before 1.18, and its tags would not be valid in the layout that is written; upgrade the world in the game first"
    )]
    TooOldToExport(i32),
    /// A block or biome has no Minecraft name.
    #[error("`{0}` has no Minecraft name; give it one with AnvilExport::map_block or map_biome")]
    Unmapped(String),
    /// The data is not valid.
    #[error("the data is damaged: {0}")]
    Damaged(String),
    /// The data is past a stated limit.
    #[error("the data is past a limit: {0}")]
    TooLarge(&'static str),
    /// A name in the data could not be registered.
    #[error(transparent)]
    Block(#[from] BlockError),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The data is from a later Minecraft than this crate knows, and is not laid out as expected.
    #[error(
        "it has data version {version}, from a Minecraft after 26.3, whose format is not understood ({cause}); update bevy_strata, or use a copy of the world from an earlier version"
    )]
    #[non_exhaustive]
    TooNew {
        /// The chunk's `DataVersion`.
        version: i32,
        /// What was not understood.
        cause: String,
    },
}

pub(super) type Parsed<T> = Result<T, AnvilErrorKind>;

pub(super) fn damaged(what: impl ToString) -> AnvilErrorKind {
    AnvilErrorKind::Damaged(what.to_string())
}

impl AnvilErrorKind {
    /// Names the part of a chunk in which damage lies.
    pub(super) fn within(self, part: impl fmt::Display) -> Self {
        match self {
            Self::Damaged(what) => Self::Damaged(format!("{part}: {what}")),
            other => other,
        }
    }

    pub(super) fn at(self, path: &Path, chunk: Option<ColumnPos>) -> AnvilError {
        AnvilError { path: Some(path.to_owned()), chunk, kind: self }
    }
}

impl From<WalkError> for AnvilErrorKind {
    fn from(error: WalkError) -> Self {
        match error {
            WalkError::TooLarge => Self::TooLarge("NBT may nest 512 deep, and hold 1,048,576 names and values"),
            WalkError::Damaged(cause) => Self::Damaged(cause),
        }
    }
}

impl From<AnvilErrorKind> for AnvilError {
    fn from(kind: AnvilErrorKind) -> Self {
        Self { path: None, chunk: None, kind }
    }
}

impl fmt::Display for AnvilError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.iter().try_for_each(|path| write!(f, "{}: ", path.display()))?;
        self.chunk.iter().try_for_each(|chunk| write!(f, "chunk {chunk}: "))?;
        self.kind.fmt(f)
    }
}

impl std::error::Error for AnvilError {}
