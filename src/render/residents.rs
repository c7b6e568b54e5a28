//! Keeps each layer of each [`TerrainMesh`] in the pool.

use super::{
    QuadPool,
    eyes::Eyes,
    groups::{GroupKey, Groups},
    pool::Lease,
};
use crate::{
    block::{BlockRegistry, Layer},
    coords::BlockPos,
    meshing::{LayerMesh, TerrainMesh},
};
use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    render::storage::ShaderBuffer,
};

/// A new layer mesh of up to this many quads is sorted at once, so that an edit never shows out of order.
const QUICK_SORT_QUADS: usize = 2048;

/// A layer mesh that is on the GPU.
pub(super) struct Resident {
    pub group: GroupKey,
    pub origin: BlockPos,
    pub lease: Lease,
    /// With its quads in the order that the GPU has.
    pub layer_mesh: LayerMesh,
    /// The mesh's own layer mesh, to tell when it changes.
    unsorted: LayerMesh,
}

#[derive(Resource, Default)]
pub(super) struct Residents {
    by_source: EntityHashMap<[Option<Resident>; 3]>,
    changed: EntityHashSet,
    /// The translucent layer meshes whose order depends on the eye, each with the viewpoint that it is sorted for.
    pub sortable: EntityHashMap<Option<IVec3>>,
    pub has_unsorted: bool,
}

impl Residents {
    pub fn iter(&self) -> impl Iterator<Item = &Resident> {
        self.by_source.values().flatten().flatten()
    }

    pub fn get(&self, source: Entity, layer: Layer) -> Option<&Resident> {
        self.by_source.get(&source)?[layer as usize].as_ref()
    }

    pub fn translucent(&mut self, source: Entity) -> Option<&mut Resident> {
        self.by_source.get_mut(&source)?[Layer::Translucent as usize].as_mut()
    }
}

pub(super) fn note_inserted(insert: On<Insert, TerrainMesh>, mut residents: ResMut<Residents>) {
    residents.changed.insert(insert.entity);
}

pub(super) fn note_removed(remove: On<Remove, TerrainMesh>, mut residents: ResMut<Residents>) {
    residents.changed.insert(remove.entity);
}

pub(super) fn update(
    (mut residents, mut groups): (ResMut<Residents>, ResMut<Groups>),
    (mut pool, mut buffers): (ResMut<QuadPool>, ResMut<Assets<ShaderBuffer>>),
    meshes: Query<&TerrainMesh>,
    (eyes, registry): (Eyes, Res<BlockRegistry>),
) {
    for source in core::mem::take(&mut residents.changed) {
        let (mut slots, mesh) = (residents.by_source.remove(&source).unwrap_or_default(), meshes.get(source).ok());
        for (layer, slot) in Layer::ALL.into_iter().zip(&mut slots) {
            let unsorted = mesh.and_then(|mesh| mesh.layers[layer as usize].as_ref());
            if unsorted == slot.as_ref().map(|resident| &resident.unsorted) {
                continue;
            }
            if let Some(old) = slot.take() {
                groups.leave(old.group, source);
                pool.release(old.lease);
                if old.layer_mesh.needs_sorting {
                    residents.sortable.remove(&source);
                }
            }
            let Some((mesh, unsorted)) = mesh.zip(unsorted) else { continue };
            let Some(lease) = pool.lease(unsorted.words.len(), &mut buffers) else {
                error_once!("a subchunk has more quads than one GPU buffer holds; use a smaller `chunk_size`");
                continue;
            };
            let mut layer_mesh = unsorted.clone();
            if layer_mesh.needs_sorting {
                let eye = eyes.main(mesh.world).filter(|_| layer_mesh.len() <= QUICK_SORT_QUADS);
                let viewpoint = eye.map(|eye| layer_mesh.viewpoint(mesh.origin, eye));
                layer_mesh = viewpoint.map_or(layer_mesh, |viewpoint| unsorted.sorted(viewpoint, &registry.tables()));
                residents.sortable.insert(source, viewpoint);
                residents.has_unsorted |= viewpoint.is_none();
            }
            pool.write(&lease, layer_mesh.words.clone());
            let group = GroupKey::of(source, mesh, layer);
            groups.join(group, source);
            *slot = Some(Resident { group, origin: mesh.origin, lease, layer_mesh, unsorted: unsorted.clone() });
        }
        if slots.iter().any(Option::is_some) {
            residents.by_source.insert(source, slots);
        }
    }
}
