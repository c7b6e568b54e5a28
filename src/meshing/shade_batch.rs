//! [`Samples::shade`] for many faces at once, with each pair of channels of each face in a lane of a vector.
//!
//! Each loop over the lanes has a fixed length and no branch, which is what lets the compiler use vectors.

use super::{
    face_shade::FaceShade,
    quality::Quality,
    shade::{CHANNEL_BITS, CORNER_LIGHT_BITS, CORNER_OCCLUSION_BITS, Shade},
    shading::Samples,
    stored_rows::{BLOCK_SHIFT, COUNT_SHIFT, FIELD_MASK},
};
use crate::coords::{Face, cell_offset};

/// The faces of one batch, times their pairs.
pub(super) const LANES: usize = 32;

/// A value for each pair of each face.
type Lanes = [u16; LANES];

/// The cells that touch a corner.
const CELLS_AT_CORNER: u16 = 4;
const MAX_OCCLUSION: u16 = 3;
/// The fractional bits of a mean's weight.
const WEIGHT_SHIFT: u32 = 8;

/// Faces that look one way. Lanes without a face hold leftovers, whose results mean nothing.
pub(super) struct ShadeBatch {
    /// The samples of the 3×3 cells in front of each face, by steps along its second edge and then its first.
    around: [[Lanes; 3]; 3],
}

/// One corner of each face.
struct Corners {
    light: Lanes,
    occlusion: Lanes,
}

/// The results of a batch.
pub(super) struct Shaded {
    shades: [Shade; LANES],
    /// For each edge, 1 where [`Shade::can_stretch`] along it, and 0 elsewhere.
    can_stretch: [Lanes; 2],
}

impl Shaded {
    /// The shade of the face at `index` in the batch.
    #[inline(always)]
    pub fn shade<const PAIRS: usize>(&self, index: usize) -> FaceShade<PAIRS> {
        FaceShade(self.shades.as_chunks::<PAIRS>().0[index])
    }

    /// 1 if that face can stretch along `edge`, and 0 if not.
    #[inline(always)]
    pub fn can_stretch<const PAIRS: usize>(&self, index: usize, edge: usize) -> u16 {
        let pairs = &self.can_stretch[edge].as_chunks::<PAIRS>().0[index];
        // There are at most two.
        pairs[0] & pairs[PAIRS - 1]
    }
}

impl Corners {
    /// The bits in which one face's corner differs from its corner in `other`.
    #[inline(always)]
    fn differences(&self, other: &Self, lane: usize) -> u16 {
        (self.light[lane] ^ other.light[lane]) | (self.occlusion[lane] ^ other.occlusion[lane])
    }
}

impl ShadeBatch {
    pub const EMPTY: Self = Self { around: [[[0; LANES]; 3]; 3] };

    /// Takes the `face` of each of `cells`, whose pairs must fit in the [`LANES`].
    #[inline(always)]
    pub fn gather<const PAIRS: usize>(&mut self, cells: &[u16], face: Face, samples: &Samples<PAIRS>) {
        for (index, &cell) in (0..LANES / PAIRS).zip(cells) {
            let around = samples.around(cell_offset(cell.into()) + face.normal(), face);
            for (rows, samples) in self.around.iter_mut().zip(around) {
                for (lanes, sample) in rows.iter_mut().zip(samples) {
                    lanes.as_chunks_mut::<PAIRS>().0[index] = sample;
                }
            }
        }
    }

    #[inline(always)]
    pub fn shade(&self, quality: Quality) -> Shaded {
        let a = self.corners(0, 0, quality);
        let b = self.corners(2, 0, quality);
        let c = self.corners(0, 2, quality);
        let d = self.corners(2, 2, quality);
        let mut shades = [Shade::default(); LANES];
        for (lane, shade) in shades.iter_mut().enumerate() {
            let light = |of: &Corners, corner: usize| u64::from(of.light[lane]) << (corner * CORNER_LIGHT_BITS);
            let occlusion = |of: &Corners, corner: usize| of.occlusion[lane] << (corner * CORNER_OCCLUSION_BITS);
            *shade = Shade::from_bits(
                light(&a, 0) | light(&b, 1) | light(&c, 2) | light(&d, 3),
                u64::from(occlusion(&a, 0) | occlusion(&b, 1) | occlusion(&c, 2) | occlusion(&d, 3)),
            );
        }
        let mut can_stretch = [[0_u16; LANES]; 2];
        let [along_u, along_v] = &mut can_stretch;
        for (lane, (along_u, along_v)) in along_u.iter_mut().zip(along_v).enumerate() {
            *along_u = u16::from((a.differences(&b, lane) | c.differences(&d, lane)) == 0);
            *along_v = u16::from((a.differences(&c, lane) | b.differences(&d, lane)) == 0);
        }
        Shaded { shades, can_stretch }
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
