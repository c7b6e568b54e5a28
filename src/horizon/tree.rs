//! Which patches are wanted, and which can be shown with what is ready.

use crate::{
    coords::{BlockBox, ChunkLayout, ColumnPos},
    generation::Survey,
};
use bevy::{math::IVec2, platform::collections::HashSet};

/// Patches are fetched this many blocks before they come within the horizon.
const MARGIN: f32 = 64.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PatchPos {
    /// A cell is `1 << level` blocks wide. The finest level is 1.
    pub level: u32,
    pub index: IVec2,
}

impl PatchPos {
    pub fn containing(column: ColumnPos, level: u32) -> Self {
        Self { level, index: IVec2::new(column.x, column.z) >> (level + 1) }
    }

    pub fn cell_size(self) -> i32 {
        1 << self.level
    }

    pub fn width(self) -> i32 {
        Survey::SIDE << self.level
    }

    pub fn corner(self) -> IVec2 {
        self.index * self.width()
    }

    fn parent(self) -> Self {
        Self { level: self.level + 1, index: self.index >> 1 }
    }

    fn children(self) -> [Self; 4] {
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|step| Self { level: self.level - 1, index: self.index * 2 + step })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Plan {
    eyes: Vec<ColumnPos>,
    reach: f32,
    /// Level `n` is used out to `detail << n` blocks.
    detail: f32,
    /// The coarsest level that is wanted, and the coarsest that may be shown.
    top_level: u32,
    pub root_level: u32,
}

impl Plan {
    pub fn new(eyes: Vec<ColumnPos>, view_distance: u32, horizon_distance: u32) -> Self {
        let detail = view_distance.clamp(96, 256);
        let top_level = horizon_distance.div_ceil(detail).next_power_of_two().ilog2().max(1);
        Self { eyes, reach: horizon_distance as f32 + MARGIN, detail: detail as f32, top_level, root_level: top_level }
    }

    pub fn is_empty(&self) -> bool {
        self.eyes.is_empty()
    }

    fn distance(&self, patch: PatchPos) -> f32 {
        let to_eye = |eye: &ColumnPos| {
            let offset = (IVec2::new(eye.x, eye.z) * 16 + 8).as_i64vec2() - patch.corner().as_i64vec2();
            (-offset).max(offset - i64::from(patch.width())).max(bevy::math::I64Vec2::ZERO).as_vec2().length()
        };
        self.eyes.iter().map(to_eye).fold(f32::INFINITY, f32::min)
    }

    fn splits(&self, patch: PatchPos, distance: f32) -> bool {
        patch.level > self.top_level || (patch.level > 1 && distance < self.detail * (patch.cell_size() / 2) as f32)
    }

    fn roots(&self) -> HashSet<PatchPos> {
        let far = ChunkLayout::MAX_COORDINATE;
        let around = |eye: &ColumnPos| {
            BlockBox::around(eye.corner(0), self.reach as u32 + 16)
                .intersection(BlockBox::new((-far, 0, -far), (far, 0, far)))
        };
        let patches = |area: BlockBox| {
            let [min, max] =
                [area.min(), area.max()].map(|pos| PatchPos::containing(pos.column(), self.root_level).index);
            (min.y..=max.y).flat_map(move |z| {
                (min.x..=max.x).map(move |x| PatchPos { level: self.root_level, index: IVec2::new(x, z) })
            })
        };
        self.eyes.iter().filter_map(around).flat_map(patches).collect()
    }

    /// The patches of the finished horizon, nearest first.
    pub fn wanted(&self) -> Vec<PatchPos> {
        let (mut open, mut leaves) = (Vec::from_iter(self.roots()), Vec::new());
        while let Some(patch) = open.pop() {
            match self.distance(patch) {
                distance if distance > self.reach => {}
                distance if self.splits(patch, distance) => open.extend(patch.children()),
                distance => leaves.push((distance as u32, patch)),
            }
        }
        leaves.sort_unstable_by_key(|leaf| leaf.0);
        leaves.into_iter().map(|leaf| leaf.1).collect()
    }

    /// The best set of ready patches that do not overlap. It covers all that `shown` did, within reach.
    pub fn select(&self, shown: impl Iterator<Item = PatchPos>, is_ready: &dyn Fn(PatchPos) -> bool) -> Vec<PatchPos> {
        let (mut ancestors, mut selected) = (HashSet::new(), Vec::new());
        for mut patch in shown {
            while patch.level < self.root_level && ancestors.insert(patch.parent()) {
                patch = patch.parent();
            }
        }
        for root in self.roots() {
            self.cover(root, &ancestors, is_ready, &mut selected);
        }
        selected
    }

    /// Returns whether the patch's area is covered whole.
    fn cover(
        &self,
        patch: PatchPos,
        shown_below: &HashSet<PatchPos>,
        is_ready: &dyn Fn(PatchPos) -> bool,
        selected: &mut Vec<PatchPos>,
    ) -> bool {
        let (distance, start, ready) = (self.distance(patch), selected.len(), is_ready(patch));
        if distance > self.reach {
            return true;
        }
        let descends = self.splits(patch, distance) || (!ready && shown_below.contains(&patch));
        if descends && patch.children().map(|child| self.cover(child, shown_below, is_ready, selected)) == [true; 4] {
            return true;
        }
        if ready {
            selected.truncate(start);
            selected.push(patch);
        }
        ready
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn however_late_patches_come_the_ground_is_covered_exactly_once() {
        let (mut rng, mut eye) = (fastrand::Rng::with_seed(9), ColumnPos::new(-20, 3));
        let mut shown = Plan::new(vec![eye], 128, 2048).wanted();
        let mut ready: HashSet<_> = shown.iter().copied().collect();
        for _ in 0..60 {
            eye = eye.offset(rng.i32(0..3), rng.i32(-2..2));
            let plan = Plan::new(vec![eye], 128, 2048);
            let wanted = plan.wanted();
            ready.extend(wanted.iter().filter(|_| rng.u8(..3) == 0));
            shown = plan.select(shown.into_iter(), &|patch| ready.contains(&patch));
            ready.retain(|patch| shown.contains(patch) || wanted.contains(patch));
            for _ in 0..200 {
                let column = eye.offset(rng.i32(-80..80), rng.i32(-80..80));
                assert_eq!(
                    shown.iter().filter(|patch| PatchPos::containing(column, patch.level) == **patch).count(),
                    1
                );
            }
        }
    }
}
