//! Who walks, by which rules, and how hard a search may try.

use super::{PathError, path::space_along};
use crate::{
    block::{BlockFilter, BlockInfo},
    coords::{BlockBox, BlockPos},
    motion::Character,
};
use bevy::math::IVec3;

const MAX_DROP: f64 = 256.0;
const MAX_SLACK: f64 = 100.0;

/// The size of what a path is for, the moves that it can make, and the limits of a search. Sizes are in whole blocks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Walker {
    /// Along both x and z, from 1 to 16. Default: 1.
    pub width: u32,
    /// Along y, from 1 to 16. Default: 2.
    pub height: u32,
    /// The highest ledge that it gets onto, up to 16. Default: 1.
    pub climb: u32,
    /// The deepest drop that it takes, up to 256. Default: 3.
    pub drop: u32,
    /// Whether it also crosses level ground diagonally. It never cuts a corner. Default: true.
    pub diagonals: bool,
    /// Whether it goes up and down [`CLIMBABLE`](crate::motion::CLIMBABLE) blocks. Default: true.
    pub ladders: bool,
    /// How it deals with fluids. Default: [`Swimming::Surface`].
    pub swimming: Swimming,
    /// A path may cost this share more than the cheapest, which makes it much quicker to find. Default: 0.1.
    pub slack: f32,
    /// The most places that a search looks at. Default: 10,000.
    pub max_work: u32,
    /// How far a path may stray from the box around its start and its goal, up to 128. Default: 24.
    pub detour: u32,
    /// How far one search goes toward the goal along each axis, up to 512. Default: 128.
    pub range: u32,
    costs: Vec<(BlockFilter, f32)>,
}

/// How a [`Walker`] deals with fluids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Swimming {
    /// It wades through what is one block deep.
    Never,
    /// It swims across. If it starts under the surface, it first comes up.
    #[default]
    Surface,
    /// It also swims under the surface.
    Dive,
}

impl Default for Walker {
    fn default() -> Self {
        Self {
            width: 1,
            height: 2,
            climb: 1,
            drop: 3,
            diagonals: true,
            ladders: true,
            swimming: Swimming::Surface,
            slack: 0.1,
            max_work: 10_000,
            detour: 24,
            range: 128,
            costs: vec![(BlockFilter::new(|info| info.fluid() == Some("lava")), f32::INFINITY)],
        }
    }
}

impl From<&Character> for Walker {
    fn from(character: &Character) -> Self {
        // The last fifth of a block is what clears the ledge, with a carpet on it.
        let climb = character.step_height.max(character.jump_height - 0.2).min(Character::MAX_SIZE) as u32;
        Self { climb, ..Self::default().with_size(character.width.ceil() as u32, character.height.ceil() as u32) }
    }
}

impl Walker {
    /// The highest cost short of infinity.
    pub const MAX_COST: f32 = 1000.0;
    /// The most that `range` may be.
    pub const MAX_RANGE: u32 = 512;
    /// The most that `detour` may be.
    pub const MAX_DETOUR: u32 = 128;
    /// The most that `max_work` may be.
    pub const MAX_WORK: u32 = 4_000_000;

    /// Sets `width` and `height`.
    pub fn with_size(self, width: u32, height: u32) -> Self {
        Self { width, height, ..self }
    }

    /// Sets `swimming`.
    pub fn with_swimming(self, swimming: Swimming) -> Self {
        Self { swimming, ..self }
    }

    /// Makes a move onto or through these blocks cost as much as `cost` ordinary moves. Infinity keeps it off them.
    ///
    /// A cost is at least 1, and the last that matches a block counts. Lava starts out at infinity.
    pub fn with_cost(mut self, blocks: impl Into<BlockFilter>, cost: f32) -> Self {
        self.costs.push((blocks.into(), cost));
        self
    }

    /// The blocks that a search from `start` to `goal` reads, as far as they are loaded.
    pub fn search_area(&self, start: impl Into<BlockPos>, goal: impl Into<BlockPos>) -> BlockBox {
        let (start, goal) = (start.into(), goal.into());
        let in_range = BlockBox::around(start, self.range);
        let end = goal.as_ivec3().clamp(in_range.min().into(), in_range.max().into());
        space_along(BlockBox::new(start, end), self.space()).grown(self.detour)
    }

    /// The blocks that decide whether it can be at the origin.
    pub(super) fn space(&self) -> BlockBox {
        let last = |size: u32| size.saturating_sub(1).min(i32::MAX as u32) as i32;
        // The block over the feet of even the lowest walker tells whether it is under water.
        let far_corner = IVec3::new(last(self.width), last(self.height.max(2)), last(self.width));
        BlockBox::new(IVec3::NEG_Y, far_corner)
    }

    pub(super) fn cost_of(&self, info: &BlockInfo) -> f32 {
        let last_match = self.costs.iter().rev().find(|(blocks, _)| blocks.matches(info));
        last_match.map_or(1.0, |&(_, cost)| cost)
    }

    pub(super) fn check(&self) -> Result<(), PathError> {
        let within = |field, value: f64, min: f64, max: f64| {
            if (min..=max).contains(&value) { Ok(()) } else { Err(PathError::OutOfRange { field, min, max }) }
        };
        within("width", self.width.into(), 1.0, Character::MAX_SIZE)?;
        within("height", self.height.into(), 1.0, Character::MAX_SIZE)?;
        within("climb", self.climb.into(), 0.0, Character::MAX_SIZE)?;
        within("drop", self.drop.into(), 0.0, MAX_DROP)?;
        within("slack", self.slack.into(), 0.0, MAX_SLACK)?;
        within("max_work", self.max_work.into(), 1.0, Self::MAX_WORK.into())?;
        within("detour", self.detour.into(), 0.0, Self::MAX_DETOUR.into())?;
        within("range", self.range.into(), 1.0, Self::MAX_RANGE.into())?;
        let mut finite = self.costs.iter().map(|&(_, cost)| cost).filter(|&cost| cost != f32::INFINITY);
        finite.try_for_each(|cost| within("cost", cost.into(), 1.0, Self::MAX_COST.into()))
    }
}
