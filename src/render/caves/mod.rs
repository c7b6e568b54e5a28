//! Cave culling: works out which tiles solid ground hides from each camera.
//!
//! It ignores where a camera looks, so turning costs nothing. Lights do not use it, so what is hidden still casts
//! shadows.

mod lookout;
mod passages;
mod sight;
mod walk;

#[cfg(test)]
pub(super) mod reference;

pub(super) use sight::Sight;

use crate::{
    block::BlockRegistry,
    coords::{ChunkPos, Placement},
    meshing::MeshQueue,
    schedule::Demand,
    world::{Terrain, WorldView},
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use lookout::Lookout;
use passages::PassageMap;

/// Blocks past a loader's distance in which chunks may keep their meshes, apart from their own width.
const KEPT_BLOCKS: u32 = 32;

/// Turns cave culling off for a camera, as one that looks through walls with a distant near plane needs.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
pub struct NoCaveCulling;

/// What cave culling has to say in this frame, by camera.
#[derive(Resource, Clone, Default)]
pub(super) struct Sights(pub EntityHashMap<CameraSights>);

#[derive(Clone, Default)]
pub(super) struct CameraSights {
    /// Nothing is hidden in the worlds that are missing here.
    pub by_world: EntityHashMap<Sight>,
    /// Whether better ones may be on their way.
    pub is_busy: bool,
}

/// What cave culling keeps for one world.
pub(super) struct Caves {
    restarts: u32,
    passages: PassageMap,
    /// By camera.
    lookouts: EntityHashMap<Lookout>,
}

impl Caves {
    fn new(meshes: &MeshQueue, view: WorldView) -> Self {
        let mut caves =
            Self { restarts: view.active.restarts, passages: PassageMap::new(view.layout), lookouts: default() };
        caves.refresh(meshes.chunks.by_pos.keys().copied(), meshes);
        caves
    }

    /// Reads the passages of `chunks` again, and tells the lookouts.
    fn refresh(&mut self, chunks: impl Iterator<Item = ChunkPos>, meshes: &MeshQueue) {
        let mut has_changed = false;
        let mut opened = Vec::new();
        for chunk in chunks {
            has_changed = true;
            let passages = meshes.chunks.by_pos.get(&chunk).map(|meshes| &meshes.connectivity);
            if self.passages.set(chunk, passages) {
                opened.extend(self.passages.layout.columns(chunk).map(|column| IVec2::new(column.x, column.z)));
            }
        }
        if has_changed {
            self.lookouts.values_mut().for_each(|lookout| lookout.note_change(&opened));
        }
    }
}

/// It must run in every frame, after meshing and after the cameras have been placed.
pub(super) fn update(
    cameras: Query<(Entity, &Camera, &GlobalTransform), (With<Camera3d>, Without<NoCaveCulling>)>,
    worlds: Query<(Entity, &MeshQueue, &Demand, &GlobalTransform)>,
    terrain: Terrain,
    registry: Res<BlockRegistry>,
    mut sights: ResMut<Sights>,
    mut by_world: Local<EntityHashMap<Caves>>,
) {
    sights.0.clear();
    let tables = registry.tables();
    // Whatever is not taken over belongs to a world or a camera that has gone, or is paused.
    let mut earlier = core::mem::take(&mut *by_world);
    for (world, meshes, demand, world_transform) in &worlds {
        let Some(view) = terrain.view(world) else { continue };
        let known = earlier.remove(&world).filter(|caves| caves.restarts == view.active.restarts);
        let mut caves = known.unwrap_or_else(|| Caves::new(meshes, view));
        caves.refresh(meshes.chunks.connectivity_changes.iter().copied(), meshes);

        // What lies around other loaders is drawn without asking, which spares walking the void between.
        let farthest = demand.areas().filter(|area| area.meshes).map(|area| area.reach).max().unwrap_or(0);
        let reach = farthest.saturating_add(KEPT_BLOCKS + 2 * view.layout.width());
        let mut earlier_lookouts = core::mem::take(&mut caves.lookouts);
        for (entity, camera, camera_transform) in &cameras {
            // Parallel rays start all over the near plane, not at the eye.
            let is_orthographic = camera.clip_from_view().w_axis.w == 1.0;
            if !camera.is_active || is_orthographic {
                continue;
            }
            let eye = Placement::new(world_transform).block_at(camera_transform.translation());
            let mut lookout = earlier_lookouts.remove(&entity).unwrap_or_default();
            lookout.advance(eye, &caves.passages, reach);

            let of_camera = sights.0.entry(entity).or_default();
            of_camera.is_busy |= lookout.is_busy();
            // From inside the ground, one looks through the backs of its faces.
            let is_buried = tables.traits(view.block_or_air(eye)).opaque_cube;
            if !is_buried && let Some(sight) = lookout.sight_from(eye) {
                of_camera.by_world.insert(world, sight.clone());
            }
            caves.lookouts.insert(entity, lookout);
        }
        by_world.insert(world, caves);
    }
}
