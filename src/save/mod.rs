//! Saves in one SQLite file. See [the manual](crate::manual::saves).

use crate::{
    store::{ChunkStore, StoreError, StoreKey, WorldStore},
    sync::lock,
};
use core::time::Duration;
use rusqlite::{Connection, ErrorCode, OptionalExtension};
use std::{
    io,
    path::{Path, PathBuf},
    sync::Mutex,
};

/// "Stra", in the SQLite header.
const APPLICATION_ID: u32 = 0x5374_7261;
const FORMAT_VERSION: u32 = 1;
/// Long enough for a world that was just despawned to finish its last save.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);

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
    /// Another process, or another world, has the file open.
    #[error("the save is in use by another process or world; close that one first")]
    InUse,
    /// The file is newer, damaged or unreadable.
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A [`ChunkStore`] in an SQLite file, which it locks for as long as it exists.
pub struct SaveFile {
    path: PathBuf,
    connection: Mutex<Connection>,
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
        Self::new(SaveFile::open(&path)?)
            .map_err(|error| SaveError { path: path.as_ref().to_owned(), kind: error.into() })
    }
}

impl SaveFile {
    /// Opens or creates the file, and its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SaveError> {
        let path = path.as_ref().to_owned();
        let folder =
            path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| StoreError::Io(error).into());
        match folder.and_then(|()| connect(&path).map_err(classify)?) {
            Ok(connection) => Ok(Self { path, connection: Mutex::new(connection) }),
            Err(kind) => Err(SaveError { path, kind }),
        }
    }

    fn with_connection<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> io::Result<T> {
        work(&mut lock(&self.connection)).map_err(|error| io::Error::other(format!("{}: {error}", self.path.display())))
    }
}

fn connect(path: &Path) -> rusqlite::Result<Result<Connection, SaveErrorKind>> {
    // SQLite takes a file of one byte for an empty database.
    if path.metadata().is_ok_and(|file| file.len() == 1) && !Path::new(&format!("{}-journal", path.display())).exists()
    {
        return Ok(Err(SaveErrorKind::NotASave));
    }
    // Joined to ".", so that no file name is taken for ":memory:" or a URI.
    let connection = Connection::open(Path::new(".").join(path))?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL; BEGIN EXCLUSIVE")?;
    let number = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
    match (number("PRAGMA application_id")? as u32, number("PRAGMA user_version")? as u32, number("SELECT count(*) FROM sqlite_schema")?) {
        (0, 0, 0) => connection.execute_batch(&format!(
            "PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {FORMAT_VERSION};
             CREATE TABLE records (kind INTEGER NOT NULL, x INTEGER NOT NULL, z INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (kind, x, z))"
        ))?,
        (APPLICATION_ID, FORMAT_VERSION, _) => {}
        (APPLICATION_ID, version @ 2.., _) => return Ok(Err(StoreError::NewerFormat(version).into())),
        _ => return Ok(Err(SaveErrorKind::NotASave)),
    }
    connection.execute_batch("COMMIT")?;
    Ok(Ok(connection))
}

fn classify(error: rusqlite::Error) -> SaveErrorKind {
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => SaveErrorKind::InUse,
        Some(ErrorCode::NotADatabase) => SaveErrorKind::NotASave,
        Some(ErrorCode::DatabaseCorrupt) => StoreError::damaged(error).into(),
        _ => StoreError::Io(io::Error::other(error)).into(),
    }
}

impl ChunkStore for SaveFile {
    fn keys(&self) -> io::Result<Vec<StoreKey>> {
        self.with_connection(|connection| {
            let mut query = connection.prepare("SELECT kind, x, z FROM records")?;
            let keys =
                query.query_map([], |row| Ok(StoreKey::from_numbers([row.get(0)?, row.get(1)?, row.get(2)?])))?;
            keys.filter_map(Result::transpose).collect()
        })
    }

    fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        self.with_connection(|connection| {
            let mut query = connection.prepare_cached("SELECT data FROM records WHERE kind = ? AND x = ? AND z = ?")?;
            query.query_row(key.to_numbers(), |row| row.get(0)).optional()
        })
    }

    fn commit(&self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        self.with_connection(|connection| {
            let transaction = connection.transaction()?;
            for (key, data) in records {
                let [kind, x, z] = key.to_numbers();
                transaction
                    .prepare_cached("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)")?
                    .execute((kind, x, z, data))?;
            }
            transaction.commit()
        })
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
            file.with_connection(|connection| connection.pragma_update(None, "max_page_count", pages)).unwrap();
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
}
