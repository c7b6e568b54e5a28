//! Building, turning and pasting into a live world.

use super::{Cells, Loot, assert_shows, cells_of, coins_at, moved, register_loot, scribble};
use crate::support::{Game, WIDTHS, flat, settings};
use bevy::prelude::*;
use bevy_strata::{
    prefab::{Orientation, Prefab, PrefabError},
    prelude::*,
    world::BlockEntity,
};
use fastrand::Rng;

fn meadow(width: u32) -> (Game, BlockBox) {
    let (mut game, area) =
        (Game::with(settings(width), flat(8), register_loot), BlockBox::new((-16, 0, -16), (23, 39, 23)));
    game.hold(area);
    (game, area)
}

/// Mirrors, and then turns a quarter at a time.
fn oriented_slowly(cells: &Cells, size: IVec3, orientation: Orientation) -> Cells {
    let place = |BlockPos { mut x, y, mut z }: BlockPos| {
        let (mut width, mut length) = (size.x, size.z);
        if orientation.is_mirrored() {
            x = width - 1 - x;
        }
        for _ in 0..orientation.quarter_turns() {
            (x, z, width, length) = (length - 1 - z, x, length, width);
        }
        BlockPos::new(x, y, z)
    };
    cells.iter().map(|(&pos, state)| (place(pos), orientation.state(state).unwrap())).collect()
}

#[test]
fn any_part_of_a_stamp_in_any_orientation_equals_a_plain_map() {
    let (registry, mut rng) = (BlockRegistry::default(), Rng::with_seed(1));
    for _ in 0..20 {
        let (prefab, cells) = scribble(&mut rng, 12);
        assert_eq!(cells_of(&prefab), cells);
        let unturned = prefab.stamp(&registry).unwrap();
        for orientation in Orientation::ALL {
            let (stamp, expected) =
                (unturned.oriented(orientation), oriented_slowly(&cells, prefab.size(), orientation));
            assert_eq!(cells_of(&prefab.oriented(orientation).unwrap()), expected);
            let name = |block: Block| registry.info(block).state().to_owned();
            let probed = stamp.bounds((0, 0, 0)).grown(1).iter().filter_map(|pos| Some((pos, name(stamp.get(pos)?))));
            assert_eq!(probed.collect::<Cells>(), expected);

            let [corner, a, b] = [(); 3].map(|()| BlockPos::new(rng.i32(-8..8), rng.i32(-8..8), rng.i32(-8..8)));
            let (area, mut found) = (BlockBox::new(a, b), Cells::new());
            for run in stamp.runs(corner, area) {
                assert!(run.cells().all(|pos| found.insert(pos, name(run.block)).is_none()));
            }
            let mut expected = moved(expected, corner);
            expected.retain(|&pos, _| area.contains(pos));
            assert_eq!(found, expected);
        }
    }
}

#[test]
fn a_turned_block_has_the_turned_shape() {
    let mut game = meadow(16).0;
    let registry = game.world().resource::<BlockRegistry>().clone();
    let is_shaped = |block: &Block| ["stairs", "door"].contains(&registry.info(*block).name());
    // A point near each corner, in sixteenths from the middle of the cell.
    let corners = BlockBox::new((0, 0, 0), (1, 1, 1)).iter();
    let points: Vec<IVec3> = corners.map(|corner| corner.as_ivec3() * 14 - 7).collect();
    game.edit(|mut voxels| {
        for block in registry.blocks().filter(is_shaped) {
            let mut prefab = Prefab::new((1, 1, 1)).unwrap();
            prefab.set((0, 0, 0), registry.info(block).state()).unwrap();
            let stamp = prefab.stamp(&registry).unwrap();
            let filled_points = Orientation::ALL.map(|orientation| {
                stamp.oriented(orientation).paste(&mut voxels, (0, 20, 0)).unwrap();
                let boxes = voxels.collision_boxes((0, 20, 0)).unwrap();
                let is_filled = |&point: &IVec3| {
                    let point = orientation.vector(point).as_vec3a() / 16.0 + 0.5;
                    boxes.iter().any(|part| part.closest_point(point) == point)
                };
                points.iter().map(is_filled).collect::<Vec<_>>()
            });
            assert!(filled_points[0].contains(&true) && filled_points[0].contains(&false));
            assert!(filled_points.iter().all(|found| *found == filled_points[0]), "{}", registry.info(block).state());
        }
    });
}

