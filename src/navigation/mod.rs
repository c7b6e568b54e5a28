//! Paths through the blocks, and characters that follow them.
//!
//! Add [`VoxelNavigationPlugin`] and give a character a [`PathFollower`], or run a [`PathSearch`] yourself.
//! The [manual](crate::manual::navigation) has the rules and examples.

mod astar;
mod cell;
mod follower;
mod frontier;
mod moves;
mod path;
mod route;
mod search;
mod systems;
mod walker;

pub use follower::{FollowerStatus, PathFollower};
pub use path::{Path, PathError, PathOutcome};
pub use route::Route;
pub use search::PathSearch;
pub use walker::{Swimming, Walker};

use crate::motion::{MotionSystems, VoxelMotionPlugin};
use bevy::prelude::*;

/// Finds the paths of every [`PathFollower`] in the background, and steers them.
///
/// Add it after [`VoxelPlugins`](crate::VoxelPlugins) and [`VoxelMotionPlugin`]. It adds the latter if it is missing.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelNavigationPlugin;

/// The systems of [`VoxelNavigationPlugin`].
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NavigationSystems {
    /// Starts searches and takes in their results, in `Update`.
    Plan,
    /// Writes each follower's [`CharacterInput`](crate::motion::CharacterInput), in `FixedUpdate`.
    Steer,
}

impl Plugin for VoxelNavigationPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<VoxelMotionPlugin>() {
            app.add_plugins(VoxelMotionPlugin);
        }
        app.configure_sets(FixedUpdate, NavigationSystems::Steer.before(MotionSystems::Step))
            .add_systems(FixedUpdate, systems::steer.in_set(NavigationSystems::Steer))
            .add_systems(Update, (systems::notice_changes, systems::plan).chain().in_set(NavigationSystems::Plan));
    }
}
