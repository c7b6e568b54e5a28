//! Cave culling: takes the subchunks that solid ground hides out of each camera's list.
//!
//! Lights keep lists of their own, so what is hidden still casts shadows.

use super::{TerrainDraw, walk::Walk};
use crate::{
    block::BlockRegistry,
    coords::{BlockBox, BlockPos, Placement, TILE, TilePos},
    meshing::{FaceConnectivity, MeshQueue},
    schedule::Demand,
    world::{Terrain, WorldView},
};
use bevy::{
    camera::{primitives::Frustum, visibility::VisibleEntities},
    platform::collections::HashMap,
    prelude::*,
};
use core::{any::TypeId, cell::Cell};

/// Turns cave culling off for a camera, as one that looks through walls with a distant near plane needs.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default, Debug)]
pub struct NoCaveCulling;

/// Everything that a walk depends on, in the world's own coordinates.
#[derive(PartialEq)]
pub(super) struct Outlook {
    eye: BlockPos,
    /// The four sides of the frustum.
    sides: [Vec4; 4],
    revisions: (u32, u64),
}

pub(super) fn cull(
    mut cameras: Query<
        (Entity, &Camera, &GlobalTransform, &Frustum, &mut VisibleEntities),
        (With<Camera3d>, Without<NoCaveCulling>),
    >,
    worlds: Query<(Entity, &MeshQueue, &Demand, &GlobalTransform)>,
    draws: Query<&TerrainDraw>,
    (terrain, registry): (Terrain, Res<BlockRegistry>),
    mut walks: Local<HashMap<(Entity, Entity), (Outlook, Walk)>>,
) {
    let mut earlier = core::mem::take(&mut *walks);
    for (camera, settings, placement, frustum, mut visible) in &mut cameras {
        // Parallel rays start all over the near plane, not at the eye.
        if !settings.is_active || settings.clip_from_view().w_axis.w == 1.0 {
            continue;
        }
        for (world, meshes, demand, transform) in &worlds {
            let Some(view) = terrain.view(world) else { continue };
            let eye = Placement::new(transform).block_at(placement.translation());
            if registry.tables().traits(view.block_or_air(eye)).opaque_cube {
                continue;
            }
            let sides =
                core::array::from_fn(|side| transform.to_matrix().transpose() * frustum.half_spaces[side].normal_d());
            let outlook =
                Outlook { eye, sides, revisions: (view.active.restarts, meshes.chunks.connectivity_revision) };
            let unchanged = earlier.remove(&(camera, world)).filter(|(old, _)| *old == outlook);
            let walk = unchanged.map_or_else(|| outlook.walk(view, meshes, demand), |(_, walk)| walk);
            visible.get_mut(TypeId::of::<Mesh3d>()).retain(|&entity| {
                let area =
                    |corner: BlockPos| BlockBox::new(corner, corner + IVec3::splat(view.layout.width() as i32 - 1));
                let may_see = |&corner: &BlockPos| area(corner).tiles().any(|tile| walk.may_see(tile.0));
                let near = draws.get(entity).ok().filter(|draw| draw.world == world && !draw.corners.is_empty());
                near.is_none_or(|draw| draw.corners.iter().any(may_see))
            });
            walks.insert((camera, world), (outlook, walk));
        }
    }
}

impl Outlook {
    fn walk(&self, view: WorldView, meshes: &MeshQueue, demand: &Demand) -> Walk {
        // What lies around other loaders is drawn without asking, which spares walking the void between.
        let farthest = demand.areas().filter(|area| area.meshes).map(|area| area.reach).max().unwrap_or(0);
        let max_tiles = (farthest + 2 * view.layout.width()) as i32 / TILE + 2;
        let (layout, eye) = (view.layout, self.eye.tile().0);
        let corners =
            meshes.chunks.by_pos.keys().map(|&chunk| layout.chunk_box(chunk)).flat_map(|area| [area.min(), area.max()]);
        let near =
            corners.map(|corner| corner.tile().0).filter(|tile| (*tile - eye).xz().abs().max_element() <= max_tiles);
        let Some(bounds) = near.map(|tile| [tile; 2]).reduce(|[min, max], [tile, _]| [min.min(tile), max.max(tile)])
        else {
            return Walk::default();
        };
        let (tiles_per_subchunk, last) = (layout.span().pow(3) as usize, Cell::new(None));
        let links = |tile| {
            let Some((subchunk, slot)) = layout.locate(TilePos(tile)) else { return FaceConnectivity::THROUGH_AIR };
            let known = last.get().filter(|&(chunk, _)| chunk == subchunk.chunk);
            let (chunk, found) = known.unwrap_or_else(|| (subchunk.chunk, meshes.chunks.by_pos.get(&subchunk.chunk)));
            last.set(Some((chunk, found)));
            found.map_or(FaceConnectivity::THROUGH_AIR, |found| {
                &found.connectivity[subchunk.level as usize * tiles_per_subchunk + slot].0
            })
        };
        // One block of margin covers rounding, and a camera that jitters.
        let reach = self.sides.map(|side| side.truncate().abs().element_sum() * 9.0);
        let in_view = |tile: IVec3| {
            let center = (tile.as_vec3() * 16.0 + 8.0).extend(1.0);
            self.sides.iter().zip(reach).all(|(side, reach)| side.dot(center) + reach >= 0.0)
        };
        Walk::new(bounds, self.eye, links, in_view)
    }
}
