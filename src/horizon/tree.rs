//! Which patches are wanted, and which can be shown with what is ready.

use super::cells::QUARTERS;
use crate::{
    coords::{BlockBox, ChunkLayout, ColumnPos, TILE},
    generation::Survey,
};
use bevy::{
    math::{I64Vec2, IVec2},
    platform::collections::HashSet,
};

/// Patches are fetched this many blocks before they come within the horizon.
const MARGIN: f32 = 64.0;
pub(super) const FINEST_LEVEL: u32 = 1;
/// That of the longest horizon with the shortest view.
const COARSEST_LEVEL: u32 = 10;
/// No horizon reaches further from the origin.
const FARTHEST_CORNER: u32 = ChunkLayout::MAX_COORDINATE as u32 + 100_000;
/// Log₂ of the columns along the edge of a patch whose cells are one block wide.
const COLUMNS_SHIFT: u32 = (Survey::SIDE / TILE).ilog2();
/// [`Plan::detail`] follows the view distance between these, in blocks.
const MIN_DETAIL: u32 = 96;
const MAX_DETAIL: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PatchPos {
    /// A cell is `1 << level` blocks wide. The finest level is 1.
    pub level: u32,
    /// Its x and z, counted in patches of its level.
    pub index: IVec2,
}

impl PatchPos {
    pub fn containing(column: ColumnPos, level: u32) -> Self {
        Self { level, index: IVec2::new(column.x, column.z) >> (level + COLUMNS_SHIFT) }
    }

    /// None unless there is a patch with this corner and these cells.
    pub fn at(corner: IVec2, cell_size: u32) -> Option<Self> {
        let level = cell_size.checked_ilog2().filter(|level| (FINEST_LEVEL..=COARSEST_LEVEL).contains(level))?;
        let patch = Self { level, index: corner / (Survey::SIDE << level) };
        let is_near = corner.x.unsigned_abs().max(corner.y.unsigned_abs()) <= FARTHEST_CORNER;
        (cell_size.is_power_of_two() && is_near && patch.corner() == corner).then_some(patch)
    }

    pub fn holds(self, column: ColumnPos) -> bool {
        Self::containing(column, self.level) == self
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
        QUARTERS.map(|step| Self { level: self.level - 1, index: self.index * 2 + step })
    }
}

/// How the quadtree is divided around the viewers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Plan {
    viewers: Vec<ColumnPos>,
    /// Patches further than this many blocks from every viewer are not wanted.
    reach: f32,
    /// Level `n` is used out to `detail << n` blocks.
    detail: f32,
    /// The coarsest level that is wanted.
    top_level: u32,
    /// The coarsest level that may be shown.
    pub root_level: u32,
}

impl Plan {
    pub fn new(viewers: Vec<ColumnPos>, view_distance: u32, horizon_distance: u32) -> Self {
        let detail = view_distance.clamp(MIN_DETAIL, MAX_DETAIL);
        let doublings_to_horizon = horizon_distance.div_ceil(detail).next_power_of_two().ilog2();
        let top_level = doublings_to_horizon.max(FINEST_LEVEL);
        let reach = horizon_distance as f32 + MARGIN;
        Self { viewers, reach, detail: detail as f32, top_level, root_level: top_level }
    }

    /// One for each level that may be shown.
    pub fn patches_holding(&self, column: ColumnPos) -> impl Iterator<Item = PatchPos> + use<> {
        (FINEST_LEVEL..=self.root_level).map(move |level| PatchPos::containing(column, level))
    }

    /// From the nearest viewer to the nearest point of the patch, in blocks.
    fn distance(&self, patch: PatchPos) -> f32 {
        let to_viewer = |viewer: &ColumnPos| {
            let middle = IVec2::new(viewer.x, viewer.z) * TILE + TILE / 2;
            let from_corner = middle.as_i64vec2() - patch.corner().as_i64vec2();
            let before_patch = -from_corner;
            let past_patch = from_corner - i64::from(patch.width());
            before_patch.max(past_patch).max(I64Vec2::ZERO).as_vec2().length()
        };
        self.viewers.iter().map(to_viewer).fold(f32::INFINITY, f32::min)
    }

