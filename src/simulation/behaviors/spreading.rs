use crate::{
    access::{BlockCursor, ReadVoxels, VoxelsMut},
    block::{Block, BlockFilter},
    coords::Face,
    simulation::{BlockTick, TickAppExt, TickKind},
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
        app.on_ticks(TickKind::Random, BlockFilter::new(|info| info.behavior().spreads.is_some()), spread);
    }
}

fn spread(batch: InRef<[BlockTick]>, mut voxels: VoxelsMut) -> Result {
    let registry = voxels.registry().clone();
    let mut blocks = BlockCursor::new(batch[0].voxels(&mut voxels));
    let is_cover = |block: Block| {
        block != Block::AIR && {
            let info = registry.info(block);
            info.fluid().is_some() || (info.opacity() > 1 && info.closes(Face::NegY))
        }
    };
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
                && !blocks.block(pos.neighbor(Face::PosY)).is_some_and(is_cover)
            {
                blocks.set(pos, tick.block)?;
            }
        }
    }
    Ok(())
}
