//! Feeds arbitrary bytes to the Anvil decompressors and parsers, which must refuse them without a panic.
//!
//! Run it with `cargo fuzz run --sanitizer none anvil`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    bevy_strata::internals::parse_anything(bytes);
});
