//! Looks into a world as it is opened, for a chunk to learn about it from.

use super::{
    chunk::AnvilChunk,
    error::{AnvilError, AnvilErrorKind, Parsed},
    folder::{Dimension, RegionPos},
    palette::NAMESPACE,
    region::Region,
    section::AnvilSection,
    status::Progress,
};
use crate::coords::ColumnPos;
use core::cmp::Reverse;
use std::path::Path;

/// How many regions are searched for a finished chunk, from the first with unfinished or too old land.
const REGIONS_SEARCHED: usize = 8;
const SKYLESS_BIOMES: [&str; 11] = [
    "nether",
    "nether_wastes",
    "soul_sand_valley",
    "crimson_forest",
    "warped_forest",
    "basalt_deltas",
    "the_end",
    "small_end_islands",
    "end_midlands",
    "end_highlands",
    "end_barrens",
];

#[derive(Default)]
pub(super) struct Probe {
    /// The first of the chunks that have got furthest.
    best: Option<(ColumnPos, AnvilChunk)>,
    too_old: Option<AnvilError>,
    unreadable: Option<AnvilError>,
}

impl Probe {
    /// Fails if the world's version is why it has nothing to show. Damage is reported when its chunk is wanted.
    pub fn of(folder: &Path, regions: &[RegionPos]) -> Result<Self, AnvilError> {
        let mut nearest_first = regions.to_vec();
        nearest_first.sort_by_key(|&region| ((2 * region.0 + 1).abs() + (2 * region.1 + 1).abs(), Reverse(region)));
        let (mut probe, mut searched) = (Self::default(), 0);
        for region in nearest_first {
            probe.search(&region.path_in(folder), region);
            if probe.progress() >= Some(Progress::Decorated) {
                return Ok(probe);
            }
            searched += usize::from(probe.best.is_some() || probe.too_old.is_some());
            if searched == REGIONS_SEARCHED {
                break;
            }
        }
        match probe {
            Self { too_old: Some(error), .. } => Err(error),
            Self { best: None, unreadable: Some(error), .. } if matches!(error.kind, AnvilErrorKind::TooNew { .. }) => {
                Err(error)
            }
            probe => Ok(probe),
        }
    }

    pub fn landmark(&self) -> Option<ColumnPos> {
        self.best.as_ref().map(|(column, _)| *column)
    }

    /// The strictest choice that leaves something to show.
    pub fn least_progress(&self) -> Progress {
        self.progress().map_or(Progress::Decorated, |best| best.min(Progress::Decorated))
    }

    /// Why the world may not look as expected.
    pub fn caveat(&self) -> Option<String> {
        match (self.progress(), &self.unreadable) {
            (Some(Progress::Decorated | Progress::Full), _) => None,
            (Some(Progress::Unfinished), _) => Some(
                "no finished chunk was found, only unfinished land without its trees and ores; it is shown unless `with_unfinished(false)` is set"
                    .to_owned(),
            ),
            (None, Some(error)) => Some(format!("no chunk could be read, so the world is empty; the first: {error}")),
            (None, None) => Some(
                "no r.X.Z.mca file here has a chunk with land, so the world is empty; check the folder and the dimension"
                    .to_owned(),
            ),
        }
    }

    pub fn has_sky(&self, folder: &Path) -> bool {
        if Dimension::Nether.owns(folder) {
            return false;
        }
        match &self.best {
            // The End has sky light in the newest versions, and a data pack can give it to any dimension.
            Some((_, chunk)) if chunk.has_light && chunk.stores_sky_light() => true,
            Some((_, chunk)) if has_mostly_skyless_biomes(chunk) => false,
            _ => !Dimension::End.owns(folder),
        }
    }

    fn progress(&self) -> Option<Progress> {
        self.best.as_ref().map(|(_, chunk)| chunk.progress)
    }

    fn search(&mut self, path: &Path, pos: RegionPos) {
        let mut region = match Region::open(path) {
            Ok(Some(region)) => region,
            Ok(None) => return,
            Err(kind) => return self.note(kind.at(path, None)),
        };
        for column in pos.columns() {
            let better = match self.progress() {
                None => Progress::Unfinished,
                Some(Progress::Unfinished) => Progress::Decorated,
                Some(Progress::Decorated) => Progress::Full,
                Some(Progress::Full) => return,
            };
            match read(&mut region, column, better) {
                Ok(Some(chunk)) => self.best = Some((column, chunk)),
                Ok(None) => {}
                Err(kind) => self.note(kind.at(path, Some(column))),
            }
        }
    }

    fn note(&mut self, error: AnvilError) {
        let is_too_old = matches!(error.kind, AnvilErrorKind::TooOld(_));
        let first = if is_too_old { &mut self.too_old } else { &mut self.unreadable };
        if first.is_none() {
            *first = Some(error);
        }
    }
}

fn read(region: &mut Region, column: ColumnPos, least: Progress) -> Parsed<Option<AnvilChunk>> {
    match region.chunk(column)? {
        Some(bytes) => AnvilChunk::import(&bytes, 0, least),
        None => Ok(None),
    }
}

/// A painted Overworld may have a few such biomes, and a section that stores none reads as plains.
fn has_mostly_skyless_biomes(chunk: &AnvilChunk) -> bool {
    let names = || chunk.sections.values().flat_map(AnvilSection::biome_palette);
    let skyless = names().filter(|name| SKYLESS_BIOMES.contains(&name.trim_start_matches(NAMESPACE))).count();
    2 * skyless > names().count()
}
