//! Gives anchors their material, which a game can extend.

use super::{
    DrawSystems, HasRenderer, QuadPool, VoxelLighting, VoxelMaterial, anchors::Anchor, backend,
    material::SharedBindings,
};
use crate::{block::Layer, schedule::VoxelUpdate};
use bevy::{
    asset::UntypedAssetId,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use core::{any::TypeId, hash::Hash};

/// The extension that draws each layer.
#[derive(Resource, Default)]
struct LayerOwners([Option<TypeId>; 3]);

/// What drawing must know of an anchor's material, whatever its type.
#[derive(Component, Clone, Copy)]
pub(super) struct Shading {
    pub material: UntypedAssetId,
    pub is_blended: bool,
    pub moves_vertices: bool,
}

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
            .add_systems(VoxelUpdate, assign_materials::<E>.in_set(DrawSystems::AssignMaterials));
        backend::prepare_after_bindings::<ExtendedMaterial<VoxelMaterial, E>>(app);
    }
}

/// Gives each new anchor a material of its own, and renews all of them when what they bind has changed.
fn assign_materials<E: MaterialExtension>(
    anchors: Query<(Entity, &Anchor, Option<&MeshMaterial3d<ExtendedMaterial<VoxelMaterial, E>>>)>,
    pool: Res<QuadPool>,
    shared: Res<SharedBindings>,
    owners: Res<LayerOwners>,
    extension: Res<VoxelMaterialExtension<E>>,
    mut materials: ResMut<Assets<ExtendedMaterial<VoxelMaterial, E>>>,
    mut known_replacements: Local<u64>,
    mut commands: Commands,
) {
    let are_outdated = *known_replacements != shared.replacements || extension.is_changed();
    *known_replacements = shared.replacements;
    let material_of = |anchor: &Anchor| ExtendedMaterial {
        base: VoxelMaterial::new(pool.buffer(anchor.page).clone(), anchor.layer, &shared),
        extension: extension.0.clone(),
    };
    for (entity, anchor, assigned) in &anchors {
        if let Some(assigned) = assigned {
            if are_outdated && let Some(mut material) = materials.get_mut(&assigned.0) {
                *material = material_of(anchor);
            }
        } else if owners.0[anchor.layer as usize] == Some(TypeId::of::<E>()) {
            let material = material_of(anchor);
            let is_blended = blends(Material::alpha_mode(&material));
            let handle = materials.add(material);
            let shading =
                Shading { material: handle.id().untyped(), is_blended, moves_vertices: moves_vertices::<E>() };
            commands.entity(entity).try_insert((MeshMaterial3d(handle), shading));
        }
    }
}

fn blends(mode: AlphaMode) -> bool {
    matches!(mode, AlphaMode::Blend | AlphaMode::Premultiplied | AlphaMode::Add | AlphaMode::Multiply)
}

fn moves_vertices<E: MaterialExtension>() -> bool {
    !matches!((E::vertex_shader(), E::prepass_vertex_shader()), (ShaderRef::Default, ShaderRef::Default))
}
