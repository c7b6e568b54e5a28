//! How high a fluid stands in a cell, and which way it runs.

use crate::{
    block::{Block, Flow, Tables},
    coords::{BlockPos, Face},
};
use bevy::math::Vec3;

/// The fluid in one cell. See [`ReadVoxels::fluid`](super::ReadVoxels::fluid).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FluidCell {
    /// The block that holds it. Its [`BlockInfo`](crate::block::BlockInfo) has the fluid's name and level.
    pub block: Block,
    /// How far up the cell it reaches, from 0 to 1. It is 1 under more of the same fluid.
    pub height: f32,
    /// The way that it runs, in the world's own axes: a unit vector, or zero where it is still.
    pub flow: Vec3,
}

pub(super) fn measure(pos: BlockPos, tables: &Tables, block_at: impl Fn(BlockPos) -> Block) -> Option<FluidCell> {
    let block = block_at(pos);
    let level = tables.info(block).fluid_level()?;
    let traits = tables.traits(block);
    let level_at = |pos| {
        let other = block_at(pos);
        tables.info(other).fluid_level().filter(|_| tables.traits(other).fluid == traits.fluid)
    };
    // Falling fluid feeds its neighbours as a source does.
    let thinness = |level: u8| f32::from(level % Flow::FALLING);
    let pull = |side: Face| {
        let beside = pos.neighbor(side);
        let over_an_edge = || {
            let lower = level_at(beside.neighbor(Face::NegY)).filter(|_| !tables.info(block_at(beside)).is_solid())?;
            Some(thinness(lower) + f32::from(Flow::FALLING))
        };
        let descent = level_at(beside).map(thinness).or_else(over_an_edge).map_or(0.0, |there| there - thinness(level));
        side.normal().as_vec3() * descent
    };
    let flow = if level == Flow::FALLING { Vec3::NEG_Y } else { Face::SIDES.into_iter().map(pull).sum() };
    let is_submerged = level_at(pos.neighbor(Face::PosY)).is_some();
    let height = if is_submerged { 1.0 } else { 1.0 - f32::from(traits.fluid_drop) / 8.0 };
    Some(FluidCell { block, height, flow: flow.normalize_or_zero() })
}
