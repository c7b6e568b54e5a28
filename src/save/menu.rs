//! What a menu does with saves that no world has open.

use super::{
    SaveFile,
    database::Database,
    error::{SaveError, SaveErrorKind, is_damage},
    lock::SaveLock,
    paths,
};
use crate::store::{ChunkStore, Contents, DataError, StoreError, Values};
use bevy::log::warn;
use core::{cmp::Reverse, fmt};
use serde::de::DeserializeOwned;
use std::{
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// What [`SaveFile::peek`] finds in a save, as of its last commit.
#[derive(Clone)]
#[non_exhaustive]
pub struct SaveInfo {
    /// The file.
    pub path: PathBuf,
    /// When it was last written, if the system knows.
    pub modified: Option<SystemTime>,
    /// Its size.
    pub bytes: u64,
    /// The version of its format.
    pub version: u32,
    /// Its seed. None if no world has been saved in it.
    pub seed: Option<u64>,
    /// The name of its terrain. See [`WorldStore::terrain`](crate::store::WorldStore::terrain).
    pub terrain: Option<String>,
    /// How many columns have a record of their blocks or their data.
    pub columns: usize,
    values: Values,
}

impl SaveInfo {
    /// One of the game's keyed values. See [`WorldStore::set_data`](crate::store::WorldStore::set_data).
    pub fn data<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, DataError> {
        self.values.get(key)
    }

    /// The keys that start with `prefix`, sorted.
    pub fn data_keys(&self, prefix: &str) -> Vec<String> {
        self.values.keys(prefix)
    }
}

impl fmt::Debug for SaveInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SaveInfo")
            .field("path", &self.path)
            .field("version", &self.version)
            .field("seed", &self.seed)
            .field("terrain", &self.terrain)
            .finish_non_exhaustive()
    }
}

impl SaveFile {
    /// Like [`Self::open`], but it creates nothing, and fails with [`SaveErrorKind::NotFound`] if there is no file.
    pub fn open_existing(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let path = path.as_ref();
        find(path).and_then(|_| Self::try_open(path)).map_err(|kind| kind.at(path))
    }

    /// Reads the header and the keyed values of a save, which may be open in a world.
    ///
    /// It writes nothing, except to undo a commit that a crash has left half done.
    pub fn peek(path: impl AsRef<Path>) -> Result<SaveInfo, SaveError> {
        let path = path.as_ref();
        try_peek(path).map_err(|kind| kind.at(path))
    }

    /// [Peeks](Self::peek) at every `.strata` file in `folder`. The last written comes first, and those that are
    /// refused come last. A folder that does not exist has none.
    pub fn list(folder: impl AsRef<Path>) -> io::Result<Vec<Result<SaveInfo, SaveError>>> {
        let folder = folder.as_ref();
        let entries = match fs::read_dir(folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(error) => {
                return Err(paths::explain(folder, &format!("{} cannot be listed", folder.display()), &error));
            }
            Ok(entries) => entries,
        };
        let mut files = entries.map(|entry| entry.map(|entry| entry.path())).collect::<io::Result<Vec<_>>>()?;
        files.retain(|path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("strata")));
        files.retain(|path| !path.is_dir());
        files.sort_unstable();
        let mut saves: Vec<_> = files.iter().map(Self::peek).collect();
        saves.sort_by_key(|save| Reverse(save.as_ref().ok().map(|info| info.modified)));
        Ok(saves)
    }

    /// Copies this save to `path`, and returns once the copy is durable. For a running world, use
    /// [`WorldStore::back_up_to`](crate::store::WorldStore::back_up_to).
    ///
    /// It replaces a save at `path` that nobody has open, and refuses any other file. A damaged record stays damaged.
    pub fn back_up_to(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        let path = path.as_ref();
        let unreadable = |error| SaveErrorKind::of_io(error).at(&self.path);
        // All is read first, so that a failure cannot put half a copy in the place of an older one.
        let mut records = Vec::new();
        for key in self.keys().map_err(unreadable)? {
            match self.read(key) {
                Ok(bytes) => records.push((key, bytes.unwrap_or_default())),
                Err(error) if is_damage(&error) => {
                    warn!("the record {key:?} is damaged in {}: {error}", path.display());
                    records.push((key, Vec::new()));
                }
                Err(error) => return Err(unreadable(error)),
            }
        }
        records.sort_unstable_by_key(|(key, _)| key.to_numbers());
        Self::create(path, &mut records.into_iter(), None).map(drop).map_err(|kind| kind.at(path))
    }
}

/// Fails unless there is a file that opening would not turn into a new save.
fn find(path: &Path) -> Result<Metadata, SaveErrorKind> {
    match path.metadata() {
        Ok(file) if file.is_file() && file.len() == 0 => Err(SaveErrorKind::NotASave),
        Ok(file) => Ok(file),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(SaveErrorKind::NotFound),
        Err(error) => Err(SaveErrorKind::of_io(paths::explain(path, "it cannot be read", &error))),
    }
}

fn try_peek(path: &Path) -> Result<SaveInfo, SaveErrorKind> {
    let file = find(path)?;
    let resolved = paths::resolve(path).map_err(SaveErrorKind::of_io)?;
    let (database, version) = match Database::open_to_read(&resolved) {
        // Only a writer can undo the commit that a crash has cut short.
        Err(SaveErrorKind::Store(StoreError::Io(_))) if paths::beside(&resolved, "journal").exists() => {
            let _lock = SaveLock::acquire(&resolved)?;
            Database::open(&resolved)?;
            Database::open_to_read(&resolved)?
        }
        opened => opened.map_err(|error| super::with_cause(error, path, &resolved))?,
    };
    let keys = database.keys().map_err(StoreError::of_read)?;
    let Contents { header, columns, game, .. } = Contents::read(keys, |key| database.read(key))?;
    Ok(SaveInfo {
        path: path.to_owned(),
        modified: file.modified().ok(),
        bytes: file.len(),
        version,
        seed: header.as_ref().map(|header| header.seed),
        terrain: header.and_then(|header| header.terrain),
        columns: columns.len(),
        values: game.values,
    })
}
