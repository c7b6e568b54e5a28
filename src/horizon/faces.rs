//! The faces that each cell of a scene shows.

use super::{
    cells::{SIDES, beside, overlap, place_of},
    looks::Kind,
    scene::{Levels, Part, Scene},
};
use crate::{
    block::{Biome, Layer},
    coords::Face,
    meshing::FarQuad,
};
use bevy::math::{IVec2, IVec3};
use core::ops::Range;

/// Where cells are wider, a post is thinner than a pixel.
const WIDEST_CELL_WITH_POSTS: i32 = 8;
/// The mean occlusion of the blocks along a step of near terrain, on its top and on its side alike.
const STEP_OCCLUSION: i32 = 32;
/// Occlusion is rounded only once a quad's pieces have been averaged.
const OCCLUSION_PER_QUARTER: u32 = 8;

/// A piece of quad that one cell contributes. Equal neighbours merge.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Piece {
    /// An index into the table of faces.
    face: u32,
    /// From the floor.
    bottom: i32,
    height: i32,
    biome: Biome,
    light: Levels,
    pub layer: Layer,
}

/// A piece and its occlusion, which does not keep it from merging.
pub(super) type Shaded = (Piece, u32);

impl Piece {
    pub fn quad(self, corner: IVec2, size: IVec2, occlusion: u32) -> FarQuad {
        let quarters = (occlusion + OCCLUSION_PER_QUARTER / 2) / OCCLUSION_PER_QUARTER;
        FarQuad {
            cell: IVec3::new(corner.x, self.bottom, corner.y),
            extent: IVec3::new(size.x, self.height, size.y),
            face: self.face,
            biome: self.biome.index() as u32,
            sky: self.light.sky,
            block_light: self.light.block,
            occlusion: quarters.min(FarQuad::MAX_OCCLUSION.into()) as u8,
            is_post: false,
        }
    }
}

impl Scene {
    /// The tops or the undersides of a cell's parts.
    #[inline]
    pub fn add_level_faces(&self, cell: usize, face: Face, out: &mut impl FnMut(Shaded)) {
        let is_top = face == Face::PosY;
        let parts = self.parts.of(cell);
        for part in parts.iter().filter(|part| !part.is_post && part.kind != Kind::Lamp) {
            let (inside, outside) = if is_top { (part.top - 1, part.top) } else { (part.bottom, part.bottom - 1) };
            let Some(gap) = self.gap_at(cell, outside) else { continue };
            let goes_on = || parts.iter().any(|next| next.kind == part.kind && next.heights().contains(&outside));
            if !part.is_opaque() && goes_on() {
                continue;
            }
            let (look, light) = (if is_top { part.look } else { part.body }, self.light(cell, gap, outside));
            let occlusion = if is_top && part.is_opaque() { self.occlusion_on(cell, outside) } else { 0 };
            out((self.piece(cell, part, look, face, inside..inside + 1, light), occlusion));
        }
    }

    /// One side of a cell, where the next cell does not hide it.
    #[inline]
    pub fn add_walls(&self, cell: usize, side: Face, out: &mut impl FnMut(Shaded)) {
        let parts = self.parts.of(cell).iter();
        let Some(next) = beside(cell, side) else {
            // The next patch may be of another level, so nothing is known to be hidden.
            for part in parts.filter(|part| part.is_opaque()) {
                self.add_spare_wall(cell, part, side, part.heights(), out);
            }
            return;
        };
        for part in parts.filter(|part| !part.is_post && part.kind != Kind::Lamp) {
            for gap in self.gaps.of(next) {
                let mut bare = overlap(part.heights(), gap.heights());
                if bare.is_empty() {
                    continue;
                }
                let mut add = |heights: Range<i32>| {
                    if heights.is_empty() {
                        return;
                    }
                    // On a slope the wall stands for several steps, and on a cliff only its foot is dark.
                    let height = heights.end - heights.start;
                    let is_on_ground = heights.start == gap.bottom && gap.bottom > self.style.floor;
                    let share = if is_on_ground { self.occlusion(height.min(self.cell_size), height) } else { 0 };
                    let light = self.light(next, gap, heights.end - 1);
                    self.add_wall(cell, part, side, heights, light, &mut |piece| out((piece, share)));
                };
                if !part.is_opaque() {
                    for alike in self.parts.of(next).iter().filter(|other| other.kind == part.kind) {
                        add(bare.start..bare.end.min(alike.bottom));
                        bare.start = bare.start.max(alike.top);
                    }
                }
                add(bare);
            }
        }
    }

