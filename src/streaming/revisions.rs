use crate::{coords::ColumnPos, sync::lock};
use bevy::platform::collections::HashSet;
use std::{collections::VecDeque, sync::Mutex};

/// The columns that the source has revised and the world has yet to follow, oldest first.
///
/// Edits take theirs out of turn. It needs no exclusive access for that, so that a system can edit and read the status.
#[derive(Default)]
pub(crate) struct Revisions(Mutex<Queue>);

#[derive(Default)]
struct Queue {
    waiting: HashSet<ColumnPos>,
    /// It may also list columns that were taken out of turn.
    order: VecDeque<ColumnPos>,
}

impl Revisions {
    pub fn is_empty(&self) -> bool {
        lock(&self.0).waiting.is_empty()
    }

    pub fn push(&self, pos: ColumnPos) {
        let mut queue = lock(&self.0);
        if queue.waiting.insert(pos) {
            queue.order.push_back(pos);
        }
    }

    pub fn pop(&self) -> Option<ColumnPos> {
        let Queue { waiting, order } = &mut *lock(&self.0);
        core::iter::from_fn(|| order.pop_front()).find(|pos| waiting.remove(pos))
    }

    /// Returns whether the column was waiting.
    pub fn remove(&self, pos: ColumnPos) -> bool {
        lock(&self.0).waiting.remove(&pos)
    }
}
