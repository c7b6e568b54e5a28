//! Where a pack is, and the stack of open ones that files are read from.

use super::{
    PackProblem,
    archive::Archive,
    folder,
    name::{Kind, VANILLA},
};
use bevy::platform::collections::HashMap;
use core::fmt;
use std::{
    borrow::Cow,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, BufReader, Cursor, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

pub(super) const MAX_FILES: usize = 1 << 18;
const MAX_JSON_BYTES: u64 = 4 << 20;
const MAX_PNG_BYTES: u64 = 64 << 20;

/// One resource pack. A path converts into one.
#[derive(Clone)]
pub struct Pack {
    /// For a pack in memory, only what messages call it.
    path: PathBuf,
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
    fn open(&self, problems: &mut Vec<PackProblem>) -> Result<(Reader, Vec<String>), String> {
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

enum Reader {
    Folder,
    Archive(Archive),
    Memory(Arc<[(String, Vec<u8>)]>),
}

#[derive(Clone, Copy)]
struct Location {
    pack: usize,
    number: usize,
}

/// The files of all packs. Only what is listed here is ever read, so no name leads out of a pack.
#[derive(Default)]
pub(super) struct Files {
    packs: Vec<(PathBuf, Reader)>,
    /// Indexed by [`Kind`].
    locations: [HashMap<String, Location>; Kind::ALL.len()],
}

impl Files {
    /// Puts a pack on top of the others.
    pub fn stack(&mut self, pack: &Pack, problems: &mut Vec<PackProblem>) -> Result<(), PackProblem> {
        let (reader, paths) =
            pack.open(problems).map_err(|cause| PackProblem::new(pack.path.display().to_string(), cause))?;
        for (number, path) in paths.iter().enumerate() {
            if let Some((kind, name)) = Kind::of_path(path) {
                self.locations[kind as usize].insert(name, Location { pack: self.packs.len(), number });
            }
        }
        self.packs.push((pack.path.clone(), reader));
        Ok(())
    }

    /// Sorted.
    pub fn names(&self, kind: Kind) -> Vec<&str> {
        let mut names: Vec<&str> = self.locations[kind as usize].keys().map(String::as_str).collect();
        names.sort_unstable();
        names
    }

    pub fn has(&self, kind: Kind, name: &str) -> bool {
        self.locations[kind as usize].contains_key(name)
    }

    /// Reads a file and makes something of it. Either kind of failure names the file.
    pub fn read<T>(
        &self,
        kind: Kind,
        name: &str,
        parse: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<T, PackProblem> {
        let location = *self.locations[kind as usize].get(name).ok_or_else(|| self.missing(kind, name))?;
        let parsed = self.bytes(kind, name, location).and_then(|bytes| parse(&bytes));
        parsed.map_err(|cause| self.problem(kind, name, cause))
    }

    pub fn problem(&self, kind: Kind, name: &str, cause: impl Into<String>) -> PackProblem {
        let location = self.locations[kind as usize].get(name);
        let pack = location.map_or(Path::new(""), |location| self.packs[location.pack].0.as_path());
        PackProblem::new(pack.join(kind.path_of(name)).display().to_string(), cause)
    }

    pub fn missing(&self, kind: Kind, name: &str) -> PackProblem {
        let hint = if name.starts_with(VANILLA) { ". A name with no namespace means `minecraft:`" } else { "" };
        self.problem(kind, name, format!("no pack has this file; add it, or put a pack that has it underneath{hint}"))
    }

    fn bytes(&self, kind: Kind, name: &str, Location { pack, number }: Location) -> Result<Cow<'_, [u8]>, String> {
        let most = if kind == Kind::Texture { MAX_PNG_BYTES } else { MAX_JSON_BYTES };
        let (root, reader) = &self.packs[pack];
        let bytes = match reader {
            Reader::Folder => File::open(root.join(kind.path_of(name)))
                .and_then(|file| read_at_most(&file, file.metadata()?.len(), most))
                .map(Cow::Owned),
            Reader::Archive(archive) => archive.read(number, most).map(Cow::Owned),
            Reader::Memory(files) => {
                let bytes = files[number].1.as_slice();
                check_size(bytes.len() as u64, most).map(|()| Cow::Borrowed(bytes))
            }
        };
        bytes.map_err(|error| error.to_string())
    }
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

fn check_size(size: u64, most: u64) -> io::Result<()> {
    if size > most {
        let message = format!("it is larger than the limit of {} MiB", most >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}
