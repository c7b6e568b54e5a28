//! Quads as plain geometry, for users. It does on the CPU what the vertex shader does.

use super::{
    layer_mesh::LayerMeshKind,
    quad::{FarQuad, NearQuad},
    shade::{CornerShade, Shade},
    wide_shade::WideShade,
};
use crate::block::{FaceDef, Layer, Tables};
use bevy::math::{IVec3, Vec2, Vec3};
use std::sync::Arc;

const HALF_LEVELS_PER_LEVEL: u8 = 2;
/// A fluid's drop counts eighths of a block.
const DROPS_PER_BLOCK: f32 = 8.0;
/// The steps of a far quad's occlusion in one of a near quad's.
const FAR_OCCLUSION_STEPS: f32 = 4.0;
/// A shade's corners, going round from the first edge to the second, and the other way.
const WINDING: [usize; 4] = [0, 1, 3, 2];
const REVERSED_WINDING: [usize; 4] = [0, 2, 3, 1];
const TRIANGLE_WINDING: [usize; 4] = [0, 1, 2, 2];

/// One quad of a [`TerrainMesh`](super::TerrainMesh), unpacked. Corners are counter-clockwise seen from the front.
///
/// A triangle of a model repeats its last corner.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// Relative to [`TerrainMesh::origin`](super::TerrainMesh::origin).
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
    /// From 0 to 15. Of coloured light, the brightest channel.
    pub block_light: [f32; 4],
    /// The red, green and blue of the block light, each from 0 to 15.
    pub block_light_rgb: [Vec3; 4],
    /// From 0 in the open to 3 in an inner corner.
    pub occlusion: [u8; 4],
}

/// A near or a far quad, in terms that fit both.
struct AnyQuad<'a> {
    face: &'a FaceDef,
    cell: IVec3,
    /// In steps along the face's two edges.
    size: Vec2,
    /// The blocks that one cell spans.
    scale: Vec3,
    shade: WideShade,
    /// A far quad has one colour of block light for all corners.
    even_rgb: Option<[u8; 3]>,
}

impl<'a> AnyQuad<'a> {
    fn near(quad: NearQuad, tables: &'a Tables) -> Self {
        let face = &tables.faces[quad.face_id as usize];
        Self { face, cell: quad.cell, size: quad.size.as_vec2(), scale: Vec3::ONE, shade: quad.shade, even_rgb: None }
    }

    fn far(quad: FarQuad, cell_size: u32, tables: &'a Tables) -> Self {
        let face = &tables.faces[quad.face as usize];
        let size = [face.edge_u, face.edge_v].map(|edge| Vec3::from(edge).dot(quad.extent.as_vec3()));
        let scale = IVec3::new(cell_size as i32, 1, cell_size as i32);
        let (cell, scale) = if quad.is_post { (quad.cell * scale + scale / 2, IVec3::ONE) } else { (quad.cell, scale) };
        let near_occlusion = (f32::from(quad.occlusion) / FAR_OCCLUSION_STEPS).round() as u8;
        // A far fluid lies one drop below the top of its block, as a still near one does.
        let occlusion = if face.has(FaceDef::FLUID) { 1 } else { near_occlusion };
        let brightest = quad.block_light.into_iter().fold(0, u8::max);
        let [sky, block] = [quad.sky, brightest].map(|level| level * HALF_LEVELS_PER_LEVEL);
        Self {
            face,
            cell,
            size: size.into(),
            scale: scale.as_vec3(),
            shade: WideShade::of_white(Shade::from_corners([CornerShade { sky, block, occlusion }; 4])),
            even_rgb: Some(quad.block_light),
        }
    }

    /// How far a corner lies along the face's two edges.
    fn steps(&self, corner: usize) -> Vec2 {
        Vec2::new((corner % 2) as f32, (corner / 2) as f32) * self.size
    }

    fn position(&self, corner: usize) -> Vec3 {
        let drop = if self.face.has(FaceDef::FLUID) { self.shade.corner(corner).occlusion } else { 0 };
        let in_cells = self.cell.as_vec3() + self.face.point(self.steps(corner));
        in_cells * self.scale - Vec3::Y * (f32::from(drop) / DROPS_PER_BLOCK)
    }

    fn uv(&self, corner: usize) -> Vec2 {
        // Textures repeat once per block, however wide a cell is.
        let uv_step = |uv_edge: [f32; 2], edge: [f32; 3]| {
            let edge = Vec3::from(edge);
            Vec2::from(uv_edge) * (edge * self.scale).length() / edge.length()
        };
        let along_u = uv_step(self.face.uv_edges[0], self.face.edge_u);
        let along_v = uv_step(self.face.uv_edges[1], self.face.edge_v);
        let steps = self.steps(corner);
        Vec2::from(self.face.uv_origin) + along_u * steps.x + along_v * steps.y
    }
}

impl Quad {
    pub(super) fn unpack(words: &[u32], kind: LayerMeshKind, layer: Layer, tables: &Tables) -> Self {
        let quad = match kind {
            LayerMeshKind::Near { .. } => AnyQuad::near(NearQuad::unpack(words), tables),
            LayerMeshKind::Far { cell_size } => AnyQuad::far(FarQuad::unpack(words), cell_size, tables),
        };
        let face = quad.face;
        let winding = match (face.has(FaceDef::TRIANGLE), face.has(FaceDef::REVERSED)) {
            (true, _) => TRIANGLE_WINDING,
            (false, false) => WINDING,
            (false, true) => REVERSED_WINDING,
        };
        let shades = winding.map(|corner| quad.shade.corner(corner));
        let levels = |half_levels: u8| f32::from(half_levels) / f32::from(HALF_LEVELS_PER_LEVEL);
        let rgb_at = |corner: usize| match quad.even_rgb {
            Some(rgb) => rgb.map(f32::from),
            None => quad.shade.rgb(corner).map(levels),
        };
        Self {
            corners: winding.map(|corner| quad.position(corner)),
            normal: face.normal(),
            two_sided: face.has(FaceDef::TWO_SIDED),
            uvs: winding.map(|corner| quad.uv(corner)),
            texture: tables.textures[face.texture as usize].name.clone(),
            layer,
            sky_light: shades.map(|shade| levels(shade.sky)),
            block_light: shades.map(|shade| levels(shade.block)),
            block_light_rgb: winding.map(|corner| Vec3::from(rgb_at(corner))),
            occlusion: shades.map(|shade| if face.has(FaceDef::FLUID) { 0 } else { shade.occlusion }),
        }
    }
}
