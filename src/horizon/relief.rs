//! The heights of a patch's plain ground, laid out so that whole rows are compared at once.

use super::{cells::ROW, ground::Ground};
use crate::coords::Face;

/// Further from zero than any height.
const FAR: i32 = 1 << 29;

/// One height for each cell, and for a ring of cells around the patch.
struct Heights([[i32; ROW + 2]; ROW + 2]);

impl Heights {
    fn new(around: i32) -> Self {
        Self([[around; ROW + 2]; ROW + 2])
    }

    #[inline(always)]
    fn set(&mut self, x: usize, z: usize, height: i32) {
        self.0[z + 1][x + 1] = height;
    }

    #[inline(always)]
    fn row(&self, z: usize) -> &[i32; ROW] {
        self.beside(z, Face::PosY)
    }

    /// Those of the next cell toward `side`, for each cell of a row.
    #[inline(always)]
    fn beside(&self, z: usize, side: Face) -> &[i32; ROW] {
        let step = side.normal();
        let row = &self.0[(z as i32 + 1 + step.z) as usize];
        row[(1 + step.x) as usize..].first_chunk().expect("the ring is one cell wide")
    }
}

/// A cell without a [`Ground`] has heights that fail every comparison. Sets of a row's cells have a bit for each x.
pub(super) struct Relief {
    tops: Heights,
    surfaces: Heights,
    roofs: Heights,
    /// By z, the cells with fluid on their ground.
    pub wet: [u32; ROW],
    /// By z, the cells that are not ground alone.
    pub has_more: [u32; ROW],
}

impl Relief {
    #[inline(always)]
    pub fn new(grounds: &[Option<Ground>]) -> Self {
        let (tops, surfaces, roofs) = (Heights::new(-FAR), Heights::new(-FAR), Heights::new(FAR));
        let mut relief = Self { tops, surfaces, roofs, wet: [0; ROW], has_more: [0; ROW] };
        for (z, row) in grounds.chunks(ROW).enumerate() {
            let (mut wet, mut has_more) = (0, 0);
            for (x, ground) in row.iter().map(Option::as_ref).enumerate() {
                let (top, surface, roof) = ground.map_or((FAR, FAR, -FAR), |it| (it.part.top, it.surface, it.roof));
                relief.tops.set(x, z, top);
                relief.surfaces.set(x, z, surface);
                relief.roofs.set(x, z, roof);
                wet |= u32::from(surface > top) << x;
                has_more |= u32::from(ground.is_none_or(|it| it.has_more)) << x;
            }
            (relief.wet[z], relief.has_more[z]) = (wet, has_more);
        }
        relief
    }

    /// The cells of a row whose ground has nothing but plain ground and gaps beside its top.
    #[inline(always)]
    pub fn plain_tops(&self, z: usize) -> u32 {
        let mut lowest_roofs = [FAR; ROW];
        for side in Face::SIDES {
            for (lowest, &roof) in lowest_roofs.iter_mut().zip(self.roofs.beside(z, side)) {
                *lowest = roof.min(*lowest);
            }
        }
        exceeds(&lowest_roofs, self.tops.row(z))
    }

    /// For each cell of a row, by how much the ground rises around it. No side counts for more than `most`.
    #[inline(always)]
    pub fn rises(&self, z: usize, most: i32) -> [i32; ROW] {
        let mut rises = [0; ROW];
        for side in Face::SIDES {
            for ((rise, top), next) in rises.iter_mut().zip(self.tops.row(z)).zip(self.tops.beside(z, side)) {
                *rise += most.min(0.max(next - top));
            }
        }
        rises
    }

    /// The cells of a row whose ground shows no more on one side than a wall down to the next ground.
    #[inline(always)]
    pub fn plain_sides(&self, z: usize, side: Face) -> u32 {
        let surfaces = self.surfaces.row(z);
        let shows_fluid =
            if self.wet[z] == 0 { 0 } else { self.wet[z] & exceeds(surfaces, self.surfaces.beside(z, side)) };
        has_next(z, side) & !shows_fluid & exceeds(self.roofs.beside(z, side), surfaces)
    }

    /// The cells of a row whose ground is higher than the next.
    #[inline(always)]
    pub fn drops(&self, z: usize, side: Face) -> u32 {
        exceeds(self.tops.row(z), self.tops.beside(z, side))
    }
}

/// The cells of a row that are not at the patch's edge on one side.
#[inline(always)]
fn has_next(z: usize, side: Face) -> u32 {
    match side {
        Face::NegX => u32::MAX << 1,
        Face::PosX => u32::MAX >> 1,
        Face::NegZ if z == 0 => 0,
        Face::PosZ if z == ROW - 1 => 0,
        _ => u32::MAX,
    }
}

/// A bit for each place at which `a` is the greater.
#[inline(always)]
fn exceeds(a: &[i32; ROW], b: &[i32; ROW]) -> u32 {
    let mut bits = 0;
    for (x, (a, b)) in a.iter().zip(b).enumerate() {
        bits |= u32::from(a > b) << x;
    }
    bits
}
