//! [`Samples::shade`] for many faces at once, with each pair of channels of each face in a lane of a vector.
//!
//! Each loop over the lanes has a fixed length and no branch, which is what lets the compiler use vectors.

use super::{
    face_shade::WHITE,
    packed_shade::PackedShade,
    quad::WIDE_WORDS,
    quality::Quality,
    shade::{CHANNEL_BITS, CORNER_OCCLUSION_BITS},
    shading::Samples,
    stored_rows::{BLOCK_SHIFT, COUNT_SHIFT, FIELD_MASK},
    tile_bits::cell_at_bit,
};
use crate::{
    coords::{Face, TILE_CELLS, cell_offset},
    simd::Simd,
    storage::WORD_CELLS,
};

/// The faces of one batch, times their pairs.
const LANES: usize = 32;

/// A value for each pair of each face.
type Lanes = [u16; LANES];

/// The cells that touch a corner.
const CELLS_AT_CORNER: u16 = 4;
const MAX_OCCLUSION: u16 = 3;
/// The fractional bits of a mean's weight.
const WEIGHT_SHIFT: u32 = 8;

/// Faces that look one way. Lanes without a face hold leftovers, whose results mean nothing.
struct ShadeBatch {
    /// The samples of the 3×3 cells in front of each face, by steps along its second edge and then its first.
    around: [[Lanes; 3]; 3],
}

/// One corner of each face.
struct Corners {
    light: Lanes,
    occlusion: Lanes,
}

/// The shades of a list of faces that look one way.
pub(super) struct ShadedFaces {
    /// The length and the words of each [`PackedShade`], by position in the list. A last batch may run past its end.
    packed: [[u32; TILE_CELLS + LANES]; WIDE_WORDS],
    /// By edge and cell, 1 if the face's shade does not change along the edge. Cells without a face hold leftovers.
    can_stretch: [[u8; TILE_CELLS]; 2],
}

impl ShadedFaces {
    pub const EMPTY: Self = Self { packed: [[0; TILE_CELLS + LANES]; WIDE_WORDS], can_stretch: [[0; TILE_CELLS]; 2] };

    /// Shades the `face` of each of `cells`.
    #[inline(always)]
    pub fn fill<const PAIRS: usize>(&mut self, cells: &[u16], face: Face, samples: &Samples<PAIRS>, quality: Quality) {
        let mut batch = ShadeBatch::EMPTY;
        for (number, cells) in cells.chunks(LANES / PAIRS).enumerate() {
            batch.gather(cells, face, samples);
            let corners = [
                batch.corners(0, 0, quality),
                batch.corners(2, 0, quality),
                batch.corners(0, 2, quality),
                batch.corners(2, 2, quality),
            ];
            self.pack::<PAIRS>(number * (LANES / PAIRS), &corners);
            self.note_stretch::<PAIRS>(cells, &corners);
        }
    }

    /// The shade of the face at `position` in the list.
    #[inline(always)]
    pub fn get(&self, position: usize) -> PackedShade {
        // The remainder stands in for a bounds check.
        let at = position % TILE_CELLS;
        let [length, second, third, fourth] = &self.packed;
        PackedShade { length: length[at], words: [second[at], third[at], fourth[at]] }
    }

    /// The faces in one word of a mask that can stretch along `edge`. The bits of its other cells mean nothing.
    #[inline(always)]
    pub fn can_stretch(&self, edge: usize, word: usize, simd: Simd) -> u64 {
        let flags = self.can_stretch[edge][cell_at_bit(word, 0)..].first_chunk().expect("the word is in the tile");
        simd.equal_bytes(flags, &[1; WORD_CELLS])
    }

    /// `first` is the position of the batch's first face.
    #[inline(always)]
    fn pack<const PAIRS: usize>(&mut self, first: usize, [a, b, c, d]: &[Corners; 4]) {
        let mut occlusion = [0; LANES];
        for (lane, all) in occlusion.iter_mut().enumerate() {
            let at = |of: &Corners, corner: usize| of.occlusion[lane] << (corner * CORNER_OCCLUSION_BITS);
            *all = at(a, 0) | at(b, 1) | at(c, 2) | at(d, 3);
        }
        let mut packed = [[0; LANES]; WIDE_WORDS];
        for index in 0..LANES / PAIRS {
            let pairs = |lanes: &Lanes| pairs_of::<PAIRS>(lanes, index);
            let light = [pairs(&a.light), pairs(&b.light), pairs(&c.light), pairs(&d.light)];
            // Each pair has the same occlusion.
            let occlusion = pairs(&occlusion) & u32::from(u16::MAX);
            let PackedShade { length, words: [second, third, fourth] } = if PAIRS == WHITE {
                PackedShade::white(light, occlusion)
            } else {
                PackedShade::colored(light, occlusion)
            };
            for (lanes, word) in packed.iter_mut().zip([length, second, third, fourth]) {
                lanes[index] = word;
            }
        }
        // Copied afterward, since a bounds check in the loop would rule out vectors.
        for (list, lanes) in self.packed.iter_mut().zip(&packed) {
            list[first % TILE_CELLS..][..LANES / PAIRS].copy_from_slice(&lanes[..LANES / PAIRS]);
        }
    }

