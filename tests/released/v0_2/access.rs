//! Searches, reads of whole tiles, cursors, and the new kinds of edit.

use crate::support::{SPOT, app_with, at_home, block, edit, flat, home, load, put, read, small, state_at, status, until};
use bevy::{math::bounding::Aabb3d, prelude::*};
use bevy_strata::{
    access::{BlockCursor, EditBatch, FluidCell},
    block::ModelQuad,
    coords::{ColumnPos, Placement},
    prelude::*,
    storage::CellSet,
    streaming::{Inconsistency, check_consistency},
};

pub fn reads() {
    let mut app = at_home();
    let (ore, grass, water) = (block(&app, "gold_ore"), block(&app, "grass"), block(&app, "water"));
    put(&mut app, SPOT, "gold_ore");
    for (x, state) in [(8, "water"), (9, "flowing_water[level=1]"), (20, "fence"), (24, "fence"), (25, "fence"), (28, "red_flower")] {
        put(&mut app, (x, 10, 8), state);
    }
    read(&mut app, |v| {
        let found: Vec<(BlockPos, Block)> = v.find(home(), |info| info.has_tag("ore")).unwrap().collect();
        assert_eq!(found, [(SPOT, ore)]);
        let lawn: CellSet = v.select(SPOT.tile(), |block| block == grass).unwrap();
        assert_eq!(lawn.len(), 256);
        let cells: Box<[Block; 4096]> = v.tile_blocks(SPOT.tile()).unwrap();
        let copied: [Block; 4096] = v.snapshot(home()).unwrap().tile_blocks(SPOT.tile()).unwrap();
        assert!(cells[10 * 256 + 3 * 16 + 3] == ore && *cells == copied);

        let source: FluidCell = v.fluid((8, 10, 8)).unwrap().unwrap();
        assert_eq!((source.block, source.height, v.fluid(SPOT)), (water, 0.875, Ok(None)));
        assert!(source.flow.abs_diff_eq(Vec3::X, 1e-4));

        let (lone, joined): (Vec<ModelQuad>, Vec<ModelQuad>) = (v.quads((20, 10, 8)).unwrap(), v.quads((24, 10, 8)).unwrap());
        assert!(lone.iter().all(|quad| quad.toward.is_none()) && joined.iter().any(|quad| quad.toward == Some(Face::PosX)));
        let flower: Vec<Aabb3d> = v.shape_boxes((28, 10, 8)).unwrap();
        assert!(!flower.is_empty() && v.collision_boxes((28, 10, 8)).unwrap().is_empty());
        let placement: Placement = v.placement();
        assert_eq!(placement.block_at(SPOT.center()), SPOT);

        let mut cursor = BlockCursor::new(v.view());
        assert_eq!((cursor.block(SPOT), cursor.block((3, 9, 3)), cursor.block((900, 9, 3))), (Some(ore), Some(grass), None));
        assert_eq!(cursor.voxels().surface_height(3, 3), Ok(Some(10)));
    });
}

pub fn edits() {
    let mut app = app_with(small(), flat());
    let keep = load(&mut app, SPOT.into());
    let (bricks, planks, far) = (block(&app, "bricks"), block(&app, "planks"), BlockPos::new(900, 10, 3));
    edit(&mut app, |v| {
        assert!(matches!(v.set_each(&[(SPOT, bricks), (far, bricks)]), Err(AccessError::Unloaded(_))));
        assert_eq!(v.set_each(&[(SPOT, bricks), (SPOT + IVec3::Y, Block::AIR)]), Ok(1_u64));

        let mut cursor = BlockCursor::new(v.view_mut());
        assert_eq!((cursor.block(SPOT), cursor.set(SPOT, planks), cursor.block(SPOT)), (Some(bricks), Ok(bricks), Some(planks)));
    });
    let mut batch = EditBatch::default();
    batch.extend([(SPOT + IVec3::X, bricks), (far, bricks)]);
    assert_eq!(edit(&mut app, |v| v.apply_where_possible(&batch)), Ok(vec![far.column()]));
    assert_eq!(state_at(&mut app, SPOT + IVec3::X), "bricks");

    let column = SPOT.column();
    assert_eq!(edit(&mut app, |v| v.set_column_data(column, "game/claim", b"alice")), Ok(()));
    app.world_mut().despawn(keep);
    until(&mut app, |app| status(app, |s| s.default_world().stats().chunks == 0));
    load(&mut app, SPOT.into());
    edit(&mut app, |v| {
        assert_eq!(v.column_data(column, "game/claim"), Ok(Some(&b"alice"[..])));
        v.set_column_data(column, "game/claim", &[]).unwrap();
        assert_eq!(v.column_data(column, "game/claim"), Ok(None));
    });
    let _: fn(ColumnPos) -> AccessError = AccessError::TooMuchData;

    if let Err(Inconsistency { world, what, .. }) = check_consistency(app.world_mut()) {
        let (world, what): (Entity, String) = (world, what);
        panic!("{world}: {what}");
    }
}
