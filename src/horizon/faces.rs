//! The faces that each cell of a scene shows.

use super::{
    cells::{beside, overlap, place_of},
    looks::Kind,
    scene::{Levels, Part, Scene},
};
use crate::{
    coords::Face,
    meshing::{FarQuad, LongQuad},
};
use bevy::math::{IVec2, IVec3};
use core::ops::Range;

/// Where cells are wider, a post is thinner than a pixel.
const WIDEST_CELL_WITH_POSTS: i32 = 8;
/// The mean occlusion of the blocks along a step of near terrain, on its top and on its side alike.
const STEP_OCCLUSION: i32 = 32;
/// Occlusion is rounded only once a quad's pieces have been averaged.
const OCCLUSION_PER_QUARTER: u32 = 8;

/// A quad all of whose packed bits are zero.
const BLANK: FarQuad = FarQuad {
    cell: IVec3::ZERO,
    extent: IVec3::ONE,
    face: 0,
    biome: 0,
    sky: 0,
    block_light: [0; 3],
    occlusion: 0,
    is_post: false,
};

/// A piece of quad that one cell contributes. Equal neighbours merge.
///
/// It is packed without occlusion and without a place. Where the x of its cell will go, it holds its layer.
#[derive(Clone, Copy)]
pub(super) struct Piece(pub LongQuad);

/// A piece and its occlusion, which does not keep it from merging.
pub(super) type Shaded = (Piece, u32);

impl Piece {
    /// Its [`Layer`](crate::block::Layer), as an index.
    #[inline(always)]
    pub fn layer(self) -> usize {
        FarQuad::unpack(&self.0).cell.x as usize
    }

    #[inline(always)]
    pub fn quad(self, corner: IVec2, size: IVec2, occlusion: u32) -> LongQuad {
        let quarters = (occlusion + OCCLUSION_PER_QUARTER / 2) / OCCLUSION_PER_QUARTER;
        self.with(FarQuad {
            cell: IVec3::new(corner.x, 0, corner.y),
            extent: IVec3::new(size.x, 1, size.y),
            occlusion: quarters.min(FarQuad::MAX_OCCLUSION.into()) as u8,
            ..BLANK
        })
    }

    fn post(self, place: IVec2) -> LongQuad {
        self.with(FarQuad { cell: IVec3::new(place.x, 0, place.y), is_post: true, ..BLANK })
    }

    /// Takes the layer out of the first word, and adds fields that a piece leaves blank.
    #[inline(always)]
    fn with(self, fields: FarQuad) -> LongQuad {
        let (own, added) = (self.0, fields.pack());
        let layer = FarQuad { cell: IVec3::new(self.layer() as i32, 0, 0), ..BLANK }.pack();
        [(own[0] ^ layer[0]) | added[0], own[1] | added[1], own[2] | added[2]]
    }
}

impl Scene {
    /// The tops or the undersides of some of a cell's parts.
    pub fn add_level_faces(&self, cell: usize, parts: &[Part], face: Face, out: &mut impl FnMut(Shaded)) {
        let is_top = face == Face::PosY;
        for part in parts.iter().filter(|part| !part.is_post && part.kind != Kind::Lamp) {
            let (inside, outside) = if is_top { (part.top - 1, part.top) } else { (part.bottom, part.bottom - 1) };
            let Some(gap) = self.gap_at(cell, outside) else { continue };
            let goes_on =
                || self.parts.of(cell).iter().any(|next| next.kind == part.kind && next.heights().contains(&outside));
            if !part.is_opaque() && goes_on() {
                continue;
            }
            let (look, light) = (if is_top { part.look } else { part.body }, self.light(cell, gap, outside));
            let occlusion = if is_top && part.is_opaque() { self.occlusion_on(cell, outside) } else { 0 };
            out((self.piece(cell, part, look, face, inside..inside + 1, light), occlusion));
        }
    }

