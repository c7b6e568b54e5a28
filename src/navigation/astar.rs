//! A*, with an estimate that is inflated by the walker's slack.
//!
//! The estimate never falls by more than a move costs. So no place is looked at twice, and a path still costs at most
//! `1 + slack` times the cheapest.
//!
//! From each place, it first tries only the move that heads for the goal. The others wait in the frontier, at the least
//! that they could come to. Over open land, their turn never comes.

use super::{
    PathOutcome, Walker,
    cell::Sides,
    frontier::Frontier,
    moves::{Land, Move, Spot, key_of},
};
use crate::coords::Face;
use bevy::{
    math::IVec3,
    platform::collections::{HashMap, HashSet, hash_map::Entry},
};
use core::{cmp::Ordering, f32::consts::SQRT_2};

/// The cost of an ordinary move. Whole numbers add up alike in any order, so equal paths tie.
const UNIT: f32 = 1024.0;
/// A search that has come this far checks whether its goal is walled in.
const WORK_BEFORE_DOUBT: u32 = 1024;
/// The largest room that this check recognizes, in cells.
const LARGEST_ROOM: usize = 1024;
/// Toward a goal that cannot be reached, a search looks at this many places for each block of the distance.
const WORK_PER_BLOCK_IN_VAIN: u32 = 16;
/// These are added to that distance, so that it also looks around a goal that is right beside it.
const EXTRA_BLOCKS_IN_VAIN: u64 = 4;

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
    tried: Tried,
}

/// Which of a node's moves have been tried. Once any has, its cost is final.
#[derive(Clone, Copy, PartialEq)]
enum Tried {
    None,
    Toward(Sides),
    All,
}

/// The least that the rest of the way can cost.
struct Estimate {
    goal: IVec3,
    has_diagonals: bool,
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
    indices: HashMap<u64, u32>,
    frontier: Frontier,
    /// The least squared distance to the goal so far, and its node.
    nearest: (u64, u32),
    /// Reused for the moves of each node.
    moves: Vec<Move>,
}

pub(super) fn search(land: &mut Land, start: Spot, goal: IVec3) -> Found {
    let walker = land.walker;
    let is_uninhabitable = !land.spot(goal).is_some_and(|spot| land.is_welcoming(&spot));
    // Of a goal outside the snapshot, nothing is known.
    let mut is_hopeless = is_uninhabitable && !land.has_met_edge;
    let estimate = Estimate::new(goal, walker, !is_hopeless);
    let in_vain = (estimate.at(start.pos) / UNIT as u64 + EXTRA_BLOCKS_IN_VAIN) * u64::from(WORK_PER_BLOCK_IN_VAIN);
    let limit_in_vain = in_vain.min(walker.max_work.into()) as u32;
    let (mut search, mut work) = (Search::new(start, estimate), 0);
    while let Some(index) = search.take_next(land) {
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
            // A move that is still waiting may lead nearer.
            (0..search.nodes.len() as u32).for_each(|index| search.try_other_moves(land, index));
            return search.finish(search.nearest.1, outcome, work);
        }
        work += 1;
        search.try_best_move(land, index);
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
            has_diagonals: walker.diagonals,
            diagonal: in_units(if walker.diagonals { SQRT_2 } else { 2.0 }),
            climb: walker.climb.max(1).into(),
            drop: walker.drop.max(1).into(),
            inflation: 1.0 + f64::from(walker.slack),
        }
    }

    #[inline]
    fn blocks_apart(&self, pos: IVec3) -> [u64; 3] {
        let goal = self.goal;
        [pos.x.abs_diff(goal.x).into(), pos.y.abs_diff(goal.y).into(), pos.z.abs_diff(goal.z).into()]
    }

    #[inline]
    fn distance_squared(&self, pos: IVec3) -> u64 {
        let [x, y, z] = self.blocks_apart(pos);
        x * x + y * y + z * z
    }

    /// What it takes to get right over or under the goal.
    #[inline]
    fn level_at(&self, pos: IVec3) -> u64 {
        let [x, _, z] = self.blocks_apart(pos);
        x.min(z) * self.diagonal + x.abs_diff(z) * UNIT as u64
    }

    #[inline]
    fn at(&self, pos: IVec3) -> u64 {
        let level = self.level_at(pos);
        let per_move = if pos.y < self.goal.y { self.climb } else { self.drop };
        // The comparison spares most places a division.
        let vertical = u64::from(pos.y.abs_diff(self.goal.y)) * UNIT as u64;
        if self.counts_height && vertical > level { level.max(vertical / per_move) } else { level }
    }

    #[inline]
    fn inflated(&self, rest: u64) -> u64 {
        // Only signed numbers convert in one instruction.
        (rest as i64 as f64 * self.inflation) as i64 as u64
    }

    /// The sides toward which the best move from `pos` would go on open land, and its cost with the estimate after it.
    /// No move from there comes to less.
    #[inline]
    fn best_move(&self, pos: IVec3) -> (Sides, u64) {
        let toward = |from: i32, to: i32, lower: Face| match to.cmp(&from) {
            Ordering::Less => Sides::only(lower),
            Ordering::Equal => Sides::NONE,
            Ordering::Greater => Sides::only(lower.opposite()),
        };
        let (along_x, along_z) = (toward(pos.x, self.goal.x, Face::NegX), toward(pos.z, self.goal.z, Face::NegZ));
        let (sides, cost) = if along_z.is_empty() {
            (along_x, UNIT as u64)
        } else if along_x.is_empty() || !self.has_diagonals {
            (along_z, UNIT as u64)
        } else {
            (along_x.with(along_z), self.diagonal)
        };
        (sides, cost + self.inflated(self.level_at(pos).saturating_sub(cost)))
    }
}

