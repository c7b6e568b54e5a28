//! A walk's result, and how much of it still holds.

use super::walk::Walk;
use crate::coords::{BlockBox, BlockPos};
use bevy::math::{IVec2, IVec3, Vec3Swizzles};
use std::sync::Arc;

/// Where the result of a walk can be trusted. It shrinks when terrain opens up after the walk has begun.
///
/// A line only moves away from its eye. So an opening shows nothing that is nearer than itself, and the chunks that
/// unload at the edge of the view cost next to nothing. Terrain that closes shows nothing new at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Trust {
    /// The blocks that an eye may be in.
    pub eyes: BlockBox,
    /// The nearest opening's squared distance, in columns.
    nearest_opening: i64,
}

impl Trust {
    pub fn new(eyes: BlockBox) -> Self {
        Self { eyes, nearest_opening: i64::MAX }
    }

    pub fn note_opening(&mut self, column: IVec2) {
        self.nearest_opening = self.nearest_opening.min(self.squared_distance(column));
    }

    fn covers(&self, column: IVec2) -> bool {
        self.squared_distance(column) < self.nearest_opening
    }

    fn squared_distance(&self, column: IVec2) -> i64 {
        let nearest_eye = column.clamp(self.eyes.min().tile().0.xz(), self.eyes.max().tile().0.xz());
        (column - nearest_eye).as_i64vec2().length_squared()
    }
}

/// Tells which tiles may be visible from some eyes.
#[derive(Clone)]
pub(in crate::render) struct Sight {
    walk: Arc<Walk>,
    pub(super) trust: Trust,
}

impl Sight {
    pub(super) fn new(walk: Walk, trust: Trust) -> Self {
        Self { walk: Arc::new(walk), trust }
    }

    pub(super) fn holds_for(&self, eye: BlockPos) -> bool {
        self.trust.eyes.contains(eye)
    }

    pub fn may_see(&self, tile: IVec3) -> bool {
        self.walk.reaches(tile) || !self.trust.covers(tile.xz())
    }

    /// Whether any tile from `min` to `max` may be visible.
    pub fn may_see_any(&self, [min, max]: [IVec3; 2]) -> bool {
        if min == max {
            return self.may_see(min);
        }
        let may_see_in_column = |x, z| (min.y..=max.y).any(|y| self.may_see(IVec3::new(x, y, z)));
        (min.z..=max.z).any(|z| (min.x..=max.x).any(|x| may_see_in_column(x, z)))
    }
}

/// The results of two walks count as different, without being compared.
impl PartialEq for Sight {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.walk, &other.walk) && self.trust == other.trust
    }
}
