//! Where a pack is, and how it is opened.

use super::{PackProblem, archive::Archive, folder};
use core::fmt;
use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, BufReader, Cursor, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) const MAX_FILES: usize = 1 << 18;

/// One resource pack. A path converts into one.
#[derive(Clone)]
pub struct Pack {
    /// For a pack in memory, only what messages call it.
    pub(super) path: PathBuf,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Disk,
    Zip(Arc<[u8]>),
    Files(Arc<[(String, Vec<u8>)]>),
}

impl Pack {
    /// The folder that holds `assets`, or a zip or jar file of one. This is no asset path.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), place: Place::Disk }
    }

    /// A zip file that has been downloaded or embedded. Messages call it `label`.
    pub fn from_zip(label: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { path: label.into(), place: Place::Zip(bytes.into()) }
    }

    /// Files by their paths within the pack, which start with `assets/`. Messages call it `label`.
    pub fn from_files(label: impl Into<PathBuf>, files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Self {
        Self { path: label.into(), place: Place::Files(files.into_iter().collect()) }
    }

    /// Changes when a file of the pack does. It reads none of them.
    pub(super) fn stamp(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let mut add = |path: &Path| {
            let about = fs::metadata(path).ok().map(|about| (about.len(), about.modified().ok()));
            (path, about).hash(&mut hasher);
        };
        match self.place {
            Place::Disk if self.path.is_dir() => {
                let files = folder::list(&self.path, &mut Vec::new()).unwrap_or_default();
                files.iter().for_each(|file| add(&self.path.join(file)));
            }
            Place::Disk => add(&self.path),
            Place::Zip(_) | Place::Files(_) => {}
        }
        hasher.finish()
    }

    /// Its reader, and the path within the pack of each file, by the number that the reader knows it by.
    pub(super) fn open(&self, problems: &mut Vec<PackProblem>) -> Result<(Reader, Vec<String>), String> {
        let archived = |(archive, paths): (Archive, Vec<String>)| (Reader::Archive(archive), paths);
        match &self.place {
            Place::Disk if self.path.is_dir() => Ok((Reader::Folder, folder::list(&self.path, problems)?)),
            Place::Disk if self.path.is_file() => {
                let file = File::open(&self.path).map_err(|error| error.to_string())?;
                Archive::open(BufReader::new(file)).map(archived)
            }
            Place::Disk => Err("there is no such folder or file; check the path".to_owned()),
            Place::Zip(bytes) => Archive::open(Cursor::new(bytes.clone())).map(archived),
            Place::Files(files) => {
                Ok((Reader::Memory(files.clone()), files.iter().map(|(path, _)| path.clone()).collect()))
            }
        }
    }
}

impl<P: AsRef<Path>> From<P> for Pack {
    fn from(path: P) -> Self {
        Self::at(path.as_ref())
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pack").field(&self.path).finish()
    }
}

pub(super) enum Reader {
    Folder,
    Archive(Archive),
    Memory(Arc<[(String, Vec<u8>)]>),
}

/// Reads no more than the `size` that a file claims to have.
pub(super) fn read_at_most(reader: impl Read, size: u64, most: u64) -> io::Result<Vec<u8>> {
    check_size(size, most)?;
    let mut bytes = Vec::with_capacity(size as usize + 1);
    reader.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > size {
        return Err(io::Error::other("it is longer than it claims to be; save it again"));
    }
    Ok(bytes)
}

pub(super) fn check_size(size: u64, most: u64) -> io::Result<()> {
    if size > most {
        let message = format!("it is larger than the limit of {} MiB", most >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}
