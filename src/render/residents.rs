//! Gives each layer of each [`TerrainMesh`] a place in the pool, and tells the render world.

use super::{
    QuadPool,
    anchors::{Anchor, Anchors},
    eyes::Eyes,
    lists::{ORIGIN_WORDS, SliceId, WorldId},
    pool::Lease,
};
use crate::{
    block::{BlockRegistry, Layer},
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
    pub id: SliceId,
    lease: Lease,
    /// Translucent quads are in the order that the GPU has.
    pub layer_mesh: LayerMesh,
    /// The mesh's own layer mesh, to tell when it changes.
    unsorted: LayerMesh,
}

impl Resident {
    pub fn anchor(&self) -> Anchor {
        Anchor { world: self.id.world.entity, page: self.lease.page, layer: self.id.layer }
    }

    /// What brings it onto the GPU, as it is now.
    pub fn upload(&self, pool: &QuadPool) -> SliceChange {
        SliceChange::Put(SliceUpload {
            id: self.id,
            page: self.lease.page,
            buffer: pool.buffer(self.lease.page).id(),
            address: self.lease.first_word(),
            layer_mesh: self.layer_mesh.clone(),
        })
    }
}

pub(super) enum SliceChange {
    Put(SliceUpload),
    Remove(SliceId),
}

pub(super) struct SliceUpload {
    pub id: SliceId,
    pub page: usize,
    pub buffer: AssetId<ShaderBuffer>,
    pub address: u32,
    pub layer_mesh: LayerMesh,
}

#[derive(Resource, Default)]
pub(super) struct Residents {
    by_source: EntityHashMap<[Option<Resident>; 3]>,
    changed: EntityHashSet,
    /// What the render world has yet to be told, in order.
    pub outbox: Vec<SliceChange>,
    /// The translucent layer meshes whose order depends on the eye, each with the viewpoint that it is sorted for.
    pub sortable: EntityHashMap<Option<IVec3>>,
    pub has_unsorted: bool,
}

impl Residents {
    pub fn iter(&self) -> impl Iterator<Item = &Resident> {
        self.by_source.values().flatten().flatten()
    }

    pub fn translucent(&mut self, source: Entity) -> Option<&mut Resident> {
        self.by_source.get_mut(&source)?[Layer::Translucent as usize].as_mut()
    }

    /// Sorts a new resident for the main camera, or leaves that to the background.
    fn sort_new(&mut self, resident: &mut Resident, eyes: &Eyes, registry: &BlockRegistry) {
        let eye = eyes.main(resident.id.world.entity).filter(|_| resident.unsorted.len() <= QUICK_SORT_QUADS);
        let viewpoint = eye.map(|eye| resident.unsorted.viewpoint(resident.id.origin, eye));
        match viewpoint {
            Some(viewpoint) => resident.layer_mesh = resident.unsorted.sorted(viewpoint, &registry.tables()),
            None => self.has_unsorted = true,
        }
        self.sortable.insert(resident.id.source, viewpoint);
    }
}

pub(super) fn note_inserted(insert: On<Insert, TerrainMesh>, mut residents: ResMut<Residents>) {
    residents.changed.insert(insert.entity);
}

pub(super) fn note_removed(remove: On<Remove, TerrainMesh>, mut residents: ResMut<Residents>) {
    residents.changed.insert(remove.entity);
}

pub(super) fn update(
    mut residents: ResMut<Residents>,
    mut anchors: ResMut<Anchors>,
    mut pool: ResMut<QuadPool>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    meshes: Query<&TerrainMesh>,
    eyes: Eyes,
    registry: Res<BlockRegistry>,
) {
    for source in core::mem::take(&mut residents.changed) {
        let mut slots = residents.by_source.remove(&source).unwrap_or_default();
        let mesh = meshes.get(source).ok();
        for (layer, slot) in Layer::ALL.into_iter().zip(&mut slots) {
            let wanted = mesh.and_then(|mesh| {
                let layer_mesh = mesh.layers[layer as usize].as_ref()?;
                Some((slice_id(source, mesh, layer), layer_mesh))
            });
            if wanted == slot.as_ref().map(|resident| (resident.id, &resident.unsorted)) {
                continue;
            }
            if let Some(old) = slot.take() {
                anchors.note_left(&old);
                residents.outbox.push(SliceChange::Remove(old.id));
                if old.unsorted.needs_sorting {
                    residents.sortable.remove(&source);
                }
                pool.release(old.lease);
            }

            let Some((id, layer_mesh)) = wanted else { continue };
            let Some(lease) = pool.lease(layer, ORIGIN_WORDS + layer_mesh.words.len(), &mut buffers) else {
                error_once!("a subchunk has more quads than one GPU buffer holds; use a smaller `chunk_size`");
                continue;
            };
            let mut new = Resident { id, lease, layer_mesh: layer_mesh.clone(), unsorted: layer_mesh.clone() };
            if layer_mesh.needs_sorting {
                residents.sort_new(&mut new, &eyes, &registry);
            }
            anchors.note_joined(&new);
            residents.outbox.push(new.upload(&pool));
            *slot = Some(new);
        }
        if slots.iter().any(Option::is_some) {
            residents.by_source.insert(source, slots);
        }
    }
    if cfg!(debug_assertions) && pool.is_check_due() {
        pool.check_invariants(residents.iter().map(|resident| &resident.lease));
    }
}

fn slice_id(source: Entity, mesh: &TerrainMesh, layer: Layer) -> SliceId {
    let world = WorldId { entity: mesh.world, restarts: mesh.restarts };
    SliceId { world, source, layer, origin: mesh.origin, is_horizon: mesh.is_horizon() }
}
