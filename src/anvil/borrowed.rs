//! The tags of a chunk in the game's own layout since 1.18, found in one pass and left where they lie.
//!
//! It forgives nothing and explains nothing. Whatever it does not expect is [`Unusual`], and is left to
//! [`AnvilChunk::import`](super::chunk::AnvilChunk::import), which does both.

use super::{
    chunk::{IMPORTED_TAGS, MAX_SECTIONS},
    error::AnvilErrorKind,
    nbt::{self, Compound, MAX_TAGS},
    palette::MAX_PALETTE,
};
use crate::nbt_walk::{BYTE, BYTE_ARRAY, COMPOUND, Field, INT, LIST, LONG_ARRAY, Walk, WalkError};

/// Around a palette entry are the root, `sections`, a section, its container and `palette`.
const ENTRY_DEPTH: usize = 5;

/// The chunk is old, odd or damaged.
#[derive(Debug)]
pub(super) struct Unusual;

impl From<AnvilErrorKind> for Unusual {
    fn from(_: AnvilErrorKind) -> Self {
        Self
    }
}

impl From<WalkError> for Unusual {
    fn from(_: WalkError) -> Self {
        Self
    }
}

pub(super) struct BorrowedChunk<'a> {
    /// The few small tags in which the chunk describes itself.
    pub heading: Compound,
    pub sections: Vec<BorrowedSection<'a>>,
}

pub(super) struct BorrowedSection<'a> {
    pub y: i8,
    pub blocks: Option<Container<'a>>,
    pub biomes: Option<Container<'a>>,
    /// Sky, then block light. Each is empty if it is not stored.
    pub light: [&'a [u8]; 2],
}

/// A palette with its packed indices.
pub(super) struct Container<'a> {
    /// Never empty.
    pub entries: Vec<Entry<'a>>,
    /// Big-endian.
    pub longs: &'a [[u8; size_of::<i64>()]],
}

/// An entry of a palette, still encoded.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub tag: u8,
    pub payload: &'a [u8],
}

impl<'a> BorrowedChunk<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, Unusual> {
        // Every tag takes a byte at least, so a chunk that is no longer than this cannot have too many.
        if bytes.len() > MAX_TAGS {
            return Err(Unusual);
        }
        let mut walk = Walk::inside_root(bytes, usize::MAX)?;
        let mut heading = Vec::new();
        let mut sections = None;
        while let Some((tag, name)) = walk.next_field()? {
            match (tag, name) {
                (LIST, b"sections") if sections.is_none() => sections = Some(read_sections(&mut walk)?),
                (_, b"sections" | b"Sections" | b"Biomes" | b"Level") => return Err(Unusual),
                _ if nbt::is_among(name, IMPORTED_TAGS) => {
                    heading.push(Field { tag, name, payload: walk.payload(tag, 1)? });
                }
                _ => walk.skip(tag, 1)?,
            }
        }
        Ok(Self { heading: nbt::parse_fields(&heading)?, sections: sections.ok_or(Unusual)? })
    }
}

fn read_sections<'a>(walk: &mut Walk<'a>) -> Result<Vec<BorrowedSection<'a>>, Unusual> {
    let (tag, length) = walk.enter_list()?;
    if tag != COMPOUND || length > MAX_SECTIONS {
        return Err(Unusual);
    }
    let mut sections = Vec::with_capacity(length);
    for _ in 0..length {
        sections.push(read_section(walk)?);
    }
    Ok(sections)
}

fn read_section<'a>(walk: &mut Walk<'a>) -> Result<BorrowedSection<'a>, Unusual> {
    let (mut y, mut blocks, mut biomes) = (None, None, None);
    let mut sky_light: &[u8] = &[];
    let mut block_light: &[u8] = &[];
    while let Some(field) = walk.next_field()? {
        match field {
            (BYTE, b"Y") => y = Some(walk.byte()?.cast_signed()),
            (COMPOUND, b"block_states") if blocks.is_none() => blocks = Some(read_container(walk)?),
            (COMPOUND, b"biomes") if biomes.is_none() => biomes = Some(read_container(walk)?),
            (BYTE_ARRAY, b"SkyLight") => sky_light = walk.array_of::<i8>()?,
            (BYTE_ARRAY, b"BlockLight") => block_light = walk.array_of::<i8>()?,
            // Paper and its kin add these to every section.
            (INT, b"starlight.skylight_state" | b"starlight.blocklight_state") => walk.skip(INT, 0)?,
            _ => return Err(Unusual),
        }
    }
    Ok(BorrowedSection { y: y.ok_or(Unusual)?, blocks, biomes, light: [sky_light, block_light] })
}

fn read_container<'a>(walk: &mut Walk<'a>) -> Result<Container<'a>, Unusual> {
    let mut entries = None;
    let mut data: &[u8] = &[];
    while let Some(field) = walk.next_field()? {
        match field {
            (LIST, b"palette") if entries.is_none() => entries = Some(read_palette(walk)?),
            (LONG_ARRAY, b"data") => data = walk.array_of::<i64>()?,
            _ => return Err(Unusual),
        }
    }
    Ok(Container { entries: entries.ok_or(Unusual)?, longs: data.as_chunks().0 })
}

fn read_palette<'a>(walk: &mut Walk<'a>) -> Result<Vec<Entry<'a>>, Unusual> {
    let (tag, length) = walk.enter_list()?;
    if !(1..=MAX_PALETTE).contains(&length) {
        return Err(Unusual);
    }
    let mut entries = Vec::with_capacity(length);
    for _ in 0..length {
        entries.push(Entry { tag, payload: walk.payload(tag, ENTRY_DEPTH)? });
    }
    Ok(entries)
}
