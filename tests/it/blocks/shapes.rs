//! Shapes that are not drawn.

use super::info;
use crate::{
    meshes::cube_faces,
    support::{Game, flat, settings},
};
use bevy::prelude::*;
use bevy_strata::prelude::*;

#[test]
fn an_invisible_wall_is_solid_lets_light_through_and_hides_nothing() {
    let (mut game, center) = (Game::new(settings(16), flat(8)), BlockPos::new(4, 20, 4));
    let registry = game.world().resource::<BlockRegistry>().clone();
    registry.define(BlockDefinition::new("fence_off").model("invisible")).unwrap();
    let wall = info(&registry, "fence_off");
    assert!(wall.is_solid() && wall.has_shape() && !wall.is_air());

    game.loader(Vec3::ZERO, 32);
    game.settle();
    game.fill(BlockBox::around(center, 1), "fence_off");
    game.place(center, "lamp");
    game.settle();
    assert_eq!(cube_faces(&mut game, BlockBox::around(center, 3)).len(), 6);
    let light = game.read(|voxels| voxels.light(center + IVec3::new(1, -2, 0))).unwrap();
    assert_eq!((light.sky(), light.block()), (15, 12));
}
