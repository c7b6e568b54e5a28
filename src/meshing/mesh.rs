//! The component that holds finished meshes.

use super::{
    layer_mesh::{LayerMesh, LayerMeshKind},
    unpacked::Quad,
};
use crate::{
    block::{BlockRegistry, Layer},
    coords::BlockPos,
};
use bevy::prelude::*;

/// The quads of a subchunk, or of a patch of the horizon. Only entities with quads have one.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component)]
#[component(immutable)]
pub struct TerrainMesh {
    pub(crate) world: Entity,
    /// Its world's count of restarts. A mesh from before the last one is not drawn.
    pub(crate) restarts: u32,
    pub(crate) origin: BlockPos,
    /// Indexed by [`Layer`].
    pub(crate) layers: [Option<LayerMesh>; 3],
}

impl TerrainMesh {
    /// Makes this the entity's mesh. An empty one is removed, and an unchanged one is left alone.
    pub(crate) fn put_on(self, mut entity: EntityWorldMut) {
        if self.quad_count() == 0 {
            entity.remove::<Self>();
        } else if entity.get::<Self>() != Some(&self) {
            entity.insert(self);
        }
    }

    /// The world it belongs to.
    pub fn world(&self) -> Entity {
        self.world
    }

    /// The lowest corner of the space it covers.
    pub fn origin(&self) -> BlockPos {
        self.origin
    }

    /// Whether it is coarse far terrain.
    pub fn is_horizon(&self) -> bool {
        self.layer_meshes().any(|layer_mesh| matches!(layer_mesh.kind(), LayerMeshKind::Far { .. }))
    }

    /// The number of quads.
    pub fn quad_count(&self) -> usize {
        self.layer_meshes().map(LayerMesh::len).sum()
    }

    /// The bytes that the quads take on the GPU: 8 or 12 each, or 16 in coloured light.
    pub fn quad_bytes(&self) -> usize {
        self.layer_meshes().map(LayerMesh::quad_bytes).sum()
    }

    /// Unpacks every quad.
    pub fn quads(&self, registry: &BlockRegistry) -> Vec<Quad> {
        let tables = registry.tables();
        let mut quads = Vec::new();
        for (layer, layer_mesh) in Layer::ALL.into_iter().zip(&self.layers) {
            if let Some(layer_mesh) = layer_mesh {
                let kind = layer_mesh.kind();
                quads.extend(layer_mesh.packed_quads().map(|words| Quad::unpack(words, kind, layer, &tables)));
            }
        }
        quads
    }

    pub(crate) fn layer_meshes(&self) -> impl Iterator<Item = &LayerMesh> {
        self.layers.iter().flatten()
    }

    pub(crate) fn upload_bytes(&self) -> usize {
        self.layer_meshes().map(|layer_mesh| layer_mesh.words.len() * size_of::<u32>()).sum()
    }
}
