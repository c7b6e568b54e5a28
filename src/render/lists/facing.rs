//! Orders a slice's quads by the way they face, so that a view can skip those that face away from it.
//!
//! Long quads must stay before short ones, so each group of quads has two *sections*. The long ones have the groups in
//! ascending order and the short ones in descending order, which puts the sections that most views want side by side.
//! Wide quads lie before all sections and are always drawn, which keeps a slice of white light as small as it can be.

use crate::{
    block::FaceDef,
    coords::Face,
    meshing::{LayerMesh, face_id_of},
};
use bevy::math::BVec3A;
use core::ops::Range;

/// The first six groups. The sides go round, so that the two which an eye sees are mostly neighbours.
const DIRECTIONS: [Face; 6] = [Face::NegX, Face::NegZ, Face::PosX, Face::PosZ, Face::NegY, Face::PosY];
/// The last group has the quads that may be seen from anywhere.
const ANY_DIRECTION: usize = DIRECTIONS.len();
const SECTIONS: usize = 2 * (ANY_DIRECTION + 1);
/// How far a normal may be from an axis, by rounding.
const NORMAL_TOLERANCE: f32 = 1e-5;

const fn long_section(group: usize) -> usize {
    group
}

const fn short_section(group: usize) -> usize {
    SECTIONS - 1 - group
}

/// The sections that a view wants, a bit for each.
#[derive(Clone, Copy)]
pub(super) struct Facing(u16);

impl Facing {
    pub const ALL: Self = Self((1 << SECTIONS) - 1);

    /// Takes the axes along which the faces with a negative normal may be seen, and those with a positive one.
    pub fn new(negative: BVec3A, positive: BVec3A) -> Self {
        let sections_of = |group: usize| (1_u16 << long_section(group)) | (1 << short_section(group));
        let mut sections = sections_of(ANY_DIRECTION);
        for (group, face) in DIRECTIONS.into_iter().enumerate() {
            let seen = if face.is_positive() { positive } else { negative };
            sections |= sections_of(group) * u16::from(seen.test(face.axis()));
        }
        Self(sections)
    }
}

/// The group of each face in the registry.
#[derive(Default)]
pub(in crate::render) struct FaceGroups(Vec<u8>);

impl FaceGroups {
    pub fn new(faces: &[FaceDef]) -> Self {
        Self(faces.iter().map(|face| group_of(face) as u8).collect())
    }

    /// Adds the mesh's words to `out`, with the quads in the order of their sections. Within one, they keep theirs.
    pub fn arrange(&self, mesh: &LayerMesh, out: &mut Vec<u32>) -> Sections {
        let (wide, long, short) = (mesh.wide_quads(), mesh.long_quads(), mesh.short_quads());
        let mut starts = [0; SECTIONS + 1];
        long.iter().for_each(|quad| starts[long_section(self.group(quad)) + 1] += 1);
        short.iter().for_each(|quad| starts[short_section(self.group(quad)) + 1] += 1);
        let mut total = wide.len() as u32;
        for start in &mut starts {
            total += *start;
            *start = total;
        }

        let first_long_word = out.len() + LayerMesh::HEADER_WORDS + wide.as_flattened().len();
        out.extend_from_slice(&mesh.words);
        let (long_words, short_words) = out[first_long_word..].split_at_mut(long.as_flattened().len());
        let counted_after = |quads: usize| starts.map(|start| start.saturating_sub(quads as u32));
        self.scatter(long, long_section, counted_after(wide.len()), long_words);
        self.scatter(short, short_section, counted_after(wide.len() + long.len()), short_words);
        Sections::new(starts)
    }

    fn group(&self, quad: &[u32]) -> usize {
        self.0.get(face_id_of(quad) as usize).map_or(ANY_DIRECTION, |&group| usize::from(group))
    }

    /// Copies each quad to the next place of its section in `out`.
    fn scatter<const WORDS: usize>(
        &self,
        quads: &[[u32; WORDS]],
        section_of: impl Fn(usize) -> usize,
        mut next_places: [u32; SECTIONS + 1],
        out: &mut [u32],
    ) {
        let (places, _) = out.as_chunks_mut::<WORDS>();
        for quad in quads {
            let next = &mut next_places[section_of(self.group(quad))];
            places[*next as usize] = *quad;
            *next += 1;
        }
    }
}

fn group_of(face: &FaceDef) -> usize {
    // A fluid's quads slope, whatever their face says.
    if face.has(FaceDef::TWO_SIDED | FaceDef::FLUID) {
        return ANY_DIRECTION;
    }
    let is_along = |direction: &Face| face.normal().abs_diff_eq(direction.normal().as_vec3(), NORMAL_TOLERANCE);
    DIRECTIONS.iter().position(is_along).unwrap_or(ANY_DIRECTION)
}

/// Where the sections of a slice lie.
#[derive(Clone, Copy)]
pub(in crate::render) struct Sections {
    /// The first quad of each, and then the number of quads.
    starts: [u32; SECTIONS + 1],
    /// A bit for each that has no quads.
    empty: u16,
}

impl Sections {
    fn new(starts: [u32; SECTIONS + 1]) -> Self {
        let empty = (0..SECTIONS).filter(|&section| starts[section] == starts[section + 1]);
        Self { starts, empty: empty.fold(0, |bits, section| bits | (1 << section)) }
    }

    /// For quads that keep their order, and are always drawn.
    pub fn undivided(quads: usize) -> Self {
        Self::new(core::array::from_fn(|section| if section > long_section(ANY_DIRECTION) { quads as u32 } else { 0 }))
    }

    /// The quads that a view wants, with neighbouring sections in one range. None of the ranges is empty.
    pub(super) fn ranges(&self, facing: Facing) -> impl Iterator<Item = Range<u32>> {
        // An empty section need not part its neighbours.
        let mut left = facing.0 | self.empty;
        let ranges = core::iter::from_fn(move || {
            if left == 0 {
                return None;
            }
            let first = left.trailing_zeros();
            let end = first + (left >> first).trailing_ones();
            left &= u16::MAX << end;
            Some(self.starts[first as usize]..self.starts[end as usize])
        });
        let wide = 0..self.starts[0];
        core::iter::once(wide).chain(ranges).filter(|range| !range.is_empty())
    }
}
