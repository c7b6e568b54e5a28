//! Reads a pack that is a zip file.

use super::{
    folder::NO_ASSETS,
    name::Kind,
    source::{MAX_FILES, read_at_most},
};
use crate::sync::lock;
use std::{
    io::{self, Read, Seek},
    sync::Mutex,
};
use zip::ZipArchive;

/// What all the files that may be read unpack to.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// JSON unpacks much further than PNG, and costs more to read.
const MAX_UNPACKED_JSON_BYTES: u64 = 256 << 20;

trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

pub(super) struct Archive(Mutex<ZipArchive<Box<dyn Stream>>>);

impl Archive {
    /// Also gives the path within the pack of each entry, which is empty for one outside it.
    pub fn open(stream: impl Read + Seek + Send + 'static) -> Result<(Self, Vec<String>), String> {
        let unreadable = |error: zip::result::ZipError| format!("it is not a folder or a whole zip file: {error}");
        let zip = ZipArchive::new(Box::new(stream) as Box<dyn Stream>).map_err(unreadable)?;
        if zip.len() > MAX_FILES {
            return Err(format!("it has more than the limit of {MAX_FILES} files"));
        }
        // Some Windows tools write backslashes.
        let names: Vec<String> =
            zip.file_names_raw().map(|name| String::from_utf8_lossy(name).replace('\\', "/")).collect();
        let root = names.iter().filter_map(|name| root_of(name)).min_by_key(|root| root.len()).ok_or(NO_ASSETS)?;
        let paths: Vec<String> = names.iter().map(|name| name.strip_prefix(root).unwrap_or("").to_owned()).collect();

        let (mut all, mut json) = (0_u64, 0_u64);
        for (number, path) in paths.iter().enumerate() {
            let Some((kind, _)) = Kind::of_path(path) else { continue };
            let size = zip.by_index_data(number).map_err(unreadable)?.size();
            all = all.saturating_add(size);
            if kind != Kind::Texture {
                json = json.saturating_add(size);
            }
        }
        if all > MAX_UNPACKED_BYTES || json > MAX_UNPACKED_JSON_BYTES {
            return Err("it unpacks to more than the limit of 4 GiB, or of 256 MiB of JSON".to_owned());
        }
        Ok((Self(Mutex::new(zip)), paths))
    }

    pub fn read(&self, number: usize, most: u64) -> io::Result<Vec<u8>> {
        let mut zip = lock(&self.0);
        let file = zip.by_index(number).map_err(io::Error::other)?;
        let size = file.size();
        read_at_most(file, size, most)
    }
}

/// What comes before `assets/`. Zipping a pack's folder, and not its contents, puts that folder's name there.
fn root_of(name: &str) -> Option<&str> {
    if name.starts_with("assets/") {
        return Some("");
    }
    let (folder, rest) = name.split_once('/')?;
    (rest.starts_with("assets/") && !matches!(folder, "__MACOSX" | "..")).then(|| &name[..=folder.len()])
}
