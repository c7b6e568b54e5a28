//! Keeps one drawable entity for each layer of each [`TerrainMesh`].

use super::{QuadPool, phase::SortCenter, pool::Lease, sorting::MainEye};
use crate::{
    block::{BlockRegistry, Layer},
    coords::BlockPos,
    meshing::{Slice, TerrainMesh},
    world::{ChunkMap, VoxelWorld},
};
use bevy::{
    camera::{
        primitives::Aabb,
        visibility::{NoAutoAabb, RenderLayers},
    },
    ecs::entity::{EntityHashMap, EntityHashSet},
    light::NotShadowCaster,
    mesh::{Indices, MeshTag, PrimitiveTopology},
    pbr::wireframe::NoWireframe,
    platform::collections::HashMap,
    prelude::*,
    render::storage::ShaderBuffer,
};

/// A new slice of up to this many quads is sorted at once, so that an edit never shows out of order.
const QUICK_SORT_QUADS: usize = 2048;

/// Marks an entity that draws one layer of a [`TerrainMesh`].
///
/// It is shown and hidden with its world, and takes the world's `RenderLayers`.
#[derive(Component, Clone, Debug, Reflect)]
#[reflect(opaque, Component, Debug)]
pub struct TerrainDraw {
    source: Entity,
    layer: Layer,
    quad_count: usize,
    pub(super) world: Entity,
    /// The lowest corner of its subchunk. The horizon has none.
    pub(super) corner: Option<BlockPos>,
}

