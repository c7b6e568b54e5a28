use crate::{block::BlockError, coords::ColumnPos};

/// Why stored or received data could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The bytes are not what was written.
    #[error("the data is damaged: {0}")]
    Damaged(String),
    /// The bytes come from a later release.
    #[error("the data has format version {0}, but this build reads only up to 2; update the game")]
    NewerFormat(u32),
    /// The data is past a limit of the format.
    #[error("the data is too large: {0}")]
    TooLarge(&'static str),
    /// A name in the data could not be registered.
    #[error(transparent)]
    Block(#[from] BlockError),
    /// The store itself failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// One column, or the entities in it, could not be saved. The others were.
    #[error("column {pos} is not saved: {cause}")]
    #[non_exhaustive]
    Column {
        /// That column.
        pos: ColumnPos,
        /// What is wrong with it.
        cause: Box<StoreError>,
    },
}

impl StoreError {
    pub(crate) fn damaged(what: impl ToString) -> Self {
        Self::Damaged(what.to_string())
    }

    /// A store says with the kind `InvalidData` that a record is lost for good.
    pub(crate) fn of_read(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::InvalidData => Self::damaged(error),
            _ => error.into(),
        }
    }
}
