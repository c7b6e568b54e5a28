//! Where a walker can be, and where it can go from there.

use super::{
    Swimming, Walker,
    cell::{Cell, FULL, Sides},
};
use crate::{
    access::Snapshot,
    block::Block,
    coords::{BlockBox, Face},
};
use bevy::{math::IVec3, platform::collections::HashMap};
use core::f32::consts::SQRT_2;

/// Each diagonal lies between these two of [`Face::SIDES`].
const DIAGONALS: [[usize; 2]; 4] = [[0, 2], [0, 3], [1, 2], [1, 3]];

/// Few searches meet more kinds of block.
const USUAL_KINDS: usize = 14;

/// A snapshot, as one walker sees it. A position is the lowest corner of the walker's box.
pub(super) struct Land<'a> {
    snapshot: &'a Snapshot,
    pub walker: &'a Walker,
    /// The world's bounds.
    world: BlockBox,
    kinds: HashMap<Block, Cell>,
    wide_layers: HashMap<IVec3, Cell>,
    /// Whether anything was asked about blocks that exist, but are not in the snapshot.
    pub has_met_edge: bool,
}

/// A place where the walker fits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub pos: IVec3,
    pub support: Support,
    /// The highest cost of what it touches.
    pub cost: f32,
    closed: Sides,
    /// How far its feet are below the bottom of their cell, in sixteenths, as on a slab. On a tall post it is negative.
    sink: i8,
    is_wet: bool,
    is_submerged: bool,
    is_on_ladder: bool,
    is_over_ladder: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Support {
    None,
    Ground,
    Ladder,
    Fluid,
}

#[derive(Clone, Copy)]
pub(super) struct Move {
    pub to: Spot,
    pub cost: f32,
}

impl Move {
    /// Four sides, four diagonals, up and down.
    pub const MOST: usize = 10;
}

/// Tells apart all the places of one search, which span far fewer than 2²¹ blocks.
#[inline]
pub(super) fn key_of(pos: IVec3) -> u64 {
    const BITS: u32 = 21;
    let low_bits = |coordinate: i32| coordinate as u64 % (1 << BITS);
    low_bits(pos.x) | low_bits(pos.y) << BITS | low_bits(pos.z) << (2 * BITS)
}

impl Spot {
    /// The height of its feet, in sixteenths.
    fn level(&self) -> i64 {
        i64::from(self.pos.y) * i64::from(FULL) - i64::from(self.sink)
    }

    /// Whether a diagonal move from `from` can pass it or end on it.
    fn is_plain_beside(&self, from: &Self) -> bool {
        self.level() == from.level() && self.closed.is_empty()
    }
}

impl<'a> Land<'a> {
    pub fn new(snapshot: &'a Snapshot, world: BlockBox, walker: &'a Walker) -> Self {
        let (kinds, wide_layers) = (HashMap::with_capacity(USUAL_KINDS), HashMap::default());
        Self { snapshot, walker, world, kinds, wide_layers, has_met_edge: false }
    }

    #[inline(never)]
    pub fn cell(&mut self, pos: IVec3) -> Cell {
        match self.snapshot.block(pos) {
            Ok(Block::AIR) => Cell::AIR,
            Ok(block) => match self.kinds.get(&block) {
                Some(&cell) => cell,
                None => self.learn(block, pos),
            },
            Err(_) => self.cell_outside(pos),
        }
    }

    #[cold]
    fn learn(&mut self, block: Block, pos: IVec3) -> Cell {
        let cell = Cell::new(self.snapshot.info(pos).expect("its block has just been read"), self.walker);
        self.kinds.insert(block, cell);
        cell
    }

    #[cold]
    fn cell_outside(&mut self, pos: IVec3) -> Cell {
        let nearest = pos.with_y(pos.y.clamp(self.world.min().y, self.world.max().y));
        let is_beyond_world = self.snapshot.area().contains(nearest);
        self.has_met_edge |= !is_beyond_world;
        if is_beyond_world { Cell::AIR } else { Cell::UNKNOWN }
    }

    /// The cells at one height of the walker, as one.
    #[inline(always)]
    fn layer(&mut self, pos: IVec3) -> Cell {
        if self.walker.width == 1 { self.cell(pos) } else { self.wide_layer(pos) }
    }

    #[inline(never)]
    fn wide_layer(&mut self, pos: IVec3) -> Cell {
        if let Some(&known) = self.wide_layers.get(&pos) {
            return known;
        }
        let last = self.walker.width as i32 - 1;
        let footprint = BlockBox::new(pos, pos + IVec3::new(last, 0, last));
        let layer = footprint.iter().map(|pos| self.cell(pos.into())).fold(Cell::AIR, Cell::merged);
        self.wide_layers.insert(pos, layer);
        layer
    }

