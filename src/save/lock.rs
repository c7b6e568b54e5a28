//! One user for each save.
//!
//! `SQLite`'s own locks end as soon as the process closes any descriptor of the file, as copying it does.

use super::{
    error::SaveErrorKind,
    paths::{FileId, beside},
};
use core::time::Duration;
use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::Instant,
};

/// Long enough for a world that was just despawned to finish its last save.
pub(super) const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_DELAY: Duration = Duration::from_millis(5);

/// A locked, empty file beside a save. One that a crash has left behind is unlocked, and is used again.
pub(super) struct SaveLock {
    path: PathBuf,
    file: File,
}

impl SaveLock {
    /// None where no lock can be had, as in a folder that is read-only.
    pub fn acquire(save: &Path) -> Result<Option<Self>, SaveErrorKind> {
        let path = beside(save, "lock");
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            // A lock file that another user has left can still be locked for reading.
            let opened = File::options().append(true).create(true).open(&path).or_else(|_| File::open(&path));
            let Ok(file) = opened else { return Ok(None) };
            match file.try_lock() {
                // Its last holder may have deleted it since it was opened.
                Ok(()) if is_at(&file, &path) => return Ok(Some(Self { path, file })),
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => thread::sleep(RETRY_DELAY),
                Err(TryLockError::Error(_)) => return Ok(None),
            }
        }
        Err(SaveErrorKind::InUse)
    }

    pub fn guards(&self, save: &Path) -> bool {
        self.path == beside(save, "lock") && is_at(&self.file, &self.path)
    }
}

impl Drop for SaveLock {
    fn drop(&mut self) {
        if is_at(&self.file, &self.path) {
            _ = fs::remove_file(&self.path);
        }
    }
}

fn is_at(file: &File, path: &Path) -> bool {
    let compare = || io::Result::Ok(FileId::of(&file.metadata()?) == FileId::of(&path.metadata()?));
    compare().unwrap_or(false)
}
