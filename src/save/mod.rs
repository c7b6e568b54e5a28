//! Saves in one SQLite file. See [the manual](crate::manual::saves).

mod database;
mod draft;
mod error;
mod lock;
mod menu;
mod open_save;
mod paths;

pub use error::{SaveError, SaveErrorKind};
pub use menu::SaveInfo;

use crate::{
    store::{Backend, ChunkStore, CopyRequest, Records, StoreError, StoreKey, WorldStore},
    sync::lock,
};
use bevy::log::warn;
use core::any::Any;
use database::Database;
use draft::Draft;
use lock::SaveLock;
use open_save::OpenSave;
use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

/// A [`ChunkStore`] in an SQLite file, which it locks for as long as it exists.
pub struct SaveFile {
    /// As the game gave it, for messages.
    path: PathBuf,
    save: Mutex<OpenSave>,
    /// Last, so that it is released once the file is closed.
    lock: Option<Arc<SaveLock>>,
}

impl WorldStore {
    /// Keeps the world in the save file at `path`, which is created if it does not exist.
    ///
    /// ```no_run
    /// # use {bevy::prelude::*, bevy_strata::prelude::*};
    /// App::new()
    ///     .add_plugins((DefaultPlugins, VoxelPlugins))
    ///     .insert_on_default_world(WorldStore::open("world.strata")?);
    /// # Ok::<(), BevyError>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::new(SaveFile::open(&path)?).map_err(|error| SaveErrorKind::from(error).at(path.as_ref()))
    }

    /// Like [`Self::open`], but it creates nothing, and fails with [`SaveErrorKind::NotFound`] if there is no file.
    pub fn open_existing(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        Self::new(SaveFile::open_existing(&path)?).map_err(|error| SaveErrorKind::from(error).at(path.as_ref()))
    }

    /// Saves, and writes the same moment of the world to a save file at `path`, in the background.
    /// [`WorldCopied`](crate::store::WorldCopied) or [`CopyFailed`](crate::store::CopyFailed) follows.
    ///
    /// It replaces a save at `path` that nobody has open, and refuses any other file. It works with every kind of
    /// store, and also while saving fails.
    pub fn back_up_to(&mut self, path: impl Into<PathBuf>) {
        self.request_copy(CopyRequest { path: path.into(), create: create_backup, moves_there: false });
    }

    /// Like [`Self::back_up_to`], but the world then goes on in the new file, without reloading. The old file stays as
    /// it was last saved. `path` may be the world's own, as after that file was deleted or replaced.
    pub fn save_as(&mut self, path: impl Into<PathBuf>) {
        self.request_copy(CopyRequest { path: path.into(), create: create_successor, moves_there: true });
    }
}

impl SaveFile {
    /// Opens or creates the file, and its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let path = path.as_ref();
        Self::try_open(path).map_err(|kind| kind.at(path))
    }

    fn try_open(path: &Path) -> Result<Self, SaveErrorKind> {
        let resolved = paths::resolve(path).map_err(SaveErrorKind::of_io)?;
        let lock = SaveLock::acquire(&resolved)?.map(Arc::new);
        let save = OpenSave::open(&resolved).map_err(|error| with_cause(error, path, &resolved))?;
        if save.database.is_read_only() || resolved.metadata().is_ok_and(|file| file.permissions().readonly()) {
            warn!("{} is read-only; to keep edits, make it writable or call WorldStore::save_as", path.display());
        } else if lock.is_none() {
            warn!("{} cannot be locked; if its folder is read-only, saving will fail too", path.display());
        }
        Ok(Self { path: path.to_owned(), save: Mutex::new(save), lock })
    }

    /// Makes a save of `records` at `path`, in place of any that is there. `held` may be the lock that this takes.
    fn create(path: &Path, records: Records, held: Option<&Arc<SaveLock>>) -> Result<Self, SaveErrorKind> {
        let resolved = paths::resolve(path).map_err(SaveErrorKind::of_io)?;
        let lock = match held.filter(|held| held.guards(&resolved)) {
            Some(held) => Some(held.clone()),
            None => SaveLock::acquire(&resolved)?.map(Arc::new),
        };
        if resolved.exists() {
            // This also finishes a journal that a crash has left, which would spoil the new file.
            match Database::open(&resolved) {
                Ok(_) | Err(SaveErrorKind::Store(StoreError::Damaged(_))) => {}
                Err(refusal) => return Err(with_cause(refusal, path, &resolved)),
            }
        }
        _ = std::fs::remove_file(paths::beside(&resolved, "journal"));
        let draft = Draft::write(&resolved, records.map(|(key, data)| (key.to_numbers(), data)))
            .map_err(|error| with_cause(error, path, &resolved))?;
        draft.publish().map_err(SaveErrorKind::of_io)?;
        Ok(Self { path: path.to_owned(), save: Mutex::new(OpenSave::open(&resolved)?), lock })
    }

    fn with_save<T>(&self, work: impl FnOnce(&mut OpenSave) -> io::Result<T>) -> io::Result<T> {
        work(&mut lock(&self.save))
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.path.display())))
    }
}

