//! Lets a plugin hold worlds back until its blocks are there.

use bevy::prelude::*;

/// Worlds wait while anything holds this resource, as they do for [`BlockFiles`](super::BlockFiles).
///
/// It is for a plugin that defines blocks in the background, which generators may rely on.
#[derive(Resource, Debug, Default)]
pub struct PendingBlocks(Vec<&'static str>);

impl PendingBlocks {
    /// Makes worlds wait until `key` is released. Holding it twice is the same as once.
    pub fn hold(&mut self, key: &'static str) {
        if !self.0.contains(&key) {
            self.0.push(key);
        }
    }

    /// Stops waiting for `key`.
    pub fn release(&mut self, key: &str) {
        self.0.retain(|held| *held != key);
    }

    /// Whether nothing holds it.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}
