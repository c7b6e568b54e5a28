use super::{
    AnvilError, AnvilErrorKind, AnvilSection, Dimension,
    chunk::AnvilChunk,
    define_minecraft_blocks,
    error::{Parsed, damaged},
    folder::RegionPos,
    nbt::Compound,
    region::Region,
    section::AIR,
};
use crate::{
    block::BlockRegistry,
    coords::ColumnPos,
    generation::{ChunkSource, ColumnBuilder},
    settings::VoxelSettings,
};
use bevy::prelude::*;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

/// How many regions, nearest the origin first, are searched for a chunk to learn about the world from.
const REGIONS_PROBED: usize = 8;
const SKYLESS_BIOMES: [&str; 6] =
    ["nether", "nether_wastes", "soul_sand_valley", "crimson_forest", "warped_forest", "basalt_deltas"];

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
    landmark: Option<ColumnPos>,
    clipped_sections: Arc<AtomicU64>,
}

impl AnvilSource {
    /// Opens the Overworld of a world's folder, or a `region` folder, or one region file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, AnvilError> {
        let path = path.as_ref();
        let (folder, regions) = if path.metadata().map_err(|error| AnvilErrorKind::Io(error).at(path, None))?.is_file()
        {
            (path.parent().unwrap_or(path), RegionPos::from_path(path).into_iter().collect())
        } else {
            (path, RegionPos::all_in(path))
        };
        if regions.is_empty() {
            Self::open_dimension(path, Dimension::Overworld)
        } else {
            Self::new(folder.to_owned(), regions)
        }
    }

    /// Opens one dimension of a world's folder.
    pub fn open_dimension(world: impl AsRef<Path>, dimension: Dimension) -> Result<Self, AnvilError> {
        let folder = dimension.region_folder(world.as_ref());
        if !folder.is_dir() {
            return Err(AnvilErrorKind::NotAWorld.at(world.as_ref(), None));
        }
        let regions = RegionPos::all_in(&folder);
        let is_legacy = |entry: std::fs::DirEntry| entry.path().extension().is_some_and(|extension| extension == "mcr");
        if regions.is_empty() && folder.read_dir().into_iter().flatten().flatten().any(is_legacy) {
            return Err(AnvilErrorKind::TooOld("1.1 or earlier").at(&folder, None));
        }
        let source = Self::new(folder, regions)?;
        Ok(Self { has_sky: source.has_sky && dimension != Dimension::Nether, ..source })
    }

    fn new(folder: PathBuf, mut regions: Vec<RegionPos>) -> Result<Self, AnvilError> {
        regions
            .sort_by_key(|&region| ((2 * region.0 + 1).abs() + (2 * region.1 + 1).abs(), core::cmp::Reverse(region)));
        let (probed, regions) = (regions.clone(), Arc::new(regions.into_iter().collect()));
        let source =
            Self { folder, regions, relight: false, has_sky: true, landmark: None, clipped_sections: default() };
        let mut too_old = None;
        for column in probed.into_iter().take(REGIONS_PROBED).flat_map(RegionPos::columns) {
            match source.read(column, 0) {
                Ok(Some((_, chunk))) => {
                    let mut biomes = chunk.sections.values().flat_map(AnvilSection::biome_palette);
                    let has_sky = !biomes.any(|name| SKYLESS_BIOMES.contains(&name.trim_start_matches("minecraft:")));
                    return Ok(Self { has_sky, landmark: Some(column), ..source });
                }
                Err(error) if matches!(error.kind, AnvilErrorKind::TooOld(_)) => _ = too_old.get_or_insert(error),
                // Damage is reported when that chunk is wanted.
                _ => {}
            }
        }
        too_old.map_or(Ok(source), Err)
    }

    /// Sets whether to ignore the light in the files, and compute it instead.
    pub fn with_relight(self, relight: bool) -> Self {
        Self { relight, ..self }
    }

    /// Settings that fit the world: 16×384×16 from y = -64, without a sky in the Nether.
    pub fn settings(&self) -> VoxelSettings {
        VoxelSettings::default().with_chunk_size(16, 384).with_min_y(-64).with_sky(self.has_sky)
    }

    /// A finished chunk near the origin, as somewhere to put the camera.
    pub fn landmark(&self) -> Option<ColumnPos> {
        self.landmark
    }

    /// How many times a section with blocks has been left out for lying outside the world's height.
    pub fn clipped_sections(&self) -> u64 {
        self.clipped_sections.load(Ordering::Relaxed)
    }

    /// Reads one chunk's sections, lowest first. None if it is missing or unfinished.
    pub fn sections(&self, column: ColumnPos) -> Result<Option<Vec<AnvilSection>>, AnvilError> {
        Ok(self.read(column, 0)?.map(|(_, chunk)| chunk.sections.into_values().collect()))
    }

    pub(super) fn read(&self, column: ColumnPos, floor: i32) -> Result<Option<(Compound, AnvilChunk)>, AnvilError> {
        // Opened for each chunk, so that a file replaced by an export is never read through a stale header.
        let read = |path: &Path| -> Parsed<_> {
            let Some(root) = Region::open(path)?.map(|mut region| region.chunk(column)).transpose()?.flatten() else {
                return Ok(None);
            };
            match AnvilChunk::from_nbt(&root, floor)? {
                Some(AnvilChunk { pos: Some(pos), .. }) if pos != column => {
                    Err(damaged(format!("its slot holds chunk {pos}; was the file renamed?")))
                }
                chunk => Ok(chunk.map(|chunk| (root, chunk))),
            }
        };
        if !self.regions.contains(&RegionPos::of(column)) {
            return Ok(None);
        }
        read(&self.path_of(column)).map_err(|kind| kind.at(&self.path_of(column), Some(column)))
    }

    pub(super) fn path_of(&self, column: ColumnPos) -> PathBuf {
        RegionPos::of(column).path_in(&self.folder)
    }
}

impl ChunkSource for AnvilSource {
    fn prepare(&self, registry: &BlockRegistry) {
        define_minecraft_blocks(registry);
    }

    fn load(&self, column: &mut ColumnBuilder) -> Result {
        let (pos, heights, tiles) = (column.pos(), column.context().y_range(), column.context().layout.tile_range());
        let Some((_, chunk)) = self.read(pos, heights.start)? else {
            column.mark_absent();
            return Ok(());
        };
        column.fill_layers(heights.clone(), column.context().registry().get_or_keep(AIR)?);
        for section in chunk.sections.values() {
            section.write_to(column).map_err(|error| AnvilErrorKind::Block(error).at(&self.path_of(pos), Some(pos)))?;
            let y = i32::from(section.y());
            if !tiles.contains(&y) && section.has_blocks() && self.clipped_sections.fetch_add(1, Ordering::Relaxed) == 0
            {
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
        if chunk.has_light && !self.relight {
            column.column.keeps_light = true;
            tiles.zip(&mut column.column.tiles).for_each(|(y, tile)| tile.light = chunk.light(y));
        }
        Ok(())
    }
}
