//! Flowing fluids. A cell updates a fluid's `delay` after it or a neighbour has changed, and nothing else wakes it.

mod basin;
mod drops;
mod flow;
mod mirror;
mod rules;
mod seepage;

#[cfg(feature = "internals")]
pub(super) use seepage::decode_levels;
pub(super) use seepage::is_filled_by_flow;

use super::{
    BlockDropped, BlockTick, TickSystems, Ticks, control::pass_time, handlers::BulkRule, runner::run_ticks,
    ticks::TickingWorld,
};
use crate::{
    access::{EditVoxels, ReadVoxels, VoxelsMut},
    block::{BlockFilter, BlockInfo, BlockRegistry},
    coords::BlockPos,
    journal::Cause,
    schedule::VoxelUpdate,
};
use basin::Basin;
use bevy::prelude::*;
use mirror::Mirrors;
use rules::Rules;

const FLOW: &str = "strata/flow";

/// Lets every fluid flow whose entry in a block file has `flow`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct FluidsPlugin;

impl Plugin for FluidsPlugin {
    fn build(&self, app: &mut App) {
        let before_ticks = (seepage::make_placed_blocks_sources, mirror::free_idle_mirrors).chain();
        app.init_resource::<Rules>()
            .init_resource::<Mirrors>()
            .add_systems(VoxelUpdate, before_ticks.in_set(TickSystems).after(pass_time).before(run_ticks))
            .add_message::<BlockDropped>();
        let rule = BulkRule {
            blocks: BlockFilter::new(|info| info.fluid().is_some()),
            channel: FLOW,
            fixed_delay: delay_unless_it_mixes,
            on_neighbor: app.world_mut().register_system(stir),
            on_due: app.world_mut().register_system(flow),
        };
        rule.add_to(app);
    }
}

/// For such a fluid, [`stir`] would only schedule.
fn delay_unless_it_mixes(info: &BlockInfo, registry: &BlockRegistry) -> Option<u32> {
    registry.flow(info.fluid()?).filter(|flow| flow.mixes.is_empty()).map(|flow| flow.delay())
}

/// Mixes fluids at once, and schedules the rest.
fn stir(
    batch: InRef<[BlockTick]>,
    mut voxels: VoxelsMut,
    mut rules: ResMut<Rules>,
    mut mirrors: ResMut<Mirrors>,
    mut ticks: Ticks,
) -> Result {
    rules.refresh(voxels.registry());
    let mut basin = Basin::new(mirrors.open(batch[0].world, batch[0].voxels(&mut voxels)), &rules);
    let mut unmixed = Vec::new();
    for tick in batch.iter() {
        if let Some(fluid) = rules.fluid_in(tick.block)
            && !basin.mix(tick.pos, fluid)
        {
            unmixed.push((tick.pos, fluid.delay));
        }
    }
    basin.finish()?;
    for (pos, delay) in unmixed {
        ticks.schedule_on(FLOW, pos, delay)?;
    }
    Ok(())
}

fn flow(
    due: InRef<[BlockPos]>,
    ticking: Res<TickingWorld>,
    mut voxels: VoxelsMut,
    mut rules: ResMut<Rules>,
    mut mirrors: ResMut<Mirrors>,
    mut ticks: Ticks,
    mut dropped: MessageWriter<BlockDropped>,
) -> Result {
    rules.refresh(voxels.registry());
    let world = ticking.0.expect("only a tick runs it");
    let mut basin = Basin::new(mirrors.open(world, voxels.in_world_mut(world).caused_by(Cause::Tick)), &rules);
    basin.update_all(&due);
    let aftermath = basin.finish()?;
    dropped.write_batch(aftermath.washed_away.into_iter().map(|(pos, block)| BlockDropped { world, pos, block }));
    for pos in aftermath.changed_unseen {
        ticks.wake(pos)?;
    }
    Ok(())
}
