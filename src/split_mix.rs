//! The `SplitMix64` generator, with its published constants.
//!
//! Terrain, the variants of blocks and random ticks all come from it, so its numbers must never change.

/// A sequence of random numbers, made from its first state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SplitMix64(pub u64);

impl SplitMix64 {
    #[inline]
    pub fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    }
}

/// Scrambles `state`: the first number of its sequence.
#[inline]
pub(crate) fn mix(state: u64) -> u64 {
    SplitMix64(state).draw()
}

/// Mixes a seed with a position.
pub(crate) fn hash(seed: u64, x: i32, z: i32) -> u64 {
    let position = (u64::from(x as u32) << u32::BITS) | u64::from(z as u32);
    mix(mix(seed) ^ position)
}

/// The sequence that terrain draws from. Unlike in [`SplitMix64`], each number is the state of the next.
pub(crate) struct Random(pub u64);

impl Random {
    /// A number in `range`, or its start if it is empty.
    pub fn range(&mut self, range: core::ops::Range<i32>) -> i32 {
        self.0 = mix(self.0);
        let span = (i64::from(range.end) - i64::from(range.start)).max(0) as u64;
        // The state's high half is read as a fraction of one, which scales the span without a division.
        let fraction = self.0 >> u32::BITS;
        let offset = (fraction * span) >> u32::BITS;
        range.start.wrapping_add(offset as i32)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        /// An `f32` holds every whole number up to this exactly.
        const OUTCOMES: i32 = 1 << f32::MANTISSA_DIGITS;
        (self.range(0..OUTCOMES) as f32) < probability * OUTCOMES as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sequence_is_the_published_one() {
        let mut sequence = SplitMix64(0);
        let drawn = [(); 3].map(|()| sequence.draw());
        assert_eq!(drawn, [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]);
    }
}
