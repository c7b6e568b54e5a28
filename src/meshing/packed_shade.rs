//! A shade as the words of a quad hold it. This is what [`QuadBuffer::push`](super::buffer::QuadBuffer::push) works
//! out, in a form that suits vectors: 32-bit words, and no branch.

use super::{
    quad::{LONG_WORDS, SHORT_WORDS, WIDE_WORDS, shade_in_second_word},
    shade::{CHANNEL_BITS, CHANNEL_MASK, CORNER_LIGHT_BITS, LEVEL_BITS},
};

/// The bit of each channel of a pair that counts half a level.
const HALVES: u32 = 1 | 1 << CHANNEL_BITS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PackedShade {
    /// The words of the shortest quad that holds it.
    pub length: u32,
    /// Its bits in each word of that quad but the first.
    pub words: [u32; WIDE_WORDS - 1],
}

impl PackedShade {
    /// Takes each corner's light, and the occlusion of all four.
    #[inline(always)]
    pub fn white([a, b, c, d]: [u32; 4], occlusion: u32) -> Self {
        let is_even = (a ^ b) | (a ^ c) | (a ^ d) | (a & HALVES) == 0;
        let [third, overflow] = in_a_row([a, b, c, d]);
        let (length, light_byte) = if is_even { (SHORT_WORDS, whole_levels(a)) } else { (LONG_WORDS, overflow) };
        Self { length: length as u32, words: [shade_in_second_word(occlusion, light_byte), third, 0] }
    }

    /// [`Self::white`], where each corner has its second pair of channels in the upper half of its word.
    #[inline(always)]
    pub fn colored([a, b, c, d]: [u32; 4], occlusion: u32) -> Self {
        let [a, b, c, d] = [WideCorner::of(a), WideCorner::of(b), WideCorner::of(c), WideCorner::of(d)];
        let sky_and_red = [a.sky_and_red, b.sky_and_red, c.sky_and_red, d.sky_and_red];
        let [third, overflow] = in_a_row(sky_and_red);
        let fourth = a.green_and_blue | b.green_and_blue << 8 | c.green_and_blue << 16 | d.green_and_blue << 24;
        let wide =
            Self { length: WIDE_WORDS as u32, words: [shade_in_second_word(occlusion, overflow), third, fourth] };
        let white = Self::white(sky_and_red, occlusion);
        if a.tint | b.tint | c.tint | d.tint == 0 { white } else { wide }
    }
}

/// One corner of a [`WideShade`](super::wide_shade::WideShade).
struct WideCorner {
    sky_and_red: u32,
    green_and_blue: u32,
    /// Zero if it is white.
    tint: u32,
}

impl WideCorner {
    #[inline(always)]
    fn of(pairs: u32) -> Self {
        const FIRST_PAIR: u32 = (1 << CORNER_LIGHT_BITS) - 1;
        let second_pair = pairs >> u16::BITS;
        let red = (pairs & FIRST_PAIR) >> CHANNEL_BITS;
        let (green, blue) = (second_pair & CHANNEL_MASK as u32, second_pair >> CHANNEL_BITS);
        let half = red.max(green).max(blue) & 1;
        Self {
            sky_and_red: (pairs & FIRST_PAIR & !(1 << CHANNEL_BITS)) | half << CHANNEL_BITS,
            green_and_blue: whole_levels(second_pair),
            tint: (red ^ green) | (red ^ blue),
        }
    }
}

/// The light of four corners side by side: its low 32 bits, and the rest.
#[inline(always)]
fn in_a_row([a, b, c, d]: [u32; 4]) -> [u32; 2] {
    const LAST_SHIFT: usize = 3 * CORNER_LIGHT_BITS;
    [
        a | b << CORNER_LIGHT_BITS | c << (2 * CORNER_LIGHT_BITS) | d << LAST_SHIFT,
        d >> (u32::BITS as usize - LAST_SHIFT),
    ]
}

/// A pair of channels without their halves, as a byte.
#[inline(always)]
fn whole_levels(pair: u32) -> u32 {
    (pair & CHANNEL_MASK as u32) >> 1 | pair >> (CHANNEL_BITS + 1) << LEVEL_BITS
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::meshing::{
        buffer::QuadBuffer,
        face_shade::FaceShade,
        quad::Place,
        shade::{CornerShade, Shade},
    };

    #[test]
    fn packed_shades_give_the_quads_of_unpacked_ones() {
        let mut rng = fastrand::Rng::with_seed(7);
        let [mut found, mut expected] = [(); 2].map(|()| QuadBuffer::default());
        for _ in 0..5_000 {
            // Corners and colours that are all alike, or all but one, are the cases that choose the quad's length.
            let [sky, block] = [(); 2].map(|()| rng.u8(..31));
            let mut corners = [[sky, block, block, block]; 4];
            for _ in 0..[0, 1, 30][rng.usize(..3)] {
                corners[rng.usize(..4)][rng.usize(..4)] = rng.u8(..31);
            }
            let occlusion = rng.u8(..4);
            let shades = [0, 2].map(|low| {
                Shade::from_corners(
                    corners.map(|levels| CornerShade::from_array([levels[low], levels[low + 1], occlusion])),
                )
            });
            let pair =
                |levels: [u8; 4], low: usize| u32::from(levels[low]) | u32::from(levels[low + 1]) << CHANNEL_BITS;
            let occlusion = shades[0].occlusion_bits() as u32;
            let (place, face_id) = (Place(rng.u32(..1 << 26)), rng.u32(..1 << 18));

            expected.push(place, face_id, FaceShade([shades[0]]));
            found.push_packed(place, face_id, PackedShade::white(corners.map(|levels| pair(levels, 0)), occlusion));
            expected.push(place, face_id, FaceShade(shades));
            let both_pairs = corners.map(|levels| pair(levels, 0) | pair(levels, 2) << u16::BITS);
            found.push_packed(place, face_id, PackedShade::colored(both_pairs, occlusion));
        }
        assert!(found == expected);
        assert!(!found.short.is_empty() && !found.long.is_empty() && !found.wide.is_empty());
    }
}
