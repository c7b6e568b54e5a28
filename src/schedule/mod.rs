//! What to load, in which order, and how much of each frame that may take.

mod budget;
mod demand;
mod jobs;
mod loader;

pub use budget::FrameBudget;
pub use loader::{ChunkLoader, KeepLoaded};

pub(crate) use budget::FrameClock;
pub(crate) use demand::{Demand, Level, Spot};
pub(crate) use jobs::Jobs;

use crate::world::VoxelWorld;
use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

/// The schedule in which worlds load, light and mesh. It runs after `Update` and before
/// `PostUpdate`, so an edit made in `Update` is drawn in the same frame.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct VoxelUpdate;

/// The steps of [`VoxelUpdate`], in order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VoxelSystems {
    /// Starts worlds, and applies changed settings, sources and stores.
    Configure,
    /// Works out which chunks the loaders want.
    Plan,
    /// Brings light up to date with edits.
    Light,
    /// Meshes edits, and takes in finished meshes.
    Mesh,
    /// Fits the far terrain around the near.
    Horizon,
    /// Hands new meshes to the renderer.
    Render,
    /// Loads and unloads chunks, with what is left of the frame's budget.
    Stream,
    /// Writes edits to each world's store.
    Store,
}

/// Adds [`VoxelUpdate`], the [`FrameBudget`] and loaders.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelSchedulePlugin;

impl Plugin for VoxelSchedulePlugin {
    fn build(&self, app: &mut App) {
        use VoxelSystems::*;
        let mut schedule = Schedule::new(VoxelUpdate);
        // The steps depend on each other and are short, so threads would only add hand-over time.
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.configure_sets((Configure, Plan, Light, Mesh, Horizon, Render, Stream, Store).chain());
        schedule.add_systems((
            budget::start_clock.before(Configure),
            loader::plan.in_set(Plan),
            budget::stop_clock.after(Store),
        ));
        app.add_schedule(schedule)
            .init_resource::<FrameBudget>()
            .init_resource::<FrameClock>()
            .register_type::<FrameBudget>()
            .register_type::<ChunkLoader>()
            .register_type::<KeepLoaded>()
            .register_required_components::<VoxelWorld, Demand>();
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_before(PostUpdate, VoxelUpdate);
    }
}
