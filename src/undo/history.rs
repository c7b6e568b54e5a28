//! The component through which a game records, undoes and redoes.

use super::{copies::Copies, events::StepDirection, recording::Recording, step::UndoStep, timeline::Timeline};
use crate::{
    access::{EditVoxels, ReadVoxels, VoxelView},
    journal::Cause,
};
use bevy::prelude::*;

/// The steps that one player or tool can undo and redo, in any worlds. It needs the
/// [`VoxelUndoPlugin`](super::VoxelUndoPlugin), and can be on any entity.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::{prelude::*, undo::UndoHistory}};
/// fn dig(mut history: Single<&mut UndoHistory>, mut voxels: VoxelsMut) -> Result {
///     history.record(&mut voxels, "Dig", |voxels| voxels.fill_sphere((0, 60, 0), 4.0, Block::AIR))?;
///     history.undo()?;
///     Ok(())
/// }
/// ```
#[derive(Component, Debug)]
pub struct UndoHistory {
    pub(super) timeline: Timeline,
    pub(super) conflicts: Conflicts,
    open: Option<Recording>,
    max_bytes: usize,
}

/// What an undo or a redo does with a block that ticks or other players have changed since the step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[non_exhaustive]
pub enum Conflicts {
    /// Restores it anyway. What was there is not lost: going the other way brings it back.
    #[default]
    Overwrite,
    /// Leaves it and its entity alone. It is then no longer part of the step.
    Keep,
}

/// Why a history did not move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UndoError {
    /// It is at its oldest step.
    #[error("there is nothing to undo")]
    NothingToUndo,
    /// It is at its newest step.
    #[error("there is nothing to redo")]
    NothingToRedo,
    /// A step has begun, and has not ended.
    #[error("a step is still being recorded; end it first")]
    StepIsOpen,
}

impl Default for UndoHistory {
    fn default() -> Self {
        Self { timeline: default(), conflicts: default(), open: None, max_bytes: 64 << 20 }
    }
}

impl UndoHistory {
    /// Sets the memory beyond which it drops its oldest steps, once in each frame. Default: 64 MiB.
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Sets what becomes of blocks that have changed since a step.
    pub fn with_conflicts(self, conflicts: Conflicts) -> Self {
        Self { conflicts, ..self }
    }

    /// Runs `edit`, and keeps what it does as one step, unless it fails without changing anything.
    ///
    /// The step takes the edits with [`Cause::Game`] or [`Cause::Peer`]. While another is open, this only runs `edit`.
    pub fn record<V: EditVoxels, T, E>(
        &mut self,
        voxels: &mut V,
        name: impl Into<String>,
        edit: impl FnOnce(&mut V) -> Result<T, E>,
    ) -> Result<T, E> {
        self.record_into(UndoStep::new(name.into()), voxels, edit)
    }

    /// [`Self::record`], but adds to the newest step if that has the same name, as for the later frames of a stroke.
    pub fn amend<V: EditVoxels, T, E>(
        &mut self,
        voxels: &mut V,
        name: &str,
        edit: impl FnOnce(&mut V) -> Result<T, E>,
    ) -> Result<T, E> {
        let newest = if self.is_recording() { None } else { self.timeline.reopen(name) };
        let step = newest.unwrap_or_else(|| UndoStep::new(name.to_owned()));
        self.record_into(step, voxels, edit)
    }

    /// Opens a step that takes in every edit with [`Cause::Game`], by any system, until [`Self::end`].
    /// It first ends one that is open.
    pub fn begin(&mut self, voxels: &impl ReadVoxels, name: impl Into<String>) {
        self.begin_where(voxels, name, |cause| cause == Cause::Game);
    }

    /// [`Self::begin`] for the edits whose cause passes `filter`, such as those of one peer, or those of ticks too.
    pub fn begin_where(
        &mut self,
        voxels: &impl ReadVoxels,
        name: impl Into<String>,
        filter: impl Fn(Cause) -> bool + Send + Sync + 'static,
    ) {
        self.end(voxels);
        self.open = Some(Recording::start(UndoStep::new(name.into()), voxels.view(), filter));
    }

