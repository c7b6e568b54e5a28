//! Where the faces of elements lie, and what they show of their textures.

use super::model::{Element, ElementFace};
use crate::{block::ModelQuad, coords::Face};
use bevy::math::{Affine3A, Mat3, Vec2, Vec3, bounding::Aabb3d};
use core::f32::consts::FRAC_PI_2;

const MIDDLE: Vec3 = Vec3::splat(0.5);

/// A blockstate's turn about the middle of the block.
#[derive(Clone, Copy)]
pub(super) struct Turn(Affine3A);

impl Turn {
    /// Clockwise about x, then y, then z.
    pub fn new(quarter_turns: [u8; 3]) -> Self {
        let [x, y, z] = quarter_turns.map(|turns| f32::from(turns) * -FRAC_PI_2);
        let near = Mat3::from_rotation_z(z) * Mat3::from_rotation_y(y) * Mat3::from_rotation_x(x);
        // Exact, so that a face on the block's border stays on it.
        let matrix = Mat3::from_cols(near.x_axis.round(), near.y_axis.round(), near.z_axis.round());
        Self(Affine3A::from_mat3_translation(matrix, MIDDLE - matrix * MIDDLE))
    }

    fn side(self, side: Face) -> Face {
        let normal = self.0.transform_vector3(side.normal().as_vec3()).as_ivec3();
        Face::ALL.into_iter().find(|turned| turned.normal() == normal).expect("a quarter turn takes sides to sides")
    }

    /// Moves a point of the texture as if that were painted on `side`, and were read from where the side ends up.
    fn locked(self, side: Face, uv: Vec2) -> Vec2 {
        let frame = |side: Face| {
            let [top_left, bottom_left, _, top_right] = ModelQuad::side(side, Vec3::ZERO, Vec3::ONE).corners;
            (top_left, top_right - top_left, bottom_left - top_left)
        };
        let (origin, right, down) = frame(side);
        let point = self.0.transform_point3(origin + right * uv.x + down * uv.y);
        let (origin, right, down) = frame(self.side(side));
        Vec2::new((point - origin).dot(right), (point - origin).dot(down))
    }
}

impl Element {
    /// One of its faces, with no texture yet.
    pub fn quad(&self, face: &ElementFace, turn: Turn, locks_uvs: bool) -> ModelQuad {
        let mut quad = ModelQuad::side(face.side, self.from / 16.0, self.to / 16.0);
        if let Some([left, top, right, bottom]) = face.uv {
            quad.uvs = [[left, top], [left, bottom], [right, bottom], [right, top]].map(|uv| Vec2::from(uv) / 16.0);
        }
        quad.uvs.rotate_left(face.quarter_turns.into());
        if locks_uvs {
            quad.uvs = quad.uvs.map(|uv| turn.locked(face.side, uv));
        }
        quad.corners = quad.corners.map(|corner| self.place(corner, turn));
        quad.cull = face.cull.map(|side| turn.side(side));
        quad
    }

    /// The box around it, cut off at the cell. None if it lies outside.
    pub fn bounds(&self, turn: Turn) -> Option<Aabb3d> {
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for side in [Face::NegY, Face::PosY] {
            for corner in ModelQuad::side(side, self.from / 16.0, self.to / 16.0).corners {
                let corner = self.place(corner, turn);
                (min, max) = (min.min(corner), max.max(corner));
            }
        }
        let (min, max) = (min.max(Vec3::ZERO), max.min(Vec3::ONE));
        min.cmple(max).all().then(|| Aabb3d { min: min.into(), max: max.into() })
    }

    /// Artists give a sheet a little thickness, so that its two sides do not flicker.
    pub fn is_sheet(&self) -> bool {
        (self.to - self.from).abs().min_element() < 0.25
    }

    pub fn fills_cell(&self) -> bool {
        self.rotation.is_none() && self.from == Vec3::ZERO && self.to == Vec3::splat(16.0)
    }

    fn place(&self, corner: Vec3, turn: Turn) -> Vec3 {
        let rotated = self.rotation.map_or(corner, |rotation| rotation.transform_point3(corner * 16.0) / 16.0);
        // A rotation can swing a corner past where models may reach.
        turn.0.transform_point3(rotated.clamp(Vec3::NEG_ONE, Vec3::splat(2.0)))
    }
}
