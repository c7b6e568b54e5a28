use crate::store::StoreError;
use rusqlite::ErrorCode;
use std::{
    io,
    path::{Path, PathBuf},
};

/// Why a save file was refused. The file is left as it was.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
#[non_exhaustive]
pub struct SaveError {
    /// The file.
    pub path: PathBuf,
    /// What is wrong.
    pub kind: SaveErrorKind,
}

/// The causes of a [`SaveError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveErrorKind {
    /// The file is something else.
    #[error("this is not a bevy_strata save; choose another file name")]
    NotASave,
    /// There is no file, and none was to be created.
    #[error("there is no such save; check the path, or create it with WorldStore::open")]
    NotFound,
    /// Another process, or another world, has the file open.
    #[error("the save is in use by another process or world; close that one first")]
    InUse,
    /// The file is newer, damaged or unreadable.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl SaveErrorKind {
    pub(super) fn at(self, path: &Path) -> SaveError {
        SaveError { path: path.to_owned(), kind: self }
    }

    pub(super) fn of_io(error: io::Error) -> Self {
        StoreError::Io(error).into()
    }

    pub(super) fn of_sqlite(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::InUse,
            Some(ErrorCode::NotADatabase) => Self::NotASave,
            Some(ErrorCode::DatabaseCorrupt) => StoreError::damaged(format!("{error}; restore a backup")).into(),
            _ => Self::of_io(io::Error::other(error)),
        }
    }

    pub(super) fn into_store_error(self) -> StoreError {
        match self {
            Self::Store(error) => error,
            other => io::Error::other(other).into(),
        }
    }
}

/// Damage becomes the kind `InvalidData`, which tells a store's user that trying again will not help.
pub(super) fn to_io(error: rusqlite::Error) -> io::Error {
    let is_damage = match error.sqlite_error_code() {
        Some(code) => matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase),
        None => matches!(error, rusqlite::Error::InvalidColumnType(..) | rusqlite::Error::IntegralValueOutOfRange(..)),
    };
    io::Error::new(if is_damage { io::ErrorKind::InvalidData } else { io::ErrorKind::Other }, error)
}

pub(super) fn is_damage(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::InvalidData
}
