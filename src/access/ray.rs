//! Exact traversal of the block grid.

use super::{error::AccessError, view::VoxelView};
use crate::{
    block::{Block, BlockInfo, Tables},
    coords::{BlockBox, BlockPos, Face},
    world::WorldView,
};
use bevy::{math::DVec3, prelude::*};

/// What a ray met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RayResult {
    /// A block.
    Hit(RayHit),
    /// Nothing, within its range.
    Miss,
    /// It reached a cell that is not loaded, or failed to load, before it hit anything.
    #[non_exhaustive]
    Unloaded {
        /// That cell.
        pos: BlockPos,
        /// How far it got.
        distance: f32,
    },
    /// Its origin or direction is not finite, its direction is zero, its range is NaN or negative,
    /// or there is no such world.
    Invalid,
}

/// Where a ray hit a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The block's position.
    pub pos: BlockPos,
    /// The block.
    pub block: Block,
    /// The side that was hit, in the world's own axes. None if the ray started inside the block.
    pub face: Option<Face>,
    /// The point, in global space.
    pub point: Vec3,
    /// From the ray's origin, in the ray's own units.
    pub distance: f32,
}

impl RayResult {
    /// The hit, if there was one.
    pub fn hit(self) -> Option<RayHit> {
        if let Self::Hit(hit) = self { Some(hit) } else { None }
    }
}

impl RayHit {
    /// The cell to place a block into: the one in front of the face that was hit.
    pub fn adjacent(&self) -> Option<BlockPos> {
        self.face.map(|face| self.pos.neighbor(face))
    }
}

/// Distances count lengths of `direction`.
pub(super) fn cast(
    voxels: VoxelView,
    origin: DVec3,
    direction: DVec3,
    range: f64,
    mut filter: impl FnMut(BlockPos, &BlockInfo) -> bool,
) -> RayResult {
    if !origin.is_finite() || !direction.is_finite() || direction == DVec3::ZERO || range.is_nan() || range < 0.0 {
        return RayResult::Invalid;
    }
    let view = match voxels.running(BlockPos::containing_exactly(origin)) {
        Ok(view) => view,
        Err(AccessError::Unloaded(pos)) => return RayResult::Unloaded { pos, distance: 0.0 },
        Err(_) => return RayResult::Invalid,
    };
    let (tables, bounds) = (voxels.registry.tables(), view.layout.bounds());
    let (low, high) = (bounds.min().as_ivec3(), bounds.max().as_ivec3());
    let Some((mut distance, _)) = enter_box(origin, direction, low.as_dvec3(), high.as_dvec3() + 1.0) else {
        return RayResult::Miss;
    };
    let mut cell = (origin + direction * distance).floor().as_ivec3().clamp(low, high);
    let mut checked_column = None;
    let has_overhangs = tables.outline_reach != [IVec3::ZERO; 2];
    let mut nearest: Option<(f64, Option<Face>, BlockPos)> = None;
    while distance <= range && bounds.contains(cell) {
        let pos = BlockPos::from(cell);
        if checked_column.replace(pos.column()) != Some(pos.column()) && voxels.checked(pos.into()).is_err() {
            return RayResult::Unloaded { pos, distance: distance as f32 };
        }
        let mut try_block = |pos: BlockPos| {
            let block = view.block_or_air(pos);
            if !tables.traits(block).air
                && filter(pos, tables.info(block))
                && let Some((distance, face)) = hit_shape(view, &tables, pos, origin, direction)
                && nearest.is_none_or(|(nearest, ..)| distance < nearest)
            {
                nearest = Some((distance, face, pos));
            }
        };
        try_block(pos);
        if has_overhangs {
            overhanging(view, &tables, pos).into_iter().for_each(try_block);
        }
        // Measured from the origin at every step, so that no error builds up.
        let exit = |axis: usize| {
            if direction[axis] == 0.0 {
                f64::INFINITY
            } else {
                let far_side = f64::from(cell[axis] + i32::from(direction[axis] > 0.0));
                (far_side - origin[axis]) / direction[axis]
            }
        };
        let exits = DVec3::from([0, 1, 2].map(exit));
        let axis = exits.min_position();
        distance = exits[axis];
        // A hit on an overhang may lie past this cell, where something else can come first.
        if nearest.is_some_and(|(nearest, ..)| !has_overhangs || nearest <= distance) {
            break;
        }
        cell[axis] += direction[axis].signum() as i32;
    }
    let Some((distance, face, pos)) = nearest.filter(|&(distance, ..)| distance <= range) else {
        return RayResult::Miss;
    };
    let point = voxels.world_placement().to_global(origin + direction * distance).as_vec3();
    RayResult::Hit(RayHit { pos, block: view.block_or_air(pos), face, point, distance: distance as f32 })
}

/// The other blocks whose outline reaches into the cell `pos`.
#[inline(never)]
fn overhanging(view: WorldView, tables: &Tables, pos: BlockPos) -> Vec<BlockPos> {
    let [low, high] = tables.outline_reach;
    let reaches_in = |&other: &BlockPos| {
        let corner = (pos.as_ivec3() - other.as_ivec3()).as_vec3();
        let boxes = &tables.info(view.block_or_air(other)).boxes;
        other != pos && boxes.iter().any(|part| part.min.cmplt(corner + 1.0).all() && part.max.cmpgt(corner).all())
    };
    BlockBox::new(pos + -high, pos + -low).iter().filter(reaches_in).collect()
}

/// The nearest hit on the block at `pos`.
fn hit_shape(
    view: WorldView,
    tables: &Tables,
    pos: BlockPos,
    origin: DVec3,
    direction: DVec3,
) -> Option<(f64, Option<Face>)> {
    let neighbor = |face| &**tables.info(view.block_or_air(pos.neighbor(face)));
    let info = tables.info(view.block_or_air(pos));
    let fluid = (!info.has_shape() && info.traits.fluid > 0).then(|| {
        let drop = if neighbor(Face::PosY).traits.fluid == info.traits.fluid { 0 } else { info.traits.fluid_drop };
        (Vec3::ZERO, Vec3::ONE.with_y(1.0 - f32::from(drop) / 8.0))
    });
    let boxes = info.shape(neighbor).map(|part| (part.min, part.max)).chain(fluid);
    // Moving the boxes is exact. Moving the origin could round it into the next cell.
    let corner = pos.as_ivec3().as_dvec3();
    boxes
        .filter_map(|(min, max)| enter_box(origin, direction, corner + min.as_dvec3(), corner + max.as_dvec3()))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

/// Where a ray enters the box `[min, max)`, and by which face; no face if it starts inside.
fn enter_box(origin: DVec3, direction: DVec3, min: DVec3, max: DVec3) -> Option<(f64, Option<Face>)> {
    if origin.cmpge(min).all() && origin.cmplt(max).all() {
        return Some((0.0, None));
    }
    let (mut enter, mut leave, mut face) = (f64::NEG_INFINITY, f64::INFINITY, None);
    for axis in 0..3 {
        if direction[axis] == 0.0 {
            if (min[axis]..max[axis]).contains(&origin[axis]) {
                continue;
            }
            return None;
        }
        let [a, b] = [min, max].map(|side| (side[axis] - origin[axis]) / direction[axis]);
        if a.min(b) > enter {
            (enter, face) = (a.min(b), Some(Face::on_axis(axis, direction[axis] < 0.0)));
        }
        leave = leave.min(a.max(b));
    }
    // Adding zero turns -0.0 into 0.0.
    (0.0 <= enter && enter <= leave).then_some((enter + 0.0, face))
}
