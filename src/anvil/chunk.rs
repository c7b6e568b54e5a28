//! A Minecraft chunk of any era from 1.13 on.

use super::{
    error::{AnvilErrorKind, Parsed, damaged},
    names::NAMES,
    nbt::{self, Compound},
    palette::Paletted,
    section::{self, AnvilSection, Section},
    status::{self, Progress},
    version,
};
use crate::{
    coords::{ColumnPos, LAYER_CELLS},
    storage::{BiomeTile, Channel, LightRows, LightTile, MAX_LIGHT, TILE_PATCHES, TileLight},
};
use fastnbt::Value;
use std::collections::BTreeMap;

pub(super) const SECTIONS_TAGS: [&str; 2] = ["sections", "Sections"];
pub(super) const MAX_SECTIONS: usize = 256;
/// All that an import looks at.
pub(super) const IMPORTED_TAGS: &[&str] = &[
    "DataVersion",
    "Status",
    "status",
    "below_zero_retrogen",
    "retrogen",
    "xPos",
    "zPos",
    "isLightOn",
    "sections",
    "Sections",
    "Biomes",
];

pub(super) struct AnvilChunk<S = AnvilSection> {
    pub version: i32,
    pub pos: Option<ColumnPos>,
    pub progress: Progress,
    /// Whether the stored light can be trusted.
    pub has_light: bool,
    pub sections: BTreeMap<i8, S>,
}

impl AnvilChunk {
    /// Reads what an import needs. None for a chunk that has not got as far as `least`, or has no land yet.
    pub fn import(bytes: &[u8], floor: i32, least: Progress) -> Parsed<Option<Self>> {
        let root = nbt::parse_only(bytes, IMPORTED_TAGS)?;
        if Progress::of(nbt::level(&root)) < least {
            return Ok(None);
        }
        let chunk = Self::from_nbt(&root, floor)?;
        Ok(if chunk.has_land() { Some(chunk) } else { None })
    }

    /// `floor` places the biomes of a 1.17 dimension of unusual height.
    pub fn from_nbt(root: &Compound, floor: i32) -> Parsed<Self> {
        let mut chunk = Self::without_sections(root)?;
        let level = nbt::level(root);
        chunk.read_sections(level).map_err(|kind| version::blame(chunk.version, kind))?;
        if let Some(Value::IntArray(biomes)) = level.get("Biomes") {
            add_numbered_biomes(&mut chunk.sections, biomes, floor);
        }
        Ok(chunk)
    }

    fn read_sections(&mut self, level: &Compound) -> Parsed<()> {
        for entry in self.listed_sections(level)? {
            let tags = nbt::compound(Some(entry)).ok_or_else(|| damaged("a section is not a compound"))?;
            // The light one step outside the tallest world has a `Y` that does not fit.
            if section::read_y(tags).is_none() && !section::stores_blocks(tags) {
                continue;
            }
            let mut section = AnvilSection::unlit_from_tags(tags, self.version)?;
            section.blocks.add_default_namespace();
            section.biomes.add_default_namespace();
            match section::read_light(tags) {
                Ok(light) => section.light = light,
                // Light can be worked out from the blocks.
                Err(_) => self.has_light = false,
            }
            self.sections.insert(section.y(), section);
        }
        Ok(())
    }

    /// Refuses data that would pass for a chunk of air only because it is not understood.
    fn listed_sections<'a>(&self, level: &'a Compound) -> Parsed<&'a [Value]> {
        let should_have_blocks = self.version > version::NEWEST_KNOWN && self.progress > Progress::Unfinished;
        let Some(Value::List(listed)) = nbt::first(level, &SECTIONS_TAGS) else {
            if status::stated(level).is_none() {
                return Err(damaged("it has neither `Status` nor `sections`; terrain is in the folder `region`"));
            }
            return if should_have_blocks { Err(damaged("it has no list of `sections`")) } else { Ok(&[]) };
        };
        if listed.len() > MAX_SECTIONS {
            return Err(AnvilErrorKind::TooLarge("a chunk may have at most 256 sections"));
        }
        let stores_blocks = |entry: &Value| nbt::compound(Some(entry)).is_some_and(section::stores_blocks);
        if should_have_blocks && !listed.is_empty() && !listed.iter().any(stores_blocks) {
            return Err(damaged("no section has `block_states`"));
        }
        Ok(listed.as_slice())
    }
}

