//! What to load, in which order, and how much of each frame that may take.

mod area;
mod budget;
mod demand;
mod jobs;
mod loader;
mod plugins;
mod queue;
mod task_pools;
mod tasks;

pub use budget::{BudgetStage, FrameBudget, FrameClock, StageReport, Step};
pub use loader::{ChunkLoader, KeepLoaded};
pub use task_pools::task_pools_for_terrain;
pub use tasks::spawn_task;

pub(crate) use area::LoadArea;
pub(crate) use demand::{Demand, Interest, NeedChange};
pub(crate) use jobs::Jobs;
pub(crate) use plugins::CorePlugin;
pub(crate) use queue::ChunkQueue;
pub(crate) use tasks::are_tasks_kept_here;

// In a browser, Bevy's log adds each span that it lets through to the page's performance entries, which only grow.
#[cfg(target_arch = "wasm32")]
pub(crate) use bevy::log::debug_span as work_span;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use bevy::log::info_span as work_span;

use crate::world::{RequireLate, VoxelWorld};
use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

/// The schedule in which worlds load, light and mesh. It runs after `Update` and before
/// `PostUpdate`, so an edit made in `Update` is drawn in the same frame.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct VoxelUpdate;

/// Ends the frame. Held tasks go to the workers, and those on the main thread take what every stage has left.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct RunTasks;

/// The steps of [`VoxelUpdate`], in order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VoxelSystems {
    /// Starts worlds, and applies changed settings, sources and stores.
    Configure,
    /// Works out which chunks the loaders want.
    Plan,
    /// Brings light up to date with edits, and makes the chunks ready whose light is joined.
    Light,
    /// Meshes edits, and takes in finished meshes.
    Mesh,
    /// Fits the far terrain around the near.
    Horizon,
    /// Hands new meshes to the renderer.
    Render,
    /// Loads and unloads chunks.
    Stream,
    /// Writes edits to each world's store.
    Store,
    /// Comes before all the others. Reads the frame's budget, and brings transforms up to date with absolute positions.
    Begin,
}

/// Adds [`VoxelUpdate`], the [`FrameBudget`] and loaders.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelSchedulePlugin;

impl Plugin for VoxelSchedulePlugin {
    fn build(&self, app: &mut App) {
        use VoxelSystems::*;
        CorePlugin::Schedule.announce(app);
        // The steps depend on each other and are short, so threads would only add hand-over time.
        app.edit_schedule(VoxelUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
            .edit_schedule(RunTasks, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
            .configure_sets(VoxelUpdate, (Begin, Configure, Plan, Light, Mesh, Horizon, Render, Stream, Store).chain())
            .add_systems(First, budget::open_frame)
            .add_systems(RunTasks, budget::run_tasks)
            .add_systems(
                VoxelUpdate,
                (
                    budget::begin_update.in_set(Begin),
                    (loader::plan, loader::warn_of_no_world).chain().in_set(Plan),
                    budget::end_update.after(Store),
                ),
            )
            .init_resource::<FrameBudget>()
            .init_resource::<FrameClock>()
            .register_type::<FrameBudget>()
            .register_type::<ChunkLoader>()
            .register_type::<KeepLoaded>()
            .require_late::<VoxelWorld, Demand>();
        let mut order = app.world_mut().resource_mut::<MainScheduleOrder>();
        order.insert_before(PostUpdate, VoxelUpdate);
        order.insert_after(Last, RunTasks);
    }
}
