use super::BlockDropped;
use crate::{
    access::{EditVoxels, ReadVoxels, VoxelsMut},
    block::{Block, BlockFilter, BlockInfo, Support, SupportSide},
    coords::{BlockPos, Face},
    simulation::{BlockTick, TickAppExt, TickKind, fluids::is_filled_by_flow},
};
use bevy::prelude::*;

/// Drops the blocks that have lost a neighbour which their `needs` lists.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SupportPlugin;

impl Plugin for SupportPlugin {
    fn build(&self, app: &mut App) {
        let needy = BlockFilter::new(|info| !info.behavior().needs.is_empty());
        app.add_message::<BlockDropped>().on_tick(TickKind::Neighbor, needy, drop_unless_held);
    }
}

fn drop_unless_held(
    In(tick): In<BlockTick>,
    mut voxels: VoxelsMut,
    mut dropped: MessageWriter<BlockDropped>,
) -> Result {
    let mut voxels = tick.voxels(&mut voxels);
    let info = voxels.registry().info(tick.block);
    if info.behavior().needs.iter().all(|support| is_there(support, tick.pos, &info, &voxels)) {
        return Ok(());
    }
    // A source stays behind. A flow comes back by itself.
    let own_fluid = info.fluid().filter(|_| !is_filled_by_flow(&mut voxels, tick.pos));
    let source = own_fluid.and_then(|fluid| Some(voxels.registry().flow(fluid)?.source(fluid)));
    let remains = source.map_or(Ok(Block::AIR), |source| voxels.registry().get(&source))?;
    voxels.set(tick.pos, remains)?;
    dropped.write(BlockDropped { world: tick.world, pos: tick.pos, block: tick.block });
    Ok(())
}

/// What cannot be known, such as the cell under the world's floor, counts as there.
fn is_there(support: &Support, pos: BlockPos, info: &BlockInfo, voxels: &impl ReadVoxels) -> bool {
    let side = match support.side {
        SupportSide::Below => Some(Face::NegY),
        SupportSide::Above => Some(Face::PosY),
        SupportSide::Behind => info.facing().map(Face::opposite),
    };
    let Some(Ok(neighbor)) = side.map(|side| voxels.block(pos.neighbor(side))) else { return true };
    let neighbor = voxels.registry().info(neighbor);
    if support.of.is_empty() { neighbor.is_solid() } else { support.of.iter().any(|filter| filter.matches(&neighbor)) }
}