    #[inline(always)]
    fn note_stretch<const PAIRS: usize>(&mut self, cells: &[u16], [a, b, c, d]: &[Corners; 4]) {
        let (mut changes_along_u, mut changes_along_v) = ([0; LANES], [0; LANES]);
        for (lane, (along_u, along_v)) in changes_along_u.iter_mut().zip(&mut changes_along_v).enumerate() {
            *along_u = a.differences(b, lane) | c.differences(d, lane);
            *along_v = a.differences(c, lane) | b.differences(d, lane);
        }
        for (index, &cell) in (0..LANES / PAIRS).zip(cells) {
            let cell = usize::from(cell) % TILE_CELLS;
            self.can_stretch[0][cell] = u8::from(pairs_of::<PAIRS>(&changes_along_u, index) == 0);
            self.can_stretch[1][cell] = u8::from(pairs_of::<PAIRS>(&changes_along_v, index) == 0);
        }
    }
}

/// The lanes of the face at `index` in a batch, as one word with the first pair in its lower half.
#[inline(always)]
fn pairs_of<const PAIRS: usize>(lanes: &Lanes, index: usize) -> u32 {
    if PAIRS == WHITE { lanes[index].into() } else { bytemuck::cast(lanes.as_chunks::<2>().0[index]) }
}

impl Corners {
    /// The bits in which one face's corner differs from its corner in `other`.
    #[inline(always)]
    fn differences(&self, other: &Self, lane: usize) -> u16 {
        (self.light[lane] ^ other.light[lane]) | (self.occlusion[lane] ^ other.occlusion[lane])
    }
}

impl ShadeBatch {
    const EMPTY: Self = Self { around: [[[0; LANES]; 3]; 3] };

    /// Takes the `face` of each of `cells`, whose pairs must fit in the [`LANES`].
    #[inline(always)]
    fn gather<const PAIRS: usize>(&mut self, cells: &[u16], face: Face, samples: &Samples<PAIRS>) {
        for (index, &cell) in (0..LANES / PAIRS).zip(cells) {
            let around = samples.around(cell_offset(cell.into()) + face.normal(), face);
            for (rows, samples) in self.around.iter_mut().zip(around) {
                for (lanes, sample) in rows.iter_mut().zip(samples) {
                    lanes.as_chunks_mut::<PAIRS>().0[index] = sample;
                }
            }
        }
    }

    /// The corners that point at the cell `s` steps along the first edge and `t` along the second.
    #[inline(always)]
    fn corners(&self, s: usize, t: usize, quality: Quality) -> Corners {
        let smoothed = if quality.smooth_lighting { u16::MAX } else { 0 };
        let occluded = if quality.ambient_occlusion { MAX_OCCLUSION } else { 0 };
        let mut corners = Corners { light: [0; LANES], occlusion: [0; LANES] };
        for (lane, &own) in self.around[1][1].iter().enumerate() {
            let sides = self.around[1][s][lane] + self.around[t][1][lane];
            let diagonal = self.around[t][s][lane] * u16::from(sides != 0);
            let others = sides + diagonal;
            corners.light[lane] = mean_light(own + (others & smoothed));
            // A corner's occlusion is the number of its four cells that are not counted.
            corners.occlusion[lane] = (CELLS_AT_CORNER - ((own + others) >> COUNT_SHIFT)) & occluded;
        }
        corners
    }
}

/// The mean of a sum of one to four open samples, as one corner's light.
#[inline(always)]
fn mean_light(sum: u16) -> u16 {
    const HALF: u16 = 1 << (WEIGHT_SHIFT - 1);
    let count = sum >> COUNT_SHIFT;
    // Vectors can neither divide nor look up, so the weight is lowered once for each sample after the first.
    let lowering = |to: u16| u16::from(count >= to) * (weight_of(to - 1) - weight_of(to));
    let weight = weight_of(1) - lowering(2) - lowering(3) - lowering(4);
    let mean = |total: u16| (total * weight + HALF) >> WEIGHT_SHIFT;
    let sky = mean(sum & FIELD_MASK as u16);
    let block = mean((sum >> BLOCK_SHIFT) & FIELD_MASK as u16);
    sky | (block << CHANNEL_BITS)
}

/// What turns the total of `count` levels into their mean in half levels: `2 / count`, in fixed point.
#[inline(always)]
const fn weight_of(count: u16) -> u16 {
    (2_u16 << WEIGHT_SHIFT).div_ceil(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn means_equal_those_found_by_dividing() {
        for count in 1..=CELLS_AT_CORNER {
            for sky in 0..=15 * count {
                let block = 15 * count - sky;
                let mean = |total: u16| (f32::from(total) * 2.0 / f32::from(count)).round() as u16;
                let sum = sky | (block << BLOCK_SHIFT) | (count << COUNT_SHIFT);
                assert_eq!(mean_light(sum), mean(sky) | (mean(block) << CHANNEL_BITS), "{sky} over {count}");
            }
        }
    }
}
