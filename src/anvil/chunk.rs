//! A Minecraft chunk of any era from 1.13 on.

use super::{
    AnvilErrorKind, AnvilSection,
    error::{Parsed, damaged},
    names::NAMES,
    nbt::{self, Compound},
    section::Paletted,
};
use crate::{
    coords::ColumnPos,
    storage::{BiomeTile, LightTile},
};
use fastnbt::Value;
use std::collections::BTreeMap;

const FIRST_READABLE_VERSION: i32 = 1451;
const MAX_SECTIONS: usize = 256;

pub(super) struct AnvilChunk {
    pub version: i32,
    pub pos: Option<ColumnPos>,
    pub has_light: bool,
    pub sections: BTreeMap<i8, AnvilSection>,
}

impl AnvilChunk {
    /// None for a proto-chunk. `floor` places the biomes of a 1.17 dimension of unusual height.
    pub fn from_nbt(root: &Compound, floor: i32) -> Parsed<Option<Self>> {
        let level = nbt::compound(root.get("Level"));
        let version = match nbt::int(root.get("DataVersion")) {
            Some(version) if version >= FIRST_READABLE_VERSION => version,
            None if level.is_none() => return Err(damaged("it has no `DataVersion`")),
            version => return Err(AnvilErrorKind::TooOld(release_name(version.unwrap_or(0)))),
        };
        let level = level.unwrap_or(root);
        let status = nbt::text(level.get("Status").or(level.get("status"))).unwrap_or("full");
        if !matches!(status.trim_start_matches("minecraft:"), "full" | "postprocessed" | "fullchunk") {
            return Ok(None);
        }
        let listed = nbt::list(level.get("sections").or(level.get("Sections")));
        if listed.len() > MAX_SECTIONS {
            return Err(AnvilErrorKind::TooLarge("a chunk may have at most 256 sections"));
        }
        let mut sections = BTreeMap::new();
        for tags in listed {
            let section = AnvilSection::from_tags(
                nbt::compound(Some(tags)).ok_or_else(|| damaged("a section is not a compound"))?,
                version,
            )?;
            sections.insert(section.y(), section);
        }
        if let Some(Value::IntArray(biomes)) = level.get("Biomes") {
            add_numbered_biomes(&mut sections, biomes, floor);
        }
        let pos = nbt::int(level.get("xPos")).zip(nbt::int(level.get("zPos"))).map(|(x, z)| ColumnPos::new(x, z));
        Ok(Some(Self { version, pos, has_light: nbt::int(level.get("isLightOn")) == Some(1), sections }))
    }

    pub fn section(&self, y: i32) -> Option<&AnvilSection> {
        self.sections.get(&y.try_into().ok()?)
    }

    /// The sky and block light of the section at `y`, with what the file leaves out filled in.
    pub fn light(&self, y: i32) -> [LightTile; 2] {
        let stored = |y: i32, channel: usize| self.section(y)?.light[channel].as_deref();
        let sky = match (y..=i8::MAX.into()).find_map(|above| Some((above, stored(above, 0)?))) {
            None => LightTile::Uniform(15),
            Some((found, rows)) if found == y => LightTile::from_rows(rows),
            Some((found, _))
                if (y - 1..=found).any(|near| {
                    (near < found || found == y + 1) && self.section(near).is_some_and(AnvilSection::has_blocks)
                }) =>
            {
                LightTile::Uniform(0)
            }
            // In a gap of air, each column repeats the bottom layer of the section above.
            Some((_, rows)) => LightTile::from_rows(&core::array::from_fn(|row| rows[row % 16])),
        };
        [sky, stored(y, 1).map_or_else(LightTile::default, LightTile::from_rows)]
    }
}

/// Before 1.18 a chunk had one array of biome numbers: per column at first, and later per patch.
fn add_numbered_biomes(sections: &mut BTreeMap<i8, AnvilSection>, numbers: &[i32], floor: i32) {
    let (floor, levels) = match numbers.len() {
        256 | 1024 => (0, 16),
        1536 => (-4, 24),
        length => (floor >> 4, length.min(MAX_SECTIONS * 64) / 64),
    };
    let name =
        |number| NAMES.numbered_biomes.get(&number).cloned().unwrap_or_else(|| format!("minecraft:biome_{number}"));
    for (level, y) in (0..levels).filter_map(|level| Some((level, i8::try_from(floor + level as i32).ok()?))) {
        let number =
            |patch: usize| numbers[if numbers.len() == 256 { BiomeTile::middle_of(patch) } else { level * 64 + patch }];
        sections.entry(y).or_insert_with(|| AnvilSection::empty(y)).biomes = Paletted::of((0..64).map(number), name);
    }
}

fn release_name(version: i32) -> &'static str {
    match version {
        1343 => "1.12.2",
        1344.. => "an early snapshot of 1.13",
        923.. => "1.12",
        513.. => "1.11",
        185.. => "1.10",
        100.. => "1.9",
        _ => "1.8 or earlier",
    }
}
