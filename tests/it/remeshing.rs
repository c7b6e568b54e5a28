//! Meshes after edits: complete, on time, and never half way.

use crate::{
    meshes::{Drawn, assert_same, cube_faces, drawn},
    support::{Game, WIDTHS, flat, settings},
};
use bevy::{ecs::system::SystemState, prelude::*};
use bevy_strata::{meshing::TerrainMesh, prelude::*, schedule::FrameBudget};
use std::{collections::HashSet, time::Duration};

/// A settled world that is meshed for 48 blocks around `center`, and its loader.
fn meshed(settings: VoxelSettings, ground: i32, center: BlockPos) -> (Game, Entity) {
    let mut game = Game::new(settings, flat(ground));
    let loader = game.loader(center.center(), 48);
    game.settle();
    (game, loader)
}

fn middle() -> BlockBox {
    BlockBox::new((-32, 0, -32), (31, 63, 31))
}

/// Places a block, runs one frame, and returns how many subchunks got a new mesh.
fn remeshed_by(game: &mut Game, pos: BlockPos, state: &str) -> usize {
    let mut changed = SystemState::<Query<(), Changed<TerrainMesh>>>::new(game.world_mut());
    _ = changed.get(game.world()).unwrap();
    game.place(pos, state);
    game.update();
    changed.get(game.world()).unwrap().iter().count()
}

fn assert_equals_a_fresh_build(game: &mut Game, loader: Entity, area: BlockBox) {
    let live = drawn(game, area);
    game.round_trip(loader);
    assert_same(&live, &drawn(game, area), "remeshed against fresh");
}

#[test]
fn a_hole_in_a_corner_shows_six_faces_in_four_subchunks() {
    for width in WIDTHS {
        let hole = BlockPos::from(IVec3::splat(width as i32 - 1));
        let (mut game, loader) = meshed(settings(width), 128, hole);
        assert_eq!(remeshed_by(&mut game, hole, "air"), 4);
        let walls = HashSet::from(Face::ALL.map(|face| (hole.neighbor(face), face.opposite())));
        assert_eq!(cube_faces(&mut game, BlockBox::around(hole, 10)), walls);
        assert_equals_a_fresh_build(&mut game, loader, BlockBox::around(hole, 16));
    }
}

#[test]
fn only_neighbours_that_can_see_an_edit_are_remeshed_and_diagonal_ones_count() {
    for width in WIDTHS {
        let corner = BlockPos::new(width as i32 - 1, 8, width as i32 - 1);
        let (mut game, loader) = meshed(settings(width), 8, corner);
        assert_eq!(remeshed_by(&mut game, corner + ivec3(-7, 0, -7), "stone"), 1);
        assert_eq!(remeshed_by(&mut game, corner + ivec3(0, 0, -7), "stone"), 2);
        assert_eq!(remeshed_by(&mut game, corner, "stone"), 4);
        assert_equals_a_fresh_build(&mut game, loader, BlockBox::around(corner, 16));
    }
}

#[test]
fn a_small_edit_is_meshed_in_its_own_frame_ahead_of_streaming() {
    for width in WIDTHS {
        let (mut game, _) = meshed(settings(width), 8, BlockPos::default());
        game.world_mut().resource_mut::<FrameBudget>().time = Duration::ZERO;
        game.loader(Vec3::X * 3000.0, 600);
        let above_ground = BlockBox::new((-8, 9, -8), (8, 30, 8));
        let mut last = BlockPos::new(0, 20, 0);
        for frame in 0..200 {
            let pos = BlockPos::new(frame % 3 - 1, 15 + frame % 2, frame % 5 - 2);
            game.place(last, "air");
            game.place(pos, "stone");
            game.update();
            assert_eq!(cube_faces(&mut game, above_ground), HashSet::from(Face::ALL.map(|face| (pos, face))));
            last = pos;
        }
        assert!(!game.is_idle());
    }
}

