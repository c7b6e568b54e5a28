//! Reading and changing blocks, and keeping the changes.

use crate::support::{Game, WIDTHS, flat, record, recorded, settings};
use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, block_on},
};
use bevy_strata::{coords::ChunkPos, meshing::TerrainMesh, prelude::*, world::Chunk};

/// Stone below y = 8. At every width, exactly x and z from -64 to 63 are loaded.
fn loaded(width: u32) -> Game {
    let mut game = Game::with(settings(width), flat(8), |app| {
        record::<BlockChanged>(app);
        record::<AreaChanged>(app);
    });
    game.hold(BlockBox::new((-64, 0, -64), (63, 0, 63)));
    game
}

fn count(game: &mut Game, area: BlockBox, block: Block) -> u64 {
    game.read(|voxels| area.iter().filter(|&pos| voxels.block(pos) == Ok(block)).count() as u64)
}

fn modified_chunks(game: &mut Game) -> Vec<ChunkPos> {
    let ecs = game.world_mut();
    ecs.query::<&Chunk>().iter(ecs).filter(|chunk| chunk.is_modified()).map(Chunk::pos).collect()
}

#[test]
fn air_unloaded_and_out_of_bounds_are_three_answers() {
    for width in WIDTHS {
        loaded(width).edit(|mut voxels| {
            assert_eq!(voxels.block((63, 127, 0)), Ok(Block::AIR));
            let unloaded = BlockPos::new(64, 20, 0);
            assert_eq!(voxels.block(unloaded), Err(AccessError::Unloaded(unloaded)));
            assert_eq!(voxels.light(unloaded), Err(AccessError::Unloaded(unloaded)));
            assert_eq!(voxels.biome(unloaded), Err(AccessError::Unloaded(unloaded)));
            assert_eq!(voxels.set(unloaded, Block::AIR), Err(AccessError::Unloaded(unloaded)));
            assert!(matches!(voxels.surface_height(64, 0), Err(AccessError::Unloaded(_))));
            for outside in [(0, -1, 0), (0, 128, 0), (i32::MAX, 20, 0), (0, i32::MIN, i32::MIN)] {
                assert!(matches!(voxels.block(outside), Err(AccessError::OutOfBounds { .. })));
                assert!(matches!(voxels.set(outside, Block::AIR), Err(AccessError::OutOfBounds { .. })));
            }
        });
    }
}

#[test]
fn a_read_sees_the_write_just_made() {
    for width in WIDTHS {
        loaded(width).edit(|mut voxels| {
            let planks = voxels.registry().get("planks").unwrap();
            assert_eq!(voxels.surface_height(-1, -17), Ok(Some(7)));
            assert_eq!(voxels.set((-1, 100, -17), planks), Ok(Block::AIR));
            assert_eq!((voxels.block((-1, 100, -17)), voxels.surface_height(-1, -17)), (Ok(planks), Ok(Some(100))));
            assert_eq!(voxels.set((-1, 100, -17), Block::AIR), Ok(planks));
            assert_eq!(voxels.surface_height(-1, -17), Ok(Some(7)));
            assert_eq!(voxels.fill(BlockBox::new((-1, 0, -17), (-1, 127, -17)), Block::AIR), Ok(8));
            assert_eq!((voxels.surface_height(-1, -17), voxels.surface_height(0, -17)), (Ok(None), Ok(Some(7))));
        });
    }
}

#[test]
fn a_bulk_edit_is_refused_whole() {
    for width in WIDTHS {
        let mut game = loaded(width);
        let (stone, sand) = (game.block("stone"), game.block("sand"));
        game.edit(|mut voxels| {
            let half_loaded = BlockBox::new((50, 0, 0), (64, 20, 5));
            let copy = voxels.snapshot(BlockBox::new((0, 0, 0), (9, 7, 9))).unwrap();
            for result in [
                voxels.fill(half_loaded, sand),
                voxels.replace(half_loaded, stone, sand),
                voxels.fill_sphere((60, 8, 0), 5.0, sand),
                voxels.paste(&copy, (60, 30, 0)),
            ] {
                assert!(matches!(result, Err(AccessError::Unloaded(pos)) if pos.x == 64), "{result:?}");
            }
            let too_tall = voxels.fill(BlockBox::new((50, 0, 0), (55, 128, 5)), sand);
            assert!(matches!(too_tall, Err(AccessError::OutOfBounds { .. })));
        });
        let near = BlockBox::new((48, 0, -8), (63, 127, 15));
        assert_eq!((count(&mut game, near, sand), count(&mut game, near, stone)), (0, 16 * 8 * 24));
        assert!(recorded::<AreaChanged>(&mut game).is_empty() && modified_chunks(&mut game).is_empty());
    }
}

