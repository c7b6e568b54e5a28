//! Coloured light at the four corners of a face, in the bits that a quad of 16 bytes has for it.
//!
//! There is no room for three colours in half levels. So each has whole levels, and a corner has one bit for half a
//! level more, which goes to its highest colours. The brightest colour is then exact, and so is a white corner, which
//! leaves no seam against quads of white light. The others are within half a level.

use super::shade::{
    CHANNEL_BITS, CHANNEL_MASK, CORNER_LIGHT_BITS, CornerShade, EVERY_CORNER, LEVEL_BITS, LEVEL_MASK, Shade,
};

/// The lower channel of each corner's light.
const LOWER_CHANNELS: u64 = CHANNEL_MASK * EVERY_CORNER;
const CORNER_COLOR_BITS: usize = 2 * LEVEL_BITS as usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct WideShade {
    /// Its block light is the whole levels of red, with the corner's half.
    pub sky_and_red: Shade,
    /// A byte for each corner, with the whole levels of green in its low half.
    pub green_and_blue: u32,
}

impl WideShade {
    /// Takes the two pairs of a [`FaceShade`](super::face_shade::FaceShade). None if every corner is white.
    #[inline(always)]
    pub fn unless_white(sky_and_red: Shade, green_and_blue: Shade) -> Option<Self> {
        let [sky, red] = channels(sky_and_red);
        let [green, blue] = channels(green_and_blue);
        if red == green && red == blue {
            return None;
        }
        let halves = brighter(brighter(red, green), blue) & EVERY_CORNER;
        let red = (red & !EVERY_CORNER) | halves;
        Some(Self {
            sky_and_red: Shade::from_bits(sky | (red << CHANNEL_BITS), sky_and_red.occlusion_bits()),
            green_and_blue: pack_whole_levels(green, blue),
        })
    }

    #[inline]
    pub fn of_white(shade: Shade) -> Self {
        let [_, block] = channels(shade);
        Self { sky_and_red: shade, green_and_blue: pack_whole_levels(block, block) }
    }

    /// Red, green and blue at a corner, in half levels.
    pub fn rgb(self, corner: usize) -> [u8; 3] {
        let red_and_half = self.sky_and_red.corner(corner).block;
        let byte = self.green_and_blue.to_le_bytes()[corner];
        let whole = [red_and_half / 2, byte & LEVEL_MASK, byte >> LEVEL_BITS];
        let highest = whole.into_iter().fold(0, u8::max);
        whole.map(|level| level * 2 + if level == highest { red_and_half % 2 } else { 0 })
    }

    /// Its block light is the brightest colour.
    pub fn corner(self, corner: usize) -> CornerShade {
        CornerShade { block: self.rgb(corner).into_iter().fold(0, u8::max), ..self.sky_and_red.corner(corner) }
    }
}

/// The two channels of a shade, each in [`LOWER_CHANNELS`].
#[inline(always)]
fn channels(shade: Shade) -> [u64; 2] {
    [shade.light_bits() & LOWER_CHANNELS, (shade.light_bits() >> CHANNEL_BITS) & LOWER_CHANNELS]
}

/// The brighter of two channels at each corner.
#[inline(always)]
fn brighter(a: u64, b: u64) -> u64 {
    const GUARD_BITS: u64 = EVERY_CORNER << CHANNEL_BITS;
    // A corner keeps its guard bit after the subtraction exactly when a >= b.
    let guards_left = ((a | GUARD_BITS) - b) & GUARD_BITS;
    let a_wins = guards_left - (guards_left >> CHANNEL_BITS);
    (a & a_wins) | (b & !a_wins)
}

#[inline(always)]
fn pack_whole_levels(green: u64, blue: u64) -> u32 {
    let whole = |halves: u64| (halves & !EVERY_CORNER) >> 1;
    let both = whole(green) | (whole(blue) << LEVEL_BITS);
    let byte = |corner: usize| u32::from((both >> (corner * CORNER_LIGHT_BITS)) as u8) << (corner * CORNER_COLOR_BITS);
    byte(0) | byte(1) | byte(2) | byte(3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_brightest_colour_is_exact_and_the_others_are_within_half_a_level() {
        let mut rng = fastrand::Rng::with_seed(6);
        for _ in 0..20_000 {
            let corners: [[u8; 5]; 4] = [(); 4].map(|()| [31, 31, 31, 31, 8].map(|limit| rng.u8(..limit)));
            let pair = |low: usize| {
                Shade::from_corners(
                    corners.map(|corner| CornerShade::from_array([corner[low], corner[low + 1], corner[4]])),
                )
            };
            let wide = WideShade::unless_white(pair(0), pair(2)).unwrap();
            assert_eq!(WideShade::unless_white(pair(0), Shade::from_corners(corners.map(doubled_red))), None);
            for (index, [sky, red, green, blue, occlusion]) in corners.into_iter().enumerate() {
                assert_eq!(wide.corner(index).to_array(), [sky, red.max(green).max(blue), occlusion]);
                assert_eq!(wide.rgb(index).map(|halves| halves / 2), [red / 2, green / 2, blue / 2]);
                assert_eq!(WideShade::of_white(pair(0)).rgb(index), [red; 3]);
            }
        }
    }

    fn doubled_red([_, red, _, _, occlusion]: [u8; 5]) -> CornerShade {
        CornerShade::from_array([red, red, occlusion])
    }
}