    /// Closes the open step, if there is one. It is kept if it changed anything.
    pub fn end(&mut self, voxels: &impl ReadVoxels) {
        if let Some(recording) = self.open.take() {
            self.close(recording, voxels.view(), EmptyStep::Drop);
        }
    }

    /// Takes back the newest step. The world changes after `Update`, or later if the step is huge or not loaded.
    pub fn undo(&mut self) -> Result<(), UndoError> {
        self.request(StepDirection::Undo, UndoError::NothingToUndo)
    }

    /// Takes back the last undo, as [`Self::undo`] does a step.
    pub fn redo(&mut self) -> Result<(), UndoError> {
        self.request(StepDirection::Redo, UndoError::NothingToRedo)
    }

    /// The names of the steps that can be undone, the next first.
    pub fn undo_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.timeline.names(StepDirection::Undo)
    }

    /// The names of the steps that can be redone, the next first.
    pub fn redo_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.timeline.names(StepDirection::Redo)
    }

    /// Whether an undo or a redo has yet to reach the world.
    pub fn is_busy(&self) -> bool {
        self.timeline.is_busy()
    }

    /// Whether a step is open.
    pub fn is_recording(&self) -> bool {
        self.open.is_some()
    }

    /// The memory that its closed steps take, counting what they share with the world.
    pub fn bytes(&self) -> usize {
        self.timeline.bytes()
    }

    /// Forgets every step, and gives up any undo or redo that is waiting.
    pub fn clear(&mut self) {
        self.open = None;
        self.timeline = default();
    }

    /// Whether it needs neither copies of block entities nor any work in this frame.
    pub(super) fn is_at_rest(&self) -> bool {
        !self.is_recording() && self.timeline.is_at_rest()
    }

    /// Takes in this frame's edits and copies, and then keeps to its limit.
    pub(super) fn follow(&mut self, voxels: VoxelView, copies: &Copies) {
        if let Some(recording) = &mut self.open {
            recording.follow(voxels, self.max_bytes);
            recording.step.collect_copies(copies);
        }
        self.timeline.collect_copies(copies);
        self.timeline.trim(self.max_bytes);
    }

    pub(super) fn forget_world(&mut self, world: Entity) {
        if let Some(recording) = &mut self.open {
            recording.step.forget_world(world);
        }
        self.timeline.forget_world(world);
    }

    fn record_into<V: EditVoxels, T, E>(
        &mut self,
        step: UndoStep,
        voxels: &mut V,
        edit: impl FnOnce(&mut V) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.is_recording() {
            return edit(voxels);
        }
        // While `voxels` is borrowed, nobody else can edit.
        let belongs = |cause| matches!(cause, Cause::Game | Cause::Peer { .. });
        let recording = Recording::start(step, voxels.view(), belongs);
        let result = edit(voxels);
        self.close(recording, voxels.view(), if result.is_ok() { EmptyStep::Keep } else { EmptyStep::Drop });
        result
    }

    fn close(&mut self, mut recording: Recording, voxels: VoxelView, if_empty: EmptyStep) {
        recording.follow(voxels, self.max_bytes);
        match recording.failure {
            Some(reason) => self.timeline.push_dropped(recording.step.name, reason),
            None if recording.step.is_empty() && if_empty == EmptyStep::Drop => {}
            None => self.timeline.push(recording.step),
        }
    }

    fn request(&mut self, direction: StepDirection, at_the_end: UndoError) -> Result<(), UndoError> {
        if self.is_recording() {
            return Err(UndoError::StepIsOpen);
        }
        if self.timeline.request(direction) { Ok(()) } else { Err(at_the_end) }
    }
}

/// What becomes of a step that changed nothing.
#[derive(PartialEq)]
enum EmptyStep {
    Keep,
    Drop,
}
