//! Finished meshes.

use super::{
    FarQuad, LayerMeshKind,
    quad::{NearQuad, Shade},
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

/// One layer's quads, exactly as the GPU gets them.
///
/// The words are the quad count, the count of three-word quads and the [`LayerMeshKind`]; then those
/// quads, then the two-word quads, then the biomes, two to a word.
#[derive(Clone, PartialEq)]
pub(crate) struct LayerMesh {
    pub words: Arc<[u32]>,
    pub bounds: [Vec3; 2],
    /// Its quads are single translucent faces whose order depends on the viewer.
    pub needs_sorting: bool,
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
        self.layer_meshes().map(|layer_mesh| layer_mesh.quad_words().len() * 4).sum()
    }

    /// Unpacks every quad.
    pub fn quads(&self, registry: &BlockRegistry) -> Vec<Quad> {
        let (tables, mut quads) = (registry.tables(), Vec::new());
        for (layer, layer_mesh) in Layer::ALL
            .into_iter()
            .zip(&self.layers)
            .filter_map(|(layer, layer_mesh)| Some((layer, layer_mesh.as_ref()?)))
        {
            quads.extend(layer_mesh.records().map(|words| Quad::unpack(words, layer_mesh.kind(), layer, &tables)));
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

impl LayerMesh {
    pub const HEADER_WORDS: usize = 3;
    const FAR: u32 = 1 << 31;

    /// None if there are no quads.
    pub fn new(
        kind: LayerMeshKind,
        long: &[[u32; 3]],
        short: &[[u32; 2]],
        biomes: &[u32],
        bounds: [Vec3; 2],
    ) -> Option<Self> {
        let kind = match kind {
            LayerMeshKind::Near { span } => span,
            LayerMeshKind::Far { cell_size } => cell_size | Self::FAR,
        };
        let header = [(long.len() + short.len()) as u32, long.len() as u32, kind];
        let words = || concat([&header, long.as_flattened(), short.as_flattened(), biomes]);
        (header[0] > 0).then(|| Self { words: words(), bounds, needs_sorting: false })
    }

    pub fn len(&self) -> usize {
        self.words[0] as usize
    }

    pub fn kind(&self) -> LayerMeshKind {
        match self.words[2] {
            span @ ..Self::FAR => LayerMeshKind::Near { span },
            far => LayerMeshKind::Far { cell_size: far - Self::FAR },
        }
    }

    fn quad_words(&self) -> &[u32] {
        &self.words[Self::HEADER_WORDS..][..self.len() * 2 + self.words[1] as usize]
    }

    pub(super) fn records(&self) -> impl Iterator<Item = &[u32]> {
        let (long, short) = self.quad_words().split_at(self.words[1] as usize * 3);
        long.chunks_exact(3).chain(short.chunks_exact(2))
    }
}

/// Copies once, where a `Vec` would have to be copied again.
fn concat(parts: [&[u32]; 4]) -> Arc<[u32]> {
    let mut words: Arc<[u32]> = (0..parts.iter().map(|part| part.len()).sum()).map(|_| 0).collect();
    let mut rest = Arc::get_mut(&mut words).expect("it is new");
    for part in parts {
        rest.split_off_mut(..part.len()).expect("it has room for all").copy_from_slice(part);
    }
    words
}

impl core::fmt::Debug for LayerMesh {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{} quads", self.len())
    }
}

impl Quad {
    fn unpack(words: &[u32], kind: LayerMeshKind, layer: Layer, tables: &Tables) -> Self {
        let (id, cell, size, scale, shade) = match kind {
            LayerMeshKind::Near { .. } => {
                let quad = NearQuad::unpack(words);
                (quad.face, quad.cell, quad.size.as_vec2(), Vec3::ONE, quad.shade)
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
