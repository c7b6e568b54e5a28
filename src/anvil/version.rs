//! The data versions at which the format changed.

use super::{
    error::{AnvilErrorKind, Parsed, damaged},
    nbt::{self, Compound},
};

/// Blocks have names instead of numbers, from 1.13.
const FIRST_READABLE: i32 = 1451;
/// A palette index never continues in the next long, from 1.16.
pub(super) const FIRST_UNSPANNED: i32 = 2529;
/// The layout of 1.18.
pub(super) const FIRST_WRITABLE: i32 = 2844;
/// Minecraft 1.21, whose names the shipped table uses.
pub(super) const GENERATED: i32 = 3953;
pub(super) const GENERATED_RELEASE: &str = "1.21";
/// Palette entries are `{id, properties}`, from 26.3.
pub(super) const FIRST_LOWERCASE: i32 = 5023;
/// Minecraft 26.3. Later chunks are read by their shape.
pub(super) const NEWEST_KNOWN: i32 = 5023;

/// The version of a chunk that is not too old to read.
pub(super) fn of_chunk(root: &Compound) -> Parsed<i32> {
    match nbt::int(root.get("DataVersion")) {
        Some(version) if version >= FIRST_READABLE => Ok(version),
        Some(version) => Err(AnvilErrorKind::TooOld(release_name(version))),
        // Some map makers state no version. No release before 1.18 spells this tag in lower case.
        None if nbt::level(root).contains_key("sections") => Ok(GENERATED),
        None if root.contains_key(nbt::LEVEL) => Err(AnvilErrorKind::TooOld(release_name(0))),
        None => Err(damaged("it has neither `DataVersion` nor `sections`")),
    }
}

/// What looks like damage in a version that is newer than this crate is more likely a change of format.
pub(super) fn blame(version: i32, kind: AnvilErrorKind) -> AnvilErrorKind {
    match kind {
        AnvilErrorKind::Damaged(cause) if version > NEWEST_KNOWN => AnvilErrorKind::TooNew { version, cause },
        other => other,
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
