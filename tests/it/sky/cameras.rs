//! Which cameras get the sky, and the fog and light that they get.

use crate::support::{Game, flat, settings};
use bevy::{camera::visibility::RenderLayers, prelude::*};
use bevy_strata::{
    prelude::*,
    render::VoxelSkyColors,
    sky::{NoSky, Sky, SkyView, Sun, TimeOfDay},
};

const EYE: Vec3 = Vec3::new(8.5, 12.5, 8.5);

fn game() -> Game {
    Game::with(settings(16), flat(8), |app| {
        app.add_plugins(VoxelSkyPlugins).insert_resource(TimeOfDay::default().paused());
    })
}

fn spawn_camera(game: &mut Game, extras: impl Bundle) -> Entity {
    let camera = game.world_mut().spawn((Camera3d::default(), Transform::from_translation(EYE), extras)).id();
    game.update();
    camera
}

fn fog_end(game: &Game, camera: Entity) -> Option<f32> {
    match game.world().get::<DistanceFog>(camera)?.falloff {
        FogFalloff::Linear { end, .. } => Some(end),
        _ => panic!("the fog is not linear"),
    }
}

fn far(game: &Game, camera: Entity) -> f32 {
    game.world().get::<Projection>(camera).unwrap().far()
}

fn sun(game: &mut Game) -> (DirectionalLight, Transform) {
    let ecs = game.world_mut();
    let (light, transform) = ecs.query_filtered::<(&DirectionalLight, &Transform), With<Sun>>().single(ecs).unwrap();
    (*light, *transform)
}

#[track_caller]
fn assert_sees(game: &Game, camera: Entity, distance: f32) {
    let end = fog_end(game, camera).unwrap();
    assert!((0.9 * distance..distance).contains(&end), "the fog ends at {end}, and the terrain at {distance}");
    assert!((distance..1.1 * distance).contains(&far(game, camera)));
}

#[test]
fn fog_follows_the_view_distance_the_horizon_the_loader_and_the_scale() {
    let mut game = game();
    let camera = spawn_camera(&mut game, ());
    for (view, horizon, seen) in [(32, 0, 32.0), (200, 100, 200.0), (64, 4096, 4096.0), (48, 0, 48.0)] {
        game.insert_resource(settings(16).with_view_distance(view).with_horizon_distance(horizon));
        game.settle();
        game.update();
        assert_sees(&game, camera, seen);
    }
    let short_sighted = spawn_camera(&mut game, ChunkLoader::default().with_distance(16));
    assert_sees(&game, short_sighted, 16.0);

    let world = game.world_entity();
    game.world_mut().get_mut::<Transform>(world).unwrap().scale = Vec3::splat(0.5);
    game.settle();
    game.update();
    assert_sees(&game, camera, 24.0);
}

#[test]
fn a_camera_is_submerged_up_to_the_surface_and_no_higher() {
    let mut game = game();
    let camera = spawn_camera(&mut game, ChunkLoader::default());
    game.settle();
    game.fill(BlockBox::new((8, 8, 8), (8, 9, 8)), "water");
    // The surface is an eighth of a block below the top of its cell.
    for (height, fluid) in [(8.1, Some("water")), (8.95, Some("water")), (9.8, Some("water")), (9.95, None)] {
        game.teleport(camera, EYE.with_y(height));
        game.update();
        let view = game.world().get::<SkyView>(camera).unwrap();
        assert_eq!((view.fluid(), view.is_open()), (fluid, fluid.is_none()), "at {height}");
    }
}

#[test]
fn cameras_that_opt_out_or_do_not_see_the_world_are_left_alone() {
    let mut game = game();
    let left_alone = [
        spawn_camera(&mut game, NoSky),
        spawn_camera(&mut game, RenderLayers::layer(1)),
        spawn_camera(&mut game, Projection::Orthographic(OrthographicProjection::default_3d())),
    ];
    for camera in left_alone {
        assert_eq!((fog_end(&game, camera), far(&game, camera)), (None, 1000.0));
    }

    let [plain, fogged] = [(); 2].map(|()| spawn_camera(&mut game, ()));
    assert_sees(&game, plain, 32.0);
    let own_fog = DistanceFog { falloff: FogFalloff::Linear { start: 1.0, end: 2.0 }, ..default() };
    game.world_mut().entity_mut(plain).insert(NoSky);
    game.world_mut().entity_mut(fogged).insert((NoSky, own_fog));
    game.update();
    assert_eq!((fog_end(&game, plain), far(&game, plain)), (None, 1000.0));
    assert_eq!(fog_end(&game, fogged), Some(2.0));

    game.world_mut().entity_mut(plain).remove::<NoSky>();
    game.update();
    assert_sees(&game, plain, 32.0);
}

#[test]
fn light_comes_from_the_disc_that_is_up_in_the_same_frame() {
    let mut game = game();
    for half_hour in (0..48_u8).filter(|half_hour| half_hour % 24 != 12) {
        let time = TimeOfDay::at(f32::from(half_hour) / 2.0).paused();
        game.insert_resource(time);
        game.update();
        let (light, transform) = sun(&mut game);
        let colors = game.world().resource::<VoxelSkyColors>();
        assert!(colors.towards_sun.y > 0.0, "at {time}");
        assert!(transform.back().dot(*colors.towards_sun) > 0.999, "at {time}");
        assert_eq!(light.illuminance > Sky::default().moon_lux, !time.is_night(), "at {time}");
        assert_eq!(colors.sun == Sky::default().moon_color, time.is_night(), "at {time}");
    }
}

#[test]
fn the_sun_goes_out_only_when_no_camera_is_under_a_sky() {
    let mut game = game();
    let cavern = game.world_mut().spawn((VoxelWorld::new(settings(16).with_sky(false)), flat(8))).id();
    let below = spawn_camera(&mut game, InWorld(cavern));
    game.settle();
    assert!(!game.world().get::<SkyView>(below).unwrap().is_open());
    assert_eq!(sun(&mut game).0.illuminance, 0.0);
    assert_eq!(game.world().resource::<VoxelLighting>().minimum_brightness, Sky::default().skyless_brightness);

    let above = spawn_camera(&mut game, ());
    assert!(game.world().get::<SkyView>(above).unwrap().is_open());
    assert_eq!(sun(&mut game).0.illuminance, Sky::default().sun_lux);
}
