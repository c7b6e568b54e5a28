//! Reads and writes Minecraft Java worlds. See [the manual](crate::manual::anvil).

mod biomes;
mod borrowed;
mod chunk;
mod compression;
mod entry_names;
mod error;
mod export;
mod folder;
mod names;
mod nbt;
mod packing;
mod palette;
mod planes;
mod probe;
mod quick;
mod region;
mod section;
mod source;
mod status;
mod version;

pub use error::{AnvilError, AnvilErrorKind};
pub use export::AnvilExport;
pub use folder::Dimension;
pub use names::define_minecraft_blocks;
pub use section::AnvilSection;
pub use source::AnvilSource;

/// Runs every parser on `bytes`, as a record and as NBT. Returns whether any accepted them.
#[cfg(any(test, feature = "internals"))]
pub(crate) fn parse_anything(bytes: &[u8]) -> bool {
    let least = status::Progress::Unfinished;
    let parse = |plain: &[u8]| {
        let is_read_quickly = quick::import(plain, least, &entry_names::EntryNames::default()).is_ok();
        is_read_quickly | chunk::AnvilChunk::import(plain, 0, least).is_ok()
    };
    let unpacked = bytes.split_first().and_then(|(&method, packed)| compression::unpack(method, packed).ok());
    unpacked.is_some_and(|plain| parse(&plain)) | parse(bytes) | AnvilSection::from_nbt(bytes).is_ok()
}