impl<S: Section> AnvilChunk<S> {
    /// Reads only what the chunk says about itself.
    pub fn without_sections(root: &Compound) -> Parsed<Self> {
        let (version, level) = (version::of_chunk(root)?, nbt::level(root));
        let pos = nbt::int(level.get("xPos")).zip(nbt::int(level.get("zPos"))).map(|(x, z)| ColumnPos::new(x, z));
        let progress = Progress::of(level);
        let has_light = progress == Progress::Full && nbt::int(level.get("isLightOn")) == Some(1);
        Ok(Self { version, pos, progress, has_light, sections: BTreeMap::new() })
    }

    /// False for a chunk whose terrain the game has yet to shape.
    pub fn has_land(&self) -> bool {
        self.progress > Progress::Unfinished || self.has_blocks()
    }

    pub fn has_blocks(&self) -> bool {
        self.sections.values().any(S::has_blocks)
    }

    pub fn stores_sky_light(&self) -> bool {
        self.sections.values().any(|section| section.stored_light()[Channel::Sky as usize].is_some())
    }

    pub fn section(&self, y: i32) -> Option<&S> {
        self.sections.get(&y.try_into().ok()?)
    }

    /// The sky and block light of the section at `y`, with what the file leaves out filled in.
    pub fn light(&self, y: i32) -> TileLight {
        let sky = match self.sky_light_from(y) {
            None => LightTile::Uniform(MAX_LIGHT),
            Some((found, rows)) if found == y => LightTile::from_rows(rows),
            Some((found, _)) if self.is_left_out_as_dark(y, found) => LightTile::Uniform(0),
            // In a gap of air, each column repeats the bottom layer of the section above.
            Some((_, rows)) => LightTile::from_rows(&core::array::from_fn(|row| rows[row % 16])),
        };
        let block = self.section(y).and_then(|section| section.stored_light()[Channel::Block as usize].as_deref());
        TileLight::new(sky, block.map_or_else(LightTile::default, LightTile::from_rows))
    }

    /// Whether the section at `y` stores no sky light because it has none. The next that stores any is at `found`.
    ///
    /// The game keeps light for every section with or beside blocks, and writes it unless it is all zero.
    fn is_left_out_as_dark(&self, y: i32, found: i32) -> bool {
        let has_blocks = |level: i32| self.section(level).is_some_and(S::has_blocks);
        (y - 1..=y + 1).any(has_blocks) || (y..found).any(has_blocks)
    }

    /// The lowest sky light that is stored at or above `y`, and its height.
    fn sky_light_from(&self, y: i32) -> Option<(i32, &LightRows)> {
        let lowest = i8::try_from(y.max(i8::MIN.into())).ok()?;
        self.sections.range(lowest..).find_map(|(&found, section)| {
            let rows = section.stored_light()[Channel::Sky as usize].as_deref()?;
            Some((i32::from(found), rows))
        })
    }
}

/// Before 1.18 a chunk had one array of biome numbers: per column at first, and later per patch.
fn add_numbered_biomes(sections: &mut BTreeMap<i8, AnvilSection>, numbers: &[i32], floor: i32) {
    const USUAL_HEIGHT: usize = 16 * TILE_PATCHES;
    /// From y = -64, as in the snapshots before 1.18.
    const EXTENDED_HEIGHT: usize = 24 * TILE_PATCHES;

    let is_flat = numbers.len() == LAYER_CELLS;
    let (floor, levels) = match numbers.len() {
        LAYER_CELLS | USUAL_HEIGHT => (0, 16),
        EXTENDED_HEIGHT => (-4, 24),
        length => (floor >> 4, (length / TILE_PATCHES).min(MAX_SECTIONS)),
    };
    let name =
        |number| NAMES.numbered_biomes.get(&number).cloned().unwrap_or_else(|| format!("minecraft:biome_{number}"));
    for (level, y) in (0..levels).filter_map(|level| Some((level, i8::try_from(floor + level as i32).ok()?))) {
        let number =
            |patch: usize| numbers[if is_flat { BiomeTile::middle_of(patch) } else { level * TILE_PATCHES + patch }];
        sections.entry(y).or_insert_with(|| AnvilSection::empty(y)).biomes =
            Paletted::of((0..TILE_PATCHES).map(number), name);
    }
}
