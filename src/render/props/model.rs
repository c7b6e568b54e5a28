//! Draws a block on any entity.

use super::{
    material::{ModelMaterial, PropMaterials},
    mesh,
    pieces::{self, Piece},
};
use crate::{
    access::{ReadVoxels, Voxels},
    block::{Biome, Block, BlockRegistry, Layer, Tables},
    render::{VoxelLit, lit::light_tag},
    world::InWorld,
};
use bevy::{
    camera::visibility::RenderLayers, light::NotShadowCaster, mesh::MeshTag, platform::collections::HashMap,
    prelude::*, transform::helper::TransformHelper,
};

/// As `shaders/model.wgsl` reads it: all sky light, and no block light.
const UNDER_OPEN_SKY: MeshTag = MeshTag(255);

/// Draws a block on this entity, one unit wide and centred on it. See [the manual](crate::manual::props).
///
/// With [`VoxelLit`] on it or on an ancestor, it is lit as the terrain around it is, and otherwise as under open sky.
/// It takes over the entity's [`Mesh3d`] and [`MeshTag`]. Models of one state and biome are drawn together.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
#[require(Transform, Visibility, ModelBiome)]
pub struct BlockModel(pub Block);

/// The biome whose colours tint a [`BlockModel`]. The default is `plains`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Debug, PartialEq)]
pub struct ModelBiome(pub Biome);

/// A child that draws a further layer of its parent's model, since an entity has one material.
#[derive(Component)]
pub(super) struct ExtraLayer;

#[derive(Default)]
pub(super) struct ModelMeshes {
    /// Of the tables, when these were made: `definitions` and `look_revision`.
    revisions: (u64, u64),
    /// Each has at least one.
    by_kind: HashMap<(Block, Biome), Vec<(Layer, Handle<Mesh>)>>,
}

pub(super) fn assign_meshes(
    models: Query<(Entity, Ref<BlockModel>, Ref<ModelBiome>, Option<&Children>)>,
    extra_layers: Query<(), With<ExtraLayer>>,
    (registry, materials): (Res<BlockRegistry>, Res<PropMaterials>),
    mut meshes: ResMut<Assets<Mesh>>,
    mut known: Local<ModelMeshes>,
    mut commands: Commands,
) {
    let tables = registry.tables();
    let revisions = (tables.definitions, tables.look_revision);
    let are_outdated = known.revisions != revisions;
    if are_outdated {
        *known = ModelMeshes { revisions, ..default() };
    }
    for (entity, model, biome, children) in &models {
        if !are_outdated && !model.is_changed() && !biome.is_changed() {
            continue;
        }
        let layers = known.by_kind.entry((model.0, biome.0)).or_insert_with(|| {
            let mesh_of = |pieces: &[Piece]| mesh::build(&tables, pieces, biome.0, Vec3::splat(0.5));
            let layers = by_layer(&tables, pieces::alone(&tables, model.0));
            layers.into_iter().map(|(layer, pieces)| (layer, meshes.add(mesh_of(&pieces)))).collect()
        });
        for &child in children.into_iter().flatten().filter(|&&child| extra_layers.contains(child)) {
            commands.entity(child).try_despawn();
        }
        for (index, (layer, mesh)) in layers.iter().enumerate() {
            let material = MeshMaterial3d(materials.models[*layer as usize].clone());
            let look = (Mesh3d(mesh.clone()), material, UNDER_OPEN_SKY);
            if index == 0 {
                commands.entity(entity).try_insert(look);
            } else {
                commands.spawn((look, ExtraLayer, ChildOf(entity)));
            }
        }
    }
}

/// Sorts pieces into as few draws as show them right, and at least one.
fn by_layer(tables: &Tables, pieces: Vec<Piece>) -> Vec<(Layer, Vec<Piece>)> {
    let mut layers: [Vec<Piece>; 3] = default();
    for piece in pieces {
        layers[piece.layer as usize].push(piece);
    }
    // An opaque face can be drawn as a cutout, unless its alpha says where the tint goes.
    let masks_tint = |piece: &Piece| {
        let texture = tables.faces[piece.face as usize].texture;
        tables.textures[texture as usize].options.tint.is_some()
    };
    let [opaque, cutout, _] = &mut layers;
    if !cutout.is_empty() && !opaque.iter().any(masks_tint) {
        cutout.append(opaque);
    }
    let drawn: Vec<_> = Layer::ALL.into_iter().zip(layers).filter(|(_, pieces)| !pieces.is_empty()).collect();
    if drawn.is_empty() { vec![(Layer::Opaque, Vec::new())] } else { drawn }
}

/// Bevy does not pass render layers or the casting of shadows on to children.
pub(super) fn match_extra_layers(
    extra_layers: Query<(Entity, &ChildOf), With<ExtraLayer>>,
    settings: Query<(Option<&RenderLayers>, Has<NotShadowCaster>)>,
    mut commands: Commands,
) {
    for (child, child_of) in &extra_layers {
        let Ok([own, wanted]) = settings.get_many([child, child_of.parent()]) else { continue };
        if own == wanted {
            continue;
        }
        let (render_layers, casts_no_shadow) = wanted;
        let mut child = commands.entity(child);
        child.try_remove::<(RenderLayers, NotShadowCaster)>().try_insert_if(NotShadowCaster, || casts_no_shadow);
        if let Some(render_layers) = render_layers {
            child.try_insert(render_layers.clone());
        }
    }
}

pub(super) fn measure_light(
    mut models: Query<(Entity, &mut MeshTag), With<MeshMaterial3d<ModelMaterial>>>,
    (roots, parents): (Query<Option<&InWorld>, With<VoxelLit>>, Query<&ChildOf>),
    (voxels, transforms): (Voxels, TransformHelper),
) {
    models.par_iter_mut().for_each(|(entity, mut tag)| {
        let mut lineage = [entity].into_iter().chain(parents.iter_ancestors::<ChildOf>(entity));
        let Some(in_world) = lineage.find_map(|ancestor| roots.get(ancestor).ok()) else {
            tag.set_if_neq(UNDER_OPEN_SKY);
            return;
        };
        let view = in_world.map_or(voxels.view(), |world| voxels.in_world(world.0));
        let point = transforms.compute_global_transform(entity).unwrap_or_default().translation();
        tag.set_if_neq(light_tag(view, point));
    });
}

pub(super) fn clear(
    removed: On<Remove, BlockModel>,
    children: Query<&Children>,
    extra_layers: Query<(), With<ExtraLayer>>,
    mut commands: Commands,
) {
    commands.entity(removed.entity).try_remove::<(Mesh3d, MeshMaterial3d<ModelMaterial>, MeshTag)>();
    for &child in children.get(removed.entity).into_iter().flatten().filter(|&&child| extra_layers.contains(child)) {
        commands.entity(child).try_despawn();
    }
}
