//! Rays through the block grid.

use crate::support::{Game, WIDTHS, flat, settings};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{access::RayHit, prelude::*};

/// Runs `test` at every width, on stone below `y = ground` with x and z loaded from -64 to 63.
fn at_every_width(ground: i32, blocks: &[((i32, i32, i32), &str)], test: impl Fn(Voxels)) {
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(ground));
        game.hold(BlockBox::new((-64, 0, -64), (63, 0, 63)));
        blocks.iter().for_each(|&(pos, state)| game.place(pos, state));
        game.read(&test);
    }
}

fn ray(origin: Vec3, direction: Vec3) -> Ray3d {
    Ray3d::new(origin, Dir3::new(direction).unwrap())
}

#[track_caller]
fn assert_hit(result: RayResult, pos: (i32, i32, i32), face: Face, distance: f32) -> RayHit {
    let hit = result.hit().unwrap_or_else(|| panic!("expected a hit, but got {result:?}"));
    assert_eq!((hit.pos, hit.face), (BlockPos::from(pos), Some(face)));
    assert!((hit.distance - distance).abs() < 1e-3, "{hit:?} is not at {distance}");
    hit
}

#[test]
fn a_ray_from_whole_numbers_hits_the_block_beneath() {
    at_every_width(1, &[], |voxels| {
        for zero in [0.0, -0.0] {
            let down = ray(vec3(zero, 10.0, zero), vec3(zero, -1.0, zero));
            let hit = assert_hit(voxels.raycast(down, 20.0), (0, 0, 0), Face::PosY, 9.0);
            assert_eq!((hit.point, hit.adjacent()), (Vec3::Y, Some(BlockPos::new(0, 1, 0))));
            assert_eq!(hit.block, voxels.registry().get("stone").unwrap());
            assert_hit(voxels.raycast(down, 9.0), (0, 0, 0), Face::PosY, 9.0);
            assert_eq!(voxels.raycast(down, 8.99), RayResult::Miss);
        }
    });
}

#[test]
fn a_ray_hits_in_a_negative_direction_and_on_a_grazed_corner() {
    at_every_width(0, &[((-1, 0, 0), "stone"), ((1, 0, 0), "stone")], |voxels| {
        assert_hit(voxels.raycast(ray(Vec3::splat(0.5), Vec3::NEG_X), 5.0), (-1, 0, 0), Face::PosX, 0.5);
        let grazing = vec3(1.0, 0.98, 0.0);
        assert_hit(voxels.raycast(ray(Vec3::splat(0.5), grazing), 5.0), (1, 0, 0), Face::NegX, grazing.length() / 2.0);
        assert_eq!(voxels.raycast(ray(Vec3::splat(0.5), vec3(0.98, 1.0, 0.0)), 5.0), RayResult::Miss);
    });
}

#[test]
fn a_ray_that_starts_inside_a_block_has_no_face() {
    at_every_width(8, &[], |voxels| {
        let hit = voxels.raycast(ray(vec3(-0.5, 3.5, 0.5), Vec3::ONE), 5.0).hit().unwrap();
        assert_eq!((hit.pos, hit.distance, hit.face, hit.adjacent()), (BlockPos::new(-1, 3, 0), 0.0, None, None));
    });
}

#[test]
fn a_ray_meets_the_shape_of_a_block_and_not_its_cell() {
    at_every_width(8, &[((2, 8, 0), "slab"), ((4, 8, 0), "fence"), ((7, 8, 0), "stone")], |voxels| {
        assert_hit(voxels.raycast(ray(vec3(2.5, 12.0, 0.5), Vec3::NEG_Y), 9.0), (2, 8, 0), Face::PosY, 3.5);
        let east = |y, z| voxels.raycast(ray(vec3(0.0, y, z), Vec3::X), 9.0);
        assert_hit(east(8.25, 0.5), (2, 8, 0), Face::NegX, 2.0);
        assert_hit(east(8.75, 0.5), (4, 8, 0), Face::NegX, 4.375);
        assert_hit(east(8.75, 0.1), (7, 8, 0), Face::NegX, 7.0);
    });
}

