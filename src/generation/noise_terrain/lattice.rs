//! Noise is costly, so it is sampled at every fourth block of a column and interpolated in between.

use crate::coords::TILE_EDGE;
use bevy::math::Vec4;
use core::ops::{Add, Mul, Sub};

/// Blocks from one sample to the next.
pub(super) const STEP: usize = 4;
/// The squares between samples, along one edge of a column.
pub(super) const SQUARES_PER_EDGE: usize = TILE_EDGE / STEP;
/// The last sample of each row lies in the next column, so that neighbouring columns meet without a seam.
pub(super) const SAMPLES_PER_EDGE: usize = SQUARES_PER_EDGE + 1;
pub(super) const SAMPLES: usize = SAMPLES_PER_EDGE * SAMPLES_PER_EDGE;

/// The samples of a column at one height, x running fastest.
pub(super) struct Lattice<T>([T; SAMPLES]);

impl<T: Copy> Lattice<T> {
    #[inline(always)]
    pub fn from_fn(sample_at: impl FnMut(usize) -> T) -> Self {
        Self(core::array::from_fn(sample_at))
    }

    /// `sample(x, z)` is given blocks from the column's corner.
    #[inline(always)]
    pub fn sample(sample: impl Fn(i32, i32) -> T) -> Self {
        Self::from_fn(|index| {
            let x = index % SAMPLES_PER_EDGE * STEP;
            let z = index / SAMPLES_PER_EDGE * STEP;
            sample(x as i32, z as i32)
        })
    }

    /// The corners of one square: north-west, north-east, south-west and south-east.
    #[inline(always)]
    pub fn corners(&self, square_x: usize, square_z: usize) -> [T; 4] {
        let north = square_z * SAMPLES_PER_EDGE + square_x;
        let south = north + SAMPLES_PER_EDGE;
        [self.0[north], self.0[north + 1], self.0[south], self.0[south + 1]]
    }
}

/// The value `blocks` along the way from one sample to the next.
///
/// It is not glam's `lerp`, which rounds differently.
#[inline(always)]
pub(super) fn blend<T>(from: T, to: T, blocks: usize) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    let share = blocks as f32 / STEP as f32;
    from + (to - from) * share
}

/// [`blend`] at each of the four blocks from one sample up to the next.
#[inline(always)]
pub(super) fn blend_row(from: f32, to: f32) -> Vec4 {
    const BLOCKS: [f32; STEP] = [0.0, 1.0, 2.0, 3.0];
    let shares = Vec4::from_array(BLOCKS) / STEP as f32;
    Vec4::splat(from) + Vec4::splat(to - from) * shares
}