    /// One side of some of a cell's parts, where the next cell does not hide it.
    pub fn add_walls(&self, cell: usize, parts: &[Part], side: Face, out: &mut impl FnMut(Shaded)) {
        let parts = parts.iter();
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
                    let is_on_ground = heights.start == gap.bottom && gap.bottom > self.style.floor;
                    let occlusion = if is_on_ground { self.occlusion_of_wall(heights.end - heights.start) } else { 0 };
                    let light = self.light(next, gap, heights.end - 1);
                    self.add_wall(cell, part, side, heights, light, occlusion, out);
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
        self.add_wall(cell, part, side, heights, light, occlusion, out);
    }

    /// The four sides of each of a cell's posts, with the index of their layer.
    pub fn add_posts(&self, cell: usize, mut out: impl FnMut(usize, LongQuad)) {
        if self.cell_size > WIDEST_CELL_WITH_POSTS {
            return;
        }
        for part in self.parts.of(cell).iter().filter(|part| part.is_post && part.kind != Kind::Lamp) {
            let light = self.light(cell, self.gap_above(cell, part.bottom), part.bottom);
            for side in Face::SIDES {
                let piece = self.piece(cell, part, part.look, side, part.heights(), light);
                out(piece.layer(), piece.post(place_of(cell)));
            }
        }
    }

    /// Up to a slope of one in one, every step of near terrain shows the top block. What is steeper shows the body.
    /// The higher piece comes first.
    #[inline(always)]
    pub fn add_wall(
        &self,
        cell: usize,
        part: &Part,
        side: Face,
        heights: Range<i32>,
        light: Levels,
        occlusion: u32,
        out: &mut impl FnMut(Shaded),
    ) {
        let cliff_top = if part.body == part.look { heights.start } else { part.top - self.cell_size };
        let cliff_top = cliff_top.max(heights.start).min(heights.end);
        if cliff_top < heights.end {
            out((self.piece(cell, part, part.look, side, cliff_top..heights.end, light), occlusion));
        }
        if heights.start < cliff_top {
            out((self.piece(cell, part, part.body, side, heights.start..cliff_top, light), occlusion));
        }
    }

    #[inline(always)]
    pub fn piece(&self, cell: usize, part: &Part, look: u16, face: Face, heights: Range<i32>, light: Levels) -> Piece {
        let quad = FarQuad {
            cell: IVec3::new(part.layer as i32, heights.start - self.style.floor, 0),
            extent: IVec3::new(1, heights.end - heights.start, 1),
            face: self.looks.get(look).faces[face as usize],
            biome: self.biomes[cell].index() as u32,
            sky: light.sky,
            block_light: light.block,
            ..BLANK
        };
        Piece(quad.pack())
    }

    /// On a slope a wall stands for several steps, and on a cliff only its foot is dark.
    #[inline]
    pub fn occlusion_of_wall(&self, height: i32) -> u32 {
        // Most walls are low, and need no division.
        if height <= self.cell_size { self.occlusion(1, 1) } else { self.occlusion(self.cell_size, height) }
    }

    /// On a top that so many steps cross.
    #[inline]
    pub fn occlusion_of_top(&self, steps: i32) -> u32 {
        // A cell's width is a power of two.
        self.occlusion(steps, 1) >> self.cell_size.trailing_zeros()
    }

    /// On a top at `y`. Each block by which the land around it rises stands for one step across the cell.
    #[inline]
    fn occlusion_on(&self, cell: usize, y: i32) -> u32 {
        let rise_in = |next: usize| {
            let rising = self.parts.of(next).iter().find(|part| part.is_opaque() && part.heights().contains(&y));
            rising.map_or(0, |part| (part.top - y).min(self.cell_size))
        };
        self.occlusion_of_top(Face::SIDES.into_iter().filter_map(|side| beside(cell, side)).map(rise_in).sum())
    }

    /// The mean over so many rows of blocks, of which `steps` lie along a step.
    #[inline]
    fn occlusion(&self, steps: i32, rows: i32) -> u32 {
        if self.style.has_occlusion { (STEP_OCCLUSION * steps / rows) as u32 } else { 0 }
    }
}
