//! The shape of what one loader asks for.

use crate::coords::{BlockBox, ChunkLayout, ChunkPos, ColumnPos, TILE};
use bevy::{math::I64Vec2, prelude::*};
use core::ops::Range;

/// A chunk stays until it is this many blocks past the distance at which it loads.
const HYSTERESIS: i64 = 32;

/// A rectangle of columns, and everything within `reach` blocks of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LoadArea {
    pub min: ColumnPos,
    pub max: ColumnPos,
    pub reach: u32,
    pub meshes: bool,
}

/// Who asks for an area. It stays the same while the area moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum AreaId {
    Loader(Entity),
    Hold(Entity),
    /// Another plugin asks for it, and never moves it.
    Extra(LoadArea),
}

/// The chunks of an area that are wanted, or at least kept, at one stage of their life.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    BlocksKept,
    BlocksWanted,
    ReadyKept,
    ReadyWanted,
    MeshesKept,
    MeshesWanted,
}

impl Zone {
    pub const ALL: [Self; 6] = [
        Self::BlocksKept,
        Self::BlocksWanted,
        Self::ReadyKept,
        Self::ReadyWanted,
        Self::MeshesKept,
        Self::MeshesWanted,
    ];
}

impl LoadArea {
    /// Just the chunks that `area` reaches into, without meshes.
    pub fn covering(area: BlockBox) -> Self {
        Self { min: area.min().column(), max: area.max().column(), reach: 0, meshes: false }
    }

    /// The square of the distance in blocks from the rectangle to a chunk.
    pub(super) fn distance_squared(&self, chunk: ChunkPos, layout: ChunkLayout) -> u64 {
        let width = i64::from(layout.width());
        let [low, high] = self.corners();
        let corner = I64Vec2::new(chunk.x.into(), chunk.z.into()) * width;
        let gap = (corner - high).max(low - (corner + width - 1));
        gap.max(I64Vec2::ZERO).as_u64vec2().length_squared()
    }

    /// The z of every row of chunks that has some in any zone.
    pub(super) fn rows(&self, layout: ChunkLayout) -> Range<i32> {
        let width = i64::from(layout.width());
        let [low, high] = self.corners();
        let margin = i64::from(self.reach) + HYSTERESIS + width;
        chunks_between(low.y - margin, high.y + margin, width)
    }

    /// The x of the chunks in row `z` that lie in `zone`.
    pub(super) fn row(&self, zone: Zone, z: i32, layout: ChunkLayout) -> Range<i32> {
        let width = i64::from(layout.width());
        let reach = i64::from(self.reach);
        // A chunk's blocks are needed whenever a neighbour must be ready.
        let (radius, rim) = match zone {
            Zone::MeshesKept | Zone::MeshesWanted if !self.meshes => return 0..0,
            Zone::BlocksKept => (reach + HYSTERESIS, width),
            Zone::BlocksWanted => (reach, width),
            Zone::ReadyKept | Zone::MeshesKept => (reach + HYSTERESIS, 0),
            Zone::ReadyWanted | Zone::MeshesWanted => (reach, 0),
        };
        let [low, high] = self.corners();
        let north = i64::from(z) * width;
        let gap = (north - high.y).max(low.y - (north + width - 1));
        let gap = (gap - rim).max(0);
        if gap > radius {
            return 0..0;
        }
        let half_chord = (radius.pow(2) - gap.pow(2)).isqrt() + rim;
        chunks_between(low.x - half_chord, high.x + half_chord, width)
    }

    /// The lowest and highest block.
    fn corners(&self) -> [I64Vec2; 2] {
        let corner = |column: ColumnPos| I64Vec2::new(column.x.into(), column.z.into()) * i64::from(TILE);
        [corner(self.min), corner(self.max) + i64::from(TILE - 1)]
    }
}

/// The chunks along one axis that hold the blocks from `first` to `last`.
fn chunks_between(first: i64, last: i64, width: i64) -> Range<i32> {
    first.div_euclid(width) as i32..last.div_euclid(width) as i32 + 1
}
