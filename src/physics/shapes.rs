//! The collision shapes of one tile.
//!
//! Bodies catch on the seams between boxes, but not within rapier's voxel shape, nor between voxel
//! shapes that have been joined. So cubes are voxels, slabs and stairs are voxels of half the size,
//! and each shape is joined to a throwaway shell of whatever lies around it.

use super::casts::{INSET, merge_cells};
use crate::{
    block::Tables,
    coords::{BlockBox, BlockPos, Face, TilePos, cell_offset},
    storage::{CellMask, TileGrid},
};
use bevy::{math::bounding::Aabb3d, prelude::*};
use bevy_rapier3d::{
    parry::shape::{SharedShape, Voxels},
    prelude::Collider,
};
use std::collections::BTreeMap;

pub(crate) struct Shape {
    pub collider: Collider,
    /// None for the shape that only queries see.
    pub friction: Option<f32>,
    /// The blocks it is made of.
    pub cells: CellMask,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Cubes,
    Halves,
    Boxes,
}

/// What a cell holds: a bit for each solid eighth, in y-z-x order, or [`IRREGULAR`].
type Fill = u16;
const FULL: Fill = 0xff;
const IRREGULAR: Fill = 0x100;

fn eighth(index: i32) -> IVec3 {
    IVec3::new(index & 1, index >> 2, index >> 1 & 1)
}

fn fill_of(boxes: &[Aabb3d]) -> Fill {
    let fill = |part: &Aabb3d| {
        let holds = |index| {
            let middle = eighth(index).as_vec3a() / 2.0 + 0.25;
            middle.cmpgt(part.min).all() && middle.cmplt(part.max).all()
        };
        let is_aligned = [part.min, part.max].iter().all(|corner| (corner * 2.0).fract() == Vec3A::ZERO);
        if is_aligned { (0..8).fold(0, |fill, index| fill | Fill::from(holds(index)) << index) } else { IRREGULAR }
    };
    boxes.iter().map(fill).fold(0, |all, fill| all | fill).min(IRREGULAR)
}

/// The fills of a tile and one cell around it.
struct Fills(Vec<Fill>);

impl Fills {
    fn new(grid: &TileGrid, tile: TilePos, tables: &Tables) -> Self {
        let mut last = None;
        let fill = |pos: BlockPos| match (grid.block(pos), last) {
            (block, Some((known, fill))) if block == known => fill,
            (block, _) => {
                let info = tables.info(block);
                let has_arms = info.is_solid() && info.boxes.iter().any(|part| part.toward.is_some());
                let fill = if has_arms { IRREGULAR } else { fill_of(&tables.collision_boxes(pos, |_| block)) };
                last.insert((block, fill)).1
            }
        };
        Self(BlockBox::of_tile(tile).grown(1).iter().map(fill).collect())
    }

    fn index(at: IVec3) -> usize {
        (((at.y + 1) * 18 + at.z + 1) * 18 + at.x + 1) as usize
    }

    fn at(&self, at: IVec3) -> Fill {
        self.0[Self::index(at)]
    }

    /// None for a cell that nothing can touch.
    fn kind(&self, at: IVec3) -> Option<Kind> {
        let neighbors = || Face::ALL.into_iter().map(|face| self.at(at + face.normal()));
        match self.at(at) {
            0 => None,
            IRREGULAR => Some(Kind::Boxes),
            FULL if neighbors().all(|fill| fill == FULL) => None,
            // A cube beside a slab is halved too, because only voxels of one size can be joined.
            FULL if !neighbors().any(|fill| (1..FULL).contains(&fill)) => Some(Kind::Cubes),
            _ => Some(Kind::Halves),
        }
    }

    fn voxels(&self, cells: &CellMask, kind: Kind, scale: Vec3) -> Collider {
        let (mut members, mut shell, mut seen) = (Vec::new(), Vec::new(), bitvec::bitvec![0; self.0.len()]);
        let add = |list: &mut Vec<IVec3>, at: IVec3| match (kind, self.at(at)) {
            (Kind::Cubes, fill) => list.extend((fill == FULL).then_some(at)),
            (_, fill) => list.extend((0..8).filter(|index| fill >> index & 1 == 1).map(|index| at * 2 + eighth(index))),
        };
        for at in cells.cells().map(cell_offset) {
            seen.set(Fills::index(at), true);
            add(&mut members, at);
        }
        for at in cells.cells().flat_map(|cell| Face::ALL.map(|face| cell_offset(cell) + face.normal())) {
            if !seen.replace(Fills::index(at), true) {
                add(&mut shell, at);
            }
        }
        let size = if kind == Kind::Cubes { scale } else { scale / 2.0 };
        let mut voxels = Voxels::new(size, &members);
        if !shell.is_empty() {
            voxels.combine_voxel_states(&mut Voxels::new(size, &shell), IVec3::ZERO);
        }
        SharedShape::new(voxels).into()
    }
}

/// The shape for casts, and then one for each kind and friction. `grid` must reach one block past the tile.
///
/// The scale is built in, because rapier cannot scale a voxel shape afterwards.
pub(crate) fn build_shapes(grid: &TileGrid, tile: TilePos, tables: &Tables, scale: Vec3) -> Vec<Shape> {
    let (blocks, fills) = (&grid.tile(tile).blocks, Fills::new(grid, tile, tables));
    let mut groups = BTreeMap::new();
    let solid = blocks.select(|block| tables.info(block).is_solid());
    for cell in solid.cells() {
        if let Some(kind) = fills.kind(cell_offset(cell)) {
            groups
                .entry((kind, tables.info(blocks.get(cell)).friction().to_bits()))
                .or_insert(CellMask::EMPTY)
                .set(cell, true);
        }
    }
    if groups.is_empty() {
        return Vec::new();
    }
    let cuboid = |min: Vec3, max: Vec3, inset: f32| {
        let half = ((max - min) / 2.0 - inset).max((max - min) / 4.0) * scale;
        (min.midpoint(max) * scale, Quat::IDENTITY, Collider::cuboid(half.x, half.y, half.z))
    };
    let cuboids = |cell, inset| {
        let (boxes, corner) =
            (tables.collision_boxes(tile.block(cell), |pos| grid.block(pos)), cell_offset(cell).as_vec3a());
        boxes.into_iter().map(move |part| cuboid((corner + part.min).into(), (corner + part.max).into(), inset))
    };
    let compound = |parts: Vec<_>| (!parts.is_empty()).then(|| Collider::compound(parts));

    let cubes = solid & blocks.select(|block| tables.info(block).is_cube());
    let merged =
        merge_cells(cubes).into_iter().map(|area| cuboid(area.min().center() - 0.5, area.max().center() + 0.5, INSET));
    let for_casts = compound(merged.chain((solid & !cubes).cells().flat_map(|cell| cuboids(cell, INSET))).collect());
    let for_casts = for_casts.map(|collider| Shape { collider, friction: None, cells: solid });

    let shape = |((kind, friction), cells): ((Kind, u32), CellMask)| {
        let collider = match kind {
            Kind::Boxes => compound(cells.cells().flat_map(|cell| cuboids(cell, 0.0)).collect())?,
            _ => fills.voxels(&cells, kind, scale),
        };
        Some(Shape { collider, friction: Some(f32::from_bits(friction)), cells })
    };
    for_casts.into_iter().chain(groups.into_iter().filter_map(shape)).collect()
}
