//! Feeds arbitrary bytes to the reader of resource packs, as an archive and as each kind of file.
//!
//! Run it with `cargo fuzz run --sanitizer none pack`.

#![no_main]

use bevy_strata::{
    block::BlockRegistry,
    pack::{Pack, ResourcePacks},
};
use std::sync::LazyLock;

static REGISTRY: LazyLock<BlockRegistry> = LazyLock::new(BlockRegistry::default);

/// A block that needs every one of them, so that what gets past a parser is also built.
const FILES: [(&str, &[u8]); 5] = [
    ("blockstates/x.json", br#"{"variants": {"": {"model": "a:block/x", "x": 90, "uvlock": true}}}"#),
    ("models/block/x.json", br#"{"parent": "a:block/base", "textures": {"all": "a:block/x"}}"#),
    ("models/block/base.json", br#"{"parent": "block/cube_all"}"#),
    ("textures/block/x.png", include_bytes!("../../assets/textures/water.png")),
    ("textures/block/x.png.mcmeta", br#"{"animation": {}}"#),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, bytes)) = bytes.split_first() else { return };
    let replaced = usize::from(choice) % (FILES.len() + 1);
    let files = FILES.iter().enumerate().map(|(index, &(path, whole))| {
        (format!("assets/a/{path}"), if index == replaced { bytes.to_vec() } else { whole.to_vec() })
    });
    let pack = if replaced == FILES.len() { Pack::from_zip("fuzz", bytes) } else { Pack::from_files("fuzz", files) };
    ResourcePacks::new([pack]).load().define(&REGISTRY).expect("one block has room");
    for state in ["a:x", "a:x[a=1,b=true]"] {
        _ = REGISTRY.get(state);
    }
});