#[inline]
fn in_units(cost: f32) -> u64 {
    u64::from((cost * UNIT) as u32)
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
            frontier: Frontier::with_capacity(CAPACITY),
            moves: Vec::with_capacity(Move::MOST),
        };
        search.nodes.push(Node { spot: start, cost: 0, parent: 0, tried: Tried::None });
        search.indices.insert(key_of(start.pos), 0);
        search.frontier.push(0, 0);
        search
    }

    /// The best node that has not been looked at, once every move that could lead to a better one has been tried.
    #[inline]
    fn take_next(&mut self, land: &mut Land) -> Option<u32> {
        loop {
            let index = self.frontier.pop()?;
            if self.nodes[index as usize].tried == Tried::None {
                return Some(index);
            }
            self.try_other_moves(land, index);
        }
    }

    #[inline]
    fn try_best_move(&mut self, land: &mut Land, index: u32) {
        let node = &mut self.nodes[index as usize];
        let (sides, least) = self.estimate.best_move(node.spot.pos);
        node.tried = Tried::Toward(sides);
        self.frontier.push(node.cost + least, index);
        self.try_moves(land, index, sides);
    }

    /// A node can come up once more for each time that it was offered again at a lower cost, which then does nothing.
    fn try_other_moves(&mut self, land: &mut Land, index: u32) {
        let node = &mut self.nodes[index as usize];
        if let Tried::Toward(tried) = node.tried {
            node.tried = Tried::All;
            // A diagonal is found along with the sides that it lies between.
            let sides = if self.estimate.has_diagonals { Sides::ALL } else { Sides::ALL.without(tried) };
            self.try_moves(land, index, sides);
        }
    }

    fn try_moves(&mut self, land: &mut Land, index: u32, sides: Sides) {
        land.list_moves(&self.nodes[index as usize].spot, sides, &mut self.moves);
        for number in 0..self.moves.len() {
            self.offer(self.moves[number], index);
        }
    }

    #[inline]
    fn offer(&mut self, Move { to: spot, cost: move_cost }: Move, parent: u32) {
        let cost = self.nodes[parent as usize].cost + in_units(move_cost);
        let node = Node { spot, cost, parent, tried: Tried::None };
        let index = match self.indices.entry(key_of(spot.pos)) {
            Entry::Occupied(entry) => {
                let known = &mut self.nodes[*entry.get() as usize];
                if known.tried != Tried::None || known.cost <= cost {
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
        self.nearest = self.nearest.min((self.estimate.distance_squared(spot.pos), index));
        self.frontier.push(cost + self.estimate.inflated(self.estimate.at(spot.pos)), index);
    }

    fn finish(&self, last: u32, outcome: PathOutcome, work: u32) -> Found {
        let parent_of = |&index: &u32| (index != 0).then(|| self.nodes[index as usize].parent);
        let backward = core::iter::successors(Some(last), parent_of);
        let mut cells: Vec<_> = backward.map(|index| self.nodes[index as usize].spot.pos).collect();
        cells.reverse();
        Found { cells, cost: self.nodes[last as usize].cost as f32 / UNIT, outcome, work }
    }
}
