//! Keeps one drawable entity for each batch of layer meshes.

use super::{
    QuadPool,
    batches::{Batch, Directory, batches},
    groups::{GroupKey, Groups, Place},
    phase::SortCenter,
    residents::Residents,
};
use crate::{
    block::Layer,
    coords::BlockPos,
    world::{ChunkMap, VoxelWorld},
};
use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers},
    },
    ecs::entity::EntityHashMap,
    light::NotShadowCaster,
    mesh::{Indices, MeshTag, PrimitiveTopology},
    pbr::wireframe::NoWireframe,
    platform::collections::HashMap,
    prelude::*,
};
use smallvec::SmallVec;

/// Marks an entity that draws one layer of one or more [`TerrainMesh`](crate::meshing::TerrainMesh)es.
///
/// It is a child of its world, and takes the world's `RenderLayers`. These entities come and go as cameras move.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct TerrainDraw {
    pub(super) sources: SmallVec<[Entity; 1]>,
    pub(super) layer: Layer,
    pub(super) quad_count: usize,
    pub(super) world: Entity,
    /// The lowest corners of its subchunks. The horizon has none.
    pub(super) corners: SmallVec<[BlockPos; 1]>,
}

impl TerrainDraw {
    /// The entities that have the meshes.
    pub fn sources(&self) -> &[Entity] {
        &self.sources
    }

    /// The layer it draws.
    pub fn layer(&self) -> Layer {
        self.layer
    }

    /// The number of quads it draws.
    pub fn quad_count(&self) -> usize {
        self.quad_count
    }
}

/// The proxies of one group.
#[derive(Default)]
struct Drawn {
    proxies: Vec<(Entity, Batch)>,
    directories: Vec<Directory>,
}

#[derive(Resource, Default)]
pub(super) struct Proxies {
    by_group: HashMap<GroupKey, Drawn>,
    /// Index-only meshes, by the number of quads they can draw.
    size_classes: HashMap<usize, Handle<Mesh>>,
    /// The proxies that have got a new page in this frame, and need its material.
    pub undressed: Vec<(Entity, usize, Layer)>,
}

impl Proxies {
    pub fn directories(&self) -> impl Iterator<Item = &Directory> {
        self.by_group.values().flat_map(|drawn| &drawn.directories)
    }

    /// There are four classes to each doubling, so proxies share draws and waste few vertices.
    fn size_class(&mut self, quads: usize, meshes: &mut Assets<Mesh>) -> Mesh3d {
        let class = quads.next_multiple_of((quads.next_power_of_two() / 8).max(8));
        Mesh3d(self.size_classes.entry(class).or_insert_with(|| meshes.add(index_mesh(class))).clone())
    }
}

fn index_mesh(quads: usize) -> Mesh {
    let mut indices = Indices::U16(Vec::new());
    indices.extend((0..quads as u32).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|corner| quad * 4 + corner)));
    // Bevy allocates no mesh without a vertex, and its prepass warns about one without a normal.
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![Vec3::ZERO])
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, vec![Vec3::Y])
        .with_inserted_indices(indices)
}

pub(super) fn update(
    (mut proxies, mut groups, residents): (ResMut<Proxies>, ResMut<Groups>, Res<Residents>),
    (mut pool, mut meshes): (ResMut<QuadPool>, ResMut<Assets<Mesh>>),
    worlds: Query<(&ChunkMap, Option<&RenderLayers>)>,
    mut commands: Commands,
) {
    proxies.undressed.clear();
    for key in core::mem::take(&mut groups.stale) {
        let (mut old, mut new) = (proxies.by_group.remove(&key).unwrap_or_default(), Drawn::default());
        old.directories.into_iter().for_each(|directory| pool.release(directory.lease));
        let is_current =
            |(map, _): &(&ChunkMap, _)| map.active.as_ref().is_some_and(|active| active.restarts == key.restarts);
        if let Some((group, world)) = groups.get(key).zip(worlds.get(key.world).ok().filter(is_current)) {
            for batch in batches((key, group), &residents, &mut pool, &mut new.directories) {
                // A proxy never moves, or it would leave motion vectors.
                let found = old.proxies.iter().position(|(_, known)| known.origin == batch.origin);
                let (entity, known) = found.map(|index| old.proxies.swap_remove(index)).unzip();
                let entity = if let Some(entity) = entity.filter(|_| known.as_ref() == Some(&batch)) {
                    entity
                } else {
                    let mesh = proxies.size_class(batch.draw.quad_count, &mut meshes);
                    let bounds = Aabb::from_min_max(batch.bounds[0], batch.bounds[1]);
                    let parts = (batch.draw.clone(), mesh, MeshTag(batch.first_word), bounds);
                    match entity {
                        Some(entity) => commands.entity(entity).try_insert(parts).id(),
                        None => spawn(&mut commands, parts, key, &batch, world),
                    }
                };
                if known.is_none_or(|known| known.page != batch.page) {
                    proxies.undressed.push((entity, batch.page, key.layer));
                }
                new.proxies.push((entity, batch));
            }
            proxies.by_group.insert(key, new);
        }
        old.proxies.into_iter().for_each(|(entity, _)| commands.entity(entity).try_despawn());
    }
}

/// Hides all that a world has drawn when it starts over. The proxies then go with their chunks, a few in each frame.
pub(super) fn hide_restarted(
    worlds: Query<(Entity, &ChunkMap)>,
    mut draws: Query<(&TerrainDraw, &mut Visibility)>,
    mut known: Local<EntityHashMap<u32>>,
) {
    known.retain(|&world, _| worlds.contains(world));
    for (world, map) in &worlds {
        let restarts = map.active.as_ref().map_or(0, |active| active.restarts);
        if known.insert(world, restarts).is_some_and(|known| known != restarts) {
            for (_, mut visibility) in draws.iter_mut().filter(|(draw, _)| draw.world == world) {
                *visibility = Visibility::Hidden;
            }
        }
    }
}

fn spawn(
    commands: &mut Commands,
    parts: impl Bundle,
    key: GroupKey,
    batch: &Batch,
    (map, layers): (&ChunkMap, Option<&RenderLayers>),
) -> Entity {
    let placed = (Transform::from_translation(batch.origin.as_ivec3().as_vec3()), ChildOf(key.world));
    let mut proxy = commands.spawn((
        parts,
        placed,
        Visibility::Inherited,
        NoAutoAabb,
        NoWireframe,
        layers.cloned().unwrap_or_default(),
    ));
    if key.layer == Layer::Translucent {
        let is_horizon = matches!(key.place, Place::Horizon(_));
        let width = map.active.as_ref().map_or(0, |setup| setup.layout.width());
        let center =
            if is_horizon { batch.bounds[0].midpoint(batch.bounds[1]) } else { Vec3::splat(width as f32 / 2.0) };
        proxy.insert((NotShadowCaster, SortCenter { center, is_horizon }));
    }
    proxy.id()
}

pub(super) fn follow_layers(
    worlds: Query<(Entity, Option<Ref<RenderLayers>>), With<VoxelWorld>>,
    mut removed: RemovedComponents<RenderLayers>,
    draws: Query<(Entity, &TerrainDraw)>,
    mut commands: Commands,
) {
    let removed: Vec<_> = removed.read().filter(|&entity| worlds.contains(entity)).collect();
    for (world, layers) in &worlds {
        if layers.as_ref().is_some_and(Ref::is_changed) || removed.contains(&world) {
            for (proxy, _) in draws.iter().filter(|(_, draw)| draw.world == world) {
                commands.entity(proxy).try_insert(layers.as_deref().cloned().unwrap_or_default());
            }
        }
    }
}
