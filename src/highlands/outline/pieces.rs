//! What the streets, houses and ruins in a cell add to its land.

use super::{Outline, Solids};
use crate::{
    block::Block,
    coords::BlockBox,
    generation::{Profile, Span},
    highlands::Wilds,
    structure::{Fit, PlacedPiece, WithStructures},
};
use bevy::prelude::*;
use core::ops::Range;

/// A wider cell shows only the piece in its middle, or houses would swell into each other.
const WIDEST_SHARED_CELL: u32 = 4;

/// Equal cubes above each other, in one of a cell's shafts.
struct Stack {
    heights: Range<i32>,
    block: Block,
    /// How far it lies from the nearest side of its piece.
    inset: i32,
}

impl Outline {
    /// Whether a piece stands in the cell around `at`. A plan that fails shows nothing: its columns report the error.
    pub(super) fn add_pieces(
        &self,
        solids: &mut Solids,
        at: IVec2,
        cell_size: u32,
        structures: &WithStructures<Wilds>,
    ) -> bool {
        let side = cell_size as i32;
        let (middle, cell) = (self.square(at, 1), self.square(at - side / 2, side));
        let reach = if cell_size <= WIDEST_SHARED_CELL { cell } else { middle };
        let plans = structures.plans_in(&self.context, reach).unwrap_or_default();
        let shows = |piece: &&PlacedPiece| piece.fit().is_on_surface() && piece.bounds().intersection(reach).is_some();

        let (mut is_built_on, mut stacks) = (false, Vec::new());
        for piece in plans.iter().flat_map(|plan| plan.pieces()).filter(shows) {
            is_built_on = true;
            let lowest = piece.runs(middle).next();
            if let Fit::Level { foundation, .. } = piece.fit() {
                if let Some(lowest) = lowest {
                    solids.dig_down_to(lowest.heights.start);
                }
                self.add_stacks(piece, foundation, cell, &mut stacks);
            } else if let Some(paving) = lowest.and_then(|run| self.as_cube(run.block))
                && let Some(ground) = solids.spans.last_mut()
            {
                ground.block = paving;
            }
        }
        if !stacks.is_empty() {
            solids.build(seen_from_outside(&stacks), &self.land.heights);
        }
        is_built_on
    }

    /// As high as the world.
    fn square(&self, corner: IVec2, side: i32) -> BlockBox {
        let (world, last) = (&self.land.heights, corner + (side - 1));
        BlockBox::new((corner.x, world.start, corner.y), (last.x, world.end - 1, last.y))
    }

    /// From all of the cell's shafts, since a wall is one block thick. Foundations reach the world's floor.
    fn add_stacks(&self, piece: &PlacedPiece, foundation: &str, cell: BlockBox, stacks: &mut Vec<Stack>) {
        let (min, max) = (piece.bounds().min(), piece.bounds().max());
        let foundation = self.context.registry().get(foundation).ok();
        for run in piece.runs(cell) {
            let Some(block) = self.as_cube(run.block) else { continue };
            let inset = (run.x - min.x).min(max.x - run.x).min(run.z - min.z).min(max.z - run.z);
            if run.heights.start == min.y {
                stacks.extend(foundation.map(|block| Stack { heights: self.land.heights.start..min.y, block, inset }));
            }
            stacks.push(Stack { heights: run.heights, block, inset });
        }
    }

    /// The horizon draws only cubes, so a roof of stairs and slabs shows as the cube that they are named after.
    fn as_cube(&self, block: Block) -> Option<Block> {
        let info = self.context.registry().info(block);
        if info.is_cube() {
            return Some(block);
        }
        let name = info.name().strip_suffix("_stairs").or_else(|| info.name().strip_suffix("_slab"))?;
        self.context.registry().get(name).ok()
    }
}

impl Solids {
    /// Removes the land from `y` up, as a piece does that cuts into a slope.
    fn dig_down_to(&mut self, y: i32) {
        self.spans.retain(|span| span.bottom < y);
        if let Some(ground) = self.spans.last_mut() {
            ground.top = ground.top.min(y);
        }
    }

    /// Adds spans on top of the land.
    fn build(&mut self, spans: Vec<Span>, world: &Range<i32>) {
        let first = self.spans.len();
        for span in spans {
            self.push(span, world);
        }
        // A profile would drop its thinnest span and leave a slit in the wall, so the one above takes its place.
        while self.spans.len() > Profile::MAX_SPANS {
            let spans = &self.spans;
            let covered = (first..spans.len() - 1).filter(|&index| spans[index].top == spans[index + 1].bottom);
            let Some(thinnest) = covered.min_by_key(|&index| spans[index].top - spans[index].bottom) else { break };
            let removed = self.spans.remove(thinnest);
            self.spans[thinnest].bottom = removed.bottom;
        }
    }
}

/// From the bottom up, with something at every height at which any of the stacks has.
fn seen_from_outside(stacks: &[Stack]) -> Vec<Span> {
    let mut heights: Vec<i32> = stacks.iter().flat_map(|stack| [stack.heights.start, stack.heights.end]).collect();
    heights.sort_unstable();
    heights.dedup();

    let mut spans: Vec<Span> = Vec::new();
    for pair in heights.windows(2) {
        let (bottom, top) = (pair[0], pair[1]);
        let Some(block) = outermost_at(stacks, bottom) else { continue };
        match spans.last_mut() {
            Some(below) if below.top == bottom && below.block == block => below.top = top,
            _ => spans.push(Span::new(bottom..top, block)),
        }
    }
    spans
}

/// The commonest of the outermost blocks at `y`, so that a wall hides the furniture and outweighs its corner post.
fn outermost_at(stacks: &[Stack], y: i32) -> Option<Block> {
    let here = || stacks.iter().filter(|stack| stack.heights.contains(&y));
    let inset = here().map(|stack| stack.inset).min()?;
    let outermost = || here().filter(|stack| stack.inset == inset).map(|stack| stack.block);
    outermost().max_by_key(|&block| outermost().filter(|&other| other == block).count())
}
