//! Where the main camera is in each world.

use crate::{
    coords::{BlockPos, Placement},
    schedule::ChunkLoader,
};
use bevy::{
    core_pipeline::oit::OrderIndependentTransparencySettings, ecs::system::SystemParam, prelude::*,
    transform::helper::TransformHelper,
};

#[derive(SystemParam)]
pub(super) struct Eyes<'w, 's> {
    cameras: Query<
        'w,
        's,
        (Entity, &'static Camera, Has<ChunkLoader>, Has<OrderIndependentTransparencySettings>),
        With<Camera3d>,
    >,
    transforms: TransformHelper<'w, 's>,
}

impl Eyes<'_, '_> {
    /// The block of `world` that the main camera is in: the first to be drawn, among the active cameras that need
    /// sorted quads. Loaders are preferred.
    pub fn main(&self, world: Entity) -> Option<BlockPos> {
        let rank = |&(entity, camera, loads, needs_no_order): &(Entity, &Camera, bool, bool)| {
            (!camera.is_active, needs_no_order, !loads, camera.order, entity)
        };
        self.block_of(self.cameras.iter().min_by_key(rank)?.0, world)
    }

    fn block_of(&self, camera: Entity, world: Entity) -> Option<BlockPos> {
        let [camera, world] = [camera, world].map(|entity| self.transforms.compute_global_transform(entity));
        Some(Placement::new(&world.ok()?).block_at(camera.ok()?.translation()))
    }
}
