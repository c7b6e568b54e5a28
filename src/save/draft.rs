//! A new save that takes the place of a file only once it is whole.

use super::{database::Database, error::SaveErrorKind, paths::beside};
use std::{
    fs, io,
    path::{Path, PathBuf},
};

/// A finished save under a temporary name. Dropping it deletes it.
pub(super) struct Draft {
    path: PathBuf,
    target: PathBuf,
}

impl Draft {
    /// The caller holds the lock of `target`.
    pub fn write(target: &Path, records: impl Iterator<Item = ([i32; 3], Vec<u8>)>) -> Result<Self, SaveErrorKind> {
        let draft = Self { path: beside(target, "new"), target: target.to_owned() };
        // A crash may have left one.
        draft.discard();
        Database::open(&draft.path)?.write(records).map_err(SaveErrorKind::of_io)?;
        Ok(draft)
    }

    /// Puts it in the target's place, durably.
    pub fn publish(self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)?;
        // Only Unix can sync a folder, and not on every file system.
        if let Some(Ok(folder)) = self.target.parent().map(fs::File::open) {
            _ = folder.sync_all();
        }
        Ok(())
    }

    fn discard(&self) {
        _ = fs::remove_file(&self.path);
        _ = fs::remove_file(beside(&self.path, "journal"));
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.discard();
    }
}
