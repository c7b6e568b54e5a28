//! The kinds of light, and what a block does to each.

use crate::block::Traits;

/// A kind of light. Each spreads on its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Channel {
    #[default]
    Sky,
    /// The brightest of the three colours. Where they are all alike, it is lit once in place of each.
    Block,
    Red,
    Green,
    Blue,
}

impl Channel {
    pub const COLORS: [Self; 3] = [Self::Red, Self::Green, Self::Blue];

    /// Where a block's traits keep its levels. Sky light is stopped as white light is.
    #[inline(always)]
    fn slot(self) -> usize {
        (self as usize).saturating_sub(Self::Block as usize)
    }

    /// The level that a block gives. It must not be asked of the sky.
    #[inline(always)]
    pub fn emission(self, traits: &Traits) -> u8 {
        traits.emissions.at(self.slot())
    }

    /// The levels lost on entering a block.
    #[inline(always)]
    pub fn opacity(self, traits: &Traits) -> u8 {
        traits.opacities.at(self.slot())
    }
}
