//! The terrain material.

use super::{lighting, lists::FaceGroups};
use crate::block::Layer;
use bevy::{
    asset::{AssetPath, embedded_path},
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey, MeshPipelineKey},
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::{
            AsBindGroup, AsBindGroupError, BindGroupLayout, BindGroupLayoutEntry, Face, RenderPipelineDescriptor,
            ShaderStages, SpecializedMeshPipelineError, UnpreparedBindGroup,
        },
        renderer::RenderDevice,
        storage::{GpuShaderBuffer, ShaderBuffer},
        texture::{FallbackImage, GpuImage},
    },
    shader::ShaderRef,
};
use std::{path::PathBuf, sync::Arc};

/// As in `shaders/terrain.wgsl`.
const LIGHTING_BINDING: u32 = 3;

/// The base material of all terrain. It uses bindings 0 to 99; see
/// [`VoxelMaterialPlugin`](super::VoxelMaterialPlugin) to extend it.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct VoxelMaterial {
    derived: DerivedBindings,
    lighting: Handle<ShaderBuffer>,
    layer: Layer,
    features: Features,
}

/// What shaders have code for only while it is in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Features {
    /// Layers of the texture array hold several cells.
    pub packed: bool,
    pub maps: bool,
    pub wind: bool,
    pub water: bool,
    pub variation: bool,
}

impl Features {
    /// Only cutouts can move without opening a gap in the ground, and only what is blended has a depth to show.
    fn for_layer(self, layer: Layer) -> Self {
        Self { wind: self.wind && layer == Layer::Cutout, water: self.water && layer == Layer::Translucent, ..self }
    }

    fn defines(self) -> impl Iterator<Item = &'static str> {
        let defines = [
            ("VOXEL_PACKED", self.packed),
            ("VOXEL_MAPS", self.maps),
            ("VOXEL_WIND", self.wind),
            ("VOXEL_WATER", self.water),
            ("VOXEL_VARIATION", self.variation),
            // These two are varyings that the others need.
            ("VOXEL_BEARINGS", self.maps || self.water),
            ("VOXEL_PATTERNS", self.variation || self.water),
        ];
        defines.into_iter().filter_map(|(define, is_on)| is_on.then_some(define))
    }
}

#[derive(AsBindGroup, Clone, Debug)]
struct DerivedBindings {
    #[storage(0, read_only, visibility(vertex))]
    page: Handle<ShaderBuffer>,
    #[storage(1, read_only, visibility(vertex))]
    tables: Handle<ShaderBuffer>,
    #[storage(2, read_only, visibility(vertex))]
    lists: Handle<ShaderBuffer>,
    #[texture(4, dimension = "2d_array")]
    #[sampler(5)]
    textures: Handle<Image>,
}

impl VoxelMaterial {
    pub(super) fn new(page: Handle<ShaderBuffer>, layer: Layer, shared: &SharedBindings) -> Self {
        let [tables, lists, lighting] = [&shared.tables, &shared.lists, &shared.lighting].map(Handle::clone);
        let derived = DerivedBindings { page, tables, lists, textures: shared.textures.clone() };
        Self { derived, lighting, layer, features: shared.features.for_layer(layer) }
    }
}

impl AsBindGroup for VoxelMaterial {
    type Data = LayerKey;
    type Param = (SRes<RenderAssets<GpuImage>>, SRes<FallbackImage>, SRes<RenderAssets<GpuShaderBuffer>>);

    fn label() -> &'static str {
        "VoxelMaterial"
    }

    fn bind_group_data(&self) -> LayerKey {
        self.into()
    }

    fn unprepared_bind_group(
        &self,
        layout: &BindGroupLayout,
        device: &RenderDevice,
        param: &mut SystemParamItem<'_, '_, Self::Param>,
        force_no_bindless: bool,
    ) -> Result<UnpreparedBindGroup, AsBindGroupError> {
        let mut group = self.derived.unprepared_bind_group(layout, device, param, force_no_bindless)?;
        let (_, _, buffers) = param;
        group.bindings.push((LIGHTING_BINDING, lighting::resource(&self.lighting, buffers)?));
        Ok(group)
    }

    fn bind_group_layout_entries(device: &RenderDevice, force_no_bindless: bool) -> Vec<BindGroupLayoutEntry> {
        let mut entries = DerivedBindings::bind_group_layout_entries(device, force_no_bindless);
        entries.push(lighting::layout_entry(LIGHTING_BINDING, ShaderStages::VERTEX_FRAGMENT));
        entries
    }
}

/// Shadow pipelines are not told a material's alpha mode, so the layer is part of its key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LayerKey(Layer, Features);

impl From<&VoxelMaterial> for LayerKey {
    fn from(material: &VoxelMaterial) -> Self {
        Self(material.layer, material.features)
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
        let LayerKey(layer, features) = key.bind_group_data;
        let back = if key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING) { Face::Front } else { Face::Back };
        descriptor.primitive.cull_mode = (layer == Layer::Opaque).then_some(back);
        let layer_define = ["VOXEL_OPAQUE", "VOXEL_CUTOUT", "VOXEL_TRANSLUCENT"][layer as usize];
        for define in features.defines().chain([layer_define]) {
            descriptor.vertex.shader_defs.push(define.into());
            descriptor.fragment.iter_mut().for_each(|fragment| fragment.shader_defs.push(define.into()));
        }
        Ok(())
    }
}

/// What every terrain material binds.
#[derive(Resource)]
pub(super) struct SharedBindings {
    /// The registry's faces and biome colours.
    pub tables: Handle<ShaderBuffer>,
    /// The way that each of those faces points.
    pub face_groups: Arc<FaceGroups>,
    /// The lists of all views.
    pub lists: Handle<ShaderBuffer>,
    /// Holds the settings of the look.
    pub lighting: Handle<ShaderBuffer>,
    pub textures: Handle<Image>,
    pub features: Features,
    /// Counts the times that one of them has become a new GPU object or the features have changed, after which
    /// materials must be prepared again.
    pub replacements: u64,
}

impl SharedBindings {
    /// `look` is what [`Self::lighting`] holds at first.
    pub fn new(buffers: &mut Assets<ShaderBuffer>, look: ShaderBuffer) -> Self {
        let (tables, lists) = (buffers.reserve_handle(), buffers.reserve_handle());
        let lighting = buffers.add(look);
        Self {
            tables,
            lists,
            lighting,
            face_groups: default(),
            textures: default(),
            features: default(),
            replacements: 0,
        }
    }
}
