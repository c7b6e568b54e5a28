//! The registry, and block files as people write them.

mod files;
mod game_data;
mod limits;
#[cfg(feature = "render")]
mod mesh_models;
#[cfg(feature = "anvil")]
mod minecraft;
mod models;
mod shapes;
mod sources;

use bevy_strata::{
    block::{BlockError, BlockInfo, BlockSet},
    prelude::*,
};
use std::sync::Arc;

fn define(registry: &BlockRegistry, ron: &str) -> Result<(), BlockError> {
    registry.define(BlockSet::from_ron(ron)?)
}

fn info(registry: &BlockRegistry, state: &str) -> Arc<BlockInfo> {
    registry.info(registry.get(state).unwrap())
}
