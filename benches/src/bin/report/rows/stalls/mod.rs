//! The worst frames that a game can cause, and the work and memory that a large world wastes.

pub mod changes;
mod frames;
pub mod saving;
pub mod travel;
pub mod waste;

use bevy::prelude::*;

/// No two loaders that are this far apart share a chunk. It is a multiple of every chunk width.
const LOADER_SPACING: usize = 2048;
const LOADERS_PER_ROW: usize = 10;

/// The place of one of many loaders that are far from each other.
pub fn far_apart(index: usize) -> Vec3 {
    let [x, z] = [index % LOADERS_PER_ROW, index / LOADERS_PER_ROW].map(|step| (step * LOADER_SPACING) as f32);
    Vec3::new(x, 0.0, z)
}
