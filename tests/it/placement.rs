//! Every conversion between a world and global space agrees on where a point is.

use crate::support::{Game, flat, settings};
use bevy::{math::DVec3, prelude::*};
use bevy_strata::{coords::Placement, prelude::*};
use fastrand::Rng;

const SHIFTS: [f32; 6] = [0.0, 1e4, -1e4, 1e6, 1e8, -1e8];

fn floor_around_the_origin() -> Game {
    let mut game = Game::new(settings(16), flat(8));
    game.hold(BlockBox::around((0, 0, 0), 24));
    game
}

#[test]
fn a_ray_a_hair_beside_a_border_hits_the_block_beneath_it() {
    let mut game = floor_around_the_origin();
    let hairs = [0.0, 1e-300, 1e-17, 1e-16, 1e-15, 1e-12, 1e-7].into_iter().flat_map(|hair: f64| [hair, -hair]);
    for along in hairs.flat_map(|hair| [-16.0, -1.0, 0.0, 1.0, 16.0].map(|border| border + hair)) {
        for origin in [[along, 120.0, 0.5], [0.5, 120.0, along], [along, 500.0, along]].map(DVec3::from) {
            let result =
                game.read(|voxels| voxels.raycast_local(origin, DVec3::NEG_Y, 600.0, |_, info| info.has_shape()));
            let beneath = BlockPos::containing_exactly(origin.with_y(7.5));
            assert_eq!(result.hit().map(|hit| (hit.pos, hit.face)), Some((beneath, Some(Face::PosY))), "{origin}");
        }
    }
}

#[test]
fn rays_and_points_find_the_same_block_in_a_shifted_and_scaled_world() {
    let mut game = floor_around_the_origin();
    let world = game.world_entity();
    for (shift, scale) in SHIFTS.into_iter().flat_map(|shift| [1.0, 0.75, 3.0].map(|scale| (shift, scale))) {
        let transform = Transform::from_xyz(shift, 0.0, 0.0).with_scale(Vec3::new(scale, 1.0, 1.0));
        game.world_mut().entity_mut(world).insert(transform);
        game.update();
        // Floats are 8 apart at the largest shift.
        for offset in [-16.0_f32, -8.0, 0.0, 8.0, 16.0] {
            let point = Vec3::new(shift + offset, 7.5, 0.5);
            let expected = BlockPos::new((offset / scale).floor() as i32, 7, 0);
            let ray = Ray3d::new(point.with_y(50.0), Dir3::NEG_Y);
            let found = game.read(|voxels| (voxels.block_pos_at(point), voxels.raycast(ray, 60.0).hit().unwrap().pos));
            assert_eq!(found, (expected, expected), "shift {shift}, scale {scale}");
        }
    }
}

#[test]
fn a_point_that_is_not_finite_is_out_of_bounds() {
    let mut game = floor_around_the_origin();
    for (axis, value) in (0..3).flat_map(|axis| [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(|value| (axis, value)))
    {
        let mut point = Vec3::ONE;
        point[axis] = value;
        let block = game.read(|voxels| voxels.block(voxels.block_pos_at(point)));
        assert!(matches!(block, Err(AccessError::OutOfBounds { .. })), "{point}: {block:?}");
    }
}

fn random_vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

#[test]
fn points_vectors_and_normals_convert_consistently_under_any_transform() {
    let mut rng = Rng::with_seed(1);
    for shift in SHIFTS.into_iter().cycle().take(300) {
        let (mirror, stretch) = (random_vector(&mut rng).signum(), random_vector(&mut rng).abs() * 4.0 + 0.25);
        let transform = Transform::from_translation(random_vector(&mut rng) * shift)
            .with_rotation(Quat::from_scaled_axis(random_vector(&mut rng) * 3.0))
            .with_scale(mirror * stretch);
        let placement = Placement::new(&GlobalTransform::from(transform));
        let block = BlockPos::containing(random_vector(&mut rng) * 1e6);
        let middle = block.as_ivec3().as_dvec3() + 0.5;
        assert_eq!(placement.block_at(placement.to_global(middle)), block, "{transform:?}");
        assert!(placement.to_local(placement.to_global(middle)).abs_diff_eq(middle, 1e-5), "{transform:?}");

        let vector = random_vector(&mut rng);
        let global = placement.vector_to_global(vector);
        assert!(global.as_vec3().abs_diff_eq(transform.rotation * (transform.scale * vector), 1e-4), "{transform:?}");
        assert!(placement.vector_to_local(global).abs_diff_eq(vector.as_dvec3(), 1e-9), "{transform:?}");

        let normal = placement.normal_to_global(vector);
        let in_plane = placement.vector_to_global(vector.as_dvec3().any_orthogonal_vector());
        assert!(normal.is_normalized() && normal.dot(in_plane).abs() < 1e-9 && normal.dot(global) > 0.0);
    }
}
