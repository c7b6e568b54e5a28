use super::{AccessError, AreaChanged, BlockChanged, EditVoxels, ReadVoxels};
use crate::{
    block::BlockRegistry,
    coords::{BlockBox, BlockPos},
    world::{Origin, Terrain, TerrainMut, VoxelWorld, WorldView},
};
use bevy::{ecs::system::SystemParam, prelude::*};

type Placements<'w, 's> = Query<'w, 's, &'static GlobalTransform, With<VoxelWorld>>;

/// Reads the default world through [`ReadVoxels`]. Systems that use it run in parallel.
#[derive(SystemParam)]
pub struct Voxels<'w, 's> {
    terrain: Terrain<'w, 's>,
    placements: Placements<'w, 's>,
    registry: Res<'w, BlockRegistry>,
}

/// Reads and changes the default world through [`ReadVoxels`] and [`EditVoxels`].
#[derive(SystemParam)]
pub struct VoxelsMut<'w, 's> {
    terrain: TerrainMut<'w, 's>,
    placements: Placements<'w, 's>,
    registry: Res<'w, BlockRegistry>,
    block_changes: ResMut<'w, Messages<BlockChanged>>,
    area_changes: ResMut<'w, Messages<AreaChanged>>,
    commands: Commands<'w, 's>,
}

/// Reads one world. See [`ReadVoxels::in_world`].
#[derive(Clone, Copy)]
pub struct VoxelView<'a> {
    pub(super) world: Entity,
    pub(super) terrain: Terrain<'a, 'a>,
    pub(super) placements: Placements<'a, 'a>,
    pub(super) registry: &'a BlockRegistry,
}

/// Reads and changes one world. See [`EditVoxels::in_world_mut`].
pub struct VoxelViewMut<'a> {
    pub(super) world: Entity,
    pub(super) terrain: TerrainMut<'a, 'a>,
    placements: Placements<'a, 'a>,
    pub(super) registry: &'a BlockRegistry,
    pub(super) block_changes: &'a mut Messages<BlockChanged>,
    pub(super) area_changes: &'a mut Messages<AreaChanged>,
    pub(super) commands: Commands<'a, 'a>,
}

pub(super) mod sealed {
    pub trait Sealed {}

    impl Sealed for super::Voxels<'_, '_> {}
    impl Sealed for super::VoxelsMut<'_, '_> {}
    impl Sealed for super::VoxelView<'_> {}
    impl Sealed for super::VoxelViewMut<'_> {}
}

impl ReadVoxels for Voxels<'_, '_> {
    fn view(&self) -> VoxelView<'_> {
        VoxelView {
            world: self.terrain.default_world(),
            terrain: self.terrain,
            placements: self.placements,
            registry: &self.registry,
        }
    }
}

impl ReadVoxels for VoxelsMut<'_, '_> {
    fn view(&self) -> VoxelView<'_> {
        let terrain = self.terrain.read();
        VoxelView { world: terrain.default_world(), terrain, placements: self.placements, registry: &self.registry }
    }
}

impl ReadVoxels for VoxelView<'_> {
    fn view(&self) -> VoxelView<'_> {
        *self
    }
}

impl ReadVoxels for VoxelViewMut<'_> {
    fn view(&self) -> VoxelView<'_> {
        VoxelView {
            world: self.world,
            terrain: self.terrain.read(),
            placements: self.placements,
            registry: self.registry,
        }
    }
}

impl EditVoxels for VoxelsMut<'_, '_> {
    fn view_mut(&mut self) -> VoxelViewMut<'_> {
        VoxelViewMut {
            world: self.terrain.read().default_world(),
            terrain: self.terrain.reborrow(),
            placements: self.placements,
            registry: &self.registry,
            block_changes: &mut self.block_changes,
            area_changes: &mut self.area_changes,
            commands: self.commands.reborrow(),
        }
    }
}

impl EditVoxels for VoxelViewMut<'_> {
    fn view_mut(&mut self) -> VoxelViewMut<'_> {
        VoxelViewMut {
            world: self.world,
            terrain: self.terrain.reborrow(),
            placements: self.placements,
            registry: self.registry,
            block_changes: self.block_changes,
            area_changes: self.area_changes,
            commands: self.commands.reborrow(),
        }
    }
}

impl<'a> VoxelView<'a> {
    /// The world, if it is running. `pos` is for the error.
    pub(crate) fn running(&self, pos: BlockPos) -> Result<WorldView<'a, 'a>, AccessError> {
        let exists = || self.terrain.maps.contains(self.world);
        self.terrain
            .view(self.world)
            .ok_or_else(|| if exists() { AccessError::Unloaded(pos) } else { AccessError::NoWorld })
    }

    /// The world, if all of `area` is in bounds, ready and whole.
    pub(crate) fn checked(&self, area: BlockBox) -> Result<WorldView<'a, 'a>, AccessError> {
        let view = self.running(area.min())?;
        let bounds = view.layout.bounds();
        if let Some(pos) = [area.min(), area.max()].into_iter().find(|&pos| !bounds.contains(pos)) {
            return Err(AccessError::OutOfBounds { pos, bounds });
        }
        for column in area.columns() {
            let pos = || column.corner(area.min().y).as_ivec3().max(area.min().into()).into();
            let chunk = view
                .chunk(view.layout.chunk_of(column))
                .filter(|chunk| chunk.ready)
                .ok_or_else(|| AccessError::Unloaded(pos()))?;
            if chunk.columns[view.layout.column_slot(column)].origin == Origin::Damaged {
                return Err(AccessError::Damaged(pos()));
            }
        }
        Ok(view)
    }
}
