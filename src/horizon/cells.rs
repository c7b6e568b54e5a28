//! The cells of a patch, and lists of things in them.

use crate::{
    block::Biome,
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
pub(super) const SIDES: [Face; 4] = [Face::NegX, Face::PosX, Face::NegZ, Face::PosZ];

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
    /// Where each cell's list starts, and where the last one ends.
    starts: Vec<u32>,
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
            lists.starts.push(lists.items.len() as u32);
        }
        lists
    }

    /// Where a cell's list lies in `items`.
    #[inline]
    pub fn range(&self, cell: usize) -> Range<usize> {
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    #[inline]
    pub fn of(&self, cell: usize) -> &[T] {
        &self.items[self.range(cell)]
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
            for next in SIDES.into_iter().filter_map(|side| beside(cell, side)) {
                for to in self.range(next) {
                    if pass(&from, &mut self.items[to]) {
                        waiting.push_back((next, to));
                    }
                }
            }
        }
    }
}

/// Profiles, packed to be kept.
pub(super) struct Profiles {
    pub spans: PerCell<Span>,
    pub biomes: Vec<Biome>,
}

impl Profiles {
    pub fn pack(profiles: &[Profile]) -> Self {
        // Most have one or two, which a call of `memcpy` would take longer over.
        let mut spans = PerCell::from_fn(profiles.len(), |cell, spans| {
            profiles[cell].spans().iter().for_each(|&span| spans.push(span));
        });
        spans.items.shrink_to_fit();
        Self { spans, biomes: profiles.iter().map(Profile::biome).collect() }
    }

    pub fn get(&self, cell: usize) -> Profile {
        self.spans.of(cell).iter().copied().collect::<Profile>().in_biome(self.biomes[cell])
    }

    pub fn unpack(&self) -> Vec<Profile> {
        (0..self.biomes.len()).map(|cell| self.get(cell)).collect()
    }
}
