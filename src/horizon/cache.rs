//! Keeps what was slow to measure in files, from one run to the next.

use super::{looks::Kind, tree::PatchPos};
use crate::{
    block::{Biome, Block},
    generation::{Profile, SourceContext, Span},
};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

const EXTENSION: &str = "horizon";
const DEFAULT_LIMIT: u64 = 256 << 20;
/// The folder's size is checked this often while as many bytes as its limit are written.
const CHECKS_PER_LIMIT: u64 = 8;
/// No entry is this large.
const MOST_FILE_BYTES: u64 = 16 << 20;

/// Put it on a world, to keep the far terrain of its save or its Minecraft world in a folder.
///
/// What has changed since is measured again. The folder is made when it is needed, and may be deleted at any time. Give
/// each world its own, or they take turns to replace each other's files.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct HorizonCache {
    folder: Arc<Path>,
    limit: u64,
    /// The bytes written since the folder's size was checked.
    unchecked: Arc<AtomicU64>,
}

/// Names a file, and says what it must have been made from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Entry {
    pub content: &'static str,
    pub patch: PatchPos,
    pub stamp: u64,
}

/// A file is this, and its checksum.
#[derive(Serialize, Deserialize)]
struct Stored {
    stamp: u64,
    /// With the kind that each had. If that has changed, so have the spans.
    blocks: Vec<(String, Option<Kind>)>,
    biomes: Vec<String>,
    /// The number of a biome, and the spans.
    profiles: Vec<(usize, Vec<StoredSpan>)>,
}

#[derive(Serialize, Deserialize)]
struct StoredSpan {
    bottom: i32,
    top: i32,
    block: usize,
    body: usize,
    is_post: bool,
}

impl HorizonCache {
    /// A cache of about 256 MiB at most.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        // The first write checks what earlier runs have left.
        let unchecked = Arc::new(AtomicU64::new(u64::MAX / 2));
        let folder: PathBuf = folder.into();
        Self { folder: folder.into(), limit: DEFAULT_LIMIT, unchecked }
    }

    /// Sets the size in bytes past which the oldest `.horizon` files in the folder are deleted. It is checked now and
    /// then, so the folder can be an eighth larger.
    pub fn with_limit(self, bytes: u64) -> Self {
        Self { limit: bytes, ..self }
    }

    /// None if it is missing, damaged or out of date.
    pub(super) fn read(&self, entry: Entry, count: usize, context: &SourceContext) -> Option<Vec<Profile>> {
        let path = self.path_of(entry, "");
        if fs::metadata(&path).ok()?.len() > MOST_FILE_BYTES {
            return None;
        }
        let bytes = fs::read(path).ok()?;
        let (body, checksum) = bytes.split_last_chunk::<4>()?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let stored: Stored = postcard::from_bytes(body).ok()?;
        if stored.stamp != entry.stamp || stored.profiles.len() != count {
            return None;
        }
        stored.resolve(context)
    }

    /// A failure costs only time, so it is a warning.
    pub(super) fn write(&self, entry: Entry, profiles: &[Profile], context: &SourceContext) {
        let mut bytes = postcard::to_stdvec(&Stored::of(entry.stamp, profiles, context)).expect("it is plain data");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        if let Err(error) = self.replace(entry, &bytes) {
            let folder = self.folder.display();
            warn_once!(
                "{folder}: the horizon cannot be cached: {error}; give HorizonCache a folder that can be written"
            );
        }
    }

    fn path_of(&self, Entry { content, patch, .. }: Entry, suffix: &str) -> PathBuf {
        self.folder.join(format!("{content}.{}.{}.{}{suffix}.{EXTENSION}", patch.level, patch.index.x, patch.index.y))
    }

    fn replace(&self, entry: Entry, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // Other tasks and other apps may be reading the same entry, or writing it.
        let draft = self.path_of(entry, &format!(".{:x}", fastrand::u64(..)));
        let replaced = fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, self.path_of(entry, "")));
        replaced.inspect_err(|_| _ = fs::remove_file(&draft))?;

        let size = bytes.len() as u64;
        if self.unchecked.fetch_add(size, Ordering::Relaxed) + size > self.limit / CHECKS_PER_LIMIT {
            self.unchecked.store(0, Ordering::Relaxed);
            self.trim()?;
        }
        Ok(())
    }

    fn trim(&self) -> io::Result<()> {
        let describe = |path: PathBuf| {
            let metadata = fs::metadata(&path).ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let paths = fs::read_dir(&self.folder)?.flatten().map(|file| file.path());
        let own = paths.filter(|path| path.extension().is_some_and(|extension| extension == EXTENSION));
        let mut files: Vec<_> = own.filter_map(describe).collect();
        files.sort_unstable();
        let mut total = 0;
        for (_, size, path) in files.into_iter().rev() {
            total += size;
            if total > self.limit {
                // Another task may have been first.
                _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

impl Stored {
    fn of(stamp: u64, profiles: &[Profile], context: &SourceContext) -> Self {
        let (registry, tables) = (context.registry(), context.registry().tables());
        let blocks = distinct(profiles.iter().flat_map(Profile::spans).flat_map(|span| [span.block, span.body]));
        let biomes = distinct(profiles.iter().map(Profile::biome));
        let store_span = |&Span { bottom, top, block, body, is_post }: &Span| {
            let [block, body] = [block, body].map(|block| blocks.partition_point(|&other| other < block));
            StoredSpan { bottom, top, block, body, is_post }
        };
        let store = |profile: &Profile| -> (usize, Vec<StoredSpan>) {
            (biomes.partition_point(|&other| other < profile.biome()), profile.spans().iter().map(store_span).collect())
        };
        let name = |&block: &Block| (tables.info(block).state().to_owned(), Kind::of(block, &tables));
        Self {
            stamp,
            blocks: blocks.iter().map(name).collect(),
            biomes: biomes.iter().map(|&biome| registry.biome_name(biome).to_string()).collect(),
            profiles: profiles.iter().map(store).collect(),
        }
    }

    fn resolve(&self, context: &SourceContext) -> Option<Vec<Profile>> {
        let (registry, heights) = (context.registry(), context.y_range());
        let mut blocks = Vec::new();
        for (name, kind) in &self.blocks {
            let block = registry.get_or_keep(name).ok()?;
            if Kind::of(block, &registry.tables()) != *kind {
                return None;
            }
            blocks.push(block);
        }
        let biomes: Vec<Biome> = self.biomes.iter().map(|name| registry.biome(name).ok()).collect::<Option<_>>()?;
        let resolve_span = |&StoredSpan { bottom, top, block, body, is_post }: &StoredSpan| {
            Some(Span { bottom, top, block: *blocks.get(block)?, body: *blocks.get(body)?, is_post })
        };
        let resolve = |(biome, spans): &(usize, Vec<StoredSpan>)| {
            let profile: Profile = spans.iter().map(resolve_span).collect::<Option<_>>()?;
            Some(profile.in_biome(*biomes.get(*biome)?).within(&heights))
        };
        self.profiles.iter().map(resolve).collect()
    }
}

/// In order.
fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.dedup();
    items
}
