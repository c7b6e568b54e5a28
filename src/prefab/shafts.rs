//! A prefab's cells, as runs up each shaft.
//!
//! Unset cells take no memory, a turn only moves whole shafts, and a column's part is found without visiting the rest.

use crate::coords::{BlockBox, BlockPos};
use core::ops::Range;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Cells above each other that have one palette entry.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    start: u16,
    end: u16,
    pub entry: u16,
}

impl Run {
    pub fn heights(self) -> Range<i32> {
        self.start.into()..self.end.into()
    }
}

/// From the bottom up. Two runs that touch have different entries.
#[derive(Clone, Default)]
pub(super) struct Shaft(SmallVec<[Run; 2]>);

impl Shaft {
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.0.iter().copied()
    }

    /// None unsets the cells. `heights` must not be empty.
    #[inline]
    pub fn paint(&mut self, heights: Range<i32>, entry: Option<u16>) {
        let (start, end) = (heights.start as u16, heights.end as u16);
        let new = entry.map(|entry| Run { start, end, entry });
        if self.0.last().is_some_and(|top| top.end > start) {
            self.replace(start, end, new);
        } else if let Some(run) = new {
            self.push(run);
        }
    }

    fn replace(&mut self, start: u16, end: u16, new: Option<Run>) {
        // With the runs that only touch it, since they may join it.
        let first = self.0.partition_point(|run| run.end < start);
        let last = self.0.partition_point(|run| run.start <= end);
        let met = &self.0[first..last];
        let below = met.first().filter(|run| run.start < start).map(|&run| Run { end: start, ..run });
        let above = met.last().filter(|run| run.end > end).map(|&run| Run { start: end, ..run });
        let mut pieces = Self::default();
        [below, new, above].into_iter().flatten().for_each(|run| pieces.push(run));
        self.0.drain(first..last);
        self.0.insert_from_slice(first, &pieces.0);
    }

    #[inline]
    fn push(&mut self, run: Run) {
        match self.0.last_mut() {
            Some(top) if top.end == run.start && top.entry == run.entry => top.end = run.end,
            _ => self.0.push(run),
        }
    }
}

/// By z, then x.
#[derive(Clone, Default)]
pub(super) struct Shafts(BTreeMap<(i32, i32), Shaft>);

impl Shafts {
    pub fn get(&self, pos: BlockPos) -> Option<u16> {
        let Shaft(runs) = self.0.get(&(pos.z, pos.x))?;
        let run = runs.get(runs.partition_point(|run| run.heights().end <= pos.y))?;
        run.heights().contains(&pos.y).then_some(run.entry)
    }

    pub fn shaft_mut(&mut self, x: i32, z: i32) -> &mut Shaft {
        self.0.entry((z, x)).or_default()
    }

    /// The shafts that pass through `area`, each with its x and z.
    pub fn through(&self, area: BlockBox) -> impl Iterator<Item = (i32, i32, &Shaft)> {
        let (min, max) = (area.min(), area.max());
        let rows = (min.z..=max.z).flat_map(move |z| self.0.range((z, min.x)..=(z, max.x)));
        rows.map(|(&(z, x), shaft)| (x, z, shaft))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_paints_equal_a_plain_array_in_the_fewest_runs() {
        let mut rng = fastrand::Rng::with_seed(21);
        for _ in 0..200 {
            let (mut shafts, mut model) = (Shafts::default(), [None; 24]);
            for _ in 0..20 {
                let start = rng.usize(..24);
                let end = rng.usize(start + 1..=24.min(start + 6));
                let entry = rng.u16(..4).checked_sub(1);
                shafts.shaft_mut(3, 5).paint(start as i32..end as i32, entry);
                model[start..end].fill(entry);

                assert!((0..24).map(|y| shafts.get(BlockPos::new(3, y, 5))).eq(model));
                let fewest = model.chunk_by(|a, b| a == b).filter(|run| run[0].is_some()).count();
                assert_eq!(shafts.shaft_mut(3, 5).runs().count(), fewest);
            }
        }
    }
}
