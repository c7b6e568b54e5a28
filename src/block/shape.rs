//! The space a block takes up.

use super::model_quad::snapped;
use crate::coords::Face;
use bevy::math::{Affine3A, BVec3, Vec3, bounding::Aabb3d};

/// One box of a block's shape. Its cell runs from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ShapeBox {
    pub min: Vec3,
    pub max: Vec3,
    /// It exists only when the block joins its neighbour on this side.
    pub toward: Option<Face>,
    /// False for plants and leaning parts, which only rays hit.
    pub solid: bool,
}

impl ShapeBox {
    pub fn has_volume(&self) -> bool {
        self.solid && self.min.cmplt(self.max).all()
    }

    pub fn aabb(&self) -> Aabb3d {
        Aabb3d { min: self.min.into(), max: self.max.into() }
    }

    pub(super) fn within_cell(self) -> Self {
        let [min, max] = [self.min, self.max].map(|corner| snapped(corner).clamp(Vec3::ZERO, Vec3::ONE));
        Self { min, max, ..self }
    }

    /// The upright box around this one once it is moved.
    pub(super) fn transformed(self, transform: Affine3A) -> Self {
        let corners: [Vec3; 8] = core::array::from_fn(|index| {
            let is_high = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
            snapped(transform.transform_point3(Vec3::select(is_high, self.max, self.min)))
        });
        let [min, max] = [Vec3::min, Vec3::max].map(|pick| corners.into_iter().fold(corners[0], pick));
        let toward = self.toward.map(|face| Face::nearest(transform.transform_vector3(face.normal().as_vec3())));
        Self { min, max, toward, ..self }
    }
}

impl From<Aabb3d> for ShapeBox {
    fn from(aabb: Aabb3d) -> Self {
        Self { min: snapped(aabb.min.into()), max: snapped(aabb.max.into()), toward: None, solid: true }
    }
}

/// Which of the 16×16 patches of a cell's side something covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FaceCover([u16; 16]);

impl FaceCover {
    pub const FULL: Self = Self([u16::MAX; 16]);

    /// The patches of `face` whose middles the box from `min` to `max` projects onto.
    pub fn projection(face: Face, min: Vec3, max: Vec3) -> Self {
        let [min, max] = [min, max].map(|corner| corner.clamp(Vec3::ZERO, Vec3::ONE));
        let [u, v] = face.plane_axes().map(|axis| (min[axis] * 16.0).round() as u32..(max[axis] * 16.0).round() as u32);
        let row = u.fold(0, |row, bit| row | 1 << bit.min(15));
        Self(core::array::from_fn(|index| if v.contains(&(index as u32)) { row } else { 0 }))
    }

    /// What the boxes that are always there cover of the cell's side.
    pub fn of(face: Face, boxes: &[ShapeBox]) -> Self {
        let (axis, side) = (face.axis(), f32::from(face.is_positive()));
        let touches = |b: &&ShapeBox| (b.min[axis]..=b.max[axis]).contains(&side);
        let fixed = boxes.iter().filter(|b| b.has_volume() && b.toward.is_none());
        fixed.filter(touches).fold(Self::default(), |cover, b| cover.union(Self::projection(face, b.min, b.max)))
    }

    pub fn union(self, other: Self) -> Self {
        Self(core::array::from_fn(|row| self.0[row] | other.0[row]))
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(core::array::from_fn(|row| self.0[row] & other.0[row]))
    }

    pub fn includes(self, other: Self) -> bool {
        !self.is_empty() && self.union(other) == self
    }

    pub fn is_full(self) -> bool {
        self == Self::FULL
    }

    pub fn is_empty(self) -> bool {
        self.0 == [0; 16]
    }
}
