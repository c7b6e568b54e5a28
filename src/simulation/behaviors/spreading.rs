use crate::{
    access::{BlockCursor, ReadVoxels, VoxelsMut},
    block::{Block, BlockFilter, BlockInfo},
    coords::{BlockBox, BlockPos, Face},
    simulation::{
        BlockTick,
        handlers::{Vicinity, on_random_ticks_where},
    },
};
use bevy::prelude::*;

/// How many of its 26 neighbours a block tries in one random tick.
const ATTEMPTS: usize = 4;

/// Lets a block with `spreads` take over its neighbours, on random ticks in enough light.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct SpreadingPlugin;

impl Plugin for SpreadingPlugin {
    fn build(&self, app: &mut App) {
        on_random_ticks_where(app, BlockFilter::new(|info| info.behavior().spreads.is_some()), has_room, spread);
    }
}

/// Whether any of its neighbours could be taken over.
fn has_room(land: &mut Vicinity, pos: BlockPos) -> bool {
    let Some(own) = land.info(pos) else { return false };
    let Some(rule) = &own.behavior().spreads else { return false };
    BlockBox::around(pos, 1).iter().any(|near| {
        land.info(near).is_some_and(|target| {
            rule.onto.iter().any(|filter| filter.matches(target)) && target.state() != own.state()
        }) && !land.info(near.neighbor(Face::PosY)).is_some_and(is_cover)
    })
}

fn is_cover(info: &BlockInfo) -> bool {
    info.fluid().is_some() || (info.opacity() > 1 && info.closes(Face::NegY))
}

fn spread(batch: InRef<[BlockTick]>, mut voxels: VoxelsMut) -> Result {
    let registry = voxels.registry().clone();
    let mut blocks = BlockCursor::new(batch[0].voxels(&mut voxels));
    let covers = |block: Block| block != Block::AIR && is_cover(&registry.info(block));
    for tick in batch.iter() {
        let info = registry.info(tick.block);
        let Some(rule) = info.behavior().spreads.as_ref().filter(|rule| tick.brightness() >= rule.light()) else {
            continue;
        };
        let mut roll = tick.rolls();
        for _ in 0..ATTEMPTS {
            let pos = tick.pos + (Vec3::new(roll(), roll(), roll()) * 3.0).as_ivec3() + IVec3::NEG_ONE;
            let Some(target) = blocks.block(pos).filter(|&target| target != tick.block) else { continue };
            if rule.onto.iter().any(|filter| filter.matches(&registry.info(target)))
                && !blocks.block(pos.neighbor(Face::PosY)).is_some_and(covers)
            {
                blocks.set(pos, tick.block)?;
            }
        }
    }
    Ok(())
}
