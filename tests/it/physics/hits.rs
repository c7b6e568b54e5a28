//! Shape casts and characters name the block that they hit.

use super::{simulation, spawn_character, stride};
use crate::support::{Game, flat};
use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_strata::{
    bevy_rapier3d::prelude::*,
    physics::{NeedsGround, TerrainCollider},
    prelude::*,
};

fn cast(game: &mut Game, shape: &Collider, from: Vec3, velocity: Vec3, target_distance: f32) -> Option<BlockPos> {
    let (shape, rotation) = (shape.clone(), Quat::from_rotation_y(1.0));
    let options = ShapeCastOptions { target_distance, ..ShapeCastOptions::with_max_time_of_impact(5.0) };
    let system = move |rapier: ReadRapierContext, terrain: Query<&TerrainCollider>| -> Option<BlockPos> {
        let (rapier, filter) = (rapier.single().unwrap(), QueryFilter::default());
        let (entity, hit) = rapier.cast_shape(from, rotation, velocity, &*shape.raw, options, filter)?;
        terrain.get(entity).unwrap().block_hit_by_shape(from, rotation, velocity, options, &hit)
    };
    game.world_mut().run_system_once(system).unwrap()
}

#[test]
fn a_character_names_the_block_it_lands_on_and_the_one_it_walks_into() {
    let mut game = simulation(16, flat(16));
    game.hold(BlockPos::new(11, 16, 6).into());
    game.fill(BlockBox::new((13, 16, 6), (13, 18, 6)), "stone");
    let character = spawn_character(&mut game, Vec3::new(11.5, 18.0, 6.5), None);
    let mut first_hit = |by: Vec3| {
        let collision = stride(&mut game, character, by, 1).collisions[0];
        game.world().get::<TerrainCollider>(collision.entity).unwrap().block_hit_by_character(&collision).unwrap()
    };
    assert_eq!(first_hit(Vec3::NEG_Y * 2.0), BlockPos::new(11, 15, 6));
    let wall = first_hit(Vec3::new(2.0, 0.2, 0.0));
    assert!(BlockBox::new((13, 16, 6), (13, 17, 6)).contains(wall), "it walked into {wall}");
}

#[test]
fn a_shape_cast_names_its_block() {
    let mut game = simulation(16, flat(16));
    game.hold(BlockPos::new(-8, 16, -8).into());
    game.place((-8, 16, -8), "slab");
    game.place((-6, 16, -8), "fence");
    game.world_mut().spawn((NeedsGround(4.0), Transform::from_xyz(-8.0, 17.0, -8.0)));
    for shape in [Collider::ball(0.1), Collider::cuboid(0.1, 0.1, 0.1)] {
        let above = Vec3::new(-10.5, 19.0, -4.5);
        game.until("casts hit the ground", |game| cast(game, &shape, above, Vec3::NEG_Y, 0.0).is_some());
        game.until("casts hit the slab", |game| {
            cast(game, &shape, Vec3::new(-7.5, 19.0, -7.5), Vec3::NEG_Y * 0.55, 0.0).is_some()
        });
        for (from, velocity, block) in [
            (above, Vec3::NEG_Y * 2.0, (-11, 15, -5)),
            (Vec3::new(-7.5, 19.0, -7.5), Vec3::NEG_Y, (-8, 16, -8)),
            (Vec3::new(-5.5, 16.5, -4.0), Vec3::NEG_Z * 3.0, (-6, 16, -8)),
        ] {
            for gap in [0.0, 0.05] {
                assert_eq!(cast(&mut game, &shape, from, velocity, gap), Some(BlockPos::from(block)), "from {from}");
            }
        }
    }
}
