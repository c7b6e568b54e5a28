//! Chooses between the built-in terrains, for a world that has the default source.

use super::{source::ChunkSource, world_source::WorldSource};
use crate::{
    settings::{HighlandsSettings, Terrain, VoxelSettings},
    store::WorldStore,
    sync::lock,
};
use bevy::prelude::*;
use std::sync::{Arc, Mutex, Weak};

/// Makes Highlands from valid numbers. Its plugin supplies this, because that terrain builds on this module.
#[derive(Resource)]
pub(crate) struct MakeHighlands(pub fn(HighlandsSettings) -> WorldSource);

/// The Highlands that worlds are running with. A world starts over unless it gets the very same source in every frame.
#[derive(Default)]
pub(super) struct BuiltIn(Mutex<Vec<(HighlandsSettings, Weak<dyn ChunkSource>)>>);

impl BuiltIn {
    pub fn highlands(&self, wanted: HighlandsSettings, make: &MakeHighlands) -> Arc<dyn ChunkSource> {
        let mut running = lock(&self.0);
        running.retain(|(_, source)| source.strong_count() > 0);
        if let Some(source) = running.iter().find(|(other, _)| *other == wanted).and_then(|(_, weak)| weak.upgrade()) {
            return source;
        }
        let source = (make.0)(wanted).0;
        running.push((wanted, Arc::downgrade(&source)));
        source
    }
}

/// None if the world has the noise terrain.
pub(super) fn wanted_highlands(settings: &VoxelSettings, store: &WorldStore) -> Option<HighlandsSettings> {
    let is_used_save = store.buffer().is_save() && !store.buffer().is_new();
    if is_used_save {
        // A save that names no terrain is older than Highlands.
        return HighlandsSettings::from_terrain_name(&store.terrain()?);
    }
    (settings.terrain == Terrain::Highlands).then_some(settings.highlands)
}
