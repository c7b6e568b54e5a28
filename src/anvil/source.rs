use super::{
    chunk::AnvilChunk,
    entry_names::EntryNames,
    error::{AnvilError, AnvilErrorKind},
    folder::{Dimension, RegionPos},
    names::define_minecraft_blocks,
    probe::Probe,
    quick, region,
    section::{AIR, AnvilSection, Section},
    status::Progress,
};
use crate::{
    block::BlockRegistry,
    coords::{BlockPos, ColumnPos},
    generation::{ChunkSource, ColumnBuilder, Survey},
    settings::VoxelSettings,
};
use bevy::prelude::*;
use core::{
    hash::{Hash, Hasher},
    ops::Range,
};
use std::{
    collections::BTreeSet,
    hash::DefaultHasher,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};

/// Streams a Minecraft Java world of version 1.13 or later. It never writes to it.
///
/// ```no_run
/// # use {bevy::prelude::*, bevy_strata::{anvil::AnvilSource, prelude::*}};
/// let source = AnvilSource::open("saves/My World")?;
/// App::new()
///     .add_plugins((DefaultPlugins, VoxelPlugins))
///     .insert_resource(source.settings())
///     .insert_on_default_world(WorldSource::new(source));
/// # Ok::<(), BevyError>(())
/// ```
#[derive(Clone, Debug)]
pub struct AnvilSource {
    folder: PathBuf,
    regions: Arc<BTreeSet<RegionPos>>,
    relight: bool,
    has_sky: bool,
    least_progress: Progress,
    landmark: Option<ColumnPos>,
    /// Why the world may not look as expected.
    caveat: Option<String>,
    reported: Arc<Reported>,
    entry_names: Arc<EntryNames>,
}

/// Shared by the clones of a source, so that each thing is logged once.
#[derive(Debug, Default)]
struct Reported {
    caveat: AtomicBool,
    moved_chunk: AtomicBool,
    clipped_sections: AtomicU64,
}

