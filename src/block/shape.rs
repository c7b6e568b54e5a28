//! The space a block takes up.

use crate::coords::Face;
use bevy::math::Vec3;

/// One box of a block's shape, within the unit cell.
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
    pub fn is_full(&self) -> bool {
        self.solid && self.toward.is_none() && self.min == Vec3::ZERO && self.max == Vec3::ONE
    }

    pub fn has_volume(&self) -> bool {
        self.solid && self.min.cmplt(self.max).all()
    }
}

/// Which of the 16×16 patches of a cell's side something covers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FaceCover([u16; 16]);

impl FaceCover {
    /// The patches of `face` whose middles the box from `min` to `max` projects onto.
    pub fn projection(face: Face, min: Vec3, max: Vec3) -> Self {
        let [u, v] = face.plane_axes().map(|axis| (min[axis] * 16.0).round() as u32..(max[axis] * 16.0).round() as u32);
        let row = u.fold(0, |row, bit| row | 1 << bit.min(15));
        Self(core::array::from_fn(|index| if v.contains(&(index as u32)) { row } else { 0 }))
    }

    /// What the boxes that are always there cover of the cell's side.
    pub fn of(face: Face, boxes: &[ShapeBox]) -> Self {
        let touches =
            |b: &&ShapeBox| if face.is_positive() { b.max[face.axis()] == 1.0 } else { b.min[face.axis()] == 0.0 };
        let fixed = boxes.iter().filter(|b| b.has_volume() && b.toward.is_none());
        fixed.filter(touches).fold(Self::default(), |cover, b| cover.union(Self::projection(face, b.min, b.max)))
    }

    pub fn union(self, other: Self) -> Self {
        Self(core::array::from_fn(|row| self.0[row] | other.0[row]))
    }

    pub fn includes(self, other: Self) -> bool {
        !self.is_empty() && self.union(other) == self
    }

    pub fn is_full(self) -> bool {
        self.0 == [u16::MAX; 16]
    }

    pub fn is_empty(self) -> bool {
        self.0 == [0; 16]
    }
}
