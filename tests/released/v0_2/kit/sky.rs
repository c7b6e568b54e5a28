//! The time of day, and what the sky and the whole look do to cameras and lights.

use super::support::{GROUND, Game};
use bevy::prelude::*;
use bevy_strata::{
    look::VoxelLookPlugins,
    prelude::*,
    render::{VoxelVariation, VoxelWater, VoxelWind},
    schedule::VoxelUpdate,
    sky::{
        Haze, NoSky, Sky, SkyDomePlugin, SkyFogPlugin, SkyLightPlugin, SkyPalette, SkySystems, SkyView, SkyViewPlugin,
        Sun, TimeOfDay, TimeOfDayPlugin, VoxelSkyPlugins,
    },
};
use std::{collections::BTreeMap, time::Duration};

pub fn clock() {
    let mut time: TimeOfDay = TimeOfDay::at(18.0).with_day_length(Duration::from_secs(240));
    time.tick(Duration::from_secs(75));
    assert_eq!((time.day(), time.hour(), time.is_night()), (1_u64, 1.5_f32, true));
    assert_eq!(time.to_string(), "01:30");
    time.set_day(4);
    time.set_hour(-1.0);
    time.skip_to(7.0);
    assert_eq!((time.day(), time.hour(), time.is_night()), (5, 7.0, false));
    time.set_day_length(Duration::from_secs(24));
    time.pause();
    time.tick(Duration::from_secs(1));
    assert_eq!((time.hour(), time.is_paused(), time.day_length()), (7.0, true, Duration::from_secs(24)));
    assert_eq!(ron::from_str::<TimeOfDay>(&ron::to_string(&time).unwrap()).unwrap(), time);
    let saved = "(elapsed: (secs: 457200, nanos: 0), day_length: (secs: 24, nanos: 0), paused: true)";
    assert_eq!(ron::from_str::<TimeOfDay>(saved).unwrap(), time);

    time.unpause();
    let mut game = Game::in_yard(|app| {
        app.add_plugins(TimeOfDayPlugin::default());
        app.add_systems(PreUpdate, (|| {}).after(SkySystems::Clock));
    });
    game.app.insert_resource(time);
    game.until(|game| game.ecs().resource::<TimeOfDay>().hour() > 7.1);
}

fn camera_at(game: &mut Game, y: f32) -> Entity {
    let camera = game.spawn((Camera3d::default(), Transform::from_xyz(8.5, y, 8.5)));
    game.until(|game| game.get::<SkyView>(camera).is_some() && game.get::<DistanceFog>(camera).is_some());
    camera
}

fn sunlight(game: &mut Game) -> f32 {
    let ecs = game.ecs();
    ecs.query_filtered::<&DirectionalLight, With<Sun>>().single(ecs).unwrap().illuminance
}

pub fn look() {
    let mut sky = Sky::default();
    let _: [SkyPalette; 6] = [sky.day, sky.dusk, sky.night, SkyPalette::DAY, SkyPalette::DUSK, SkyPalette::NIGHT];
    let _: (Quat, LinearRgba, bool, Haze) = (sky.path, sky.moon_color, sky.shadows, sky.skyless);
    let _: [f32; 5] = [sky.sun_radius, sky.moon_radius, sky.sun_lux, sky.moon_lux, sky.saturation];
    let _: [f32; 3] = [sky.minimum_brightness, sky.skyless_brightness, sky.visibility];
    let _: [f32; 3] = [sky.clear_share, sky.clear_share_with_horizon, sky.day.ambient_brightness];
    let _: [LinearRgba; 6] =
        [sky.day.zenith, sky.day.horizon, sky.day.glow, sky.day.cloud, sky.day.beam, sky.day.ambient];
    let _: SkyPalette = bevy::color::Mix::mix(&sky.day, &sky.night, 0.5);
    let murk: Haze = Haze::new(LinearRgba::GREEN, 12.0).glowing();
    assert_eq!((murk.color, murk.visibility, murk.glows), (LinearRgba::GREEN, 12.0_f32, true));
    assert!(murk.clear_share < 0.0_f32);
    let fluids: &mut BTreeMap<String, Haze> = &mut sky.fluids;
    assert!(fluids.insert("water".to_owned(), murk).is_some());

    let mut game = Game::in_yard(|app| {
        app.add_plugins(VoxelLookPlugins).insert_resource(sky).insert_resource(TimeOfDay::at(12.0).paused());
        app.add_systems(VoxelUpdate, (|| {}).after(SkySystems::Observe).before(SkySystems::Apply));
    });
    let ecs = game.ecs();
    assert!(ecs.contains_resource::<VoxelWind>() && ecs.contains_resource::<VoxelWater>());
    assert!(ecs.contains_resource::<VoxelVariation>());

    game.fill((7, GROUND, 7), (9, GROUND + 2, 9), "water");
    let (dry, wet) = (camera_at(&mut game, 20.5), camera_at(&mut game, GROUND as f32 + 0.5));
    let (open, under): (&SkyView, &SkyView) = (game.get(dry).unwrap(), game.get(wet).unwrap());
    assert_eq!((open.fluid(), open.is_open(), under.fluid(), under.is_open()), (None, true, Some("water"), false));
    assert!(under.reach() <= 12.0_f32 && open.reach() > 12.0);

    let noon = sunlight(&mut game);
    game.ecs().resource_mut::<TimeOfDay>().set_hour(0.0);
    game.until(|game| sunlight(game) < noon);
    game.ecs().entity_mut(dry).insert(NoSky);
    game.until(|game| game.get::<SkyView>(dry).is_none() && game.get::<DistanceFog>(dry).is_none());
}

pub fn plugins_one_by_one() {
    let one_by_one = Game::in_yard(|app| {
        app.add_plugins((TimeOfDayPlugin::default(), SkyViewPlugin::default(), SkyLightPlugin::default()));
        app.add_plugins((SkyFogPlugin::default(), SkyDomePlugin::default()));
    });
    let unlit = Game::in_yard(|app| {
        app.add_plugins(VoxelSkyPlugins.build().disable::<SkyLightPlugin>());
    });
    for (mut game, suns) in [(one_by_one, 1), (unlit, 0)] {
        camera_at(&mut game, 20.5);
        assert_eq!(game.count::<Sun>(), suns);
    }
}
