//! Each plugin of the group can be added after it. One that is left out is not needed, or is named in the log.

use crate::support::{Game, flat, install_log, logged, settings};
use bevy::prelude::*;
use bevy_strata::{
    access::VoxelAccessPlugin,
    block::VoxelBlockPlugin,
    highlands::VoxelHighlandsPlugin,
    horizon::VoxelHorizonPlugin,
    light::VoxelLightPlugin,
    meshing::{TerrainMesh, VoxelMeshingPlugin},
    prelude::*,
    schedule::VoxelSchedulePlugin,
    settings::{Terrain, VoxelSettingsPlugin},
    store::VoxelStorePlugin,
    streaming::VoxelStreamingPlugin,
    world::{Chunk, VoxelWorldPlugin},
};
use std::any::type_name;

const POS: BlockPos = BlockPos::new(3, 8, 3);

fn without<P: Plugin>() -> Game {
    Game::with_plugins(VoxelPlugins.build().disable::<P>(), settings(16), flat(8), |_| {})
}

fn with_late<P: Plugin + Default>() -> Game {
    Game::with_plugins((VoxelPlugins.build().disable::<P>(), P::default()), settings(16), flat(8), |_| {})
}

/// Checks the default world, and one that is spawned after the plugins.
fn assert_worlds_load_light_and_keep_edits(game: &mut Game) {
    let second = game.world_mut().spawn((VoxelWorld::new(settings(16)), flat(8))).id();
    // Without a loader from the start, it would warn.
    game.world_mut().spawn((KeepLoaded(BlockPos::new(-999, 0, 0).into()), InWorld(second)));
    let lamp = game.block("lamp");
    for world in [game.world_entity(), second] {
        let loader = game.loader(Vec3::ZERO, 16);
        game.world_mut().entity_mut(loader).insert(InWorld(world));
        game.settle();
        game.edit(|mut voxels| voxels.in_world_mut(world).set(POS, lamp)).unwrap();
        game.settle();
        assert!(game.read(|voxels| voxels.in_world(world).light(POS + IVec3::Y)).unwrap().block() > 0);
        game.round_trip(loader);
        assert_eq!(game.read(|voxels| voxels.in_world(world).block(POS)), Ok(lamp));
    }
    game.assert_consistent();
}

fn assert_is_named_when_missing<P: Plugin>() {
    let mut game = without::<P>();
    game.loader(Vec3::ZERO, 16);
    (0..10).for_each(|_| game.update());
    let name = type_name::<P>().rsplit("::").next().unwrap();
    assert_eq!(logged(&format!("{name} is missing")).len(), 1, "{name}");
}

#[test]
fn each_plugin_works_when_it_is_added_after_the_group() {
    let games: [fn() -> Game; _] = [
        with_late::<VoxelSettingsPlugin>,
        with_late::<VoxelBlockPlugin>,
        with_late::<VoxelSchedulePlugin>,
        with_late::<VoxelStorePlugin>,
        with_late::<VoxelLightPlugin>,
        with_late::<VoxelMeshingPlugin>,
        with_late::<VoxelStreamingPlugin>,
        with_late::<VoxelAccessPlugin>,
        with_late::<VoxelHorizonPlugin>,
        with_late::<VoxelHighlandsPlugin>,
        #[cfg(feature = "render")]
        with_late::<bevy_strata::render::VoxelRenderPlugin>,
        #[cfg(feature = "rapier")]
        with_late::<bevy_strata::physics::VoxelPhysicsPlugin>,
        with_late::<VoxelWorldPlugin>,
    ];
    for mut game in games.into_iter().map(|make| make()) {
        assert_worlds_load_light_and_keep_edits(&mut game);
        assert!(game.count::<TerrainMesh>() > 0);
    }
}

#[test]
fn worlds_run_without_the_plugins_that_they_do_not_need() {
    let games: [fn() -> Game; _] = [
        without::<VoxelSettingsPlugin>,
        without::<VoxelBlockPlugin>,
        without::<VoxelMeshingPlugin>,
        without::<VoxelHorizonPlugin>,
        without::<VoxelHighlandsPlugin>,
        #[cfg(feature = "render")]
        without::<bevy_strata::render::VoxelRenderPlugin>,
        #[cfg(feature = "rapier")]
        without::<bevy_strata::physics::VoxelPhysicsPlugin>,
    ];
    for mut game in games.into_iter().map(|make| make()) {
        assert_worlds_load_light_and_keep_edits(&mut game);
    }
}

#[test]
fn a_plugin_that_worlds_need_is_named_when_it_is_missing() {
    assert_is_named_when_missing::<VoxelSchedulePlugin>();
    assert_is_named_when_missing::<VoxelStorePlugin>();
    assert_is_named_when_missing::<VoxelLightPlugin>();
    assert_is_named_when_missing::<VoxelStreamingPlugin>();
    assert_is_named_when_missing::<VoxelAccessPlugin>();
}

#[test]
fn a_world_of_highlands_gets_no_other_land_without_its_plugin() {
    let plugins = VoxelPlugins.build().disable::<VoxelHighlandsPlugin>();
    let settings = settings(16).with_terrain(Terrain::Highlands);
    let mut game = Game::with_plugins(plugins, settings, WorldSource::default(), |_| {});
    game.loader(Vec3::ZERO, 16);
    (0..10).for_each(|_| game.update());
    assert_eq!(game.count::<Chunk>(), 0);
    assert_eq!(logged("add VoxelHighlandsPlugin").len(), 1);
}

#[test]
fn a_loader_without_any_world_names_the_world_plugin() {
    install_log();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, VoxelPlugins.build().disable::<VoxelWorldPlugin>()));
    app.finish();
    app.cleanup();
    let mut game = Game { app };
    game.loader(Vec3::ZERO, 16);
    (0..300).for_each(|_| game.update());
    assert_eq!(logged("add VoxelWorldPlugin").len(), 1);
}

#[test]
fn a_horizon_that_is_added_after_the_group_is_meshed() {
    let plugins = (VoxelPlugins.build().disable::<VoxelHorizonPlugin>(), VoxelHorizonPlugin::without_renderer());
    let mut game = Game::with_plugins(plugins, settings(16).with_horizon_distance(128), flat(8), |_| {});
    game.loader(Vec3::ZERO, 32);
    game.settle();
    let ecs = game.world_mut();
    assert!(ecs.query::<&TerrainMesh>().iter(ecs).any(TerrainMesh::is_horizon));
}

#[cfg(feature = "rapier")]
#[test]
fn physics_that_is_added_after_the_group_carries_a_body() {
    use bevy_strata::{bevy_rapier3d::prelude::*, physics::VoxelPhysicsPlugin};

    let plugins = (VoxelPlugins.build().disable::<VoxelPhysicsPlugin>(), VoxelPhysicsPlugin::default());
    let mut game = Game::with_plugins(plugins, settings(16), flat(8), |app| {
        app.insert_resource(TimestepMode::Fixed { dt: 1.0 / 60.0, substeps: 1 })
            .add_plugins(RapierPhysicsPlugin::<NoUserData>::default());
    });
    let ball = (RigidBody::Dynamic, Collider::ball(0.5), Transform::from_xyz(3.5, 10.0, 3.5));
    let ball = game.world_mut().spawn(ball).id();
    let height = |game: &Game| game.world().get::<Transform>(ball).unwrap().translation.y;
    game.until("the ball has fallen", |game| height(game) < 9.0);
    (0..60).for_each(|_| game.update());
    assert!((height(&game) - 8.5).abs() < 0.1, "{}", height(&game));
}
