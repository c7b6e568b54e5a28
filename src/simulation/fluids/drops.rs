//! The search for the nearest way down.

use super::{
    basin::Basin,
    flow::lets_through,
    rules::{Cell, Fluid},
};
use crate::{
    block::Flow,
    coords::{BlockPos, Face},
};
use smallvec::SmallVec;

/// The furthest that a search gets from its origin.
const RADIUS: i32 = Flow::MAX_SEARCH as i32 + 1;
const WIDTH: usize = 2 * RADIUS as usize + 1;

/// The cells at one distance. On open ground there are four for each step.
type Ring = SmallVec<[(BlockPos, Cell); 4 * RADIUS as usize]>;

/// How the search has reached a cell.
#[derive(Clone, Copy, Default)]
struct Visit {
    /// Zero if it has not.
    steps: u8,
    /// A bit for each side of the origin through which a walk of that many steps leads here.
    ways: u8,
}

impl Basin<'_> {
    /// For each of the `sides` of `origin`, whether a shortest walk to a drop begins there. With no drop in reach,
    /// they all count.
    ///
    /// One search from all four sides at once finds the same as one from each.
    pub fn ways_to_nearest_drop(&mut self, origin: BlockPos, sides: &[Cell; 4], fluid: &Fluid) -> [bool; 4] {
        let index = |pos: BlockPos| (pos.z - origin.z + RADIUS) as usize * WIDTH + (pos.x - origin.x + RADIUS) as usize;
        let mut visits = [Visit::default(); WIDTH * WIDTH];
        visits[index(origin)].steps = u8::MAX;
        let mut ring = Ring::new();
        for (way, &cell) in sides.iter().enumerate().filter(|&(_, &cell)| lets_through(cell, fluid)) {
            let pos = origin.neighbor(Face::SIDES[way]);
            visits[index(pos)] = Visit { steps: 1, ways: 1 << way };
            ring.push((pos, cell));
        }
        for steps in 1..=fluid.search + 1 {
            let drops = ring.iter().filter(|&&(pos, cell)| self.beyond(pos, cell, Face::NegY).admits(fluid.id));
            let ways = drops.fold(0, |ways, &(pos, _)| ways | visits[index(pos)].ways);
            if ways != 0 {
                return core::array::from_fn(|way| ways & (1 << way) != 0);
            }
            if steps > fluid.search {
                break;
            }
            for (from, from_cell) in core::mem::take(&mut ring) {
                for side in Face::SIDES {
                    let pos = from.neighbor(side);
                    let visit = visits[index(pos)];
                    if visit.steps != 0 && visit.steps != steps + 1 {
                        continue;
                    }
                    let cell = self.beyond(from, from_cell, side);
                    if lets_through(cell, fluid) {
                        ring.extend((visit.steps == 0).then_some((pos, cell)));
                        visits[index(pos)] = Visit { steps: steps + 1, ways: visit.ways | visits[index(from)].ways };
                    }
                }
            }
        }
        [true; 4]
    }
}