impl TerrainDraw {
    /// The entity that has the mesh.
    pub fn source(&self) -> Entity {
        self.source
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

pub(super) struct Proxy {
    entity: Entity,
    world: Entity,
    pub lease: Lease,
    /// With its quads in the order that the GPU has.
    pub slice: Slice,
    /// The mesh's own slice, to tell when it changes.
    unsorted: Slice,
}

/// A translucent slice whose order depends on the eye.
pub(super) struct Sortable {
    pub world: Entity,
    pub origin: BlockPos,
    pub viewpoint: Option<IVec3>,
}

#[derive(Resource, Default)]
pub(super) struct Proxies {
    by_source: EntityHashMap<[Option<Proxy>; 3]>,
    changed: EntityHashSet,
    /// Index-only meshes, by the number of quads they can draw.
    size_classes: HashMap<usize, Handle<Mesh>>,
    /// The proxies that have got a new page in this frame, and need its material.
    pub undressed: Vec<(Entity, usize, Layer)>,
    pub sortable: EntityHashMap<Sortable>,
    pub has_unsorted: bool,
}

impl Proxies {
    pub fn iter(&self) -> impl Iterator<Item = &Proxy> {
        self.by_source.values().flatten().flatten()
    }

    pub fn translucent(&mut self, source: Entity) -> Option<&mut Proxy> {
        self.by_source.get_mut(&source)?[Layer::Translucent as usize].as_mut()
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

pub(super) fn note_inserted(insert: On<Insert, TerrainMesh>, mut proxies: ResMut<Proxies>) {
    proxies.changed.insert(insert.entity);
}

pub(super) fn note_removed(remove: On<Remove, TerrainMesh>, mut proxies: ResMut<Proxies>) {
    proxies.changed.insert(remove.entity);
}

pub(super) fn update(
    (mut proxies, mut pool): (ResMut<Proxies>, ResMut<QuadPool>),
    (mut meshes, mut buffers): (ResMut<Assets<Mesh>>, ResMut<Assets<ShaderBuffer>>),
    sources: Query<(&TerrainMesh, &ChildOf)>,
    worlds: Query<(&ChunkMap, Option<&RenderLayers>)>,
    (eye, registry): (MainEye, Res<BlockRegistry>),
    mut commands: Commands,
) {
    proxies.undressed.clear();
    for source in core::mem::take(&mut proxies.changed) {
        let (mut slots, found) = (proxies.by_source.remove(&source).unwrap_or_default(), sources.get(source).ok());
        for (layer, slot) in Layer::ALL.into_iter().zip(&mut slots) {
            let slice = found.and_then(|(mesh, _)| mesh.slices[layer as usize].as_ref());
            if slice == slot.as_ref().map(|proxy| &proxy.unsorted) {
                continue;
            }
            let old = slot.take().map(|Proxy { entity, lease, .. }| {
                let page = lease.page;
                pool.release(lease);
                (entity, page)
            });
            if layer == Layer::Translucent {
                proxies.sortable.remove(&source);
            }
            let lease = slice.and_then(|slice| pool.lease(slice.words.len(), &mut buffers));
            let (Some((mesh, parent)), Some(unsorted), Some(lease)) = (found, slice, lease) else {
                if slice.is_some() {
                    error_once!("a subchunk has more quads than one GPU buffer holds; use a smaller `chunk_size`");
                }
                old.into_iter().for_each(|(entity, _)| commands.entity(entity).try_despawn());
                continue;
            };
            let (world, mut slice) = (mesh.world, unsorted.clone());
            if slice.needs_sorting {
                let eye = eye.within(world).filter(|_| slice.len() <= QUICK_SORT_QUADS);
                let viewpoint = eye.map(|eye| slice.viewpoint(mesh.origin, eye));
                slice = viewpoint.map_or(slice, |viewpoint| unsorted.sorted(viewpoint, &registry.tables()));
                proxies.sortable.insert(source, Sortable { world, origin: mesh.origin, viewpoint });
                proxies.has_unsorted |= viewpoint.is_none();
            }
            pool.write(&lease, slice.words.clone());

            let (bounds, corner) = (Aabb::from_min_max(slice.bounds[0], slice.bounds[1]), mesh.origin);
            let corner = Some(corner).filter(|_| !mesh.is_horizon());
            let draw = TerrainDraw { source, layer, quad_count: slice.len(), world, corner };
            let parts = (draw, proxies.size_class(slice.len(), &mut meshes), MeshTag(lease.first_word()), bounds);
            let entity = if let Some((entity, _)) = old {
                commands.entity(entity).try_insert(parts).id()
            } else {
                let (map, layers) = worlds.get(world).map_or((None, None), |(map, layers)| (Some(map), layers));
                let placed = (Transform::from_translation(mesh.offset), parent.clone(), NoAutoAabb, NoWireframe);
                let mut proxy = commands.spawn((parts, placed, layers.cloned().unwrap_or_default()));
                if layer == Layer::Translucent {
                    let width = map.and_then(|map| map.setup.as_ref()).map_or(0, |setup| setup.layout.width());
                    let center = if corner.is_some() { Vec3::splat(width as f32 / 2.0) } else { bounds.center.into() };
                    proxy.insert((NotShadowCaster, SortCenter { center, is_horizon: corner.is_none() }));
                }
                proxy.id()
            };
            if old.is_none_or(|(_, page)| page != lease.page) {
                proxies.undressed.push((entity, lease.page, layer));
            }
            *slot = Some(Proxy { entity, world, lease, slice, unsorted: unsorted.clone() });
        }
        if slots.iter().any(Option::is_some) {
            proxies.by_source.insert(source, slots);
        }
    }
}

pub(super) fn follow_layers(
    worlds: Query<(Entity, Option<Ref<RenderLayers>>), With<VoxelWorld>>,
    mut removed: RemovedComponents<RenderLayers>,
    proxies: Res<Proxies>,
    mut commands: Commands,
) {
    let removed: Vec<_> = removed.read().filter(|&entity| worlds.contains(entity)).collect();
    for (world, layers) in &worlds {
        if layers.as_ref().is_some_and(Ref::is_changed) || removed.contains(&world) {
            for proxy in proxies.iter().filter(|proxy| proxy.world == world) {
                commands.entity(proxy.entity).try_insert(layers.as_deref().cloned().unwrap_or_default());
            }
        }
    }
}
