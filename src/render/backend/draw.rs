//! Replaces the last of Bevy's draw commands for anchors, in every phase.
//!
//! All draws are plain indexed ones, from one index buffer. The base vertex says where in the lists a draw starts, and
//! the instance stays the anchor's, so shaders find its transform as they do for any mesh.

use super::{
    scene::TerrainScene,
    views::{ViewList, ViewLists},
};
use bevy::{
    core_pipeline::{
        core_3d::{AlphaMask3d, Opaque3d, Transparent3d},
        prepass::{AlphaMask3dPrepass, Opaque3dPrepass},
    },
    ecs::{
        query::ROQueryItem,
        system::{ReadOnlySystemParam, SystemParamItem, lifetimeless::SRes},
    },
    material::labels::{DrawFunctionLabel, InternedDrawFunctionLabel},
    pbr::{
        MATERIAL_BIND_GROUP_INDEX, MainPassAlphaMaskDrawFunction, MainPassOpaqueDrawFunction,
        MainPassTransparentDrawFunction, PreparedMaterial, PrepassAlphaMaskDrawFunction, PrepassOpaqueDrawFunction,
        PreprocessBindGroups, PreprocessPipelines, RenderMeshInstances, SetMaterialBindGroup, SetMeshBindGroup,
        SetMeshViewBindGroup, SetMeshViewBindingArrayBindGroup, SetPrepassViewBindGroup, SetPrepassViewEmptyBindGroup,
        Shadow, ShadowsDrawFunction,
    },
    prelude::*,
    render::{
        Render, RenderApp, RenderStartup, RenderSystems,
        erased_render_asset::ErasedRenderAssets,
        render_phase::{
            AddRenderCommand, DrawFunctionId, DrawFunctions, PhaseItem, RenderCommand, RenderCommandResult,
            SetItemPipeline, TrackedRenderPass,
        },
        render_resource::{Buffer, BufferInitDescriptor, BufferUsages, IndexFormat},
        renderer::RenderDevice,
    },
};
use core::{marker::PhantomData, ops::Range};
use std::sync::Arc;

/// The index buffer takes 24 bytes for each.
const QUADS_PER_DRAW: u32 = 1 << 17;
const QUAD_VERTICES: u32 = 4;
const QUAD_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// Bevy's `DrawMaterial`, with another ending.
pub(super) type DrawInMainPass<S> = (
    SetItemPipeline,
    SetMeshViewBindGroup<0>,
    SetMeshViewBindingArrayBindGroup<1>,
    SetMeshBindGroup<2>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawQuads<S>,
);

/// Bevy's `DrawPrepass`, with another ending. Terrain has prepass shaders of its own, so Bevy's depth-only one is
/// never chosen.
type DrawInPrepass = (
    SetItemPipeline,
    SetPrepassViewBindGroup<0>,
    SetPrepassViewEmptyBindGroup<1>,
    SetMeshBindGroup<2>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawQuads<WholeAnchor>,
);

/// Our draw function for each of the labels under which a material keeps Bevy's.
#[derive(Resource)]
struct Replacements([(InternedDrawFunctionLabel, DrawFunctionId); 6]);

#[derive(Resource)]
pub(super) struct QuadBuffers {
    indices: Buffer,
    /// Bevy's pipelines have a slot for a vertex buffer, from which nothing is read.
    placeholder: Buffer,
}

pub(super) fn plugin(app: &mut App) {
    let render_app = app.sub_app_mut(RenderApp);
    let replacements = Replacements([
        (MainPassOpaqueDrawFunction.intern(), register::<Opaque3d, DrawInMainPass<WholeAnchor>>(render_app)),
        (MainPassAlphaMaskDrawFunction.intern(), register::<AlphaMask3d, DrawInMainPass<WholeAnchor>>(render_app)),
        (MainPassTransparentDrawFunction.intern(), register::<Transparent3d, DrawInMainPass<WholeAnchor>>(render_app)),
        (PrepassOpaqueDrawFunction.intern(), register::<Opaque3dPrepass, DrawInPrepass>(render_app)),
        (PrepassAlphaMaskDrawFunction.intern(), register::<AlphaMask3dPrepass, DrawInPrepass>(render_app)),
        (ShadowsDrawFunction.intern(), register::<Shadow, DrawInPrepass>(render_app)),
    ]);
    render_app
        .insert_resource(replacements)
        .add_systems(RenderStartup, create_buffers)
        // This set comes after materials are prepared, and before anything reads their draw functions.
        .add_systems(Render, replace_draw_functions.in_set(RenderSystems::PrepareMeshes));
}

