//! The shade of a face in a tile of white or of coloured light.
//!
//! The mesher handles channels in pairs. White light has one pair, sky and block. Coloured light has two: sky and red,
//! then green and blue. Both pairs take the same steps, so colour needs no arithmetic of its own.

use super::shade::Shade;
use crate::storage::{Channel, Light};

/// The number of pairs where all light is white.
pub(super) const WHITE: usize = 1;
/// The number of pairs elsewhere.
pub(super) const COLORED: usize = 2;

/// The two channels of one of `PAIRS` pairs.
#[inline(always)]
pub(super) fn channels_of<const PAIRS: usize>(pair: usize) -> [Channel; 2] {
    match (PAIRS, pair) {
        (WHITE, _) => [Channel::Sky, Channel::Block],
        (_, 0) => [Channel::Sky, Channel::Red],
        _ => [Channel::Green, Channel::Blue],
    }
}

/// A [`Shade`] for each pair, whose channels take the places of sky and block light. All have the same occlusion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct FaceShade<const PAIRS: usize>(pub [Shade; PAIRS]);

impl<const PAIRS: usize> FaceShade<PAIRS> {
    #[inline(always)]
    pub fn from_fn(shade_of: impl Fn(usize) -> Shade) -> Self {
        let mut shades = [Shade::default(); PAIRS];
        for (pair, shade) in shades.iter_mut().enumerate() {
            *shade = shade_of(pair);
        }
        Self(shades)
    }

    /// The light of one cell, at every corner.
    #[inline(always)]
    pub fn even(light: Light) -> Self {
        let pairs = [Shade::even(light.sky(), light.red()), Shade::even(light.green(), light.blue())];
        Self::from_fn(|pair| pairs[pair])
    }

    /// See [`Shade::with_occlusion_of`].
    #[inline(always)]
    pub fn with_occlusion_of(self, other: Shade) -> Self {
        Self::from_fn(|pair| self.0[pair].with_occlusion_of(other))
    }

    /// See [`Shade::can_stretch`].
    #[inline(always)]
    pub fn can_stretch(self) -> [bool; 2] {
        self.0.iter().map(|shade| shade.can_stretch()).fold([true; 2], |[a, b], [u, v]| [a & u, b & v])
    }
}

impl<const PAIRS: usize> Default for FaceShade<PAIRS> {
    fn default() -> Self {
        Self([Shade::default(); PAIRS])
    }
}
