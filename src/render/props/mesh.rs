//! Makes a Bevy mesh of a block's pieces.
//!
//! Its vertices name their face, and the shader looks up texture, colour and glow as it does for terrain. So a mesh
//! outlasts any change of textures.

use super::pieces::{Piece, corners, has_back, uv_at};
use crate::block::{Biome, FaceDef, Tables};
use bevy::{
    mesh::{Indices, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues, VertexFormat},
    prelude::*,
};

/// An index into [`Tables::faces`], and one into [`Tables::biomes`].
pub(super) const ATTRIBUTE_FACE_AND_BIOME: MeshVertexAttribute =
    MeshVertexAttribute::new("VoxelFaceAndBiome", 0x5712_47a0_b10c, VertexFormat::Uint32x2);

#[derive(Default)]
struct Builder {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    faces_and_biomes: Vec<[u32; 2]>,
    indices: Vec<u32>,
}

/// `origin` is the point of the cell that lies at the origin of the mesh.
pub(super) fn build(tables: &Tables, pieces: &[Piece], biome: Biome, origin: Vec3) -> Mesh {
    let biome = if biome.index() < tables.biomes.len() { biome.index() as u32 } else { 0 };
    let mut builder = Builder::default();
    for piece in pieces {
        let face = &tables.faces[piece.face as usize];
        builder.add_side(face, [piece.face, biome], origin, false);
        if has_back(face) {
            builder.add_side(face, [piece.face, biome], origin, true);
        }
    }
    if pieces.is_empty() {
        // Bevy cannot allocate a mesh without vertices, so it gets one side with no area.
        builder.add_side(&FaceDef::default(), [0, biome], Vec3::ZERO, false);
    }
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, builder.positions)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, builder.normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, builder.uvs)
        .with_inserted_attribute(ATTRIBUTE_FACE_AND_BIOME, VertexAttributeValues::Uint32x2(builder.faces_and_biomes))
        .with_inserted_indices(Indices::U32(builder.indices))
}

impl Builder {
    fn add_side(&mut self, face: &FaceDef, face_and_biome: [u32; 2], origin: Vec3, is_back: bool) {
        let first = self.positions.len() as u32;
        for steps in corners(face) {
            self.positions.push(face.point(steps) - origin);
            self.normals.push(if is_back { -face.normal() } else { face.normal() });
            self.uvs.push(uv_at(face, steps));
            self.faces_and_biomes.push(face_and_biome);
        }
        for last in first + 2..self.positions.len() as u32 {
            self.indices.extend(if is_back { [first, last, last - 1] } else { [first, last - 1, last] });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{block::BlockRegistry, render::props::pieces};

    #[test]
    fn every_triangle_of_every_built_in_block_winds_round_its_normal() {
        let tables = BlockRegistry::default().tables();
        for block in tables.blocks().filter(|&block| !pieces::alone(&tables, block).is_empty()) {
            let mesh = build(&tables, &pieces::alone(&tables, block), Biome::default(), Vec3::ZERO);
            let normals = mesh.attribute(Mesh::ATTRIBUTE_NORMAL).unwrap().as_float3().unwrap();
            let first_corners = mesh.indices().unwrap().iter().step_by(3);
            for (triangle, corner) in mesh.triangles().unwrap().zip(first_corners) {
                let agreement = triangle.normal().unwrap().dot(normals[corner].into());
                assert!(agreement > 0.99, "{}: {triangle:?}", tables.info(block).state());
            }
        }
    }
}
