//! The beds of rock. The hard ones stand out from a cliff as ledges, and the soft ones wear back.

use super::land::Sample;
use crate::simd::floor;

/// A kind of bed. Each is one rock in canyons, and another elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bed {
    Common,
    Pale,
    Warm,
    Dark,
}

impl Bed {
    pub const ALL: [Self; 4] = [Self::Common, Self::Pale, Self::Warm, Self::Dark];

    /// How many blocks it is worn back into a cliff.
    pub fn wear(self) -> f32 {
        match self {
            Self::Pale => 0.0,
            Self::Common => 0.7,
            Self::Warm => 1.1,
            Self::Dark => 2.0,
        }
    }
}

/// From the bottom up, one letter for each block. It repeats.
const SEQUENCE: &[u8; 64] = b"......ppp....d......wwww..pp.......dd...ppppp.w.......www...p...";

/// How far the beds are lifted. They fold gently, and rise under mountains.
#[inline]
pub(super) fn uplift(sample: &Sample) -> i32 {
    floor(sample.woods * 4.0 + sample.wetness * 14.0 + sample.altitude * 24.0)
}

#[inline]
pub(super) fn bed_at(y: i32, uplift: i32) -> Bed {
    match SEQUENCE[(y - uplift).rem_euclid(SEQUENCE.len() as i32) as usize] {
        b'p' => Bed::Pale,
        b'w' => Bed::Warm,
        b'd' => Bed::Dark,
        _ => Bed::Common,
    }
}
