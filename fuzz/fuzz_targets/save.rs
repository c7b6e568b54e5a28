//! Feeds arbitrary bytes to the decoders of the save format, which must refuse them without a panic.
//!
//! Run it with `cargo fuzz run --sanitizer none save`.

#![no_main]

use bevy_strata::block::BlockRegistry;
use core::cell::RefCell;

/// A registry keeps every name that it meets, and refuses them once it is full. A new one for each input would be slow.
const INPUTS_PER_REGISTRY: u32 = 1000;

thread_local! {
    /// With the number of inputs that it has had.
    static REGISTRY: RefCell<(BlockRegistry, u32)> = RefCell::default();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    REGISTRY.with_borrow_mut(|(registry, inputs)| {
        if *inputs == INPUTS_PER_REGISTRY {
            *registry = BlockRegistry::default();
            *inputs = 0;
        }
        *inputs += 1;
        bevy_strata::internals::parse_saved(bytes, registry);
    });
});
