//! Draws terrain with Bevy's 3D renderer. See [the manual](crate::manual::rendering).
//!
//! Quads live in a [`QuadPool`] on the GPU. Each view gets a list of the quads that it may see, and a few anchor
//! entities, marked with [`TerrainDraw`], draw those lists in Bevy's own passes.

mod anchors;
mod backend;
mod caves;
mod chunk_visibility;
mod effects;
mod extension;
mod eyes;
mod holds;
mod lighting;
mod list_space;
mod lists;
mod lit;
mod look;
mod material;
mod mipmaps;
mod pool;
mod probe;
mod props;
mod residents;
mod sky_colors;
mod sorting;
mod stats;
mod tables;
mod texels;
mod textures;
mod unfit;

pub use anchors::TerrainDraw;
pub use caves::NoCaveCulling;
pub use effects::{VoxelVariation, VoxelVariationPlugin, VoxelWater, VoxelWaterPlugin, VoxelWind, VoxelWindPlugin};
pub use extension::{VoxelMaterialExtension, VoxelMaterialPlugin};
pub use lighting::VoxelLighting;
pub use lit::VoxelLit;
pub use material::VoxelMaterial;
pub use pool::QuadPool;
pub use props::{
    BlockCracks, BlockIcons, BlockModel, BlockOutline, CrackTexture, Icon, MapColors, ModelBiome, OnBlock,
};
pub use sky_colors::VoxelSkyColors;
pub use stats::{DrawStats, ViewStats};
pub use textures::{TextureImage, TextureSet, VoxelTextures};

use crate::{
    horizon::HorizonIsDrawn,
    schedule::{VoxelSystems, VoxelUpdate},
    world::{Chunk, RequireLate, VoxelWorld},
};
use bevy::{
    asset::embedded_asset,
    camera::visibility::VisibilitySystems,
    pbr::PbrPlugin,
    prelude::*,
    render::{
        RenderApp,
        render_resource::DownlevelFlags,
        renderer::{RenderAdapter, RenderDevice},
    },
    shader::load_shader_library,
};
use wgpu_types::{Backend, DeviceType};

/// What WebGPU guarantees, and what Bevy's own bindings and ours fit in together.
const STORAGE_BUFFERS: u32 = 8;

/// Draws every world. It does nothing in an app without Bevy's 3D renderer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelRenderPlugin;

/// The steps within [`VoxelSystems::Render`]. They run only on a GPU that can draw terrain.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum DrawSystems {
    Prepare,
    AssignMaterials,
    Props,
    LitMeshes,
}

/// Present when the app had a renderer to plug into.
#[derive(Resource)]
struct HasRenderer;

impl Plugin for VoxelRenderPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<VoxelLighting>()
            .init_resource::<VoxelSkyColors>()
            .init_resource::<VoxelTextures>()
            .init_resource::<DrawStats>()
            .register_type::<VoxelLighting>()
            .register_type::<VoxelSkyColors>()
            .register_type::<VoxelLit>()
            .register_type::<NoCaveCulling>()
            .register_type::<TerrainDraw>()
            .add_plugins(props::plugin);
        if !app.is_plugin_added::<PbrPlugin>() || app.get_sub_app(RenderApp).is_none() {
            return;
        }
        load_shader_library!(app, "shaders/quads.wgsl");
        load_shader_library!(app, "shaders/look.wgsl");
        load_shader_library!(app, "shaders/texels.wgsl");
        load_shader_library!(app, "shaders/patterns.wgsl");
        load_shader_library!(app, "shaders/geometry.wgsl");
        load_shader_library!(app, "shaders/reflections.wgsl");
        load_shader_library!(app, "shaders/water.wgsl");
        load_shader_library!(app, "shaders/direct.wgsl");
        load_shader_library!(app, "shaders/transmitted.wgsl");
        load_shader_library!(app, "shaders/lighting.wgsl");
        load_shader_library!(app, "shaders/terrain.wgsl");
        embedded_asset!(app, "shaders/material.wgsl");
        embedded_asset!(app, "shaders/lit.wgsl");

        let can_draw = resource_exists::<QuadPool>;
        let prepare = (
            textures::load,
            holds::gather,
            look::upload,
            tables::upload,
            residents::update,
            anchors::follow_layers,
            anchors::update,
            list_space::grow,
            sorting::sort,
        );
        app.insert_resource(HasRenderer)
            .init_resource::<material::SharedBindings>()
            .init_resource::<residents::Residents>()
            .init_resource::<anchors::Anchors>()
            .init_resource::<holds::HoldRows>()
            .init_resource::<caves::Sights>()
            .require_late::<VoxelWorld, Visibility>()
            .require_late::<Chunk, Visibility>()
            .add_observer(chunk_visibility::skip_view_tests)
            .configure_sets(
                VoxelUpdate,
                (DrawSystems::Prepare, DrawSystems::AssignMaterials, DrawSystems::Props, DrawSystems::LitMeshes)
                    .chain()
                    .in_set(VoxelSystems::Render)
                    .run_if(can_draw),
            )
            .add_systems(VoxelUpdate, prepare.chain().in_set(DrawSystems::Prepare))
            .add_systems(PostUpdate, caves::update.after(VisibilitySystems::CheckVisibility).run_if(can_draw))
            .add_systems(Last, unfit::keep_off_the_gpu.run_if(can_draw))
            .add_plugins((VoxelMaterialPlugin::new(extension::Plain {}), lit::plugin, backend::plugin))
            .add_plugins(props::drawing_plugin);
    }

    fn finish(&self, app: &mut App) {
        let ecs = app.world();
        let Some((device, adapter)) = ecs.get_resource::<RenderDevice>().zip(ecs.get_resource::<RenderAdapter>())
        else {
            return;
        };
        if !ecs.contains_resource::<HasRenderer>() {
            error!("terrain is not drawn: add VoxelPlugins after DefaultPlugins, with Bevy's PbrPlugin enabled");
            return;
        }
        if cfg!(target_arch = "wasm32") && adapter.get_info().backend == Backend::Gl {
            error!("terrain is not drawn: Bevy is running on WebGL2; turn on its `webgpu` feature in Cargo.toml");
            return;
        }
        let limits = device.limits();
        let reads_in_vertex_stage = adapter.get_downlevel_capabilities().flags.contains(DownlevelFlags::VERTEX_STORAGE);
        let buffers = if reads_in_vertex_stage { limits.max_storage_buffers_per_shader_stage } else { 0 };
        if buffers < STORAGE_BUFFERS {
            error!(
                "terrain is not drawn: this GPU gives vertex shaders {buffers} storage buffers, and bevy_strata needs \
                 {STORAGE_BUFFERS}; use Vulkan, Metal, DirectX 12 or WebGPU"
            );
            return;
        }
        let is_software = adapter.get_info().device_type == DeviceType::Cpu;
        app.insert_resource(QuadPool::new(limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)))
            .insert_resource(textures::TextureArray::new(limits.max_texture_array_layers, is_software))
            .init_resource::<HorizonIsDrawn>()
            .add_observer(residents::note_inserted)
            .add_observer(residents::note_removed);
    }
}
