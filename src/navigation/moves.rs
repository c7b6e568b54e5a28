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

/// A box of 8×4×8 places.
const RECENT_SPOTS: usize = 256;

/// A snapshot, as one walker sees it. A position is the lowest corner of the walker's box.
pub(super) struct Land<'a> {
    snapshot: &'a Snapshot,
    pub walker: &'a Walker,
    /// The world's bounds.
    world: BlockBox,
    /// A search meets so few that a list is faster than a map.
    kinds: Vec<(Block, Cell)>,
    /// The last places that were looked at, by the low bits of their positions. Each is asked about from all sides.
    recent: [Option<(IVec3, Option<Spot>)>; RECENT_SPOTS],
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
    sides: Sides,
    /// How far its feet are below the bottom of their cell, in sixteenths, as on a slab.
    sink: u8,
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

impl Spot {
    /// The height of its feet, in sixteenths.
    fn level(&self) -> i64 {
        i64::from(self.pos.y) * i64::from(FULL) - i64::from(self.sink)
    }
}

impl<'a> Land<'a> {
    pub fn new(snapshot: &'a Snapshot, world: BlockBox, walker: &'a Walker) -> Self {
        let (kinds, wide_layers) = (Vec::new(), HashMap::default());
        Self { snapshot, walker, world, kinds, recent: [None; RECENT_SPOTS], wide_layers, has_met_edge: false }
    }

    #[inline]
    pub fn cell(&mut self, pos: IVec3) -> Cell {
        match self.snapshot.block(pos) {
            Ok(Block::AIR) => Cell::AIR,
            Ok(block) => match self.kinds.iter().find(|(known, _)| *known == block) {
                Some(&(_, cell)) => cell,
                None => self.learn(block, pos),
            },
            Err(_) => self.cell_outside(pos),
        }
    }

    #[cold]
    fn learn(&mut self, block: Block, pos: IVec3) -> Cell {
        let cell = Cell::new(self.snapshot.info(pos).expect("its block has just been read"), self.walker);
        self.kinds.push((block, cell));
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
    #[inline]
    fn layer(&mut self, pos: IVec3) -> Cell {
        if self.walker.width == 1 { self.cell(pos) } else { self.wide_layer(pos) }
    }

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
    #[inline]
    pub fn spot(&mut self, pos: IVec3) -> Option<Spot> {
        let slot = (pos.x & 7 | (pos.z & 7) << 3 | (pos.y & 3) << 6) as usize;
        if let Some((known, spot)) = self.recent[slot]
            && known == pos
        {
            return spot;
        }
        let spot = self.examine(pos);
        // A place at the edge must be noticed every time.
        self.recent[slot] = (!self.has_met_edge).then_some((pos, spot));
        spot
    }

    fn examine(&mut self, pos: IVec3) -> Option<Spot> {
        let feet = self.layer(pos);
        if !feet.admits_feet() {
            return None;
        }
        let (mut cost, mut sides) = (feet.cost, feet.sides);
        for up in 1..self.walker.height as i32 {
            let layer = self.layer(pos + IVec3::Y * up);
            if !layer.is_open() {
                return None;
            }
            cost = cost.max(layer.cost);
            sides = sides.with(layer.sides);
        }
        let below = self.layer(pos - IVec3::Y);
        let (is_on_ladder, is_over_ladder) = (feet.is_climbable, below.is_climbable);
        let (mut support, mut sink) = (Support::None, 0);
        if !feet.is_open() {
            support = Support::Ground;
        } else if !below.admits_feet() {
            (support, sink, cost) = (Support::Ground, FULL - below.top, cost.max(below.cost));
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
            sides,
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

    /// Calls `visit` with each place that is one move away, and the cost of that move.
    pub fn for_each_move(&mut self, from: &Spot, mut visit: impl FnMut(Spot, f32)) {
        let beside = Face::SIDES.map(|side| self.move_sideways(from, side).filter(|to| self.is_welcoming(to)));
        for to in beside.into_iter().flatten() {
            visit(to, to.cost);
        }
        if self.walker.diagonals {
            for [first, second] in DIAGONALS.map(|pair| pair.map(|index| beside[index])) {
                if let Some(to) = first.zip(second).and_then(|(first, second)| self.move_between(from, first, second)) {
                    visit(to, to.cost * SQRT_2);
                }
            }
        }
        for to in self.move_up(from).into_iter().chain(self.move_down(from)) {
            visit(to, to.cost);
        }
    }

    #[inline]
    fn move_sideways(&mut self, from: &Spot, side: Face) -> Option<Spot> {
        if from.sides.closes(side) {
            return None;
        }
        let Some(beside) = self.spot(from.pos + side.normal()) else { return self.climb(from, side) };
        if beside.sides.closes(side.opposite()) {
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

    fn climb(&mut self, from: &Spot, side: Face) -> Option<Spot> {
        let highest = if from.support == Support::Ground { self.walker.climb } else { self.walker.climb.min(1) };
        let head = from.pos + IVec3::Y * (self.walker.height as i32 - 1);
        for rise in (1..=highest as i32).map(|rise| IVec3::Y * rise) {
            let overhead = self.layer(head + rise);
            if !overhead.is_open() || overhead.sides.closes(side) || overhead.cost.is_infinite() {
                return None;
            }
            if let Some(to) = self.spot(from.pos + side.normal() + rise) {
                return (!to.sides.closes(side.opposite()) && self.can_rise(from, &to)).then_some(to);
            }
        }
        None
    }

    /// From a slab, a ledge is higher than it seems.
    fn can_rise(&self, from: &Spot, to: &Spot) -> bool {
        to.level() - from.level() <= i64::from(self.walker.climb) * i64::from(FULL)
    }

    /// The diagonal move between two level ones.
    fn move_between(&mut self, from: &Spot, first: Spot, second: Spot) -> Option<Spot> {
        let is_plain = |spot: &Spot| spot.level() == from.level() && spot.sides.are_all_open();
        if !(is_plain(from) && is_plain(&first) && is_plain(&second)) {
            return None;
        }
        self.spot(first.pos + (second.pos - from.pos)).filter(|to| is_plain(to) && self.is_welcoming(to))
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
