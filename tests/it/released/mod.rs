//! What the releases made and wrote: 0.1 here, and each later one in its own module. The values and files never change.

mod bytes;
#[cfg(feature = "save")]
mod save;
mod terrain;
mod v0_2;

use crate::support::{Game, rust_files};
use bevy_strata::prelude::*;
use std::{env, fs, path::Path};

/// A file that a release wrote.
fn frozen(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)).unwrap()
}

/// Writes what this build makes to the folder in `FREEZE_TO`, if that is set. A file that is there already stays.
fn offer_to_freeze(name: &str, bytes: &[u8]) {
    let path = env::var_os("FREEZE_TO").map(|folder| Path::new(&folder).join(name));
    if let Some(path) = path.filter(|path| !path.exists()) {
        fs::write(path, bytes).unwrap();
    }
}

/// Checksums of the names of every block, and of every biome, in a loaded area.
fn checksums(game: &mut Game, area: BlockBox) -> [u32; 2] {
    let snapshot = game.read(|voxels| voxels.snapshot(area)).unwrap();
    let registry = game.world().resource::<BlockRegistry>();
    let mut blocks = crc32fast::Hasher::new();
    let mut biomes = crc32fast::Hasher::new();
    for pos in area.iter() {
        blocks.update(snapshot.info(pos).unwrap().state().as_bytes());
        blocks.update(b"\n");
        biomes.update(registry.biome_name(snapshot.biome(pos).unwrap()).as_bytes());
        biomes.update(b"\n");
    }
    [blocks.finalize(), biomes.finalize()]
}

#[test]
fn the_released_games_are_as_they_were_written() {
    for (game, checksum) in [("v0_1.rs", 0x431e_f62b), ("v0_2", 0xd8c4_9a83)] {
        let files = rust_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(game));
        let source: String = files.iter().map(|file| fs::read_to_string(file).unwrap().replace("\r\n", "\n")).collect();
        assert_eq!(crc32fast::hash(source.as_bytes()), checksum, "{game} must work without being edited");
    }
}
