//! Random numbers that must never change between releases, because saves rely on the terrain.

use crate::split_mix::mix;

/// Mixes a seed with a position.
pub(crate) fn hash(seed: u64, x: i32, z: i32) -> u64 {
    let position = (u64::from(x as u32) << u32::BITS) | u64::from(z as u32);
    mix(mix(seed) ^ position)
}

/// A sequence of numbers, made from its first state.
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
