//! One flat piece of a model.

use super::{Layer, Tint};
use crate::coords::Face;
use bevy::{
    color::{Color, ColorToComponents, LinearRgba},
    math::{Affine3A, Vec2, Vec3},
};
use std::sync::Arc;

/// A textured quad or triangle of a [`StateModel`](super::StateModel). Make one, and then set its fields.
///
/// Lengths are in blocks, and the block's own cell runs from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelQuad {
    /// Anticlockwise when seen from the front, and within -1 to 2. A triangle repeats its last corner.
    pub corners: [Vec3; 4],
    /// For each corner. The texture runs from (0, 0) at its top left to (1, 1).
    pub uvs: [Vec2; 4],
    /// The name of its texture. With none, it has the block's `texture` for the way that it faces.
    pub texture: Option<Arc<str>>,
    /// The biome colour that it is multiplied by. With none, its texture's `tint` applies.
    pub tint: Option<Tint>,
    /// It is multiplied by this, and by the block's `color`.
    pub color: LinearRgba,
    /// The neighbour that hides it by covering that side of the cell.
    pub cull: Option<Face>,
    /// It exists only if the block `joins` its neighbour on this side.
    pub toward: Option<Face>,
    /// With none, it is drawn in the block's layer.
    pub layer: Option<Layer>,
    /// With `false` it is lit as the ground is, whichever way it faces.
    pub shade: bool,
    /// With `false` it has the light of one cell all over, and no dark corners.
    pub ambient_occlusion: bool,
    /// How much it glows, from 0 to 15, if that is more than the block's `emission`. It lights nothing else.
    pub emission: u8,
    /// Whether it is also seen from behind.
    pub two_sided: bool,
    /// Whether it is lit as a plant is, and bends in the wind.
    pub plant: bool,
}

impl ModelQuad {
    /// A quad that is seen from one side, is shaded, and is never hidden.
    pub fn new(corners: [Vec3; 4], uvs: [Vec2; 4]) -> Self {
        Self {
            corners,
            uvs,
            texture: None,
            tint: None,
            color: LinearRgba::WHITE,
            cull: None,
            toward: None,
            layer: None,
            shade: true,
            ambient_occlusion: true,
            emission: 0,
            two_sided: false,
            plant: false,
        }
    }

    /// The same with three corners.
    pub fn triangle([a, b, c]: [Vec3; 3], [uv_a, uv_b, uv_c]: [Vec2; 3]) -> Self {
        Self::new([a, b, c, c], [uv_a, uv_b, uv_c, uv_c])
    }

    /// One side of the box from `min` to `max`, with the piece of the texture that lies behind it on a full cube.
    ///
    /// Its corners are the texture's top left, bottom left, bottom right and top right. If it lies on a side of
    /// the cell, the neighbour there hides it.
    pub fn side(face: Face, min: Vec3, max: Vec3) -> Self {
        let picks = match face {
            Face::NegX => [[0, 1, 0], [0, 0, 0], [0, 0, 1], [0, 1, 1]],
            Face::PosX => [[1, 1, 1], [1, 0, 1], [1, 0, 0], [1, 1, 0]],
            Face::NegY => [[0, 0, 1], [0, 0, 0], [1, 0, 0], [1, 0, 1]],
            Face::PosY => [[0, 1, 0], [0, 1, 1], [1, 1, 1], [1, 1, 0]],
            Face::NegZ => [[1, 1, 0], [1, 0, 0], [0, 0, 0], [0, 1, 0]],
            Face::PosZ => [[0, 1, 1], [0, 0, 1], [1, 0, 1], [1, 1, 1]],
        };
        let ends = [min, max];
        let corners = picks.map(|[x, y, z]: [usize; 3]| Vec3::new(ends[x].x, ends[y].y, ends[z].z));
        let quad = Self::new(corners, corners.map(|corner| project(face, corner)));
        Self { cull: quad.side_of_cell(), ..quad }
    }

    /// Names its texture.
    pub fn with_texture(self, name: impl Into<Arc<str>>) -> Self {
        Self { texture: Some(name.into()), ..self }
    }

    /// Sets its colour.
    pub fn with_color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into().to_linear(), ..self }
    }

    /// Moves its corners, and turns `cull` and `toward` to the nearest sides. A mirror keeps its front in front.
    pub fn transformed(mut self, transform: Affine3A) -> Self {
        let turned = |face: Face| Face::nearest(transform.transform_vector3(face.normal().as_vec3()));
        self.corners = self.corners.map(|corner| snapped(transform.transform_point3(corner)));
        (self.cull, self.toward) = (self.cull.map(turned), self.toward.map(turned));
        if transform.matrix3.determinant() < 0.0 { self.reversed() } else { self }
    }

    /// The way that it faces. It is zero if the quad has no area.
    pub fn normal(&self) -> Vec3 {
        let [a, b, c, d] = self.corners;
        (c - a).cross(d - b).normalize_or_zero()
    }

    /// Whether it has only three corners.
    pub(crate) fn is_triangle(&self) -> bool {
        self.corners[2] == self.corners[3]
    }

    pub(super) fn multiply_color(&mut self, color: LinearRgba) {
        self.color = LinearRgba::from_vec4(self.color.to_vec4() * color.to_vec4());
    }

    /// The same quad, facing the other way.
    pub(super) fn reversed(self) -> Self {
        let order = if self.is_triangle() { [1, 0, 2, 3] } else { [0, 3, 2, 1] };
        Self { corners: order.map(|index| self.corners[index]), uvs: order.map(|index| self.uvs[index]), ..self }
    }

    /// Its lowest and its highest coordinates.
    pub(super) fn bounds(&self) -> [Vec3; 2] {
        [Vec3::min, Vec3::max].map(|pick| self.corners.into_iter().fold(self.corners[0], pick))
    }

    /// The side of the cell that it lies on and looks out of, if it reaches no further than that side.
    pub(super) fn side_of_cell(&self) -> Option<Face> {
        let (face, [min, max]) = (Face::nearest(self.normal()), self.bounds());
        let level = f32::from(face.is_positive());
        let is_within = min.min_element() >= 0.0 && max.max_element() <= 1.0;
        (is_within && min[face.axis()] == level && max[face.axis()] == level).then_some(face)
    }
}

/// Takes away what rounding has added to a coordinate, so that a turned box still lies exactly on a side of its cell.
pub(super) fn snapped(point: Vec3) -> Vec3 {
    // Adding zero turns -0.0 into 0.0.
    let on_grid = (point * 256.0).round() / 256.0 + 0.0;
    Vec3::select((point - on_grid).abs().cmplt(Vec3::splat(1e-5)), on_grid, point)
}

/// Projects a point onto the texture of `face`, upright and unmirrored when seen from outside.
pub(super) fn project(face: Face, p: Vec3) -> Vec2 {
    match face {
        Face::NegX => Vec2::new(p.z, 1.0 - p.y),
        Face::PosX => Vec2::new(1.0 - p.z, 1.0 - p.y),
        Face::NegY => Vec2::new(p.x, 1.0 - p.z),
        Face::PosY => Vec2::new(p.x, p.z),
        Face::NegZ => Vec2::new(1.0 - p.x, 1.0 - p.y),
        Face::PosZ => Vec2::new(p.x, 1.0 - p.y),
    }
}
