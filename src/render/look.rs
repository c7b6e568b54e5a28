//! Sends the settings of the look to the GPU, in a buffer of their own so that no material changes with them.

use super::{
    VoxelLighting, VoxelSkyColors, VoxelVariation, VoxelWater, VoxelWind,
    holds::HoldRows,
    material::{Features, SharedBindings},
    textures::TextureArray,
};
use bevy::{
    prelude::*,
    render::{render_resource::BufferUsages, storage::ShaderBuffer},
};

/// In blocks. The shader divides by a water's clarity.
const LEAST_CLARITY: f32 = 0.01;

/// Laid out as `Look` in `shaders/look.wgsl`. Its first two rows are `Lighting` in `shaders/lighting.wgsl`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Look([Vec4; 9]);

impl Look {
    fn new(
        lighting: &VoxelLighting,
        sky: &VoxelSkyColors,
        wind: &VoxelWind,
        water: &VoxelWater,
        variation: &VoxelVariation,
    ) -> Self {
        Self([
            (lighting.sky_color.to_linear().to_vec3() * lighting.sky_brightness).extend(lighting.minimum_brightness),
            (lighting.block_color.to_linear().to_vec3() * lighting.block_brightness).extend(lighting.block_brightness),
            sky.zenith.to_vec3().extend(water.reflection.clamp(0.0, 1.0)),
            sky.horizon.to_vec3().extend(water.ripples),
            sky.sun.to_vec3().extend(water.clarity.max(LEAST_CLARITY)),
            sky.towards_sun.as_vec3().extend(wind.leaf_share),
            water.shallow.to_vec3().extend(variation.brightness),
            water.deep.to_vec3().extend(variation.hue),
            Vec4::new(wind.sway.x, 0.0, wind.sway.y, 0.0),
        ])
    }

    pub fn to_buffer(self, holds: &HoldRows) -> ShaderBuffer {
        let rows = [self.0.map(|row| row.to_array()).as_slice(), holds.0.as_slice()].concat();
        let mut buffer = ShaderBuffer::new(bytemuck::cast_slice(rows.as_slice()), default());
        buffer.buffer_description.usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        buffer
    }
}

impl FromWorld for SharedBindings {
    fn from_world(ecs: &mut World) -> Self {
        Self::new(&mut ecs.resource_mut(), Look::default().to_buffer(&default()))
    }
}

pub(super) fn upload(
    (lighting, sky): (Res<VoxelLighting>, Res<VoxelSkyColors>),
    (wind, water, variation): (Option<Res<VoxelWind>>, Option<Res<VoxelWater>>, Option<Res<VoxelVariation>>),
    (array, holds): (Res<TextureArray>, Res<HoldRows>),
    mut shared: ResMut<SharedBindings>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut uploaded: Local<Look>,
) {
    let features = Features {
        packed: array.is_packed,
        maps: array.has_maps,
        wind: wind.is_some(),
        water: water.is_some(),
        variation: variation.is_some(),
    };
    if shared.features != features {
        shared.features = features;
        shared.replacements += 1;
    }

    let look = Look::new(&lighting, &sky, &or_default(wind), &or_default(water), &or_default(variation));
    if (*uploaded != look || holds.is_changed())
        && let Some(mut buffer) = buffers.get_mut(&shared.lighting)
    {
        *buffer = look.to_buffer(&holds);
        *uploaded = look;
    }
}

/// No shader reads the settings of what is off.
fn or_default<R: Resource + Clone + Default>(settings: Option<Res<R>>) -> R {
    settings.as_deref().cloned().unwrap_or_default()
}
