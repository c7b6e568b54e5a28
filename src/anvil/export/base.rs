//! The chunk that an export starts from, and how changes go into its tags.

use super::attached;
use crate::{
    anvil::{
        chunk::{AnvilChunk, SECTIONS_TAGS},
        error::{AnvilErrorKind, Parsed},
        folder::RegionPos,
        nbt::{self, Compound},
        palette::Paletted,
        region::{self, Region},
        section::LIGHT_TAGS,
        status::{self, Progress},
        version,
    },
    coords::ColumnPos,
};
use fastnbt::Value;
use std::{collections::BTreeMap, path::Path};

/// Paper and its kin go by their own tags, not by `isLightOn`.
const STARLIGHT_PREFIX: &str = "starlight.";

pub(super) struct Base {
    tags: Compound,
    pub chunk: AnvilChunk,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// There was no chunk to start from.
    Blank,
    Stored,
    /// The import left this chunk's land out, so air in the snapshot does not mean that it was dug away.
    LeftOut,
}

/// How a snapshot differs from a [`Base`]. The keys are the sections' `Y`.
#[derive(Default)]
pub(super) struct Changes {
    /// The tags to replace in each section.
    pub tags: BTreeMap<i32, Compound>,
    /// The sections whose blocks differ, as they are to be.
    pub blocks: BTreeMap<i32, Paletted>,
    /// An edit next door can change the light alone.
    pub has_other_light: bool,
}

impl Base {
    /// None if the file has nothing for this column that needs keeping.
    pub fn read(path: &Path, column: ColumnPos) -> Parsed<Option<Self>> {
        let Some(bytes) = region::read_chunk(path, column)? else { return Ok(None) };
        let tags = nbt::parse(&bytes)?;
        let chunk = AnvilChunk::from_nbt(&tags, 0)?;
        if chunk.version >= version::FIRST_WRITABLE {
            Ok(Some(Self { tags, chunk, origin: Origin::Stored }))
        } else if chunk.has_land() {
            Err(AnvilErrorKind::TooOldToExport(chunk.version))
        } else {
            Ok(None)
        }
    }

    pub fn blank(column: ColumnPos, lowest_section: i32, version: i32) -> Self {
        let mut tags = nbt::build([
            ("DataVersion", Value::Int(version)),
            ("xPos", Value::Int(column.x)),
            ("yPos", Value::Int(lowest_section)),
            ("zPos", Value::Int(column.z)),
            ("LastUpdate", Value::Long(0)),
            ("InhabitedTime", Value::Long(0)),
            ("block_entities", Value::List(Vec::new())),
        ]);
        status::mark_full(&mut tags);
        let (pos, sections) = (Some(column), BTreeMap::new());
        let chunk = AnvilChunk { version, pos, progress: Progress::Full, has_light: false, sections };
        Self { tags, chunk, origin: Origin::Blank }
    }

    pub fn left_out(self) -> Self {
        Self { origin: Origin::LeftOut, ..self }
    }

    pub fn stored_sections(&self) -> impl Iterator<Item = &Compound> {
        let listed = nbt::list(nbt::first(nbt::level(&self.tags), &SECTIONS_TAGS));
        listed.iter().filter_map(|entry| nbt::compound(Some(entry)))
    }

    /// The chunk's tags, changed. Without changes they are exactly what was read.
    pub fn into_tags(mut self, column: ColumnPos, changes: Changes) -> Compound {
        let has_land = self.chunk.has_land();
        if has_land && changes.tags.is_empty() && !changes.has_other_light {
            return self.tags;
        }
        let level = nbt::level_mut(&mut self.tags);
        if !has_land {
            // Otherwise the game would shape its own land over what is written.
            status::mark_full(level);
        }
        forget_derived(level);
        merge_sections(sections_mut(level), changes.tags);
        attached::update(level, column, &self.chunk, &changes.blocks);
        self.tags
    }
}

/// The data version for the new chunks of a region file: that of its others, if a game before 1.21 wrote them.
pub(super) fn version_for_blanks(path: &Path, pos: RegionPos) -> i32 {
    // A file that cannot be read is reported when it is rewritten.
    let Ok(Some(mut region)) = Region::open(path) else { return version::GENERATED };
    for column in pos.columns() {
        if let Ok(Some(bytes)) = region.chunk(column)
            && let Ok(tags) = nbt::parse_only(&bytes, &["DataVersion"])
            && let Some(stored) = nbt::int(tags.get("DataVersion"))
        {
            return if stored < version::FIRST_WRITABLE { version::GENERATED } else { stored.min(version::GENERATED) };
        }
    }
    version::GENERATED
}

fn sections_mut(level: &mut Compound) -> &mut Vec<Value> {
    let tag = nbt::spelling(level, &SECTIONS_TAGS);
    nbt::list_mut(level, tag)
}

/// Drops what was worked out from the old blocks, so that the game works it out again.
fn forget_derived(level: &mut Compound) {
    level.insert("isLightOn".to_owned(), Value::Byte(0));
    level.retain(|name, _| name != "Heightmaps" && !name.starts_with(STARLIGHT_PREFIX));
    for entry in sections_mut(level) {
        if let Value::Compound(section) = entry {
            section.retain(|name, _| !LIGHT_TAGS.contains(&name.as_str()) && !name.starts_with(STARLIGHT_PREFIX));
        }
    }
}

fn merge_sections(sections: &mut Vec<Value>, changed: BTreeMap<i32, Compound>) {
    let y_of = |entry: &Value| nbt::compound(Some(entry)).and_then(|tags| nbt::int(tags.get("Y")));
    for (y, tags) in changed {
        match sections.iter_mut().rfind(|entry| y_of(entry) == Some(y)) {
            Some(Value::Compound(stored)) => stored.extend(tags),
            _ => sections.push(Value::Compound(tags)),
        }
    }
    sections.sort_by_key(y_of);
}
