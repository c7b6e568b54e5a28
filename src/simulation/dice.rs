//! Chance that depends only on where and when it is drawn.

/// A sequence of random numbers: `SplitMix64`, with its published constants.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// Another sequence for each `key`.
    pub fn branch(mut self, key: u64) -> Self {
        Self(self.roll() ^ key)
    }

    /// [`Self::branch`] for a pair of coordinates.
    pub fn branch_at(self, a: i32, b: i32) -> Self {
        self.branch(u64::from(a.cast_unsigned()) << u32::BITS | u64::from(b.cast_unsigned()))
    }

    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }

    /// A number below `end`.
    pub fn below(&mut self, end: u64) -> u64 {
        ((u128::from(self.roll()) * u128::from(end)) >> u64::BITS) as u64
    }
}
