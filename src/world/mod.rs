//! World, chunk, subchunk and block entities.
//!
//! A world's children are its chunks, its block entities and what draws it; a chunk's children are its subchunks.

mod block_entity;
mod chunk;
mod map;
mod saved_entity;
mod terrain;

pub use block_entity::BlockEntity;
pub use chunk::{Chunk, Subchunk};

pub(crate) use chunk::{ColumnState, Origin};
pub(crate) use map::{ChunkMap, Setup};
pub(crate) use saved_entity::SavedEntity;
pub(crate) use terrain::{Terrain, TerrainMut, WorldView};

use crate::{
    settings::VoxelSettings,
    storage::{BiomeStorage, BlockStorage, LightStorage},
};
use bevy::prelude::*;

/// A block world. Spawn one to have another; despawn it to remove it with all its chunks.
///
/// Its [`Transform`] may move, turn and scale it. Add a
/// [`WorldSource`](crate::generation::WorldSource) to choose its terrain, and a
/// [`WorldStore`](crate::store::WorldStore) to save it.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
#[require(Transform, ChunkMap)]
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

/// Spawns the default world. A game that wants none can despawn it in `Startup`.
///
/// It does so while it is added. Required components and `Add` observers for [`VoxelWorld`] must be registered
/// before that, and so must every other plugin of [`VoxelPlugins`](crate::VoxelPlugins).
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelWorldPlugin;

impl Plugin for VoxelWorldPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<VoxelWorld>()
            .register_type::<DefaultWorld>()
            .register_type::<InWorld>()
            .register_type::<Chunk>()
            .register_type::<Subchunk>()
            .register_type::<BlockEntity>()
            .register_type::<BlockStorage>()
            .register_type::<LightStorage>()
            .register_type::<BiomeStorage>()
            .register_type::<Transform>()
            .register_type::<Name>();
        app.world_mut().spawn((DefaultWorld, Name::new("Voxel world")));
    }
}

/// Sets up the default world while an [`App`] is being built.
pub trait DefaultWorldExt: sealed::Sealed {
    /// Inserts components, such as a source or a store, on the default world.
    ///
    /// # Panics
    /// If [`VoxelPlugins`](crate::VoxelPlugins) has not been added yet.
    fn insert_on_default_world(&mut self, bundle: impl Bundle) -> &mut Self;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for bevy::app::App {}
}

impl DefaultWorldExt for App {
    fn insert_on_default_world(&mut self, bundle: impl Bundle) -> &mut Self {
        let world = self.world_mut();
        let entity = world.query_filtered::<Entity, With<DefaultWorld>>().single(world);
        world.entity_mut(entity.expect("add VoxelPlugins before insert_on_default_world")).insert(bundle);
        self
    }
}
