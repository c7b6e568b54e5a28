use super::{
    edit::EditVoxels,
    messages::OutboxParam,
    read::{ReadVoxels, sealed::Sealed},
    view::{Placements, VoxelView, VoxelViewMut},
};
use crate::{
    block::BlockRegistry,
    journal::{Cause, Journal},
    store::Unsaved,
    streaming::Stream,
    world::{Terrain, TerrainMut},
};
use bevy::{ecs::system::SystemParam, prelude::*};

/// Reads the default world through [`ReadVoxels`]. Systems that use it run in parallel.
#[derive(SystemParam)]
pub struct Voxels<'w, 's> {
    terrain: Terrain<'w, 's>,
    placements: Placements<'w, 's>,
    journals: Query<'w, 's, &'static Journal>,
    registry: Res<'w, BlockRegistry>,
}

/// Reads and changes the default world through [`ReadVoxels`] and [`EditVoxels`].
///
/// A system can have it beside [`WorldStatus`](crate::streaming::WorldStatus), [`VoxelChanges`](super::VoxelChanges)
/// and readers of its own messages.
#[derive(SystemParam)]
pub struct VoxelsMut<'w, 's> {
    terrain: TerrainMut<'w, 's>,
    placements: Placements<'w, 's>,
    journals: Query<'w, 's, &'static Journal>,
    streams: Query<'w, 's, &'static Stream>,
    unsaved: Query<'w, 's, &'static mut Unsaved>,
    registry: Res<'w, BlockRegistry>,
    outbox: OutboxParam<'w, 's>,
    commands: Commands<'w, 's>,
}

impl Sealed for Voxels<'_, '_> {}
impl Sealed for VoxelsMut<'_, '_> {}

impl ReadVoxels for Voxels<'_, '_> {
    fn view(&self) -> VoxelView<'_> {
        let Self { terrain, placements, journals, .. } = *self;
        VoxelView { world: terrain.default_world(), terrain, placements, journals, registry: &self.registry }
    }
}

impl ReadVoxels for VoxelsMut<'_, '_> {
    fn view(&self) -> VoxelView<'_> {
        let Self { placements, journals, .. } = *self;
        let terrain = self.terrain.read();
        VoxelView { world: terrain.default_world(), terrain, placements, journals, registry: &self.registry }
    }
}

impl EditVoxels for VoxelsMut<'_, '_> {
    fn view_mut(&mut self) -> VoxelViewMut<'_> {
        VoxelViewMut {
            world: self.terrain.read().default_world(),
            cause: Cause::Game,
            terrain: self.terrain.reborrow(),
            placements: self.placements,
            journals: self.journals,
            streams: self.streams,
            unsaved: self.unsaved.reborrow(),
            registry: &self.registry,
            outbox: self.outbox.borrow(),
            commands: self.commands.reborrow(),
        }
    }
}
