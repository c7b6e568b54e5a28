//! How far the game has got with generating a chunk.

use super::nbt::{self, Compound};
use fastnbt::Value;

/// The newest versions spell it in lower case.
const STATUS_TAGS: [&str; 2] = ["Status", "status"];
/// An upgrade that has more to generate resets the status, and keeps the real one in here.
const RETROGEN_TAGS: [&str; 2] = ["below_zero_retrogen", "retrogen"];

/// The steps of generation that matter to a reader, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Progress {
    /// It has bare land at most.
    Unfinished,
    /// It has its trees, ores and buildings, but its light cannot be trusted.
    Decorated,
    Full,
}

impl Progress {
    pub fn of(level: &Compound) -> Self {
        // Tools that write only finished chunks may leave the status out.
        let own = stated(level).map_or(Self::Full, Self::named);
        let retrogen = nbt::compound(nbt::first(level, &RETROGEN_TAGS));
        match retrogen.and_then(|retrogen| nbt::text(retrogen.get("target_status"))) {
            Some(target) => own.max(Self::named(target).min(Self::Decorated)),
            None => own,
        }
    }

    fn named(status: &str) -> Self {
        match status.trim_start_matches("minecraft:") {
            "full" | "fullchunk" | "postprocessed" => Self::Full,
            "features" | "initialize_light" | "light" | "spawn" | "heightmaps" => Self::Decorated,
            // The same steps in 1.13.
            "decorated" | "lighted" | "mobs_spawned" | "finalized" => Self::Decorated,
            _ => Self::Unfinished,
        }
    }
}

pub(super) fn stated(level: &Compound) -> Option<&str> {
    nbt::text(nbt::first(level, &STATUS_TAGS))
}

/// Stops the game from generating anything more in the chunk.
pub(super) fn mark_full(level: &mut Compound) {
    let tag = nbt::spelling(level, &STATUS_TAGS);
    level.insert(tag.to_owned(), Value::String("minecraft:full".to_owned()));
    level.retain(|name, _| !RETROGEN_TAGS.contains(&name.as_str()));
}
