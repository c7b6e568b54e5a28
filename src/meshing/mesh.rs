//! Finished meshes.

use super::{
    layer_mesh::{LayerMesh, LayerMeshKind},
    quad::{FarQuad, NearQuad, Shade},
};
use crate::{
    block::{BlockRegistry, FaceDef, Layer, Tables},
    coords::BlockPos,
};
use bevy::prelude::*;
use std::sync::Arc;

/// The quads of a subchunk, or of a patch of the horizon. Only entities with quads have one.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(opaque, Component)]
#[component(immutable)]
pub struct TerrainMesh {
    pub(crate) world: Entity,
    pub(crate) origin: BlockPos,
    /// Indexed by [`Layer`].
    pub(crate) layers: [Option<LayerMesh>; 3],
}

/// One rectangle of a [`TerrainMesh`], unpacked. Corners are counter-clockwise seen from the front.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// Relative to [`TerrainMesh::origin`].
    pub corners: [Vec3; 4],
    /// Points out of the front.
    pub normal: Vec3,
    /// Whether it is seen from behind too, as plants are.
    pub two_sided: bool,
    /// Texture coordinates, which repeat once per block.
    pub uvs: [Vec2; 4],
    /// The texture's name.
    pub texture: Arc<str>,
    /// How it is drawn.
    pub layer: Layer,
    /// From 0 to 15.
    pub sky_light: [f32; 4],
    /// From 0 to 15.
    pub block_light: [f32; 4],
    /// From 0 in the open to 3 in an inner corner.
    pub occlusion: [u8; 4],
}

impl TerrainMesh {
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

    /// The bytes that the quads take on the GPU: 8 or 12 each.
    pub fn quad_bytes(&self) -> usize {
        self.layer_meshes().map(LayerMesh::quad_bytes).sum()
    }

    /// Unpacks every quad.
    pub fn quads(&self, registry: &BlockRegistry) -> Vec<Quad> {
        let (tables, mut quads) = (registry.tables(), Vec::new());
        for (layer, layer_mesh) in Layer::ALL
            .into_iter()
            .zip(&self.layers)
            .filter_map(|(layer, layer_mesh)| Some((layer, layer_mesh.as_ref()?)))
        {
            quads.extend(layer_mesh.packed_quads().map(|words| Quad::unpack(words, layer_mesh.kind(), layer, &tables)));
        }
        quads
    }

    pub(crate) fn layer_meshes(&self) -> impl Iterator<Item = &LayerMesh> {
        self.layers.iter().flatten()
    }

    pub(crate) fn upload_bytes(&self) -> usize {
        self.layer_meshes().map(|layer_mesh| layer_mesh.words.len() * 4).sum()
    }
}

impl Quad {
    fn unpack(words: &[u32], kind: LayerMeshKind, layer: Layer, tables: &Tables) -> Self {
        let (id, cell, size, scale, shade) = match kind {
            LayerMeshKind::Near { .. } => {
                let quad = NearQuad::unpack(words);
                (quad.face_id, quad.cell, quad.size.as_vec2(), Vec3::ONE, quad.shade)
            }
            LayerMeshKind::Far { cell_size } => {
                let quad = FarQuad::unpack(words);
                let face = &tables.faces[quad.face as usize];
                let size = [face.edge_u, face.edge_v].map(|edge| Vec3::from(edge).dot(quad.extent.as_vec3()));
                let shade = Shade::from_corners([[quad.sky * 2, 0, face.has(FaceDef::FLUID).into()]; 4]);
                (quad.face, quad.cell, size.into(), Vec3::new(cell_size as f32, 1.0, cell_size as f32), shade)
            }
        };
        let face = &tables.faces[id as usize];
        let order = if face.has(FaceDef::REVERSED) { [0, 2, 3, 1] } else { [0, 1, 3, 2] };
        let steps = |corner: usize| Vec2::new((corner & 1) as f32, (corner >> 1) as f32) * size;
        let value = |corner: usize, index: usize| shade.corner(corner)[index];
        let drop = |corner| if face.has(FaceDef::FLUID) { f32::from(value(corner, 2)) / 8.0 } else { 0.0 };
        let uv_edges = [0, 1].map(|edge| {
            Vec2::from(face.uv_edges[edge]) * (Vec3::from([face.edge_u, face.edge_v][edge]) * scale).length()
                / Vec3::from([face.edge_u, face.edge_v][edge]).length()
        });
        Self {
            corners: order.map(|corner| (cell.as_vec3() + face.point(steps(corner))) * scale - Vec3::Y * drop(corner)),
            normal: face.normal(),
            two_sided: face.has(FaceDef::TWO_SIDED),
            uvs: order.map(|corner| {
                Vec2::from(face.uv_origin) + uv_edges[0] * steps(corner).x + uv_edges[1] * steps(corner).y
            }),
            texture: tables.textures[face.texture as usize].name.clone(),
            layer,
            sky_light: order.map(|corner| f32::from(value(corner, 0)) / 2.0),
            block_light: order.map(|corner| f32::from(value(corner, 1)) / 2.0),
            occlusion: order.map(|corner| if face.has(FaceDef::FLUID) { 0 } else { value(corner, 2) }),
        }
    }
}
