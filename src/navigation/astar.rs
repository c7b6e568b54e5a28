//! A*, with an estimate that is inflated by the walker's slack.
//!
//! The estimate never falls by more than a move costs. So no place is looked at twice, and a path still costs at most
//! `1 + slack` times the cheapest.

use super::{
    PathOutcome, Walker,
    moves::{Land, Spot},
};
use crate::coords::Face;
use bevy::{
    math::IVec3,
    platform::collections::{HashMap, HashSet, hash_map::Entry},
};
use core::{cmp::Reverse, f32::consts::SQRT_2};
use std::collections::BinaryHeap;

/// The cost of an ordinary move. Whole numbers add up alike in any order, so equal paths tie.
const UNIT: f32 = 1024.0;
/// A search that has come this far checks whether its goal is walled in.
const WORK_BEFORE_DOUBT: u32 = 1024;
/// The largest room that this check recognizes, in cells.
const LARGEST_ROOM: usize = 1024;
/// Toward a goal that cannot be reached, a search looks at this many places for each block of the distance.
const WORK_PER_BLOCK_IN_VAIN: u32 = 16;

pub(super) struct Found {
    pub cells: Vec<IVec3>,
    pub cost: f32,
    pub outcome: PathOutcome,
    pub work: u32,
}

struct Node {
    spot: Spot,
    cost: u64,
    /// The start is its own parent.
    parent: u32,
    is_done: bool,
}

/// The least that the rest of the way can cost.
struct Estimate {
    goal: IVec3,
    diagonal: u64,
    climb: u64,
    drop: u64,
    /// False for a goal that is only to be approached, from right under or over it.
    counts_height: bool,
    inflation: f64,
}

struct Search {
    estimate: Estimate,
    nodes: Vec<Node>,
    indices: HashMap<IVec3, u32>,
    /// Among equals, the newest comes first, which is the farthest along.
    open: BinaryHeap<(Reverse<u64>, u32)>,
    /// The least squared distance to the goal so far, and its node.
    nearest: (u64, u32),
}

pub(super) fn search(land: &mut Land, start: Spot, goal: IVec3) -> Found {
    let walker = land.walker;
    let is_uninhabitable = !land.spot(goal).is_some_and(|spot| land.is_welcoming(&spot));
    // Of a goal outside the snapshot, nothing is known.
    let mut is_hopeless = is_uninhabitable && !land.has_met_edge;
    let estimate = Estimate::new(goal, walker, !is_hopeless);
    let in_vain = (estimate.at(start.pos) / UNIT as u64 + 4) * u64::from(WORK_PER_BLOCK_IN_VAIN);
    let limit_in_vain = in_vain.min(walker.max_work.into()) as u32;
    let (mut search, mut work) = (Search::new(start, estimate), 0);
    while let Some(index) = search.take_next() {
        let spot = search.nodes[index as usize].spot;
        if spot.pos == goal {
            return search.finish(index, PathOutcome::Reached, work);
        }
        if work == WORK_BEFORE_DOUBT && !is_uninhabitable {
            is_hopeless = is_walled_in(land, goal, start.pos);
        }
        let limit = if is_hopeless { limit_in_vain } else { walker.max_work };
        if work >= limit {
            let outcome = if is_hopeless { PathOutcome::Unreachable } else { PathOutcome::OutOfWork };
            return search.finish(search.nearest.1, outcome, work);
        }
        work += 1;
        land.for_each_move(&spot, |to, cost| search.offer(to, index, cost));
    }
    let outcome = if land.has_met_edge && !is_hopeless { PathOutcome::OutOfArea } else { PathOutcome::Unreachable };
    search.finish(search.nearest.1, outcome, work)
}

/// Whether `goal` lies in a small closed space without `start`. Every move goes through cells that share a face.
fn is_walled_in(land: &mut Land, goal: IVec3, start: IVec3) -> bool {
    let had_met_edge = core::mem::take(&mut land.has_met_edge);
    let (mut room, mut pending) = (HashSet::<IVec3>::from_iter([goal]), vec![goal]);
    while room.len() <= LARGEST_ROOM
        && let Some(pos) = pending.pop()
    {
        let beside = Face::ALL.into_iter().map(|face| pos + face.normal());
        pending.extend(beside.filter(|&pos| land.cell(pos).admits_feet() && room.insert(pos)));
    }
    let is_closed = pending.is_empty() && !land.has_met_edge;
    land.has_met_edge = had_met_edge;
    is_closed && !room.contains(&start)
}

