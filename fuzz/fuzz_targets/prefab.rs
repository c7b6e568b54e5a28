//! Feeds arbitrary bytes to the prefab readers, which must refuse them without a panic. What they accept must come back
//! from a `.schem` as it was.
//!
//! Run it with `cargo fuzz run --sanitizer none prefab`.

#![no_main]

use bevy_strata::prefab::Prefab;

/// Larger boxes are no more likely to show a fault, and slow the search.
const MOST_CELLS: u64 = 1 << 16;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(prefab) = Prefab::from_bytes(bytes)
        && prefab.area().volume() <= MOST_CELLS
        && let Ok(written) = prefab.to_schem()
    {
        let read = Prefab::from_bytes(&written).expect("its own file is valid");
        let [before, after] = [&prefab, &read].map(|side| side.cells().map(|(pos, state)| (pos, state.text())));
        assert!(before.eq(after));
    }
});