#[test]
fn air_clears_the_world_and_unset_cells_leave_it() {
    for width in WIDTHS {
        let ((mut game, area), mut rng) = (meadow(width), Rng::with_seed(width.into()));
        let mut expected = Cells::new();
        for orientation in Orientation::ALL {
            let (prefab, cells) = scribble(&mut rng, 24);
            let corner = BlockPos::new(rng.i32(-16..0), rng.i32(0..16), rng.i32(-16..0));
            let mut stamp = game.read(|voxels| prefab.stamp(voxels.registry())).unwrap().oriented(orientation);
            let mut cells = oriented_slowly(&cells, prefab.size(), orientation);
            if rng.u8(..4) == 0 {
                stamp = stamp.without_air();
                cells.retain(|_, state| state != "air");
            }
            game.edit(|mut voxels| stamp.paste(&mut voxels, corner)).unwrap();
            assert_eq!(game.edit(|mut voxels| stamp.paste(&mut voxels, corner)), Ok(0));
            expected.extend(moved(cells, corner));
        }
        assert_shows(&mut game, area, &expected);

        let taken = Prefab::from_snapshot(&game.read(|voxels| voxels.snapshot(area)).unwrap()).unwrap();
        let taken = moved(cells_of(&taken), area.min());
        assert_eq!(taken.len() as u64, area.volume());
        assert_shows(&mut game, area, &taken);
    }
}

#[test]
fn block_entities_turn_with_it_and_replace_only_those_that_it_covers() {
    let mut game = meadow(32).0;
    let registry = game.world().resource::<BlockRegistry>().clone();
    let mut prefab = Prefab::new((3, 1, 1)).unwrap();
    prefab.fill(BlockBox::new((0, 0, 0), (1, 0, 0)), "chest").unwrap();
    prefab.attach((0, 0, 0), Loot::new(1, &registry), &registry).unwrap();
    prefab.attach((0, 0, 0), Transform::from_xyz(0.25, 0.0, 0.0), &registry).unwrap();
    prefab.attach((0, 0, 0), Loot::new(7, &registry), &registry).unwrap();
    for z in 0..3 {
        game.place((0, 8, z), "chest");
        game.edit(|mut voxels| voxels.attach((0, 8, z), Loot::new(50, &registry))).unwrap();
    }

    let stamp = prefab.stamp(&registry).unwrap().oriented(Orientation::turned(1));
    game.edit(|mut voxels| stamp.paste(&mut voxels, (0, 8, 0))).unwrap();
    assert_eq!([0, 1, 2].map(|z| coins_at(&mut game, (0, 8, z))), [Some(7), None, Some(50)]);
    let entity = game.read(|voxels| voxels.block_entity((0, 8, 0))).unwrap().unwrap();
    assert_eq!(game.world().get::<Transform>(entity).unwrap().translation, Vec3::new(0.5, 8.5, 0.75));
    assert_eq!(game.count::<BlockEntity>(), 2);
    game.assert_consistent();
}

#[test]
fn a_paste_that_does_not_fit_changes_nothing() {
    let (mut game, area) = meadow(16);
    let mut prefab = Prefab::new((600, 4, 2)).unwrap();
    prefab.fill(prefab.area(), "bricks").unwrap();
    let stamp = game.read(|voxels| prefab.stamp(voxels.registry())).unwrap();
    assert!(matches!(game.edit(|mut voxels| stamp.paste(&mut voxels, (0, 8, 0))), Err(AccessError::Unloaded(_))));
    for corner in [IVec3::new(0, 126, 0), IVec3::MAX, IVec3::MIN] {
        assert!(game.edit(|mut voxels| stamp.paste(&mut voxels, corner)).is_err());
    }
    assert_shows(&mut game, area, &Cells::new());
}

#[test]
fn building_refuses_mistakes_and_leaves_clones_alone() {
    for size in [(0, 1, 1), (1, -1, 1), (1, 4097, 1), (2049, 1, 2048)] {
        assert!(matches!(Prefab::new(size), Err(PrefabError::Size(_))), "{size:?}");
    }
    let mut prefab = Prefab::new((2, 2, 2)).unwrap().with_offset(IVec3::new(1, 0, 3));
    assert!(matches!(prefab.set((2, 0, 0), "stone"), Err(PrefabError::Outside { .. })));
    assert!(matches!(prefab.set((0, 0, 0), "log[axis"), Err(PrefabError::Block(_))));
    prefab.set((0, 0, 0), "misspelt").unwrap();
    let before = prefab.clone();
    prefab.set((0, 0, 0), "stone").unwrap();
    assert_eq!(before.get((0, 0, 0)).unwrap().text(), "misspelt");
    assert!(prefab.states().map(|state| state.text()).eq(["stone"]));
    assert_eq!(prefab.oriented(Orientation::turned(1)).unwrap().offset(), IVec3::new(-4, 0, 1));
}