#[test]
fn meshes_keep_arriving_under_a_huge_edit_in_every_frame() {
    for width in WIDTHS {
        let (mut game, loader) = meshed(settings(width), 8, BlockPos::default());
        let mut rng = fastrand::Rng::with_seed(7);
        let (mut last, mut frames, mut arrivals) = (drawn(&mut game, middle()), 0, 0);
        game.until("meshes have arrived five times", |game| {
            let state = ["dirt", "sand", "planks", "bricks", "gravel"][frames % 5];
            game.fill(BlockBox::new((-24, 6, -24), (rng.i32(20..30), 8, rng.i32(20..30))), state);
            let current = drawn(game, middle());
            (frames, arrivals) = (frames + 1, arrivals + usize::from(current != last));
            last = current;
            frames >= 200 && arrivals >= 5
        });
        game.settle();
        assert_equals_a_fresh_build(&mut game, loader, middle());
    }
}

#[test]
fn every_frame_shows_all_of_an_edit_with_its_light_or_none_of_it() {
    for width in WIDTHS {
        let (mut game, _) = meshed(settings(width).with_sky(false), 8, BlockPos::default());
        game.place((-3, 8, 0), "lamp");
        game.place((3, 8, 0), "lamp");
        game.settle();
        // Each edit removes light that the other lamp must then spread back over.
        for (area, state) in [
            (BlockBox::new((3, 8, 0), (3, 8, 0)), "air"),
            (BlockBox::new((-1, 8, -16), (15, 40, 15)), "lava"),
            (BlockBox::new((-1, 8, -16), (15, 40, 15)), "air"),
        ] {
            let mut seen = vec![drawn(&mut game, middle())];
            game.fill(area, state);
            game.until("the edit is meshed", |game| {
                seen.push(drawn(game, middle()));
                seen.dedup();
                game.is_idle()
            });
            assert_eq!(seen.len(), 2, "filling {area:?} with {state}, width {width}");
        }
    }
}

#[test]
fn removing_the_last_block_leaves_no_mesh() {
    for width in WIDTHS {
        let (mut game, _) = meshed(settings(width), 0, BlockPos::default());
        for (state, meshes) in [("stone", 1), ("air", 0), ("water", 1), ("air", 0)] {
            game.place((5, 20, 5), state);
            game.update();
            assert_eq!(game.count::<TerrainMesh>(), meshes, "{state}");
        }
    }
}

#[test]
fn a_block_added_in_the_far_corner_of_a_subchunk_is_meshed_there() {
    for width in WIDTHS {
        let (mut game, _) = meshed(settings(width), 1, BlockPos::default());
        let corner = BlockPos::from(IVec3::splat(width as i32 - 1));
        game.place(corner, "stone");
        game.update();
        let faces = cube_faces(&mut game, BlockBox::around(corner, 4));
        assert_eq!(faces, HashSet::from(Face::ALL.map(|face| (corner, face))));
    }
}

#[test]
fn nothing_grows_over_a_thousand_remeshes_and_a_round_trip() {
    for width in WIDTHS {
        let (mut game, loader) = meshed(settings(width), 8, BlockPos::default());
        let mut size_after = |remeshes: usize| {
            for state in ["glass", "air"].into_iter().cycle().take(remeshes) {
                game.place((5, 70, 5), state);
                game.update();
            }
            game.round_trip(loader);
            (game.world().entity_count(), game.status(|status| status.stats()))
        };
        let baseline = size_after(2);
        assert_eq!(size_after(1000), baseline);
    }
}

#[test]
fn a_scene_far_from_the_origin_has_the_same_quads() {
    for width in WIDTHS {
        let [near, far] = [0, 1 << 20].map(|x| -> Vec<Drawn> {
            let center = BlockPos::new(x, 8, 0);
            let (mut game, _) = meshed(settings(width), 8, center);
            for (step, state) in (-3..).zip(["stairs", "torch", "water", "glass", "fence", "leaves", "lamp"]) {
                game.place(center + ivec3(step, 0, step / 2), state);
            }
            game.settle();
            let mut quads = drawn(&mut game, BlockBox::around(center, 20));
            quads.iter_mut().for_each(|quad| quad.origin.x -= x);
            quads
        });
        assert!(near.len() > 50);
        assert_same(&far, &near, "far against near");
    }
}
