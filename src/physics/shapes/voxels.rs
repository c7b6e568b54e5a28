//! Makes rapier's voxel shape, joined to whatever lies around it.

use super::fills::{Fills, Kind, solid_eighths};
use crate::{coords::cell_offset, storage::CellMask};
use bevy::math::{IVec3, Vec3};
use bevy_rapier3d::parry::shape::Voxels;

/// `cells` must all be of `kind`, which is cubes or halves.
pub(super) fn joined_voxels(fills: &Fills, cells: &CellMask, kind: Kind, scale: Vec3) -> Voxels {
    let size = if kind == Kind::Cubes { scale.abs() } else { scale.abs() / 2.0 };
    let members = keys(fills, cells.cells().map(cell_offset), kind, scale);
    let shell = keys(fills, fills.shell(cells).into_iter(), kind, scale);
    let mut voxels = one_by_one(size, &members);
    join(&mut voxels, &shell);
    voxels
}

/// Like `Voxels::new`, which also looks up every empty place in each of its chunks. Most of a surface's are empty.
fn one_by_one(size: Vec3, keys: &[IVec3]) -> Voxels {
    let mut voxels = Voxels::new(size, &[]);
    for &key in keys {
        voxels.set_voxel(key, true);
    }
    voxels
}

/// Closes the sides of `voxels` that face one of `shell`, without adding to them.
///
/// Parry joins only one shape to another. Building the shell as a shape would cost more than `voxels` did, so a single
/// voxel stands in for each of its places in turn.
fn join(voxels: &mut Voxels, shell: &[IVec3]) {
    let mut stand_in = one_by_one(voxels.voxel_size(), &[IVec3::ZERO]);
    for &key in shell {
        let origin_of_voxels = -key;
        stand_in.propagate_voxel_change(voxels, IVec3::ZERO, origin_of_voxels);
    }
}

/// The places of the voxels that make up `cells`.
fn keys(fills: &Fills, cells: impl Iterator<Item = IVec3>, kind: Kind, scale: Vec3) -> Vec<IVec3> {
    // A voxel cannot have a negative size, so a mirrored world mirrors the voxels' places.
    let is_mirrored = scale.cmplt(Vec3::ZERO);
    let mirror = |key: IVec3| IVec3::select(is_mirrored, IVec3::NEG_ONE - key, key);
    if kind == Kind::Cubes {
        // That goes for their shell too: a cube beside a cell that is only partly full would be of the other kind.
        return cells.map(mirror).collect();
    }
    let halves_of = |at: IVec3| solid_eighths(fills.at(at)).map(move |eighth| at * 2 + eighth);
    cells.flat_map(halves_of).map(mirror).collect()
}
