//! Whole landscapes: the built-in terrain at every chunk width, and the horizon in flight.

use super::{
    capture::{lens, view},
    picture::{HEIGHT, Hue, Picture, Pixel, WIDTH},
    studio::{Setup, Studio},
};
use crate::support::{WIDTHS, settings};
use bevy::prelude::*;
use bevy_strata::{
    generation::{Surface, Survey},
    meshing::TerrainMesh,
    prelude::*,
};
use std::collections::HashSet;

#[test]
fn one_seed_gives_one_picture_at_every_chunk_width() {
    let Some(mut studio) = Studio::open(Setup { source: WorldSource::default(), ..default() }) else { return };
    let eye = studio.above_ground(8, 8, 14);
    let pictures = WIDTHS.map(|width| {
        studio.insert_resource(settings(width).with_view_distance(48));
        studio.settle();
        assert_eq!(studio.status(|status| status.settings().unwrap().chunk_size.x), width);
        let camera = studio.camera(view(eye, eye + vec3(0.4, -1.0, 0.3)));
        let picture = studio.picture(camera, &format!("built-in terrain at width {width}"));
        studio.release(camera);
        picture
    });
    let colors: HashSet<_> = pictures[0].pixels().map(|pixel| pixel.0).collect();
    assert!(colors.len() > 100, "the built-in textures give only {} colours", colors.len());
    assert!(!colors.contains(&Pixel::SKY.0), "the ground has a hole");
    assert!(pictures[0].count(Hue::Magenta) < 20, "a built-in texture is missing");
    for (width, picture) in WIDTHS.into_iter().zip(&pictures).skip(1) {
        let differing = picture.differences(&pictures[0], 4) as u32;
        assert!(differing < WIDTH * HEIGHT / 50, "{differing} pixels differ between widths 16 and {width}");
    }
}

/// Closed red ground, from 16 to 64 high.
struct Hills;

impl Hills {
    fn height(x: i32, z: i32) -> i32 {
        let (x, z) = (x as f32, z as f32);
        (40.0 + 16.0 * (x / 47.0).sin() * (z / 61.0).cos() + 8.0 * ((x + z) / 13.0).sin()) as i32
    }
}

impl Generator for Hills {
    fn fill(&self, column: &mut ColumnBuilder) -> Result {
        let red = column.context().registry().get("red")?;
        column.fill_to_heights(red, Self::height);
        Ok(())
    }

    fn survey(&self, survey: &mut Survey) -> Result {
        let red = survey.context().registry().get("red")?;
        survey.answer(|x, z| Some(Surface::new(Self::height(x, z) - 1, red)));
        Ok(())
    }
}

/// Checks that each column of pixels has land from `lowest_skyline` down, and no sky under any land.
/// That holds for a level camera over ground without overhangs.
fn assert_closed(picture: &Picture, lowest_skyline: u32, name: &str) {
    for x in 0..WIDTH {
        let is_sky = |y: u32| picture.pixel(x, y) == Pixel::SKY;
        let skyline = (0..lowest_skyline).find(|&y| !is_sky(y)).unwrap_or(lowest_skyline);
        if let Some(y) = (skyline..HEIGHT).find(|&y| is_sky(y)) {
            picture.save(name);
            panic!("{name} has sky at ({x}, {y}), under the skyline at {skyline}");
        }
    }
}

fn horizon_patches(studio: &mut Studio) -> HashSet<Entity> {
    let ecs = studio.world_mut();
    let mut meshes = ecs.query::<(Entity, &TerrainMesh)>();
    meshes.iter(ecs).filter(|(_, mesh)| mesh.is_horizon()).map(|(entity, _)| entity).collect()
}

#[test]
fn no_frame_of_a_flight_has_sky_below_the_skyline() {
    let start = vec3(8.3, 72.0, 8.3);
    let setup = Setup {
        settings: settings(16).with_view_distance(48).with_horizon_distance(512),
        source: WorldSource::generator(Hills),
        loader: start,
        ..default()
    };
    let Some(mut studio) = Studio::open(setup) else { return };
    let camera = studio.camera(view(start, start + Vec3::X));
    studio.insert(camera, lens(std::f32::consts::FRAC_PI_2));
    // Without a horizon, the land would end much farther under eye level.
    assert_closed(&studio.picture(camera, "horizon"), HEIGHT / 2 + 8, "the settled horizon");

    let (loader, first_patches) = (studio.first_loader, horizon_patches(&mut studio));
    let frames = studio.film(camera, 64, |studio, frame| {
        // Turning all the while, to see levels split ahead and merge behind.
        let (eye, heading) = (start + vec3(6.1, 0.0, -2.3) * frame as f32, Vec2::from_angle(frame as f32 * 2.4));
        studio.teleport(loader, eye);
        studio.insert(camera, view(eye, eye + vec3(heading.x, 0.0, heading.y)));
    });
    for (frame, picture) in frames.iter().enumerate() {
        // The outermost ring may lag behind the flight.
        assert_closed(picture, HEIGHT / 2 + 16, &format!("flight frame {frame}"));
    }
    let replaced = first_patches.difference(&horizon_patches(&mut studio)).count();
    assert!(replaced >= 4, "the flight crossed no change of level: {replaced} patches were replaced");
}
