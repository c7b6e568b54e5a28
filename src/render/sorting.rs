//! Keeps the translucent quads within each subchunk in order for the main camera.

use super::{QuadPool, eyes::Eyes, residents::Residents};
use crate::{
    block::BlockRegistry,
    coords::BlockPos,
    meshing::LayerMesh,
    schedule::{FrameClock, Jobs},
    world::VoxelWorld,
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use std::sync::Arc;

pub(super) fn sort(
    (residents, pool): (ResMut<Residents>, Res<QuadPool>),
    (cameras, worlds): (Eyes, Query<Entity, With<VoxelWorld>>),
    (registry, clock): (Res<BlockRegistry>, Res<FrameClock>),
    mut jobs: Local<Jobs<Entity, (Arc<[u32]>, LayerMesh)>>,
    mut eyes: Local<EntityHashMap<BlockPos>>,
) {
    let residents = residents.into_inner();
    while let Some((source, (input, sorted))) = jobs.take_finished() {
        // An edit in the meantime has brought other quads.
        if let Some(resident) =
            residents.translucent(source).filter(|resident| Arc::ptr_eq(&resident.layer_mesh.words, &input))
        {
            resident.layer_mesh = sorted;
            let upload = resident.upload(&pool);
            residents.outbox.push(upload);
        }
    }
    let now: EntityHashMap<_> = worlds.iter().filter_map(|world| Some((world, cameras.main(world)?))).collect();
    if !core::mem::take(&mut residents.has_unsorted) && now == *eyes {
        return;
    }
    *eyes = now;
    let mut sortable = core::mem::take(&mut residents.sortable);
    for (&source, sorted_for) in &mut sortable {
        let Some(resident) = residents.translucent(source) else { continue };
        let Some(&eye) = eyes.get(&resident.id.world.entity) else { continue };
        let viewpoint = resident.layer_mesh.viewpoint(resident.id.origin, eye);
        if *sorted_for == Some(viewpoint) {
            continue;
        }
        if jobs.len() >= clock.max_tasks || jobs.contains(&source) {
            residents.has_unsorted = true;
            continue;
        }
        *sorted_for = Some(viewpoint);
        let (layer_mesh, tables) = (resident.layer_mesh.clone(), registry.tables());
        jobs.start(source, move || (layer_mesh.words.clone(), layer_mesh.sorted(viewpoint, &tables)));
    }
    residents.sortable = sortable;
}
