use bevy::{math::IVec3, reflect::prelude::*};
use core::fmt;
use serde::{Deserialize, Serialize};

/// One of the six sides of a block, named after its outward normal.
///
/// It displays as `+x`, `-y` and so on. Block files use the compass names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Face {
    /// West.
    #[serde(rename = "West")]
    NegX,
    /// East.
    #[serde(rename = "East")]
    PosX,
    /// Down.
    #[serde(rename = "Down")]
    NegY,
    /// Up.
    #[serde(rename = "Up")]
    PosY,
    /// North.
    #[serde(rename = "North")]
    NegZ,
    /// South.
    #[serde(rename = "South")]
    PosZ,
}

impl Face {
    /// All six faces.
    pub const ALL: [Self; 6] = [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// The four faces whose normals are level.
    pub const SIDES: [Self; 4] = [Self::NegX, Self::PosX, Self::NegZ, Self::PosZ];

    /// The outward unit normal.
    pub const fn normal(self) -> IVec3 {
        [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z][self as usize]
    }

    /// The face on the other side of the block.
    pub const fn opposite(self) -> Self {
        // The two faces of an axis differ only in the lowest bit of their number.
        Self::ALL[self as usize ^ 1]
    }

    /// Its name as the value of a property such as `facing`: `west`, `east`, `down`, `up`, `north` or `south`.
    pub const fn compass_name(self) -> &'static str {
        ["west", "east", "down", "up", "north", "south"][self as usize]
    }

    pub(crate) const fn on_axis(axis: usize, positive: bool) -> Self {
        Self::ALL[axis * 2 + positive as usize]
    }

    /// The face whose normal is nearest to `direction`.
    pub(crate) fn nearest(direction: bevy::math::Vec3) -> Self {
        let axis = direction.abs().max_position();
        Self::on_axis(axis, direction[axis] > 0.0)
    }

    /// 0 for x, 1 for y and 2 for z.
    pub(crate) const fn axis(self) -> usize {
        self as usize / 2
    }

    pub(crate) const fn is_positive(self) -> bool {
        self as usize & 1 == 1
    }

    /// The two axes that span the face. Quads grow along the first, then the second.
    pub(crate) const fn plane_axes(self) -> [usize; 2] {
        const X: usize = 0;
        const Y: usize = 1;
        const Z: usize = 2;
        [[Z, Y], [X, Z], [X, Y]][self.axis()]
    }
}

impl fmt::Display for Face {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["-x", "+x", "-y", "+y", "-z", "+z"][*self as usize])
    }
}