#[test]
fn a_filter_chooses_what_a_ray_can_hit() {
    at_every_width(8, &[((2, 8, 0), "water"), ((4, 8, 0), "glass"), ((6, 8, 0), "stone")], |voxels| {
        let east = ray(vec3(0.0, 8.5, 0.5), Vec3::X);
        assert_hit(voxels.raycast(east, 9.0), (4, 8, 0), Face::NegX, 4.0);
        assert_hit(voxels.raycast_where(east, 9.0, |_, info| info.fluid().is_some()), (2, 8, 0), Face::NegX, 2.0);
        assert_hit(voxels.raycast_where(east, 9.0, |pos, _| pos.x > 4), (6, 8, 0), Face::NegX, 6.0);
        assert_eq!(voxels.raycast_where(east, 9.0, |_, _| false), RayResult::Miss);
    });
}

#[test]
fn an_endless_ray_ends_where_the_loaded_world_does() {
    at_every_width(8, &[], |voxels| {
        let cast = |origin, direction| voxels.raycast(ray(origin, direction), f32::INFINITY);
        let eye = vec3(0.5, 20.5, 0.5);
        for (direction, x, expected) in [(Vec3::X, 64, 63.5), (Vec3::NEG_X, -65, 64.5)] {
            let RayResult::Unloaded { pos, distance, .. } = cast(eye, direction) else { panic!("it went on") };
            assert_eq!((pos, distance), (BlockPos::new(x, 20, 0), expected));
        }
        assert_eq!(voxels.raycast(ray(eye, Vec3::X), 60.0), RayResult::Miss);
        assert_eq!(cast(eye, Vec3::Y), RayResult::Miss);
        assert_eq!(cast(eye.with_y(500.0), Vec3::X), RayResult::Miss);
        assert_hit(cast(eye.with_y(500.0), Vec3::NEG_Y), (0, 7, 0), Face::PosY, 492.0);
    });
}

#[test]
fn a_ray_that_makes_no_sense_is_invalid() {
    at_every_width(8, &[], |voxels| {
        let (eye, down) = (DVec3::new(0.5, 20.5, 0.5), DVec3::NEG_Y);
        for (origin, direction, range) in [
            (eye.with_x(f64::NAN), down, 50.0),
            (eye.with_y(f64::INFINITY), down, 50.0),
            (eye, DVec3::ZERO, 50.0),
            (eye, down.with_z(f64::NAN), 50.0),
            (eye, down, f64::NAN),
            (eye, down, -1.0),
        ] {
            assert_eq!(voxels.raycast_local(origin, direction, range, |_, _| true), RayResult::Invalid);
        }
        assert_eq!(voxels.raycast(ray(Vec3::NAN, Vec3::NEG_Y), 50.0), RayResult::Invalid);
        assert_hit(voxels.raycast_local(eye, down * 9.0, 50.0, |_, _| true), (0, 7, 0), Face::PosY, 12.5);
    });
}

#[test]
fn rays_and_loaders_respect_a_moved_turned_and_scaled_world() {
    let turn = Quat::from_euler(EulerRot::YXZ, 1.0, 0.4, 0.0);
    let placement = Transform::from_xyz(100.0, 50.0, -20.0).with_rotation(turn).with_scale(Vec3::splat(2.0));
    for width in WIDTHS {
        let mut game = Game::with(settings(width), flat(8), |app| _ = app.insert_on_default_world(placement));
        let eye = placement.transform_point(vec3(300.5, 10.5, 40.5));
        game.loader(eye, 16);
        game.settle();
        assert!(!game.status(|status| status.is_loaded(BlockPos::containing(eye))));
        game.place((305, 10, 40), "stone");
        game.read(|voxels| {
            assert_eq!(voxels.block_pos_at(eye), BlockPos::new(300, 10, 40));
            let hit = assert_hit(voxels.raycast(ray(eye, turn * Vec3::X), 9.5), (305, 10, 40), Face::NegX, 9.0);
            assert!(hit.point.distance(placement.transform_point(vec3(305.0, 10.5, 40.5))) < 1e-2);
            assert_eq!(voxels.raycast(ray(eye, turn * Vec3::X), 8.5), RayResult::Miss);
        });
    }
}
