//! Gives terrain the cores that Bevy's default thread pools leave idle.

use bevy::{
    app::{TaskPoolOptions, TaskPoolPlugin, TaskPoolThreadAssignmentPolicy},
    tasks::available_parallelism,
};

/// The main thread and the render thread, which no worker should have to share a core with.
const FRAME_THREADS: usize = 2;

/// Bevy's `TaskPoolPlugin`, with all cores but two for loading, lighting and meshing.
///
/// That work runs on the `AsyncComputeTaskPool`, to which Bevy gives a quarter of the cores, and at most four. The
/// other pools keep their default sizes, so there are more threads than cores while terrain loads.
///
/// ```no_run
/// # use {bevy::prelude::*, bevy_strata::prelude::*};
/// App::new().add_plugins((DefaultPlugins.set(task_pools_for_terrain()), VoxelPlugins)).run();
/// ```
///
/// A process makes its pools once, so this has no effect on a second app.
pub fn task_pools_for_terrain() -> TaskPoolPlugin {
    TaskPoolPlugin { task_pool_options: options_for(available_parallelism()) }
}

fn options_for(cores: usize) -> TaskPoolOptions {
    let mut options = TaskPoolOptions::with_num_threads(cores);
    let io = threads_of(&options.io, cores);
    let default_workers = threads_of(&options.async_compute, cores);
    // Bevy gives its systems the cores that the other two pools leave, which would now be none.
    options.compute.min_threads = cores.saturating_sub(io + default_workers).max(1);

    let workers = cores.saturating_sub(FRAME_THREADS).max(default_workers);
    options.async_compute.min_threads = workers;
    options.async_compute.max_threads = workers;
    options
}

/// What Bevy gives a pool while there are cores to spare.
fn threads_of(policy: &TaskPoolThreadAssignmentPolicy, cores: usize) -> usize {
    let share = (cores as f32 * policy.percent).round() as usize;
    share.clamp(policy.min_threads, policy.max_threads)
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, IoTaskPool};
    use std::{env, process::Command};

    const CORES: &str = "TASK_POOLS_TEST_CORES";
    const TEST: &str = "schedule::task_pools::tests::terrain_gets_the_spare_cores_and_other_pools_keep_theirs";

    /// A process makes its pools once, so this test runs itself again for each machine.
    #[test]
    fn terrain_gets_the_spare_cores_and_other_pools_keep_theirs() {
        if let Ok(cores) = env::var(CORES) {
            options_for(cores.parse().unwrap()).create_default_pools();
            let terrain = AsyncComputeTaskPool::get().thread_num();
            println!("threads={:?}", [terrain, ComputeTaskPool::get().thread_num(), IoTaskPool::get().thread_num()]);
            return;
        }
        for (cores, threads) in [(1, [1, 1, 1]), (2, [1, 1, 1]), (4, [2, 2, 1]), (8, [6, 4, 2]), (32, [30, 24, 4])] {
            let mut this_test = Command::new(env::current_exe().unwrap());
            let output =
                this_test.args(["--exact", TEST, "--nocapture"]).env(CORES, cores.to_string()).output().unwrap();
            let text = String::from_utf8_lossy(&output.stdout);
            assert!(text.contains(&format!("threads={threads:?}")), "on {cores} cores: {text}");
        }
    }

    #[test]
    fn the_plugin_is_made_for_this_machine() {
        let workers = task_pools_for_terrain().task_pool_options.async_compute.min_threads;
        assert_eq!(workers, available_parallelism().saturating_sub(2).max(1));
    }
}
