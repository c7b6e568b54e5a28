//! Writes snapshots into a world's region files.

mod arms;
mod attached;
mod base;
mod compare;
mod level;
mod naming;

use super::{
    compression::pack_zlib,
    error::{AnvilError, AnvilErrorKind},
    folder::{Dimension, RegionPos},
    nbt,
    region::write_region,
    source::AnvilSource,
    status::Progress,
    version,
};
use crate::{access::Snapshot, coords::ColumnPos};
use base::Base;
use compare::Comparison;
use level::Level;
use naming::Naming;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// Writes part of a world as Minecraft region files, in the layout of 1.18 and later. A folder that is not yet a
/// world also gets a `level.dat`, so that the game lists it.
///
/// It works on a [`Snapshot`], so it can run in a task. A chunk that exists changes only inside the
/// snapshot's area, and keeps its data version and its other tags.
#[derive(Clone, Debug)]
pub struct AnvilExport {
    world: PathBuf,
    name: Option<String>,
    dimension: Dimension,
    original: Option<AnvilSource>,
    overwrite: bool,
    naming: Naming,
}

impl AnvilExport {
    /// An export into the Overworld of the world folder `world`, which is created if need be.
    pub fn new(world: impl Into<PathBuf>) -> Self {
        Self {
            world: world.into(),
            name: None,
            dimension: Dimension::Overworld,
            original: None,
            overwrite: false,
            naming: Naming::shipped(),
        }
    }

    /// Sets the name under which the game lists a new world. The default is that of its folder.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Writes into another dimension.
    pub fn with_dimension(self, dimension: Dimension) -> Self {
        Self { dimension, ..self }
    }

    /// Names the source that the terrain was imported from. Where it has a chunk, the export starts
    /// from that one, and not from the target's own.
    pub fn with_original(self, source: AnvilSource) -> Self {
        Self { original: Some(source), ..self }
    }

    /// Sets whether to discard the target's own chunks in the area, with all that they hold at any height.
    ///
    /// This is the way to replace chunks that are damaged, or from before 1.18.
    pub fn with_overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Gives one of the game's blocks a Minecraft state. Its own properties are added to that state's.
    pub fn map_block(mut self, name: impl Into<String>, state: impl Into<String>) -> Self {
        self.naming.blocks.insert(name.into(), state.into());
        self
    }

    /// Gives one of the game's biomes a Minecraft name.
    pub fn map_biome(mut self, name: impl Into<String>, biome: impl Into<String>) -> Self {
        self.naming.biomes.insert(name.into(), biome.into());
        self
    }

    /// The state of Minecraft 1.21 under which one of the game's is exported.
    pub fn minecraft_state(&self, state: &str) -> Result<String, AnvilError> {
        Ok(self.naming.state(state, version::GENERATED)?)
    }

    /// Writes the snapshot's area, and returns the number of chunks. A new chunk gets the whole of
    /// every section that the area reaches into.
    ///
    /// If any chunk cannot be converted, nothing is written. Each region file is replaced
    /// atomically, and keeps its chunks outside the snapshot.
    pub fn write(&self, snapshot: &Snapshot) -> Result<usize, AnvilError> {
        let folder = self.dimension.folder_to_write(&self.world);
        let mut regions: BTreeMap<RegionPos, BTreeMap<ColumnPos, Vec<u8>>> = BTreeMap::new();
        let mut blank_versions: BTreeMap<RegionPos, i32> = BTreeMap::new();
        // A chunk that cannot be read fails the export when its own turn comes.
        let base_next_door = |column: ColumnPos| self.base(&folder, column).ok().flatten();
        for column in snapshot.area().columns().filter(|column| !snapshot.absent.contains(column)) {
            let region = RegionPos::of(column);
            let path = region.path_in(&folder);
            let base = self.base(&folder, column)?.unwrap_or_else(|| {
                let version = *blank_versions.entry(region).or_insert_with(|| base::version_for_blanks(&path, region));
                Base::blank(column, snapshot.area().min().tile().0.y, version)
            });
            let located = |kind: AnvilErrorKind| kind.at(&path, Some(column));
            let comparison =
                Comparison { snapshot, naming: &self.naming, column, base: &base, base_next_door: &base_next_door };
            let changes = comparison.changes().map_err(located)?;
            let plain = nbt::write(&base.into_tags(column, changes)).map_err(located)?;
            regions.entry(region).or_default().insert(column, pack_zlib(&plain).map_err(located)?);
        }
        std::fs::create_dir_all(&folder).map_err(|error| AnvilErrorKind::Io(error).at(&folder, None))?;
        for (&region, chunks) in &regions {
            let path = region.path_in(&folder);
            write_region(&path, region, chunks).map_err(|kind| kind.at(&path, None))?;
        }
        let level = Level { name: self.name.as_deref(), dimension: &self.dimension, snapshot };
        level.write_if_missing(&self.world).map_err(|kind| kind.at(&self.world.join(level::FILE), None))?;
        Ok(regions.values().map(BTreeMap::len).sum())
    }

    /// The chunk to start from: the original's if that has land here, or else the target's own.
    fn base(&self, folder: &Path, column: ColumnPos) -> Result<Option<Base>, AnvilError> {
        let read = |path: PathBuf| Base::read(&path, column).map_err(|kind| kind.at(&path, Some(column)));
        if let Some(source) = &self.original
            && source.covers(column)
            && let Some(base) = read(source.path_of(column))?
            && base.chunk.has_land()
        {
            let is_left_out = base.chunk.progress == Progress::Unfinished && !source.reads_unfinished();
            return Ok(Some(if is_left_out { base.left_out() } else { base }));
        }
        if self.overwrite { Ok(None) } else { read(RegionPos::of(column).path_in(folder)) }
    }
}
