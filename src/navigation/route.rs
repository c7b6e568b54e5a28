//! Turns a path into a character's input, one step at a time.

use super::Path;
use crate::motion::{Character, CharacterInput, CharacterState, Stance};
use bevy::math::DVec3;

/// A waypoint counts as passed this near to its middle.
const REACH: f64 = 0.3;
/// Feet may be this far below their cell, as on a layer of snow, and this far above it in a jump.
const BELOW: f64 = 0.8;
const ABOVE_IN_A_JUMP: f64 = 1.4;
/// On the way down, a waypoint is passed only this near to its floor.
const ABOVE_IN_A_DROP: f64 = 0.6;
/// The share of a swimmer's height by which its feet may hang below the surface.
const DRAUGHT: f64 = 0.7;
/// Where it has to stop, it slows down over this distance.
const BRAKING_DISTANCE: f64 = 0.7;
/// A climber or a diver holds its feet this far above the floor of its cell, and corrects with this gain.
const HOVER: f64 = 0.1;
const HOVER_GAIN: f64 = 4.0;
/// A character has lost its way this far from its next waypoint, or after this many moves' time without passing one.
const LOST_DISTANCE: f64 = 2.5;
const LOST_MOVES: f64 = 4.0;
const LOST_SECONDS: f64 = 1.5;
/// A character moves on while its path is searched, but no farther than this many cells.
const HEAD_START: usize = 8;

/// A [`Path`], and how far a character has come along it. [`PathFollower`](super::PathFollower) uses one.
#[derive(Clone, Debug)]
pub struct Route {
    path: Path,
    next: usize,
    /// The cell at `next`, or else the last. Reading it from the path would cost each step a cache miss.
    waypoint: Waypoint,
    seconds_without_progress: f64,
    is_lost: bool,
}

/// A cell of a path, and the move that leads to it.
#[derive(Clone, Copy, Debug)]
struct Waypoint {
    point: DVec3,
    is_descent: bool,
    /// Whether the move goes straight up or down.
    is_vertical: bool,
}

impl Waypoint {
    fn new(path: &Path, index: usize) -> Self {
        let (from, to) = (path.cells[index.saturating_sub(1)], path.cells[index]);
        Self { point: path.point(index), is_descent: to.y < from.y, is_vertical: (from.x, from.z) == (to.x, to.z) }
    }
}

impl Route {
    /// Joins `path` near its start, for a character whose feet are at `position`.
    pub fn new(path: Path, position: DVec3) -> Self {
        let distance = |index: &usize| path.point(*index).distance_squared(position);
        let first_cells = 0..path.cells.len().min(HEAD_START);
        let nearest = first_cells.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        // Going back to the middle of the cell that it is in would make it falter at each new path.
        let next = (nearest + 1).min(path.cells.len() - 1);
        Self { waypoint: Waypoint::new(&path, next), path, next, seconds_without_progress: 0.0, is_lost: false }
    }

    /// The path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The index of the cell that the character heads for. At the end, it is the number of cells.
    pub fn next_index(&self) -> usize {
        self.next
    }

    /// Whether the character has come to the last cell.
    pub fn is_finished(&self) -> bool {
        self.next == self.path.cells.len()
    }

    /// Whether it is stuck, or has been thrown off the path, and so needs a new one.
    pub fn is_lost(&self) -> bool {
        self.is_lost
    }

    /// The input for the character's next step, which lasts `seconds`.
    pub fn steer(&mut self, character: &Character, state: &CharacterState, seconds: f64) -> CharacterInput {
        self.seconds_without_progress += seconds;
        let last = self.path.cells.len() - 1;
        while !self.is_finished() && self.is_at_waypoint(character, state, seconds) {
            self.next += 1;
            self.waypoint = Waypoint::new(&self.path, self.next.min(last));
            self.seconds_without_progress = 0.0;
        }
        let offset = self.waypoint.point - state.position;
        let level = offset.with_y(0.0);
        if self.is_finished() {
            self.is_lost = level.length() > LOST_DISTANCE || offset.y.abs() > LOST_DISTANCE + character.height;
            let stays_up = state.stance == Stance::Climbing || state.stance == Stance::Swimming;
            return CharacterInput::toward(if stays_up { DVec3::Y * lift(offset.y) } else { DVec3::ZERO });
        }
        let speed = if state.stance == Stance::Swimming { character.swim_speed } else { character.walk_speed };
        let patience = LOST_SECONDS + LOST_MOVES / speed;
        self.is_lost = level.length() > LOST_DISTANCE || self.seconds_without_progress > patience;

        let must_stop_there = self.next == last || offset.y < -ABOVE_IN_A_DROP || self.waypoint.is_vertical;
        let heading = if must_stop_there { level / BRAKING_DISTANCE } else { level.normalize_or_zero() };
        let movement = heading.clamp_length_max(1.0).with_y(lift(offset.y));
        // Slabs and stairs do not block it, so it jumps only where it must.
        CharacterInput::toward(movement).with_jump(state.is_blocked && offset.y > HOVER)
    }

    fn is_at_waypoint(&self, character: &Character, state: &CharacterState, seconds: f64) -> bool {
        let offset = state.position - self.waypoint.point;
        let above = if self.waypoint.is_descent { ABOVE_IN_A_DROP } else { ABOVE_IN_A_JUMP };
        let below = if state.stance == Stance::Swimming { BELOW.max(character.height * DRAUGHT) } else { BELOW };
        let reach = REACH.max(character.walk_speed * seconds);
        offset.with_y(0.0).length_squared() <= reach * reach && (-below..=above).contains(&offset.y)
    }
}

/// The upward effort that makes up for being `height` below the floor of a cell.
fn lift(height: f64) -> f64 {
    ((height + HOVER) * HOVER_GAIN).clamp(-1.0, 1.0)
}
