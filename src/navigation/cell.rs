//! What a block is to a walker.

use super::Walker;
use crate::{block::BlockInfo, coords::Face, motion::CLIMBABLE};
use bevy::math::{Vec3A, bounding::Aabb3d};

/// Heights within a cell are in sixteenths.
pub(super) const FULL: u8 = 16;
/// A walker's feet can be in a cell that is filled no higher than this, as by a carpet.
const THIN: u8 = 3;
/// How far a door or a ladder may reach into a cell from its side, and still let a walker in.
const THICKEST_PANEL: f32 = 0.19;

/// One block, or all the blocks at one height of a wide walker.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cell {
    /// The top of what fills its middle. That may reach up to a block past the cell.
    pub top: u8,
    pub closed: Sides,
    pub has_fluid: bool,
    pub is_climbable: bool,
    pub cost: f32,
}

impl Cell {
    pub const AIR: Self = Self { top: 0, closed: Sides::NONE, has_fluid: false, is_climbable: false, cost: 1.0 };
    /// What lies outside the area of a search.
    pub const UNKNOWN: Self = Self { top: FULL, cost: f32::INFINITY, ..Self::AIR };

    pub fn new(info: &BlockInfo, walker: &Walker) -> Self {
        // A fence counts as a whole block, whatever it joins.
        let whole = Aabb3d { min: Vec3A::ZERO, max: Vec3A::ONE };
        let boxes = info.fixed_collision_boxes().unwrap_or_else(|| if info.is_solid() { vec![whole] } else { vec![] });
        let inset = if walker.width == 1 { THICKEST_PANEL } else { 0.0 };
        let middle = Aabb3d { min: Vec3A::new(inset, 0.0, inset), max: Vec3A::new(1.0 - inset, 1.0, 1.0 - inset) };
        let top_within = |space: Aabb3d| {
            let inside = boxes.iter().filter(|part| part.min.cmplt(space.max).all() && part.max.cmpgt(space.min).all());
            (inside.map(|part| part.max.y).fold(0.0, f32::max) * f32::from(FULL)).ceil() as u8
        };
        let is_closed = |side: &Face| {
            let outward = side.normal().as_vec3a() * inset;
            top_within(Aabb3d { min: middle.min + outward, max: middle.max + outward }) > THIN
        };
        Self {
            top: top_within(middle),
            closed: Sides(Face::SIDES.into_iter().filter(is_closed).map(bit).sum()),
            has_fluid: info.fluid().is_some(),
            is_climbable: walker.ladders && info.has_tag(CLIMBABLE),
            cost: walker.cost_of(info),
        }
    }

    /// The two side by side.
    pub fn merged(self, other: Self) -> Self {
        Self {
            top: self.top.max(other.top),
            closed: self.closed.with(other.closed),
            has_fluid: self.has_fluid || other.has_fluid,
            is_climbable: self.is_climbable || other.is_climbable,
            cost: self.cost.max(other.cost),
        }
    }

    #[inline]
    pub fn is_open(self) -> bool {
        self.top == 0
    }

    #[inline]
    pub fn admits_feet(self) -> bool {
        self.top <= THIN
    }
}

/// A set of sides, such as those that a door closes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Sides(u8);

impl Sides {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u8::MAX);

    #[inline]
    pub fn only(side: Face) -> Self {
        Self(bit(side))
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub fn has(self, side: Face) -> bool {
        self.0 & bit(side) != 0
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

#[inline]
fn bit(side: Face) -> u8 {
    1 << (side as u8)
}