#[test]
fn a_sphere_is_round_and_is_cut_at_the_floor() {
    for width in WIDTHS {
        let mut game = loaded(width);
        let sand = game.block("sand");
        // A ball of radius 3 has 123 lattice points, 29 of them in its middle layer.
        assert_eq!(game.edit(|mut voxels| voxels.fill_sphere((0, 64, 0), 3.0, sand)), Ok(123));
        assert_eq!(count(&mut game, BlockBox::around((0, 64, 0), 5), sand), 123);
        assert_eq!([game.state_at((-3, 64, 0)), game.state_at((-3, 65, 0))], ["sand", "air"]);
        assert_eq!(game.edit(|mut voxels| voxels.fill_sphere((0, 0, 0), 3.0, sand)), Ok((123 + 29) / 2));
    }
}

#[test]
fn replace_changes_one_kind_of_block_inside_its_box() {
    for width in WIDTHS {
        let mut game = loaded(width);
        let (stone, sand, area) = (game.block("stone"), game.block("sand"), BlockBox::new((-3, 6, -3), (2, 12, 2)));
        game.place((0, 7, 0), "dirt");
        assert_eq!(game.edit(|mut voxels| voxels.replace(area, stone, sand)), Ok(71));
        assert_eq!(count(&mut game, area.grown(2), sand), 71);
        assert_eq!([game.state_at((0, 7, 0)), game.state_at((0, 8, 0))], ["dirt", "air"]);
    }
}

#[test]
fn a_copy_is_pasted_with_or_without_its_air() {
    for width in WIDTHS {
        let mut game = loaded(width);
        game.place((-1, 20, -1), "log[axis=z]");
        game.place((1, 21, 0), "glass");
        game.fill(BlockBox::new((30, 30, 30), (50, 40, 50)), "dirt");
        game.edit(|mut voxels| {
            let copy = voxels.snapshot(BlockBox::new((-1, 20, -1), (1, 21, 0))).unwrap();
            assert_eq!(voxels.paste(&copy, (31, 31, 31)), Ok(12));
            assert_eq!(voxels.paste_where(&copy, (47, 31, 47), |block| block != Block::AIR), Ok(2));
        });
        for (corner, gap) in [(BlockPos::new(31, 31, 31), "air"), (BlockPos::new(47, 31, 47), "dirt")] {
            let states = [IVec3::ZERO, ivec3(2, 1, 1), IVec3::X, IVec3::X * 3].map(|step| game.state_at(corner + step));
            assert_eq!(states, ["log[axis=z]", "glass", gap, "dirt"]);
        }
    }
}

#[test]
fn a_task_reads_a_snapshot_that_later_edits_do_not_reach() {
    for width in WIDTHS {
        let mut game = loaded(width);
        let area = BlockBox::new((-5, 0, -5), (4, 15, 4));
        let snapshot = game.read(|voxels| voxels.snapshot(area)).unwrap();
        game.fill(area, "dirt");
        game.settle();
        let task = AsyncComputeTaskPool::get().spawn(async move {
            let solid = area.iter().filter(|&pos| snapshot.info(pos).unwrap().is_solid()).count();
            (solid, snapshot.light((0, 10, 0)).unwrap().sky(), snapshot.block((5, 0, 0)))
        });
        assert!(matches!(block_on(task), (800, 15, Err(AccessError::OutOfBounds { .. }))));
    }
}

#[test]
fn a_held_area_stays_loaded_without_meshes_until_it_is_let_go() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(8));
        let area = BlockBox::new((-20, 0, -20), (20, 50, 20));
        let (hold, loader) = (game.hold(area), game.loader(Vec3::ZERO, 32));
        game.settle();
        assert!(game.status(|status| status.is_meshed(area)));
        game.release(loader);
        assert!(game.status(|status| status.is_lit(area)));
        assert_eq!(game.count::<TerrainMesh>(), 0);
        game.release(hold);
        assert_eq!(game.count::<Chunk>(), 0);
    }
}

#[test]
fn a_single_edit_and_a_bulk_edit_each_send_one_message() {
    for width in WIDTHS {
        let mut game = loaded(width);
        let (world, stone, sand) = (game.world_entity(), game.block("stone"), game.block("sand"));
        let (pos, area) = (BlockPos::new(-1, 7, 3), BlockBox::new((-20, 7, -20), (19, 8, 19)));
        // The second time round changes nothing, so it sends nothing.
        for _ in 0..2 {
            game.place(pos, "sand");
            game.fill(area, "sand");
        }
        let singles = recorded::<BlockChanged>(&mut game).into_iter();
        let singles: Vec<_> = singles.map(|change| (change.world, change.pos, change.old, change.new)).collect();
        assert_eq!(singles, [(world, pos, stone, sand)]);
        let bulk = recorded::<AreaChanged>(&mut game).into_iter();
        let bulk: Vec<_> = bulk.map(|change| (change.world, change.area, change.changed)).collect();
        assert_eq!(bulk, [(world, area, area.volume() - 1)]);
    }
}

