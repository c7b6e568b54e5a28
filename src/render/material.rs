//! The terrain material, and the plugin that lets a game extend it.

use super::{DrawSystems, HasRenderer, QuadPool, VoxelLighting, proxies::Proxies};
use crate::{block::Layer, schedule::VoxelUpdate};
use bevy::{
    asset::{AssetPath, embedded_path},
    mesh::MeshVertexBufferLayoutRef,
    pbr::{ExtendedMaterial, MaterialExtension, MaterialPipeline, MaterialPipelineKey, MeshPipelineKey},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        erased_render_asset::prepare_erased_assets,
        render_asset::prepare_assets,
        render_resource::{AsBindGroup, Face, RenderPipelineDescriptor, SpecializedMeshPipelineError},
        storage::{GpuShaderBuffer, ShaderBuffer},
        texture::GpuImage,
    },
    shader::ShaderRef,
};
use core::{any::TypeId, hash::Hash};
use std::path::PathBuf;

/// The base material of all terrain. It uses bindings 0 to 99; see [`VoxelMaterialPlugin`] to extend it.
#[derive(Asset, AsBindGroup, TypePath, Clone, Debug)]
#[bind_group_data(LayerKey)]
pub struct VoxelMaterial {
    #[storage(0, read_only, visibility(vertex))]
    page: Handle<ShaderBuffer>,
    #[storage(1, read_only, visibility(vertex))]
    faces: Handle<ShaderBuffer>,
    #[storage(2, read_only, visibility(vertex))]
    biomes: Handle<ShaderBuffer>,
    #[storage(3, read_only, visibility(fragment))]
    lighting: Handle<ShaderBuffer>,
    #[texture(4, dimension = "2d_array")]
    #[sampler(5)]
    textures: Handle<Image>,
    layer: Layer,
}

/// Shadow pipelines are not told a material's alpha mode, so the layer is its key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LayerKey(Layer);

impl From<&VoxelMaterial> for LayerKey {
    fn from(material: &VoxelMaterial) -> Self {
        Self(material.layer)
    }
}

pub(super) fn embedded_shader(path: PathBuf) -> ShaderRef {
    AssetPath::from_path_buf(path).with_source("embedded").into()
}

impl Material for VoxelMaterial {
    fn vertex_shader() -> ShaderRef {
        embedded_shader(embedded_path!("shaders/material.wgsl"))
    }

    fn fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    fn prepass_fragment_shader() -> ShaderRef {
        Self::vertex_shader()
    }

    fn alpha_mode(&self) -> AlphaMode {
        [AlphaMode::Opaque, AlphaMode::Mask(0.5), AlphaMode::Blend][self.layer as usize]
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        // Bevy needs a vertex buffer in slot 0, but the shader reads nothing from it.
        for buffer in &mut descriptor.vertex.buffers {
            buffer.attributes.clear();
            buffer.array_stride = 0;
        }
        // The other layers have two-sided quads, so their vertex shader drops back faces instead.
        let layer = key.bind_group_data.0;
        let back = if key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING) { Face::Front } else { Face::Back };
        descriptor.primitive.cull_mode = (layer == Layer::Opaque).then_some(back);
        let define = ["VOXEL_OPAQUE", "VOXEL_CUTOUT", "VOXEL_TRANSLUCENT"][layer as usize];
        descriptor.vertex.shader_defs.push(define.into());
        descriptor.fragment.iter_mut().for_each(|fragment| fragment.shader_defs.push(define.into()));
        Ok(())
    }
}

/// What every terrain material binds.
#[derive(Resource)]
pub(super) struct SharedBindings {
    pub faces: Handle<ShaderBuffer>,
    pub biomes: Handle<ShaderBuffer>,
    pub lighting: Handle<ShaderBuffer>,
    pub textures: Handle<Image>,
    /// Counts the times that one of them has become a new GPU object, which materials must bind again.
    pub replacements: u64,
    /// The extension that draws each layer.
    extensions: [TypeId; 3],
}

impl FromWorld for SharedBindings {
    fn from_world(ecs: &mut World) -> Self {
        let mut buffers = ecs.resource_mut::<Assets<ShaderBuffer>>();
        let (faces, biomes) = (buffers.reserve_handle(), buffers.reserve_handle());
        let lighting = buffers.add(VoxelLighting::default().to_buffer());
        Self { faces, biomes, lighting, textures: default(), replacements: 0, extensions: [TypeId::of::<Plain>(); 3] }
    }
}

