//! Turns the areas in which a world is wanted into a need for each chunk.
//!
//! Each chunk counts the areas that have it in each zone. So an area that moves costs its own rim, and nothing else.

use super::{
    area::{AreaId, LoadArea, Zone},
    budget::Step,
};
use crate::{
    coords::{ChunkLayout, ChunkPos},
    unique_queue::UniqueQueue,
};
use bevy::{platform::collections::HashMap, prelude::*};
use core::ops::Range;

/// One step plans rows until it has changed about this many counts.
const COUNTS_PER_STEP: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Interest {
    #[default]
    Unwanted,
    /// Not worth making, but not to be dropped either.
    Kept,
    Wanted,
}

/// How much each stage of a chunk is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Need {
    pub blocks: Interest,
    pub ready: Interest,
    pub meshes: Interest,
}

/// A change to the need for a chunk. A later one in the same frame may undo it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NeedChange {
    /// One more area wants its blocks.
    BlocksWanted(AreaId),
    BlocksUnwanted,
    ReadyWanted,
    MeshesWanted,
    MeshesUnwanted,
}

/// For each [`Zone`], how many areas have the chunk in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Counts([u32; Zone::ALL.len()]);

#[derive(Component, Default)]
pub(crate) struct Demand {
    /// Areas that other plugins ask for, on top of the loaders'.
    pub extra_areas: Vec<LoadArea>,
    /// Sorted.
    asked: Vec<(AreaId, LoadArea)>,
    /// What the counts stand for, once the present move is over.
    planned: HashMap<AreaId, LoadArea>,
    /// The areas that are not planned as they are asked for, oldest first.
    outdated: UniqueQueue<AreaId>,
    moving: Option<Move>,
    counts: HashMap<ChunkPos, Counts>,
    changes: Vec<(ChunkPos, NeedChange)>,
    moved: Vec<AreaId>,
}

/// An area that appears, moves or goes.
struct Move {
    id: AreaId,
    from: Option<LoadArea>,
    to: Option<LoadArea>,
    /// The rows still to plan, nearest last.
    rows: Vec<i32>,
}

impl Counts {
    fn need(self) -> Need {
        let interest = |kept: Zone, wanted: Zone| match (self.0[kept as usize], self.0[wanted as usize]) {
            (_, 1..) => Interest::Wanted,
            (1.., 0) => Interest::Kept,
            (0, 0) => Interest::Unwanted,
        };
        Need {
            blocks: interest(Zone::BlocksKept, Zone::BlocksWanted),
            ready: interest(Zone::ReadyKept, Zone::ReadyWanted),
            meshes: interest(Zone::MeshesKept, Zone::MeshesWanted),
        }
    }
}

impl Demand {
    pub fn need(&self, chunk: ChunkPos) -> Need {
        self.counts.get(&chunk).map_or_else(Need::default, |counts| counts.need())
    }

    /// Every chunk that is needed at all.
    pub fn needs(&self) -> impl Iterator<Item = (ChunkPos, Need)> {
        self.counts.iter().map(|(&chunk, counts)| (chunk, counts.need()))
    }

    /// The areas that are asked for, in an order that lasts.
    pub fn areas(&self) -> impl Iterator<Item = &LoadArea> {
        self.asked.iter().map(|(_, area)| area)
    }

    /// What planning has changed in this frame.
    pub fn changes(&self) -> &[(ChunkPos, NeedChange)] {
        &self.changes
    }

    /// How many areas are still to be planned.
    pub fn backlog(&self) -> usize {
        self.outdated.len() + usize::from(self.moving.is_some())
    }

    /// The areas that have finished a move in this frame.
    pub(super) fn moved(&self) -> &[AreaId] {
        &self.moved
    }

    pub(super) fn planned(&self, id: AreaId) -> Option<LoadArea> {
        self.planned.get(&id).copied()
    }

    pub(super) fn nearest_area(&self, chunk: ChunkPos, layout: ChunkLayout) -> Option<(AreaId, LoadArea)> {
        let areas = self.planned.iter().map(|(&id, &area)| (id, area));
        areas.min_by_key(|&(id, area)| (area.distance_squared(chunk, layout), id))
    }

