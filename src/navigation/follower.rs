//! A character that finds its own way.

use super::{Path, PathError, PathOutcome, Route, Walker};
use crate::motion::{Character, CharacterInput, CharacterState, Stance};
use bevy::{math::DVec3, prelude::*, tasks::Task};

/// The least time from one search to the next, and the time until it tries again where it found no way.
const SECONDS_BETWEEN_SEARCHES: f64 = 0.25;
const SECONDS_BETWEEN_RETRIES: f64 = 1.0;
/// A path serves until its destination has moved by a block, or by this share of the distance to it.
const DESTINATION_DRIFT: f64 = 0.1;

/// Walks its character to a destination, by writing its [`CharacterInput`].
///
/// It searches again when the destination moves, the blocks along its path change, or it gets stuck.
#[derive(Component, Debug)]
#[require(Character)]
pub struct PathFollower {
    /// The rules for its next search.
    pub walker: Walker,
    /// It stops when it is this near to its destination, or else in the destination's cell. Default: 0.
    pub stop_distance: f64,
    destination: Option<DVec3>,
    pub(super) route: Option<Route>,
    error: Option<PathError>,
    /// The world and the destination of the last search.
    pub(super) sought: Option<(Entity, DVec3)>,
    pub(super) task: Option<Task<Result<Path, PathError>>>,
    pub(super) is_stale: bool,
    is_near: bool,
    seconds_since_search: f64,
}

/// What a [`PathFollower`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FollowerStatus {
    /// It has no destination.
    Idle,
    /// It waits for a path.
    Searching,
    /// It is on its way.
    Walking,
    /// It is there.
    Arrived,
    /// It has come as near as it found a way, or has a [`PathFollower::error`]. It tries again every second.
    Blocked,
}

impl Default for PathFollower {
    fn default() -> Self {
        Self::new(Walker::default())
    }
}

impl PathFollower {
    /// A follower with no destination. `Walker::from(&character)` fits any character.
    pub fn new(walker: Walker) -> Self {
        Self {
            walker,
            stop_distance: 0.0,
            destination: None,
            route: None,
            error: None,
            sought: None,
            task: None,
            is_stale: false,
            is_near: false,
            seconds_since_search: 0.0,
        }
    }

    /// Sets `stop_distance`.
    pub fn with_stop_distance(self, stop_distance: f64) -> Self {
        Self { stop_distance, ..self }
    }

    /// Heads for a feet position in the coordinates of the character's world. It may be called in every frame.
    pub fn go_to(&mut self, destination: DVec3) {
        if self.destination.replace(destination).is_some_and(|old| old.distance(destination) > self.stop_distance) {
            self.is_near = false;
        }
    }

    /// Forgets the destination, and stands still.
    pub fn stop(&mut self) {
        self.destination = None;
        self.forget_path();
    }

    /// Where it is going.
    pub fn destination(&self) -> Option<DVec3> {
        self.destination
    }

    /// The path that it follows, and how far it has come.
    pub fn route(&self) -> Option<&Route> {
        self.route.as_ref()
    }

    /// Why its last search failed.
    pub fn error(&self) -> Option<&PathError> {
        self.error.as_ref()
    }

    /// What it is doing.
    pub fn status(&self) -> FollowerStatus {
        let Some(destination) = self.destination else { return FollowerStatus::Idle };
        let is_path_outdated = self.task.is_some() || self.has_moved_by(destination, 1.0);
        match &self.route {
            _ if self.is_near => FollowerStatus::Arrived,
            Some(route) if !route.is_finished() => FollowerStatus::Walking,
            Some(route) if route.path().outcome() != PathOutcome::Reached => FollowerStatus::Blocked,
            Some(route) if !is_path_outdated && !route.is_lost() => FollowerStatus::Arrived,
            None if self.error.is_some() => FollowerStatus::Blocked,
            _ => FollowerStatus::Searching,
        }
    }

    pub(super) fn forget_path(&mut self) {
        self.route = None;
        self.error = None;
        self.sought = None;
        self.task = None;
        self.is_near = false;
    }

    pub(super) fn wants_search(&self, position: DVec3) -> bool {
        let Some(destination) = self.destination.filter(|_| self.task.is_none() && !self.is_near) else { return false };
        if self.sought.is_none() {
            return true;
        }
        let drift = (position.distance(destination) * DESTINATION_DRIFT).max(1.0);
        let is_outdated =
            self.is_stale || self.has_moved_by(destination, drift) || self.route.as_ref().is_some_and(Route::is_lost);
        if is_outdated {
            self.seconds_since_search >= SECONDS_BETWEEN_SEARCHES
        } else {
            self.seconds_since_search >= SECONDS_BETWEEN_RETRIES && self.status() == FollowerStatus::Blocked
        }
    }

    /// Whether `destination` is this far from the one that was last searched for. NaN is far from everything.
    fn has_moved_by(&self, destination: DVec3, distance: f64) -> bool {
        !self.sought.is_some_and(|(_, sought)| sought.distance(destination) < distance)
    }

    pub(super) fn begin_search(&mut self, world: Entity, destination: DVec3) {
        self.sought = Some((world, destination));
        self.seconds_since_search = 0.0;
    }

    pub(super) fn take_result(&mut self, result: Result<Path, PathError>, position: DVec3) {
        self.task = None;
        self.is_stale = false;
        self.error = result.as_ref().err().cloned();
        self.route = result.ok().map(|path| Route::new(path, position));
    }

    pub(super) fn steer(&mut self, character: &Character, state: &CharacterState, seconds: f64) -> CharacterInput {
        self.seconds_since_search += seconds;
        self.is_near = self.destination.is_some_and(|to| to.distance(state.position) < self.stop_distance);
        match &mut self.route {
            Some(route) if !self.is_near => route.steer(character, state, seconds),
            // With nowhere to go, it stays afloat and holds on.
            _ => CharacterInput::default()
                .with_jump(state.stance == Stance::Swimming)
                .with_crouch(state.stance == Stance::Climbing),
        }
    }
}
