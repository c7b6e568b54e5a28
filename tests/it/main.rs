//! Tests of the crate through its public API, in one binary so that Bevy is linked once.

mod counting;
mod footprint;
mod meshes;
mod model;
mod revisable;
mod support;

mod access;
#[cfg(feature = "anvil")]
mod anvil;
mod block_entities;
mod blocks;
mod budget;
mod column_data;
mod consistency;
mod console;
mod disruptions;
mod explore;
mod faulty_sources;
mod features;
mod first_meshes;
mod generation;
mod generator_cache;
mod highlands;
mod horizon;
mod horizon_volume;
#[cfg(feature = "render")]
mod images;
mod journal;
mod layers;
#[cfg(feature = "save")]
mod lifetimes;
mod light;
mod live_settings;
mod motion;
mod navigation;
mod network;
mod one_thread;
mod origin;
#[cfg(feature = "pack")]
mod packs;
#[cfg(feature = "rapier")]
mod physics;
#[cfg(feature = "picking")]
mod picking;
mod placement;
mod plugins;
mod prefabs;
mod random_edits;
mod rays;
mod released;
mod remeshing;
mod replication;
mod revisions;
#[cfg(feature = "save")]
mod saves;
mod scheduling;
mod simulation;
mod sky;
mod soak;
mod stalls;
mod streaming;
mod structures;
mod tutorial;
mod undo;
mod worlds;

// The tutorial's files expect each other at the root of their crate.
use tutorial::{berries, connection, embers, hut, lanterns, terrain};
