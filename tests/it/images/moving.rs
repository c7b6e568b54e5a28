//! Pictures far from the origin, across a shift, and inside a hull.

use super::{
    capture::{view, view_down},
    picture::{Hue, Picture},
    studio::{Setup, Studio},
};
use crate::support::{flat, settings};
use bevy::{anti_alias::taa::TemporalAntiAliasing, math::DVec3, prelude::*};
use bevy_strata::{
    motion::{Carrier, Hull, VoxelMotionPlugin},
    origin::{AbsolutePosition, FloatingOrigin, OriginFocus, VoxelOriginPlugin},
    prelude::*,
};

fn floating() -> Option<Studio> {
    let plugins = |app: &mut App| _ = app.add_plugins((VoxelOriginPlugin::default(), VoxelMotionPlugin::default()));
    Studio::open(Setup { plugins, ..default() })
}

/// Builds a room across the borders of chunks, and puts the camera in it.
fn visit_room(studio: &mut Studio, camera: Entity, x: i32) -> Picture {
    let eye = AbsolutePosition::new(DVec3::new(f64::from(x) + 10.25, 13.5, 11.5));
    let loader = studio.first_loader;
    studio.insert(loader, eye);
    studio.insert(camera, (eye, OriginFocus));
    studio.settle();
    studio.build((x + 8, 10, 8), (x + 24, 18, 24), "white");
    studio.build((x + 9, 11, 9), (x + 23, 18, 23), "air");
    studio.build((x + 15, 11, 15), (x + 16, 13, 16), "red");
    studio.build((x + 18, 11, 12), (x + 18, 14, 20), "grille");
    studio.build((x + 14, 11, 17), (x + 17, 12, 18), "glass");
    studio.picture(camera, &format!("a room at {x}"))
}

fn room_camera(studio: &mut Studio) -> Entity {
    studio.camera(view(Vec3::ZERO, vec3(6.0, -1.5, 4.0)))
}

#[test]
fn a_room_looks_the_same_at_any_distance() {
    let Some(mut studio) = floating() else { return };
    let camera = room_camera(&mut studio);
    let home = visit_room(&mut studio, camera, 0);
    assert!(home.count(Hue::Red) > 20 && home.count(Hue::Green) > 20);
    // Multiples of the origin's step, so that the camera has the very same transform.
    for x in [100_000_000, -999_999_744] {
        assert_eq!(visit_room(&mut studio, camera, x).differences(&home, 0), 0, "at {x}");
    }
}

#[test]
fn temporal_anti_aliasing_sees_no_shift() {
    let Some(mut studio) = floating() else { return };
    let camera = room_camera(&mut studio);
    visit_room(&mut studio, camera, 0);
    studio.insert(camera, TemporalAntiAliasing::default());
    studio.wait_for(camera, "a room with temporal anti-aliasing", |_| true);
    let frames = studio.film(camera, 24, |studio, frame| {
        if frame == 23 {
            studio.world_mut().resource_mut::<FloatingOrigin>().move_to(DVec3::X * 256.0);
        }
    });
    assert_eq!(studio.world().resource::<FloatingOrigin>().position().x, 256.0);
    let flicker: Vec<_> = frames[15..].windows(2).map(|pair| pair[0].differences(&pair[1], 16)).collect();
    let (&at_shift, usual) = flicker.split_last().unwrap();
    assert!(at_shift <= 2 * usual.iter().max().unwrap() + 8, "{flicker:?}");
}

#[test]
fn the_sea_is_not_drawn_inside_a_hull_until_that_is_holed() {
    let Some(mut studio) = floating() else { return };
    studio.paint("deep_blue", (16, 16), |_, _| [0, 0, 255, 255]);
    studio.define(r#"(fluids: {"water": (texture: "deep_blue", layer: Translucent, opacity: 1)})"#);
    studio.build((-8, 0, -8), (23, 5, 23), "water");
    let place = Transform::from_xyz(8.0, 4.3, 8.0).with_rotation(Quat::from_rotation_y(0.5));
    let carrier = Carrier(BlockBox::new((-4, 0, -4), (3, 3, 3)));
    let ship = studio.spawn((VoxelWorld::new(settings(16)), flat(0), carrier, place));
    studio.spawn((ChunkLoader::default(), InWorld(ship), place));
    studio.settle();
    let build = |studio: &mut Studio, from: (i32, i32, i32), to: (i32, i32, i32), state: &str| {
        let block = studio.block(state);
        studio.edit(|mut voxels| voxels.in_world_mut(ship).fill(BlockBox::new(from, to), block)).unwrap();
    };
    build(&mut studio, (-3, 0, -3), (2, 2, 2), "red");
    build(&mut studio, (-2, 1, -2), (1, 2, 1), "air");
    studio.until("the hull is measured", |game| game.world().get::<Hull>(ship).is_some_and(|hull| hull.mass() > 0.0));

    let camera = studio.camera(view_down(vec3(8.0, 24.0, 8.0)));
    let picture = studio.picture(camera, "a dry hold");
    picture.assert_hue(vec3(8.0, 5.3, 8.0), Hue::Red, "the floor of the hold");
    picture.assert_hue(vec3(13.5, 5.9, 8.0), Hue::Blue, "the sea beside the hull");
    build(&mut studio, (2, 1, 0), (2, 1, 0), "air");
    studio.picture_showing(camera, "a flooded hold", |picture| picture.center().hue() == Hue::Blue);
}
