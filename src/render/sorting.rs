//! Keeps the translucent quads within each subchunk in order for the main camera.

use super::{QuadPool, proxies::Proxies};
use crate::{
    block::BlockRegistry,
    coords::BlockPos,
    meshing::Slice,
    schedule::{ChunkLoader, FrameClock, Jobs},
    world::VoxelWorld,
};
use bevy::{
    core_pipeline::oit::OrderIndependentTransparencySettings,
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
    transform::helper::TransformHelper,
};
use std::sync::Arc;

/// Among the active 3D cameras that need sorted quads, the first to be drawn. Loaders are preferred.
#[derive(SystemParam)]
pub(super) struct MainEye<'w, 's> {
    cameras: Query<
        'w,
        's,
        (Entity, &'static Camera, Has<ChunkLoader>, Has<OrderIndependentTransparencySettings>),
        With<Camera3d>,
    >,
    transforms: TransformHelper<'w, 's>,
}

impl MainEye<'_, '_> {
    /// The block of `world` that the eye is in.
    pub fn within(&self, world: Entity) -> Option<BlockPos> {
        let rank = |&(entity, camera, loads, needs_no_order): &(Entity, &Camera, bool, bool)| {
            (!camera.is_active, needs_no_order, !loads, camera.order, entity)
        };
        let [camera, world] = [self.cameras.iter().min_by_key(rank)?.0, world]
            .map(|entity| self.transforms.compute_global_transform(entity));
        Some(BlockPos::containing_global(camera.ok()?.translation(), &world.ok()?))
    }
}

pub(super) fn sort(
    (proxies, mut pool): (ResMut<Proxies>, ResMut<QuadPool>),
    (eye, worlds): (MainEye, Query<Entity, With<VoxelWorld>>),
    (registry, clock): (Res<BlockRegistry>, Res<FrameClock>),
    mut jobs: Local<Jobs<Entity, (Arc<[u32]>, Slice)>>,
    mut eyes: Local<EntityHashMap<BlockPos>>,
) {
    let proxies = proxies.into_inner();
    while let Some((source, (input, sorted))) = jobs.take_finished() {
        // An edit in the meantime has brought other quads.
        if let Some(proxy) = proxies.translucent(source).filter(|proxy| Arc::ptr_eq(&proxy.slice.words, &input)) {
            pool.write(&proxy.lease, sorted.words.clone());
            proxy.slice = sorted;
        }
    }
    let now: EntityHashMap<_> = worlds.iter().filter_map(|world| Some((world, eye.within(world)?))).collect();
    if !core::mem::take(&mut proxies.has_unsorted) && now == *eyes {
        return;
    }
    *eyes = now;
    let mut sortable = core::mem::take(&mut proxies.sortable);
    for (&source, state) in &mut sortable {
        let (Some(&eye), Some(proxy)) = (eyes.get(&state.world), proxies.translucent(source)) else { continue };
        let viewpoint = proxy.slice.viewpoint(state.origin, eye);
        if state.viewpoint == Some(viewpoint) {
            continue;
        }
        if jobs.len() >= clock.max_tasks || jobs.contains(&source) {
            proxies.has_unsorted = true;
            continue;
        }
        state.viewpoint = Some(viewpoint);
        let (slice, tables) = (proxy.slice.clone(), registry.tables());
        jobs.start(source, move || (slice.words.clone(), slice.sorted(viewpoint, &tables)));
    }
    proxies.sortable = sortable;
}
