//! The search for the nearest way down.

use super::{
    basin::{Basin, step},
    flow::lets_through,
    rules::{Cell, Fluid},
};
use crate::{
    block::Flow,
    coords::{BlockPos, Face},
};

/// The furthest that a search gets from its origin.
const RADIUS: i32 = Flow::MAX_SEARCH as i32 + 1;
const WIDTH: usize = 2 * RADIUS as usize + 1;

/// The cells that a search has reached, the nearest first.
pub(super) type Queue = Vec<(BlockPos, Cell)>;

/// How the search has reached a cell.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// Zero if it has not.
    steps: u8,
    /// A bit for each side of the origin through which a walk of that many steps leads here.
    ways: u8,
}

struct Search<'a> {
    origin: BlockPos,
    fluid: &'a Fluid,
    visits: [Visit; WIDTH * WIDTH],
}

impl Search<'_> {
    #[inline(always)]
    fn visit(&mut self, pos: BlockPos) -> &mut Visit {
        let (x, z) = (pos.x - self.origin.x + RADIUS, pos.z - self.origin.z + RADIUS);
        &mut self.visits[z as usize * WIDTH + x as usize]
    }
}

impl Basin<'_> {
    /// For each of the `sides` of `origin`, whether a shortest walk to a drop begins there. With no drop in reach,
    /// they all count.
    ///
    /// One search from all four sides at once finds the same as one from each.
    pub fn ways_to_nearest_drop(&mut self, origin: BlockPos, sides: &[Cell; 4], fluid: &Fluid) -> [bool; 4] {
        let mut search = Search { origin, fluid, visits: [Visit::default(); WIDTH * WIDTH] };
        search.visit(origin).steps = u8::MAX;
        self.queue.clear();
        for (way, &cell) in sides.iter().enumerate().filter(|&(_, &cell)| lets_through(cell, fluid)) {
            let pos = step(origin, Face::SIDES[way]);
            *search.visit(pos) = Visit { steps: 1, ways: 1 << way };
            self.queue.push((pos, cell));
        }
        let mut ring = 0..self.queue.len();
        for steps in 1..fluid.search + 2 {
            let mut ways = 0;
            for index in ring.clone() {
                let (pos, cell) = self.queue[index];
                if self.beyond(pos, cell, Face::NegY).admits(fluid.id) {
                    ways |= search.visit(pos).ways;
                }
            }
            if ways != 0 {
                return core::array::from_fn(|way| ways & (1 << way) != 0);
            }
            if steps > fluid.search {
                break;
            }
            for index in ring.clone() {
                let from = self.queue[index];
                let next = Visit { steps: steps + 1, ways: search.visit(from.0).ways };
                self.walk(&mut search, from, Face::NegX, next);
                self.walk(&mut search, from, Face::PosX, next);
                self.walk(&mut search, from, Face::NegZ, next);
                self.walk(&mut search, from, Face::PosZ, next);
            }
            ring = ring.end..self.queue.len();
        }
        [true; 4]
    }

    /// Takes one step, unless a shorter walk has been there.
    #[inline(always)]
    fn walk(&mut self, search: &mut Search, (from, from_cell): (BlockPos, Cell), side: Face, next: Visit) {
        let (pos, fluid) = (step(from, side), search.fluid);
        let visit = search.visit(pos);
        let is_new = visit.steps == 0;
        let adds_ways = visit.steps == next.steps && next.ways & !visit.ways != 0;
        if !is_new && !adds_ways {
            return;
        }
        let cell = self.beyond(from, from_cell, side);
        if lets_through(cell, fluid) {
            *visit = Visit { steps: next.steps, ways: visit.ways | next.ways };
            if is_new {
                self.queue.push((pos, cell));
            }
        }
    }
}
