//! Undo and redo of edits, in named steps. See [the manual](crate::manual::undo).
//!
//! A step is what the [journal](crate::journal) recorded while it was open. Undoing it is an edit too, and the record
//! of that edit takes the step's place. So a redo is the undo of an undo.

mod copies;
mod events;
mod history;
mod part;
mod recording;
mod replay;
mod step;
mod systems;
mod timeline;

pub use events::{DropReason, StepDirection, StepDropped, StepReplayed};
pub use history::{Conflicts, UndoError, UndoHistory};

use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};

/// Runs every [`UndoHistory`]. It is not one of the [`VoxelPlugins`](crate::VoxelPlugins), and needs them.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct VoxelUndoPlugin;

/// Runs between `Update` and `VoxelUpdate`. In a schedule of its own, no edit's commands can still be waiting.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct UndoUpdate;

impl Plugin for VoxelUndoPlugin {
    fn build(&self, app: &mut App) {
        use systems::*;
        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Update, UndoUpdate);
        app.edit_schedule(UndoUpdate, |schedule| _ = schedule.set_executor(SingleThreadedExecutor::new()))
            .add_systems(UndoUpdate, (follow_edits, forget_lost_worlds, replay, hold_columns).chain())
            .init_resource::<copies::Copies>()
            .add_observer(copies::copy_edited)
            .add_observer(copies::copy_despawned);
    }
}
