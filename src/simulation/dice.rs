//! Chance that depends only on where and when it is drawn.

use crate::split_mix::SplitMix64;

/// A sequence of random numbers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dice(SplitMix64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64(seed))
    }

    /// Another sequence for each `key`.
    pub fn branch(mut self, key: u64) -> Self {
        Self::new(self.roll() ^ key)
    }

    /// [`Self::branch`] for a pair of coordinates.
    pub fn branch_at(self, a: i32, b: i32) -> Self {
        self.branch(u64::from(a.cast_unsigned()) << u32::BITS | u64::from(b.cast_unsigned()))
    }

    pub fn roll(&mut self) -> u64 {
        self.0.draw()
    }

    /// A number below `end`.
    pub fn below(&mut self, end: u64) -> u64 {
        ((u128::from(self.roll()) * u128::from(end)) >> u64::BITS) as u64
    }
}
