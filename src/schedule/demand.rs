//! Turns the places where a world is wanted into a need for each chunk.

use crate::coords::{BlockBox, ChunkLayout, ChunkPos, ColumnPos, TILE};
use bevy::{math::I64Vec2, platform::collections::HashMap, prelude::*};

/// A chunk stays until it is this many blocks past the distance at which it loads.
const HYSTERESIS: i64 = 32;

/// A rectangle of columns, and everything within `reach` blocks of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Spot {
    pub min: ColumnPos,
    pub max: ColumnPos,
    pub reach: u32,
    pub meshes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    #[default]
    Unwanted,
    /// Not worth making, but not to be dropped either.
    Kept,
    Wanted,
}

/// How much each stage of a chunk is needed.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Need {
    pub blocks: Level,
    pub ready: Level,
    pub meshes: Level,
    /// Lower goes first.
    pub priority: u32,
}

#[derive(Component, Default)]
pub(crate) struct Demand {
    pub spots: Vec<Spot>,
    /// Spots that other plugins ask for, on top of the loaders'.
    pub extra_spots: Vec<Spot>,
    needs: HashMap<ChunkPos, Need>,
    /// The chunks whose blocks are wanted, most urgent first.
    pub order: Vec<ChunkPos>,
    /// Counts the changes to the needs.
    pub revision: u64,
}

impl Spot {
    /// Just the chunks that `area` reaches into, without meshes.
    pub fn covering(area: BlockBox) -> Self {
        Self { min: area.min().column(), max: area.max().column(), reach: 0, meshes: false }
    }

    /// The lowest and highest block.
    fn corners(&self) -> [I64Vec2; 2] {
        let corner = |column: ColumnPos| I64Vec2::new(column.x.into(), column.z.into()) * i64::from(TILE);
        [corner(self.min), corner(self.max) + i64::from(TILE - 1)]
    }
}

impl Demand {
    pub fn need(&self, chunk: ChunkPos) -> Need {
        self.needs.get(&chunk).copied().unwrap_or_default()
    }

    /// Recomputes every need for these spots.
    pub fn plan(&mut self, spots: Vec<Spot>, layout: ChunkLayout) {
        self.needs.clear();
        let width = i64::from(layout.width());
        for spot in &spots {
            let ([low, high], reach) = (spot.corners(), i64::from(spot.reach));
            let level = |gap: I64Vec2| match gap.max(I64Vec2::ZERO).length_squared() {
                squared if squared <= reach.pow(2) => Level::Wanted,
                squared if squared <= (reach + HYSTERESIS).pow(2) => Level::Kept,
                _ => Level::Unwanted,
            };
            let margin = reach + HYSTERESIS + width;
            let [first, last] = [low - margin, high + margin].map(|block| block.div_euclid(I64Vec2::splat(width)));
            for (x, z) in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| (x, z))) {
                let corner = I64Vec2::new(x, z) * width;
                let gap = (corner - high).max(low - (corner + width - 1));
                // A chunk's blocks are needed whenever a neighbour must be ready.
                let (ready, blocks) = (level(gap), level(gap - width));
                if blocks != Level::Unwanted {
                    let priority = gap.max(I64Vec2::ZERO).length_squared() as u32;
                    let need =
                        self.needs.entry(ChunkPos::new(x as i32, z as i32)).or_insert(Need { priority, ..default() });
                    need.blocks = need.blocks.max(blocks);
                    need.ready = need.ready.max(ready);
                    need.meshes = need.meshes.max(if spot.meshes { ready } else { Level::Unwanted });
                    need.priority = need.priority.min(priority);
                }
            }
        }
        let wanted = self.needs.iter().filter(|(_, need)| need.blocks == Level::Wanted);
        let mut order: Vec<_> = wanted.map(|(&chunk, need)| (need.priority, chunk)).collect();
        order.sort_unstable();
        self.order = order.into_iter().map(|(_, chunk)| chunk).collect();
        self.spots = spots;
        self.revision += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needed_chunk_always_has_its_neighbours_and_the_nearest_go_first() {
        for width in [16, 32, 64] {
            let (mut demand, at) = (Demand::default(), ColumnPos::new(-3, 5));
            let layout = ChunkLayout::new(width, 128, 0);
            demand.plan(vec![Spot { min: at, max: at, reach: 100, meshes: true }], layout);
            assert_eq!(demand.order[0], layout.chunk_of(at));
            assert!(demand.order.is_sorted_by_key(|&chunk| demand.need(chunk).priority));
            assert_eq!(demand.need(layout.chunk_at(at.corner(0) + IVec3::NEG_X * 100)).meshes, Level::Wanted);
            for (chunk, need) in &demand.needs {
                assert!(chunk.around().all(|neighbor| demand.need(neighbor).blocks >= need.ready));
            }
        }
    }
}
