//! The translucent phase: terrain's blended quads, drawn back to front before Bevy's transparent ones.
//!
//! Bevy queues the proxies as transparent meshes, and they are moved over with their pipelines.

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{Transparent3d, main_opaque_pass_3d, main_transparent_pass_3d},
        oit::OrderIndependentTransparencySettings,
    },
    ecs::{entity::EntityHash, system::SystemParamItem},
    math::FloatOrd,
    pbr::{
        DrawMaterial, MeshBatchSetCompareData, MeshInputUniform, MeshPipeline, MeshUniform, main_transmissive_pass_3d,
        queue_material_meshes,
    },
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        batching::{GetBatchData, GetFullBatchData, gpu_preprocessing::UntypedPhaseIndirectParametersBuffers},
        camera::{DirtySpecializations, ExtractedCamera},
        render_phase::{
            AddRenderCommand, CachedRenderPipelinePhaseItem, DrawFunctionId, DrawFunctions, PhaseItem,
            PhaseItemExtraIndex, SortedPhaseItem, SortedRenderPhasePlugin, ViewSortedRenderPhases, sort_phase_system,
        },
        render_resource::{CachedRenderPipelineId, RenderPassDescriptor, StoreOp},
        renderer::{RenderContext, ViewQuery},
        sync_world::{MainEntity, MainEntityHashMap},
        view::{ExtractedView, RenderVisibleEntities, ViewDepthTexture, ViewTarget},
    },
};
use core::ops::Range;
use indexmap::IndexMap;
use nonmax::NonMaxU32;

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
    let pass = draw.after(main_opaque_pass_3d).after(main_transmissive_pass_3d).before(main_transparent_pass_3d);
    app.sub_app_mut(RenderApp)
        .init_resource::<SortCenters>()
        .init_resource::<DrawFunctions<Translucent>>()
        .add_render_command::<Translucent, DrawMaterial>()
        .add_systems(ExtractSchedule, extract_centers)
        .add_systems(Render, adopt.in_set(RenderSystems::QueueMeshes).after(queue_material_meshes))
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
    view: ViewQuery<(
        &ExtractedCamera,
        &ExtractedView,
        &ViewTarget,
        &ViewDepthTexture,
        Option<&MainPassResolutionOverride>,
    )>,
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

/// Batches as `MeshPipeline` does, but never instances two proxies: the GPU would draw those in any order.
struct Uninstanced;

type BatchParam<'w, 's> = SystemParamItem<'w, 's, <MeshPipeline as GetBatchData>::Param>;
type BatchKey = Option<(MeshBatchSetCompareData, MainEntity)>;

impl GetBatchData for Uninstanced {
    type Param = <MeshPipeline as GetBatchData>::Param;
    type BatchSetCompareData = MeshBatchSetCompareData;
    type BatchCompareData = MainEntity;
    type BufferData = MeshUniform;

    fn get_batch_data(param: &BatchParam, entity: (Entity, MainEntity)) -> Option<(MeshUniform, BatchKey)> {
        let (uniform, key) = MeshPipeline::get_batch_data(param, entity)?;
        Some((uniform, key.map(|(batch_set, _)| (batch_set, entity.1))))
    }
}

impl GetFullBatchData for Uninstanced {
    type BufferInputData = MeshInputUniform;

    fn get_binned_batch_data(param: &BatchParam, entity: MainEntity) -> Option<MeshUniform> {
        MeshPipeline::get_binned_batch_data(param, entity)
    }

    fn get_index_and_compare_data(param: &BatchParam, entity: MainEntity) -> Option<(NonMaxU32, BatchKey)> {
        let (index, key) = MeshPipeline::get_index_and_compare_data(param, entity)?;
        Some((index, key.map(|(batch_set, _)| (batch_set, entity))))
    }

    fn get_binned_index(param: &BatchParam, entity: MainEntity) -> Option<NonMaxU32> {
        MeshPipeline::get_binned_index(param, entity)
    }

    fn write_batch_indirect_parameters_metadata(
        indexed: bool,
        first_output: u32,
        batch_set: Option<NonMaxU32>,
        buffers: &mut UntypedPhaseIndirectParametersBuffers,
        offset: u32,
    ) {
        MeshPipeline::write_batch_indirect_parameters_metadata(indexed, first_output, batch_set, buffers, offset);
    }
}
