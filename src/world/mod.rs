//! World, chunk, subchunk and block entities.
//!
//! A world's children are its chunks, its block entities and what draws it; a chunk's children are its subchunks.

mod block_entity;
mod chunk;
mod hierarchy;
mod map;
mod remainder;
mod required;
mod root;
mod surroundings;
mod terrain;

pub use block_entity::BlockEntity;
pub use chunk::{Chunk, Subchunk};
pub use root::{DefaultWorld, InWorld, VoxelWorld};

pub(crate) use chunk::{ColumnData, ColumnState, Provenance};
pub(crate) use hierarchy::{despawn_child, settle_in_hierarchy};
pub(crate) use map::{ActiveSettings, ChunkMap};
pub(crate) use remainder::Remainder;
pub(crate) use required::RequireLate;
pub(crate) use surroundings::Surroundings;
pub(crate) use terrain::{Storages, Terrain, TerrainMut, WorldView, read_column};

use crate::storage::{BiomeStorage, BlockStorage, LightStorage};
use bevy::prelude::*;

/// Spawns the default world. A game that wants none can despawn it in `Startup`.
///
/// It does so while it is added. A game's own required components and `Add` observers for [`VoxelWorld`] must be
/// registered before that.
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
            // Every block entity has these, and saving tells Bevy's components from the game's by their type paths.
            .register_type::<ChildOf>()
            .register_type::<GlobalTransform>()
            .register_type::<TransformTreeChanged>()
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
