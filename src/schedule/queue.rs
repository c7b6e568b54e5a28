//! Chunks that wait for work, nearest first.

use super::{
    area::{AreaId, LoadArea},
    demand::Demand,
};
use crate::coords::{ChunkLayout, ChunkPos};
use bevy::platform::collections::HashMap;
use core::cmp::Reverse;
use std::collections::BinaryHeap;

/// Each area has a line of its own, so one that moves sorts only what waits for it. A chunk may be in several lines,
/// and may no longer be wanted when its turn comes.
#[derive(Default)]
pub(crate) struct ChunkQueue {
    /// None of them is empty.
    lines: HashMap<AreaId, Line>,
}

struct Line {
    area: LoadArea,
    /// By distance from `area`.
    chunks: BinaryHeap<Reverse<(u64, ChunkPos)>>,
}

impl ChunkQueue {
    pub fn len(&self) -> usize {
        self.lines.values().map(|line| line.chunks.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Adds a chunk to the line of the nearest area. Without any area, nothing wants it.
    pub fn push(&mut self, chunk: ChunkPos, demand: &Demand, layout: ChunkLayout) {
        if let Some((id, area)) = demand.nearest_area(chunk, layout) {
            self.join_line(chunk, id, area, layout);
        }
    }

    /// Adds a chunk to the line of the area that has come to want it.
    pub fn push_for(&mut self, chunk: ChunkPos, id: AreaId, demand: &Demand, layout: ChunkLayout) {
        if let Some(area) = demand.planned(id) {
            self.join_line(chunk, id, area, layout);
        }
    }

    pub fn pop(&mut self) -> Option<ChunkPos> {
        let (&id, line) = self.lines.iter_mut().max_by_key(|(_, line)| line.chunks.peek().copied())?;
        let Reverse((_, chunk)) = line.chunks.pop().expect("no line is empty");
        if line.chunks.is_empty() {
            self.lines.remove(&id);
        }
        Some(chunk)
    }

    /// Sorts the lines of the areas that have moved in this frame, and drops what those have left behind.
    pub fn follow(&mut self, demand: &Demand, layout: ChunkLayout, is_wanted: impl Fn(ChunkPos) -> bool) {
        for &id in demand.moved() {
            let Some(line) = self.lines.get_mut(&id) else { continue };
            let area = demand.planned(id);
            line.sort_for(area.unwrap_or(line.area), layout);
            let is_well_inside = |distance| area.is_some_and(|area| distance <= u64::from(area.reach).pow(2));
            line.chunks.retain(|&Reverse((distance, chunk))| is_well_inside(distance) || is_wanted(chunk));
            if line.chunks.is_empty() {
                self.lines.remove(&id);
            }
        }
    }

    fn join_line(&mut self, chunk: ChunkPos, id: AreaId, area: LoadArea, layout: ChunkLayout) {
        let line = self.lines.entry(id).or_insert_with(|| Line { area, chunks: BinaryHeap::new() });
        line.sort_for(area, layout);
        line.chunks.push(Reverse((area.distance_squared(chunk, layout), chunk)));
    }
}

impl Line {
    fn sort_for(&mut self, area: LoadArea, layout: ChunkLayout) {
        if self.area != area {
            self.area = area;
            let chunks = core::mem::take(&mut self.chunks).into_iter();
            self.chunks =
                chunks.map(|Reverse((_, chunk))| Reverse((area.distance_squared(chunk, layout), chunk))).collect();
        }
    }
}
