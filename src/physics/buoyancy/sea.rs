//! How deep the parts of a body are in a world's fluids.

use crate::{
    access::{BlockCursor, ReadVoxels, VoxelView},
    block::BlockTable,
    coords::{BlockPos, Placement},
    motion::Float,
};
use bevy::{math::DVec3, prelude::*};
use bevy_rapier3d::parry::math::Pose;

/// These are half heights, in blocks. A hold fills as the surface passes through a band around its rim.
const RIM_BAND: f64 = 0.125;
const THINNEST: f64 = 0.01;
const THICKEST: f64 = 32.0;

pub(super) struct Sea<'a> {
    cursor: BlockCursor<VoxelView<'a>>,
    has_fluid: &'a BlockTable<bool>,
    placement: Placement,
}

pub(super) struct Dip {
    /// How much of a float displaces fluid.
    pub share: f32,
    /// In global space. It has length one, or none.
    pub flow: Vec3,
}

impl<'a> Sea<'a> {
    pub fn new(voxels: VoxelView<'a>, has_fluid: &'a BlockTable<bool>) -> Self {
        Self { placement: voxels.placement(), cursor: BlockCursor::new(voxels), has_fluid }
    }

    pub fn voxels(&self) -> &VoxelView<'a> {
        self.cursor.voxels()
    }

    /// None for a float that displaces nothing.
    pub fn dip(&mut self, pose: &Pose, float: &Float) -> Option<Dip> {
        let rise_along = |edge: Vec3| self.placement.vector_to_local(pose.rotation * edge).y.abs();
        let half_height: f64 = Vec3::AXES.map(|axis| rise_along(axis * float.half_size)).iter().sum();
        let mut dip = self.along(pose.transform_point(float.center), half_height.clamp(THINNEST, THICKEST));
        if let Some(rim) = float.rim.filter(|_| dip.share > 0.0) {
            dip.share *= 1.0 - self.along(pose.transform_point(float.center.with_y(rim)), RIM_BAND).share;
        }
        (dip.share > 0.0).then_some(dip)
    }

    /// Follows the upright line through `center` down.
    fn along(&mut self, center: Vec3, half_height: f64) -> Dip {
        let middle = self.placement.to_local(center);
        let (bottom, top) = (middle.y - half_height, middle.y + half_height);
        let (mut depth, mut flow, mut is_under_fluid) = (0.0, DVec3::ZERO, false);
        for y in (bottom.floor() as i32..=top.floor() as i32).rev() {
            let pos = BlockPos { y, ..BlockPos::containing_exactly(middle) };
            let is_wet = self.cursor.block(pos).is_some_and(|block| self.has_fluid[block]);
            let mut height = f64::from(is_wet);
            // Measuring a cell reads its neighbours too, so that is kept for the top of the fluid.
            if is_wet
                && !is_under_fluid
                && let Ok(Some(fluid)) = self.cursor.voxels().fluid(pos)
            {
                height = fluid.height.into();
                flow = self.placement.vector_to_global(fluid.flow).normalize_or_zero();
            }
            depth += ((f64::from(y) + height).min(top) - f64::from(y).max(bottom)).max(0.0);
            is_under_fluid = is_wet;
        }
        Dip { share: (depth / (2.0 * half_height)) as f32, flow: flow.as_vec3() }
    }
}
