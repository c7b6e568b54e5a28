use std::path::{Path, PathBuf};

/// Why a block could not be found or defined.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BlockError {
    /// No block has this name.
    #[error("there is no block named `{0}`; check the spelling, or define it in a block file")]
    Unknown(String),
    /// The block is an id that this registry did not issue.
    #[error("the block comes from another `BlockRegistry`; look it up by name in this one")]
    Foreign,
    /// The text does not describe a state.
    #[error("`{state}` is not a block state: {problem}")]
    #[non_exhaustive]
    State {
        /// The text given.
        state: String,
        /// What is wrong, and what is allowed.
        problem: String,
    },
    /// An entry of a [`BlockSet`](super::BlockSet) is wrong.
    #[error("{entry}: {problem}")]
    #[non_exhaustive]
    Definition {
        /// The block, rule, model, fluid or texture.
        entry: String,
        /// The field, and what it allows.
        problem: String,
    },
    /// The registry has no room left.
    #[error("`{0}` does not fit: the limit is 65,535 block states and as many biomes")]
    Full(String),
    /// The text is not a block file.
    #[error("{0}")]
    Syntax(String),
    /// The file could not be read.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// One of the others, in a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    InFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<BlockError>,
    },
}

impl BlockError {
    /// Adds the file, if there is one.
    pub(super) fn in_file(self, file: Option<&Path>) -> Self {
        match file {
            Some(path) => Self::InFile { path: path.to_owned(), cause: Box::new(self) },
            None => self,
        }
    }
}
