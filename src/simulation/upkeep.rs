//! Keeps a world's simulation in step with its journal and its save.

use super::{
    agenda::{Agenda, News},
    control::Simulation,
    handlers::Handlers,
    runner::Progress,
    ticks::Requests,
};
use crate::{
    access::{EditVoxels, VoxelsMut},
    schedule::{BudgetStage, FrameClock},
    store::WorldStore,
};
use bevy::{ecs::query::QueryData, prelude::*};

const CLOCK_KEY: &str = "strata/tick";
const PUTTING_AWAY: BudgetStage = BudgetStage::new("store_ticks");

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Simulated {
    pub world: Entity,
    pub simulation: &'static mut Simulation,
    pub agenda: &'static mut Agenda,
    pub progress: &'static mut Progress,
    requests: &'static mut Requests,
    store: &'static mut WorldStore,
}

impl SimulatedItem<'_, '_> {
    /// Puts the edits and the requests so far on the agenda.
    pub fn catch_up(&mut self, voxels: &mut impl EditVoxels, handlers: &Handlers) -> News {
        let read_clock = || {
            let saved = self.store.data::<u64>(CLOCK_KEY);
            saved.inspect_err(|error| error!("the count of ticks starts again: {error}")).ok().flatten().unwrap_or(0)
        };
        let mut now = self.progress.now;
        let news = self.agenda.follow(voxels, handlers, &mut now, read_clock);
        if news.has_restarted {
            *self.progress = Progress::at(now);
        }
        if news.has_waking_edits {
            self.progress.note_edit();
        }
        self.simulation.bypass_change_detection().now = now;
        self.agenda.take_requests(&mut self.requests, voxels, now);
        news
    }
}

pub(super) fn put_away(
    mut worlds: Query<Simulated>,
    mut voxels: VoxelsMut,
    handlers: Res<Handlers>,
    clock: Res<FrameClock>,
) {
    clock.charge(PUTTING_AWAY, || {
        for mut world in &mut worlds {
            let mut voxels = voxels.in_world_mut(world.world);
            world.catch_up(&mut voxels, &handlers);
            let now = world.progress.now;
            world.agenda.put_away(&mut voxels, now);
            if core::mem::replace(&mut world.progress.saved_clock, now) != now
                && let Err(error) = world.store.set_data(CLOCK_KEY, &now)
            {
                error_once!("the count of ticks is not saved: {error}");
            }
        }
    });
}