/// The extension of terrain that the game has not extended.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub(super) struct Plain {}

impl MaterialExtension for Plain {}

/// Draws terrain with a game's own shaders, as `ExtendedMaterial<VoxelMaterial, E>`.
///
/// Add it after [`VoxelPlugins`](crate::VoxelPlugins), once for each extension type. The extension's
/// bindings start at 100, and its shaders import `bevy_strata::terrain`.
pub struct VoxelMaterialPlugin<E> {
    extension: E,
    layers: Vec<Layer>,
}

/// The extension that a [`VoxelMaterialPlugin`] draws with.
///
/// A change makes Bevy prepare all that terrain again, so animate with the shader's `time()` instead.
#[derive(Resource, Clone, Debug)]
pub struct VoxelMaterialExtension<E: MaterialExtension>(pub E);

impl<E: MaterialExtension> VoxelMaterialPlugin<E> {
    /// Draws every layer with `extension`.
    pub fn new(extension: E) -> Self {
        Self { extension, layers: Layer::ALL.into() }
    }

    /// Draws only these layers with it.
    pub fn for_layers(self, layers: impl IntoIterator<Item = Layer>) -> Self {
        Self { layers: layers.into_iter().collect(), ..self }
    }
}

impl<E: MaterialExtension<Data: Copy + Eq + Hash>> Plugin for VoxelMaterialPlugin<E> {
    fn build(&self, app: &mut App) {
        app.insert_resource(VoxelMaterialExtension(self.extension.clone()));
        if !app.world().contains_resource::<HasRenderer>() {
            if !app.world().contains_resource::<VoxelLighting>() {
                error!("VoxelMaterialPlugin has no effect: add it after VoxelPlugins");
            }
            return;
        }
        for &layer in &self.layers {
            app.world_mut().resource_mut::<SharedBindings>().extensions[layer as usize] = TypeId::of::<E>();
        }
        app.add_plugins(MaterialPlugin::<ExtendedMaterial<VoxelMaterial, E>>::default())
            .add_systems(VoxelUpdate, dress::<E>.in_set(DrawSystems::Dress));
        // Bevy does not order these, and a material prepared first would bind last frame's buffers.
        let fence = (|| {}).after(prepare_assets::<GpuShaderBuffer>).after(prepare_assets::<GpuImage>);
        let materials = prepare_erased_assets::<MeshMaterial3d<ExtendedMaterial<VoxelMaterial, E>>>;
        app.sub_app_mut(RenderApp).add_systems(Render, fence.before(materials).in_set(RenderSystems::PrepareAssets));
    }
}

/// Gives proxies the material of their page and layer.
fn dress<E: MaterialExtension>(
    (proxies, pool, shared): (Res<Proxies>, Res<QuadPool>, Res<SharedBindings>),
    extension: Res<VoxelMaterialExtension<E>>,
    mut materials: ResMut<Assets<ExtendedMaterial<VoxelMaterial, E>>>,
    mut handles: Local<HashMap<(usize, Layer), Handle<ExtendedMaterial<VoxelMaterial, E>>>>,
    mut replacements: Local<u64>,
    mut commands: Commands,
) {
    if core::mem::replace(&mut *replacements, shared.replacements) != shared.replacements || extension.is_changed() {
        for handle in handles.values() {
            if let Some(mut material) = materials.get_mut(handle) {
                material.base.textures = shared.textures.clone();
                material.extension = extension.0.clone();
            }
        }
    }
    for &(entity, page, layer) in &proxies.undressed {
        if shared.extensions[layer as usize] != TypeId::of::<E>() {
            continue;
        }
        let handle = handles.entry((page, layer)).or_insert_with(|| {
            let base = VoxelMaterial {
                page: pool.buffer(page).clone(),
                faces: shared.faces.clone(),
                biomes: shared.biomes.clone(),
                lighting: shared.lighting.clone(),
                textures: shared.textures.clone(),
                layer,
            };
            materials.add(ExtendedMaterial { base, extension: extension.0.clone() })
        });
        commands.entity(entity).try_insert(MeshMaterial3d(handle.clone()));
    }
}
