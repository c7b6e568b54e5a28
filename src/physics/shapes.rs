//! The collision shapes of one tile.
//!
//! Bodies catch on the seams between boxes, but not within rapier's voxel shape, nor between voxel
//! shapes that have been joined. So cubes are voxels, slabs and stairs are voxels of half the size,
//! and each shape is joined to a throwaway shell of whatever lies around it.

use super::casts::{INSET, boxes_for_casts, merge_cells};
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
    pub role: Role,
    /// The blocks it is made of.
    pub cells: CellMask,
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// Bodies touch it.
    Surface { friction: f32 },
    /// Only queries see it.
    ForCasts,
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

fn has_eighth(fill: Fill, index: i32) -> bool {
    fill >> index & 1 == 1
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

/// The side of a tile with one cell around it.
const PADDED_SIDE: i32 = 18;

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
        (((at.y + 1) * PADDED_SIDE + at.z + 1) * PADDED_SIDE + at.x + 1) as usize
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
        // A voxel cannot have a negative size, so a mirrored world mirrors the voxels' places.
        let mirrored = |key: IVec3| IVec3::select(scale.cmplt(Vec3::ZERO), IVec3::NEG_ONE - key, key);
        let add = |list: &mut Vec<IVec3>, at: IVec3| {
            let fill = self.at(at);
            if kind != Kind::Cubes {
                let solid_eighths = (0..8).filter(|&index| has_eighth(fill, index));
                list.extend(solid_eighths.map(|index| mirrored(at * 2 + eighth(index))));
            } else if fill == FULL {
                list.push(mirrored(at));
            }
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
        let size = if kind == Kind::Cubes { scale.abs() } else { scale.abs() / 2.0 };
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
        let half = ((max - min) / 2.0 - inset).max((max - min) / 4.0) * scale.abs();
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
    let inset: Vec<_> = merged.chain((solid & !cubes).cells().flat_map(|cell| cuboids(cell, INSET))).collect();
    let for_casts = boxes_for_casts(inset).map(|collider| Shape { collider, role: Role::ForCasts, cells: solid });

    let shape = |((kind, friction), cells): ((Kind, u32), CellMask)| {
        let collider = match kind {
            Kind::Boxes => compound(cells.cells().flat_map(|cell| cuboids(cell, 0.0)).collect())?,
            _ => fills.voxels(&cells, kind, scale),
        };
        Some(Shape { collider, role: Role::Surface { friction: f32::from_bits(friction) }, cells })
    };
    for_casts.into_iter().chain(groups.into_iter().filter_map(shape)).collect()
}
