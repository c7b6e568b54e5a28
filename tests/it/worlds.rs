//! Several worlds in one app.

use crate::support::{Game, WIDTHS, flat, record, recorded, settings};
use bevy::prelude::*;
use bevy_strata::{
    meshing::TerrainMesh,
    prelude::*,
    world::{Chunk, Subchunk},
};

/// Spawns a world of stone below `y = ground`, with a loader at its origin.
fn spawn_world(game: &mut Game, settings: VoxelSettings, ground: i32, at: Transform) -> Entity {
    let world = game.world_mut().spawn((VoxelWorld::new(settings), flat(ground), at)).id();
    game.world_mut().spawn((ChunkLoader::default(), InWorld(world), ChildOf(world)));
    world
}

#[test]
fn each_world_has_its_own_settings_source_place_and_edits() {
    let mut game = Game::with(settings(16), flat(8), record::<BlockChanged>);
    game.loader(Vec3::ZERO, 32);
    game.settle();
    let dark = settings(32).with_min_y(-64).with_sky(false);
    let cave = spawn_world(&mut game, dark, -20, Transform::from_xyz(5000.0, 0.0, 0.0));
    let island = spawn_world(&mut game, settings(64), 30, Transform::from_xyz(0.0, 200.0, 0.0));
    game.settle();
    let (worlds, lamp) = ([game.world_entity(), cave, island], game.block("lamp"));
    game.edit(|mut voxels| voxels.in_world_mut(cave).set((0, 40, 0), lamp)).unwrap();
    game.settle();

    let changed: Vec<_> = recorded::<BlockChanged>(&mut game).iter().map(|change| change.world).collect();
    assert_eq!(changed, [cave]);
    game.read(|voxels| {
        let views = worlds.map(|world| voxels.in_world(world));
        assert_eq!(views.map(|view| view.layout().unwrap().width()), WIDTHS);
        assert_eq!(views.map(|view| view.surface_height(3, 3).unwrap()), [Some(7), Some(-21), Some(29)]);
        assert_eq!(views.map(|view| view.block((0, 40, 0)).unwrap()), [Block::AIR, lamp, Block::AIR]);
        let lights = views.map(|view| view.light((-1, 40, 0)).unwrap());
        assert_eq!(lights.map(|light| (light.sky(), light.block())), [(15, 0), (0, 14), (15, 0)]);
        let down = Ray3d::new(vec3(3.5, 300.0, 3.5), Dir3::NEG_Y);
        let distances = views.map(|view| view.raycast(down, 400.0).hit().map(|hit| hit.distance));
        assert_eq!(distances, [Some(292.0), None, Some(70.0)]);
    });
}

#[test]
fn a_loader_or_a_hold_serves_only_its_own_world() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(8));
        let other = spawn_world(&mut game, settings(width), 8, Transform::IDENTITY);
        let [origin, east, west] = [0, 500, -500].map(|x| BlockPos::new(x, 0, 0));
        game.world_mut().spawn((KeepLoaded(east.into()), InWorld(other)));
        game.hold(west.into());
        let loaded = [game.world_entity(), other]
            .map(|world| game.read(|voxels| [origin, east, west].map(|pos| voxels.in_world(world).block(pos).is_ok())));
        assert_eq!(loaded, [[false, false, true], [true, true, false]]);
    }
}

#[test]
fn a_despawned_world_takes_only_its_own_entities_along() {
    for width in WIDTHS {
        let mut game = Game::new(settings(width), flat(8));
        game.loader(Vec3::ZERO, 32);
        game.settle();
        let counts = |game: &mut Game| [game.count::<Chunk>(), game.count::<TerrainMesh>(), game.count::<ChildOf>()];
        let alone = counts(&mut game);
        let other = spawn_world(&mut game, settings(width), 20, Transform::IDENTITY);
        game.settle();
        assert_eq!(counts(&mut game)[0], 2 * alone[0]);
        game.edit(|mut voxels| voxels.in_world_mut(other).attach((0, 19, 0), Name::new("marker"))).unwrap();
        game.release(other);
        assert_eq!(counts(&mut game), alone);
        assert_eq!(game.read(|voxels| voxels.in_world(other).block((0, 0, 0))), Err(AccessError::NoWorld));
        assert_eq!(game.state_at((0, 0, 0)), "stone");
    }
}

fn assert_placed_as_bevy_would(game: &mut Game) {
    let ecs = game.world_mut();
    let mut children = ecs.query::<(&ChildOf, &Transform, &GlobalTransform)>();
    assert!(children.iter(ecs).count() > 9);
    for (child, local, global) in children.iter(ecs) {
        assert_eq!(*global, ecs.get::<GlobalTransform>(child.parent()).unwrap().mul_transform(*local));
    }
}

#[test]
fn streaming_places_its_chunks_without_propagating_the_whole_world() {
    let mut game = Game::new(settings(16), flat(8));
    let world = game.world_entity();
    game.world_mut().entity_mut(world).insert(Transform::from_xyz(5.0, 6.0, 7.0).looking_to(Vec3::X, Vec3::Y));
    let loader = game.loader(Vec3::ZERO, 32);
    game.settle();
    let placed_at = |game: &Game| game.world().entity(world).get_ref::<GlobalTransform>().unwrap().last_changed();
    let before = placed_at(&game);
    game.teleport(loader, Vec3::X * 200.0);
    game.settle();
    assert_eq!(placed_at(&game), before);
    assert_placed_as_bevy_would(&mut game);

    for step in 1..40 {
        game.teleport(world, Vec3::Z * (step / 2 * 8) as f32);
        game.update();
        assert_placed_as_bevy_would(&mut game);
    }
}

#[test]
fn a_transform_that_a_game_gives_to_new_subchunks_is_propagated() {
    let mut game = Game::new(settings(16), flat(8));
    game.add_observer(|add: On<Add, Subchunk>, mut commands: Commands| {
        commands.entity(add.entity).insert(Transform::from_xyz(1.0, 2.0, 3.0));
    });
    game.loader(Vec3::X * 100.0, 32);
    game.settle();
    assert_placed_as_bevy_would(&mut game);
}
