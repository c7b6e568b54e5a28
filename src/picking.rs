//! Makes terrain a target of Bevy's picking. See [the manual](crate::manual::rendering#picking).

use crate::{
    access::{RayHit, RayResult, ReadVoxels, VoxelView, Voxels},
    block::{BlockInfo, BlockRegistry, Form},
    coords::{BlockPos, ColumnPos, Placement},
    replication::ReplicationSystems,
    world::VoxelWorld,
};
use bevy::{
    camera::visibility::RenderLayers,
    math::DVec2,
    picking::{
        Pickable, PickingSystems,
        backend::{HitData, PointerHits, ray::RayMap},
    },
    prelude::*,
};

/// How many unloaded columns a ray crosses before it gives up.
const MAX_UNLOADED_COLUMNS: usize = 256;
/// How far past the side of an unloaded column a ray starts again, so that it is surely in the next one.
const RESTART_MARGIN: f32 = 0.01;

/// A picking backend for every world, so that terrain gets pointer events and hides the meshes behind it.
///
/// It is not one of the [`VoxelPlugins`](crate::VoxelPlugins). The picked entity is the [`VoxelWorld`], and
/// [`HitData::extra_as`] gives the [`RayHit`] with the block. A world is picked by each `Camera3d` that shares a render
/// layer with it, unless it is hidden or its [`Pickable`] says otherwise.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelPickingPlugin;

impl Plugin for VoxelPickingPlugin {
    fn build(&self, app: &mut App) {
        let backend = send_hits.run_if(resource_exists::<RayMap>).run_if(resource_exists::<BlockRegistry>);
        app.add_systems(PreUpdate, backend.in_set(PickingSystems::Backend).after(ReplicationSystems::Receive));
    }

    fn finish(&self, app: &mut App) {
        if !app.world().contains_resource::<RayMap>() {
            error!("VoxelPickingPlugin has no effect: add DefaultPlugins, or Bevy's DefaultPickingPlugins");
        }
        if !app.world().contains_resource::<BlockRegistry>() {
            error!("VoxelPickingPlugin has no effect: add VoxelPlugins");
        }
    }
}

fn send_hits(
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Option<&RenderLayers>), With<Camera3d>>,
    worlds: Query<(Entity, Option<&InheritedVisibility>, Option<&RenderLayers>, Option<&Pickable>), With<VoxelWorld>>,
    voxels: Voxels,
    mut hits: MessageWriter<PointerHits>,
) {
    for (ray_id, &ray) in rays.iter() {
        let Ok((camera, camera_layers)) = cameras.get(ray_id.camera) else { continue };
        let mut picks = Vec::new();
        for (world, visibility, layers, pickable) in &worlds {
            let is_visible = visibility.is_none_or(|visibility| visibility.get());
            let shares_a_layer = camera_layers.unwrap_or_default().intersects(layers.unwrap_or_default());
            if !is_visible || !shares_a_layer || pickable == Some(&Pickable::IGNORE) {
                continue;
            }
            let view = voxels.in_world(world);
            if let Some(hit) = first_hit(view, ray) {
                picks.push((world, hit_data(ray_id.camera, hit, &view.placement())));
            }
        }
        // Bevy sorts the picks of all backends by depth, and applies each entity's `Pickable`.
        if !picks.is_empty() {
            hits.write(PointerHits::new(ray_id.pointer, picks, camera.order as f32));
        }
    }
}

/// It goes on through unloaded columns, since a camera may look at a world from outside what is loaded of it.
fn first_hit(world: VoxelView, ray: Ray3d) -> Option<RayHit> {
    let mut travelled = 0.0;
    let mut around_eye: Option<BlockPos> = None;
    for _ in 0..=MAX_UNLOADED_COLUMNS {
        let rest = Ray3d::new(ray.get_point(travelled), ray.direction);
        match world.raycast_where(rest, f32::INFINITY, move |pos, info| is_drawn(info) && Some(pos) != around_eye) {
            // A camera that stands in tall grass sees past it.
            RayResult::Hit(hit) if hit.face.is_none() && !world.registry().info(hit.block).is_solid() => {
                around_eye = Some(hit.pos);
            }
            RayResult::Hit(mut hit) => {
                hit.distance += travelled;
                return Some(hit);
            }
            RayResult::Unloaded { pos, distance, .. } => {
                let exit = exit_distance(pos.column(), &world.placement(), ray);
                travelled = exit.max(travelled + distance) + RESTART_MARGIN;
            }
            RayResult::Miss | RayResult::Invalid => break,
        }
    }
    None
}

/// An invisible wall stops rays, but must not hide what is plainly seen behind it.
fn is_drawn(info: &BlockInfo) -> bool {
    info.has_shape() && !matches!(info.form, Form::Empty)
}

/// How far along `ray` it leaves `column` by a side. For a vertical ray that is infinite.
fn exit_distance(column: ColumnPos, placement: &Placement, ray: Ray3d) -> f32 {
    let origin = placement.to_local(ray.origin).xz();
    let direction = placement.vector_to_local(*ray.direction).xz();
    let beyond = ColumnPos::new(column.x + 1, column.z + 1);
    let [low, high] = [column, beyond].map(|column| column.corner(0).as_ivec3().as_dvec3().xz());
    let sides = DVec2::select(direction.cmpgt(DVec2::ZERO), high, low);
    DVec2::select(direction.cmpeq(DVec2::ZERO), DVec2::INFINITY, (sides - origin) / direction).min_element() as f32
}

fn hit_data(camera: Entity, hit: RayHit, placement: &Placement) -> HitData {
    let normal = hit.face.map(|face| placement.normal_to_global(face.normal().as_dvec3()).as_vec3());
    HitData::new_with_extra(camera, hit.distance, Some(hit.point), normal, hit)
}
