use crate::{
    coords::{BlockBox, BlockPos},
    split_mix::Random,
};
use bevy::math::IVec2;

const MAX_REACH: u32 = 256;
const MAX_SPACING: u32 = 1 << 20;
const MAX_TRIES: u32 = 64;

/// Cuts the world into squares. Each holds at most one structure of a kind, and all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// The width of a square, in blocks: at least twice `reach`.
    pub spacing: u32,
    /// How far a structure may extend from its start along x and z: up to 256.
    pub reach: u32,
    /// How many starts are tried in a square, until one suits: up to 64.
    pub tries: u32,
}

impl Grid {
    /// A grid with one try in each square.
    pub const fn new(spacing: u32, reach: u32) -> Self {
        Self { spacing, reach, tries: 1 }
    }

    /// Sets `tries`.
    pub const fn with_tries(self, tries: u32) -> Self {
        Self { tries, ..self }
    }

    pub(super) fn is_valid(self) -> bool {
        (1..=MAX_REACH).contains(&self.reach)
            && (2 * self.reach..=MAX_SPACING).contains(&self.spacing)
            && (1..=MAX_TRIES).contains(&self.tries)
    }

    pub(super) fn square_of(self, pos: BlockPos) -> IVec2 {
        IVec2::new(pos.x, pos.z).div_euclid(IVec2::splat(self.spacing as i32))
    }

    pub(super) fn squares_in(self, area: BlockBox) -> impl Iterator<Item = IVec2> {
        let (first, last) = (self.square_of(area.min()), self.square_of(area.max()));
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
    }

    /// A place from which the reach stays inside the square.
    pub(super) fn draw_start(self, square: IVec2, random: &mut Random) -> IVec2 {
        let (spacing, reach) = (self.spacing as i32, self.reach as i32);
        let x = random.range(reach..spacing - reach + 1);
        let z = random.range(reach..spacing - reach + 1);
        square * spacing + IVec2::new(x, z)
    }
}
