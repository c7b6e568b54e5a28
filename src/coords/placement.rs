use super::position::BlockPos;
use bevy::{
    math::{DAffine3, DMat3, DVec3},
    transform::components::GlobalTransform,
};

/// Where a world stands: the conversion between its own coordinates and global space.
///
/// Rays, loaders, colliders and drawing all convert through it. It works in `f64`, so they agree on the block that a
/// point is in, however far the world is shifted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    to_global: DAffine3,
    /// Undoes the rotation and the scale. The translation is taken off first, while it is still exact.
    to_local: DMat3,
}

impl Placement {
    /// The placement of a world with this transform.
    pub fn new(transform: &GlobalTransform) -> Self {
        let to_global = transform.affine().as_daffine3();
        Self { to_global, to_local: to_global.matrix3.inverse() }
    }

    /// A point in global space, in the world's own coordinates.
    pub fn to_local(&self, point: impl Into<DVec3>) -> DVec3 {
        self.to_local * (point.into() - self.to_global.translation)
    }

    /// A point of the world, in global space.
    pub fn to_global(&self, point: impl Into<DVec3>) -> DVec3 {
        self.to_global.transform_point3(point.into())
    }

    /// A direction or a velocity in global space, in the world's own axes and units.
    pub fn vector_to_local(&self, vector: impl Into<DVec3>) -> DVec3 {
        self.to_local * vector.into()
    }

    /// A direction or a velocity of the world, in global space.
    pub fn vector_to_global(&self, vector: impl Into<DVec3>) -> DVec3 {
        self.to_global.transform_vector3(vector.into())
    }

    /// The normal of one of the world's planes, in global space and of length one.
    pub fn normal_to_global(&self, normal: impl Into<DVec3>) -> DVec3 {
        (self.to_local.transpose() * normal.into()).normalize_or_zero()
    }

    /// The three edges of a block, in global space.
    pub(crate) fn block_edges(&self) -> DMat3 {
        self.to_global.matrix3
    }

    /// How far a sphere of radius one reaches along each of the world's axes.
    pub(crate) fn blocks_per_unit(&self) -> DVec3 {
        [0, 1, 2].map(|axis| self.to_local.row(axis).length()).into()
    }

    /// The block that contains a point in global space. For NaN it is out of every world's bounds.
    pub fn block_at(&self, point: impl Into<DVec3>) -> BlockPos {
        BlockPos::containing_exactly(self.to_local(point))
    }
}
