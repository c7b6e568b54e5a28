//! Chooses between the built-in terrains, for a world that has the default source.

use super::{generated::Generated, highlands::Highlands, source::ChunkSource};
use crate::{
    settings::{HighlandsSettings, Terrain, VoxelSettings},
    store::WorldStore,
    sync::lock,
};
use std::sync::{Arc, Mutex, Weak};

/// The Highlands that worlds are running with. A world starts over unless it gets the very same source in every frame.
#[derive(Default)]
pub(super) struct BuiltIn(Mutex<Vec<(HighlandsSettings, Weak<dyn ChunkSource>)>>);

impl BuiltIn {
    /// None if the world has the noise terrain. `settings` are valid.
    pub fn highlands_for(&self, settings: &VoxelSettings, store: &WorldStore) -> Option<Arc<dyn ChunkSource>> {
        let wanted = highlands_of(settings, store)?;
        let mut running = lock(&self.0);
        running.retain(|(_, source)| source.strong_count() > 0);
        if let Some(source) = running.iter().find(|(other, _)| *other == wanted).and_then(|(_, weak)| weak.upgrade()) {
            return Some(source);
        }
        let highlands = Highlands::new(wanted).expect("the settings are valid");
        let source: Arc<dyn ChunkSource> = Arc::new(Generated::new(highlands));
        running.push((wanted, Arc::downgrade(&source)));
        Some(source)
    }
}

fn highlands_of(settings: &VoxelSettings, store: &WorldStore) -> Option<HighlandsSettings> {
    let is_used_save = store.buffer().is_save() && !store.buffer().is_new();
    if is_used_save {
        // A save that names no terrain is older than Highlands.
        return Highlands::settings_of(&store.terrain()?);
    }
    (settings.terrain == Terrain::Highlands).then_some(settings.highlands)
}
