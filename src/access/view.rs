//! One world, as a system parameter lends it out.

use super::{error::AccessError, messages::OutboxMut};
use crate::{
    block::BlockRegistry,
    coords::{BlockBox, BlockPos, ColumnPos, Placement, TilePos},
    journal::{Cause, Journal},
    storage::BlockTile,
    store::Unsaved,
    streaming::Stream,
    world::{Provenance, Storages, Terrain, TerrainMut, VoxelWorld, WorldView},
};
use bevy::prelude::*;

pub(super) type Placements<'w, 's> = Query<'w, 's, (Entity, &'static GlobalTransform), With<VoxelWorld>>;

/// Reads one world. See [`ReadVoxels::in_world`](super::ReadVoxels::in_world).
#[derive(Clone, Copy)]
pub struct VoxelView<'a> {
    pub(super) world: Entity,
    pub(super) terrain: Terrain<'a, 'a>,
    pub(super) placements: Placements<'a, 'a>,
    pub(super) journals: Query<'a, 'a, &'static Journal>,
    pub(super) registry: &'a BlockRegistry,
}

/// Reads and changes one world. See [`EditVoxels::in_world_mut`](super::EditVoxels::in_world_mut).
pub struct VoxelViewMut<'a> {
    pub(super) world: Entity,
    pub(super) cause: Cause,
    pub(super) terrain: TerrainMut<'a, 'a>,
    pub(super) placements: Placements<'a, 'a>,
    pub(super) journals: Query<'a, 'a, &'static Journal>,
    pub(super) streams: Query<'a, 'a, &'static Stream>,
    pub(super) unsaved: Query<'a, 'a, &'static mut Unsaved>,
    pub(super) registry: &'a BlockRegistry,
    pub(super) outbox: OutboxMut<'a>,
    pub(super) commands: Commands<'a, 'a>,
}

impl VoxelViewMut<'_> {
    /// [`EditVoxels::with_cause`](super::EditVoxels::with_cause) that keeps the view, so that it can be returned.
    pub fn caused_by(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }
}

impl<'a> VoxelView<'a> {
    pub(super) fn world_placement(&self) -> Placement {
        Placement::new(&self.placements.get(self.world).map(|(_, transform)| *transform).unwrap_or_default())
    }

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
            if chunk.columns[view.layout.column_slot(column)].provenance == Provenance::Damaged {
                return Err(AccessError::Damaged(pos()));
            }
        }
        Ok(view)
    }

    pub(super) fn tile(&self, pos: TilePos) -> Result<&'a BlockTile, AccessError> {
        self.storage_at(pos.origin()).map(|((blocks, ..), slot)| &blocks.0[slot])
    }

    /// The storage that holds a block, and the index of its tile. It fails as [`Self::checked`] does.
    pub(super) fn storage_at(&self, pos: BlockPos) -> Result<(Storages<'a>, usize), AccessError> {
        match self.running(pos)?.readable_storage(pos.tile()) {
            Some(found) => Ok(found),
            None => Err(self.checked(pos.into()).err().unwrap_or(AccessError::Unloaded(pos))),
        }
    }

    /// A position in a column that is within the world's heights.
    pub(super) fn foot_of(&self, column: ColumnPos) -> BlockPos {
        column.corner(self.terrain.view(self.world).map_or(0, |view| view.layout.y_range().start))
    }
}