impl Estimate {
    fn new(goal: IVec3, walker: &Walker, counts_height: bool) -> Self {
        Self {
            goal,
            counts_height,
            diagonal: in_units(if walker.diagonals { SQRT_2 } else { 2.0 }),
            climb: walker.climb.max(1).into(),
            drop: walker.drop.max(1).into(),
            inflation: 1.0 + f64::from(walker.slack),
        }
    }

    #[inline]
    fn blocks_apart(&self, pos: IVec3) -> [u64; 3] {
        [0, 1, 2].map(|axis| pos[axis].abs_diff(self.goal[axis]).into())
    }

    #[inline]
    fn distance_squared(&self, pos: IVec3) -> u64 {
        self.blocks_apart(pos).into_iter().map(|blocks| blocks * blocks).sum()
    }

    #[inline]
    fn at(&self, pos: IVec3) -> u64 {
        let [x, y, z] = self.blocks_apart(pos);
        let level = x.min(z) * self.diagonal + x.abs_diff(z) * UNIT as u64;
        let per_move = if pos.y < self.goal.y { self.climb } else { self.drop };
        // The comparison spares most places a division.
        let vertical = y * UNIT as u64;
        if self.counts_height && vertical > level { level.max(vertical / per_move) } else { level }
    }
}

#[inline]
fn in_units(cost: f32) -> u64 {
    (cost * UNIT) as u64
}

impl Search {
    fn new(start: Spot, estimate: Estimate) -> Self {
        /// Enough for most searches never to grow their tables.
        const CAPACITY: usize = 400;
        let mut search = Self {
            nearest: (estimate.distance_squared(start.pos), 0),
            estimate,
            nodes: Vec::with_capacity(CAPACITY),
            indices: HashMap::with_capacity(CAPACITY),
            open: BinaryHeap::with_capacity(CAPACITY),
        };
        search.nodes.push(Node { spot: start, cost: 0, parent: 0, is_done: false });
        search.indices.insert(start.pos, 0);
        search.open.push((Reverse(0), 0));
        search
    }

    /// A node that was offered again at a lower cost is still in the heap at its old one.
    fn take_next(&mut self) -> Option<u32> {
        loop {
            let (_, index) = self.open.pop()?;
            if !core::mem::replace(&mut self.nodes[index as usize].is_done, true) {
                return Some(index);
            }
        }
    }

    #[inline]
    fn offer(&mut self, spot: Spot, parent: u32, move_cost: f32) {
        let cost = self.nodes[parent as usize].cost + in_units(move_cost);
        let node = Node { spot, cost, parent, is_done: false };
        let index = match self.indices.entry(spot.pos) {
            Entry::Occupied(entry) => {
                let known = &mut self.nodes[*entry.get() as usize];
                if known.is_done || known.cost <= cost {
                    return;
                }
                *known = node;
                *entry.get()
            }
            Entry::Vacant(entry) => {
                self.nodes.push(node);
                *entry.insert(self.nodes.len() as u32 - 1)
            }
        };
        let rest = self.estimate.at(spot.pos);
        self.nearest = self.nearest.min((self.estimate.distance_squared(spot.pos), index));
        self.open.push((Reverse(cost + (rest as f64 * self.estimate.inflation) as u64), index));
    }

    fn finish(&self, last: u32, outcome: PathOutcome, work: u32) -> Found {
        let parent_of = |&index: &u32| (index != 0).then(|| self.nodes[index as usize].parent);
        let backward = core::iter::successors(Some(last), parent_of);
        let mut cells: Vec<_> = backward.map(|index| self.nodes[index as usize].spot.pos).collect();
        cells.reverse();
        Found { cells, cost: self.nodes[last as usize].cost as f32 / UNIT, outcome, work }
    }
}