/// Adds the system's own reason to an error of input or output, if it has one.
fn with_cause(error: SaveErrorKind, given: &Path, resolved: &Path) -> SaveErrorKind {
    match error {
        SaveErrorKind::Store(StoreError::Io(_)) => {
            paths::why_unopenable(given, resolved).map_or(error, SaveErrorKind::of_io)
        }
        other => other,
    }
}

fn create_backup(path: &Path, records: Records, _: &dyn Backend) -> Result<Arc<dyn Backend>, StoreError> {
    Ok(Arc::new(SaveFile::create(path, records, None).map_err(SaveErrorKind::into_store_error)?))
}

fn create_successor(path: &Path, records: Records, original: &dyn Backend) -> Result<Arc<dyn Backend>, StoreError> {
    let held = (original as &dyn Any).downcast_ref::<SaveFile>().and_then(|file| file.lock.as_ref());
    Ok(Arc::new(SaveFile::create(path, records, held).map_err(SaveErrorKind::into_store_error)?))
}

impl ChunkStore for SaveFile {
    fn keys(&self) -> io::Result<Vec<StoreKey>> {
        self.with_save(|save| Ok(save.keys()))
    }

    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        self.with_save(|save| save.read(key))
    }

    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        self.with_save(|save| save.commit(records))
    }

    fn verify(&self) -> io::Result<()> {
        self.with_save(OpenSave::verify)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::ColumnPos;

    #[test]
    fn a_full_disk_fails_the_whole_commit_and_a_retry_succeeds() {
        let folder = tempfile::tempdir().unwrap();
        let file = SaveFile::open(folder.path().join("world.strata")).unwrap();
        let limit = |pages: u32| {
            lock(&file.save).database.0.pragma_update(None, "max_page_count", pages).unwrap();
        };
        let records: Vec<_> = (0..8).map(|x| (StoreKey::Column(ColumnPos::new(x, 0)), vec![x as u8; 6000])).collect();
        // Each page that the commit needs is the first one missing in turn.
        let mut failures = 0;
        for pages in 3.. {
            limit(pages);
            let Err(error) = file.commit(&records) else { break };
            assert!(error.to_string().contains("full") && error.to_string().contains("world.strata"), "{error}");
            assert_eq!(file.keys().unwrap(), []);
            failures += 1;
        }
        assert!(failures >= 8);
        assert!(records.iter().all(|(key, data)| file.read(*key).unwrap().as_ref() == Some(data)));
    }

    /// Only macOS shows the difference: without it, a commit there returns while the drive still caches it.
    #[test]
    fn commits_ask_for_a_full_sync() {
        let folder = tempfile::tempdir().unwrap();
        let file = SaveFile::open(folder.path().join("world.strata")).unwrap();
        assert!(lock(&file.save).database.0.query_row("PRAGMA fullfsync", [], |row| row.get::<_, bool>(0)).unwrap());
    }
}
