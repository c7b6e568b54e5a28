//! The faces of plain ground, which are most of a patch's. They follow from a few heights, without any search.

use super::{
    faces::Shaded,
    looks::Kind,
    scene::{Levels, Part, Scene, dimmed},
};
use crate::coords::Face;

/// An opaque part that stands on the floor, with any fluid that lies on it. No lamp lights it.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub part: Part,
    /// The first height above the fluid, or above the part if it is dry.
    pub surface: i32,
    /// The top of the gap above it, which holds nothing else but posts.
    pub roof: i32,
    /// At the surface.
    sky: u8,
    fluid_opacity: u8,
    /// Whether the cell has other parts too.
    pub has_more: bool,
}

impl Ground {
    /// How many of its cell's parts it stands for.
    #[inline]
    pub fn part_count(&self) -> usize {
        1 + usize::from(self.surface > self.part.top)
    }

    #[inline]
    fn light(&self, y: i32) -> Levels {
        Levels { sky: dimmed(self.sky, (self.surface - y).max(0) * i32::from(self.fluid_opacity)), block: [0; 3] }
    }
}

impl Scene {
    #[inline]
    pub fn ground(&self, cell: usize) -> Option<Ground> {
        let (&part, above) = self.parts.of(cell).split_first()?;
        let gap = self.gaps.of(cell).last().filter(|gap| gap.bottom == part.top && gap.glow == [0; 3])?;
        let (surface, fluid_opacity, above) = match above {
            [fluid, above @ ..] if fluid.kind == Kind::Fluid && !fluid.is_post && fluid.bottom == part.top => {
                (fluid.top, fluid.opacity, above)
            }
            _ => (part.top, 0, above),
        };
        let is_plain = part.is_opaque()
            && part.bottom == self.style.floor
            && surface < gap.top
            && above.iter().all(|other| other.is_post || other.bottom >= gap.top);
        let has_more = !above.is_empty();
        is_plain.then_some(Ground { part, surface, roof: gap.top, sky: gap.sky, fluid_opacity, has_more })
    }

    /// `steps` is by how many blocks the land rises around it, up to a cell's width on each side.
    #[inline(always)]
    pub fn ground_top(&self, cell: usize, ground: &Ground, steps: i32) -> Shaded {
        let Ground { part, .. } = ground;
        let piece = self.piece(cell, part, part.look, Face::PosY, part.top - 1..part.top, ground.light(part.top));
        (piece, self.occlusion_of_top(steps))
    }

    /// For wet ground only.
    #[inline(always)]
    pub fn fluid_top(&self, cell: usize, ground: &Ground) -> Shaded {
        let fluid = &self.parts.of(cell)[1];
        (self.piece(cell, fluid, fluid.look, Face::PosY, fluid.top - 1..fluid.top, ground.light(fluid.top)), 0)
    }

    /// Down to the lower ground of the next cell.
    #[inline(always)]
    pub fn add_ground_wall(&self, cell: usize, side: Face, [own, next]: [&Ground; 2], out: &mut impl FnMut(Shaded)) {
        let (foot, top) = (next.part.top, own.part.top);
        self.add_wall(cell, &own.part, side, foot..top, next.light(top - 1), self.occlusion_of_wall(top - foot), out);
    }
}
