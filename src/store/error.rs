use crate::block::BlockError;

/// Why stored or received data could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The bytes are not what was written.
    #[error("the data is damaged: {0}")]
    Damaged(String),
    /// The bytes come from a later release.
    #[error("the data has format version {0}, but this build reads only up to 1; update the game")]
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
}

impl StoreError {
    pub(crate) fn damaged(what: impl ToString) -> Self {
        Self::Damaged(what.to_string())
    }
}
