//! The collision shapes of one tile.
//!
//! Bodies catch on the seams between boxes, but not within rapier's voxel shape, nor between voxel
//! shapes that have been joined. So cubes are voxels, slabs and stairs are voxels of half the size,
//! and each shape is joined to its *shell*: whatever lies around it.

mod fills;
#[cfg(test)]
mod reference;
mod voxels;

use super::casts::{INSET, boxes_for_casts, merge_cells};
use crate::{
    block::{Block, Tables},
    coords::{TilePos, cell_offset},
    storage::{BlockTile, CellMask, TileGrid},
};
use bevy::prelude::*;
use bevy_rapier3d::{parry::shape::SharedShape, prelude::Collider};
use fills::{FULL, Fills, Kind, fill_of};
use std::collections::{BTreeMap, BTreeSet};
use voxels::joined_voxels;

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

/// The cells that bodies can touch, by their kind and the bits of their friction.
fn group_cells(blocks: &BlockTile, fills: &Fills, tables: &Tables) -> BTreeMap<(Kind, u32), CellMask> {
    let friction_of = |block: Block| tables.info(block).friction().to_bits();
    let frictions: BTreeSet<u32> = blocks.blocks().map(friction_of).collect();
    let kinds = fills.kinds();
    let mut groups = BTreeMap::new();
    for friction in frictions {
        let alike = blocks.select(|block| friction_of(block) == friction);
        for (kind, of_kind) in &kinds {
            let cells = *of_kind & alike;
            if !cells.is_empty() {
                groups.insert((*kind, friction), cells);
            }
        }
    }
    groups
}

/// The shape for casts, and then one for each kind and friction. `grid` must reach one block past the tile.
///
/// The scale is built in, because rapier cannot scale a voxel shape afterwards.
pub(crate) fn build_shapes(grid: &TileGrid, tile: TilePos, tables: &Tables, scale: Vec3) -> Vec<Shape> {
    let blocks = &grid.tile(tile).blocks;
    let fills = Fills::new(grid, tile, tables);
    let groups = group_cells(blocks, &fills, tables);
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

    let solid = blocks.select(|block| tables.info(block).is_solid());
    let cubes = blocks.select(|block| tables.info(block).is_cube() && fill_of(tables.info(block)) == FULL);
    let merged =
        merge_cells(cubes).into_iter().map(|area| cuboid(area.min().center() - 0.5, area.max().center() + 0.5, INSET));
    let inset: Vec<_> = merged.chain((solid & !cubes).cells().flat_map(|cell| cuboids(cell, INSET))).collect();
    let for_casts = boxes_for_casts(inset).map(|collider| Shape { collider, role: Role::ForCasts, cells: solid });

    let shape = |((kind, friction), cells): ((Kind, u32), CellMask)| {
        let collider = match kind {
            Kind::Boxes => compound(cells.cells().flat_map(|cell| cuboids(cell, 0.0)).collect())?,
            _ => SharedShape::new(joined_voxels(&fills, &cells, kind, scale)).into(),
        };
        Some(Shape { collider, role: Role::Surface { friction: f32::from_bits(friction) }, cells })
    };
    for_casts.into_iter().chain(groups.into_iter().filter_map(shape)).collect()
}
