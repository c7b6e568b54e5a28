//! Tiles, sets of their cells, and where a world stands.

use bevy::{math::DVec3, prelude::*};
use bevy_strata::{
    coords::{ColumnPos, Placement, TilePos},
    prelude::*,
    storage::CellSet,
};

pub fn positions() {
    let pos = BlockPos::new(-1, 2, 17);
    assert_eq!(BlockPos::containing_exactly(DVec3::new(-0.5, 2.5, 17.5)), pos);
    assert_eq!(pos - IVec3::ONE, BlockPos::new(-2, 1, 16));
    let tile: TilePos = pos.tile();
    assert_eq!((tile.0, tile.column(), tile.origin()), (IVec3::new(-1, 0, 1), pos.column(), BlockPos::new(-16, 0, 16)));
    assert_eq!((tile.offset(IVec3::Y), pos.column().tile(0)), (TilePos(IVec3::new(-1, 1, 1)), tile));
    assert_eq!(BlockBox::of_tile(tile), BlockBox::new((-16, 0, 16), (-1, 15, 31)));
    assert_eq!(BlockBox::from(pos).union(BlockBox::new((0, 0, 0), (1, 1, 1))), BlockBox::new((-1, 0, 0), (1, 2, 17)));

    let around: Vec<ColumnPos> = ColumnPos::new(0, 0).around().collect();
    assert_eq!((around.len(), around[1], around[4]), (9, ColumnPos::new(0, -1), ColumnPos::new(0, 0)));
    let sides: [Face; 4] = Face::SIDES;
    assert!(sides.iter().all(|side| side.normal().y == 0));
    assert_eq!([Face::NegZ, Face::PosX, Face::PosY].map(Face::compass_name), ["north", "east", "up"]);
}

pub fn placement() {
    let turned = Transform::from_xyz(100.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let placement = Placement::new(&GlobalTransform::from(turned.with_scale(Vec3::splat(2.0))));
    let pairs: [(DVec3, DVec3); 5] = [
        (placement.to_global(DVec3::X), DVec3::new(100.0, 0.0, -2.0)),
        (placement.to_local(Vec3::new(100.0, 0.0, -2.0)), DVec3::X),
        (placement.vector_to_global(DVec3::X), DVec3::NEG_Z * 2.0),
        (placement.vector_to_local(DVec3::NEG_Z * 2.0), DVec3::X),
        (placement.normal_to_global(DVec3::X), DVec3::NEG_Z),
    ];
    for (found, expected) in pairs {
        assert!(found.abs_diff_eq(expected, 1e-4), "{found} is not {expected}");
    }
    assert_eq!(placement.block_at(Vec3::new(101.0, 1.0, -3.0)), BlockPos::new(1, 0, 0));
}

pub fn cell_sets() {
    let (edge, inner) = (BlockPos::new(0, 5, 5), BlockPos::new(1, 5, 5));
    let mut set = CellSet::new(edge.tile());
    assert!(set.is_empty() && set.tile() == edge.tile());
    assert!(set.insert(edge) && !set.insert(edge) && set.contains(edge) && !set.contains(inner));
    let grown: Vec<CellSet> = set.with_neighbors().collect();
    assert_eq!((grown.len(), grown.iter().map(CellSet::len).sum::<usize>()), (2, 7));

    let row = CellSet::within(edge.tile(), BlockBox::new((-9, 5, 5), inner));
    assert_eq!(row.iter().collect::<Vec<BlockPos>>(), [edge, inner]);
    assert_eq!((row.nth(1), row.nth(2)), (Some(inner), None));
    assert_eq!(ron::from_str::<CellSet>(&ron::to_string(&row).unwrap()).unwrap(), row);
    set |= &row;
    assert!(set.remove(edge) && !set.remove(edge));
    set &= &row;
    assert_eq!(set, CellSet::within(edge.tile(), inner.into()));
}
