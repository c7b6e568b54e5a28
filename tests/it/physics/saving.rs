//! Bodies that unload and return with their chunk.

use super::{Floor, assert_rests_at, cube, is_held, position, simulate_all, simulation, spawn_body};
use crate::support::Game;
use bevy::prelude::*;
use bevy_strata::{bevy_rapier3d::prelude::*, prelude::*};

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(SavedWithChunk)]
struct Barrel;

fn yard() -> BlockBox {
    BlockBox::new((-24, 0, -8), (23, 0, 7))
}

fn game_with_barrels(floor: &Floor) -> Game {
    let mut game = simulation(16, floor.source());
    game.register_type::<Barrel>().register_type::<RigidBodyDisabled>();
    game.add_observer(|add: On<Add, Barrel>, mut commands: Commands| {
        commands.entity(add.entity).insert(cube(1.0));
    });
    game
}

/// From west to east.
fn barrels(game: &mut Game) -> Vec<Entity> {
    let ecs = game.world_mut();
    let mut found: Vec<_> = ecs.query_filtered::<Entity, With<Barrel>>().iter(ecs).collect();
    found.sort_by_key(|&barrel| position(game, barrel).x as i32);
    found
}

#[test]
fn resting_bodies_keep_no_chunk_loaded_and_return_where_they_were() {
    let mut game = game_with_barrels(&Floor::of(&["stone"]));
    let mut hold = game.hold(yard());
    let spots = [-20.0, -10.0, 0.0, 10.0, 20.0].map(|x| Vec3::new(x, 1.5, 0.0));
    for spot in spots {
        spawn_body(&mut game, spot + Vec3::Y, Barrel);
    }
    for round in 0..3 {
        let bodies = barrels(&mut game);
        assert_eq!(bodies.len(), spots.len(), "round {round}");
        simulate_all(&mut game, &bodies, 90, |_| {});
        for (body, spot) in bodies.into_iter().zip(spots) {
            assert!(position(&game, body).distance(spot) < 0.1, "round {round}: {}", position(&game, body));
        }
        game.release(hold);
        assert_eq!((game.count::<Barrel>(), game.status(|status| status.stats().chunks)), (0, 0), "round {round}");
        hold = game.hold(yard());
    }
}

#[test]
fn a_body_that_unloads_while_it_is_held_is_free_when_it_returns() {
    let floor = Floor::of(&["stone"]);
    floor.stall(true);
    let mut game = game_with_barrels(&floor);
    let hold = game.world_mut().spawn(KeepLoaded(yard())).id();
    let body = spawn_body(&mut game, Vec3::new(0.0, 4.0, 0.0), Barrel);
    game.until("the body is held", |game| is_held(game, body));
    game.world_mut().despawn(hold);
    game.until("the body has unloaded", |game| game.count::<Barrel>() == 0);

    floor.stall(false);
    game.hold(yard());
    let [body] = barrels(&mut game)[..] else { panic!("there is not one barrel") };
    assert_rests_at(&mut game, body, 1.5, "a body that was held");
}
