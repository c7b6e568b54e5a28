//! A scripted character crosses generated terrain while it streams.

use super::{position, simulation, walk};
use crate::support::Game;
use bevy::prelude::*;
use bevy_strata::{bevy_rapier3d::prelude::*, physics::TerrainCollider, prelude::*};

const DISTANCE: f32 = 2000.0;
const STRIDE: f32 = 0.25;
const RADIUS: f32 = 0.3;
const HALF_HEIGHT: f32 = 0.9;
/// The middle of the row of blocks at z = 0.
const LANE: f32 = 0.5;

/// The top of the highest solid block in the lane. The character keeps above it, so it goes over
/// trees and overhangs, and nothing ever blocks its way up.
fn ground_at(game: &mut Game, x: f32) -> f32 {
    let x = x.floor() as i32;
    game.read(|voxels| {
        let surface = voxels.surface_height(x, 0).unwrap().unwrap();
        let is_solid = |&y: &i32| voxels.registry().info(voxels.block((x, y, 0)).unwrap()).is_solid();
        (0..=surface).rev().find(is_solid).unwrap() as f32 + 1.0
    })
}

/// Climbs what is ahead, steps over onto it, and otherwise walks under a steady downward push.
fn next_stride(feet: f32, here: f32, ahead: f32) -> Vec3 {
    match (ahead > here, feet - here.max(ahead)) {
        (true, clearance) if clearance < 0.03 => Vec3::Y * (0.1 - clearance).min(STRIDE),
        (true, _) => Vec3::X * STRIDE,
        (false, clearance) if clearance > 0.1 => Vec3::new(STRIDE, -0.4, 0.0),
        (false, _) => Vec3::new(STRIDE, -0.05, 0.0),
    }
}

#[test]
fn a_character_walks_2000_blocks_without_sinking_or_sticking() {
    let mut game = simulation(16, WorldSource::default());
    let start = BlockPos::new(8, 0, 0);
    let hold = game.hold(start.into());
    let feet = (7..=9).map(|x| ground_at(&mut game, x as f32)).fold(0.0, f32::max) + 0.1;
    let parts = (
        RigidBody::KinematicPositionBased,
        Collider::capsule_y(HALF_HEIGHT - RADIUS, RADIUS),
        // As the manual advises.
        KinematicCharacterController { min_slope_slide_angle: -1.0, ..default() },
        ChunkLoader::headless(),
        Transform::from_xyz(8.5, feet + HALF_HEIGHT, LANE),
    );
    let character = game.world_mut().spawn(parts).id();
    game.release(hold);

    let (mut steps, mut flat_steps, mut most_colliders) = (0, 0, 0);
    while position(&game, character).x < 8.5 + DISTANCE {
        let at = position(&game, character);
        let [behind, here, ahead] = [-RADIUS, 0.0, RADIUS + STRIDE + 0.05].map(|dx| ground_at(&mut game, at.x + dx));
        let feet = at.y - HALF_HEIGHT;
        assert!(feet > here - 0.02, "it has sunk at {at}, where the ground is at y = {here}");
        assert!(steps < 40_000, "it is trapped at {at}");

        walk(&mut game, character, next_stride(feet, here, ahead) + Vec3::Z * (LANE - at.z));
        let is_on_flat = behind == here && here == ahead && feet < here + 0.1;
        let is_slow = is_on_flat && position(&game, character).x - at.x < STRIDE / 2.0;
        assert!(!is_slow, "it sticks on flat ground at {at}");
        steps += 1;
        flat_steps += u32::from(is_on_flat);
        most_colliders = most_colliders.max(game.count::<TerrainCollider>());
    }
    println!("{steps} steps, {flat_steps} on flat ground; {most_colliders} colliders");
    assert!(flat_steps > 2000);
    assert!(most_colliders < 200);
    assert!(!game.status(|status| status.is_loaded(start)));
}
