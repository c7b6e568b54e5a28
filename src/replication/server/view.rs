//! What one client wants, may see and holds of one world.

use super::{access::ClientAccess, horizon::FarView, loading::Loading, travel::Travel};
use crate::{
    coords::{BlockPos, ColumnPos},
    replication::protocol::{COLUMN_WIDTH, ContentHash, Heights, Pose},
    unique_queue::UniqueQueue,
};
use bevy::{math::DVec3, platform::collections::HashMap, prelude::*};
use core::{cmp::Reverse, time::Duration};

pub struct View {
    pub world: Entity,
    pub heights: Heights,
    pub position: Option<DVec3>,
    pub travel: Travel,
    pub scope: Scope,
    pub columns: HashMap<ColumnPos, Subscription>,
    wants_so_far: u64,
    /// The columns to send, nearest last.
    pub due: Vec<ColumnPos>,
    /// Whether `due` and `loading` lag behind `columns` and `scope`.
    is_outdated: bool,
    /// Counts the changes to what the client holds.
    pub revision: u64,
    pub stale_block_entities: UniqueQueue<BlockPos>,
    pub pose: Option<Pose>,
    pub loading: Loading,
    pub far: FarView,
}

/// What the client may see.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Nothing,
    Around { center: ColumnPos, radius: u32 },
    Everywhere { center: Option<ColumnPos> },
}

pub struct Subscription {
    pub state: State,
    /// What the client has offered from its cache.
    pub cached: Option<ContentHash>,
    /// Its place among the client's wants, which decides between columns that are equally near.
    order: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// It was never sent, or has been out of sight since.
    Unsent,
    /// The client gets its edits.
    Current,
    /// The client has it, but has missed edits.
    Behind,
}

impl Scope {
    pub fn center(self) -> Option<ColumnPos> {
        match self {
            Self::Nothing => None,
            Self::Around { center, .. } => Some(center),
            Self::Everywhere { center } => center,
        }
    }

    /// In blocks. It is 0 without a centre.
    pub fn distance_squared(self, column: ColumnPos) -> u64 {
        let Some(center) = self.center() else { return 0 };
        let blocks = |a: i32, b: i32| u64::from(a.abs_diff(b)) * COLUMN_WIDTH as u64;
        blocks(center.x, column.x).saturating_pow(2).saturating_add(blocks(center.z, column.z).saturating_pow(2))
    }

    pub fn contains(self, column: ColumnPos) -> bool {
        match self {
            Self::Nothing => false,
            Self::Around { radius, .. } => self.distance_squared(column) <= u64::from(radius).pow(2),
            Self::Everywhere { .. } => true,
        }
    }
}

impl View {
    pub fn new(world: Entity, heights: Heights) -> Self {
        Self {
            world,
            heights,
            position: None,
            travel: default(),
            scope: Scope::Nothing,
            columns: HashMap::new(),
            wants_so_far: 0,
            due: Vec::new(),
            is_outdated: false,
            revision: 0,
            stale_block_entities: default(),
            pose: None,
            loading: default(),
            far: default(),
        }
    }

    /// Moves `position` towards the reported one.
    pub fn follow_report(&mut self, access: &ClientAccess, now: Duration) {
        self.position = self.travel.advance(self.position, access, now);
    }

    pub fn set_scope(&mut self, scope: Scope) {
        self.is_outdated |= scope != self.scope;
        self.scope = scope;
    }

    pub fn want(&mut self, column: ColumnPos, cached: Option<ContentHash>) {
        let state = if self.holds(column) { State::Behind } else { State::Unsent };
        self.wants_so_far += 1;
        self.columns.insert(column, Subscription { state, cached, order: self.wants_so_far });
        self.is_outdated = true;
    }

    pub fn release(&mut self, column: ColumnPos) {
        if self.columns.remove(&column).is_some() {
            self.is_outdated = true;
            self.revision += 1;
        }
    }

    /// Stops sending a column's edits, and has all of it sent again.
    pub fn fall_behind(&mut self, column: ColumnPos) {
        if let Some(subscription) = self.columns.get_mut(&column).filter(|it| it.state == State::Current) {
            subscription.state = State::Behind;
            self.is_outdated = true;
        }
    }

    pub fn state(&self, column: ColumnPos) -> Option<State> {
        self.columns.get(&column).map(|subscription| subscription.state)
    }

    pub fn holds(&self, column: ColumnPos) -> bool {
        matches!(self.state(column), Some(State::Current | State::Behind))
    }

    pub fn is_due(&self, column: ColumnPos) -> bool {
        matches!(self.state(column), Some(State::Unsent | State::Behind)) && self.scope.contains(column)
    }

    /// Brings `due` up to date, and returns whether it was not.
    pub fn refresh(&mut self) -> bool {
        if !core::mem::take(&mut self.is_outdated) {
            return false;
        }
        let mut due = Vec::new();
        for (&column, subscription) in &mut self.columns {
            if !self.scope.contains(column) {
                self.revision += u64::from(subscription.state != State::Unsent);
                subscription.state = State::Unsent;
            } else if subscription.state != State::Current {
                due.push((Reverse((self.scope.distance_squared(column), subscription.order)), column));
            }
        }
        due.sort_unstable();
        self.due = due.into_iter().map(|(_, column)| column).collect();
        true
    }
}
