//! Cuts free quads into the parallelograms and triangles that the face table can hold.

use super::{FaceCover, FaceDef, Layer, ModelFace, ModelQuad, model_quad::snapped};
use crate::coords::Face;
use bevy::{
    color::ColorToComponents,
    math::{IVec3, Vec2, Vec3},
};

/// How far a quad may be from a parallelogram, by rounding.
const TOLERANCE: f32 = 1e-4;

/// A parallelogram, or the half of one at its origin, with its texture mapping.
#[derive(Clone, Copy, Debug)]
pub(super) struct Panel {
    origin: Vec3,
    edges: [Vec3; 2],
    normal: Vec3,
    uv_origin: Vec2,
    uv_edges: [Vec2; 2],
    is_triangle: bool,
}

/// It is the same for two panels that would fight over their pixels.
pub(super) type PanelKey = [IVec3; 4];

impl Panel {
    /// One parallelogram, or up to two triangles. What has no area is left out.
    pub fn cut_from(quad: &ModelQuad) -> impl Iterator<Item = Self> + use<> {
        let ([a, b, c, d], [uv_a, uv_b, uv_c, uv_d]) = (quad.corners, quad.uvs);
        let is_parallelogram =
            (a + c).abs_diff_eq(b + d, TOLERANCE) && (uv_a + uv_c).abs_diff_eq(uv_b + uv_d, TOLERANCE);
        let panels = if is_parallelogram && !quad.is_triangle() {
            [Self::spanning(quad, [0, 1, 3], false).map(Self::aligned), None]
        } else {
            [[0, 1, 2], [0, 2, 3]].map(|corners| Self::spanning(quad, corners, true))
        };
        panels.into_iter().flatten()
    }

    fn spanning(quad: &ModelQuad, corners: [usize; 3], is_triangle: bool) -> Option<Self> {
        let [origin, first, second] = corners.map(|index| snapped(quad.corners[index]));
        let [uv_origin, uv_first, uv_second] = corners.map(|index| quad.uvs[index]);
        let edges = [first - origin, second - origin];
        let normal = edges[0].cross(edges[1]).try_normalize()?;
        let uv_edges = [uv_first - uv_origin, uv_second - uv_origin];
        Some(Self { origin, edges, normal, uv_origin, uv_edges, is_triangle })
    }

    /// The same panel with its edges running along the positive plane axes of its face, as a cube's do.
    fn aligned(mut self) -> Self {
        let axes = self.facing().plane_axes();
        if self.edges[0].abs().max_position() != axes[0] {
            self.edges.swap(0, 1);
            self.uv_edges.swap(0, 1);
        }
        for (side, axis) in axes.into_iter().enumerate() {
            if self.edges[side][axis] < 0.0 {
                self.origin += self.edges[side];
                self.uv_origin += self.uv_edges[side];
                // Negating would give -0.0, which the face table tells from 0.0.
                self.edges[side] = Vec3::ZERO - self.edges[side];
                self.uv_edges[side] = Vec2::ZERO - self.uv_edges[side];
            }
        }
        self
    }

    pub fn key(&self) -> PanelKey {
        [self.origin, self.edges[0], self.edges[1], self.normal].map(|vector| (vector / TOLERANCE).round().as_ivec3())
    }

    /// The same panel, moved the way that it faces.
    pub fn lifted(self, distance: f32) -> Self {
        Self { origin: self.origin + self.normal * distance, ..self }
    }

    fn facing(&self) -> Face {
        Face::nearest(self.normal)
    }

    /// In the order of a shade's corners. A triangle has the fourth of its parallelogram.
    fn corners(&self) -> [Vec3; 4] {
        let [first, second] = self.edges;
        [Vec3::ZERO, first, second, first + second].map(|step| self.origin + step)
    }

    /// The side of the cell that it is an upright rectangle on, and what it covers of that.
    pub fn cover(&self) -> Option<(Face, FaceCover)> {
        let (side, [from, .., to]) = (self.facing(), self.corners());
        let is_upright = self.edges.iter().all(|edge| edge.cmpne(Vec3::ZERO).bitmask().count_ones() == 1);
        let is_on_side = self.origin[side.axis()] == f32::from(side.is_positive());
        (is_upright && is_on_side && !self.is_triangle).then(|| (side, FaceCover::projection(side, from, to)))
    }

    /// The side of the cell that it is exactly.
    pub fn whole_side(&self) -> Option<Face> {
        let side = self.facing();
        let is_whole = self.origin == side.normal().max(IVec3::ZERO).as_vec3()
            && self.edges == side.plane_axes().map(|axis| Vec3::AXES[axis]);
        (is_whole && !self.is_triangle).then_some(side)
    }

    /// Whether a stretched copy of it looks like several side by side.
    pub fn repeats(&self) -> bool {
        self.uv_edges.iter().all(|edge| edge.abs_diff_eq(edge.round(), TOLERANCE))
    }

    /// `quad` is the one that it was cut from.
    pub fn face_def(&self, quad: &ModelQuad, texture: u32) -> FaceDef {
        let switches = [
            (FaceDef::REVERSED, self.edges[0].cross(self.edges[1]).dot(self.normal) < 0.0),
            (FaceDef::TWO_SIDED, quad.two_sided),
            (FaceDef::PLANT, quad.plant),
            (FaceDef::TRIANGLE, self.is_triangle),
            (FaceDef::UNSHADED, !quad.shade),
        ];
        let tint = FaceDef::tint_bits(quad.tint);
        FaceDef {
            origin: self.origin.into(),
            texture,
            edge_u: self.edges[0].into(),
            flags: switches.into_iter().fold(tint, |flags, (flag, is_on)| flags | (flag * u32::from(is_on))),
            edge_v: self.edges[1].into(),
            emission: f32::from(quad.emission) / 15.0,
            uv_edges: self.uv_edges.map(Into::into),
            uv_origin: self.uv_origin.into(),
            padding: [0.0; 2],
            color: quad.color.to_f32_array(),
        }
    }

    /// What the mesher needs to know of it. Its id is left to the caller.
    pub fn model_face(&self, quad: &ModelQuad, layer: Layer) -> ModelFace {
        let (facing, corners) = (self.facing(), self.corners());
        let middle = corners[1].midpoint(corners[2])[facing.axis()];
        let looks_out = if facing.is_positive() { middle >= 1.0 } else { middle <= 0.0 };
        let is_flatly_lit = !quad.shade && !quad.ambient_occlusion && !looks_out;
        let [u, v] = facing.plane_axes();
        ModelFace {
            id: 0,
            layer,
            facing: (!quad.two_sided && !quad.plant && !is_flatly_lit).then_some(facing),
            looks_out,
            is_smooth: quad.ambient_occlusion,
            cull: quad.cull.map(|side| (side, area_behind(side, quad))),
            toward: quad.toward,
            spots: corners.map(|corner| Vec2::new(corner[u], corner[v]).clamp(Vec2::ZERO, Vec2::ONE)),
        }
    }
}

/// What a neighbour must cover of a side to hide `quad`.
fn area_behind(side: Face, quad: &ModelQuad) -> FaceCover {
    let [min, max] = quad.bounds();
    let area = FaceCover::projection(side, min, max);
    if area.is_empty() { FaceCover::FULL } else { area }
}