    /// None if the walker does not fit there.
    // Inlined, a spot stays in registers. Through memory, its small fields stall the processor.
    #[inline(always)]
    pub fn spot(&mut self, pos: IVec3) -> Option<Spot> {
        let feet = self.layer(pos);
        if !feet.admits_feet() {
            return None;
        }
        let (mut cost, mut closed) = (feet.cost, feet.closed);
        for up in 1..self.walker.height as i32 {
            let layer = self.layer(pos + IVec3::Y * up);
            if !layer.is_open() {
                return None;
            }
            cost = cost.max(layer.cost);
            closed = closed.with(layer.closed);
        }
        let below = self.layer(pos - IVec3::Y);
        let (is_on_ladder, is_over_ladder) = (feet.is_climbable, below.is_climbable);
        let (mut support, mut sink) = (Support::None, 0);
        if !feet.is_open() {
            support = Support::Ground;
        } else if !below.admits_feet() {
            (support, sink, cost) = (Support::Ground, FULL as i8 - below.top as i8, cost.max(below.cost));
        } else if is_on_ladder || is_over_ladder {
            support = Support::Ladder;
        } else if feet.has_fluid && self.walker.swimming != Swimming::Never {
            support = Support::Fluid;
        }
        let is_submerged = feet.has_fluid && self.layer(pos + IVec3::Y).has_fluid;
        Some(Spot {
            pos,
            support,
            cost,
            closed,
            sink,
            is_wet: feet.has_fluid,
            is_submerged,
            is_on_ladder,
            is_over_ladder,
        })
    }

    /// Whether the walker would choose to be there.
    pub fn is_welcoming(&self, spot: &Spot) -> bool {
        let can_breathe = !spot.is_submerged || self.walker.swimming == Swimming::Dive;
        spot.support != Support::None && spot.cost.is_finite() && can_breathe
    }

    /// Replaces `moves` with those from `from` toward `sides`, between two of them, and straight up and down.
    pub fn list_moves(&mut self, from: &Spot, sides: Sides, moves: &mut Vec<Move>) {
        moves.clear();
        let mut beside = [None; 4];
        for (index, &side) in Face::SIDES.iter().enumerate() {
            if sides.has(side)
                && let Some(to) = self.move_sideways(from, side)
                && self.is_welcoming(&to)
            {
                beside[index] = to.is_plain_beside(from).then_some(to.pos);
                moves.push(Move { to, cost: to.cost });
            }
        }
        if self.walker.diagonals && from.closed.is_empty() {
            for &[first, second] in &DIAGONALS {
                if let (Some(first), Some(second)) = (beside[first], beside[second])
                    && let Some(to) = self.spot(first + (second - from.pos))
                    && to.is_plain_beside(from)
                    && self.is_welcoming(&to)
                {
                    moves.push(Move { to, cost: to.cost * SQRT_2 });
                }
            }
        }
        if let Some(to) = self.move_up(from) {
            moves.push(Move { to, cost: to.cost });
        }
        if let Some(to) = self.move_down(from) {
            moves.push(Move { to, cost: to.cost });
        }
    }

    #[inline(always)]
    fn move_sideways(&mut self, from: &Spot, side: Face) -> Option<Spot> {
        if from.closed.has(side) {
            return None;
        }
        let Some(beside) = self.spot(from.pos + side.normal()) else { return self.climb(from, side) };
        if beside.closed.has(side.opposite()) {
            return None;
        }
        let mut to = beside;
        for _ in 0..self.walker.drop {
            if to.support != Support::None {
                break;
            }
            let lower = self.spot(to.pos - IVec3::Y)?;
            to = Spot { cost: to.cost.max(lower.cost), ..lower };
        }
        self.can_rise(from, &to).then_some(to)
    }

    #[inline(always)]
    fn climb(&mut self, from: &Spot, side: Face) -> Option<Spot> {
        let highest = if from.support == Support::Ground { self.walker.climb } else { self.walker.climb.min(1) };
        let head = from.pos + IVec3::Y * (self.walker.height as i32 - 1);
        for rise in (1..=highest as i32).map(|rise| IVec3::Y * rise) {
            let overhead = self.layer(head + rise);
            if !overhead.is_open() || overhead.closed.has(side) || overhead.cost.is_infinite() {
                return None;
            }
            if let Some(to) = self.spot(from.pos + side.normal() + rise) {
                return (!to.closed.has(side.opposite()) && self.can_rise(from, &to)).then_some(to);
            }
        }
        None
    }

    /// From a slab, a ledge is higher than it seems.
    fn can_rise(&self, from: &Spot, to: &Spot) -> bool {
        to.level() - from.level() <= i64::from(self.walker.climb) * i64::from(FULL)
    }

    /// Up a ladder, or toward the surface even if there is no air yet.
    fn move_up(&mut self, from: &Spot) -> Option<Spot> {
        let swims = from.is_submerged && self.walker.swimming != Swimming::Never;
        if !(from.is_on_ladder || swims) {
            return None;
        }
        self.spot(from.pos + IVec3::Y).filter(|to| self.is_welcoming(to) || (swims && to.cost.is_finite()))
    }

    fn move_down(&mut self, from: &Spot) -> Option<Spot> {
        let dives = from.is_wet && self.walker.swimming == Swimming::Dive;
        if from.support == Support::Ground || !(from.is_on_ladder || from.is_over_ladder || dives) {
            return None;
        }
        self.spot(from.pos - IVec3::Y).filter(|to| self.is_welcoming(to))
    }
}
