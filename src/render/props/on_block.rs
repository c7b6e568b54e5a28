//! Keeps an entity on a block of a world, however that moves.

use crate::{
    access::{ReadVoxels, VoxelView, Voxels},
    coords::BlockPos,
    world::InWorld,
};
use bevy::{
    math::{Affine3A, DVec3},
    prelude::*,
};

/// The block that a [`BlockOutline`](super::BlockOutline) or [`BlockCracks`](super::BlockCracks) are on, if any.
///
/// It is in the default world, unless the entity has [`InWorld`]. The entity's `GlobalTransform` is kept at the block's
/// lowest corner, whatever its `Transform` says.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform, Visibility)]
pub struct OnBlock(pub Option<BlockPos>);

impl OnBlock {
    /// On the block at `pos`.
    pub fn at(pos: impl Into<BlockPos>) -> Self {
        Self(Some(pos.into()))
    }
}

pub(super) fn world_of<'a>(voxels: &'a Voxels, in_world: Option<&InWorld>) -> VoxelView<'a> {
    in_world.map_or(voxels.view(), |world| voxels.in_world(world.0))
}

/// It runs after transforms are propagated. As a child of its world, the entity would be despawned with that.
pub(super) fn place(
    marks: Query<(Entity, &OnBlock, Option<&InWorld>)>,
    mut access: ParamSet<(Voxels, Query<&mut GlobalTransform>)>,
) {
    for (entity, on_block, in_world) in &marks {
        let Some(pos) = on_block.0 else { continue };
        let placement = world_of(&access.p0(), in_world).placement();
        let [x, y, z] = DVec3::AXES.map(|axis| placement.vector_to_global(axis).as_vec3a());
        let corner = placement.to_global(pos.as_ivec3().as_dvec3()).as_vec3a();
        if let Ok(mut transform) = access.p1().get_mut(entity) {
            transform.set_if_neq(Affine3A::from_cols(x, y, z, corner).into());
        }
    }
}
