use super::{Face, TILE, TILE_SHIFT, cell_index, cell_offset};
use bevy::{
    math::{DVec3, IVec3, Vec3},
    reflect::prelude::*,
};
use core::{
    cmp::Ordering,
    fmt,
    ops::{Add, Sub},
};
use serde::{Deserialize, Serialize};

/// The position of a block, in its world's own coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct BlockPos {
    /// East.
    pub x: i32,
    /// Up.
    pub y: i32,
    /// South.
    pub z: i32,
}

/// The position of a chunk, counted in chunks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct ChunkPos {
    /// East.
    pub x: i32,
    /// South.
    pub z: i32,
}

/// The position of a subchunk: its chunk, and how many subchunks lie below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct SubchunkPos {
    /// The chunk that holds it.
    pub chunk: ChunkPos,
    /// Zero at the world's floor.
    pub level: u32,
}

/// The position of a 16×16 column of blocks, counted in columns.
///
/// Sources, saves and network data work in columns, which keeps them independent of chunk width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct ColumnPos {
    /// East.
    pub x: i32,
    /// South.
    pub z: i32,
}

/// The position of a 16³ tile, counted in tiles from the origin.
///
/// Tiles sort by x, then z, then y, so that a column's tiles are adjacent, from the floor up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect)]
#[reflect(Clone, Debug, Default, PartialEq, Hash)]
pub struct TilePos(pub IVec3);

impl BlockPos {
    /// A position from its coordinates.
    #[inline]
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The block that contains `point`. For NaN it is out of every world's bounds.
    pub fn containing(point: Vec3) -> Self {
        Self::containing_exactly(point.into())
    }

    /// [`Self::containing`] for a point in `f64`.
    pub fn containing_exactly(point: DVec3) -> Self {
        let block = if point.is_nan() { IVec3::MIN } else { point.floor().as_ivec3() };
        block.into()
    }

    /// The middle of the block.
    pub fn center(self) -> Vec3 {
        self.as_ivec3().as_vec3() + 0.5
    }

    /// The coordinates as a vector.
    #[inline]
    pub const fn as_ivec3(self) -> IVec3 {
        IVec3::new(self.x, self.y, self.z)
    }

    /// The block that touches this one on `face`.
    #[inline]
    pub fn neighbor(self, face: Face) -> Self {
        self + face.normal()
    }

    /// The column that contains the block.
    #[inline]
    pub const fn column(self) -> ColumnPos {
        ColumnPos::new(self.x >> TILE_SHIFT, self.z >> TILE_SHIFT)
    }

    /// The tile that contains the block.
    #[inline]
    pub fn tile(self) -> TilePos {
        TilePos(self.as_ivec3() >> TILE_SHIFT)
    }

    /// The block's index within its tile.
    #[inline]
    pub(crate) fn cell(self) -> usize {
        cell_index(self.as_ivec3())
    }
}

impl Add<IVec3> for BlockPos {
    type Output = Self;

    #[inline]
    fn add(self, offset: IVec3) -> Self {
        self.as_ivec3().saturating_add(offset).into()
    }
}

/// Stops at the ends of `i32`, as adding does.
///
/// ```
/// # use {bevy::prelude::*, bevy_strata::prelude::*};
/// assert_eq!(BlockPos::new(1, 2, i32::MIN) - IVec3::ONE, BlockPos::new(0, 1, i32::MIN));
/// ```
impl Sub<IVec3> for BlockPos {
    type Output = Self;

    #[inline]
    fn sub(self, offset: IVec3) -> Self {
        self.as_ivec3().saturating_sub(offset).into()
    }
}

impl From<IVec3> for BlockPos {
    #[inline]
    fn from(v: IVec3) -> Self {
        Self::new(v.x, v.y, v.z)
    }
}

impl From<(i32, i32, i32)> for BlockPos {
    #[inline]
    fn from((x, y, z): (i32, i32, i32)) -> Self {
        Self::new(x, y, z)
    }
}

impl From<BlockPos> for IVec3 {
    #[inline]
    fn from(pos: BlockPos) -> Self {
        pos.as_ivec3()
    }
}

impl fmt::Display for BlockPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// The `(x, z)` pairs of a square from its lowest corner on, x running fastest.
fn square(min: (i32, i32), side: i32) -> impl Iterator<Item = (i32, i32)> + Clone {
    (0..side * side).map(move |i| (min.0 + i % side, min.1 + i / side))
}

impl ChunkPos {
    /// A position from its coordinates.
    #[inline]
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The 3×3 chunks centred on this one, x running fastest.
    pub(crate) fn around(self) -> impl Iterator<Item = Self> + Clone {
        square((self.x - 1, self.z - 1), 3).map(|(x, z)| Self::new(x, z))
    }
}

impl ColumnPos {
    /// A position from its coordinates.
    #[inline]
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The block at the column's north-west corner, at height `y`.
    #[inline]
    pub const fn corner(self, y: i32) -> BlockPos {
        BlockPos::new(self.x.saturating_mul(TILE), y, self.z.saturating_mul(TILE))
    }

    /// The 3×3 columns centred on this one, x running fastest.
    pub fn around(self) -> impl Iterator<Item = Self> + Clone {
        self.offset(-1, -1).square(3)
    }

    /// The `side`×`side` columns from this one on, x running fastest.
    pub(crate) fn square(self, side: i32) -> impl Iterator<Item = Self> + Clone {
        square((self.x, self.z), side).map(|(x, z)| Self::new(x, z))
    }

    #[inline]
    pub(crate) const fn offset(self, x: i32, z: i32) -> Self {
        Self::new(self.x + x, self.z + z)
    }

    /// Its tile at height `y`, counted in tiles.
    #[inline]
    pub const fn tile(self, y: i32) -> TilePos {
        TilePos(IVec3::new(self.x, y, self.z))
    }
}

impl fmt::Display for ColumnPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.z)
    }
}

impl TilePos {
    /// The column that it is part of.
    #[inline]
    pub fn column(self) -> ColumnPos {
        ColumnPos::new(self.0.x, self.0.z)
    }

    /// The block at the lowest corner.
    #[inline]
    pub fn origin(self) -> BlockPos {
        (self.0 * TILE).into()
    }

    #[inline]
    pub(crate) fn block(self, cell: usize) -> BlockPos {
        self.origin() + cell_offset(cell)
    }

    /// The tile that lies `by` tiles away.
    #[inline]
    pub fn offset(self, by: IVec3) -> Self {
        Self(self.0 + by)
    }
}

impl Ord for TilePos {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        (self.column(), self.0.y).cmp(&(other.column(), other.0.y))
    }
}

impl PartialOrd for TilePos {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
