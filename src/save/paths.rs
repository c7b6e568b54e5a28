//! Where a save is, and whether the file there is still the same one.

use std::{
    env,
    fs::{self, Metadata, OpenOptions},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

/// The one absolute name of the save at `path`, after making its folder.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let refuse = |kind, why: &str| Err(io::Error::new(kind, why));
    if path.as_os_str().is_empty() {
        return refuse(io::ErrorKind::InvalidInput, "the path is empty; give the save a file name");
    }
    let absolute = std::path::absolute(path)?;
    let names_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let (Some(folder), Some(name), false) = (absolute.parent(), absolute.file_name(), names_folder) else {
        return refuse(io::ErrorKind::IsADirectory, "this is a folder; a save is one file, such as world.strata in it");
    };
    // Links are followed, so that every name of a save leads to the same lock.
    if let Ok(existing) = absolute.canonicalize() {
        return Ok(existing);
    }
    fs::create_dir_all(folder).map_err(|error| explain(path, "its folder cannot be made", &error))?;
    Ok(folder.canonicalize()?.join(name))
}

/// Why the file cannot be opened. `SQLite` gives one message for every cause.
pub(super) fn why_unopenable(given: &Path, resolved: &Path) -> Option<io::Error> {
    if resolved.exists() {
        return fs::File::open(resolved).err().map(|error| explain(given, "it cannot be read", &error));
    }
    let made = OpenOptions::new().write(true).create_new(true).open(resolved);
    if made.is_ok() {
        _ = fs::remove_file(resolved);
    }
    made.err().map(|error| explain(given, "it cannot be made", &error))
}

pub(super) fn explain(path: &Path, what: &str, cause: &io::Error) -> io::Error {
    let mut message = format!("{what}: {cause}");
    if path.is_relative()
        && let Ok(working) = env::current_dir()
    {
        // An app that is started from a desktop may have any working directory, such as `/` on macOS.
        message += &format!(
            "; the path is relative to the working directory, {}, so give an absolute one in the user's data folder",
            working.display()
        );
    }
    io::Error::new(cause.kind(), message)
}

/// The path of a file that belongs to a save, such as `world.strata-lock`.
pub(super) fn beside(save: &Path, suffix: &str) -> PathBuf {
    let mut name = save.as_os_str().to_owned();
    name.push("-");
    name.push(suffix);
    name.into()
}

/// Which file a path leads to. Windows lets nobody delete or replace a file that `SQLite` has open, so it needs none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileId(Option<(u64, u64)>);

impl FileId {
    #[cfg(unix)]
    pub fn of(file: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self(Some((file.dev(), file.ino())))
    }

    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Self {
        Self(None)
    }
}

/// Changes whenever a file is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FileStamp {
    pub id: FileId,
    bytes: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        Ok(Self { id: FileId::of(&file), bytes: file.len(), modified: file.modified().ok() })
    }
}
