//! The cells of a patch, and lists of things in them.

use crate::{
    block::{Biome, Block},
    coords::Face,
    generation::{Profile, Span, Survey},
    storage::set_bits,
};
use bevy::math::{IVec2, Vec3Swizzles};
use core::ops::Range;
use std::collections::VecDeque;

pub(super) const SIDE: i32 = Survey::SIDE;
pub(super) const ROW: usize = SIDE as usize;
pub(super) const CELLS: usize = (SIDE * SIDE) as usize;
/// The four quarters of a square, counted in halves of its side.
pub(super) const QUARTERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];

/// Cells are numbered with x running fastest.
#[inline]
pub(super) fn cell_at(place: IVec2) -> usize {
    (place.y * SIDE + place.x) as usize
}

#[inline]
pub(super) fn place_of(cell: usize) -> IVec2 {
    IVec2::new((cell % SIDE as usize) as i32, (cell / SIDE as usize) as i32)
}

/// The cells of row `z` whose x have a bit in `row`.
#[inline(always)]
pub(super) fn cells_in(z: usize, row: u32) -> impl Iterator<Item = usize> {
    set_bits(row.into()).map(move |x| z * ROW + x)
}

/// None past the patch's edge.
#[inline]
pub(super) fn beside(cell: usize, side: Face) -> Option<usize> {
    let place = place_of(cell) + side.normal().xz();
    ((0..SIDE).contains(&place.x) && (0..SIDE).contains(&place.y)).then(|| cell_at(place))
}

/// The four cells beside one. Past the patch's edge, it stands in for them itself.
#[inline(always)]
pub(super) fn around(cell: usize) -> [usize; 4] {
    let (x, z) = (cell % ROW, cell / ROW);
    let step = |is_inside: bool, length: usize| if is_inside { length } else { 0 };
    [cell - step(x > 0, 1), cell + step(x < ROW - 1, 1), cell - step(z > 0, ROW), cell + step(z < ROW - 1, ROW)]
}

/// The `(x, z)` of a square from the origin, x running fastest.
pub(super) fn square(side: i32) -> impl Iterator<Item = IVec2> {
    (0..side * side).map(move |index| IVec2::new(index % side, index / side))
}

/// It may be empty.
#[inline]
pub(super) fn overlap(a: Range<i32>, b: Range<i32>) -> Range<i32> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// A short list for each cell, all in one allocation.
pub(super) struct PerCell<T> {
    /// Where each cell's list starts, and where the last one ends. No list is much longer than a profile.
    starts: Vec<u16>,
    pub items: Vec<T>,
}

impl<T> PerCell<T> {
    /// `fill` pushes the items of one cell.
    #[inline]
    pub fn from_fn(cells: usize, mut fill: impl FnMut(usize, &mut Vec<T>)) -> Self {
        let mut lists = Self { starts: Vec::with_capacity(cells + 1), items: Vec::with_capacity(cells * 2) };
        lists.starts.push(0);
        for cell in 0..cells {
            fill(cell, &mut lists.items);
            lists.starts.push(lists.items.len() as u16);
        }
        lists
    }

    /// Where a cell's list lies in `items`.
    #[inline]
    pub fn range(&self, cell: usize) -> Range<usize> {
        usize::from(self.starts[cell])..usize::from(self.starts[cell + 1])
    }

    #[inline]
    pub fn of(&self, cell: usize) -> &[T] {
        &self.items[self.range(cell)]
    }

    /// It goes through the items as one list, since a loop for each cell would end where no processor expects it.
    #[inline]
    pub fn filter_map<U>(&self, mut convert: impl FnMut(&T) -> Option<U>) -> PerCell<U> {
        let mut items = Vec::with_capacity(self.items.len());
        let mut left_out = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            match convert(item) {
                Some(item) => items.push(item),
                None => left_out.push(index as u16),
            }
        }
        let moved = |&start: &u16| start - left_out.partition_point(|&index| index < start) as u16;
        let starts = if left_out.is_empty() { self.starts.clone() } else { self.starts.iter().map(moved).collect() };
        PerCell { starts, items }
    }
}

