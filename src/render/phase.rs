//! The translucent phase: terrain's blended quads, drawn back to front before Bevy's transparent ones.
//!
//! Bevy queues the proxies as transparent meshes, and they are moved over with their pipelines.

use super::uninstanced::Uninstanced;
use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{Transparent3d, TransparentSortingInfo3d, main_opaque_pass_3d, main_transparent_pass_3d},
        oit::OrderIndependentTransparencySettings,
    },
    ecs::entity::EntityHash,
    math::FloatOrd,
    pbr::{DrawMaterial, ExtractedAtmosphere, main_transmissive_pass_3d, queue_material_meshes},
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        camera::{DirtySpecializations, ExtractedCamera},
        render_phase::{
            AddRenderCommand, CachedRenderPipelinePhaseItem, Draw, DrawError, DrawFunctionId, DrawFunctions, PhaseItem,
            PhaseItemExtraIndex, SortedPhaseItem, SortedRenderPhasePlugin, TrackedRenderPass, ViewSortedRenderPhases,
            sort_phase_system,
        },
        render_resource::{CachedRenderPipelineId, RenderPassDescriptor, StoreOp},
        renderer::{RenderContext, ViewQuery},
        sync_world::{MainEntity, MainEntityHashMap},
        view::{ExtractedView, RenderVisibleEntities, ViewDepthTexture, ViewTarget},
    },
};
use core::ops::Range;
use indexmap::IndexMap;

/// What a translucent proxy is sorted by. For cubes on a grid, the distance to their centres is exact.
#[derive(Component, Clone, Copy)]
pub(super) struct SortCenter {
    pub center: Vec3,
    /// The horizon lies behind all near terrain, wherever the centre of a patch is.
    pub is_horizon: bool,
}

/// Those of all translucent proxies, in global space.
#[derive(Resource, Default)]
struct SortCenters(MainEntityHashMap<SortCenter>);

struct Translucent {
    /// Bevy's item, with this phase's draw function.
    item: Transparent3d,
    place: SortCenter,
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(SortedRenderPhasePlugin::<Translucent, Uninstanced>::new(default()));
    app.sub_app(RenderApp).world().resource::<DrawFunctions<Transparent3d>>().write().add(DrawWholePhase);
    let pass = draw.after(main_opaque_pass_3d).after(main_transmissive_pass_3d).before(main_transparent_pass_3d);
    app.sub_app_mut(RenderApp)
        .init_resource::<SortCenters>()
        .init_resource::<DrawFunctions<Translucent>>()
        .add_render_command::<Translucent, DrawMaterial>()
        .add_systems(ExtractSchedule, extract_centers)
        .add_systems(Render, adopt.in_set(RenderSystems::QueueMeshes).after(queue_material_meshes))
        .add_systems(Render, queue_after_atmosphere.in_set(RenderSystems::QueueMeshes).after(adopt))
        .add_systems(Render, sort_phase_system::<Translucent>.in_set(RenderSystems::PhaseSort))
        .add_systems(Core3d, pass.in_set(Core3dSystems::MainPass));
}

fn extract_centers(
    mut centers: ResMut<SortCenters>,
    moved: Extract<Query<(Entity, &SortCenter, &GlobalTransform), Changed<GlobalTransform>>>,
    mut removed: Extract<RemovedComponents<SortCenter>>,
) {
    for entity in removed.read() {
        centers.0.remove(&MainEntity::from(entity));
    }
    for (entity, place, transform) in &moved {
        centers.0.insert(entity.into(), SortCenter { center: transform.transform_point(place.center), ..*place });
    }
}

fn adopt(
    views: Query<(&ExtractedView, &RenderVisibleEntities, Has<OrderIndependentTransparencySettings>)>,
    mut transparent: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut translucent: ResMut<ViewSortedRenderPhases<Translucent>>,
    (dirty, centers): (Res<DirtySpecializations>, Res<SortCenters>),
    draw_functions: Res<DrawFunctions<Translucent>>,
) {
    let draw_function = draw_functions.read().id::<DrawMaterial>();
    translucent.retain(|view, _| transparent.contains_key(view));
    for (view, visible, is_order_independent) in &views {
        let view = view.retained_view_entity;
        let Some((theirs, visible)) = transparent.get_mut(&view).zip(visible.get::<Mesh3d>()) else { continue };
        translucent.prepare_for_new_frame(view);
        let Some(ours) = translucent.get_mut(&view) else { continue };
        // Phases are retained, and Bevy only dequeues from its own.
        for &entity in dirty.iter_to_dequeue(view, visible) {
            ours.remove(Entity::PLACEHOLDER, entity);
        }
        for ((_, entity), queued) in &mut ours.items {
            queued.place = centers.0.get(entity).copied().unwrap_or(queued.place);
        }
        if is_order_independent {
            continue;
        }
        theirs.items.retain(|(_, entity), item| {
            let Some(&place) = centers.0.get(entity) else { return true };
            let item =
                Transparent3d { draw_function, batch_range: 0..1, extra_index: PhaseItemExtraIndex::None, ..*item };
            ours.add_retained(Translucent { item, place });
            false
        });
    }
}