#[test]
fn an_edit_flags_its_chunk_and_survives_unloading() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(8));
        let loader = game.loader(Vec3::ZERO, 16);
        game.settle();
        for (x, state) in [(-1, "lamp"), (-2, "log[axis=x]")] {
            game.place((x, 20, 5), state);
            assert_eq!(modified_chunks(&mut game), [ChunkPos::new(-1, 0)]);
            game.round_trip(loader);
        }
        assert_eq!(modified_chunks(&mut game), [ChunkPos::new(-1, 0)]);
        assert_eq!([game.state_at((-1, 20, 5)), game.state_at((-2, 20, 5))], ["lamp", "log[axis=x]"]);
        assert_eq!(game.read(|voxels| voxels.light((0, 20, 5))).unwrap().block(), 14);
    }
}

#[test]
fn blocks_stay_apart_where_floats_no_longer_do() {
    for (width, chunk_x) in WIDTHS.into_iter().zip([1_048_577, 524_288, 262_144]) {
        let (mut game, pos) = (Game::new(settings(width), flat(8)), BlockPos::new(16_777_247, 20, 0));
        game.hold(BlockBox::around(pos, 1));
        game.place(pos, "sand");
        assert_eq!([-1, 0, 1].map(|step| game.state_at(pos + IVec3::X * step)), ["air", "sand", "air"]);
        assert_eq!(modified_chunks(&mut game), [ChunkPos::new(chunk_x, 0)]);
    }
}

#[test]
fn reading_each_equals_reading_one_by_one() {
    for width in WIDTHS {
        let (mut game, mut rng) = (loaded(width), fastrand::Rng::with_seed(7));
        let mut pos = || BlockPos::new([rng.i32(-3..3), 900][rng.usize(..9) / 8], rng.i32(-2..19), rng.i32(-3..3));
        let positions: Vec<_> = (0..500).map(|_| pos()).collect();
        game.fill(BlockBox::new((-1, 5, -2), (1, 16, 0)), "glass");
        game.read(|voxels| {
            let expected: Vec<_> = positions.iter().map(|&pos| voxels.block(pos).ok()).collect();
            assert!(expected.contains(&None) && expected.contains(&Some(Block::AIR)));
            assert_eq!(voxels.block_each(positions).collect::<Vec<_>>(), expected);
        });
    }
}

#[test]
fn setting_each_equals_setting_one_by_one() {
    let area = BlockBox::new((-3, 5, -3), (2, 18, 2));
    let outcomes = [true, false].map(|is_at_once| {
        let (mut game, mut rng) = (loaded(16), fastrand::Rng::with_seed(6));
        let blocks = ["air", "air", "stone", "glass"].map(|name| game.block(name));
        for _ in 0..20 {
            let mut edit = || (BlockPos::new(rng.i32(-3..3), rng.i32(5..19), rng.i32(-3..3)), blocks[rng.usize(..4)]);
            let edits: Vec<_> = (0..100).map(|_| edit()).collect();
            if is_at_once {
                game.edit(|mut voxels| voxels.set_each(&edits)).unwrap();
            } else {
                game.edit(|mut voxels| edits.iter().try_for_each(|&(pos, block)| voxels.set(pos, block).map(drop)))
                    .unwrap();
            }
            game.settle();
            game.assert_consistent();
        }
        let refused = [(area.max(), game.block("sand")), (BlockPos::new(900, 5, 0), Block::AIR)];
        assert_eq!(game.edit(|mut voxels| voxels.set_each(&refused)), Err(AccessError::Unloaded(refused[1].0)));
        let registry = game.world().resource::<BlockRegistry>().clone();
        let name = |block: Block| registry.info(block).name().to_owned();
        let messages: Vec<_> =
            recorded::<BlockChanged>(&mut game).iter().map(|it| (it.pos, name(it.old), name(it.new))).collect();
        let cells: Vec<_> = game.read(|voxels| {
            area.iter().map(|pos| (voxels.block(pos).map(name), voxels.surface_height(pos.x, pos.z))).collect()
        });
        (messages, cells)
    });
    assert!(outcomes[0].0.len() > 1000 && outcomes[0] == outcomes[1]);
}
