//! Finds the cells that the sea cannot reach without pouring over a rim.

use crate::coords::{BlockBox, BlockPos, Face};

/// The level of a cell that the sea never reaches.
pub(super) const SEALED: i32 = i32::MAX;
const WALL: i32 = i32::MIN;

/// For each cell, the lowest layer that the sea must rise into to get there.
pub(super) struct Basin {
    area: BlockBox,
    levels: Vec<i32>,
}

impl Basin {
    /// Raises the sea a layer at a time around `bounds`, which must hold every wall.
    pub fn flood(bounds: BlockBox, is_wall: impl Fn(BlockPos) -> bool) -> Self {
        let area = bounds.grown(1);
        let levels = area.iter().map(|pos| if bounds.contains(pos) && is_wall(pos) { WALL } else { SEALED }).collect();
        let mut basin = Self { area, levels };
        basin.levels[0] = area.min().y;
        let mut reached = vec![area.min()];
        for level in area.min().y..=area.max().y {
            let mut above = Vec::new();
            while let Some(pos) = reached.pop() {
                for next in Face::ALL.map(|face| pos.neighbor(face)) {
                    let Some(index) = basin.index_of(next).filter(|&index| basin.levels[index] == SEALED) else {
                        continue;
                    };
                    basin.levels[index] = level.max(next.y);
                    if next.y > level { above.push(next) } else { reached.push(next) }
                }
            }
            reached = above;
        }
        basin
    }

    /// The level that floods the free space at `pos`, if that is above it. The space in a slab or a stair goes with the
    /// cell over it.
    pub fn rim(&self, pos: BlockPos) -> Option<i32> {
        let level_at = |pos| self.index_of(pos).map(|index| self.levels[index]);
        let free = if level_at(pos)? == WALL { pos.neighbor(Face::PosY) } else { pos };
        level_at(free).filter(|&level| level > free.y)
    }

    /// In the order of [`BlockBox::iter`].
    fn index_of(&self, pos: BlockPos) -> Option<usize> {
        let (min, max) = (self.area.min().as_ivec3(), self.area.max().as_ivec3());
        let (offset, size) = (pos.as_ivec3() - min, max - min + 1);
        self.area.contains(pos).then(|| ((offset.y * size.z + offset.z) * size.x + offset.x) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    /// Every cell that a sea up to and including `level` gets to.
    fn wet_cells(area: BlockBox, walls: &HashSet<BlockPos>, level: i32) -> HashSet<BlockPos> {
        let (mut wet, mut pending) = (HashSet::new(), vec![area.min()]);
        while let Some(pos) = pending.pop() {
            if area.contains(pos) && pos.y <= level && !walls.contains(&pos) && wet.insert(pos) {
                pending.extend(Face::ALL.map(|face| pos.neighbor(face)));
            }
        }
        wet
    }

    #[test]
    fn one_rising_flood_agrees_with_a_flood_for_each_level() {
        let (mut rng, mut rims, mut sealed) = (fastrand::Rng::with_seed(22), 0, 0);
        let bounds = BlockBox::new((-3, -2, 1), (3, 3, 5));
        for density in (0..60).map(|round| round as f32 / 64.0) {
            let walls: HashSet<_> = bounds.iter().filter(|_| rng.f32() < density).collect();
            let basin = Basin::flood(bounds, |pos| walls.contains(&pos));
            let floods: Vec<_> = (-3..=4).map(|level| (level, wet_cells(bounds.grown(1), &walls, level))).collect();
            for pos in bounds.iter().filter(|pos| !walls.contains(pos)) {
                let level = floods.iter().find(|(_, wet)| wet.contains(&pos)).map_or(SEALED, |flood| flood.0);
                assert_eq!(basin.rim(pos), (level > pos.y).then_some(level), "{pos} at density {density}");
                rims += u32::from(level > pos.y && level != SEALED);
                sealed += u32::from(level == SEALED);
            }
        }
        assert!(rims > 50 && sealed > 50, "{rims} and {sealed}");
    }
}
