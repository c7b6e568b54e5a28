use super::BlockDropped;
use crate::{
    access::{EditVoxels, ReadVoxels, Voxels, VoxelsMut},
    block::{Block, BlockFilter},
    coords::{BlockPos, Face},
    simulation::{BlockTick, TickAppExt, TickKind, Ticks},
};
use bevy::prelude::*;

const FALL: &str = "strata/fall";
const TICKS_PER_BLOCK: u32 = 2;

/// Lets blocks with `falls: true` fall. They are blocks all the way down, so a save in mid-fall loses none.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FallingBlocksPlugin;

impl Plugin for FallingBlocksPlugin {
    fn build(&self, app: &mut App) {
        let loose = BlockFilter::new(|info| info.behavior().falls);
        app.add_message::<BlockDropped>().on_ticks(TickKind::Neighbor, loose.clone(), loosen).on_tick(
            TickKind::Channel(FALL),
            loose,
            fall,
        );
    }
}

fn loosen(batch: InRef<[BlockTick]>, voxels: Voxels, mut ticks: Ticks) -> Result {
    for tick in batch.iter().filter(|tick| next_place(&voxels.in_world(tick.world), tick.pos).is_some()) {
        ticks.schedule_on(FALL, tick.pos, TICKS_PER_BLOCK)?;
    }
    Ok(())
}

fn fall(In(tick): In<BlockTick>, mut voxels: VoxelsMut, mut dropped: MessageWriter<BlockDropped>) -> Result {
    let mut voxels = tick.voxels(&mut voxels);
    // Moving a block would break its entity.
    let (Some(pos), None) = (next_place(&voxels, tick.pos), voxels.block_entity(tick.pos)?) else { return Ok(()) };
    voxels.set(tick.pos, Block::AIR)?;
    let block = voxels.set(pos, tick.block)?;
    if voxels.registry().info(block).has_shape() {
        dropped.write(BlockDropped { world: tick.world, pos, block });
    }
    Ok(())
}

/// The cell below, if that gives way. A block sinks through fluid at once, so that it displaces only one cell of it.
fn next_place(voxels: &impl ReadVoxels, mut pos: BlockPos) -> Option<BlockPos> {
    let mut lowest = None;
    loop {
        pos = pos.neighbor(Face::NegY);
        let Ok(block) = voxels.block(pos) else { return lowest };
        let info = voxels.registry().info(block);
        if info.has_shape() && !info.behavior().fragile {
            return lowest;
        }
        if info.has_shape() || info.fluid().is_none() {
            return Some(pos);
        }
        lowest = Some(pos);
    }
}
