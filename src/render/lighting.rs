//! The colour and strength of voxel light, and the binding of the buffer that [`look`](super::look) keeps them in.

use bevy::{
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::{
            AsBindGroupError, BindGroupLayoutEntry, OwnedBindingResource, ShaderStages,
            binding_types::uniform_buffer_sized,
        },
        storage::{GpuShaderBuffer, ShaderBuffer},
    },
};

/// How bright sky light and block light look, in every world. Change it every frame for day and night.
///
/// Brightness is in the units of Bevy's ambient light. Bevy's own lights add to this: directional,
/// ambient and environment light as far as the sky reaches, and point and spot lights everywhere.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Default, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelLighting {
    /// The colour of sky light. Default: a bluish white.
    pub sky_color: Color,
    /// The brightness of sky light at level 15. Default: 650.
    pub sky_brightness: f32,
    /// The colour of white block light, such as a torch gives. What one channel has over the others keeps its pure
    /// colour. Default: a warm yellow.
    pub block_color: Color,
    /// The brightness of block light at level 15, and of the blocks that give it. Default: 1100.
    pub block_brightness: f32,
    /// What a place with no light at all gets. Default: 12.
    pub minimum_brightness: f32,
}

impl Default for VoxelLighting {
    fn default() -> Self {
        Self {
            sky_color: Color::srgb(0.92, 0.96, 1.0),
            sky_brightness: 650.0,
            block_color: Color::srgb(1.0, 0.82, 0.58),
            block_brightness: 1100.0,
            minimum_brightness: 12.0,
        }
    }
}

/// The buffer is a uniform, because Bevy alone can take all 8 storage buffers that WebGPU gives a fragment shader.
/// Deriving `AsBindGroup` binds a shared buffer only as storage, so materials bind it with this and [`resource`].
pub(super) fn layout_entry(binding: u32, stages: ShaderStages) -> BindGroupLayoutEntry {
    uniform_buffer_sized(false, None).build(binding, stages)
}

pub(super) fn resource(
    lighting: &Handle<ShaderBuffer>,
    buffers: &RenderAssets<GpuShaderBuffer>,
) -> Result<OwnedBindingResource, AsBindGroupError> {
    let uploaded = buffers.get(lighting).ok_or(AsBindGroupError::RetryNextUpdate)?;
    Ok(OwnedBindingResource::Buffer(uploaded.buffer.clone()))
}
