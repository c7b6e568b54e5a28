//! The translucent phase: terrain's blended quads, drawn back to front before Bevy's transparent ones.
//!
//! Bevy queues the blended anchors as transparent meshes, and they are moved over with their pipelines. The order of
//! drawing is that of the view's list, which alternates between anchors whose quads lie among each other.

use super::{
    draw::{DrawInMainPass, Selection},
    scene::TerrainScene,
    views::{ViewList, ViewLists},
};
use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{Transparent3d, TransparentSortingInfo3d, main_opaque_pass_3d, main_transparent_pass_3d},
        oit::OrderIndependentTransparencySettings,
    },
    ecs::entity::EntityHash,
    pbr::{ExtractedAtmosphere, MeshPipeline, main_transmissive_pass_3d, queue_material_meshes},
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        camera::{DirtySpecializations, ExtractedCamera},
        render_phase::{
            AddRenderCommand, CachedRenderPipelinePhaseItem, Draw, DrawError, DrawFunctionId, DrawFunctions, PhaseItem,
            PhaseItemExtraIndex, SortedPhaseItem, SortedRenderPhasePlugin, TrackedRenderPass, ViewSortedRenderPhases,
        },
        render_resource::{CachedRenderPipelineId, RenderPassDescriptor, StoreOp},
        renderer::{RenderContext, ViewQuery},
        sync_world::MainEntity,
        view::{ExtractedView, RenderVisibleEntities, ViewDepthTexture, ViewTarget},
    },
};
use core::ops::Range;
use indexmap::IndexMap;

/// A blended anchor.
#[derive(Clone)]
struct Translucent {
    anchor: MainEntity,
    pipeline: CachedRenderPipelineId,
    draw_function: DrawFunctionId,
    batch_range: Range<u32>,
    extra_index: PhaseItemExtraIndex,
    indexed: bool,
    /// Empty in the phase. The copy that is drawn has one stretch of the list here.
    quads: Range<u32>,
}

struct OneStretch;

impl Selection<Translucent> for OneStretch {
    fn quads(item: &Translucent, _: &ViewList) -> impl Iterator<Item = Range<u32>> {
        core::iter::once(item.quads.clone())
    }
}

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(SortedRenderPhasePlugin::<Translucent, MeshPipeline>::new(default()));
    app.sub_app(RenderApp).world().resource::<DrawFunctions<Transparent3d>>().write().add(DrawWholePhase);
    let pass = draw.after(main_opaque_pass_3d).after(main_transmissive_pass_3d).before(main_transparent_pass_3d);
    app.sub_app_mut(RenderApp)
        .init_resource::<DrawFunctions<Translucent>>()
        .add_render_command::<Translucent, DrawInMainPass<OneStretch>>()
        .add_systems(Render, adopt.in_set(RenderSystems::QueueMeshes).after(queue_material_meshes))
        .add_systems(Render, queue_after_atmosphere.in_set(RenderSystems::QueueMeshes).after(adopt))
        .add_systems(Core3d, pass.in_set(Core3dSystems::MainPass));
}

fn adopt(
    views: Query<(&ExtractedView, &RenderVisibleEntities, Has<OrderIndependentTransparencySettings>)>,
    mut transparent: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut translucent: ResMut<ViewSortedRenderPhases<Translucent>>,
    dirty: Res<DirtySpecializations>,
    scene: Res<TerrainScene>,
    draw_functions: Res<DrawFunctions<Translucent>>,
) {
    let draw_function = draw_functions.read().id::<DrawInMainPass<OneStretch>>();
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
        if is_order_independent {
            continue;
        }
        theirs.items.retain(|&(_, anchor), item| {
            if !scene.blended.contains(&anchor.id()) {
                return true;
            }
            ours.add_retained(Translucent {
                anchor,
                pipeline: item.pipeline,
                draw_function,
                batch_range: 0..1,
                extra_index: PhaseItemExtraIndex::None,
                indexed: item.indexed,
                quads: 0..0,
            });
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
    if phases.get(&view.retained_view_entity).is_none_or(|phase| phase.items.is_empty()) {
        return;
    }
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("voxel_translucent_pass"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    if let Some(viewport) = Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution) {
        pass.set_camera_viewport(&viewport);
    }
    if let Err(error) = draw_in_order(ecs, &mut pass, entity) {
        error!("translucent terrain was not drawn: {error}");
    }
}

fn draw_in_order<'w>(ecs: &'w World, pass: &mut TrackedRenderPass<'w>, view_entity: Entity) -> Result<(), DrawError> {
    let view = ecs.get::<ExtractedView>(view_entity).ok_or(DrawError::ViewEntityNotFound)?;
    let phase = ecs.resource::<ViewSortedRenderPhases<Translucent>>().get(&view.retained_view_entity);
    let Some((phase, list)) = phase.zip(ecs.resource::<ViewLists>().get(view_entity)) else { return Ok(()) };
    let mut draw_functions = ecs.resource::<DrawFunctions<Translucent>>().write();
    draw_functions.prepare(ecs);
    for (anchor, quads) in list.stretches() {
        let Some(item) = phase.items.get(&(Entity::PLACEHOLDER, MainEntity::from(anchor))) else { continue };
        let draw_function = draw_functions.get_mut(item.draw_function).expect("the plugin has added it");
        draw_function.draw(ecs, pass, view_entity, &Translucent { quads, ..item.clone() })?;
    }
    Ok(())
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
        draw_in_order(ecs, pass, view)
    }
}

impl PhaseItem for Translucent {
    // Each item must keep an instance of its own, since they are drawn in another order than they have here.
    const AUTOMATIC_BATCHING: bool = false;

    fn entity(&self) -> Entity {
        Entity::PLACEHOLDER
    }

    fn main_entity(&self) -> MainEntity {
        self.anchor
    }

    fn draw_function(&self) -> DrawFunctionId {
        self.draw_function
    }

    fn batch_range(&self) -> &Range<u32> {
        &self.batch_range
    }

    fn batch_range_mut(&mut self) -> &mut Range<u32> {
        &mut self.batch_range
    }

    fn extra_index(&self) -> PhaseItemExtraIndex {
        self.extra_index.clone()
    }

    fn batch_range_and_extra_index_mut(&mut self) -> (&mut Range<u32>, &mut PhaseItemExtraIndex) {
        (&mut self.batch_range, &mut self.extra_index)
    }
}

/// The list is what is sorted, so the items need no key.
impl SortedPhaseItem for Translucent {
    type SortKey = ();

    fn sort_key(&self) {}

    fn recalculate_sort_keys(_: &mut IndexMap<(Entity, MainEntity), Self, EntityHash>, _: &ExtractedView) {}

    fn indexed(&self) -> bool {
        self.indexed
    }
}

impl CachedRenderPipelinePhaseItem for Translucent {
    fn cached_pipeline(&self) -> CachedRenderPipelineId {
        self.pipeline
    }
}
