//! What release 0.2 made and wrote. Its column bytes and edit bytes are those of 0.1.

#[cfg(feature = "save")]
mod save;
mod terrain;
mod wire;

use super::{frozen, offer_to_freeze};
use bevy_strata::prelude::*;
use std::env;

/// A file that the release wrote. While files are being frozen, `make` offers this build's first.
fn frozen_or_made(name: &str, make: impl FnOnce() -> Vec<u8>) -> Vec<u8> {
    if env::var_os("FREEZE_TO").is_some() {
        offer_to_freeze(name, &make());
    }
    frozen(name)
}

/// `area` from the floor to the top of a world that is 128 high.
fn whole_height(area: BlockBox) -> BlockBox {
    BlockBox::new(BlockPos { y: 0, ..area.min() }, BlockPos { y: 127, ..area.max() })
}
