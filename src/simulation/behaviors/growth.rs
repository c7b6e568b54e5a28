use crate::{
    access::{EditVoxels, ReadVoxels, VoxelsMut},
    block::BlockFilter,
    simulation::{BlockTick, TickAppExt, TickKind},
};
use bevy::prelude::*;

/// Advances the property that a block's `grows` names, on random ticks in enough light.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct GrowthPlugin;

impl Plugin for GrowthPlugin {
    fn build(&self, app: &mut App) {
        app.on_tick(TickKind::Random, BlockFilter::new(|info| info.behavior().grows.is_some()), grow);
    }
}

fn grow(In(tick): In<BlockTick>, mut voxels: VoxelsMut) -> Result {
    let info = voxels.registry().info(tick.block);
    if let Some(growth) = &info.behavior().grows
        && tick.brightness() >= growth.light()
        && tick.rolls()() < growth.chance
        && let Some(grown) = voxels.registry().with_next(tick.block, &growth.property)
    {
        tick.voxels(&mut voxels).set(tick.pos, grown)?;
    }
    Ok(())
}