fn draw(
    ecs: &World,
    view: ViewQuery<
        (&ExtractedCamera, &ExtractedView, &ViewTarget, &ViewDepthTexture, Option<&MainPassResolutionOverride>),
        Without<ExtractedAtmosphere>,
    >,
    phases: Res<ViewSortedRenderPhases<Translucent>>,
    mut context: RenderContext,
) {
    let entity = view.entity();
    let (camera, view, target, depth, resolution) = view.into_inner();
    let Some(phase) = phases.get(&view.retained_view_entity).filter(|phase| !phase.items.is_empty()) else { return };
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("voxel_translucent_pass"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    if let Some(viewport) = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution) {
        pass.set_camera_viewport(&viewport);
    }
    if let Err(error) = phase.render(&mut pass, ecs, entity) {
        error!("translucent terrain was not drawn: {error}");
    }
}

/// Bevy's sky paints over whatever wrote no depth, and its system is private, so no pass can be ordered after it.
/// A view with an atmosphere therefore draws the phase as the first item of the transparent pass.
fn queue_after_atmosphere(
    views: Query<&ExtractedView, With<ExtractedAtmosphere>>,
    mut transparent: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    draw_functions: Res<DrawFunctions<Transparent3d>>,
) {
    for view in &views {
        let Some(phase) = transparent.get_mut(&view.retained_view_entity) else { continue };
        phase.add_transient(Transparent3d {
            sorting_info: TransparentSortingInfo3d::Sorted { mesh_center: Vec3::ZERO, depth_bias: f32::MIN },
            distance: f32::MIN,
            pipeline: CachedRenderPipelineId::INVALID,
            entity: (Entity::PLACEHOLDER, view.retained_view_entity.main_entity),
            draw_function: draw_functions.read().id::<DrawWholePhase>(),
            batch_range: 0..1,
            extra_index: PhaseItemExtraIndex::None,
            indexed: true,
        });
    }
}

struct DrawWholePhase;

impl Draw<Transparent3d> for DrawWholePhase {
    fn draw<'w>(
        &mut self,
        ecs: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        view: Entity,
        _: &Transparent3d,
    ) -> Result<(), DrawError> {
        let phases = ecs.resource::<ViewSortedRenderPhases<Translucent>>();
        let phase = ecs.get::<ExtractedView>(view).and_then(|view| phases.get(&view.retained_view_entity));
        phase.map_or(Ok(()), |phase| phase.render(pass, ecs, view))
    }
}

impl PhaseItem for Translucent {
    fn entity(&self) -> Entity {
        self.item.entity()
    }

    fn main_entity(&self) -> MainEntity {
        self.item.main_entity()
    }

    fn draw_function(&self) -> DrawFunctionId {
        self.item.draw_function
    }

    fn batch_range(&self) -> &Range<u32> {
        &self.item.batch_range
    }

    fn batch_range_mut(&mut self) -> &mut Range<u32> {
        &mut self.item.batch_range
    }

    fn extra_index(&self) -> PhaseItemExtraIndex {
        self.item.extra_index()
    }

    fn batch_range_and_extra_index_mut(&mut self) -> (&mut Range<u32>, &mut PhaseItemExtraIndex) {
        self.item.batch_range_and_extra_index_mut()
    }
}

impl SortedPhaseItem for Translucent {
    type SortKey = (bool, FloatOrd);

    fn sort_key(&self) -> Self::SortKey {
        (!self.place.is_horizon, FloatOrd(-self.item.distance))
    }

    fn recalculate_sort_keys(items: &mut IndexMap<(Entity, MainEntity), Self, EntityHash>, view: &ExtractedView) {
        let (eye, is_orthographic) = (&view.world_from_view, view.clip_from_view.w_axis.w == 1.0);
        for Self { item, place } in items.values_mut() {
            let offset = place.center - eye.translation();
            item.distance = if is_orthographic { offset.dot(*eye.forward()) } else { offset.length_squared() };
        }
    }

    fn indexed(&self) -> bool {
        self.item.indexed
    }
}

impl CachedRenderPipelinePhaseItem for Translucent {
    fn cached_pipeline(&self) -> CachedRenderPipelineId {
        self.item.pipeline
    }
}
