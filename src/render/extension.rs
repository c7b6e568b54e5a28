//! Gives proxies their material, which a game can extend.

use super::{
    DrawSystems, HasRenderer, QuadPool, VoxelLighting, VoxelMaterial, material::SharedBindings, proxies::Proxies,
};
use crate::{block::Layer, schedule::VoxelUpdate};
use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    platform::collections::HashMap,
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems, erased_render_asset::prepare_erased_assets, render_asset::prepare_assets,
        render_resource::AsBindGroup, storage::GpuShaderBuffer, texture::GpuImage,
    },
};
use core::{any::TypeId, hash::Hash};

/// The extension that draws each layer.
#[derive(Resource, Default)]
struct LayerOwners([Option<TypeId>; 3]);

/// The extension of terrain that the game has not extended.
#[derive(Asset, AsBindGroup, TypePath, Clone)]
pub(super) struct Plain {}

impl MaterialExtension for Plain {}

/// Draws terrain with a game's own shaders, as `ExtendedMaterial<VoxelMaterial, E>`.
///
/// Add it after [`VoxelPlugins`](crate::VoxelPlugins), once for each extension type. The extension's
/// bindings start at 100, and its shaders import `bevy_strata::terrain`.
#[derive(Debug)]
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
            app.world_mut().get_resource_or_init::<LayerOwners>().0[layer as usize] = Some(TypeId::of::<E>());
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
    owners: Res<LayerOwners>,
    extension: Res<VoxelMaterialExtension<E>>,
    mut materials: ResMut<Assets<ExtendedMaterial<VoxelMaterial, E>>>,
    mut handles: Local<HashMap<(usize, Layer), Handle<ExtendedMaterial<VoxelMaterial, E>>>>,
    mut replacements: Local<u64>,
    mut commands: Commands,
) {
    let dressed = |(page, layer)| ExtendedMaterial {
        base: VoxelMaterial::new(pool.buffer(page).clone(), layer, &shared),
        extension: extension.0.clone(),
    };
    if core::mem::replace(&mut *replacements, shared.replacements) != shared.replacements || extension.is_changed() {
        for (&key, handle) in handles.iter() {
            if let Some(mut material) = materials.get_mut(handle) {
                *material = dressed(key);
            }
        }
    }
    for &(entity, page, layer) in &proxies.undressed {
        if owners.0[layer as usize] != Some(TypeId::of::<E>()) {
            continue;
        }
        let handle = handles.entry((page, layer)).or_insert_with(|| materials.add(dressed((page, layer))));
        commands.entity(entity).try_insert(MeshMaterial3d(handle.clone()));
    }
}
