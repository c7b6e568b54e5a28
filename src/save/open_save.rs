//! A save in use, which makes sure that its records are in the file at its path.

use super::{
    database::Database,
    draft::Draft,
    error::{SaveErrorKind, is_damage},
    paths::{FileStamp, beside},
};
use crate::store::{StoreError, StoreKey};
use bevy::{
    log::warn,
    platform::{collections::HashMap, hash::FixedHasher},
};
use core::hash::BuildHasher;
use std::{
    fs, io,
    path::{Path, PathBuf},
};

const ADVICE: &str = "WorldStore::save_as writes the running world to a file again";

pub(super) struct OpenSave {
    path: PathBuf,
    pub database: Database,
    /// The file as we last left it, and its data version.
    stamp: (FileStamp, i64),
    /// The key of every record, with a checksum once the record has been read or written.
    known: HashMap<StoreKey, Option<u64>>,
}

impl OpenSave {
    pub fn open(path: &Path) -> Result<Self, SaveErrorKind> {
        let mut database = Database::open(path)?;
        let keys = match database.keys() {
            Err(damage) if is_damage(&damage) => {
                repair(&mut database, path, None)?;
                database.keys()
            }
            keys => keys,
        };
        let known = keys.map_err(SaveErrorKind::of_io)?.into_iter().map(|key| (key, None)).collect();
        let stamp = stamp_of(&database, path).map_err(SaveErrorKind::of_io)?;
        Ok(Self { path: path.to_owned(), database, stamp, known })
    }

    pub fn keys(&self) -> Vec<StoreKey> {
        self.known.keys().copied().collect()
    }

    pub fn read(&mut self, key: StoreKey) -> io::Result<Option<Vec<u8>>> {
        let Some(known) = self.known.get_mut(&key) else { return Ok(None) };
        let lost = |why| io::Error::new(io::ErrorKind::InvalidData, why);
        let record = self.database.read(key)?.ok_or_else(|| lost("the record is gone from the file"))?;
        let found = checksum(&record);
        if *known.get_or_insert(found) != found {
            return Err(lost("the record was overwritten while the save was open"));
        }
        Ok(Some(record))
    }

    pub fn commit(&mut self, records: &[(StoreKey, Vec<u8>)]) -> io::Result<()> {
        self.verify()?;
        let rows = || records.iter().map(|(key, data)| (key.to_numbers(), data));
        match self.database.write(rows()) {
            Err(damage) if is_damage(&damage) => {
                self.repair()?;
                self.database.write(rows())?;
            }
            written => written?,
        }
        self.known.extend(records.iter().map(|(key, data)| (*key, Some(checksum(data)))));
        let stamp = stamp_of(&self.database, &self.path).ok().filter(|stamp| stamp.0.id == self.stamp.0.id);
        // Without one, the file was deleted or replaced during the commit.
        match stamp {
            Some(stamp) => self.stamp = stamp,
            None => self.verify()?,
        }
        Ok(())
    }

    /// Fails unless the file at the path holds our records. One that was touched, or replaced by its copy, does.
    pub fn verify(&mut self) -> io::Result<()> {
        match stamp_of(&self.database, &self.path) {
            Ok(stamp) if stamp == self.stamp => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Err(io::Error::new(
                    error.kind(),
                    format!("the file was deleted or moved while open; {ADVICE}"),
                ));
            }
            _ => {}
        }
        let replaced =
            |how: String| io::Error::other(format!("the file was replaced or changed while open: {how}; {ADVICE}"));
        // Opening it would make it a save.
        if self.path.metadata()?.len() == 0 {
            return Err(replaced("it is empty".to_owned()));
        }
        let database = Database::open(&self.path).map_err(|error| replaced(error.to_string()))?;
        if !self.is_held_by(&database).map_err(|error| replaced(error.to_string()))? {
            return Err(replaced("it holds other records".to_owned()));
        }
        self.stamp = stamp_of(&database, &self.path)?;
        self.database = database;
        Ok(())
    }

    fn is_held_by(&self, database: &Database) -> io::Result<bool> {
        let keys = database.keys()?;
        if keys.len() != self.known.len() {
            return Ok(false);
        }
        for key in keys {
            let is_same = match self.known.get(&key) {
                None => false,
                // The file that is still open has the records that were never read, unless they are damaged there.
                Some(None) => match self.database.read(key) {
                    Ok(ours) => database.read(key)? == ours,
                    Err(_) => true,
                },
                Some(&Some(known)) => database.read(key)?.is_some_and(|record| checksum(&record) == known),
            };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn repair(&mut self) -> io::Result<()> {
        let keys = self.keys();
        repair(&mut self.database, &self.path, Some(&keys)).map_err(io::Error::other)?;
        self.stamp = stamp_of(&self.database, &self.path)?;
        Ok(())
    }
}

fn stamp_of(database: &Database, path: &Path) -> io::Result<(FileStamp, i64)> {
    Ok((FileStamp::of(path)?, database.data_version()?))
}

/// Not a CRC-32: records end in their own, and one over that is the same for all of them.
fn checksum(record: &[u8]) -> u64 {
    FixedHasher.hash_one(record)
}

/// Replaces a damaged file with one of all that can be read from it, and keeps the damaged one beside it.
///
/// A lost record whose key is still known stays as an empty one, so that its column is reported and not generated again.
fn repair(database: &mut Database, path: &Path, known: Option<&[StoreKey]>) -> Result<(), SaveErrorKind> {
    let rows = database.surviving_rows().map_err(SaveErrorKind::of_io)?;
    let header = rows.get(&StoreKey::Header.to_numbers()).map(|&row| database.surviving_data(row));
    let needs_header = known.is_none_or(|keys| keys.contains(&StoreKey::Header));
    if needs_header && !matches!(header, Some(Ok(Some(_)))) {
        let why = "the page with its seed cannot be read; restore a backup";
        return Err(StoreError::damaged(why).into());
    }
    let mut failure = None;
    let found = rows.iter().map(|(&key, &row)| {
        let data = database.surviving_data(row).map_err(|error| failure = Some(error));
        (key, data.ok().flatten().unwrap_or_default())
    });
    let lost = known.into_iter().flatten().map(|key| key.to_numbers()).filter(|key| !rows.contains_key(key));
    let draft = Draft::write(path, found.chain(lost.map(|key| (key, Vec::new()))))?;
    if let Some(failure) = failure {
        return Err(SaveErrorKind::of_io(failure));
    }
    let mut names = (1..).map(|number| beside(path, &format!("damaged-{number}")));
    let kept = names.find(|name| !name.exists()).expect("the names are endless");
    fs::copy(path, &kept).map_err(SaveErrorKind::of_io)?;
    let published = database.while_closed(path, || draft.publish())?;
    published.map_err(SaveErrorKind::of_io)?;
    warn!("{} had damaged pages and was written anew; the damaged file is {}", path.display(), kept.display());
    Ok(())
}
