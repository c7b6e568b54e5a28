//! Sorts the cells of a tile by the kind of shape that they need, a mask at a time.

use crate::{
    block::{Block, BlockInfo, Tables},
    coords::{Face, LAST_IN_TILE, TILE_EDGE, TilePos, cell_offset},
    storage::{CellMask, TileGrid},
};
use bevy::math::{IVec3, Vec3A, bounding::Aabb3d};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Cubes,
    Halves,
    Boxes,
}

/// What a cell holds: a bit for each solid eighth, in y-z-x order, or [`IRREGULAR`].
pub(super) type Fill = u16;
const EIGHTHS: i32 = 8;
pub(super) const EMPTY: Fill = 0;
pub(super) const FULL: Fill = 0xff;
pub(super) const IRREGULAR: Fill = 0x100;

/// The lowest corner of an eighth, in half blocks.
fn eighth(index: i32) -> IVec3 {
    IVec3::new(index % 2, index / 4, index / 2 % 2)
}

pub(super) fn solid_eighths(fill: Fill) -> impl Iterator<Item = IVec3> {
    (0..EIGHTHS).filter(move |&index| (fill >> index) & 1 == 1).map(eighth)
}

pub(super) fn fill_of(info: &BlockInfo) -> Fill {
    let has_arms = info.is_solid() && info.collision.iter().any(|part| part.toward.is_some());
    if has_arms {
        return IRREGULAR;
    }
    // Without arms, the neighbours do not matter.
    let boxes = info.collision_boxes(|_| info);
    boxes.map(fill_of_box).fold(EMPTY, |all, fill| all | fill).min(IRREGULAR)
}

fn fill_of_box(part: Aabb3d) -> Fill {
    if part.min == Vec3A::ZERO && part.max == Vec3A::ONE {
        return FULL;
    }
    // Voxels cannot hold what reaches out of the cell.
    let is_aligned =
        |corner: Vec3A| (corner * 2.0).fract() == Vec3A::ZERO && corner == corner.clamp(Vec3A::ZERO, Vec3A::ONE);
    if !is_aligned(part.min) || !is_aligned(part.max) {
        return IRREGULAR;
    }
    let holds = |index: i32| {
        let middle = eighth(index).as_vec3a() / 2.0 + 0.25;
        middle.cmpgt(part.min).all() && middle.cmplt(part.max).all()
    };
    (0..EIGHTHS).fold(EMPTY, |fill, index| fill | (Fill::from(holds(index)) << index))
}

/// The fills of a tile, and of the cells that touch its sides.
pub(super) struct Fills<'a> {
    grid: &'a TileGrid,
    tile: TilePos,
    tables: &'a Tables,
    full: Selection,
    /// The cells that are made of eighths, be they full or not.
    regular: Selection,
    irregular: CellMask,
}

impl<'a> Fills<'a> {
    pub fn new(grid: &'a TileGrid, tile: TilePos, tables: &'a Tables) -> Self {
        let fill = |block: Block| fill_of(tables.info(block));
        Self {
            grid,
            tile,
            tables,
            full: Selection::new(grid, tile, |block| fill(block) == FULL),
            regular: Selection::new(grid, tile, |block| !matches!(fill(block), EMPTY | IRREGULAR)),
            irregular: grid.tile(tile).blocks.select(|block| fill(block) == IRREGULAR),
        }
    }

    /// `at` counts from the tile's lowest corner.
    pub fn at(&self, at: IVec3) -> Fill {
        fill_of(self.tables.info(self.grid.block(self.tile.origin() + at)))
    }

    /// The cells of each kind. Those that nothing can touch have none.
    pub fn kinds(&self) -> [(Kind, CellMask); 3] {
        let mut enclosed = self.full.own;
        let mut beside_partial = CellMask::EMPTY;
        for (&beside_full, &beside_regular) in self.full.beside.iter().zip(&self.regular.beside) {
            enclosed = enclosed & beside_full;
            beside_partial = beside_partial | (beside_regular & !beside_full);
        }
        // A cube beside a slab is halved too, because only voxels of one size can be joined.
        let cubes = self.full.own & !enclosed & !beside_partial;
        let halves = self.regular.own & !enclosed & !cubes;
        [(Kind::Cubes, cubes), (Kind::Halves, halves), (Kind::Boxes, self.irregular)]
    }

    /// The other cells made of eighths that share a side with one of `cells`, in this tile or the next.
    pub fn shell(&self, cells: &CellMask) -> Vec<IVec3> {
        let mut shell = Vec::new();
        let mut adjacent = CellMask::EMPTY;
        for face in Face::ALL {
            adjacent = adjacent | beside(cells, &CellMask::EMPTY, face);
            let at_border = *cells & CellMask::side(face) & self.regular.beside[face as usize];
            shell.extend(at_border.cells().map(|cell| cell_offset(cell) + face.normal()));
        }
        let within_tile = adjacent & self.regular.own & !*cells;
        shell.extend(within_tile.cells().map(cell_offset));
        shell
    }
}

/// The cells of a tile whose block passes a test.
struct Selection {
    own: CellMask,
    /// By face, the cells whose neighbour there passes it.
    beside: [CellMask; 6],
}

impl Selection {
    fn new(grid: &TileGrid, tile: TilePos, test: impl Fn(Block) -> bool) -> Self {
        let select = |tile: TilePos| grid.tile(tile).blocks.select(&test);
        let own = select(tile);
        Self { own, beside: Face::ALL.map(|face| beside(&own, &select(tile.offset(face.normal())), face)) }
    }
}

/// The cells whose neighbour on `face` is in `own`, or in `next` if it lies in the next tile.
fn beside(own: &CellMask, next: &CellMask, face: Face) -> CellMask {
    /// The first row of the top layer.
    const TOP_ROW: usize = LAST_IN_TILE * TILE_EDGE;

    let own = own.rows();
    let next = next.rows();
    match face {
        Face::NegX => from_rows(|row| (own[row] << 1) | (next[row] >> LAST_IN_TILE)),
        Face::PosX => from_rows(|row| (own[row] >> 1) | (next[row] << LAST_IN_TILE)),
        Face::NegY => from_rows(|row| if row < TILE_EDGE { next[row + TOP_ROW] } else { own[row - TILE_EDGE] }),
        Face::PosY => from_rows(|row| if row >= TOP_ROW { next[row - TOP_ROW] } else { own[row + TILE_EDGE] }),
        Face::NegZ => from_rows(|row| match row % TILE_EDGE {
            0 => next[row + LAST_IN_TILE],
            _ => own[row - 1],
        }),
        Face::PosZ => from_rows(|row| match row % TILE_EDGE {
            LAST_IN_TILE => next[row - LAST_IN_TILE],
            _ => own[row + 1],
        }),
    }
}

#[inline(always)]
fn from_rows(row_at: impl Fn(usize) -> u16) -> CellMask {
    let mut mask = CellMask::EMPTY;
    for (row, bits) in mask.rows_mut().iter_mut().enumerate() {
        *bits = row_at(row);
    }
    mask
}
