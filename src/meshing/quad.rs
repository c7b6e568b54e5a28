//! The packed forms of a quad. `render/shaders/quads.wgsl` decodes them.
//!
//! | Bits | Near quad | Far quad |
//! |---|---|---|
//! | 0-17 | x, y, z: 6 each | x, z: 5 each; width - 1, depth - 1: 4 each |
//! | 18-25 | width - 1, height - 1: 4 each | sky and red light: 4 each |
//! | 26-43 | face id | face id |
//! | 44-55 | 3 per corner: occlusion, or a fluid's drop | |
//! | 56-63 | sky and block light: 4 each | |
//! | third word | only if light varies: with the byte before, 5 bits per corner and channel | y, height - 1: 12 each |
//! | fourth word | only if light is coloured: green and blue, as in [`WideShade`] | |
//!
//! A far quad keeps its biome in bits 44-59, green light in 60-63, blue in 88-91, occlusion in 92-94, and in bit 95
//! whether it is a post. A quad of two words is *short*, of three *long*, and of four *wide*.

use super::{
    shade::{LEVEL_BITS, LEVEL_MASK, Shade},
    wide_shade::WideShade,
};
use crate::coords::cell_offset;
use bevy::math::{IVec3, UVec2, UVec3};

pub(super) const WIDE_WORDS: usize = 4;
pub(super) const LONG_WORDS: usize = 3;
pub(super) const SHORT_WORDS: usize = 2;
pub(crate) type WideQuad = [u32; WIDE_WORDS];
pub(crate) type LongQuad = [u32; LONG_WORDS];
pub(super) type ShortQuad = [u32; SHORT_WORDS];

/// Some bits of one of a quad's words.
#[derive(Clone, Copy)]
struct BitField {
    word: usize,
    shift: u32,
    bits: u32,
}

impl BitField {
    /// The field at `first_bit`, counted through all words as in the table above.
    const fn new(first_bit: u32, bits: u32) -> Self {
        Self { word: (first_bit / u32::BITS) as usize, shift: first_bit % u32::BITS, bits }
    }

    /// Moves `value` to the field's bits within its word. It is not masked.
    #[inline(always)]
    const fn put(self, value: u32) -> u32 {
        value << self.shift
    }

    /// [`Self::put`] within the first two words, taken as one. `value` may run on from the first into the second.
    #[inline(always)]
    fn put_wide(self, value: u32) -> u64 {
        u64::from(value) << (self.word as u32 * u32::BITS + self.shift)
    }

    #[inline(always)]
    fn get(self, words: &[u32]) -> u32 {
        words[self.word] >> self.shift & ((1 << self.bits) - 1)
    }
}

const FACE_ID_LOW: BitField = BitField::new(26, 6);
const FACE_ID_HIGH: BitField = BitField::new(32, 12);

const NEAR_X: BitField = BitField::new(0, 6);
const NEAR_Y: BitField = BitField::new(6, 6);
const NEAR_Z: BitField = BitField::new(12, 6);
const NEAR_EXTRA_WIDTH: BitField = BitField::new(18, 4);
const NEAR_EXTRA_HEIGHT: BitField = BitField::new(22, 4);
const NEAR_OCCLUSION: BitField = BitField::new(44, 12);
/// A short quad's light byte, or the part of a long quad's light that its third word has no room for.
const NEAR_LIGHT: BitField = BitField::new(56, 8);

const FAR_X: BitField = BitField::new(0, 5);
const FAR_Z: BitField = BitField::new(5, 5);
const FAR_EXTRA_X: BitField = BitField::new(10, 4);
const FAR_EXTRA_Z: BitField = BitField::new(14, 4);
const FAR_SKY: BitField = BitField::new(18, 4);
const FAR_RED: BitField = BitField::new(22, 4);
const FAR_BIOME: BitField = BitField::new(44, 16);
const FAR_GREEN: BitField = BitField::new(60, 4);
const FAR_Y: BitField = BitField::new(64, 12);
const FAR_EXTRA_Y: BitField = BitField::new(76, 12);
const FAR_BLUE: BitField = BitField::new(88, 4);
const FAR_OCCLUSION: BitField = BitField::new(92, 3);
const FAR_POST: BitField = BitField::new(95, 1);

