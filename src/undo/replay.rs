//! Undoes or redoes a step, a piece at a time.

use super::{
    events::{StepDirection, StepReplayed},
    history::Conflicts,
    part,
    recording::Recording,
    step::{Place, UndoStep},
};
use crate::{
    access::{AccessError, EditVoxels, ReadVoxels, VoxelView, VoxelsMut},
    coords::ColumnPos,
    journal::Cause,
    schedule::Step,
};
use bevy::prelude::*;

/// The columns of a piece are loaded together and change in one edit. These limits bound the memory and the frame, and
/// in all but huge steps no tick or save sees half of the work.
const COLUMNS_PER_PIECE: usize = 1024;
const BLOCKS_PER_PIECE: usize = 1 << 20;
/// [`Conflicts::Keep`] looks at the blocks one by one.
const COMPARED_BLOCKS_PER_PIECE: usize = 1 << 14;

/// An undo or a redo that is asked for, or under way.
#[derive(Debug)]
pub(super) struct Replay {
    /// The record of its own edits so far.
    pub inverse: UndoStep,
    /// The columns of its next piece, while some of those are not loaded.
    pub needed: Vec<Place>,
    direction: StepDirection,
    kept_blocks: usize,
    damaged_columns: usize,
}

impl Replay {
    pub fn new(name: String, direction: StepDirection) -> Self {
        Self { inverse: UndoStep::new(name), needed: Vec::new(), direction, kept_blocks: 0, damaged_columns: 0 }
    }

    /// Takes the next piece out of `step` and reverts it, unless it has to wait.
    pub fn advance(&mut self, step: &mut UndoStep, conflicts: Conflicts, voxels: &mut VoxelsMut) -> Step {
        let max_blocks = match conflicts {
            Conflicts::Overwrite => BLOCKS_PER_PIECE,
            Conflicts::Keep => COMPARED_BLOCKS_PER_PIECE,
        };
        let piece = step.first_places(COLUMNS_PER_PIECE, max_blocks);
        let Some(&(world, _)) = piece.first() else { return Step::Worked };
        let states: Vec<_> = piece.iter().map(|&(_, column)| state_of(column, voxels.in_world(world))).collect();
        if step.awaits_copies() || states.contains(&ColumnState::Away) {
            self.needed = piece;
            return Step::Idle;
        }
        self.needed.clear();

        let mut parts = Vec::new();
        for (place, state) in piece.into_iter().zip(states) {
            let part = step.take_part(place);
            match state {
                ColumnState::Damaged => self.damaged_columns += 1,
                _ => parts.push(part),
            }
        }
        let inverse = core::mem::take(&mut self.inverse);
        let mut recording = Recording::start(inverse, voxels.view(), |cause| cause == Cause::Undo);
        match part::revert(&parts, conflicts, &mut voxels.in_world_mut(world).with_cause(Cause::Undo)) {
            Ok(kept) => self.kept_blocks += kept,
            Err(error) => error!("a part of the step {:?} is left as it is: {error}", step.name),
        }
        // Its size is judged once it is whole.
        recording.follow(voxels.view(), usize::MAX);
        self.inverse = recording.step;
        Step::Worked
    }

    pub fn report(&self, entity: Entity) -> StepReplayed {
        let &Self { direction, kept_blocks, damaged_columns, .. } = self;
        StepReplayed { entity, name: self.inverse.name.clone(), direction, kept_blocks, damaged_columns }
    }
}

#[derive(PartialEq)]
enum ColumnState {
    Ready,
    Away,
    Damaged,
}

fn state_of(column: ColumnPos, voxels: VoxelView) -> ColumnState {
    // A disabled world has no layout, and is waited for.
    let Some(layout) = voxels.layout() else { return ColumnState::Away };
    match voxels.block(column.corner(layout.y_range().start)) {
        Ok(_) => ColumnState::Ready,
        Err(AccessError::Unloaded(_)) => ColumnState::Away,
        Err(_) => ColumnState::Damaged,
    }
}
