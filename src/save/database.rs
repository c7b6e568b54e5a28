//! The `SQLite` side of a save, as `docs/save-format.md` describes it.

use super::{
    error::{SaveErrorKind, is_damage, to_io},
    lock::PATIENCE,
    paths::beside,
};
use crate::store::{StoreError, StoreKey};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row, TransactionBehavior};
use std::{collections::BTreeMap, io, path::Path};

/// "Stra", in the `SQLite` header.
const APPLICATION_ID: u32 = 0x5374_7261;
const FORMAT_VERSION: u32 = 2;

pub(super) struct Database(pub Connection);

impl Database {
    /// Opens the save at an absolute path. A missing or empty file becomes an empty save.
    pub fn open(path: &Path) -> Result<Self, SaveErrorKind> {
        // SQLite takes a file of one byte for an empty database.
        if path.metadata().is_ok_and(|file| file.len() == 1) && !beside(path, "journal").exists() {
            return Err(SaveErrorKind::NotASave);
        }
        let database = Self::connect(path).map_err(SaveErrorKind::of_sqlite)?;
        match database.identity().map_err(SaveErrorKind::of_sqlite)? {
            (0, 0, 0) => database.create_table().map_err(SaveErrorKind::of_sqlite)?,
            (application, version, _) => check_identity(application, version)?,
        }
        Ok(database)
    }

    /// Opens a save that someone else may be writing, and gives its format version. All reads see one commit.
    pub fn open_to_read(path: &Path) -> Result<(Self, u32), SaveErrorKind> {
        let connect = || -> rusqlite::Result<Self> {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let connection = Connection::open_with_flags(path, flags)?;
            connection.busy_timeout(PATIENCE)?;
            connection.execute_batch("BEGIN")?;
            Ok(Self(connection))
        };
        let database = connect().map_err(SaveErrorKind::of_sqlite)?;
        let (application, version, _) = database.identity().map_err(SaveErrorKind::of_sqlite)?;
        check_identity(application, version)?;
        Ok((database, version))
    }

    fn connect(path: &Path) -> rusqlite::Result<Self> {
        let connection = Connection::open(path)?;
        connection.busy_timeout(PATIENCE)?;
        // On macOS, only `fullfsync` reaches the disk. `EXTRA` also waits for the end of the journal.
        connection.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON")?;
        Ok(Self(connection))
    }

    /// The application id, the format version and the number of tables and indices.
    fn identity(&self) -> rusqlite::Result<(u32, u32, u32)> {
        let number = |sql| self.0.query_row(sql, [], |row| row.get::<_, i64>(0)).map(|number| number as u32);
        Ok((
            number("PRAGMA application_id")?,
            number("PRAGMA user_version")?,
            number("SELECT count(*) FROM sqlite_schema")?,
        ))
    }

    fn create_table(&self) -> rusqlite::Result<()> {
        self.0.execute_batch(&format!(
            "BEGIN EXCLUSIVE;
             PRAGMA application_id = {APPLICATION_ID};
             PRAGMA user_version = {FORMAT_VERSION};
             CREATE TABLE records (kind INTEGER NOT NULL, x INTEGER NOT NULL, z INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (kind, x, z));
             COMMIT"
        ))
    }

    /// Runs `work` with the file closed, as Windows needs for replacing it, and opens whatever is at `path` afterwards.
    pub fn while_closed<T>(&mut self, path: &Path, work: impl FnOnce() -> T) -> Result<T, SaveErrorKind> {
        self.0 = Connection::open_in_memory().map_err(SaveErrorKind::of_sqlite)?;
        let result = work();
        *self = Self::open(path)?;
        Ok(result)
    }

    pub fn is_read_only(&self) -> bool {
        self.0.is_readonly(rusqlite::MAIN_DB).unwrap_or(false)
    }

    /// Differs after anyone else has written the file.
    pub fn data_version(&self) -> io::Result<i64> {
        self.0.query_row("PRAGMA data_version", [], |row| row.get(0)).map_err(to_io)
    }

    pub fn keys(&self) -> io::Result<Vec<StoreKey>> {
        let mut query = self.0.prepare("SELECT kind, x, z FROM records").map_err(to_io)?;
        let keys = query.query_map([], |row| key_numbers(row).map(StoreKey::from_numbers)).map_err(to_io)?;
        keys.filter_map(Result::transpose).collect::<Result<_, _>>().map_err(to_io)
    }

    pub fn read(&self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        let query = self.0.prepare_cached("SELECT data FROM records WHERE kind = ? AND x = ? AND z = ?");
        query.and_then(|mut query| query.query_row(key.to_numbers(), |row| row.get(0)).optional()).map_err(to_io)
    }

    /// Writes all of `records` in one transaction, which also upgrades a file of version 1.
    pub fn write(&mut self, records: impl Iterator<Item = ([i32; 3], impl AsRef<[u8]>)>) -> io::Result<()> {
        let write = || {
            let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
            for ([kind, x, z], data) in records {
                let mut insert = transaction.prepare_cached("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)")?;
                insert.execute((kind, x, z, data.as_ref()))?;
            }
            transaction.commit()
        };
        write().map_err(to_io)
    }

    /// The row of each key that can still be found in a damaged file.
    ///
    /// The index and the table both list the keys, and a scan of either goes as far as the first damaged page.
    pub fn surviving_rows(&self) -> io::Result<BTreeMap<[i32; 3], i64>> {
        const SCANS: [&str; 4] =
            ["ORDER BY kind, x, z", "ORDER BY kind DESC, x DESC, z DESC", "ORDER BY rowid", "ORDER BY rowid DESC"];
        let mut rows = BTreeMap::new();
        for order in SCANS {
            let mut scan = || {
                let mut query = self.0.prepare(&format!("SELECT kind, x, z, rowid FROM records {order}"))?;
                for row in query.query_map([], |row| Ok((key_numbers(row)?, row.get(3)?)))? {
                    let (key, row_id) = row?;
                    rows.insert(key, row_id);
                }
                Ok(())
            };
            if let Err(error) = scan().map_err(to_io)
                && !is_damage(&error)
            {
                return Err(error);
            }
        }
        Ok(rows)
    }

    /// The data in a row, or none if that is damaged.
    pub fn surviving_data(&self, row_id: i64) -> io::Result<Option<Vec<u8>>> {
        let read = self.0.query_row("SELECT data FROM records WHERE rowid = ?", [row_id], |row| row.get(0));
        match read.optional().map_err(to_io) {
            Err(error) if is_damage(&error) => Ok(None),
            other => other,
        }
    }
}

fn check_identity(application: u32, version: u32) -> Result<(), SaveErrorKind> {
    match (application, version) {
        (APPLICATION_ID, 1..=FORMAT_VERSION) => Ok(()),
        (APPLICATION_ID, 1..) => Err(StoreError::NewerFormat(version).into()),
        _ => Err(SaveErrorKind::NotASave),
    }
}

fn key_numbers(row: &Row) -> rusqlite::Result<[i32; 3]> {
    Ok([row.get(0)?, row.get(1)?, row.get(2)?])
}