/// Bits 0-25 of a near quad: its first cell and its size.
#[derive(Clone, Copy)]
pub(super) struct Place(pub u32);

impl Place {
    /// A single face in `cell`.
    #[inline(always)]
    pub fn of(cell: IVec3) -> Self {
        Self(NEAR_X.put(cell.x as u32) | NEAR_Y.put(cell.y as u32) | NEAR_Z.put(cell.z as u32))
    }

    /// A single face in a cell of a tile.
    #[inline(always)]
    pub fn of_cell(cell: usize) -> Self {
        Self::of(cell_offset(cell))
    }

    /// Grows a single face by so many cells along its two edges.
    #[inline(always)]
    pub fn stretched(self, extra_width: u32, extra_height: u32) -> Self {
        Self(self.0 | NEAR_EXTRA_WIDTH.put(extra_width) | NEAR_EXTRA_HEIGHT.put(extra_height))
    }

    /// Moves a place in a tile to that in the subchunk. `tile` is the place of the tile's lowest corner.
    #[inline(always)]
    pub fn within(self, tile: Self) -> Self {
        // That corner lies at multiples of 16, so the two share no bit.
        Self(tile.0 | self.0)
    }

    /// A quad without occlusion.
    #[inline(always)]
    pub fn evenly_lit(self, face_id: u32, light_byte: u8) -> ShortQuad {
        bytemuck::cast(u64::from(self.0) | FACE_ID_LOW.put_wide(face_id) | NEAR_LIGHT.put_wide(light_byte.into()))
    }

    /// Takes the words of a [`PackedShade`](super::packed_shade::PackedShade). A shorter quad is the start of this one.
    #[inline(always)]
    pub fn with_shade_words(self, face_id: u32, [shade, third, fourth]: [u32; WIDE_WORDS - 1]) -> WideQuad {
        let [first, second] = self.evenly_lit(face_id, 0);
        [first, second | shade, third, fourth]
    }

    /// None if the light does not fit in a byte.
    #[inline(always)]
    pub fn short(self, face_id: u32, shade: Shade) -> Option<ShortQuad> {
        let [first, second] = self.evenly_lit(face_id, shade.light_byte()?);
        Some([first, second | NEAR_OCCLUSION.put(shade.occlusion_bits() as u32)])
    }

    #[inline(always)]
    pub fn long(self, face_id: u32, shade: Shade) -> LongQuad {
        let light = shade.light_bits();
        let [first, second] = self.evenly_lit(face_id, (light >> u32::BITS) as u8);
        [first, second | NEAR_OCCLUSION.put(shade.occlusion_bits() as u32), light as u32]
    }

    /// If the shade is white, its first three words are the long quad.
    #[inline(always)]
    pub fn wide(self, face_id: u32, shade: WideShade) -> WideQuad {
        let [first, second, third] = self.long(face_id, shade.sky_and_red);
        [first, second, third, shade.green_and_blue]
    }
}

/// The bits that a shade has in the second word of a near quad.
#[inline(always)]
pub(super) fn shade_in_second_word(occlusion: u32, light_byte: u32) -> u32 {
    NEAR_OCCLUSION.put(occlusion) | NEAR_LIGHT.put(light_byte)
}

/// A quad of a subchunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NearQuad {
    /// From the subchunk's lowest corner.
    pub cell: IVec3,
    pub size: UVec2,
    pub face_id: u32,
    pub shade: WideShade,
}

