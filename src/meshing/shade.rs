//! Light and occlusion at the four corners of a face, packed into one word.
//!
//! Corner `s + 2t` is `s` steps along the face's first edge and `t` along its second.

/// The bits of one channel at one corner. They count half levels.
pub(super) const CHANNEL_BITS: usize = 5;
/// The bits of one corner's light: sky, then block.
pub(super) const CORNER_LIGHT_BITS: usize = 2 * CHANNEL_BITS;
pub(super) const CORNER_OCCLUSION_BITS: usize = 3;
/// The bits of a whole level. A *light byte* has two: sky, then block.
pub(super) const LEVEL_BITS: u32 = 4;
pub(super) const LEVEL_MASK: u8 = (1 << LEVEL_BITS) - 1;

pub(super) const CHANNEL_MASK: u64 = (1 << CHANNEL_BITS) - 1;
const CORNER_LIGHT_MASK: u64 = (1 << CORNER_LIGHT_BITS) - 1;
const CORNER_OCCLUSION_MASK: u64 = (1 << CORNER_OCCLUSION_BITS) - 1;
const OCCLUSION_SHIFT: usize = 4 * CORNER_LIGHT_BITS;
const LIGHT_MASK: u64 = (1 << OCCLUSION_SHIFT) - 1;
/// Where whole levels start in a corner's light: one bit up, past the half.
const WHOLE_SKY_SHIFT: usize = 1;
const WHOLE_BLOCK_SHIFT: usize = CHANNEL_BITS + 1;
const WHOLE_LEVELS_MASK: u64 = (LEVEL_MASK as u64) << WHOLE_SKY_SHIFT | (LEVEL_MASK as u64) << WHOLE_BLOCK_SHIFT;
/// Multiplying one corner's light by this copies it to all four.
pub(super) const EVERY_CORNER: u64 =
    1 | 1 << CORNER_LIGHT_BITS | 1 << (2 * CORNER_LIGHT_BITS) | 1 << (3 * CORNER_LIGHT_BITS);

/// The light of each corner, then the occlusion of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Shade(u64);

/// One corner of a [`Shade`], unpacked.
#[derive(Clone, Copy)]
pub(super) struct CornerShade {
    /// In half levels.
    pub sky: u8,
    /// In half levels.
    pub block: u8,
    /// A fluid has no occlusion, and keeps its drop here.
    pub occlusion: u8,
}

impl CornerShade {
    #[inline]
    pub fn from_array([sky, block, occlusion]: [u8; 3]) -> Self {
        Self { sky, block, occlusion }
    }

    #[inline]
    pub fn to_array(self) -> [u8; 3] {
        [self.sky, self.block, self.occlusion]
    }
}

impl Shade {
    /// The same whole levels at every corner.
    #[inline]
    pub fn even(sky: u8, block: u8) -> Self {
        let corner = u64::from(sky) << WHOLE_SKY_SHIFT | u64::from(block) << WHOLE_BLOCK_SHIFT;
        Self(corner * EVERY_CORNER)
    }

    /// The inverse of [`Self::light_bits`] and [`Self::occlusion_bits`].
    #[inline(always)]
    pub fn from_bits(light: u64, occlusion: u64) -> Self {
        Self(light | occlusion << OCCLUSION_SHIFT)
    }

    pub fn from_corners(corners: [CornerShade; 4]) -> Self {
        let mut light = 0;
        let mut occlusion = 0;
        for (index, corner) in corners.iter().enumerate() {
            let corner_light = u64::from(corner.sky) | u64::from(corner.block) << CHANNEL_BITS;
            light |= corner_light << (index * CORNER_LIGHT_BITS);
            occlusion |= u64::from(corner.occlusion) << (index * CORNER_OCCLUSION_BITS);
        }
        Self::from_bits(light, occlusion)
    }

    #[inline(always)]
    pub fn light_bits(self) -> u64 {
        self.0 & LIGHT_MASK
    }

    #[inline(always)]
    pub fn occlusion_bits(self) -> u64 {
        self.0 >> OCCLUSION_SHIFT
    }

    pub fn corner(self, index: usize) -> CornerShade {
        let light = self.light_bits() >> (index * CORNER_LIGHT_BITS);
        let occlusion = self.occlusion_bits() >> (index * CORNER_OCCLUSION_BITS);
        CornerShade {
            sky: (light & CHANNEL_MASK) as u8,
            block: (light >> CHANNEL_BITS & CHANNEL_MASK) as u8,
            occlusion: (occlusion & CORNER_OCCLUSION_MASK) as u8,
        }
    }

    /// This one's light with the occlusion of `other`.
    #[inline]
    pub fn with_occlusion_of(self, other: Self) -> Self {
        Self(self.0 & LIGHT_MASK | other.0 & !LIGHT_MASK)
    }

    /// For each edge, whether nothing changes along it, so that stretching the face that way loses nothing.
    #[inline]
    pub fn can_stretch(self) -> [bool; 2] {
        [self.corners_repeat([0, 2], 1), self.corners_repeat([0, 1], 2)]
    }

    /// Whether each of two corners equals the corner whose index is `step` higher.
    #[inline(always)]
    fn corners_repeat(self, [a, b]: [usize; 2], step: usize) -> bool {
        let differences = |bits: u64, corner_bits: usize, corner_mask: u64| {
            let compared = corner_mask << (a * corner_bits) | corner_mask << (b * corner_bits);
            (bits ^ bits >> (step * corner_bits)) & compared
        };
        let light = differences(self.light_bits(), CORNER_LIGHT_BITS, CORNER_LIGHT_MASK);
        let occlusion = differences(self.occlusion_bits(), CORNER_OCCLUSION_BITS, CORNER_OCCLUSION_MASK);
        (light | occlusion) == 0
    }

    /// None unless every corner has the same whole levels.
    #[inline]
    pub fn light_byte(self) -> Option<u8> {
        let first_corner = self.0 & WHOLE_LEVELS_MASK;
        let sky = first_corner >> WHOLE_SKY_SHIFT & u64::from(LEVEL_MASK);
        let block = first_corner >> WHOLE_BLOCK_SHIFT;
        let is_even = self.light_bits() == first_corner * EVERY_CORNER;
        is_even.then_some((sky | block << LEVEL_BITS) as u8)
    }
}