fn register<P: PhaseItem, C: RenderCommand<P> + Send + Sync + 'static>(render_app: &mut SubApp) -> DrawFunctionId
where
    C::Param: ReadOnlySystemParam,
{
    render_app.add_render_command::<P, C>();
    render_app.world().resource::<DrawFunctions<P>>().read().id::<C>()
}

fn create_buffers(device: Res<RenderDevice>, mut commands: Commands) {
    let indices: Vec<u32> =
        (0..QUADS_PER_DRAW).flat_map(|quad| QUAD_INDICES.map(|corner| quad * QUAD_VERTICES + corner)).collect();
    let create = |label: &str, words: &[u32], usage: BufferUsages| {
        let contents = bytemuck::cast_slice(words);
        device.create_buffer_with_data(&BufferInitDescriptor { label: Some(label), contents, usage })
    };
    commands.insert_resource(QuadBuffers {
        indices: create("voxel_quad_indices", &indices, BufferUsages::INDEX),
        placeholder: create("voxel_no_vertices", &[0; 4], BufferUsages::VERTEX),
    });
}

fn replace_draw_functions(
    scene: Res<TerrainScene>,
    replacements: Res<Replacements>,
    mut materials: ResMut<ErasedRenderAssets<PreparedMaterial>>,
) {
    for &id in &scene.materials {
        // Properties that are shared have been through here before: nothing has had the time to share new ones.
        let Some(properties) = materials.get_mut(id).and_then(|material| Arc::get_mut(&mut material.properties)) else {
            continue;
        };
        for (label, function) in &mut properties.draw_functions {
            if let Some(&(_, ours)) = replacements.0.iter().find(|(replaced, _)| *replaced == *label) {
                *function = ours;
            }
        }
    }
}

/// Chooses which quads of a view's list a phase item stands for.
pub(super) trait Selection<P> {
    fn quads(item: &P, list: &ViewList) -> impl Iterator<Item = Range<u32>>;
}

/// All that the list has for the item's anchor. Each anchor has a material of its own, so Bevy never batches two.
struct WholeAnchor;

impl<P: PhaseItem> Selection<P> for WholeAnchor {
    fn quads(item: &P, list: &ViewList) -> impl Iterator<Item = Range<u32>> {
        let wanted = item.main_entity().id();
        list.stretches().filter(move |(anchor, _)| *anchor == wanted).map(|(_, quads)| quads)
    }
}

pub(super) struct DrawQuads<S>(PhantomData<S>);

impl<P: PhaseItem, S: Selection<P>> RenderCommand<P> for DrawQuads<S> {
    type Param = (SRes<ViewLists>, SRes<QuadBuffers>, SRes<RenderMeshInstances>, Option<SRes<PreprocessPipelines>>);
    type ViewQuery = (Entity, Has<PreprocessBindGroups>);
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        (view, is_preprocessed): ROQueryItem<'w, '_, Self::ViewQuery>,
        _: Option<ROQueryItem<'w, '_, Self::ItemQuery>>,
        (lists, buffers, instances, preprocessing): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        // In these cases `SetMeshBindGroup` reports success, but may have bound nothing.
        if (preprocessing.is_some() && !is_preprocessed) || instances.mesh_asset_id(item.main_entity()).is_none() {
            return RenderCommandResult::Skip;
        }
        let Some(list) = lists.into_inner().get(view) else { return RenderCommandResult::Skip };
        let buffers = buffers.into_inner();
        pass.set_vertex_buffer(0, buffers.placeholder.slice(..));
        pass.set_index_buffer(buffers.indices.slice(..), IndexFormat::Uint32);
        for quads in S::quads(item, list) {
            for first in quads.clone().step_by(QUADS_PER_DRAW as usize) {
                let count = (quads.end - first).min(QUADS_PER_DRAW);
                let base_vertex = (first * QUAD_VERTICES) as i32;
                pass.draw_indexed(0..count * QUAD_INDICES.len() as u32, base_vertex, item.batch_range().clone());
                list.count_draw(count);
            }
        }
        RenderCommandResult::Success
    }
}