    /// Begins a frame in which these areas are asked for.
    pub(super) fn ask_for(&mut self, mut areas: Vec<(AreaId, LoadArea)>) {
        self.changes = Vec::new();
        self.moved.clear();
        areas.sort_unstable();
        areas.dedup();
        if areas == self.asked {
            return;
        }
        let before = core::mem::replace(&mut self.asked, areas);
        // Those that go come last, so that a chunk which passes from one area to another is never unwanted.
        let new = self.asked.iter().filter(|entry| before.binary_search(entry).is_err());
        let old = before.iter().filter(|entry| self.asked.binary_search(entry).is_err());
        self.outdated.push_all(new.chain(old).map(|&(id, _)| id));
    }

    /// Brings some of the counts up to date.
    pub(super) fn step(&mut self, layout: ChunkLayout) -> Step {
        if self.backlog() == 0 {
            return Step::Idle;
        }
        let mut counted = 0;
        while counted < COUNTS_PER_STEP
            && let Some(mut current) = self.moving.take().or_else(|| self.next_move(layout))
        {
            while counted < COUNTS_PER_STEP
                && let Some(z) = current.rows.pop()
            {
                counted += self.plan_row(&current, z, layout);
            }
            if current.rows.is_empty() {
                self.moved.push(current.id);
            } else {
                self.moving = Some(current);
            }
        }
        crate::memory::shrink_map(&mut self.counts);
        Step::Worked
    }

    fn next_move(&mut self, layout: ChunkLayout) -> Option<Move> {
        let id = self.outdated.pop()?;
        let to = self.asked.binary_search_by_key(&id, |&(id, _)| id).ok().map(|index| self.asked[index].1);
        let from = match to {
            Some(area) => self.planned.insert(id, area),
            None => self.planned.remove(&id),
        };
        let rows_of = |area: Option<LoadArea>| area.map_or(0..0, |area| area.rows(layout));
        let new_rows = rows_of(to);
        let middle = new_rows.start.midpoint(new_rows.end);
        let mut rows: Vec<_> = outside(rows_of(from), &new_rows).chain(new_rows).collect();
        rows.sort_unstable_by_key(|z| core::cmp::Reverse(z.abs_diff(middle)));
        Some(Move { id, from, to, rows })
    }

    /// Returns a measure of the work that it took.
    fn plan_row(&mut self, current: &Move, z: i32, layout: ChunkLayout) -> usize {
        let mut counted = 0;
        for zone in Zone::ALL {
            let [old, new] = [current.from, current.to].map(|area| area.map_or(0..0, |area| area.row(zone, z, layout)));
            for x in outside(new.clone(), &old) {
                self.enter(ChunkPos::new(x, z), zone, current.id);
                counted += 1;
            }
            for x in outside(old, &new) {
                self.leave(ChunkPos::new(x, z), zone);
                counted += 1;
            }
        }
        counted + Zone::ALL.len()
    }

    fn enter(&mut self, chunk: ChunkPos, zone: Zone, id: AreaId) {
        let count = &mut self.counts.entry(chunk).or_default().0[zone as usize];
        *count += 1;
        match (zone, *count) {
            (Zone::BlocksWanted, _) => self.changes.push((chunk, NeedChange::BlocksWanted(id))),
            (Zone::ReadyWanted, 1) => self.changes.push((chunk, NeedChange::ReadyWanted)),
            (Zone::MeshesWanted, 1) => self.changes.push((chunk, NeedChange::MeshesWanted)),
            _ => {}
        }
    }

    fn leave(&mut self, chunk: ChunkPos, zone: Zone) {
        let counts = self.counts.get_mut(&chunk).expect("an area leaves only what it has entered");
        counts.0[zone as usize] -= 1;
        match (zone, counts.0[zone as usize]) {
            (Zone::BlocksKept, 0) => self.changes.push((chunk, NeedChange::BlocksUnwanted)),
            (Zone::MeshesKept, 0) => self.changes.push((chunk, NeedChange::MeshesUnwanted)),
            _ => {}
        }
        if *counts == Counts::default() {
            self.counts.remove(&chunk);
        }
    }
}

