//! The packed forms of a quad. `render/shaders/quads.wgsl` decodes them.
//!
//! | Bits | Near quad | Far quad |
//! |---|---|---|
//! | 0-17 | x, y, z: 6 each | x, z: 5 each; width - 1, depth - 1: 4 each |
//! | 18-25 | width - 1, height - 1: 4 each | sky light: 4 |
//! | 26-43 | face | face |
//! | 44-55 | 3 per corner: occlusion, or a fluid's drop | |
//! | 56-63 | sky and block light: 4 each | |
//! | third word | only if light varies: with the byte before, 5 bits per corner and channel | y, height - 1: 12 each |
//!
//! A far quad keeps its biome in bits 44-59. Corner `s + 2t` is `s` steps along the face's first
//! edge and `t` along its second.

use super::greedy::Rectangle;
use bevy::math::{IVec3, UVec2};

pub(super) const LONG_WORDS: usize = 3;
pub(super) const SHORT_WORDS: usize = 2;
pub(super) type LongQuad = [u32; LONG_WORDS];
pub(super) type ShortQuad = [u32; SHORT_WORDS];

/// Occlusion and light at a face's four corners: 4×10 bits of light, then 4×3 of occlusion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Shade(pub u64);

const EACH_LIGHT: u64 = 1 | 1 << 10 | 1 << 20 | 1 << 30;
const LIGHT_BITS: u64 = (1 << 40) - 1;

impl Shade {
    /// The same whole levels at every corner.
    #[inline]
    pub fn even(sky: u8, block: u8) -> Self {
        Self((u64::from(sky) << 1 | u64::from(block) << 6) * EACH_LIGHT)
    }

    /// One corner's share. Light is in half levels.
    #[inline]
    pub fn of_corner(corner: usize, [sky, block, occlusion]: [u8; 3]) -> Self {
        Self((u64::from(sky) | u64::from(block) << 5) << (corner * 10) | u64::from(occlusion) << (40 + corner * 3))
    }

    pub fn from_corners(corners: [[u8; 3]; 4]) -> Self {
        Self((0..4).fold(0, |bits, corner| bits | Self::of_corner(corner, corners[corner]).0))
    }

    pub fn corner(self, corner: usize) -> [u8; 3] {
        let light = self.0 >> (corner * 10);
        [light & 31, light >> 5 & 31, self.0 >> (40 + corner * 3) & 7].map(|value| value as u8)
    }

    /// This one's light with the occlusion of `other`.
    #[inline]
    pub fn with_occlusion_of(self, other: Self) -> Self {
        Self(self.0 & LIGHT_BITS | other.0 & !LIGHT_BITS)
    }

    /// Whether nothing changes along each edge, so that stretching the face that way loses nothing.
    #[inline]
    pub fn can_stretch(self) -> [bool; 2] {
        let (light, occlusion) = (self.0 & LIGHT_BITS, self.0 >> 40 & 0xfff);
        [
            (light ^ light >> 10) & (0x3ff | 0x3ff << 20) | (occlusion ^ occlusion >> 3) & 0o0707 == 0,
            (light ^ light >> 20) & 0xf_ffff | (occlusion ^ occlusion >> 6) & 0o77 == 0,
        ]
    }

    /// The light as one byte, if that loses nothing.
    #[inline]
    fn as_byte(self) -> Option<u8> {
        let first = self.0 & 0b11110_11110;
        (self.0 & LIGHT_BITS == first * EACH_LIGHT).then_some((first >> 1 & 15 | first >> 6 << 4) as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NearQuad {
    /// From the subchunk's lowest corner.
    pub cell: IVec3,
    pub size: UVec2,
    pub face_id: u32,
    pub shade: Shade,
}

/// Bits 0-25 of a near quad: its cell and its size.
#[derive(Clone, Copy)]
pub(super) struct Place(u32);

impl Place {
    /// A single face at `origin`, counted from the subchunk's lowest corner.
    #[inline(always)]
    pub fn of(origin: IVec3) -> Self {
        Self((origin.x | origin.y << 6 | origin.z << 12) as u32)
    }

    /// A rectangle in the tile whose lowest corner this is.
    #[inline(always)]
    pub fn at(self, rectangle: Rectangle) -> Self {
        Self(self.0 | rectangle.bits)
    }

    /// A two-word quad without occlusion. `light` is sky | block << 4.
    #[inline(always)]
    pub fn evenly_lit(self, face: u32, light: u8) -> [u32; 2] {
        bytemuck::cast(u64::from(self.0) | u64::from(face) << 26 | u64::from(light) << 56)
    }

    /// None if the light varies.
    #[inline(always)]
    pub fn short(self, face: u32, shade: Shade) -> Option<[u32; 2]> {
        let [first, second] = self.evenly_lit(face, shade.as_byte()?);
        Some([first, second | ((shade.0 >> 40) as u32) << 12])
    }

    #[inline(always)]
    pub fn long(self, face: u32, shade: Shade) -> [u32; 3] {
        let [first, second] = self.evenly_lit(face, (shade.0 >> 32) as u8);
        [first, second | ((shade.0 >> 40) as u32) << 12, shade.0 as u32]
    }
}

impl NearQuad {
    pub fn unpack(words: &[u32]) -> Self {
        let (place, byte) = (words[0], words[1] >> 24);
        let light = words
            .get(2)
            .map_or(Shade::even(byte as u8 & 15, byte as u8 >> 4).0, |&low| u64::from(low) | u64::from(byte) << 32);
        Self {
            cell: cell_of(words),
            size: UVec2::new(place >> 18 & 15, place >> 22 & 15) + 1,
            face_id: face_id_of(words),
            shade: Shade(light | u64::from(words[1] >> 12 & 0xfff) << 40),
        }
    }
}

/// The first cell of a packed near quad, counted from the subchunk's lowest corner.
pub(super) fn cell_of(words: &[u32]) -> IVec3 {
    IVec3::from([0, 6, 12].map(|shift| (words[0] >> shift & 63) as i32))
}

pub(super) fn face_id_of(words: &[u32]) -> u32 {
    words[0] >> 26 | (words[1] & 0xfff) << 6
}

/// A quad of the horizon. x and z count cells, and y counts blocks from the floor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FarQuad {
    pub cell: IVec3,
    /// Up to 16 cells along x and z, and 4096 blocks along y.
    pub extent: IVec3,
    pub face: u32,
    pub biome: u32,
    pub sky: u8,
}

impl FarQuad {
    pub fn pack(&self) -> [u32; 3] {
        let (cell, last) = (self.cell.as_uvec3(), (self.extent - 1).as_uvec3());
        [
            cell.x | cell.z << 5 | last.x << 10 | last.z << 14 | u32::from(self.sky) << 18 | self.face << 26,
            self.face >> 6 | self.biome << 12,
            cell.y | last.y << 12,
        ]
    }

    pub(super) fn unpack(words: &[u32]) -> Self {
        let field = |word: usize, shift: u32, bits: u32| (words[word] >> shift & ((1 << bits) - 1)) as i32;
        Self {
            cell: IVec3::new(field(0, 0, 5), field(2, 0, 12), field(0, 5, 5)),
            extent: IVec3::new(field(0, 10, 4), field(2, 12, 12), field(0, 14, 4)) + 1,
            face: face_id_of(words),
            biome: words[1] >> 12 & 0xffff,
            sky: field(0, 18, 4) as u8,
        }
    }
}
