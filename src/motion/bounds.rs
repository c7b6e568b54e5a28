//! Boxes whose arithmetic is exact.
//!
//! Every coordinate is a multiple of [`GRAIN`]. An `f64` holds such a number exactly anywhere in a world, and so it
//! does their sums. Two boxes therefore touch or overlap with no tolerance, and alike at any distance from the origin.

use crate::coords::{BlockBox, BlockPos};
use bevy::math::{DVec3, bounding::Aabb3d};

/// The smallest distance: about a millionth of a block.
pub(super) const GRAIN: f64 = 1.0 / (1 << 20) as f64;
/// A little past the edge of every world.
const FARTHEST: f64 = (1 << 30) as f64;

pub(super) const X: usize = 0;
pub(super) const Y: usize = 1;
pub(super) const Z: usize = 2;

/// The nearest multiple of [`GRAIN`].
#[inline]
pub(super) fn snap(value: f64) -> f64 {
    // Around this number, neighbouring floats are one grain apart, so the addition rounds.
    const COARSE: f64 = 1.5 * (1_u64 << 32) as f64;
    (value + COARSE) - COARSE
}

/// Whether a point can be snapped, which NaN cannot.
pub(super) fn is_in_range(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(FARTHEST)).all()
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Bounds {
    pub min: DVec3,
    pub max: DVec3,
}

impl Bounds {
    pub fn standing_at(feet: DVec3, width: f64, height: f64) -> Self {
        let (feet, half) = (feet.map(snap), snap(width / 2.0));
        Self { min: feet - DVec3::new(half, 0.0, half), max: feet + DVec3::new(half, snap(height), half) }
    }

    /// The middle of its bottom.
    pub fn feet(self) -> DVec3 {
        ((self.min + self.max) / 2.0).with_y(self.min.y)
    }

    /// The cells that it reaches into.
    pub fn cells(self) -> BlockBox {
        BlockBox::new(BlockPos::containing_exactly(self.min), BlockPos::containing_exactly(self.max - GRAIN))
    }

    /// Boxes that only touch do not overlap.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmplt(other.max) & other.min.cmplt(self.max)).all()
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn moved(self, offset: DVec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn shifted(self, axis: usize, distance: f64) -> Self {
        self.moved(DVec3::AXES[axis] * distance)
    }

    /// All that it passes through on its way along an axis.
    pub fn swept(self, axis: usize, distance: f64) -> Self {
        self.union(self.shifted(axis, distance))
    }

    /// The space right under it.
    pub fn underside(self, depth: f64) -> Self {
        Self { min: self.min.with_y(self.min.y - depth), max: self.max.with_y(self.min.y) }
    }
}

impl From<BlockBox> for Bounds {
    fn from(cells: BlockBox) -> Self {
        Self { min: cells.min().as_ivec3().as_dvec3(), max: cells.max().as_ivec3().as_dvec3() + 1.0 }
    }
}

impl From<Aabb3d> for Bounds {
    fn from(part: Aabb3d) -> Self {
        Self { min: part.min.as_dvec3().map(snap), max: part.max.as_dvec3().map(snap) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn snapping_equals_rounding_at_every_magnitude() {
        let mut rng = fastrand::Rng::with_seed(22);
        for power in -24..=30 {
            for value in (0..200).map(|_| (rng.f64() * 2.0 - 1.0) * 2_f64.powi(power)) {
                assert_eq!(snap(value), (value / GRAIN).round_ties_even() * GRAIN, "{value}");
            }
        }
    }
}
