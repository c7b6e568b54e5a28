//! Lists the files of a pack that is a folder.

use super::{PackProblem, name::Kind, source::MAX_FILES};
use std::{
    fs::{self, DirEntry},
    io,
    path::Path,
};

pub(super) const NO_ASSETS: &str = "it holds no folder `assets`; give the folder that has one, or a zip file of that";

/// The sorted paths within the pack of all files that may be read.
pub(super) fn list(root: &Path, problems: &mut Vec<PackProblem>) -> Result<Vec<String>, String> {
    let real_root = root.canonicalize().map_err(|error| error.to_string())?;
    match root.join("assets").canonicalize() {
        Ok(assets) if !assets.starts_with(&real_root) => return Err(format!("`assets`: {LEAVES_PACK}")),
        Ok(assets) if assets.is_dir() => {}
        _ => return Err(NO_ASSETS.to_owned()),
    }
    let (mut files, mut folders, mut seen) = (Vec::new(), vec!["assets".to_owned()], 0);
    while let Some(folder) = folders.pop() {
        let mut complain = |path: &str, error: io::Error| {
            problems.push(PackProblem::new(root.join(path).display().to_string(), error.to_string()));
        };
        let entries = fs::read_dir(root.join(&folder)).map_err(|error| complain(&folder, error));
        for entry in entries.into_iter().flatten().flatten() {
            seen += 1;
            if seen > MAX_FILES {
                return Err(format!("it has more than the limit of {MAX_FILES} files"));
            }
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            if !may_matter(&path) {
                continue;
            }
            match sort_of(&entry, &real_root) {
                Ok(Sort::File) => files.push(path),
                Ok(Sort::Folder) => folders.push(path),
                Err(error) => complain(&path, error),
            }
        }
    }
    files.sort_unstable();
    Ok(files)
}

const LEAVES_PACK: &str = "it is a link that leaves the pack; put a copy in its place";

enum Sort {
    File,
    Folder,
}

/// Sounds, languages and the like are not even listed.
fn may_matter(path: &str) -> bool {
    path.split('/').nth(2).is_none_or(|folder| Kind::ALL.iter().any(|kind| kind.folder() == folder))
}

fn sort_of(entry: &DirEntry, real_root: &Path) -> io::Result<Sort> {
    let sort = entry.file_type()?;
    if sort.is_dir() {
        return Ok(Sort::Folder);
    }
    if sort.is_file() {
        return Ok(Sort::File);
    }
    let target = entry.path().canonicalize()?;
    if !target.starts_with(real_root) {
        return Err(io::Error::other(LEAVES_PACK));
    }
    // A link to a folder could lead in a circle, and reading a pipe might never end.
    if !target.is_file() {
        return Err(io::Error::other("it is neither a plain file nor a plain folder; put a copy in its place"));
    }
    Ok(Sort::File)
}
