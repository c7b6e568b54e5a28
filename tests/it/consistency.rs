//! The self-check passes on a sound world, and finds each kind of damage.

use crate::support::{Game, flat, settings};
use bevy::{ecs::entity_disabling::Disabled, prelude::*};
use bevy_strata::{
    coords::ChunkPos,
    prelude::*,
    storage::BlockStorage,
    streaming::check_consistency,
    world::{BlockEntity, Chunk},
};

fn sound_world() -> Game {
    let mut game = Game::new(settings(16), flat(8));
    game.hold(BlockPos::new(0, 0, 0).into());
    game.assert_consistent();
    game
}

fn chunk_at(game: &mut Game, x: i32) -> (Entity, Chunk) {
    let ecs = game.world_mut();
    let mut chunks = ecs.query::<(Entity, &Chunk)>();
    let (entity, chunk) = chunks.iter(ecs).find(|(_, chunk)| chunk.pos() == ChunkPos::new(x, 0)).unwrap();
    (entity, chunk.clone())
}

fn write_behind_the_worlds_back(game: &mut Game) {
    let (stone, (_, chunk)) = (game.block("stone"), chunk_at(game, 0));
    game.world_mut().get_mut::<BlockStorage>(chunk.subchunks()[2]).unwrap().set(UVec3::ONE, stone);
}

fn attach(game: &mut Game, x: i32) -> Entity {
    game.edit(|mut voxels| voxels.attach((x, 7, 0), Name::new("owner"))).unwrap()
}

#[track_caller]
fn assert_found(game: &mut Game, what: &str) {
    let found = check_consistency(game.world_mut()).unwrap_err();
    assert_eq!(found.world, game.world_entity());
    assert!(found.what.contains(what), "{found}");
}

#[test]
fn stale_heights_are_found() {
    let mut game = sound_world();
    write_behind_the_worlds_back(&mut game);
    assert_found(&mut game, "stale heights");
}

#[test]
fn a_chunk_in_the_wrong_place_is_found() {
    let mut game = sound_world();
    let ((entity, _), (_, other)) = (chunk_at(&mut game, 0), chunk_at(&mut game, 1));
    game.world_mut().entity_mut(entity).insert(other);
    assert_found(&mut game, "another position");
}

#[test]
fn stale_neighbours_are_found() {
    let mut game = sound_world();
    let (entity, at_the_rim) = chunk_at(&mut game, 1);
    game.hold(BlockPos::new(16, 0, 0).into());
    game.world_mut().entity_mut(entity).insert(at_the_rim);
    assert_found(&mut game, "stale neighbours");
}

#[test]
fn a_block_entity_of_another_block_is_found() {
    let mut game = sound_world();
    let [first, second] = [0, 1].map(|x| attach(&mut game, x));
    game.assert_consistent();
    let copy = game.world().get::<BlockEntity>(first).unwrap().clone();
    game.world_mut().entity_mut(second).insert(copy);
    assert_found(&mut game, "stray");
}

#[test]
fn disabled_chunks_and_block_entities_are_sound() {
    let mut game = sound_world();
    for entity in [attach(&mut game, 0), chunk_at(&mut game, 0).0] {
        game.world_mut().entity_mut(entity).insert(Disabled);
        game.assert_consistent();
    }
}

/// It is logged once in a process, so no other test may update a damaged world.
#[cfg(debug_assertions)]
#[test]
fn a_debug_build_logs_damage_by_itself() {
    let mut game = sound_world();
    write_behind_the_worlds_back(&mut game);
    let two_rounds = 2 * (game.count::<Chunk>() + 1);
    (0..two_rounds).for_each(|_| game.update());
    let errors = crate::support::logged("is inconsistent");
    assert!(matches!(&errors[..], [one] if one.contains("stale heights")), "{errors:?}");
}
