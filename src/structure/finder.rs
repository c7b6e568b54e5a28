//! Answers "where is the nearest?".

use super::{
    Plan,
    search::{self, Search},
};
use crate::{
    block::BlockRegistry,
    coords::BlockPos,
    generation::{MakeHighlands, SourceContext, WorldSource},
    store::WorldStore,
    world::{DefaultWorld, VoxelWorld},
};
use bevy::{ecs::system::SystemParam, prelude::*};
use std::sync::Arc;

/// Gives a [`StructureFinder`] for a world. It reads the worlds' [`WorldStore`], for the seed and terrain of a save.
#[derive(SystemParam)]
pub struct WorldStructures<'w, 's> {
    worlds: Query<'w, 's, (&'static VoxelWorld, &'static WorldSource, &'static WorldStore)>,
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
    registry: Res<'w, BlockRegistry>,
    make_highlands: Option<Res<'w, MakeHighlands>>,
}

impl WorldStructures<'_, '_> {
    /// For the default world. None until it has started.
    pub fn finder(&self) -> Option<StructureFinder> {
        self.finder_in(self.default_world.single().ok()?)
    }

    /// For any world. None until it has started, and while its settings are invalid.
    pub fn finder_in(&self, world: Entity) -> Option<StructureFinder> {
        let (VoxelWorld { settings, .. }, source, store) = self.worlds.get(world).ok()?;
        let context = SourceContext {
            registry: BlockRegistry::clone(&self.registry),
            layout: settings.layout().ok()?,
            seed: store.seed()?,
            has_sky: settings.has_sky,
        };
        Some(StructureFinder { source: source.resolve(settings, store, self.make_highlands.as_deref())?, context })
    }
}

/// Finds the structures of one world, loaded or not. It can move to a task, which a wide search should.
#[derive(Clone, Debug)]
pub struct StructureFinder {
    source: WorldSource,
    context: SourceContext,
}

impl StructureFinder {
    /// The farthest that [`Self::nearest`] looks, in blocks.
    pub const MAX_DISTANCE: u32 = search::MAX_DISTANCE;

    /// The structure of this name whose start is nearest to `from` along the ground, and at most `within` blocks away.
    ///
    /// It is the structure as it was planned, whatever players have done to it since.
    pub fn nearest(&self, name: &str, from: impl Into<BlockPos>, within: u32) -> Result<Option<Arc<Plan>>> {
        let mut search = Search { name: name.to_owned(), from: from.into(), within, found: None };
        self.source.0.answer(&self.context, &mut search)?;
        Ok(search.found)
    }
}
