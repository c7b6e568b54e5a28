//! Random numbers that must never change between releases, because saves rely on the terrain.

/// Mixes a seed with a position.
pub(crate) fn hash(seed: u64, x: i32, z: i32) -> u64 {
    mix(mix(seed) ^ (u64::from(x as u32) << 32 | u64::from(z as u32)))
}

/// The `SplitMix64` step.
fn mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

pub(crate) struct Random(pub u64);

impl Random {
    pub fn range(&mut self, range: core::ops::Range<i32>) -> i32 {
        self.0 = mix(self.0);
        let span = (i64::from(range.end) - i64::from(range.start)).max(0) as u64;
        range.start.wrapping_add((((self.0 >> 32) * span) >> 32) as i32)
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        (self.range(0..1 << 24) as f32) < probability * (1 << 24) as f32
    }
}