impl<T: Copy> PerCell<T> {
    /// Floods a patch from the items that `is_source(cell, item)` picks.
    /// `pass(from, to)` is called for items in neighbouring cells, and returns whether it changed `to`.
    pub fn spread(&mut self, is_source: impl Fn(usize, &T) -> bool, pass: impl Fn(&T, &mut T) -> bool) {
        let all = (0..CELLS).flat_map(|cell| self.range(cell).map(move |item| (cell, item)));
        let mut waiting: VecDeque<_> = all.filter(|&(cell, item)| is_source(cell, &self.items[item])).collect();
        while let Some((cell, item)) = waiting.pop_front() {
            let from = self.items[item];
            for next in Face::SIDES.into_iter().filter_map(|side| beside(cell, side)) {
                for to in self.range(next) {
                    if pass(&from, &mut self.items[to]) {
                        waiting.push_back((next, to));
                    }
                }
            }
        }
    }
}

/// A [`Span`] in half the room. The heights of any world fit in 15 bits.
#[derive(Clone, Copy)]
struct PackedSpan {
    bottom: i16,
    /// The lowest bit says whether it is a post.
    top_and_post: i16,
    block: Block,
    body: Block,
}

impl PackedSpan {
    #[inline]
    fn pack(span: &Span) -> Self {
        let top_and_post = ((span.top as i16) << 1) | i16::from(span.is_post);
        let packed = Self { bottom: span.bottom as i16, top_and_post, block: span.block, body: span.body };
        debug_assert_eq!(packed.unpack(), *span, "spans lie within the world's height");
        packed
    }

    #[inline]
    fn unpack(self) -> Span {
        let Self { bottom, top_and_post, block, body } = self;
        Span { bottom: bottom.into(), top: (top_and_post >> 1).into(), block, body, is_post: top_and_post & 1 == 1 }
    }
}

/// Profiles, packed to be kept.
pub(super) struct Profiles {
    spans: PerCell<PackedSpan>,
    pub biomes: Vec<Biome>,
}

impl Profiles {
    pub fn pack(profiles: &[Profile]) -> Self {
        let mut spans = PerCell::from_fn(profiles.len(), |cell, spans| {
            profiles[cell].spans().iter().for_each(|span| spans.push(PackedSpan::pack(span)));
        });
        spans.items.shrink_to_fit();
        Self { spans, biomes: profiles.iter().map(Profile::biome).collect() }
    }

    pub fn get(&self, cell: usize) -> Profile {
        let spans = self.spans.of(cell).iter().map(|span| span.unpack());
        spans.collect::<Profile>().in_biome(self.biomes[cell])
    }

    /// What `convert` makes of each span, by cell.
    #[inline]
    pub fn filter_map<T>(&self, mut convert: impl FnMut(&Span) -> Option<T>) -> PerCell<T> {
        self.spans.filter_map(|span| convert(&span.unpack()))
    }

    pub fn unpack(&self) -> Vec<Profile> {
        (0..self.biomes.len()).map(|cell| self.get(cell)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packed_profiles_keep_their_spans_at_any_height() {
        for floor in [-4096, -64, 0, 4096] {
            let ground = Span::new(floor..floor + 1, Block::AIR);
            let mast = Span::post(floor + 4000..floor + 4096, Block::AIR);
            let profiles = [Profile::default(), Profile::from_iter([mast]), Profile::from_iter([ground, mast])];
            let packed = Profiles::pack(&profiles);
            assert_eq!(packed.unpack(), profiles);

            let grounds = packed.filter_map(|span| (!span.is_post).then_some(*span));
            assert!(grounds.of(0).is_empty() && grounds.of(1).is_empty());
            assert_eq!(grounds.of(2), [ground]);
        }
    }
}
