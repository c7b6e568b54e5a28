//! The components that make an entity a world, or tie it to one.

use super::map::ChunkMap;
use crate::{journal::Journal, settings::VoxelSettings};
use bevy::prelude::*;

/// A block world. Spawn one to have another; despawn it to remove it with all its chunks.
///
/// Its [`Transform`] may move, turn and scale it. Add a
/// [`WorldSource`](crate::generation::WorldSource) to choose its terrain, and a
/// [`WorldStore`](crate::store::WorldStore) to save it.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(Transform, ChunkMap, Journal)]
#[non_exhaustive]
pub struct VoxelWorld {
    /// A change takes effect at once and keeps every edit. Invalid settings log an error and are
    /// ignored. For the default world, change the [`VoxelSettings`] resource instead.
    pub settings: VoxelSettings,
}

impl VoxelWorld {
    /// A world with these settings.
    pub fn new(settings: VoxelSettings) -> Self {
        Self { settings }
    }
}

/// Marks the world that follows the [`VoxelSettings`] resource, and is meant when none is named.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(VoxelWorld)]
pub struct DefaultWorld;

/// Ties a loader, or another entity that works with a world, to a world other than the default.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(Component, Debug, PartialEq)]
pub struct InWorld(#[entities] pub Entity);
