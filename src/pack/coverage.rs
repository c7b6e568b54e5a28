//! Judges from a texture's alpha which layer a face belongs in.

use super::{animation::Reel, picture::Texel};
use crate::block::Layer;
use bevy::math::Vec2;

const PATCHES: usize = 16;
/// Soft brushes leave alphas close to either end in what is meant to be a cutout.
const LEAST_SHEER: u8 = 16;
const LEAST_SOLID: u8 = 240;
/// The mean distance between a texel's highest and lowest channel, up to which an image counts as grey.
const GREY_CHROMA: u64 = 16;

/// A bit for each of 16×16 patches.
type Mask = [u16; PATCHES];

/// Where any frame of a texture has each kind of texel.
#[derive(Clone, Debug, Default)]
pub(super) struct Coverage {
    holes: Mask,
    sheer: Mask,
    solid: Mask,
    pub is_grey: bool,
}

impl Coverage {
    pub fn of(reel: &Reel) -> Self {
        let texels = &reel.picture.texels;
        let mut coverage = Self { is_grey: is_grey(texels), ..Self::default() };
        if texels.iter().all(|texel| texel[3] >= LEAST_SOLID) {
            return Self { solid: [u16::MAX; PATCHES], ..coverage };
        }
        let (width, height) = reel.frame_size();
        let patches = |at: usize, length: usize| (at * PATCHES / length, ((at + 1) * PATCHES).div_ceil(length));
        let columns: Vec<u16> = (0..width).map(|x| bits(patches(x, width))).collect();
        for (y, row) in texels.chunks(reel.picture.width).enumerate() {
            let mut kinds = [0_u16; 3];
            for (texel, column) in row.iter().zip(columns.iter().cycle()) {
                kinds[usize::from(texel[3] >= LEAST_SHEER) + usize::from(texel[3] >= LEAST_SOLID)] |= column;
            }
            let (top, bottom) = patches(y % height, height);
            for (mask, kind) in [&mut coverage.holes, &mut coverage.sheer, &mut coverage.solid].into_iter().zip(kinds) {
                mask[top..bottom].iter_mut().for_each(|row| *row |= kind);
            }
        }
        coverage
    }

    pub fn layer(&self) -> Layer {
        self.layer_within([Vec2::ZERO, Vec2::ZERO, Vec2::ONE, Vec2::ONE])
    }

    /// The layer for a face that shows the piece between these UVs.
    pub fn layer_within(&self, uvs: [Vec2; 4]) -> Layer {
        let (min, max) = uvs.into_iter().fold((uvs[0], uvs[0]), |(min, max), uv| (min.min(uv), max.max(uv)));
        let patches = |from: f32, to: f32| {
            if from < 0.0 || to > 1.0 {
                return (0, PATCHES);
            }
            let first = ((from * PATCHES as f32 + 0.01) as usize).min(PATCHES - 1);
            (first, ((to * PATCHES as f32 - 0.01).ceil() as usize).max(first + 1))
        };
        let (columns, (top, bottom)) = (bits(patches(min.x, max.x)), patches(min.y, max.y));
        let count = |mask: &Mask| mask[top..bottom].iter().map(|row| (row & columns).count_ones()).sum::<u32>();
        let (holes, sheer) = (count(&self.holes), count(&self.sheer));
        if self.solid == Mask::default() || 4 * sheer > count(&self.solid) {
            Layer::Translucent
        } else if holes + sheer > 0 {
            Layer::Cutout
        } else {
            Layer::Opaque
        }
    }
}

fn bits((first, end): (usize, usize)) -> u16 {
    ((1_u32 << end) - (1_u32 << first)) as u16
}

fn is_grey(texels: &[Texel]) -> bool {
    let (mut chroma, mut count) = (0, 0);
    // A prime stride meets every column.
    for &[red, green, blue, _] in texels.iter().step_by(7).filter(|texel| texel[3] >= LEAST_SHEER) {
        chroma += u64::from(red.max(green).max(blue) - red.min(green).min(blue));
        count += 1;
    }
    chroma <= GREY_CHROMA * count
}
