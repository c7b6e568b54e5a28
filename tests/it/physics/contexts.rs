//! A world's colliders are in its rapier context, and a body that has none in its own is reported.

use super::{Floor, assert_rests_at, cube, mesh_cube, simulate, simulation, spawn_body};
use crate::support::{Game, logged};
use bevy::prelude::*;
use bevy_strata::bevy_rapier3d::prelude::*;

const ABOVE_THE_FLOOR: Vec3 = Vec3::new(5.5, 2.0, 5.5);

fn new_context(game: &mut Game) -> RapierContextEntityLink {
    RapierContextEntityLink(game.world_mut().spawn(RapierContextSimulation::default()).id())
}

#[test]
fn colliders_follow_their_world_to_another_context_and_back() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let (world, link) = (game.world_entity(), new_context(&mut game));
    let body = spawn_body(&mut game, ABOVE_THE_FLOOR, cube(1.0));
    assert_rests_at(&mut game, body, 1.5, "in the default context");

    game.world_mut().entity_mut(world).insert(link);
    game.world_mut().entity_mut(body).insert(link);
    let mesh = spawn_body(&mut game, ABOVE_THE_FLOOR + Vec3::X * 3.0, (mesh_cube(1.0), link));
    assert_rests_at(&mut game, body, 1.5, "moved with its world");
    assert_rests_at(&mut game, mesh, 1.5, "a mesh in the new context");

    game.world_mut().entity_mut(world).remove::<RapierContextEntityLink>();
    let body = spawn_body(&mut game, ABOVE_THE_FLOOR, cube(1.0));
    assert_rests_at(&mut game, body, 1.5, "back in the default context");
}

#[test]
fn a_context_without_a_world_is_reported() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let link = new_context(&mut game);
    let body = spawn_body(&mut game, ABOVE_THE_FLOOR, (cube(1.0), link));
    simulate(&mut game, body, 5);
    let message = format!("body {body} falls through the terrain, because its rapier context {} has no world", link.0);
    assert!(!logged(&message).is_empty());
}

#[test]
fn a_world_linked_to_something_that_is_no_context_is_reported() {
    let mut game = simulation(16, Floor::of(&["stone"]).source());
    let (world, stranger) = (game.world_entity(), game.world_mut().spawn_empty().id());
    game.world_mut().entity_mut(world).insert(RapierContextEntityLink(stranger));
    let body = spawn_body(&mut game, ABOVE_THE_FLOOR, cube(1.0));
    simulate(&mut game, body, 5);
    assert!(!logged(&format!("names {stranger}, which is not a rapier context")).is_empty());
}