    /// A wall that closes a seam. Little of it shows, so it has the light from on top of its part.
    pub fn add_spare_wall(
        &self,
        cell: usize,
        part: &Part,
        side: Face,
        heights: Range<i32>,
        out: &mut impl FnMut(Shaded),
    ) {
        let gap = self.gap_above(cell, part.top);
        let light = self.light(cell, gap, part.top.max(gap.bottom));
        let occlusion = if part.bottom == self.style.floor { self.occlusion(1, 1) } else { 0 };
        self.add_wall(cell, part, side, heights, light, &mut |piece| out((piece, occlusion)));
    }

    /// The four sides of each of a cell's posts.
    pub fn add_posts(&self, cell: usize, mut out: impl FnMut(Layer, FarQuad)) {
        if self.cell_size > WIDEST_CELL_WITH_POSTS {
            return;
        }
        for part in self.parts.of(cell).iter().filter(|part| part.is_post && part.kind != Kind::Lamp) {
            let light = self.light(cell, self.gap_above(cell, part.bottom), part.bottom);
            for side in SIDES {
                let piece = self.piece(cell, part, part.look, side, part.heights(), light);
                out(piece.layer, FarQuad { is_post: true, ..piece.quad(place_of(cell), IVec2::ONE, 0) });
            }
        }
    }

    /// Up to a slope of one in one, every step of near terrain shows the top block. What is steeper shows the body.
    #[inline]
    fn add_wall(
        &self,
        cell: usize,
        part: &Part,
        side: Face,
        heights: Range<i32>,
        light: Levels,
        out: &mut impl FnMut(Piece),
    ) {
        let cliff_top = if part.body == part.look { heights.start } else { part.top - self.cell_size };
        let cliff_top = cliff_top.clamp(heights.start, heights.end);
        for (look, heights) in [(part.body, heights.start..cliff_top), (part.look, cliff_top..heights.end)] {
            if !heights.is_empty() {
                out(self.piece(cell, part, look, side, heights, light));
            }
        }
    }

    #[inline]
    fn piece(&self, cell: usize, part: &Part, look: u16, face: Face, heights: Range<i32>, light: Levels) -> Piece {
        let is_clear = matches!(part.kind, Kind::Glass | Kind::Fluid);
        Piece {
            face: self.looks.get(look).faces[face as usize],
            bottom: heights.start - self.style.floor,
            height: heights.end - heights.start,
            biome: self.biomes[cell],
            light,
            layer: if is_clear { self.looks.get(part.look).layer } else { Layer::Opaque },
        }
    }

    /// On a top at `y`. Each block by which the land around it rises stands for one step across the cell.
    #[inline]
    fn occlusion_on(&self, cell: usize, y: i32) -> u32 {
        let rise_in = |next: usize| {
            let rising = self.parts.of(next).iter().find(|part| part.is_opaque() && part.heights().contains(&y));
            rising.map_or(0, |part| (part.top - y).min(self.cell_size))
        };
        self.occlusion(SIDES.into_iter().filter_map(|side| beside(cell, side)).map(rise_in).sum(), self.cell_size)
    }

    /// The mean over so many rows of blocks, of which `steps` lie along a step.
    #[inline]
    fn occlusion(&self, steps: i32, rows: i32) -> u32 {
        if self.style.has_occlusion { (STEP_OCCLUSION * steps / rows) as u32 } else { 0 }
    }
}
