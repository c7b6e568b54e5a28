//! Flowing fluids. A cell updates a fluid's `delay` after it or a neighbour has changed, and nothing else wakes it.

mod basin;
mod drops;
mod flow;
mod rules;
mod seepage;

pub(super) use seepage::is_filled_by_flow;

use super::{BlockDropped, BlockTick, TickAppExt, TickKind, TickSystems, Ticks, control::pass_time, runner::run_ticks};
use crate::{
    access::{ReadVoxels, VoxelsMut},
    block::BlockFilter,
    schedule::VoxelUpdate,
};
use basin::Basin;
use bevy::prelude::*;
use rules::Rules;

const FLOW: &str = "strata/flow";

/// Lets every fluid flow whose entry in a block file has `flow`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FluidsPlugin;

impl Plugin for FluidsPlugin {
    fn build(&self, app: &mut App) {
        let wet = BlockFilter::new(|info| info.fluid().is_some());
        let before_ticks = seepage::make_placed_blocks_sources.in_set(TickSystems).after(pass_time).before(run_ticks);
        app.init_resource::<Rules>()
            .add_systems(VoxelUpdate, before_ticks)
            .add_message::<BlockDropped>()
            .on_ticks(TickKind::Neighbor, wet.clone(), stir)
            .on_ticks(TickKind::Channel(FLOW), wet, flow);
    }
}

/// Mixes fluids at once, and schedules the rest.
fn stir(batch: InRef<[BlockTick]>, mut voxels: VoxelsMut, mut rules: ResMut<Rules>, mut ticks: Ticks) -> Result {
    rules.refresh(voxels.registry());
    let mut basin = Basin::new(batch[0].voxels(&mut voxels), &rules);
    for tick in batch.iter() {
        if let Some(fluid) = rules.fluid_in(tick.block)
            && !basin.mix(tick.pos, fluid)?
        {
            ticks.schedule_on(FLOW, tick.pos, fluid.delay)?;
        }
    }
    Ok(())
}

fn flow(
    batch: InRef<[BlockTick]>,
    mut voxels: VoxelsMut,
    mut rules: ResMut<Rules>,
    mut ticks: Ticks,
    mut dropped: MessageWriter<BlockDropped>,
) -> Result {
    rules.refresh(voxels.registry());
    let world = batch[0].world;
    let mut basin = Basin::new(batch[0].voxels(&mut voxels), &rules);
    batch.iter().try_for_each(|tick| basin.update(tick.pos))?;
    let aftermath = basin.finish();
    dropped.write_batch(aftermath.washed_away.into_iter().map(|(pos, block)| BlockDropped { world, pos, block }));
    for pos in aftermath.changed_unseen {
        ticks.wake(pos)?;
    }
    Ok(())
}
