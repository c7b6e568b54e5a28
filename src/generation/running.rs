//! Reaches the source that a world runs with.

use super::{builder::SourceContext, built_in::MakeHighlands, world_source::WorldSource};
use crate::{block::BlockRegistry, store::WorldStore, world::VoxelWorld};
use bevy::{ecs::system::SystemParam, prelude::*};
use core::any::Any;

/// Gives the [`RunningSource`] of a world. It reads the worlds' [`WorldStore`], for the seed and terrain of a save.
#[derive(SystemParam)]
pub struct WorldSources<'w, 's> {
    worlds: Query<'w, 's, (&'static VoxelWorld, &'static WorldSource, &'static WorldStore)>,
    registry: Res<'w, BlockRegistry>,
    make_highlands: Option<Res<'w, MakeHighlands>>,
}

impl WorldSources<'_, '_> {
    /// None until the world has started, and while its settings are invalid.
    pub fn get(&self, world: Entity) -> Option<RunningSource> {
        let (VoxelWorld { settings, .. }, source, store) = self.worlds.get(world).ok()?;
        let context = SourceContext {
            registry: BlockRegistry::clone(&self.registry),
            layout: settings.layout().ok()?,
            seed: store.seed()?,
            has_sky: settings.has_sky,
        };
        Some(RunningSource { source: source.resolve(settings, store, self.make_highlands.as_deref())?, context })
    }
}

/// The source of one world, with that world's seed and height. It can move to a task.
#[derive(Clone, Debug)]
pub struct RunningSource {
    source: WorldSource,
    context: SourceContext,
}

impl RunningSource {
    /// Puts a question to [`ChunkSource::answer`](super::ChunkSource::answer), which writes its answer into it.
    pub fn ask(&self, question: &mut dyn Any) -> Result {
        self.source.0.answer(&self.context, question)
    }
}