    /// Whether the patch's children are wanted in its place.
    fn splits(&self, patch: PatchPos, distance: f32) -> bool {
        let reach_of_children = self.detail * (patch.cell_size() / 2) as f32;
        patch.level > self.top_level || (patch.level > FINEST_LEVEL && distance < reach_of_children)
    }

    /// The patches of the root level that may be within reach.
    fn roots(&self) -> HashSet<PatchPos> {
        let far = ChunkLayout::MAX_COORDINATE;
        let world = BlockBox::new((-far, 0, -far), (far, 0, far));
        // A column more, because this counts from the corner of a viewer's column and `distance` from its middle.
        let reach = self.reach as u32 + TILE as u32;
        let level = self.root_level;
        let mut roots = HashSet::new();
        for viewer in &self.viewers {
            let Some(area) = BlockBox::around(viewer.corner(0), reach).intersection(world) else { continue };
            let min = PatchPos::containing(area.min().column(), level).index;
            let max = PatchPos::containing(area.max().column(), level).index;
            for z in min.y..=max.y {
                roots.extend((min.x..=max.x).map(|x| PatchPos { level, index: IVec2::new(x, z) }));
            }
        }
        roots
    }

    /// The patches of the finished horizon, nearest first.
    pub fn wanted(&self) -> Vec<PatchPos> {
        let mut to_visit = Vec::from_iter(self.roots());
        let mut leaves = Vec::new();
        while let Some(patch) = to_visit.pop() {
            let distance = self.distance(patch);
            if distance > self.reach {
                continue;
            }
            if self.splits(patch, distance) {
                to_visit.extend(patch.children());
            } else {
                leaves.push((distance as u32, patch));
            }
        }
        leaves.sort_unstable_by_key(|&(distance, _)| distance);
        leaves.into_iter().map(|(_, patch)| patch).collect()
    }

    /// The best set of ready patches that do not overlap. It covers all that `shown` did, within reach.
    pub fn select(&self, shown: impl Iterator<Item = PatchPos>, is_ready: &dyn Fn(PatchPos) -> bool) -> Vec<PatchPos> {
        let mut ancestors_of_shown = HashSet::new();
        for mut patch in shown {
            // Once a parent is listed, so are all of its ancestors.
            while patch.level < self.root_level && ancestors_of_shown.insert(patch.parent()) {
                patch = patch.parent();
            }
        }
        let mut selected = Vec::new();
        for root in self.roots() {
            self.cover(root, &ancestors_of_shown, is_ready, &mut selected);
        }
        selected
    }

    /// Adds the best ready patches within `patch` to `selected`. Returns whether they cover its area whole.
    fn cover(
        &self,
        patch: PatchPos,
        ancestors_of_shown: &HashSet<PatchPos>,
        is_ready: &dyn Fn(PatchPos) -> bool,
        selected: &mut Vec<PatchPos>,
    ) -> bool {
        let distance = self.distance(patch);
        if distance > self.reach {
            return true;
        }
        let ready = is_ready(patch);
        let selected_before = selected.len();
        // Finer patches that are on show stay until the one that replaces them is ready.
        let keeps_finer = !ready && ancestors_of_shown.contains(&patch);
        if self.splits(patch, distance) || keeps_finer {
            // Every child is visited, even after one fails, since part of the area is better than none.
            let covered = patch.children().map(|child| self.cover(child, ancestors_of_shown, is_ready, selected));
            if covered == [true; 4] {
                return true;
            }
        }
        if ready {
            // The children leave a hole, so this patch takes the place of all of them.
            selected.truncate(selected_before);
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