/// The numbers in `range` that are not in `other`.
fn outside(range: Range<i32>, other: &Range<i32>) -> impl Iterator<Item = i32> + use<> {
    let below = range.start..range.end.min(other.start);
    let above = range.start.max(other.end)..range.end;
    below.chain(above)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coords::ColumnPos;

    /// The need for one chunk, from the distances alone.
    fn need_from_scratch(areas: &[(AreaId, LoadArea)], chunk: ChunkPos, layout: ChunkLayout) -> Need {
        let interest = |area: &LoadArea, chunk| match area.distance_squared(chunk, layout) {
            squared if squared <= u64::from(area.reach).pow(2) => Interest::Wanted,
            squared if squared <= u64::from(area.reach + 32).pow(2) => Interest::Kept,
            _ => Interest::Unwanted,
        };
        let ready = |chunk, meshed_only: bool| {
            let areas = areas.iter().map(|(_, area)| area).filter(|area| area.meshes || !meshed_only);
            areas.map(|area| interest(area, chunk)).max().unwrap_or_default()
        };
        let blocks = chunk.around().map(|neighbor| ready(neighbor, false)).max().unwrap();
        Need { blocks, ready: ready(chunk, false), meshes: ready(chunk, true) }
    }

    fn plan(demand: &mut Demand, areas: &[(AreaId, LoadArea)], layout: ChunkLayout) {
        demand.ask_for(areas.to_vec());
        while demand.step(layout) == Step::Worked {}
    }

    fn loader(number: u32, at: ColumnPos, reach: u32) -> (AreaId, LoadArea) {
        (AreaId::Loader(Entity::from_raw_u32(number).unwrap()), LoadArea { min: at, max: at, reach, meshes: true })
    }

    #[test]
    fn planning_move_by_move_equals_planning_from_scratch() {
        for seed in 0..9 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let layout = ChunkLayout::new(16 << (seed % 3), 128, 0);
            let mut demand = Demand::default();
            for _ in 0..8 {
                let mut areas = Vec::new();
                // Some of these are asked for and never planned, or planned only in part.
                for _ in 0..3 {
                    areas.clear();
                    for number in 0..rng.u32(..4) {
                        let at = ColumnPos::new(rng.i32(-9..9), rng.i32(-9..9));
                        let (id, area) = loader(number, at, rng.u32(..200));
                        areas.push((id, LoadArea { max: at.offset(rng.i32(0..3), 0), meshes: rng.bool(), ..area }));
                    }
                    demand.ask_for(areas.clone());
                    demand.step(layout);
                }
                plan(&mut demand, &areas, layout);
                for chunk in ColumnPos::new(-30, -30).square(60).map(|pos| ChunkPos::new(pos.x, pos.z)) {
                    assert_eq!(demand.need(chunk), need_from_scratch(&areas, chunk, layout), "{chunk:?}, seed {seed}");
                }
            }
            plan(&mut demand, &[], layout);
            assert!(demand.counts.is_empty());
        }
    }

    #[test]
    fn a_step_of_one_loader_changes_only_its_rim() {
        let layout = ChunkLayout::new(16, 128, 0);
        for loaders in [1, 10, 100] {
            let mut areas: Vec<_> = (0..loaders).map(|n| loader(n, ColumnPos::new(n as i32 * 100, 0), 160)).collect();
            let mut demand = Demand::default();
            plan(&mut demand, &areas, layout);
            areas[0] = loader(0, ColumnPos::new(1, 0), 160);
            demand.ask_for(areas);
            assert_eq!([demand.step(layout), demand.step(layout)], [Step::Worked, Step::Idle]);
            // Five kinds of change, each in at most the area's 27 rows.
            assert!((5 * 21..=5 * 27).contains(&demand.changes().len()), "{}", demand.changes().len());
        }
    }
}
