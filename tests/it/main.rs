//! Tests of the crate through its public API, in one binary so that Bevy is linked once.

mod meshes;
mod model;
mod support;

mod access;
#[cfg(feature = "anvil")]
mod anvil;
mod block_entities;
mod blocks;
mod console;
mod explore;
mod generation;
mod horizon;
#[cfg(feature = "render")]
mod images;
#[cfg(feature = "save")]
mod lifetimes;
mod light;
mod live_settings;
mod network;
#[cfg(feature = "rapier")]
mod physics;
#[cfg(feature = "picking")]
mod picking;
mod random_edits;
mod rays;
mod released;
mod remeshing;
#[cfg(feature = "save")]
mod saves;
mod scheduling;
mod soak;
mod streaming;
mod tutorial;
mod worlds;

// The tutorial's files expect each other at the root of their crate.
use tutorial::{ember, terrain};
