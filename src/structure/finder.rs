//! Answers "where is the nearest?".

use super::{
    Plan,
    search::{self, Search},
};
use crate::{
    coords::BlockPos,
    generation::{RunningSource, WorldSources},
    world::DefaultWorld,
};
use bevy::{ecs::system::SystemParam, prelude::*};
use std::sync::Arc;

/// Gives a [`StructureFinder`] for a world. It reads what [`WorldSources`] does.
#[derive(SystemParam)]
pub struct WorldStructures<'w, 's> {
    sources: WorldSources<'w, 's>,
    default_world: Query<'w, 's, Entity, With<DefaultWorld>>,
}

impl WorldStructures<'_, '_> {
    /// For the default world. None until it has started.
    pub fn finder(&self) -> Option<StructureFinder> {
        self.finder_in(self.default_world.single().ok()?)
    }

    /// For any world. None until it has started, and while its settings are invalid.
    pub fn finder_in(&self, world: Entity) -> Option<StructureFinder> {
        self.sources.get(world).map(|source| StructureFinder { source })
    }
}

/// Finds the structures of one world, loaded or not. It can move to a task, which a wide search should.
#[derive(Clone, Debug)]
pub struct StructureFinder {
    source: RunningSource,
}

impl StructureFinder {
    /// The farthest that [`Self::nearest`] looks, in blocks.
    pub const MAX_DISTANCE: u32 = search::MAX_DISTANCE;

    /// The structure of this name whose start is nearest to `from` along the ground, and at most `within` blocks away.
    ///
    /// It is the structure as it was planned, whatever players have done to it since.
    pub fn nearest(&self, name: &str, from: impl Into<BlockPos>, within: u32) -> Result<Option<Arc<Plan>>> {
        let mut search = Search { name: name.to_owned(), from: from.into(), within, found: None };
        self.source.ask(&mut search)?;
        Ok(search.found)
    }
}
