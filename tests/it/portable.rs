//! A second root over these modules, for `scripts/check_arm`, which builds them without Bevy's renderer.

#![allow(dead_code, reason = "the shared modules also serve tests that are not here")]

// What the tests below use.
mod counting;
mod meshes;
mod network;
mod simulation;
mod structures;
mod support;

mod highlands;
mod released;
mod saves;