impl NearQuad {
    /// Takes the words of a quad of any length.
    pub fn unpack(words: &[u32]) -> Self {
        let byte = NEAR_LIGHT.get(words) as u8;
        let light = match *words {
            [_, _, third, ..] => u64::from(third) | u64::from(byte) << u32::BITS,
            _ => Shade::even(byte & LEVEL_MASK, byte >> LEVEL_BITS).light_bits(),
        };
        let shade = Shade::from_bits(light, NEAR_OCCLUSION.get(words).into());
        Self {
            cell: cell_of(words),
            size: UVec2::new(NEAR_EXTRA_WIDTH.get(words), NEAR_EXTRA_HEIGHT.get(words)) + 1,
            face_id: face_id_of(words),
            shade: match *words {
                [_, _, _, green_and_blue] => WideShade { sky_and_red: shade, green_and_blue },
                _ => WideShade::of_white(shade),
            },
        }
    }
}

/// The first cell of a packed near quad, counted from the subchunk's lowest corner.
#[inline]
pub(super) fn cell_of(words: &[u32]) -> IVec3 {
    UVec3::new(NEAR_X.get(words), NEAR_Y.get(words), NEAR_Z.get(words)).as_ivec3()
}

/// The index into the face table of any packed quad.
#[inline]
pub(crate) fn face_id_of(words: &[u32]) -> u32 {
    FACE_ID_LOW.get(words) | FACE_ID_HIGH.get(words) << FACE_ID_LOW.bits
}

/// A quad of the horizon. x and z count cells, and y counts blocks from the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FarQuad {
    pub cell: IVec3,
    /// Up to 16 cells along x and z, and 4096 blocks along y.
    pub extent: IVec3,
    /// Its face id.
    pub face: u32,
    pub biome: u32,
    pub sky: u8,
    /// Red, green and blue.
    pub block_light: [u8; 3],
    /// The mean over the blocks that it stands for, in quarters of a near quad's levels.
    pub occlusion: u8,
    /// It is a face of the one block in the middle of its cell.
    pub is_post: bool,
}

impl FarQuad {
    pub const MAX_OCCLUSION: u8 = 7;

    #[inline(always)]
    pub fn pack(&self) -> LongQuad {
        let cell = self.cell.as_uvec3();
        let extra = (self.extent - 1).as_uvec3();
        let ground_plan = FAR_X.put(cell.x) | FAR_Z.put(cell.z) | FAR_EXTRA_X.put(extra.x) | FAR_EXTRA_Z.put(extra.z);
        let [red, green, blue] = self.block_light;
        let last_byte =
            FAR_BLUE.put(blue.into()) | FAR_OCCLUSION.put(self.occlusion.into()) | FAR_POST.put(self.is_post.into());
        [
            ground_plan | FAR_SKY.put(self.sky.into()) | FAR_RED.put(red.into()) | FACE_ID_LOW.put(self.face),
            FACE_ID_HIGH.put(self.face >> FACE_ID_LOW.bits) | FAR_BIOME.put(self.biome) | FAR_GREEN.put(green.into()),
            FAR_Y.put(cell.y) | FAR_EXTRA_Y.put(extra.y) | last_byte,
        ]
    }

    /// A caller pays only for the fields that it reads. `map` would not be inlined.
    #[inline(always)]
    pub fn unpack(words: &[u32]) -> Self {
        Self {
            cell: UVec3::new(FAR_X.get(words), FAR_Y.get(words), FAR_Z.get(words)).as_ivec3(),
            extent: UVec3::new(FAR_EXTRA_X.get(words), FAR_EXTRA_Y.get(words), FAR_EXTRA_Z.get(words)).as_ivec3() + 1,
            face: face_id_of(words),
            biome: FAR_BIOME.get(words),
            sky: FAR_SKY.get(words) as u8,
            block_light: [FAR_RED.get(words) as u8, FAR_GREEN.get(words) as u8, FAR_BLUE.get(words) as u8],
            occlusion: FAR_OCCLUSION.get(words) as u8,
            is_post: FAR_POST.get(words) == 1,
        }
    }
}
