//! The stack of open packs that files are read from.

use super::{
    Pack, PackProblem,
    name::{Kind, VANILLA},
    source::{Reader, check_size, read_at_most},
};
use bevy::platform::collections::HashMap;
use std::{
    borrow::Cow,
    fs::File,
    path::{Path, PathBuf},
};

const MAX_JSON_BYTES: u64 = 4 << 20;
const MAX_PNG_BYTES: u64 = 64 << 20;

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
