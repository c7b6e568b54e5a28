//! Far subchunks share proxies, and look the same.

use super::{
    capture::{lens, view, view_down},
    picture::{Hue, Picture},
    props::sun,
    studio::{Setup, Studio},
};
use crate::support::{flat, settings};
use bevy::{core_pipeline::prepass::MotionVectorPrepass, prelude::*};
use bevy_strata::{
    prelude::*,
    render::{QuadPool, TerrainDraw},
    schedule::FrameBudget,
};

fn group_from(studio: &mut Studio, distance: u32) {
    studio.world_mut().resource_mut::<VoxelSettings>().grouping_distance = distance;
}

/// The number of proxies, and of the quads that they draw.
fn census(studio: &mut Studio) -> (usize, usize) {
    let ecs = studio.world_mut();
    let quads: Vec<_> = ecs.query::<&TerrainDraw>().iter(ecs).map(TerrainDraw::quad_count).collect();
    (quads.len(), quads.iter().sum())
}

/// Opaque quads overlap by a sixteenth of a pixel, and there the order of drawing decides which one shows.
#[track_caller]
fn assert_alike(picture: &Picture, apart: &Picture) {
    let differences = picture.differences(apart, 0);
    assert!(differences <= apart.pixels().count() / 2000, "{differences} pixels have changed");
}

#[test]
fn grouping_changes_no_frame_and_leaves_nothing_behind() {
    for width in [16, 32] {
        let setup = Setup { settings: settings(width).with_view_distance(80), source: default(), ..default() };
        let Some(mut studio) = Studio::open(setup) else { return };
        let eye = studio.above_ground(8, 8, 30);
        studio.spawn(sun(vec3(1.0, -0.8, 0.1), true));
        let camera = studio.camera(view(eye, eye + vec3(-1.0, -0.6, -0.4)));
        studio.insert(camera, (lens(0.8), MotionVectorPrepass));
        group_from(&mut studio, u32::MAX);
        let apart = studio.picture(camera, &format!("apart at width {width}"));
        let (all, bytes) = (census(&mut studio), studio.world().resource::<QuadPool>().used_bytes());
        assert!(apart.count(Hue::Sky) < apart.pixels().count() / 2, "there is little to see");
        assert_eq!(all.1, studio.status(|status| status.stats().quads));

        // A small budget spreads the change over several frames.
        studio.world_mut().resource_mut::<FrameBudget>().tasks_per_thread = 1;
        group_from(&mut studio, 0);
        for frame in studio.film(camera, 4, |_, _| {}) {
            assert_alike(&frame, &apart);
        }
        let partly = census(&mut studio);
        studio.insert_resource(FrameBudget::generous());
        // From far away, the squares around the eye are grouped too, and they stay so.
        studio.teleport(camera, eye + Vec3::X * 5000.0);
        (0..8).for_each(|_| studio.update());
        studio.teleport(camera, eye);
        let together = studio.picture(camera, &format!("together at width {width}"));
        let grouped = census(&mut studio);
        assert_alike(&together, &apart);
        assert!(grouped.0 < partly.0 && grouped.0 < all.0 * 2 / 3, "{all:?}, then {partly:?}, then {grouped:?}");
        assert_eq!([partly.1, grouped.1], [all.1; 2], "quads are lost or drawn twice");

        group_from(&mut studio, u32::MAX);
        assert_alike(&studio.picture(camera, "apart again"), &apart);
        assert_eq!((census(&mut studio), studio.world().resource::<QuadPool>().used_bytes()), (all, bytes));
    }
}

#[test]
fn a_group_shows_edits_at_once_follows_its_world_and_parts_near_a_camera() {
    let setup = Setup { source: flat(8), loader: vec3(32.0, 0.0, 32.0), ..default() };
    let Some(mut studio) = Studio::open(setup) else { return };
    let largest = |studio: &mut Studio| {
        let ecs = studio.world_mut();
        ecs.query::<&TerrainDraw>().iter(ecs).map(|draw| draw.sources().len()).max()
    };
    let placement =
        Transform::from_xyz(500.0, 0.0, 0.0).with_rotation(Quat::from_rotation_y(0.5)).with_scale(Vec3::splat(2.0));
    let world = studio.world_entity();
    studio.insert(world, placement);
    let loader = studio.first_loader;
    studio.teleport(loader, placement * vec3(32.0, 0.0, 32.0));
    group_from(&mut studio, 0);
    let camera = studio.camera(view_down(placement * vec3(32.0, 120.0, 32.0)));
    studio.picture(camera, "a grouped floor");
    assert_eq!(largest(&mut studio), Some(16));

    for (x, z, block, hue) in [(52, 20, "red", Hue::Red), (20, 52, "blue", Hue::Blue), (52, 20, "green", Hue::Green)] {
        studio.build((x, 8, z), (x + 5, 8, z + 5), block);
        let top = placement * vec3(x as f32 + 3.0, 9.0, z as f32 + 3.0);
        studio.frame(camera, "an edit in a group").assert_hue(top, hue, "the edit is late or misplaced");
    }
    group_from(&mut studio, 128);
    studio.update();
    assert_eq!(largest(&mut studio), Some(1));
}
