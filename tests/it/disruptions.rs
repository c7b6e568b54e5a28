//! A running world copes with a game that despawns its chunks or redefines its blocks.

use crate::{
    meshes::{assert_same, drawn},
    support::{Game, WIDTHS, flat, record, recorded, settings},
};
use bevy::prelude::*;
use bevy_strata::{coords::ChunkPos, prelude::*, streaming::ChunkUnloaded, world::Chunk};

const POS: BlockPos = BlockPos::new(15, 8, 3);

/// The chunk at the origin, one of its subchunks, and a chunk that is not ready.
fn victims(game: &mut Game) -> [Entity; 3] {
    let ecs = game.world_mut();
    let mut chunks = ecs.query::<(Entity, &Chunk)>();
    let (middle, chunk) = chunks.iter(ecs).find(|(_, chunk)| chunk.pos() == ChunkPos::new(0, 0)).unwrap();
    let (rim, _) = chunks.iter(ecs).find(|(_, chunk)| !chunk.is_ready()).unwrap();
    [middle, chunk.subchunks()[0], rim]
}

#[test]
fn a_despawned_chunk_returns_with_its_edits_and_later_unloads() {
    let area = BlockBox::around(POS, 16);
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(8));
        let loader = game.loader(Vec3::ZERO, 32);
        game.settle();
        let chunks = game.count::<Chunk>();
        for victim in 0..3 {
            game.place(POS, "lamp");
            game.settle();
            let meshes = drawn(&mut game, area);
            // The despawn comes before light and meshes have seen this edit.
            game.place(POS, "air");
            let victim = victims(&mut game)[victim];
            game.release(victim);
            assert_eq!((game.state_at(POS).as_str(), game.count::<Chunk>()), ("air", chunks));
            assert_eq!(game.read(|voxels| voxels.light(POS + IVec3::X)).unwrap().block(), 0);
            game.assert_consistent();

            game.place(POS, "lamp");
            game.settle();
            assert_same(&drawn(&mut game, area), &meshes, "after a despawn");
        }
        game.release(loader);
        assert_eq!(game.count::<Chunk>(), 0);
    }
}

#[test]
fn a_new_emission_relights_in_place_and_unloads_nothing() {
    for width in WIDTHS {
        let mut game = Game::with(settings(width), flat(8), record::<ChunkUnloaded>);
        let registry = game.world().resource::<BlockRegistry>().clone();
        let define = |name: &str, level| registry.define(BlockDefinition::new(name).emission(level)).unwrap();
        define("cinder", 0);
        define("placed_nowhere", 0);
        game.hold(BlockBox::around(POS, 16));
        game.place(POS, "cinder");
        for level in [12, 15, 3, 0] {
            define("placed_nowhere", level);
            game.settle();
            define("cinder", level);
            game.settle();
            for distance in 0..16 {
                let light = game.read(|voxels| voxels.light(POS + IVec3::X * i32::from(distance))).unwrap();
                assert_eq!(light.block(), level.saturating_sub(distance), "level {level}, {distance} blocks away");
            }
        }
        assert!(recorded::<ChunkUnloaded>(&mut game).is_empty());
        game.assert_consistent();
    }
}
