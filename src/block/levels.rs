//! What a block gives or takes of each colour of light.

const LEVEL_BITS: usize = 4;
const LEVEL_MASK: u16 = (1 << LEVEL_BITS) - 1;

/// Four levels from 0 to 15: the one that holds where light has no colour, and those of red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ColorLevels(u16);

impl ColorLevels {
    pub fn new(white: u8, [red, green, blue]: [u8; 3]) -> Self {
        Self([blue, green, red, white].into_iter().fold(0, |levels, level| (levels << LEVEL_BITS) | u16::from(level)))
    }

    /// Slot 0 is white, and slots 1 to 3 are the colours.
    #[inline(always)]
    pub fn at(self, slot: usize) -> u8 {
        ((self.0 >> (slot * LEVEL_BITS)) & LEVEL_MASK) as u8
    }

    pub fn rgb(self) -> [u8; 3] {
        [1, 2, 3].map(|slot| self.at(slot))
    }

    /// Whether the level of white holds for every colour.
    pub fn is_white(self) -> bool {
        self.rgb() == [self.at(0); 3]
    }
}
