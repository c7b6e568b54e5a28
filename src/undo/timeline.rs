//! The closed steps of a history: their order, their replays and their memory.
//!
//! The order changes as soon as the game asks. The world follows through the queue of replays.

use super::{
    copies::Copies,
    events::{DropReason, StepDirection, StepReplayed},
    history::Conflicts,
    replay::Replay,
    step::{Place, UndoStep},
};
use crate::{access::VoxelsMut, schedule::Step};
use bevy::{platform::collections::HashMap, prelude::*};
use std::collections::VecDeque;

type StepId = u64;

#[derive(Debug, Default)]
pub(super) struct Timeline {
    steps: Steps,
    /// In both, the step that is next to be replayed is at the back.
    done: VecDeque<StepId>,
    undone: VecDeque<StepId>,
    replays: VecDeque<(StepId, Replay)>,
    /// Steps that have left the order. A replay may still need them.
    discarded: Vec<StepId>,
    /// Steps that may lack their copies, and whose size is yet to be judged.
    fresh: Vec<StepId>,
    /// What the game is yet to be told of.
    dropped: Vec<(String, DropReason)>,
}

impl Timeline {
    /// The nearest first.
    pub fn names(&self, direction: StepDirection) -> impl ExactSizeIterator<Item = &str> {
        let stack = if direction == StepDirection::Undo { &self.done } else { &self.undone };
        stack.iter().rev().map(|id| self.steps.by_id[id].name.as_str())
    }

    pub fn bytes(&self) -> usize {
        self.steps.bytes
    }

    pub fn is_busy(&self) -> bool {
        !self.replays.is_empty()
    }

    pub fn is_at_rest(&self) -> bool {
        !self.is_busy() && self.discarded.is_empty() && self.fresh.is_empty() && self.dropped.is_empty()
    }

    /// The columns that must be loaded for it to go on.
    pub fn needed(&self) -> &[Place] {
        self.replays.front().map(|(_, replay)| replay.needed.as_slice()).unwrap_or_default()
    }

    pub fn push(&mut self, step: UndoStep) {
        let id = self.steps.insert(step);
        self.discarded.extend(self.undone.drain(..));
        self.done.push_back(id);
        self.fresh.push(id);
    }

    /// Takes note of a new step that could not be recorded. No other can be reached past it.
    pub fn push_dropped(&mut self, name: String, reason: DropReason) {
        self.discarded.extend(self.done.drain(..).chain(self.undone.drain(..)));
        self.dropped.push((name, reason));
    }

    /// Takes out the newest step, if it has this name and no undo has come after it.
    pub fn reopen(&mut self, name: &str) -> Option<UndoStep> {
        if self.is_busy() || !self.undone.is_empty() {
            return None;
        }
        let id = self.done.pop_back_if(|id| self.steps.by_id[&*id].name == name)?;
        self.fresh.retain(|&other| other != id);
        Some(self.steps.remove(id))
    }

    /// Queues the replay of the nearest step, and returns whether there is one.
    pub fn request(&mut self, direction: StepDirection) -> bool {
        let (from, to) = match direction {
            StepDirection::Undo => (&mut self.done, &mut self.undone),
            StepDirection::Redo => (&mut self.undone, &mut self.done),
        };
        let Some(id) = from.pop_back() else { return false };
        to.push_back(id);
        self.replays.push_back((id, Replay::new(self.steps.by_id[&id].name.clone(), direction)));
        true
    }

    /// Goes on with the oldest replay.
    pub fn advance(&mut self, conflicts: Conflicts, voxels: &mut VoxelsMut) -> Step {
        let Some((id, replay)) = self.replays.front_mut() else { return Step::Idle };
        self.steps.edit(*id, |step| replay.advance(step, conflicts, voxels))
    }

    /// If the oldest replay has used up its step, puts the inverse in that one's place.
    pub fn finish_replay(&mut self, owner: Entity) -> Option<StepReplayed> {
        let (id, replay) = self.replays.pop_front_if(|(id, _)| self.steps.by_id[&*id].is_empty())?;
        let report = replay.report(owner);
        self.steps.edit(id, |step| *step = replay.inverse);
        self.fresh.push(id);
        Some(report)
    }

    pub fn collect_copies(&mut self, copies: &Copies) {
        for &id in &self.fresh {
            self.steps.edit(id, |step| step.collect_copies(copies));
        }
        if let Some((_, replay)) = self.replays.front_mut() {
            replay.inverse.collect_copies(copies);
        }
    }

    /// Drops steps until the rest fit: first the oldest to undo, and then the furthest to redo.
    pub fn trim(&mut self, max_bytes: usize) {
        // Replays need their steps.
        if self.is_busy() {
            return;
        }
        for id in core::mem::take(&mut self.fresh) {
            if self.steps.by_id[&id].bytes() > max_bytes {
                self.drop_too_large(id);
            }
        }
        for id in self.discarded.drain(..) {
            self.steps.remove(id);
        }
        while self.steps.bytes > max_bytes
            && let Some(id) = self.done.pop_front().or_else(|| self.undone.pop_front())
        {
            self.steps.remove(id);
        }
    }

    pub fn take_dropped(&mut self) -> Vec<(String, DropReason)> {
        core::mem::take(&mut self.dropped)
    }

    /// Drops what its steps did in `world`, and the steps that did nothing else.
    pub fn forget_world(&mut self, world: Entity) {
        // What a replay has done in other worlds has left its step, which must stay to take in the inverse.
        let half_replayed = self.replays.front_mut().and_then(|(id, replay)| {
            replay.inverse.forget_world(world);
            (!replay.inverse.is_empty()).then_some(*id)
        });
        let ids: Vec<_> = self.steps.by_id.keys().copied().collect();
        for id in ids {
            if self.steps.edit(id, |step| step.forget_world(world)) && Some(id) != half_replayed {
                self.steps.remove(id);
            }
        }
        let is_left = |id: &StepId| self.steps.by_id.contains_key(id);
        self.done.retain(is_left);
        self.undone.retain(is_left);
        self.discarded.retain(is_left);
        self.fresh.retain(is_left);
        self.replays.retain(|(id, _)| is_left(id));
    }

    /// Discards a step, with those that lie beyond it.
    fn drop_too_large(&mut self, id: StepId) {
        for stack in [&mut self.done, &mut self.undone] {
            if let Some(index) = stack.iter().position(|&other| other == id) {
                self.discarded.extend(stack.drain(..=index));
                self.dropped.push((self.steps.by_id[&id].name.clone(), DropReason::TooLarge));
            }
        }
    }
}

/// Steps by id, with a running total of their memory.
#[derive(Debug, Default)]
struct Steps {
    by_id: HashMap<StepId, UndoStep>,
    next_id: StepId,
    bytes: usize,
}

impl Steps {
    fn insert(&mut self, step: UndoStep) -> StepId {
        let id = self.next_id;
        self.next_id += 1;
        self.bytes += step.bytes();
        self.by_id.insert(id, step);
        id
    }

    fn remove(&mut self, id: StepId) -> UndoStep {
        let step = self.by_id.remove(&id).expect("the step is kept");
        self.bytes -= step.bytes();
        step
    }

    fn edit<T>(&mut self, id: StepId, edit: impl FnOnce(&mut UndoStep) -> T) -> T {
        let step = self.by_id.get_mut(&id).expect("the step is kept");
        self.bytes -= step.bytes();
        let result = edit(step);
        self.bytes += step.bytes();
        result
    }
}
