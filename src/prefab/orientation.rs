use crate::coords::{BlockBox, BlockPos, Face};
use bevy::prelude::*;
use core::f32::consts::FRAC_1_SQRT_2;

/// One of the eight ways to turn and mirror a build while up stays up.
///
/// It first swaps east and west if it mirrors, and then turns clockwise as seen from above: north becomes east.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Orientation {
    quarter_turns: u8,
    is_mirrored: bool,
}

impl Orientation {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::turned(0);
    /// Swaps east and west.
    pub const MIRROR_X: Self = Self { quarter_turns: 0, is_mirrored: true };
    /// Swaps north and south.
    pub const MIRROR_Z: Self = Self::MIRROR_X.then(Self::turned(2));
    /// The four turns, and then the same mirrored.
    pub const ALL: [Self; 8] = [
        Self::turned(0),
        Self::turned(1),
        Self::turned(2),
        Self::turned(3),
        Self::MIRROR_X,
        Self::MIRROR_X.then(Self::turned(1)),
        Self::MIRROR_Z,
        Self::MIRROR_X.then(Self::turned(3)),
    ];

    /// Turns clockwise, or the other way for a negative number.
    pub const fn turned(quarter_turns: i32) -> Self {
        Self { quarter_turns: quarter_turns.rem_euclid(4) as u8, is_mirrored: false }
    }

    /// The turn that takes one face to another. None between a side and the top or bottom, or from top to bottom.
    pub fn turning(from: Face, to: Face) -> Option<Self> {
        (0..4).map(Self::turned).find(|turn| turn.face(from) == to)
    }

    /// From 0 to 3.
    pub const fn quarter_turns(self) -> i32 {
        self.quarter_turns as i32
    }

    /// Whether it swaps left and right.
    pub const fn is_mirrored(self) -> bool {
        self.is_mirrored
    }

    /// This one followed by `next`.
    pub const fn then(self, next: Self) -> Self {
        // In a mirror, the earlier turn runs the other way.
        let earlier = if next.is_mirrored { -self.quarter_turns() } else { self.quarter_turns() };
        Self { is_mirrored: self.is_mirrored != next.is_mirrored, ..Self::turned(earlier + next.quarter_turns()) }
    }

    /// The one that undoes it.
    pub const fn inverse(self) -> Self {
        if self.is_mirrored { self } else { Self::turned(-self.quarter_turns()) }
    }

    /// Where a direction or an offset goes.
    #[inline]
    pub fn vector(self, vector: IVec3) -> IVec3 {
        let x = if self.is_mirrored { -vector.x } else { vector.x };
        let (x, z) = match self.quarter_turns {
            0 => (x, vector.z),
            1 => (-vector.z, x),
            2 => (-x, -vector.z),
            _ => (vector.z, -x),
        };
        IVec3::new(x, vector.y, z)
    }

    /// Where a face looks afterwards.
    pub fn face(self, face: Face) -> Face {
        let normal = self.vector(face.normal());
        Face::ALL.into_iter().find(|face| face.normal() == normal).expect("a normal stays on an axis")
    }

    /// The size of a box afterwards.
    pub fn size(self, size: IVec3) -> IVec3 {
        self.vector(size).abs()
    }

    /// Where a cell of a box of this size goes. The box has its lowest corner at the origin, before and after.
    #[inline]
    pub fn cell(self, pos: impl Into<BlockPos>, size: IVec3) -> BlockPos {
        let lowest = self.vector(size - 1).min(IVec3::ZERO);
        (self.vector(pos.into().as_ivec3()) - lowest).into()
    }

    /// [`Self::cell`] for a part of the box.
    pub fn area(self, area: BlockBox, size: IVec3) -> BlockBox {
        BlockBox::new(self.cell(area.min(), size), self.cell(area.max(), size))
    }

    /// Moves a transform about the origin. A mirror moves and turns it as its image, and leaves its scale.
    pub fn transform(self, mut transform: Transform) -> Transform {
        // Not from sines, whose last bit differs between platforms.
        const TURNS: [Quat; 4] = [
            Quat::IDENTITY,
            Quat::from_xyzw(0.0, -FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
            Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
            Quat::from_xyzw(0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2),
        ];
        if self.is_mirrored {
            let [x, y, z, w] = transform.rotation.to_array();
            transform.rotation = Quat::from_xyzw(x, -y, -z, w);
        }
        let [east, south] = [IVec3::X, IVec3::Z].map(|axis| self.vector(axis).as_vec3());
        let Vec3 { x, y, z } = transform.translation;
        let translation = east * x + Vec3::Y * y + south * z;
        Transform { translation, rotation: TURNS[usize::from(self.quarter_turns)] * transform.rotation, ..transform }
    }

    /// Its place in [`Self::ALL`].
    pub(super) fn index(self) -> usize {
        usize::from(self.is_mirrored) * 4 + usize::from(self.quarter_turns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn orientations_compose_and_invert_as_they_move_cells() {
        let (size, pos) = (IVec3::new(5, 3, 9), BlockPos::new(1, 2, 3));
        assert_eq!(Orientation::turned(1).face(Face::NegZ), Face::PosX);
        assert_eq!(Orientation::turned(1).cell(pos, size), BlockPos::new(5, 2, 1));
        assert_eq!(Orientation::MIRROR_Z.cell(pos, size), BlockPos::new(1, 2, 5));
        assert_eq!(Orientation::turning(Face::PosX, Face::NegZ), Some(Orientation::turned(-1)));
        for (index, first) in Orientation::ALL.into_iter().enumerate() {
            assert_eq!((first.index(), first.then(first.inverse())), (index, Orientation::IDENTITY));
            for second in Orientation::ALL {
                assert_eq!(first.then(second).cell(pos, size), second.cell(first.cell(pos, size), first.size(size)));
            }
        }
    }

    #[test]
    fn a_transform_stands_and_looks_as_its_vectors_do() {
        let (place, view) = (IVec3::new(1, 2, 3), IVec3::new(4, 1, -2));
        let transform = Transform::from_translation(place.as_vec3()).looking_to(view.as_vec3(), Vec3::Y);
        for orientation in Orientation::ALL {
            let moved = orientation.transform(transform);
            assert_eq!(moved.translation, orientation.vector(place).as_vec3());
            assert!(moved.forward().abs_diff_eq(orientation.vector(view).as_vec3().normalize(), 1e-5));
        }
    }
}
