use super::{BlockPos, ColumnPos, TILE, TILE_SHIFT, TilePos};
use bevy::{
    math::{I64Vec3, IVec3},
    reflect::Reflect,
};

/// A box of blocks that includes both of its corners, so it is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub struct BlockBox {
    min: IVec3,
    max: IVec3,
}

impl BlockBox {
    /// The box between two opposite corners, given in any order.
    #[inline]
    pub fn new(a: impl Into<BlockPos>, b: impl Into<BlockPos>) -> Self {
        let (a, b) = (a.into().as_ivec3(), b.into().as_ivec3());
        Self { min: a.min(b), max: a.max(b) }
    }

    /// The blocks no more than `reach` from `center` along each axis.
    pub fn around(center: impl Into<BlockPos>, reach: u32) -> Self {
        Self::from(center.into()).grown(reach)
    }

    /// The lowest corner.
    #[inline]
    pub fn min(self) -> BlockPos {
        self.min.into()
    }

    /// The highest corner.
    #[inline]
    pub fn max(self) -> BlockPos {
        self.max.into()
    }

    /// The number of blocks inside, saturating at `u64::MAX`.
    #[inline]
    pub fn volume(self) -> u64 {
        self.size().to_array().iter().fold(1, |volume: u64, &side| volume.saturating_mul(side as u64))
    }

    /// Whether `pos` is inside.
    #[inline]
    pub fn contains(self, pos: impl Into<BlockPos>) -> bool {
        let pos = pos.into().as_ivec3();
        pos.cmpge(self.min).all() && pos.cmple(self.max).all()
    }

    /// The blocks that are in both boxes.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = self.min.max(other.min);
        let max = self.max.min(other.max);
        min.cmple(max).all().then_some(Self { min, max })
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box with `margin` more blocks on every side.
    pub fn grown(self, margin: u32) -> Self {
        let margin = IVec3::splat(margin.min(i32::MAX as u32) as i32);
        Self { min: self.min.saturating_sub(margin), max: self.max.saturating_add(margin) }
    }

    /// Every block inside; x runs fastest, then z.
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = BlockPos> {
        Positions { area: self, next: self.min, left: self.volume() }
    }

    /// Every column that the box reaches into.
    pub fn columns(self) -> impl Iterator<Item = ColumnPos> {
        let (min, max) = (self.min().column(), self.max().column());
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| ColumnPos::new(x, z)))
    }

    #[inline]
    pub(crate) fn size(self) -> I64Vec3 {
        self.max.as_i64vec3() - self.min.as_i64vec3() + 1
    }

    /// The 16³ blocks of a tile.
    pub fn of_tile(tile: TilePos) -> Self {
        Self::new(tile.origin(), tile.origin() + IVec3::splat(TILE - 1))
    }

    /// Every tile that the box reaches into.
    pub(crate) fn tiles(self) -> impl Iterator<Item = TilePos> {
        let in_tiles = Self { min: self.min >> TILE_SHIFT, max: self.max >> TILE_SHIFT };
        in_tiles.iter().map(|pos| TilePos(pos.into()))
    }
}

/// Three nested ranges would be several times as slow to step through, and could not tell `collect` their length.
struct Positions {
    area: BlockBox,
    next: IVec3,
    left: u64,
}

impl Iterator for Positions {
    type Item = BlockPos;

    #[inline]
    fn next(&mut self) -> Option<BlockPos> {
        self.left = self.left.checked_sub(1)?;
        let (BlockBox { min, max }, pos) = (self.area, self.next);
        self.next = if pos.x < max.x {
            pos.with_x(pos.x + 1)
        } else if pos.z < max.z {
            IVec3::new(min.x, pos.y, pos.z + 1)
        } else {
            min.with_y(pos.y.saturating_add(1))
        };
        Some(pos.into())
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = usize::try_from(self.left).ok();
        (left.unwrap_or(usize::MAX), left)
    }
}

impl From<BlockPos> for BlockBox {
    #[inline]
    fn from(pos: BlockPos) -> Self {
        Self::new(pos, pos)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_come_as_from_nested_loops_even_at_the_ends_of_the_numbers() {
        for start in [i32::MIN, -1, i32::MAX - 2] {
            for [x, y, z] in (0..27).map(|size| [size % 3, size / 3 % 3, size / 9].map(|extra| start + extra)) {
                let row = move |y, z| (start..=x).map(move |x| BlockPos::new(x, y, z));
                let expected: Vec<_> = (start..=y).flat_map(|y| (start..=z).flat_map(move |z| row(y, z))).collect();
                let area = BlockBox::new((start, start, start), (x, y, z));
                assert_eq!(area.iter().size_hint(), (expected.len(), Some(expected.len())));
                assert_eq!(area.iter().collect::<Vec<_>>(), expected);
            }
        }
    }
}
