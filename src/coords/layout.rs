use super::{BlockBox, BlockPos, ChunkPos, ColumnPos, SubchunkPos, TILE, TILE_SHIFT, TilePos};
use bevy::{math::IVec3, reflect::Reflect};
use core::ops::Range;

/// How a world is cut into chunks. It comes from validated settings:
/// see [`VoxelSettings::layout`](crate::settings::VoxelSettings::layout).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[reflect(opaque)]
pub struct ChunkLayout {
    /// Log₂ of the number of columns along a chunk's edge.
    shift: u32,
    height: i32,
    min_y: i32,
}

impl ChunkLayout {
    /// Blocks with |x| or |z| past this are out of bounds.
    pub const MAX_COORDINATE: i32 = 1_000_000_000;

    pub(crate) fn new(width: u32, height: u32, min_y: i32) -> Self {
        Self { shift: width.ilog2() - TILE_SHIFT, height: height as i32, min_y }
    }

    /// Blocks along a chunk's x and z, and along every edge of a subchunk.
    pub fn width(self) -> u32 {
        (TILE as u32) << self.shift
    }

    /// The heights at which blocks exist.
    pub fn y_range(self) -> Range<i32> {
        self.min_y..self.min_y + self.height
    }

    /// Every block that can exist.
    pub fn bounds(self) -> BlockBox {
        let far = Self::MAX_COORDINATE;
        BlockBox::new((-far, self.min_y, -far), (far - 1, self.y_range().end - 1, far - 1))
    }

    /// The number of subchunks in a chunk.
    pub fn levels(self) -> u32 {
        self.height as u32 / self.width()
    }

    /// The chunk that contains `pos`, whatever its height.
    pub fn chunk_at(self, pos: impl Into<BlockPos>) -> ChunkPos {
        self.chunk_of(pos.into().column())
    }

    /// The subchunk that contains `pos`, unless it is above or below the world.
    pub fn subchunk_at(self, pos: impl Into<BlockPos>) -> Option<SubchunkPos> {
        self.locate(pos.into().tile()).map(|(subchunk, _)| subchunk)
    }

    /// The blocks of a chunk.
    pub fn chunk_box(self, chunk: ChunkPos) -> BlockBox {
        let min = self.first_column(chunk).corner(self.min_y);
        let last = self.width() as i32 - 1;
        BlockBox::new(min, min + IVec3::new(last, self.height - 1, last))
    }

    /// The blocks of a subchunk.
    pub fn subchunk_box(self, subchunk: SubchunkPos) -> BlockBox {
        let y = self.min_y.saturating_add_unsigned(subchunk.level.saturating_mul(self.width()));
        let min = self.first_column(subchunk.chunk).corner(y);
        BlockBox::new(min, min + IVec3::splat(self.width() as i32 - 1))
    }

    /// Tiles along each edge of a subchunk.
    pub(crate) fn span(self) -> i32 {
        1 << self.shift
    }

    pub(crate) fn tiles_per_subchunk(self) -> usize {
        self.span().pow(3) as usize
    }

    /// The tile heights at which blocks exist.
    pub(crate) fn tile_range(self) -> Range<i32> {
        let Range { start, end } = self.y_range();
        (start >> TILE_SHIFT)..(end >> TILE_SHIFT)
    }

    pub(crate) fn chunk_of(self, column: ColumnPos) -> ChunkPos {
        ChunkPos::new(column.x >> self.shift, column.z >> self.shift)
    }

    pub(crate) fn first_column(self, chunk: ChunkPos) -> ColumnPos {
        ColumnPos::new(chunk.x.saturating_mul(self.span()), chunk.z.saturating_mul(self.span()))
    }

    /// A chunk's columns, in the order of [`Self::column_slot`].
    pub(crate) fn columns(self, chunk: ChunkPos) -> impl Iterator<Item = ColumnPos> + Clone {
        self.first_column(chunk).square(self.span())
    }

    /// A chunk's columns and the ring of columns around them.
    pub(crate) fn padded_columns(self, chunk: ChunkPos) -> impl Iterator<Item = ColumnPos> + Clone {
        self.first_column(chunk).offset(-1, -1).square(self.span() + 2)
    }

    /// Every chunk that `area` reaches into.
    pub(crate) fn chunks_in(self, area: BlockBox) -> impl Iterator<Item = ChunkPos> {
        let (min, max) = (self.chunk_at(area.min()), self.chunk_at(area.max()));
        (min.z..=max.z).flat_map(move |z| (min.x..=max.x).map(move |x| ChunkPos::new(x, z)))
    }

    /// The index of a column within its chunk.
    pub(crate) fn column_slot(self, column: ColumnPos) -> usize {
        let x = self.within_subchunk(column.x);
        let z = self.within_subchunk(column.z);
        (z << self.shift) | x
    }

    /// A count of tiles modulo [`Self::span`]. The mask gives the right answer below zero too.
    #[inline(always)]
    fn within_subchunk(self, tiles: i32) -> usize {
        (tiles & (self.span() - 1)) as usize
    }

    /// The subchunk that holds a tile, and the tile's index within it, in the order of
    /// [`BlockBox::tiles`].
    pub(crate) fn locate(self, tile: TilePos) -> Option<(SubchunkPos, usize)> {
        let range = self.tile_range();
        if !range.contains(&tile.0.y) {
            return None;
        }
        let tiles_below = tile.0.y - range.start;
        let subchunk = SubchunkPos { chunk: self.chunk_of(tile.column()), level: (tiles_below >> self.shift) as u32 };
        let slots_below = self.within_subchunk(tiles_below) << (2 * self.shift);
        Some((subchunk, slots_below + self.column_slot(tile.column())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use bevy::math::Vec3;

    fn chunk_and_local(width: u32, x: i32) -> (i32, i32) {
        let layout = ChunkLayout::new(width, 128, 0);
        let chunk = layout.chunk_at((x, 0, 0));
        (chunk.x, x - layout.chunk_box(chunk).min().x)
    }

    #[test]
    fn negative_coordinates_round_down() {
        for width in [16, 32, 64] {
            let w = width as i32;
            assert_eq!(chunk_and_local(width, -1), (-1, w - 1));
            assert_eq!(chunk_and_local(width, -w), (-1, 0));
            assert_eq!(chunk_and_local(width, -w - 1), (-2, w - 1));
            assert_eq!(chunk_and_local(width, BlockPos::containing(Vec3::splat(-0.5)).x).0, -1);
        }
    }

    #[test]
    fn far_coordinates_stay_exact() {
        assert_eq!(chunk_and_local(16, 16_777_247), (1_048_577, 15));
        assert_eq!(chunk_and_local(32, 16_777_247), (524_288, 31));
        assert_eq!(chunk_and_local(64, 16_777_247), (262_144, 31));
    }

    #[test]
    fn tile_slots_follow_box_order_above_an_unaligned_floor() {
        for width in [16, 32, 64] {
            let layout = ChunkLayout::new(width, 128, -48);
            let subchunk = SubchunkPos { chunk: ChunkPos::new(-3, 2), level: 1 };
            for (slot, tile) in layout.subchunk_box(subchunk).tiles().enumerate() {
                assert_eq!(layout.locate(tile), Some((subchunk, slot)));
            }
            assert_eq!(layout.subchunk_at((0, -49, 0)), None);
            assert_eq!(layout.subchunk_at((0, 80, 0)), None);
        }
    }
}
