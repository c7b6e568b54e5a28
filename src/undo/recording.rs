//! A step that is still open, and its place in each journal.

use super::{events::DropReason, step::UndoStep};
use crate::{
    access::VoxelView,
    journal::{Cause, JournalCursor},
};
use bevy::ecs::entity::EntityHashMap;
use core::fmt;

/// Says by its cause whether an edit belongs to a step.
type Filter = Box<dyn Fn(Cause) -> bool + Send + Sync>;

pub(super) struct Recording {
    pub step: UndoStep,
    /// Once there is one, the step stays empty.
    pub failure: Option<DropReason>,
    belongs: Filter,
    cursors: EntityHashMap<JournalCursor>,
}

impl Recording {
    /// Adds to `step` what happens from here on.
    pub fn start(step: UndoStep, voxels: VoxelView, belongs: impl Fn(Cause) -> bool + Send + Sync + 'static) -> Self {
        let cursors = voxels.all_journals().map(|(world, journal)| (world, journal.end())).collect();
        Self { step, failure: None, belongs: Box::new(belongs), cursors }
    }

    /// Takes in what has happened since the last call.
    pub fn follow(&mut self, voxels: VoxelView, max_bytes: usize) {
        if self.failure.is_none()
            && let Err(reason) = self.read_journals(voxels, max_bytes)
        {
            self.failure = Some(reason);
            self.step = UndoStep::new(core::mem::take(&mut self.step.name));
        }
    }

    fn read_journals(&mut self, voxels: VoxelView, max_bytes: usize) -> Result<(), DropReason> {
        for (world, journal) in voxels.all_journals() {
            // Any other world was spawned or enabled since the last call, and has had no time to be edited.
            let cursor = self.cursors.entry(world).or_insert_with(|| journal.end());
            for entry in journal.read(cursor).or(Err(DropReason::Lagged))? {
                if (self.belongs)(entry.cause) {
                    self.step.add(world, entry, voxels);
                }
            }
        }
        if self.step.bytes() > max_bytes { Err(DropReason::TooLarge) } else { Ok(()) }
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording").field("step", &self.step).field("failure", &self.failure).finish_non_exhaustive()
    }
}