impl AnvilSource {
    /// Opens a world's folder, or a `region` folder, or one region file.
    ///
    /// Of a world it opens the Overworld. If that has no regions, as in a server's `world_the_end`, it
    /// opens the first dimension that has.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, AnvilError> {
        let path = path.as_ref();
        let (folder, regions) = if path.metadata().map_err(|error| AnvilErrorKind::Io(error).at(path, None))?.is_file()
        {
            (path.parent().unwrap_or(path), RegionPos::from_path(path).into_iter().collect())
        } else {
            (path, RegionPos::all_in(path))
        };
        if regions.is_empty() {
            Self::open_dimension(path, Dimension::first_in(path))
        } else {
            Self::new(folder.to_owned(), regions)
        }
    }

    /// Opens one dimension of a world's folder.
    pub fn open_dimension(world: impl AsRef<Path>, dimension: Dimension) -> Result<Self, AnvilError> {
        let folder = dimension.folder_to_read(world.as_ref());
        if !folder.is_dir() {
            return Err(AnvilErrorKind::NotAWorld.at(world.as_ref(), None));
        }
        let regions = RegionPos::all_in(&folder);
        let is_legacy = |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|extension| extension == "mcr");
        if regions.is_empty() && folder.read_dir().into_iter().flatten().flatten().any(is_legacy) {
            return Err(AnvilErrorKind::TooOld("1.1 or earlier").at(&folder, None));
        }
        Self::new(folder, regions)
    }

    fn new(folder: PathBuf, regions: Vec<RegionPos>) -> Result<Self, AnvilError> {
        let probe = Probe::of(&folder, &regions)?;
        Ok(Self {
            has_sky: probe.has_sky(&folder),
            least_progress: probe.least_progress(),
            landmark: probe.landmark(),
            caveat: probe.caveat(),
            folder,
            regions: Arc::new(regions.into_iter().collect()),
            relight: false,
            reported: default(),
            entry_names: default(),
        })
    }

    /// Sets whether to read land that the game has shaped but not yet decorated.
    ///
    /// It is off, unless the world has no finished chunk, like one fresh from a map painter.
    pub fn with_unfinished(self, unfinished: bool) -> Self {
        Self { least_progress: if unfinished { Progress::Unfinished } else { Progress::Decorated }, ..self }
    }

    /// Whether unfinished land is read. See [`Self::with_unfinished`].
    pub fn reads_unfinished(&self) -> bool {
        self.least_progress == Progress::Unfinished
    }

    /// Sets whether to ignore the light in the files, and compute it instead.
    pub fn with_relight(self, relight: bool) -> Self {
        Self { relight, ..self }
    }

    /// Settings that fit the world: 16×384×16 from y = -64, without a sky in the Nether and the End.
    pub fn settings(&self) -> VoxelSettings {
        VoxelSettings::default().with_chunk_size(16, 384).with_min_y(-64).with_sky(self.has_sky)
    }

    /// A chunk with land near the origin, as somewhere to put the camera. None if the world has none.
    pub fn landmark(&self) -> Option<ColumnPos> {
        self.landmark
    }

    /// How many times a section with blocks has been left out for lying outside the world's height.
    pub fn clipped_sections(&self) -> u64 {
        self.reported.clipped_sections.load(Ordering::Relaxed)
    }

    /// Reads one chunk's sections, lowest first. None if it is missing, or unfinished and left out.
    pub fn sections(&self, column: ColumnPos) -> Result<Option<Vec<AnvilSection>>, AnvilError> {
        let Some(bytes) = self.read(column)? else { return Ok(None) };
        Ok(self.import(&bytes, column, 0)?.map(|chunk| chunk.sections.into_values().collect()))
    }

    /// The chunk's NBT, unpacked.
    fn read(&self, column: ColumnPos) -> Result<Option<Vec<u8>>, AnvilError> {
        if !self.covers(column) {
            return Ok(None);
        }
        region::read_chunk(&self.path_of(column), column).map_err(|kind| self.locate(kind, column))
    }

    fn import(&self, bytes: &[u8], column: ColumnPos, floor: i32) -> Result<Option<AnvilChunk>, AnvilError> {
        let chunk = AnvilChunk::import(bytes, floor, self.least_progress).map_err(|kind| self.locate(kind, column))?;
        self.report_if_moved(column, chunk.as_ref().and_then(|chunk| chunk.pos));
        Ok(chunk)
    }

    fn fill(&self, column: &mut ColumnBuilder, chunk: &AnvilChunk<impl Section>) -> Result {
        let (pos, heights, tiles) = (column.pos(), column.context().y_range(), column.context().layout.tile_range());
        column.fill_layers(heights.clone(), column.context().registry().get_or_keep(AIR)?);
        for (&y, section) in &chunk.sections {
            let y = i32::from(y);
            if tiles.contains(&y) {
                let tile = section.to_tile(column.context().registry());
                column.set_tile(y, tile.map_err(|error| self.locate(error.into(), pos))?);
            } else if section.has_blocks() {
                self.report_clipped(pos, y, &heights);
            }
        }
        // Blocks that were lit without a sky would stand in full sun, until an edit gave them shadows.
        let lacks_sky_light = column.context().has_sky && !chunk.stores_sky_light() && chunk.has_blocks();
        if chunk.has_light && !self.relight && !lacks_sky_light {
            column.column.keeps_light = true;
            tiles.zip(&mut column.column.tiles).for_each(|(y, tile)| tile.light = chunk.light(y));
        }
        Ok(())
    }

    /// `stated` is where the chunk in the slot of `column` says that it belongs.
    fn report_if_moved(&self, column: ColumnPos, stated: Option<ColumnPos>) {
        if let Some(stated) = stated
            && stated != column
            && !self.reported.moved_chunk.swap(true, Ordering::Relaxed)
        {
            warn!(
                "{}: the slot of chunk {column} holds chunk {stated}; as in the game, it and others like it are placed by their slots",
                self.path_of(column).display()
            );
        }
    }

    /// Counts the section at `y`, whose blocks lie outside the world's `heights`.
    fn report_clipped(&self, pos: ColumnPos, y: i32, heights: &Range<i32>) {
        if self.reported.clipped_sections.fetch_add(1, Ordering::Relaxed) == 0 {
            let (path, bottom) = (self.path_of(pos), y * 16);
            warn!(
                "{}: chunk {pos} has blocks at y = {bottom} to {}, outside the world's height of {} to {}, so they and others like them are left out; change `min_y` and `chunk_size` to see them",
                path.display(),
                bottom + 15,
                heights.start,
                heights.end - 1
            );
        }
    }

    fn locate(&self, kind: AnvilErrorKind, column: ColumnPos) -> AnvilError {
        kind.at(&self.path_of(column), Some(column))
    }

    /// Whether the column's region file is one of those that were opened.
    pub(super) fn covers(&self, column: ColumnPos) -> bool {
        self.regions.contains(&RegionPos::of(column))
    }

    pub(super) fn path_of(&self, column: ColumnPos) -> PathBuf {
        RegionPos::of(column).path_in(&self.folder)
    }
}

impl ChunkSource for AnvilSource {
    fn prepare(&self, registry: &BlockRegistry) {
        define_minecraft_blocks(registry);
        // A world is often opened before the app has a log, so this waits until it is used.
        if let Some(caveat) = &self.caveat
            && !self.reported.caveat.swap(true, Ordering::Relaxed)
        {
            warn!("{}: {caveat}", self.folder.display());
        }
    }

    /// From the sizes and times of the region files there. Where there are none, there is nothing to keep.
    fn survey_version(&self, corner: IVec2, cell_size: u32) -> Option<u64> {
        let region_at = |at: IVec2| RegionPos::of(BlockPos::new(at.x, 0, at.y).column());
        let (first, last) = (region_at(corner), region_at(corner + (Survey::SIDE * cell_size.max(1) as i32 - 1)));
        let within = self.regions.range(first..=last).filter(|region| (first.1..=last.1).contains(&region.1));
        let describe = |region: &RegionPos| {
            let metadata = region.path_in(&self.folder).metadata().ok()?;
            Some((region.0, region.1, metadata.len(), metadata.modified().ok()?))
        };
        let files: Vec<_> = within.map(describe).collect::<Option<_>>()?;
        let mut hasher = DefaultHasher::new();
        (&self.folder, self.reads_unfinished(), &files).hash(&mut hasher);
        (!files.is_empty()).then(|| hasher.finish())
    }

    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let pos = column.pos();
        let Some(bytes) = self.read(pos)? else {
            column.mark_absent();
            return Ok(());
        };
        if let Ok(chunk) = quick::import(&bytes, self.least_progress, &self.entry_names) {
            self.report_if_moved(pos, chunk.pos);
            return self.fill(column, &chunk);
        }
        let Some(chunk) = self.import(&bytes, pos, column.context().y_range().start)? else {
            column.mark_absent();
            return Ok(());
        };
        self.fill(column, &chunk)
    }
}
