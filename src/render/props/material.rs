//! The materials of models and cracks: that of terrain, with vertices that come from a mesh.

use super::{CrackTexture, mesh::ATTRIBUTE_FACE_AND_BIOME};
use crate::{
    block::Layer,
    render::{
        VoxelMaterial, backend,
        material::{SharedBindings, embedded_shader},
    },
};
use bevy::{
    asset::{embedded_asset, embedded_path},
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline, MeshPipelineKey},
    prelude::*,
    render::render_resource::{AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError},
    shader::{ShaderRef, load_shader_library},
};

pub(super) type ModelMaterial = ExtendedMaterial<VoxelMaterial, ForModels>;
pub(super) type CrackMaterial = ExtendedMaterial<VoxelMaterial, ForCracks>;

/// All models of a layer share one material, which is what lets Bevy draw them together.
#[derive(Resource)]
pub(super) struct PropMaterials {
    /// Indexed by [`Layer`].
    pub models: [Handle<ModelMaterial>; 3],
    pub whole_cracks: Handle<CrackMaterial>,
    /// It spares the holes of a cutout, and waves with it.
    pub cutout_cracks: Handle<CrackMaterial>,
}

impl FromWorld for PropMaterials {
    fn from_world(ecs: &mut World) -> Self {
        let (models, cracks) = (ecs.resource::<Assets<ModelMaterial>>(), ecs.resource::<Assets<CrackMaterial>>());
        Self {
            models: Layer::ALL.map(|_| models.reserve_handle()),
            whole_cracks: cracks.reserve_handle(),
            cutout_cracks: cracks.reserve_handle(),
        }
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub(super) struct ForModels {}

impl MaterialExtension for ForModels {
    fn vertex_shader() -> ShaderRef {
        embedded_shader(embedded_path!("shaders/model.wgsl"))
    }

    fn prepass_vertex_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        read_from_mesh(descriptor, layout, key.mesh_key)
    }
}

#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub(super) struct ForCracks {
    #[texture(100)]
    stages: Handle<Image>,
}

impl MaterialExtension for ForCracks {
    fn vertex_shader() -> ShaderRef {
        embedded_shader(embedded_path!("shaders/cracks.wgsl"))
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    /// Scaling what is already drawn keeps its light and its shadows.
    fn alpha_mode() -> Option<AlphaMode> {
        Some(AlphaMode::Multiply)
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        layout: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        read_from_mesh(descriptor, layout, key.mesh_key)
    }
}

/// Undoes what [`VoxelMaterial`] has set up for the pool. The locations are those of `shaders/props.wgsl`.
fn read_from_mesh(
    descriptor: &mut RenderPipelineDescriptor,
    layout: &MeshVertexBufferLayoutRef,
    key: MeshPipelineKey,
) -> Result<(), SpecializedMeshPipelineError> {
    descriptor.vertex.buffers = vec![layout.0.get_layout(&[
        Mesh::ATTRIBUTE_POSITION.at_shader_location(0),
        Mesh::ATTRIBUTE_NORMAL.at_shader_location(1),
        Mesh::ATTRIBUTE_UV_0.at_shader_location(2),
        ATTRIBUTE_FACE_AND_BIOME.at_shader_location(3),
    ])?];
    let back = if key.contains(MeshPipelineKey::INVERT_CULLING) { Face::Front } else { Face::Back };
    descriptor.primitive.cull_mode = Some(back);
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "shaders/props.wgsl");
    embedded_asset!(app, "shaders/model.wgsl");
    embedded_asset!(app, "shaders/cracks.wgsl");
    app.add_plugins((MaterialPlugin::<ModelMaterial>::default(), MaterialPlugin::<CrackMaterial>::default()))
        .init_resource::<PropMaterials>();
    backend::prepare_after_bindings::<ModelMaterial>(app);
    backend::prepare_after_bindings::<CrackMaterial>(app);
}

/// Makes the materials anew when what they bind has changed.
pub(super) fn renew(
    (shared, handles, stages): (Res<SharedBindings>, Res<PropMaterials>, Res<CrackTexture>),
    (mut models, mut cracks): (ResMut<Assets<ModelMaterial>>, ResMut<Assets<CrackMaterial>>),
    mut events: MessageReader<AssetEvent<Image>>,
    mut known_replacements: Local<Option<u64>>,
) -> Result {
    let are_outdated = known_replacements.replace(shared.replacements) != Some(shared.replacements);
    let reloads = events.read().filter(|event| event.is_modified(&stages.0)).count();
    // They read no page of quads, so any buffer can stand in for one.
    let base = |layer: Layer| VoxelMaterial::new(shared.tables.clone(), layer, &shared);
    if are_outdated {
        for (handle, layer) in handles.models.iter().zip(Layer::ALL) {
            models.insert(handle, ModelMaterial { base: base(layer), extension: ForModels {} })?;
        }
    }
    if are_outdated || stages.is_changed() || reloads > 0 {
        for (handle, layer) in [(&handles.whole_cracks, Layer::Opaque), (&handles.cutout_cracks, Layer::Cutout)] {
            let extension = ForCracks { stages: stages.0.clone() };
            cracks.insert(handle, CrackMaterial { base: base(layer), extension })?;
        }
    }
    Ok(())
}
