//! Plain boxes for rapier's shape casts to hit.
//!
//! A diagonal cast against rapier's voxel shape skips the voxels under the trailing edge of the moving
//! shape, and a character that steps off a ledge sinks into it. So each tile also has its blocks as
//! boxes, in a collider that queries see and bodies do not. It also tells a character that it is grounded.

use crate::{
    coords::{BlockBox, BlockPos, TILE_EDGE, TILE_ROWS, cell_offset},
    storage::CellMask,
};
use bevy::math::{IVec3, Quat, Vec3};
use bevy_rapier3d::{parry::shape::Shape, prelude::Collider};

/// The boxes lie this far inside the blocks, so they catch only what the voxels miss. Characters stick on
/// large flat boxes more often than on voxels.
pub(super) const INSET: f32 = 0.004;

/// No turn at all, written in the way that nobody else writes it.
const SIGNATURE: Quat = Quat::from_xyzw(0.0, 0.0, 0.0, -1.0);

/// A compound of `boxes`, if there are any, that [`is_for_casts`] recognizes.
///
/// Rapier shows a dispatcher nothing but shapes, so the mark is in the shape, where it takes up no space: the
/// first box is repeated at the end, turned by [`SIGNATURE`].
pub(super) fn boxes_for_casts(mut boxes: Vec<(Vec3, Quat, Collider)>) -> Option<Collider> {
    let (middle, _, first) = boxes.first()?.clone();
    boxes.push((middle, SIGNATURE, first));
    Some(Collider::compound(boxes))
}

pub(super) fn is_for_casts(shape: &dyn Shape) -> bool {
    let Some([(first, _), .., (last, _)]) = shape.as_compound().map(|compound| compound.shapes()) else {
        return false;
    };
    last.rotation == SIGNATURE && first.rotation == Quat::IDENTITY && last.translation == first.translation
}

/// Boxes that cover exactly `cells`, without overlapping.
pub(super) fn merge_cells(mut cells: CellMask) -> Vec<BlockBox> {
    let mut boxes = Vec::new();
    for first in 0..TILE_ROWS {
        while cells.rows()[first] != 0 {
            let (rows, corner) = (cells.rows_mut(), cell_offset(first * TILE_EDGE));
            let x = rows[first].trailing_zeros();
            let width = (rows[first] >> x).trailing_ones();
            let run = (u16::MAX >> (u16::BITS - width)) << x;
            let holds = |up: usize, along: usize| rows[first + up * TILE_EDGE + along] & run == run;
            let depth = (0..TILE_EDGE - corner.z as usize).take_while(|&along| holds(0, along)).count();
            let height =
                (0..TILE_EDGE - corner.y as usize).take_while(|&up| (0..depth).all(|along| holds(up, along))).count();
            for up in 0..height {
                rows[first + up * TILE_EDGE..][..depth].iter_mut().for_each(|row| *row &= !run);
            }
            let min = BlockPos::from(corner.with_x(x as i32));
            boxes.push(BlockBox::new(min, min + (IVec3::new(width as i32, height as i32, depth as i32) - 1)));
        }
    }
    boxes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_boxes_for_casts_are_recognized() {
        let part = (Vec3::X, Quat::IDENTITY, Collider::cuboid(0.5, 0.5, 0.5));
        assert!(is_for_casts(&*boxes_for_casts(vec![part.clone()]).unwrap().raw));
        assert!(!is_for_casts(&*part.2.raw));
        assert!(!is_for_casts(&*Collider::compound(vec![part.clone(), part]).raw));
    }

    #[test]
    fn the_boxes_hold_each_cell_once() {
        let mut rng = fastrand::Rng::with_seed(8);
        for density in [0.0, 0.3, 0.9, 0.995, 1.0] {
            let mut cells = CellMask::EMPTY;
            (0..4096).for_each(|cell| cells.set(cell, rng.f32() < density));
            let mut covered: Vec<_> =
                merge_cells(cells).into_iter().flat_map(BlockBox::iter).map(BlockPos::cell).collect();
            covered.sort_unstable();
            assert!(cells.cells().eq(covered));
        }
        assert_eq!(merge_cells(CellMask::FULL).len(), 1);
    }
}
